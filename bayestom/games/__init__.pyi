from .repeated import repeated_game as repeated_game

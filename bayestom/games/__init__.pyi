from .levels import level_k as level_k
from .repeated import repeated_game as repeated_game

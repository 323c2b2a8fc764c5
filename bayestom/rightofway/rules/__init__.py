"""The lane: its names, moves, clock and score."""

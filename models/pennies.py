"""Matching pennies against someone who thinks about us, from zero to three levels deep. We win on a match.

Try `bayestom simulate --task models/pennies.py`, and then `infer` or `fit` on its log.
"""

import numpy as np

import bayestom as bt
from bayestom.games import level_k

PAYOFFS = np.array([[1, -1], [-1, 1]])

TASK = bt.repeated_game(PAYOFFS, level_k(PAYOFFS, -PAYOFFS, ("heads", "tails")), horizon=50, name="pennies")

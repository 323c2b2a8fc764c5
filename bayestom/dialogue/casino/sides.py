"""Dialogues as the fitted models see them: two sides, and scores for orders from scores for items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayestom.core.transcript import Turn
from bayestom.dialogue.casino.corpus import ITEMS, ORDERS
from bayestom.dialogue.casino.reading import Reading, read

TRAINING_TURNS = 12

# [item and (first or last), order].
# An order's score is its first item's score as first, plus its last's as last.
TO_ORDERS = np.array(
    [[order.split(">")[end] == item for order in ORDERS] for item in ITEMS for end in (0, -1)], np.float32
)


class Dialogue(NamedTuple):
    """Each turn's reading and side. Side 0 speaks first."""

    readings: list[Reading]
    sides: np.ndarray

    @classmethod
    def of(cls, turns: Sequence[Turn]) -> "Dialogue":
        return cls(
            [read(turn.text) for turn in turns], np.array([t.speaker != turns[0].speaker for t in turns], int)
        )

"""A table of reactions. A *node* is a visible state together with the last outcome."""

from typing import Any, NamedTuple

import numpy as np

from bayestom.planning.frames import Frame
from bayestom.planning.process import NOTHING_YET


def key_of(frame: Frame, visible: Any, outcome: Any) -> Any:
    """A number for each node."""
    return visible * (frame.outcomes + 1) + (outcome - NOTHING_YET)


class Reactions(NamedTuple):
    """Each action's probability at the nodes with these sorted keys, and the policy's expected return."""

    keys: np.ndarray
    odds: np.ndarray
    value: float

    def odds_at(self, key: int) -> np.ndarray | None:
        position = self.keys.searchsorted(key)
        return self.odds[position] if position < len(self.keys) and self.keys[position] == key else None

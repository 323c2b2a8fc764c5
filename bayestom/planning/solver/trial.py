"""The state of a search between two of its steps."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from bayestom.planning.frames import Frame
from bayestom.planning.solver.lower import Lower
from bayestom.planning.solver.sweeps import Table
from bayestom.planning.solver.upper import Upper

BETWEEN_TRIALS = -1  # in place of a depth
_PATH_CELLS = 20_000_000
_MAX_DEPTH = 100_000


class Kind(IntEnum):
    """What a trial does. The search draws a kind by how much each has lately narrowed the gap."""

    HOPE = 0  # take the action with the highest upper bound: enough, by itself, to close the gap
    PLAY = 1  # take the policy's action, and raise only the lower bound
    CORNER = 2  # like HOPE, but from certainty of a hidden state, which lowers the ceiling itself


CURSOR = np.dtype(
    [
        ("kind", "i8"),  # of the trial under way
        ("depth", "i8"),
        ("descending", "?"),
        ("negligible", "f8"),  # it drops smaller probabilities from its beliefs
        ("gap_before", "f8"),  # the gap and the work when it began
        ("work_before", "i8"),
        ("deepest", "i8"),  # how deep the last trial went
        ("work", "i8"),  # without that of the bounds, which count their own
        ("random", "i8"),  # the generator's state
        ("written", "i8"),  # how many findings there are, and how many of them are in the bounds
        ("applied", "i8"),
        ("lower", "f8"),  # the bounds at the goal's belief, when last looked at
        ("upper", "f8"),
    ],
    align=True,
)


class Goal(NamedTuple):
    """Bring the bounds at a belief within `gap`.

    Attributes:
        scale: No return is further from zero.
        coarseness: A trial drops tiny probabilities that could, at worst, be worth this many times its slack.
    """

    visible: int
    probs: np.ndarray
    gap: float
    scale: float
    coarseness: float


class Bounds(NamedTuple):
    floor: Table
    lower: Lower
    ceiling: Table
    upper: Upper


class Findings(NamedTuple):
    """What backups found, on its way into the bounds of this search and of any that runs beside it.

    Attributes:
        numbers: A vector of the lower bound; or a belief, whose best return is at most `at_most`.
        at_most: NaN for a vector.
    """

    visible: np.ndarray
    numbers: np.ndarray
    at_most: np.ndarray

    @classmethod
    def empty(cls, count: int, hidden: int) -> "Findings":
        return cls(np.empty(count, np.int64), np.empty((count, hidden)), np.empty(count))

    @classmethod
    def of_vectors(cls, visible: np.ndarray, vectors: np.ndarray) -> "Findings":
        numbers = np.array(vectors, float, order="C")
        return cls(visible.astype(np.int64), numbers, np.full(len(visible), np.nan))


class Trial(NamedTuple):
    """The trial under way, and room to work in.

    Attributes:
        cursor: One `CURSOR` record.
        visible, probs, slack: At each depth, the belief and the gap that is good enough there.
        at_most: `[depth, action]`: an upper bound on the action's value.
        gain, spent: For each kind, fading sums of how much it narrowed the gap and of its work.
    """

    cursor: np.ndarray
    visible: np.ndarray
    probs: np.ndarray
    slack: np.ndarray
    at_most: np.ndarray
    gain: np.ndarray
    spent: np.ndarray
    kind_odds: np.ndarray
    observation_odds: np.ndarray
    columns: np.ndarray
    best_columns: np.ndarray
    onward: np.ndarray

    @classmethod
    def empty(cls, frame: Frame, seed: int) -> "Trial":
        depth = min(_PATH_CELLS // (frame.hidden + frame.actions), _MAX_DEPTH)
        depth = min(depth, len(frame.moves.payoff) + 1) if frame.ends else depth
        depth = max(depth, frame.observations + 1)
        cursor = np.zeros(1, CURSOR)
        cursor["depth"], cursor["random"] = BETWEEN_TRIALS, seed
        return cls(
            cursor=cursor,
            visible=np.zeros(depth, np.int64),
            probs=np.empty((depth, frame.hidden)),
            slack=np.empty(depth),
            at_most=np.empty((depth, frame.actions)),
            gain=np.zeros(len(Kind)),
            spent=np.ones(len(Kind)),
            kind_odds=np.empty(len(Kind)),
            observation_odds=np.empty(frame.observations),
            columns=np.empty(frame.observations, np.int64),
            best_columns=np.empty(frame.observations, np.int64),
            onward=np.empty((frame.observations, frame.hidden)),
        )

"""Tables of returns over a finite horizon, computed for the visible states that are asked about."""

import threading

import numpy as np

from bayestom.core.errors import TooLargeError
from bayestom.core.machine import check_stop
from bayestom.planning.frames import Frame
from bayestom.planning.frames.steps import Branches
from bayestom.planning.problem import built_once
from bayestom.planning.solver.sweeps import KNOWN, PENDING, UNKNOWN, ZEROS, Memo, Rule, Table, explore, sweep

MAX_REACHED = 4_000_000  # visible states
MAX_SWEEP = 25_000_000_000  # visible states x actions x probabilities in a situation
MAX_CELLS = 60_000_000  # distinct vectors x hidden states, in one table
SMALL = 2_000_000  # up to so many visible x hidden states, all are computed at once
_MEMO_CELLS = 2_500_000
_CHUNK_WORK = 100_000_000  # a sweep returns to Python this often, so that Ctrl-C is heard


def grown(array: np.ndarray, used: int, needed: int) -> np.ndarray:
    """The array if it has `needed` rows, or else a longer one that begins with its `used` rows."""
    if needed <= len(array):
        return array
    longer = np.empty((max(needed, 2 * len(array)), *array.shape[1:]), array.dtype)
    longer[:used] = array[:used]
    return longer


def is_small(frame: Frame) -> bool:
    return frame.visible * frame.hidden <= SMALL


class Region:
    """The visible states met so far, in batches. A state leads only to its own batch and to earlier ones."""

    def __init__(self, frame: Frame) -> None:
        self.moves, self.lock = frame.moves, threading.Lock()
        self.limit = min(MAX_REACHED, int(MAX_SWEEP / frame.actions / frame.step_cost))
        self.known = np.full(frame.visible, UNKNOWN, np.int8)
        self.batches: list[np.ndarray] = []
        if is_small(frame) and frame.visible <= self.limit:
            self.batches.append(np.arange(frame.visible, dtype=np.int32))
            self.known[:] = KNOWN

    def reach(self, visible: int) -> list[np.ndarray]:
        """All batches, once they hold this state."""
        with self.lock:
            if self.known[visible] != KNOWN:
                self.batches.append(self._explore(visible))
            return list(self.batches)

    def _explore(self, visible: int) -> np.ndarray:
        found, branches = np.empty(self.limit, np.int32), Branches.empty(self.moves.possible.shape[1])
        try:
            count = explore(self.moves, self.known, visible, found, branches)
            if count > self.limit:
                raise TooLargeError(
                    f"this task is too large to solve: it reaches more than {self.limit:,} visible states."
                )
        except BaseException:
            self.known[self.known == PENDING] = UNKNOWN
            raise
        self.known[found[:count]] = KNOWN
        return found[:count].copy()


_region = built_once(Region)


class Returns:
    """The table that a rule gives, filled in as states are asked about. Threads may share it.

    Args:
        prior: The belief that the rule chooses actions by.
        followed: For `Rule.FOLLOW`, the table whose policy to follow.
    """

    def __init__(
        self, frame: Frame, rule: Rule, prior: np.ndarray, followed: "Returns | None" = None
    ) -> None:
        self._moves, self._chances, self._region = frame.moves, frame.chances, _region(frame)
        self._rule, self._prior, self._followed = rule, prior, followed
        self._shape = frame.hidden, frame.actions, frame.observations
        self._chunk = 1 + int(_CHUNK_WORK / frame.actions / (frame.step_cost + 50 + 5 * frame.observations))
        self._lock, self._swept = threading.Lock(), 0
        self._table: Table = Table(
            row=np.zeros(frame.visible + 1, np.int32),
            policy=np.zeros(frame.visible, np.int16) if followed is None else followed._table.policy,
            vectors=np.zeros((ZEROS + 1, frame.hidden)),
            used=np.array([ZEROS + 1]),
        )

    def covering(self, visible: int) -> Table:
        """The table, with this state and all that can follow it filled in."""
        batches = self._region.reach(visible)
        with self._lock:
            for states in batches[self._swept :]:
                if self._followed is not None:
                    self._followed.covering(int(states[0]))
                self._sweep(states)
                self._swept += 1
            return self._table

    def _sweep(self, states: np.ndarray) -> None:
        hidden = len(self._prior)
        slots = min(8 * len(states), _MEMO_CELLS // hidden, 2**16)
        memo = Memo.empty(1 << max(slots - 1, 1).bit_length(), *self._shape)
        branches = Branches.empty(len(memo.rows))
        for end in range(len(states), 0, -self._chunk):
            check_stop()
            chunk, used = states[max(end - self._chunk, 0) : end], int(self._table.used[0])
            if used * hidden > MAX_CELLS:
                raise TooLargeError(
                    f"this task is too large to solve: its values need more than {MAX_CELLS:,} numbers."
                )
            self._table = self._table._replace(vectors=grown(self._table.vectors, used, used + len(chunk)))
            sweep(
                self._moves, self._chances, int(self._rule), self._prior, chunk, self._table, memo, branches
            )

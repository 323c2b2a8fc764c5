"""A frame: the compiled steps of a process or a problem, and the way from its beliefs to points in them."""

import hashlib
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakValueDictionary, ref

import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.planning.belief import Belief
from bayestom.planning.frames.factoring import factor_problem, factor_process
from bayestom.planning.frames.hidden import DROPPED, HiddenStates, hidden_states
from bayestom.planning.frames.steps import Chances, Moves
from bayestom.planning.problem import Problem
from bayestom.planning.process import ENDED, BeliefPoint, EpisodeOverError, Process

AnyBelief = Belief | BeliefPoint

MAX_ACTIONS = 10_000
MAX_FORECAST = 50_000_000  # observations x hidden states
TOLERATED = 1e-3  # the share of a belief on dropped hidden states that a plan may ignore


class Point(NamedTuple):
    """A belief in a frame. `outcome` is the last observation without its cue, or `NOTHING_YET`."""

    visible: int
    probs: np.ndarray
    outcome: int


def source_of(belief: AnyBelief) -> Process | Problem:
    return belief.process if isinstance(belief, BeliefPoint) else belief.problem


def last_outcome(belief: AnyBelief) -> int:
    return int(belief.observation if isinstance(belief, BeliefPoint) else belief.reading)


@dataclass(frozen=True, eq=False)
class Frame:
    """What planners compute with.

    Attributes:
        ends: Whether the horizon is finite. Each step then leads to a higher visible state.
        kept, ledgers: For a problem, the hidden states that are kept, and each ledger's number or `DROPPED`.
    """

    moves: Moves
    chances: Chances
    ends: bool
    kept: HiddenStates | None = None
    ledgers: np.ndarray | None = None

    @property
    def places(self) -> int:
        return len(self.moves.event)

    @property
    def visible(self) -> int:
        return len(self.moves.payoff) * self.places

    @property
    def hidden(self) -> int:
        return self.chances.rewards.shape[1]

    @property
    def actions(self) -> int:
        return self.moves.event.shape[1]

    @property
    def outcomes(self) -> int:
        return self.moves.event.shape[2]

    @property
    def observations(self) -> int:
        return self.moves.possible.shape[1]

    @property
    def step_cost(self) -> float:
        """The mean number of probabilities in a situation."""
        return len(self.chances.probability) / len(self.moves.possible)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the steps, blind to rounding in the last digits."""
        digest = hashlib.sha256()
        for array in map(np.asarray, (*self.moves, *self.chances)):
            if array.dtype == float:
                fraction, exponent = np.frexp(array * np.pi)  # pi moves round numbers off the rounding edges
                array = np.stack([np.rint(fraction * 2**20), exponent])
            digest.update(repr(array.shape).encode() + array.astype("<i4").tobytes())
        return digest.hexdigest()

    def locate(self, belief: AnyBelief) -> Point | None:
        """The belief as a point, or None if it lies in states that the frame has dropped."""
        visible = self.visible_of(belief)
        if isinstance(belief, BeliefPoint):
            probs = belief.probs
        else:
            assert self.kept is not None
            probs = self.kept.gather(belief.filter.joint[0])
        if visible is None or probs.sum() < 1 - TOLERATED:
            return None
        return Point(visible, probs / probs.sum(), last_outcome(belief))

    def start(self, belief: AnyBelief) -> Point:
        """The point of the belief that this frame was made for."""
        point = self.locate(belief)
        assert point is not None
        return point

    def visible_of(self, belief: AnyBelief) -> int | None:
        """The belief's visible state, or None if the frame has dropped it."""
        if isinstance(belief, BeliefPoint):
            if belief.visible == ENDED:
                raise EpisodeOverError("the episode is over, so there is nothing to plan.")
            return int(belief.visible)
        assert self.ledgers is not None
        ledger = int(self.ledgers[belief.ledgers[0]])
        return None if ledger == DROPPED else ledger * self.places + int(belief.places[0])


_in_use: WeakValueDictionary[Any, Frame] = WeakValueDictionary()
_lock = threading.Lock()


def _process_frame(process: Process) -> Frame:
    if process.discount == 1 and not process.ends:
        raise BayestomError(
            "the discount is 1 and episodes need not end, so the return has no limit. "
            "Give a horizon: --horizon H, or process.within(H)."
        )
    if len(process.observations) * len(process.hidden) > MAX_FORECAST:
        raise TooLargeError(f"observations x hidden states is past the solver's limit of {MAX_FORECAST:,}.")
    return Frame(*factor_process(process), ends=process.ends)


def _problem_frame(problem: Problem, kept: HiddenStates, ledger: int) -> Frame:
    moves, chances, ledgers = factor_problem(problem, kept, ledger)
    return Frame(moves, chances, ends=True, kept=kept, ledgers=ledgers)


def frame_of(start: AnyBelief) -> Frame:
    """The frame that holds all that can follow this belief. Planners that need the same one share it."""
    if len(source_of(start).actions) > MAX_ACTIONS:
        raise TooLargeError(f"the task has more actions than the solver's limit of {MAX_ACTIONS:,}.")
    if isinstance(start, BeliefPoint):
        with _lock:
            key = ref(start.process)
            return _in_use.get(key) or _in_use.setdefault(key, _process_frame(start.process))
    if start.problem.misread:
        raise TooLargeError(
            "this problem is too large to solve: outcomes can be misread, which hides the visible state. "
            "Use pomcp-fast."
        )
    kept, ledger = hidden_states(start.problem, start.filter.joint[0]), int(start.ledgers[0])
    with _lock:
        needs = ref(start.problem), kept.of_cell.tobytes(), ledger
        return _in_use.get(needs) or _in_use.setdefault(needs, _problem_frame(start.problem, kept, ledger))

"""The start beliefs of a task, each with its weight and its own process or problem."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.core.machine import run_threads
from bayestom.planning.belief import Belief
from bayestom.planning.frames.frame import AnyBelief, source_of
from bayestom.planning.problem import Problem
from bayestom.planning.process import BeliefPoint, Process

Start = AnyBelief | Process | Problem
Made = TypeVar("Made")


def _belief(start: Start) -> AnyBelief:
    if isinstance(start, Process):
        return BeliefPoint.start(start)
    if isinstance(start, Problem):
        return Belief.start(start)
    if not isinstance(start, AnyBelief):
        raise BayestomError(
            f"a start is a Process, a Problem or a belief in one, not a {type(start).__name__}."
        )
    return start


class Starts:
    """One start or several, such as one for each context that an episode may begin in.

    Args:
        weights: How often each begins an episode, in any unit. By default all are alike.
    """

    def __init__(self, start: Start | Sequence[Start], weights: Sequence[float] | None = None) -> None:
        self.beliefs = [_belief(each) for each in (start if isinstance(start, Sequence) else [start])]
        self._position = {source_of(belief): index for index, belief in enumerate(self.beliefs)}
        if not self.beliefs or len(self._position) < len(self.beliefs):
            raise BayestomError("give at least one start, and each in a process or problem of its own.")
        shares = np.ones(len(self.beliefs)) if weights is None else np.array(weights, float)
        if shares.shape != (len(self.beliefs),) or not (np.isfinite(shares) & (shares > 0)).all():
            raise BayestomError(f"weights must be {len(self.beliefs)} positive numbers, one for each start.")
        self.weights = shares / shares.sum()

    def index(self, belief: AnyBelief) -> int:
        """Which start this belief follows from."""
        if not isinstance(belief, AnyBelief) or source_of(belief) not in self._position:
            raise BayestomError("this is no belief in a process or problem that the planner was made for.")
        return self._position[source_of(belief)]

    def each(self, make: Callable[[AnyBelief], Made], threads: int | None = None) -> list[Made]:
        """What `make` gives for each start, side by side on the cores."""
        made: dict[int, Made] = {}

        def work(index: int) -> None:
            made[index] = make(self.beliefs[index])

        run_threads(work, range(len(self.beliefs)), 1 if len(self.beliefs) == 1 else threads)
        return [made[index] for index in range(len(self.beliefs))]

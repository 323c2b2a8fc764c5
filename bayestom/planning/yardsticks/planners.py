"""The yardsticks `oracle`, `prior_only` and `reactive`, for one start belief or several."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from bayestom.planning.belief import Belief
from bayestom.planning.frames import AnyBelief, Detours, Start, Starts, frame_of
from bayestom.planning.problem import Plan
from bayestom.planning.solver.initial import told_of
from bayestom.planning.solver.lookahead import Lookahead
from bayestom.planning.solver.lower import Lower
from bayestom.planning.yardsticks.prior import PriorPolicy, value_at
from bayestom.planning.yardsticks.reacting import ReactivePolicy


class Policy(Protocol):
    """A yardstick for one start."""

    value: float

    def plan(self, belief: AnyBelief, seed: int) -> Plan: ...


class ToldPolicy:
    """The best action, if the hidden state will be known from the next step on."""

    def __init__(self, start: AnyBelief) -> None:
        self._frame = frame = frame_of(start)
        self._lookahead, self._no_vectors = Lookahead(frame, told_of(frame)), Lower.empty(frame.visible)
        self._detours = Detours(_told_afresh)
        self.value = value_at(told_of(frame), frame.start(start))

    def plan(self, belief: AnyBelief, seed: int) -> Plan:
        point = self._frame.locate(belief)
        return self._detours.plan(belief) if point is None else self._lookahead.plan(point, self._no_vectors)


def _told_afresh(belief: Belief) -> Plan:
    return ToldPolicy(belief).plan(belief, seed=0)


class Yardstick:
    """A planner whose expected return is computed, not sampled.

    Attributes:
        values: Its expected return from each start.
        value: Their weighted mean.
    """

    def __init__(self, starts: Starts, make: Callable[[AnyBelief], Policy]) -> None:
        self._starts, self._policies = starts, starts.each(make)
        self.values = np.array([policy.value for policy in self._policies])
        self.value = float(starts.weights @ self.values)

    def plan(self, belief: AnyBelief, *, seed: int = 0) -> Plan:
        """The action. Only the oracle weighs the actions: the others' values are NaN."""
        return self._policies[self._starts.index(belief)].plan(belief, seed)


def oracle(start: Start | Sequence[Start], *, weights: Sequence[float] | None = None) -> Yardstick:
    """The best policy of an agent that is told the hidden state. `plan` takes a belief certain of it."""
    return Yardstick(Starts(start, weights), ToldPolicy)


def prior_only(start: Start | Sequence[Start], *, weights: Sequence[float] | None = None) -> Yardstick:
    """An agent that plans knowing that its belief will stay the start's. It reads only the visible state."""
    return Yardstick(Starts(start, weights), PriorPolicy)


def reactive(start: Start | Sequence[Start], *, weights: Sequence[float] | None = None) -> Yardstick:
    """The best policy that a local search finds on the visible state and the last observation.

    Without a horizon it may choose at random, so give `plan` a fresh seed at every step.
    """
    return Yardstick(Starts(start, weights), ReactivePolicy)

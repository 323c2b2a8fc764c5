"""A policy, with bounds on the best possible return."""

import time
from collections.abc import Sequence

import numpy as np

from bayestom.core.files import PathLike
from bayestom.planning.belief import Belief
from bayestom.planning.frames import AnyBelief, Detours, Starts
from bayestom.planning.problem import Plan
from bayestom.planning.solver.budget import WORK_OF_AN_EFFORT, Budget
from bayestom.planning.solver.part import Part
from bayestom.planning.solver.rounds import Rounds, Snapshot, Team
from bayestom.planning.solver.storage import write_policy

_DETOUR = Budget.of(seconds=None, gap=None, effort=0.05, threads=1)


def _tighten(part: Part, belief: AnyBelief, budget: Budget) -> tuple[float, float]:
    """Search around a belief that lies in the part's frame."""
    with part.lock:
        part.search.aim(part.frame.start(belief))
        team = Team([part.search])
        Rounds([team], np.ones(1), budget, time.perf_counter()).run(lambda _now: None)
        interval = team.interval
        part.look_at_start()
    return interval


def _plan_afresh(belief: Belief) -> Plan:
    part = Part(belief)
    _tighten(part, belief, _DETOUR)
    return part.plan(part.start)


class Solution:
    """What `solve` found. With several starts, the bounds are weighted means.

    Attributes:
        seconds: How long the search took, with its first bounds but without compilation.
        history: The bounds as the search went on, each with `seconds`, `lower` and `upper`.
        stopped: Why it stopped: `gap`, `time`, `effort`, `memory` or `interrupt`.
    """

    def __init__(
        self, starts: Starts, parts: Sequence[Part], history: Sequence[Snapshot], stopped: str
    ) -> None:
        self._starts, self._parts, self._detours = starts, parts, Detours(_plan_afresh)
        self.history, self.stopped, self.seconds = list(history), stopped, history[-1].seconds

    @property
    def intervals(self) -> np.ndarray:
        """Each start's lower and upper bound, as `[start, 2]`."""
        return np.array([part.interval for part in self._parts])

    @property
    def lower(self) -> float:
        """Following `plan` with the exact belief earns at least this, on average."""
        return float(self._starts.weights @ self.intervals[:, 0])

    @property
    def upper(self) -> float:
        """No policy earns more than this, on average."""
        return float(self._starts.weights @ self.intervals[:, 1])

    @property
    def gap(self) -> float:
        return self.upper - self.lower

    def __repr__(self) -> str:
        return f"Solution(lower={self.lower:.6g}, upper={self.upper:.6g}, seconds={self.seconds:.2f})"

    def plan(self, belief: AnyBelief, *, seed: int = 0) -> Plan:
        """The policy's action, and for every action a return that taking it and then the policy will reach.

        The values are close to the best possible near the beliefs that the search met; elsewhere, `tighten`
        first. `seed` is unused: it keeps the planners interchangeable.
        """
        part = self._parts[self._starts.index(belief)]
        point = part.frame.locate(belief)
        return self._detours.plan(belief) if point is None else part.plan(point)

    def tighten(
        self,
        belief: AnyBelief,
        *,
        seconds: float | None = None,
        gap: float | None = None,
        effort: float | None = None,
    ) -> tuple[float, float]:
        """Search on around a belief, on one thread and with `solve`'s limits. Returns the bounds there."""
        part = self._parts[self._starts.index(belief)]
        covering = Part(belief) if part.frame.locate(belief) is None else part
        return _tighten(covering, belief, Budget.of(seconds, gap, effort, threads=1))

    def copy(self) -> "Solution":
        """A solution to `rehearse` or `tighten`, while this one stays as it is."""
        return Solution(self._starts, [part.copy() for part in self._parts], self.history, self.stopped)

    def rehearse(self, beliefs: Sequence[AnyBelief], *, effort: float) -> float:
        """Make `plan`'s values better at the beliefs of one episode, from the last to the first.

        It stops once it has spent so much effort, and returns what it spent.
        """
        part = self._parts[self._starts.index(beliefs[0])]
        with part.lock:
            before = part.search.work
            for point in filter(None, map(part.frame.locate, reversed(beliefs))):
                if part.search.work - before >= effort * WORK_OF_AN_EFFORT:
                    break
                part.search.back_up_around(point)
            part.look_at_start()
            return (part.search.work - before) / WORK_OF_AN_EFFORT

    def to_dict(self) -> dict[str, object]:
        figures = {"lower": self.lower, "upper": self.upper, "gap": self.gap, "seconds": self.seconds}
        return figures | {"stopped": self.stopped, "history": [now._asdict() for now in self.history]}

    def save(self, path: PathLike) -> None:
        """Write the policy and its bounds, for `load_solution`."""
        write_policy(path, self._parts, self._starts.weights, self.history, self.stopped)

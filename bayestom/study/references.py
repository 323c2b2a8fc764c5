"""The planners that stand as references for a viewpoint, each built once and with its computed value."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bayestom import planning
from bayestom.core.errors import TooLargeError
from bayestom.planning import solver, yardsticks
from bayestom.task.viewpoint import AnyBelief, Viewpoint

EXACT = "exact"
EFFORT = 5.0  # the solver's default work, in units of about a second of one core
GAP = 1e-4  # it stops sooner if its bounds come this close, in the task's scale
_DOUBT = 1e-4  # the share that a judge's start spreads over all hypotheses

_lock = threading.RLock()


class Reference(NamedTuple):
    """A planner, a few words on its method, and bounds on the best expected return of its kind."""

    planner: Any
    method: str
    bounds: tuple[float, float]


def _once(viewpoint: Viewpoint, name: Any, build: Callable[[], Reference]) -> Reference:
    with _lock:
        if name not in viewpoint.solved:
            viewpoint.solved[name] = build()
        return viewpoint.solved[name]


def _exact(starts: list[tuple[AnyBelief, float]]) -> Reference:
    """Exact search, which is run now so that it refuses before any play."""
    planner = planning.ExactPlanner()
    value = float(sum(weight * np.nanmax(planner.plan(start).values) for start, weight in starts))
    return Reference(planner, EXACT, (value, value))


def _solve(viewpoint: Viewpoint, starts: list[tuple[AnyBelief, float]], seconds: float | None) -> Reference:
    beliefs, weights = zip(*starts, strict=True)
    effort = EFFORT if seconds is None else None
    found = solver.solve(beliefs, weights=weights, seconds=seconds, effort=effort, gap=GAP * viewpoint.scale)
    return Reference(found, f"solver, within {found.gap:.2g} of the optimum", (found.lower, found.upper))


def _with_doubt(viewpoint: Viewpoint, start: AnyBelief) -> AnyBelief:
    probs = viewpoint.hypotheses(start)
    if probs.min(initial=1) > _DOUBT / 100:
        return start
    return viewpoint.with_hypotheses(start, (1 - _DOUBT) * probs + _DOUBT / len(probs))


def solved(viewpoint: Viewpoint, seconds: float | None, *, judging: bool = False) -> Reference:
    """The solver's policy. For `judging`, it also covers hypotheses that the start rules out."""
    starts = viewpoint.starts()
    widened = [(_with_doubt(viewpoint, start) if judging else start, weight) for start, weight in starts]
    differs = any(new is not old for (new, _), (old, _) in zip(widened, starts, strict=True))
    return _once(viewpoint, ("solver", seconds, differs), lambda: _solve(viewpoint, widened, seconds))


def bayes(viewpoint: Viewpoint, seconds: float | None, *, judging: bool = False) -> Reference:
    """The optimal policy: by exact search if the partner is deterministic, and else by the solver.

    Each method stands in where the other refuses.
    """
    by_search = partial(_once, viewpoint, EXACT, lambda: _exact(viewpoint.starts()))
    by_solver = partial(solved, viewpoint, seconds, judging=judging)
    first, second = (by_search, by_solver) if viewpoint.deterministic else (by_solver, by_search)
    try:
        return first()
    except TooLargeError:
        return second()


def _yardstick(viewpoint: Viewpoint, name: str, make: Callable[..., Any], method: str) -> Reference:
    def build() -> Reference:
        beliefs, weights = zip(*viewpoint.starts(), strict=True)
        planner = make(beliefs, weights=weights)
        return Reference(planner, method, (planner.value, planner.value))

    return _once(viewpoint, name, build)


def oracle(viewpoint: Viewpoint) -> Reference:
    return _yardstick(viewpoint, "oracle", yardsticks.oracle, EXACT)


def prior_only(viewpoint: Viewpoint) -> Reference:
    return _yardstick(
        viewpoint, "prior-only", yardsticks.prior_only, "plans on its prior, which it never updates"
    )


def reactive(viewpoint: Viewpoint) -> Reference:
    return _yardstick(
        viewpoint, "reactive", yardsticks.reactive, "the best policy without memory that we found"
    )

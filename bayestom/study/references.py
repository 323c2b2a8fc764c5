"""The planners that stand as references for a viewpoint, each built once and with its computed value."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bayestom import planning
from bayestom.core.errors import TooLargeError
from bayestom.task.viewpoint import Viewpoint

_lock = threading.RLock()


class Reference(NamedTuple):
    """A planner, a few words on its method, and bounds on what the best of its kind returns from the start."""

    planner: Any
    method: str
    bounds: Callable[[], tuple[float, float]]


def _once(viewpoint: Viewpoint, name: Any, build: Callable[[], Reference]) -> Reference:
    with _lock:
        if name not in viewpoint.solved:
            viewpoint.solved[name] = build()
        return viewpoint.solved[name]


def _exact(viewpoint: Viewpoint) -> Reference:
    if not viewpoint.deterministic:
        raise TooLargeError("the model is too random to solve exactly.")
    planner = planning.ExactPlanner()

    def bounds() -> tuple[float, float]:
        value = sum(weight * np.nanmax(planner.plan(start).values) for start, weight in viewpoint.starts())
        return value, value

    return Reference(planner, "exact", bounds)


def bayes(viewpoint: Viewpoint, seconds: float | None) -> Reference:
    return _once(viewpoint, ("bayes", seconds), lambda: _exact(viewpoint))


def oracle(viewpoint: Viewpoint) -> Reference:
    return _exact(viewpoint)


def prior_only(viewpoint: Viewpoint) -> Reference:
    raise TooLargeError("it needs the solver.")


def reactive(viewpoint: Viewpoint) -> Reference:
    raise TooLargeError("it needs the solver.")

"""How long a task's episodes last, and what a late reward counts for."""

import math
from dataclasses import dataclass

from bayestom.core.errors import BayestomError, check_count, check_probability
from bayestom.task.simulators.base import DONE, RUNNING, TIMED_OUT, Array, namespace

MAX_HORIZON = 100_000
NEGLIGIBLE = 1e-3  # without a horizon, play stops once a reward counts for less than this


@dataclass(frozen=True)
class Timing:
    """The most steps, the factor on each step's delay, and the chance that an episode goes on."""

    horizon: int | None
    discount: float = 1.0
    go_on: float = 1.0

    def __post_init__(self) -> None:
        check_probability("discount", self.discount)
        check_probability("go_on", self.go_on)
        if self.horizon is not None:
            check_count("the horizon", self.horizon, most=MAX_HORIZON)

    @property
    def patience(self) -> float:
        """The discount of a planner, to which a chance of stopping is the same as a loss of value."""
        return self.discount * self.go_on

    @property
    def steps(self) -> int:
        """The most steps that are played."""
        if self.horizon is not None:
            return self.horizon
        if self.patience == 1:
            raise BayestomError(
                "the task's discount is 1, so its episodes would never end. Give a --horizon."
            )
        steps = math.ceil(math.log(NEGLIGIBLE) / math.log(max(self.patience, NEGLIGIBLE)))
        return check_count("the number of steps until the discount leaves nothing", steps, most=MAX_HORIZON)

    def elapsed(self, t: Array) -> Array:
        """The share of the horizon that has passed; without one, the time does not matter, and this is 0."""
        return t / self.horizon if self.horizon else 0.0 * t

    def outcome(self, t: Array, done: Array, uniform: Array) -> Array:
        """The outcome once `t` steps are taken. `uniform` draws whether the episode goes on."""
        xp = namespace(t, done, uniform)
        return xp.where(done | (uniform >= self.go_on), DONE, xp.where(t >= self.steps, TIMED_OUT, RUNNING))

"""When a search stops."""

import math
from dataclasses import dataclass
from numbers import Real

from bayestom.core.errors import BayestomError, check_count
from bayestom.core.machine import cores

DEFAULT_SECONDS = 60.0
DEFAULT_GAP = 1e-3  # for returns from 1 to 100; in proportion for smaller and larger ones
WORK_OF_AN_EFFORT = 800_000_000  # counted operations: about a second of one slow core
MAX_BYTES = 1_200_000_000  # of vectors and points
MAX_THREADS = 256


def _amount(what: str, value: object, default: float) -> float:
    if value is None:
        return default
    if isinstance(value, Real) and not isinstance(value, bool) and float(value) >= 0:
        return float(value)
    raise BayestomError(f"{what} must be a number of at least 0, not {value!r}.")


@dataclass(frozen=True)
class Budget:
    """A search stops at the first of these limits. `gap` is None until the size of the returns settles it."""

    seconds: float
    gap: float | None
    work: float
    threads: int

    @classmethod
    def of(
        cls, seconds: float | None, gap: float | None, effort: float | None, threads: int | None
    ) -> "Budget":
        return cls(
            seconds=_amount("seconds", seconds, DEFAULT_SECONDS if effort is None else math.inf),
            gap=None if gap is None else _amount("the gap", gap, 0.0),
            work=_amount("the effort", effort, math.inf) * WORK_OF_AN_EFFORT,
            threads=cores() if threads is None else check_count("threads", threads, most=MAX_THREADS),
        )

    @property
    def repeatable(self) -> bool:
        """Whether work is counted, so that every run must give the same result."""
        return self.work < math.inf

    def gap_between(self, lower: float, upper: float) -> float:
        """The gap to stop at, for a search that begins with these bounds."""
        if self.gap is not None:
            return self.gap
        smaller, larger = sorted([abs(lower), abs(upper)])
        return DEFAULT_GAP * (larger if larger < 1 else max(1.0, smaller / 100))

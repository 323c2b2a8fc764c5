"""One thread's search: its own copy of the bounds, and the trial that it is in."""

from collections.abc import Sequence

import numpy as np

from bayestom.planning.frames import Frame, Point
from bayestom.planning.solver.backups import Step, successors
from bayestom.planning.solver.heuristic import advance
from bayestom.planning.solver.initial import Covering, first_upper, first_vectors
from bayestom.planning.solver.lower import Lower
from bayestom.planning.solver.trial import BETWEEN_TRIALS, Bounds, Findings, Goal, Kind, Trial

FINEST_GAP = 1e-10  # times the largest return: rounding keeps the bounds from coming much closer
_FINDINGS_CELLS = 1_000_000
_CALL_WORK = 150_000  # what a call from Python costs
# With a horizon, hidden states often last, and a small probability may decide the end.
_COARSENESS_WITH_HORIZON, _COARSENESS_WITHOUT = 2.0, 200.0


class Search:
    """Bounds on the best return in a frame, which tighten around a belief on demand."""

    def __init__(self, frame: Frame, floor: Covering, start: Point, seed: int) -> None:
        self.frame, self.floor, self.lower = frame, floor, Lower.empty(frame.visible)
        self.ceiling, self.upper = first_upper(frame)
        self._step, self._trial = Step.of(frame), Trial.empty(frame, seed)
        self._cursor = self._trial.cursor[0]
        tables = self.floor.covering(start.visible), self.ceiling.covering(start.visible)
        self.scale = max(float(np.abs(table.vectors[: table.used[0]]).max()) for table in tables)
        self.aim(start)
        self.take_in(first_vectors(frame))

    @property
    def interval(self) -> tuple[float, float]:
        """The bounds at the belief aimed at, after the last run."""
        return float(self._cursor["lower"]), float(max(self._cursor["lower"], self._cursor["upper"]))

    @property
    def work(self) -> int:
        return int(self._cursor["work"]) + self.lower.shelving.used("work") + self.upper.shelving.used("work")

    @property
    def bytes(self) -> int:
        """The memory that the vectors and points take."""
        vectors = self.lower.shelving.used("slots") * 8 * (self.frame.hidden + 2)
        return (
            vectors
            + self.upper.shelving.used("slots") * self.upper.points.itemsize
            + len(self.upper.prob) * 12
        )

    def is_within(self, gap: float) -> bool:
        """Whether the bounds are this close, or as close as rounding lets them come."""
        return self.interval[1] - self.interval[0] <= max(gap, FINEST_GAP * self.scale)

    def aim(self, point: Point) -> None:
        """Tighten around this belief from now on."""
        self._point, self._cursor["depth"] = point, BETWEEN_TRIALS
        self._advance(Findings.empty(0, self.frame.hidden), written=0)

    def take_in(self, news: Sequence[Findings]) -> None:
        """Add what was found elsewhere."""
        for found in news:
            self._advance(found, written=len(found.visible))

    def run(self, work: int, gap: float) -> Findings:
        """Do up to about so much work towards this gap, and return what it found."""
        found = Findings.empty(max(_FINDINGS_CELLS // self.frame.hidden, 64), self.frame.hidden)
        self._advance(found, written=0, until=self.work + work, gap=gap)
        return Findings._make(column[: self._cursor["written"]] for column in found)

    def back_up_around(self, point: Point) -> None:
        """Raise the lower bound by a backup at each belief that can follow this one, and then at this one."""
        trial, self._point = self._trial, point
        found = Findings.empty(self.frame.observations + 3, self.frame.hidden)
        trial.visible[0], trial.probs[0] = point.visible, point.probs
        for action in range(self.frame.actions):
            # The way back of a trial makes the backups, whatever beliefs its path holds.
            count = successors(
                self._step, point.visible, point.probs, action, trial.visible[1:], trial.probs[1:]
            )
            trial.at_most[: count + 1] = np.inf
            self._cursor["kind"], self._cursor["depth"], self._cursor["descending"] = Kind.PLAY, count, False
            self._cursor["work"] += _CALL_WORK
            self._advance(found, written=0, until=np.iinfo(np.int64).max, gap=np.inf)

    def _advance(self, found: Findings, written: int, until: int = 0, gap: float = 0.0) -> None:
        visible, probs = self._point.visible, self._point.probs
        coarseness = _COARSENESS_WITH_HORIZON if self.frame.ends else _COARSENESS_WITHOUT
        goal = Goal(visible, probs, max(gap, FINEST_GAP * self.scale), self.scale, coarseness)
        bounds = Bounds(self.floor.covering(visible), self.lower, self.ceiling.covering(visible), self.upper)
        self._cursor["applied"], self._cursor["written"] = 0, written
        while not advance(self._step, bounds, self._trial, goal, found, until):
            self.lower, self.upper = self.lower.with_room(len(probs)), self.upper.with_room(len(probs))
            bounds = bounds._replace(lower=self.lower, upper=self.upper)

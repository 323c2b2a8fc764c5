"""The bounds for one start belief, and the searches that tighten them."""

import copy
import threading

from bayestom.planning.frames import AnyBelief, Point, frame_of
from bayestom.planning.problem import Plan
from bayestom.planning.solver.initial import floor_of
from bayestom.planning.solver.lookahead import Lookahead
from bayestom.planning.solver.search import Search
from bayestom.planning.solver.trial import Findings


class Part:
    """Hold `lock` to use it.

    Attributes:
        search: The search whose bounds count. Others may run beside it, and tell it what they find.
        interval: The best bounds so far at the start.
    """

    def __init__(self, start: AnyBelief) -> None:
        self.frame = frame = frame_of(start)
        self.start, self.lock = frame.start(start), threading.RLock()
        self._lookahead = Lookahead(frame, floor_of(frame, self.start.probs))
        self.search = self.new_search(seed=0)
        self.interval = self.search.interval

    def new_search(self, seed: int) -> Search:
        """A search from the start that has found nothing yet."""
        return Search(self.frame, self._lookahead.floor, self.start, seed)

    def copy(self) -> "Part":
        """A part with the same lower bound, which can change without changing this one."""
        twin = copy.copy(self)
        twin.lock, twin.search = threading.RLock(), self.new_search(seed=0)
        with self.lock:
            twin.search.take_in([Findings.of_vectors(*self.search.lower.vectors(self.frame.hidden))])
        return twin

    def look_at_start(self) -> None:
        self.search.aim(self.start)
        lower, upper = self.search.interval
        self.interval = lower, max(lower, min(upper, self.interval[1]))

    def plan(self, point: Point) -> Plan:
        with self.lock:
            return self._lookahead.plan(point, self.search.lower)

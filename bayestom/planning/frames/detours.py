"""Plans for beliefs that a frame has dropped, as when a partner does what its model excludes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable

from bayestom.planning.belief import Belief
from bayestom.planning.frames.frame import AnyBelief
from bayestom.planning.problem import Plan

_KEPT = 4096


class Detours:
    """Plans afresh from such a belief, and remembers the latest answers."""

    def __init__(self, plan_afresh: Callable[[Belief], Plan]) -> None:
        self._plan_afresh, self._lock = plan_afresh, threading.Lock()
        self._plans: OrderedDict[Hashable, Plan] = OrderedDict()

    def plan(self, belief: AnyBelief) -> Plan:
        assert isinstance(belief, Belief)  # the frame of a process drops nothing
        key = belief.problem, int(belief.ledgers[0]), int(belief.places[0]), belief.filter.joint.tobytes()
        plan = self._plans.get(key) or self._plan_afresh(belief)
        with self._lock:
            self._plans[key] = plan
            if len(self._plans) > _KEPT:
                self._plans.popitem(last=False)
        return Plan(plan.action, plan.values.copy())

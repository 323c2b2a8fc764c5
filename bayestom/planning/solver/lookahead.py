"""Acting on a lower bound."""

import threading

import numpy as np

from bayestom.planning.frames import Frame, Point
from bayestom.planning.problem import Plan
from bayestom.planning.solver.backups import Step, action_values
from bayestom.planning.solver.initial import Covering
from bayestom.planning.solver.lower import Lower

TIE = 1e-13  # times the values' size


class Lookahead:
    """Values each action by one exact step onto a table, and onto any vectors above it."""

    def __init__(self, frame: Frame, floor: Covering) -> None:
        self.floor, self._actions, self._lock = floor, frame.actions, threading.Lock()
        self._step, self._columns = Step.of(frame), np.empty(frame.observations, np.int64)

    def plan(self, point: Point, above: Lower) -> Plan:
        """The best action, the last one on a tie."""
        table, values = self.floor.covering(point.visible), np.empty(self._actions)
        with self._lock:
            action_values(self._step, above, table, point.visible, point.probs, self._columns, values)
        return Plan(int(np.flatnonzero(values >= values.max() - TIE * np.abs(values).max())[-1]), values)

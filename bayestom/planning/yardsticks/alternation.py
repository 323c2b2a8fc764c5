"""A reactive policy for a finite horizon, by alternating two passes.

The forward pass finds the hidden state's distribution at each node that the policy reaches. The backward pass
gives each node the best action for its distribution. While the forward pass lets the policy slip, nodes off
its path are improved too; without slips, the return never falls.
"""

import numpy as np

from bayestom.core.errors import TooLargeError
from bayestom.core.machine import check_stop
from bayestom.planning.frames import Frame, Point
from bayestom.planning.solver.backups import Step
from bayestom.planning.solver.sweeps import Table
from bayestom.planning.solver.tables import MAX_CELLS, grown
from bayestom.planning.yardsticks.passes import FIRST_NODE, NODE, Nodes, backwards, forwards
from bayestom.planning.yardsticks.reactions import Reactions, key_of

_SLIPS = 0.3, 0.3, 0.1, 0.1, 0.03, 0.01, 0.003, 0.0, 0.0  # the share of steps, from one pass to the next
_LEAST = 1e-5  # in the search, a rarer step is left to the prior-only policy
_ROUNDING = 1e-16  # in the final value, only so rare a step is left out
_RESTARTS = 30
_WORK = 1_000_000_000  # restarts end after about so many operations
_CALL_WORK = 1_000_000  # what a pass costs however few nodes it has
_CHUNK = 20_000  # the visible states or nodes of one compiled call, so that Ctrl-C is heard


class _Alternation:
    def __init__(self, frame: Frame, start: Point, prior: Table) -> None:
        self.frame, self.start, self.prior, self.step = frame, start, prior, Step.of(frame)
        nodes, newest = np.zeros(FIRST_NODE + 1, NODE), np.zeros(frame.visible + 1, np.int32)
        nodes[FIRST_NODE] = start.visible, start.outcome, prior.policy[start.visible], 0
        newest[start.visible] = FIRST_NODE
        self.known = Nodes(newest, nodes, np.zeros((len(nodes), frame.hidden)), np.array([len(nodes)]))
        self.work = 0.0

    @property
    def nodes(self) -> np.ndarray:
        return self.known.nodes[FIRST_NODE : self.known.used[0]]

    def _grow(self) -> None:
        known, count = self.known, int(self.known.used[0])
        if count * (self.frame.hidden + 3) > MAX_CELLS:
            raise TooLargeError(f"a reactive policy for this task needs more than {MAX_CELLS:,} numbers.")
        nodes, mass = (grown(array, count, len(array) + 1) for array in (known.nodes, known.mass))
        self.known = known._replace(nodes=nodes, mass=mass)

    def forward(self, slips: float, least: float) -> float:
        """Find each node's mass, and return the reward on the way."""
        self.known.mass[: self.known.used[0]] = 0
        self.known.mass[FIRST_NODE] = self.start.probs
        visible, total = self.start.visible, 0.0
        while visible < self.frame.visible:
            check_stop()
            last = min(visible + _CHUNK, self.frame.visible)
            visible, reward = forwards(
                self.step, self.prior, self.known, visible, last, slips / self.frame.actions, least
            )
            total += reward
            if visible < last:
                self._grow()
        return total

    def backward(self) -> float:
        """Improve each node's action, and return the policy's value."""
        frame, used = self.frame, int(self.prior.used[0])
        vectors = np.empty((used + self.known.used[0] + frame.actions, frame.hidden))
        vectors[:used] = self.prior.vectors[:used]
        order, rows = FIRST_NODE + np.argsort(-self.nodes["visible"]), np.empty(frame.observations, np.int64)
        for first in range(0, len(order), _CHUNK):
            check_stop()
            backwards(self.step, self.prior, self.known, order[first : first + _CHUNK], rows, vectors)
        self.work += len(order) * frame.actions * (5 * frame.step_cost + 200) + 2 * frame.visible + _CALL_WORK
        return float(vectors[used + FIRST_NODE] @ self.start.probs)

    def climb(self) -> tuple[float, np.ndarray]:
        """The best value on the way from the present policy, and the nodes' actions then."""
        found = []
        for slips in _SLIPS:
            self.forward(slips, _LEAST)
            found.append((self.backward(), self.nodes["action"].copy()))
        return max(found, key=lambda each: each[0])


def alternate(frame: Frame, start: Point, prior: Table) -> Reactions:
    """The best of several climbs: from the prior-only policy and, if they are quick, from random ones."""
    search, rng = _Alternation(frame, start, prior), np.random.default_rng(0)
    found = [search.climb()]
    while len(found) <= _RESTARTS and search.work * (1 + 1 / len(found)) < _WORK:
        search.nodes["action"] = rng.integers(frame.actions, size=len(search.nodes))
        found.append(search.climb())
    actions = max(found, key=lambda each: each[0])[1]

    nodes = search.nodes
    nodes["action"] = prior.policy[nodes["visible"]]
    changed = np.flatnonzero(nodes["action"][: len(actions)] != actions)
    nodes["action"][changed] = actions[changed]
    keys = key_of(frame, nodes["visible"][changed], nodes["outcome"][changed])
    odds = np.eye(frame.actions, dtype=bool)[actions[changed[keys.argsort()]]]
    return Reactions(np.sort(keys), odds, search.forward(slips=0.0, least=_ROUNDING))

"""The exact planner. It keeps each problem's graph, so later questions are mostly look-ups."""

import threading
from dataclasses import replace

import numpy as np

from bayestom.core.errors import TooLargeError, check_count
from bayestom.core.machine import check_stop
from bayestom.planning.exact.bounds import bounds_of
from bayestom.planning.exact.descent import Progress, descend
from bayestom.planning.exact.graph import NONE, UNLIMITED, Graph, empty_graph, find_node
from bayestom.planning.exact.successors import no_successors
from bayestom.planning.mechanics.arrays import mechanics_of
from bayestom.planning.mechanics.beliefs import (
    AnyBelief,
    description_of,
    is_endless,
    known_probs,
    steps_that_matter,
)
from bayestom.planning.problem import Plan, Problem, built_once
from bayestom.planning.process import Process

_TIE = 1e-13  # of the best value's size
_LAST_WEIGHT = 1e-10  # an endless process is followed until the discount has fallen this far
_WORK_PER_NODE, _WORK_BETWEEN_PAUSES = 150, 2_000_000


def _without_idle_state(problem: Problem) -> Problem:
    """The problem with its changing state summed out, if nothing depends on that."""
    tables, role = problem.tables, problem.role
    if (tables.kernel != tables.kernel[:, :, :, :1]).any() or (role != role[:, :1]).any():
        return problem
    tables = replace(
        tables,
        changing={},
        initial=tables.initial.sum(axis=1, keepdims=True),
        kernel=tables.kernel[:, :, :, :1].sum(axis=4, keepdims=True),
    )
    return replace(problem, tables=tables, role=role[:, :1], rollout_of=problem.rollout_of[:, :1])


class _Search:
    """All that is kept for one problem or process."""

    def __init__(self, description: Process | Problem) -> None:
        if isinstance(description, Problem):
            description = _without_idle_state(description)
        self.mechanics, self.bounds = mechanics_of(description), bounds_of(description)
        self.steps = steps_that_matter(description, _LAST_WEIGHT) if is_endless(description) else UNLIMITED
        sizes = np.abs(self.mechanics.reward)
        self.least_reward = float(sizes.min(where=sizes > 0, initial=sizes.max()))
        self.graph: Graph | None = None
        self.lock = threading.Lock()

    def values(self, place: int, ledger: int, probs: np.ndarray, max_nodes: int) -> np.ndarray | None:
        """Each action's value, if it can be found with this many nodes and the work that they allow."""
        values = np.empty(len(self.mechanics.first_event))
        probs = probs.reshape(len(self.mechanics.role), -1).sum(axis=1)  # over an idle state, if any
        with self.lock:
            progress = Progress.FULL
            if self.graph is not None:
                progress = self._solve(self.graph, (place, ledger, self.steps), probs, values, max_nodes)
            if progress == Progress.FULL:
                self.graph = empty_graph(max_nodes, no_successors(self.mechanics))
                progress = self._solve(self.graph, (place, ledger, self.steps), probs, values, max_nodes)
            if progress != Progress.SOLVED:
                self.graph = None
        return values if progress == Progress.SOLVED else None

    def _solve(
        self,
        graph: Graph,
        visible: tuple[int, int, int],
        probs: np.ndarray,
        values: np.ndarray,
        max_nodes: int,
    ) -> Progress:
        if self.steps > max_nodes:
            return Progress.FULL
        support = np.flatnonzero(probs).astype(np.int32)
        graph.stack[0] = find_node(self.bounds, graph, visible, support, probs[support] / probs.sum())
        progress, work = Progress.FULL if graph.stack[0] == NONE else Progress.PAUSED, graph.successors.work
        work[0] = 0
        while progress == Progress.PAUSED and work[0] < _WORK_PER_NODE * max_nodes:
            check_stop()
            progress = descend(self.mechanics, self.bounds, graph, values, work[0] + _WORK_BETWEEN_PAUSES)
        return progress


_search_of = built_once(_Search)


def _too_large(cause: str) -> TooLargeError:
    return TooLargeError(f"this model is too large or too random to solve exactly: {cause}. Use pomcp-fast.")


class ExactPlanner:
    """Exact action values for a belief. It plans as if no further lapse will happen.

    A discounted process that need not end is followed until the discount has fallen to 1e-10.

    Args:
        max_nodes: The most beliefs to keep for one problem, at up to 250 bytes each. It limits the work too:
            at the default, a search that cannot finish raises `TooLargeError` within a few seconds.
    """

    def __init__(self, max_nodes: int = 2_000_000) -> None:
        self.max_nodes = check_count("max_nodes", max_nodes, least=10, most=100_000_000)

    def plan(self, belief: AnyBelief, *, seed: int = 0) -> Plan:
        """The best action, the last one on a tie. `seed` is unused: it keeps the planners interchangeable."""
        description = description_of(belief)
        if isinstance(description, Problem) and description.misread:
            raise _too_large("outcomes can be misread")
        search = _search_of(description)
        values = search.values(*known_probs(belief), self.max_nodes)
        if values is None:
            raise _too_large("it has more beliefs than can be searched")
        tie = _TIE * max(abs(values.max()), search.least_reward)
        return Plan(int(np.flatnonzero(values >= values.max() - tie)[-1]), values)

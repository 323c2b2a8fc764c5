"""Bonet and Geffner's learning depth-first search, over the graph of beliefs.

A node's value starts as an upper bound and only falls. The search always descends through the action that
looks best, and a node is solved once that action's successors are. So an action whose bound is beaten is
never opened.
"""

from enum import IntEnum

import numpy as np

from bayestom.planning.exact.bounds import Bounds
from bayestom.planning.exact.graph import NONE, UNOPENED, Graph, open_node
from bayestom.planning.frames.steps import helper, kernel
from bayestom.planning.mechanics.arrays import Mechanics

_ROUNDING = 1e-14  # of a value's size


class Progress(IntEnum):
    SOLVED, PAUSED, FULL = 0, 1, 2


@helper
def _back_up(graph: Graph, branch: int) -> tuple[float, int]:
    """An upper bound on a branch's value, and a child that is not solved; `NONE` if the value is exact."""
    branches, nodes = graph.branches, graph.nodes
    value, unsolved = branches.reward[branch], NONE
    for edge in range(branches.first_edge[branch], branches.first_edge[branch + 1]):
        child = branches.child[edge]
        value += branches.weight[edge] * nodes.value[child]
        if not nodes.solved[child]:
            unsolved = child
    return value, unsolved


@helper
def _revise(graph: Graph, node: int, actions: int) -> int:
    """Lower a node's value to its best branch's. Return the child to visit next, or `NONE` to go back up."""
    nodes, first_edge = graph.nodes, graph.branches.first_edge
    first, rounding = nodes.first_branch[node], _ROUNDING * abs(nodes.value[node])
    best, pending = -np.inf, NONE
    for branch in range(first + actions - 1, first - 1, -1):
        value, unsolved = _back_up(graph, branch)
        if value > best + rounding or (value >= best - rounding and unsolved == NONE):
            best, pending = value, unsolved
    graph.successors.work[0] += actions + first_edge[first + actions] - first_edge[first]
    fell = best < nodes.value[node] - rounding
    nodes.value[node], nodes.solved[node] = best, pending == NONE
    return NONE if fell else pending


@kernel
def descend(
    mechanics: Mechanics, bounds: Bounds, graph: Graph, values: np.ndarray, pause_at: int
) -> Progress:
    """Fill in the exact value of each action at the node `graph.stack[0]`.

    It pauses once the graph's count of work reaches `pause_at`; a later call goes on from what it has learnt.
    """
    depth = action = 0
    while action < len(values):
        if graph.successors.work[0] >= pause_at:
            return Progress.PAUSED
        node = graph.stack[depth]
        if graph.nodes.first_branch[node] == UNOPENED and not open_node(mechanics, bounds, graph, node):
            return Progress.FULL
        if depth:
            pending = _revise(graph, node, len(values))
        else:  # the root needs every action's value, not only the best
            values[action], pending = _back_up(graph, graph.nodes.first_branch[node] + action)
            action += pending == NONE
        if pending == NONE:
            depth = max(depth - 1, 0)
        else:
            depth += 1
            graph.stack[depth] = pending
    return Progress.SOLVED

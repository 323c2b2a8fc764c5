"""Passes over the nodes that a reactive policy reaches in a finite horizon, compiled."""

from typing import NamedTuple

import numpy as np

from bayestom.planning.frames.steps import back_up, branch, copy, dot, fill, helper, inlined, kernel
from bayestom.planning.process import ENDED
from bayestom.planning.solver.backups import Step, take
from bayestom.planning.solver.sweeps import Table

NO_NODE, FIRST_NODE = 0, 1
NODE = np.dtype([("visible", "i8"), ("outcome", "i4"), ("action", "i4"), ("sibling", "i8")])


class Nodes(NamedTuple):
    """The nodes met so far. Everywhere else the policy is the prior-only one.

    Attributes:
        newest: Each visible state's newest node. Its `sibling` is the one before, and so on.
        mass: `[node, hidden]`: the discounted probability of getting there.
        used: One number: the rows in use.
    """

    newest: np.ndarray
    nodes: np.ndarray
    mass: np.ndarray
    used: np.ndarray


@helper
def _find(known: Nodes, visible: int, outcome: int) -> np.int64:
    node = np.int64(known.newest[visible])
    while node != NO_NODE and known.nodes[node].outcome != outcome:
        node = known.nodes[node].sibling
    return node


@inlined
def _arrive(step: Step, prior: Table, known: Nodes, weight: float, least: float) -> None:
    """Add what the last step led to, times a weight. Only an outcome above `least` makes a new node."""
    for seen in range(len(step.after.mass)):
        visible, outcome = step.branches.visible[seen], seen % step.moves.event.shape[2]
        if visible == ENDED or step.after.size[seen] == 0:
            continue
        node = _find(known, visible, outcome)
        if node == NO_NODE and weight * step.after.mass[seen] > least:
            node = known.used[0]
            fresh = known.nodes[node]
            fresh.visible, fresh.outcome, fresh.action = visible, outcome, prior.policy[visible]
            fresh.sibling, known.newest[visible] = known.newest[visible], node
            fill(known.mass[node], 0.0)
            known.used[0] += 1
        if node != NO_NODE:
            for hidden in step.after.support[seen, : step.after.size[seen]]:
                known.mass[node, hidden] += weight * step.after.weights[seen, hidden]


@kernel
def forwards(
    step: Step, prior: Table, known: Nodes, first: int, last: int, slips: float, least: float
) -> tuple[int, float]:
    """Pass on the mass of these visible states. A share `slips` of it tries each other action.

    Returns the first state left to do, which comes early if the nodes need more room; and the reward so far.
    """
    reward, actions = 0.0, step.moves.event.shape[1]
    room = actions * len(step.after.mass) * (step.moves.event.shape[2] + 1)
    for visible in range(first, last):
        node = np.int64(known.newest[visible])
        if node != NO_NODE and known.used[0] + room > len(known.nodes):
            return visible, reward
        while node != NO_NODE:
            total = 0.0
            for mass in known.mass[node]:
                total += mass
            for action in range(actions):
                share = 1 - slips * (actions - 1) if action == known.nodes[node].action else slips
                if share * total > least:
                    reward += share * take(step, visible, known.mass[node], action)
                    _arrive(step, prior, known, share * step.chances.discount, least)
            node = known.nodes[node].sibling
    return last, reward


@kernel
def backwards(
    step: Step, prior: Table, known: Nodes, order: np.ndarray, rows: np.ndarray, vectors: np.ndarray
) -> None:
    """Give these nodes the best action for their mass, and their returns.

    `vectors` holds the prior-only table's, then each node's, and then one more for each action.
    """
    actions = step.moves.event.shape[1]
    of_actions = vectors[len(vectors) - actions :]
    for index in range(len(order)):
        node = known.nodes[order[index]]
        if index == 0 or node.visible != known.nodes[order[index - 1]].visible:
            for action in range(actions):
                situation = branch(step.moves, node.visible, action, step.branches)
                for seen in range(len(rows)):
                    following = step.branches.visible[seen]
                    found = _find(known, following, seen % step.moves.event.shape[2])
                    rows[seen] = prior.row[following] if found == NO_NODE else prior.used[0] + found
                back_up(step.chances, situation, step.branches.payoff, vectors, rows, of_actions[action])
        mass = known.mass[order[index]]
        best = dot(mass, of_actions[node.action])
        for action in range(actions):
            worth = dot(mass, of_actions[action])
            if worth > best + 1e-12 * abs(best):
                best, node.action = worth, action
        copy(of_actions[node.action], vectors[prior.used[0] + order[index]])

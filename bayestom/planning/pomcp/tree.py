"""POMCP's tree of histories, in preallocated arrays."""

from typing import NamedTuple

import numpy as np

from bayestom.planning.frames.steps import inlined
from bayestom.planning.mechanics.arrays import at

NONE = -1
UNTRIED = 1e300  # the value of an action that was never tried, which puts it first


class Tree(NamedTuple):
    """A history is a *leaf* until it is opened, which makes a *node* of it, with statistics for each action.

    Attributes:
        counts: How many leaves there are, and how many nodes. Leaf 0 and node 0 are the root.
        observation, sibling, node, arrivals: `[leaf]`: its last observation, the next leaf below the same
            action, its node or `NONE`, and how many simulations have reached it.
        total, gain: `[node]`: how many simulations chose an action there, and in a guided search the
            best action's value as its parent last saw it.
        first_leaf, visits, value, bonus: `[node, action]`. The bonus is UCB1's, before its common factor.
    """

    counts: np.ndarray
    observation: np.ndarray
    sibling: np.ndarray
    node: np.ndarray
    arrivals: np.ndarray
    total: np.ndarray
    gain: np.ndarray
    first_leaf: np.ndarray
    visits: np.ndarray
    value: np.ndarray
    bonus: np.ndarray


def bare_tree(size: int, actions: int) -> Tree:
    """The root's leaf, and room for this many leaves and nodes in all."""
    tree = Tree(
        counts=np.array([1, 0]),
        observation=np.empty(size, np.int32),
        sibling=np.empty(size, np.int32),
        node=np.empty(size, np.int32),
        arrivals=np.empty(size, np.int32),
        total=np.empty(size, np.int32),
        gain=np.empty(size),
        first_leaf=np.empty((size, actions), np.int32),
        visits=np.empty((size, actions), np.int32),
        value=np.empty((size, actions)),
        bonus=np.empty((size, actions)),
    )
    tree.node[0] = NONE
    return tree


@inlined
def open_leaf(tree: Tree, leaf: int) -> int:
    """Make a node whose actions are all untried."""
    node = tree.counts[1]
    tree.counts[1] += 1
    tree.node[at(leaf)], tree.total[at(node)], tree.gain[at(node)] = node, 0, 0.0
    for action in range(tree.value.shape[1]):
        branch = at(node), at(action)
        tree.first_leaf[branch], tree.visits[branch] = NONE, 0
        tree.value[branch], tree.bonus[branch] = UNTRIED, 1.0
    return node


@inlined
def choose(tree: Tree, node: int, exploration: float) -> int:
    """The action with the highest upper confidence bound."""
    scale = exploration * np.sqrt(np.log(np.float32(tree.total[at(node)] + 1)))
    chosen, best = 0, -UNTRIED
    for action in range(tree.value.shape[1]):
        score = tree.value[at(node), at(action)] + scale * tree.bonus[at(node), at(action)]
        if score > best:
            chosen, best = action, score
    return chosen


@inlined
def arrive(tree: Tree, node: int, action: int, observation: int) -> int:
    """Count an arrival at the leaf below an action and an observation, which is made if it is new."""
    first = tree.first_leaf[at(node), at(action)]
    leaf = first
    while leaf != NONE and tree.observation[at(leaf)] != observation:
        leaf = tree.sibling[at(leaf)]
    if leaf == NONE:
        leaf = tree.counts[0]
        tree.counts[0] += 1
        tree.observation[at(leaf)], tree.sibling[at(leaf)] = observation, first
        tree.node[at(leaf)], tree.arrivals[at(leaf)] = NONE, 0
        tree.first_leaf[at(node), at(action)] = leaf
    tree.arrivals[at(leaf)] += 1
    return leaf


@inlined
def record(tree: Tree, node: int, action: int, sample: float) -> None:
    """Take one more sample into an action's mean."""
    branch = at(node), at(action)
    tree.total[at(node)] += 1
    tree.visits[branch] += 1
    share = 1 / tree.visits[branch]
    mean = tree.value[branch] if share < 1 else sample
    tree.value[branch], tree.bonus[branch] = mean + (sample - mean) * share, np.sqrt(share)

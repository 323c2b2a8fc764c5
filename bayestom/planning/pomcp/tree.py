"""POMCP's tree of histories, in preallocated arrays."""

from typing import NamedTuple

import numpy as np

from bayestom.planning.frames.steps import inlined
from bayestom.planning.mechanics.arrays import at

NONE = -1
UNTRIED = 1e300  # the value of an action that was never tried, which puts it first

# Fields that are read together lie side by side in memory.
LEAF = np.dtype([("observation", "i4"), ("sibling", "i4"), ("node", "i4"), ("arrivals", "i4")])
BRANCH = np.dtype([("value", "f8"), ("bonus", "f8"), ("visits", "i4"), ("first_leaf", "i4")])


class Tree(NamedTuple):
    """A history is a *leaf* until it is opened, which makes a *node* of it, with a *branch* for each action.

    Attributes:
        counts: How many leaves there are, and how many nodes. Leaf 0 and node 0 are the root.
        leaves: `[leaf]`: its last `observation`, its next `sibling` below the same branch, its `node` or
            `NONE`, and its `arrivals`, the simulations that have reached it.
        branches: `[node, action]`: the mean return or `value`, UCB1's `bonus` before its common factor, the
            `visits`, and the `first_leaf` below.
        total, gain: `[node]`: its branches' visits, and in a guided search its best branch's value as its
            parent last saw it.
    """

    counts: np.ndarray
    leaves: np.ndarray
    branches: np.ndarray
    total: np.ndarray
    gain: np.ndarray


def bare_tree(size: int, actions: int) -> Tree:
    """The root's leaf, and room for this many leaves and nodes."""
    leaves = np.empty(size, LEAF)
    leaves["node"][0] = NONE
    return Tree(
        np.array([1, 0]), leaves, np.empty((size, actions), BRANCH), np.empty(size, np.int32), np.empty(size)
    )


@inlined
def open_leaf(tree: Tree, leaf: int) -> int:
    """Make a node whose actions are all untried."""
    node = tree.counts[1]
    tree.counts[1] += 1
    tree.leaves[at(leaf)].node, tree.total[at(node)] = node, 0
    for action in range(tree.branches.shape[1]):
        branch = tree.branches[at(node), at(action)]
        branch.value, branch.bonus, branch.visits, branch.first_leaf = UNTRIED, 1.0, 0, NONE
    return node


@inlined
def choose(tree: Tree, node: int, exploration: float) -> int:
    """The action with the highest upper confidence bound."""
    scale = exploration * np.sqrt(np.log(np.float32(tree.total[at(node)] + 1)))
    chosen, best = 0, -UNTRIED
    for action in range(tree.branches.shape[1]):
        branch = tree.branches[at(node), at(action)]
        score = branch.value + scale * branch.bonus
        if score > best:
            chosen, best = action, score
    return chosen


@inlined
def arrive(tree: Tree, node: int, action: int, observation: int) -> int:
    """Count an arrival at the leaf below an action and an observation, which is made if it is new."""
    branch = tree.branches[at(node), at(action)]
    leaf = branch.first_leaf
    while leaf != NONE and tree.leaves[at(leaf)].observation != observation:
        leaf = tree.leaves[at(leaf)].sibling
    if leaf == NONE:
        leaf = tree.counts[0]
        tree.counts[0] += 1
        fresh = tree.leaves[at(leaf)]
        fresh.observation, fresh.sibling, fresh.node, fresh.arrivals = observation, branch.first_leaf, NONE, 0
        branch.first_leaf = leaf
    tree.leaves[at(leaf)].arrivals += 1
    return leaf


@inlined
def record(tree: Tree, node: int, action: int, sample: float) -> None:
    """Take one more sample into an action's mean."""
    branch = tree.branches[at(node), at(action)]
    tree.total[at(node)] += 1
    branch.visits += 1
    share = 1 / branch.visits
    mean = branch.value if share < 1 else sample
    branch.value, branch.bonus = mean + (sample - mean) * share, np.sqrt(share)

"""The beliefs that the exact search has met, as a graph in preallocated arrays.

A node is a visible state and a belief. An opened node has a branch for each action, and a branch has an
edge for each observation after which the episode goes on.
"""

import math
from typing import NamedTuple

import numpy as np

from bayestom.planning.exact.bounds import Bounds
from bayestom.planning.exact.successors import Successors, condition, predict
from bayestom.planning.frames.steps import helper, kernel
from bayestom.planning.mechanics.arrays import Mechanics, visible_after
from bayestom.planning.process import ENDED

NONE = 0  # nodes and beliefs count from 1
UNOPENED = -1
UNLIMITED = -1  # the steps left, where every episode ends by itself

_DIGITS = 2.0**43  # beliefs that agree to about thirteen significant digits are one
_MULTIPLIER = 0x2545F4914F6CDD1D


class Index(NamedTuple):
    """A chained hash table that numbers 64-bit keys as they come. `used` holds how many have."""

    used: np.ndarray
    heads: np.ndarray
    keys: np.ndarray
    chain: np.ndarray


class Beliefs(NamedTuple):
    """Belief `b` has the hidden states `support[ends[b - 1] : ends[b]]`, with those `probs`."""

    numbers: Index
    ends: np.ndarray
    support: np.ndarray
    probs: np.ndarray


class Nodes(NamedTuple):
    """Arrays `[node]`. `value` is an upper bound, and exact once the node is `solved`."""

    numbers: Index
    place: np.ndarray
    ledger: np.ndarray
    steps_left: np.ndarray
    belief: np.ndarray
    first_branch: np.ndarray
    solved: np.ndarray
    value: np.ndarray


class Branches(NamedTuple):
    """Branch `b` pays `reward[b]`, and has the edges from `first_edge[b]` up to `first_edge[b + 1]`.

    An edge leads to `child`; its `weight` is its probability times the discount.
    """

    used: np.ndarray
    reward: np.ndarray
    first_edge: np.ndarray
    child: np.ndarray
    weight: np.ndarray


class Graph(NamedTuple):
    """`spare_probs` has room for one belief, and `stack` for the nodes from a root downwards."""

    beliefs: Beliefs
    nodes: Nodes
    branches: Branches
    successors: Successors
    spare_probs: np.ndarray
    stack: np.ndarray


def _empty_index(size: int) -> Index:
    heads = np.zeros(1 << (size // 2).bit_length(), np.int32)
    return Index(np.zeros(1, np.int64), heads, np.empty(size, np.int64), np.empty(size, np.int32))


def empty_graph(size: int, successors: Successors) -> Graph:
    """Room for this many nodes. Memory is only taken as it is used."""
    hidden = successors.joint.shape[1]
    cells = 8 * size + hidden

    def integers(count: int) -> np.ndarray:
        return np.zeros(count, np.int32)

    return Graph(
        Beliefs(_empty_index(size), np.zeros(size, np.int64), integers(cells), np.empty(cells)),
        Nodes(
            _empty_index(size),
            place=integers(size),
            ledger=integers(size),
            steps_left=integers(size),
            belief=integers(size),
            first_branch=integers(size),
            solved=np.zeros(size, bool),
            value=np.empty(size),
        ),
        Branches(
            np.zeros(1, np.int64),
            reward=np.empty(3 * size),
            first_edge=integers(3 * size + 1),
            child=integers(4 * size),
            weight=np.empty(4 * size),
        ),
        successors,
        np.empty(hidden),
        np.empty(size, np.int64),
    )


@helper
def _mix(key: int, number: int) -> int:
    mixed = (key + number) * _MULTIPLIER
    return (mixed ^ (mixed >> 29)) * _MULTIPLIER


@helper
def _number(index: Index, key: int) -> tuple[int, bool]:
    """The key's number, and whether it is new."""
    slot = (key >> 32) & (len(index.heads) - 1)
    number = index.heads[slot]
    while number != NONE:
        if index.keys[number] == key:
            return number, False
        number = index.chain[number]
    index.used[0] += 1
    number = index.used[0]
    index.keys[number], index.chain[number] = key, index.heads[slot]
    index.heads[slot] = number
    return number, True


@helper
def _find_belief(beliefs: Beliefs, support: np.ndarray, probs: np.ndarray) -> int:
    """The key is a sum, so that the order of the support does not matter."""
    key = 0
    for member in range(len(support)):
        fraction, exponent = math.frexp(probs[member])
        rounded = math.floor((exponent + 2 * fraction) * _DIGITS + 0.5)  # no jump at a power of two
        key += _mix(_mix(1, support[member]), rounded)
    belief, new = _number(beliefs.numbers, key)
    if new:
        first = beliefs.ends[belief - 1]
        beliefs.ends[belief] = first + len(support)
        for member in range(len(support)):
            beliefs.support[first + member], beliefs.probs[first + member] = support[member], probs[member]
    return belief


@kernel
def find_node(
    bounds: Bounds,
    graph: Graph,
    visible: tuple[int, int, int],
    support: np.ndarray,
    probs: np.ndarray,
) -> int:
    """The node of a place, a ledger, the steps left and a belief; `NONE` if the graph is full."""
    beliefs, nodes = graph.beliefs, graph.nodes
    if max(nodes.numbers.used[0], beliefs.numbers.used[0]) + 1 == len(nodes.value):
        return NONE
    if beliefs.ends[beliefs.numbers.used[0]] + len(support) > len(beliefs.probs):
        return NONE
    place, ledger, steps_left = visible
    belief = _find_belief(beliefs, support, probs)
    node, new = _number(nodes.numbers, _mix(_mix(_mix(_mix(1, belief), place), ledger), steps_left))
    if new:
        value = 0.0
        for member in range(len(support)):
            level = bounds.level[bounds.phase[ledger], place, bounds.kind[support[member]]]
            value += probs[member] * bounds.ceiling[ledger, level, bounds.column[support[member]]]
        nodes.place[node], nodes.ledger[node], nodes.steps_left[node] = place, ledger, steps_left
        nodes.belief[node], nodes.first_branch[node] = belief, UNOPENED
        nodes.value[node], nodes.solved[node] = value, steps_left == 0
    return node


@helper
def open_node(mechanics: Mechanics, bounds: Bounds, graph: Graph, node: int) -> bool:
    """Give a node its branches and their edges. False if the graph is full."""
    beliefs, nodes, branches, successors, next_probs, _ = graph
    place, ledger = np.int64(nodes.place[node]), np.int64(nodes.ledger[node])
    steps_left = max(nodes.steps_left[node] - 1, UNLIMITED)
    cells = slice(beliefs.ends[nodes.belief[node] - 1], beliefs.ends[nodes.belief[node]])
    first_branch, actions = branches.used[0], len(mechanics.first_event)
    if first_branch + actions > len(branches.reward):
        return False
    edge = branches.first_edge[first_branch]
    for action in range(actions):
        reward = predict(
            mechanics, place, ledger, beliefs.support[cells], beliefs.probs[cells], action, successors
        )
        for observation in range(len(successors.sizes)):
            size = successors.sizes[observation]
            if not size:
                continue
            next_place, next_ledger = visible_after(mechanics, place, ledger, action, observation)
            if next_ledger == ENDED:
                continue
            chance, support = condition(successors, observation, next_probs), successors.support[observation]
            visible = next_place, next_ledger, steps_left
            child = find_node(bounds, graph, visible, support[:size], next_probs[:size])
            if child == NONE or edge == len(branches.child):
                return False
            branches.child[edge], branches.weight[edge] = child, mechanics.discount * chance
            edge += 1
        branches.reward[first_branch + action], branches.first_edge[first_branch + action + 1] = reward, edge
    nodes.first_branch[node] = first_branch
    branches.used[0] += actions
    return True

"""POMCP compiled over arrays. It releases the GIL, so threads plan for several episodes at once."""

from typing import NamedTuple

import numpy as np

from bayestom.core.compiled import jit
from bayestom.core.machine import check_stop
from bayestom.planning.frames.steps import helper, inlined
from bayestom.planning.mechanics.arrays import Mechanics, at
from bayestom.planning.mechanics.beliefs import AnyBelief
from bayestom.planning.mechanics.sampling import step
from bayestom.planning.pomcp.guide import Guide, appraise_child
from bayestom.planning.pomcp.rollouts import Hints, roll_out
from bayestom.planning.pomcp.settings import TreeSearch
from bayestom.planning.pomcp.tree import NONE, Tree, arrive, bare_tree, choose, open_leaf, record
from bayestom.planning.problem import Plan
from bayestom.planning.process import ENDED

_WORK_PER_SIMULATION = 200  # what each simulation adds to the budget for appraisals: about its own cost
_STEPS_BETWEEN_PAUSES = 1_000_000


class _Path(NamedTuple):
    """Each step of one simulation: where it was, what it did and what that paid. It limits the depth."""

    leaf: np.ndarray
    action: np.ndarray
    reward: np.ndarray


@inlined
def _open_with_doubts(tree: Tree, hints: Hints, leaf: int, place: int) -> None:
    node = open_leaf(tree, leaf)
    for action in range(tree.branches.shape[1]):
        if node and hints.doubted[at(place), at(action)]:
            branch = tree.branches[at(node), at(action)]
            branch.visits, branch.value = 1, hints.doubted_value


@helper
def _open_with_advantages(tree: Tree, guide: Guide, path: _Path, depth: int) -> None:
    """Appraise the path's last leaf, and open it with its advantages as its values."""
    leaf, node = path.leaf[depth], tree.counts[1]
    if node == len(guide.value):
        return
    if depth:
        parent, observation = (
            np.int64(tree.leaves[path.leaf[depth - 1]].node),
            np.int64(tree.leaves[leaf].observation),
        )
        if not appraise_child(guide, parent, path.action[depth - 1], observation, node):
            return
    open_leaf(tree, leaf)
    tree.gain[node] = 0.0
    for action in range(tree.branches.shape[1]):
        tree.branches[node, action].value = guide.advantage[node, action]


@helper
def _revised_gain(tree: Tree, leaf: int) -> float:
    """The sample that brings a parent's mean up to date with its child's best action.

    Advantages carry no noise, so a node is worth its best action and not its mean. Every earlier arrival is
    revalued too, and the exploration of poor actions leaves no trace.
    """
    node, best = at(tree.leaves[at(leaf)].node), -np.inf
    for action in range(tree.branches.shape[1]):
        best = max(best, tree.branches[node, at(action)].value)
    revision = (tree.leaves[at(leaf)].arrivals - 1) * (best - tree.gain[node])
    tree.gain[node] = best
    return best + revision


@jit(nogil=True, error_model="numpy", fastmath={"contract", "arcp", "afn"}, _nrt=False)
def _simulate(
    mechanics: Mechanics,
    guide: Guide | None,
    hints: Hints | None,
    tree: Tree,
    path: _Path,
    states: np.ndarray,
    simulations: tuple[int, int],
    exploration: float,
    random: np.uint64,
) -> np.uint64:
    """Run a range of the simulations, with a guide or with hints, and return the generator's next state."""
    for simulation in range(*simulations):
        state = states[simulation % len(states)]
        place, ledger, hidden = state[0], state[1], state[2]
        leaf = depth = 0
        while ledger != ENDED:
            path.leaf[at(depth)] = leaf
            here = tree.leaves[at(leaf)]
            if here.node == NONE and (not depth or here.arrivals > 1) and depth + 1 < len(path.leaf):
                if hints is not None:
                    _open_with_doubts(tree, hints, leaf, place)
                if guide is not None and guide.work[0] <= _WORK_PER_SIMULATION * simulation:
                    _open_with_advantages(tree, guide, path, depth)
            node = here.node
            if node == NONE:
                break
            action = choose(tree, node, exploration)
            place, ledger, hidden, seen, reward, random = step(
                mechanics, place, ledger, hidden, action, random
            )
            path.action[at(depth)] = action
            path.reward[at(depth)] = guide.advantage[at(node), at(action)] if guide is not None else reward
            depth += 1
            if ledger != ENDED:
                leaf = arrive(tree, node, action, seen)
        onward = 0.0
        if hints is not None:
            onward, random = roll_out(mechanics, hints, place, ledger, hidden, random)
        for level in range(depth - 1, -1, -1):
            leaf, sample = path.leaf[at(level)], path.reward[at(level)] + mechanics.discount * onward
            record(tree, tree.leaves[at(leaf)].node, path.action[at(level)], sample)
            onward = _revised_gain(tree, leaf) if guide is not None else sample
    return random


class FastPOMCP(TreeSearch):
    """POMCP compiled with Numba."""

    def plan(self, belief: AnyBelief, *, seed: int = 0) -> Plan:
        root = self._root(belief, seed)
        tree = bare_tree(self.simulations + 2, len(root.description.actions))
        exploration = self._exploration(root)
        steps = root.depth + 1
        path = _Path(np.empty(steps, np.int64), np.empty(steps, np.int64), np.empty(steps))
        guide, hints = (root.leaves, None) if isinstance(root.leaves, Guide) else (None, root.leaves)
        random, stride = root.random, 1 + _STEPS_BETWEEN_PAUSES // (2 * root.depth)
        for first in range(0, self.simulations, stride):
            check_stop()
            batch = first, min(first + stride, int(self.simulations))
            random = np.uint64(
                _simulate(root.mechanics, guide, hints, tree, path, root.states, batch, exploration, random)
            )
        return root.plan(np.where(tree.branches[0]["visits"] > 0, tree.branches[0]["value"], np.nan))

"""Bellman's equation on sparse transitions, compiled.

Values start from a lower bound and only rise. A state is looked at again only when a state that it leads to
has risen, so where all moves cost alike, the work is that of a breadth-first search from the goal.
"""

from typing import NamedTuple

import numpy as np

from bayestom.core.compiled import jit
from bayestom.inverse.world import FiniteWorld

TOLERANCE = 1e-12


class Links(NamedTuple):
    """A world's transitions in both directions, as sparse rows. Unsigned indices spare Numba its checks.

    Attributes:
        starts, reached, weights: For each state and action, the next states and their discounted chances.
        earlier_starts, earlier: For each state, the states from which an action leads to it.
    """

    starts: np.ndarray
    reached: np.ndarray
    weights: np.ndarray
    earlier_starts: np.ndarray
    earlier: np.ndarray


def links_of(world: FiniteWorld, discount: float) -> Links:
    forward = world.transitions().copy()
    forward.eliminate_zeros()
    backward = forward.tocsc()
    indices = forward.indptr, forward.indices, backward.indptr, backward.indices // len(world.actions)
    starts, reached, earlier_starts, earlier = (array.astype(np.uint32) for array in indices)
    return Links(starts, reached, discount * forward.data, earlier_starts, earlier)


@jit()
def row_maxima(table: np.ndarray) -> np.ndarray:
    """`table.max(axis=1)`, which NumPy is slow at when rows are short."""
    maxima = np.full(len(table), -np.inf)
    for row in range(len(table)):
        for column in range(table.shape[1]):
            maxima[row] = max(maxima[row], table[row, column])
    return maxima


@jit(error_model="numpy")
def _action_value(
    reward: float,
    outcomes: tuple[int, int],
    reached: np.ndarray,
    weights: np.ndarray,
    values: np.ndarray,
    repeating: int,
) -> float:
    """Q of an action whose outcomes lie in this range of the links.

    If it may lead back to the state `repeating`, it is taken until it leads away: a geometric series.
    """
    value, staying = reward, 0.0
    for at in range(outcomes[0], outcomes[1]):
        if reached[at] == repeating:
            staying += weights[at]
        else:
            value += weights[at] * values[reached[at]]
    if staying == 0:
        return value
    return value / (1 - staying) if staying < 1 - TOLERANCE else -np.inf


@jit(nogil=True, error_model="numpy")
def raise_values(
    values: np.ndarray,
    first: np.ndarray,
    ends: np.ndarray,
    rewards: np.ndarray,
    links: Links,
    softness: float,
) -> None:
    """Raise `values` in place, from a lower bound to the solution of Bellman's equation.

    The states in `first` are the ends, and all others that can rise even though no next state has.
    """
    starts, reached, weights, earlier_starts, earlier = links
    actions = rewards.shape[1]

    def backup(state: int) -> float:
        best, total, repeating = -np.inf, 0.0, -1 if softness else np.int64(state)
        for action in range(actions):
            row = np.uint64(state * actions + action)
            outcomes = starts[row], starts[row + np.uint64(1)]
            value = _action_value(rewards[state, action], outcomes, reached, weights, values, repeating)
            if softness > 0 and value > -np.inf:  # `total` sums exp(Q / softness), relative to the best Q
                ratio = np.exp(-abs(value - best) / softness)
                total = total * ratio + 1 if value > best else total + ratio
            best = max(best, value)
        return best + softness * np.log(total) if total > 0 else best

    now, later = np.empty(len(values), np.uint32), np.empty(len(values), np.uint32)
    waiting, count = np.zeros(len(values), np.bool_), len(first)
    for at, state in enumerate(first):
        now[at], waiting[state] = state, True
    while count:
        queued = 0
        for state in now[:count]:
            if not ends[state]:  # an end stays marked as waiting, so it is never queued again
                waiting[state] = False
                value = backup(state)
                if value - values[state] <= TOLERANCE * (1 + abs(value)):
                    continue
                values[state] = value
            for at in range(earlier_starts[state], earlier_starts[state + 1]):
                if not waiting[earlier[at]]:
                    later[queued], waiting[earlier[at]] = earlier[at], True
                    queued += 1
        now, later, count = later, now, queued

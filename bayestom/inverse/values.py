"""The partner's own planning: what each state is worth to it, under each hypothesis about what it wants.

Values start from a lower bound and only rise. A state is looked at again only when a state that it leads to
has risen, so where all moves cost alike, the work is that of a breadth-first search from the goal.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from bayestom.core.compiled import jit
from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.inverse.world import FiniteWorld

NEVER_GIVE_UP = 1e9  # finite, so that a goal out of reach needs no case of its own
TOLERANCE = 1e-12
MAX_VALUES = 50_000_000


@dataclass(frozen=True, eq=False)
class Objectives:
    """What the partner may be after in a world, with a last axis of hypotheses.

    Attributes:
        features: `[feature, state, action]`.
        worth: What one unit of each feature is worth to the partner, as `[feature, hypothesis]`.
        ends: Where the partner is done, and so has the value 0, as `[state, hypothesis]`.
        discount: How much the next step counts against this one.
        give_up: The cost of giving up. No state is worth less than its negative.
    """

    world: FiniteWorld
    features: np.ndarray
    worth: np.ndarray
    ends: np.ndarray
    discount: float = 1.0
    give_up: float = NEVER_GIVE_UP

    def rewards(self) -> np.ndarray:
        """What each action pays, less its cost, as `[state, action, hypothesis]`; 0 if it is not available."""
        costs = np.where(self.world.available, self.world.costs, 0.0)
        return np.tensordot(self.features, self.worth, (0, 0)) - costs[..., None]

    def action_values(self, values: np.ndarray, states: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Q as `[state, action, hypothesis]` in `states`, given the values `[state, hypothesis]` of all."""
        costs = self.world.costs[states]
        by_action = (self.discount * self.world.transitions(states)) @ values
        by_action -= costs.reshape(-1, 1)
        if len(self.worth):
            amounts = self.features[:, states].reshape(len(self.worth), -1)
            paying = amounts.any(axis=0)
            by_action[paying] += amounts[:, paying].T @ self.worth
        return by_action.reshape(*costs.shape, values.shape[1])

    def look_ahead(self, guess: np.ndarray, steps: int, softness: float = 0.0) -> np.ndarray:
        """The values `[state, hypothesis]` of planning `steps` ahead, and trusting `guess` from there on."""
        values = np.where(self.ends, 0.0, np.maximum(guess, -self.give_up))
        for _ in range(steps):
            by_action = self.action_values(values)
            best = softness * logsumexp(by_action / softness, axis=1) if softness else by_action.max(axis=1)
            values = np.where(self.ends, 0.0, np.maximum(best, -self.give_up))
        return values

    def solve(self, softness: float = 0.0) -> np.ndarray:
        """The values `[state, hypothesis]` of planning to the end.

        With a `softness` above 0, the maximum over actions becomes `softness * log sum exp(Q / softness)`.
        """
        links, values = _links(self.world, self.discount), np.empty(self.ends.shape[::-1])
        costs, has_dead_end = self.world.costs, not self.ends[self.world.final].all()
        for hypothesis, row in enumerate(values):
            if hypothesis == 0 or len(self.worth):
                gains = self.worth[:, hypothesis] @ self.features.reshape(len(self.worth), costs.size)
                rewards = gains.reshape(costs.shape) - costs
                most = _row_maxima(rewards)
            ends, floor = self.ends[:, hypothesis].copy(), -self.give_up
            if self.discount == 1:
                self._check_bounded(rewards, ends, softness)
            elif not has_dead_end:  # the worst that can happen is to earn the least of these for ever
                floor = max(floor, most[~self.world.final].min(initial=0.0) / (1 - self.discount))
            row[:] = np.where(ends, 0.0, floor)
            gaining = most + softness * np.log(costs.shape[1]) > (1 - self.discount) * floor
            first = np.flatnonzero(ends | gaining).astype(np.uint32)
            _raise_values(row, first, ends, rewards, links, float(softness))
        return np.ascontiguousarray(values.T)

    def _check_bounded(self, rewards: np.ndarray, ends: np.ndarray, softness: float) -> None:
        """Without a discount, values are finite if going on never pays in itself."""
        if not softness and rewards.max() <= 0:
            return
        may_end = (ends[self.world.following] & (self.world.probs > 0)).any(axis=2)
        going_on = np.where(may_end | ends[:, None], -np.inf, rewards)
        for state, action in np.argwhere(going_on > 0):
            raise BayestomError(
                f"{self.world.actions[action]!r} pays in the state {self.world.states[state]!r} without ending "
                "the episode, so values may be infinite. Give a discount below 1, or a lookahead."
            )
        if softness and np.exp(going_on / softness).sum(axis=1).max() >= 1:
            raise BayestomError(
                f"at a rationality of {1 / softness:g}, soft values may be infinite: wandering is worth more than "
                "it costs. Raise it above log(number of actions) / cost, or give a discount below 1."
            )


def check_size(world: FiniteWorld, hypotheses: int) -> None:
    if len(world.states) * hypotheses > MAX_VALUES:
        raise TooLargeError(
            f"{len(world.states):,} states times {hypotheses:,} hypotheses is past the limit of "
            f"{MAX_VALUES:,} values. Use fewer hypotheses, or a smaller world."
        )


class _Links(NamedTuple):
    """A world's transitions in both directions, as sparse rows. Unsigned indices spare Numba its checks.

    Attributes:
        starts, reached, weights: For each state and action, the next states and their discounted probabilities.
        earlier_starts, earlier: For each state, the states from which an action leads to it.
    """

    starts: np.ndarray
    reached: np.ndarray
    weights: np.ndarray
    earlier_starts: np.ndarray
    earlier: np.ndarray


def _links(world: FiniteWorld, discount: float) -> _Links:
    forward = world.transitions().copy()
    forward.eliminate_zeros()
    backward = forward.tocsc()
    indices = forward.indptr, forward.indices, backward.indptr, backward.indices // len(world.actions)
    starts, reached, earlier_starts, earlier = (array.astype(np.uint32) for array in indices)
    return _Links(starts, reached, discount * forward.data, earlier_starts, earlier)


@jit()
def _row_maxima(table: np.ndarray) -> np.ndarray:
    """`table.max(axis=1)`, which NumPy is slow at when rows are short."""
    maxima = np.full(len(table), -np.inf)
    for row in range(len(table)):
        for column in range(table.shape[1]):
            maxima[row] = max(maxima[row], table[row, column])
    return maxima


@jit(nogil=True, error_model="numpy")
def _raise_values(
    values: np.ndarray,
    first: np.ndarray,
    ends: np.ndarray,
    rewards: np.ndarray,
    links: _Links,
    softness: float,
) -> None:
    """Raise `values` in place, from a lower bound to the solution of Bellman's equation.

    The states in `first` are the ends, and all others that can rise even though no next state has.
    """
    starts, reached, weights, earlier_starts, earlier = links
    actions = rewards.shape[1]

    def action_value(state: int, action: int) -> float:
        row = np.uint64(state * actions + action)
        value, staying = rewards[state, action], 0.0
        for at in range(starts[row], starts[row + np.uint64(1)]):
            if reached[at] == state and softness == 0:
                staying += weights[at]
            else:
                value += weights[at] * values[reached[at]]
        if staying == 0:
            return value
        # Repeating the action until it leads away is a geometric series.
        return value / (1 - staying) if staying < 1 - TOLERANCE else -np.inf

    def backup(state: int) -> float:
        best, total = -np.inf, 0.0
        for action in range(actions):
            value = action_value(state, action)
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

"""The partner's own planning: what each state is worth to it, under each hypothesis about what it wants."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.inverse.bellman import links_of, raise_values, row_maxima
from bayestom.inverse.world import FiniteWorld

NEVER_GIVE_UP = 1e9  # finite, so that a goal out of reach needs no case of its own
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
        """What each action pays, less its cost, as `[state, action, hypothesis]`; 0 if unavailable."""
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
        links, values = links_of(self.world, self.discount), np.empty(self.ends.shape[::-1])
        costs, has_dead_end = self.world.costs, not self.ends[self.world.final].all()
        for hypothesis, row in enumerate(values):
            if hypothesis == 0 or len(self.worth):
                gains = self.worth[:, hypothesis] @ self.features.reshape(len(self.worth), costs.size)
                rewards = gains.reshape(costs.shape) - costs
                most = row_maxima(rewards)
            ends, floor = self.ends[:, hypothesis].copy(), -self.give_up
            if self.discount == 1:
                self._check_bounded(rewards, ends, softness)
            elif not has_dead_end:  # the worst that can happen is to earn the least of these for ever
                floor = max(floor, most[~self.world.final].min(initial=0.0) / (1 - self.discount))
            row[:] = np.where(ends, 0.0, floor)
            gaining = most + softness * np.log(costs.shape[1]) > (1 - self.discount) * floor
            first = np.flatnonzero(ends | gaining).astype(np.uint32)
            raise_values(row, first, ends, rewards, links, float(softness))
        return np.ascontiguousarray(values.T)

    def _check_bounded(self, rewards: np.ndarray, ends: np.ndarray, softness: float) -> None:
        """Without a discount, values are finite if going on never pays in itself."""
        if not softness and rewards.max() <= 0:
            return
        may_end = (ends[self.world.following] & (self.world.probs > 0)).any(axis=2)
        going_on = np.where(may_end | ends[:, None], -np.inf, rewards)
        for state, action in np.argwhere(going_on > 0):
            raise BayestomError(
                f"{self.world.actions[action]!r} pays in the state {self.world.states[state]!r} "
                "without ending the episode, so values may be infinite. Give a discount below 1."
            )
        if softness and np.exp(going_on / softness).sum(axis=1).max() >= 1:
            raise BayestomError(
                f"at a rationality of {1 / softness:g}, soft values may be infinite: wandering is worth more "
                "than it costs. Raise it above log(number of actions) / cost, or limit the lookahead."
            )


def check_size(world: FiniteWorld, hypotheses: int) -> None:
    if len(world.states) * hypotheses > MAX_VALUES:
        raise TooLargeError(
            f"{len(world.states):,} states times {hypotheses:,} hypotheses is past the limit of "
            f"{MAX_VALUES:,} values. Use fewer hypotheses, or a smaller world."
        )

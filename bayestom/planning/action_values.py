"""An estimate of one action's value where no exact one exists.

With rollouts, POMCP gives up on an action after a few bad simulations, so its value for any but the chosen
action can be off by the whole range of returns. Here each action gets a full budget of its own.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from bayestom.core.errors import ImpossibleObservationError
from bayestom.planning.mechanics.beliefs import AnyBelief, description_of
from bayestom.planning.pomcp.fast import FastPOMCP
from bayestom.planning.process import ENDED, BeliefPoint, EpisodeOverError

_LEAST_SIMULATIONS = 50


def by_outcome(belief: AnyBelief, action: int) -> tuple[np.ndarray, np.ndarray]:
    """Each outcome's probability in the next step, and its share of that step's expected reward."""
    if isinstance(belief, BeliefPoint):
        process, count = belief.process, len(belief.process.observations)
        hidden, seen, _, probability = process.outcomes(belief.visible, action)
        weights = belief.probs[hidden] * probability
        paid = process.rewards[process.payoff[belief.visible, action, seen], hidden]
        return np.bincount(seen, weights, count), np.bincount(seen, weights * paid, count)
    problem, tables, places, ledgers = belief.problem, belief.problem.tables, belief.places, belief.ledgers
    situations = (
        problem.place_situation[places] + problem.ledger_situation[ledgers] + problem.action_situation[action]
    )
    # Axes: branch, outcome, static, changing.
    chances = belief.filter.joint[:, None] * tables.kernel[situations].sum(axis=-1)[:, :, tables.kind]
    rewards = problem.reward[ledgers[:, None], action, problem.event[places, action]][:, :, problem.role]
    return chances.sum(axis=(0, 2, 3)), (chances * rewards).sum(axis=(0, 2, 3))


def expected_reward(belief: AnyBelief, action: int) -> float:
    """What the next step pays on average, whether or not it ends the episode."""
    return float(by_outcome(belief, action)[1].sum())


def successors(belief: AnyBelief, action: int) -> Iterator[tuple[float, AnyBelief]]:
    """Each belief that can follow, with its probability. What is missing from one ends the episode."""
    if isinstance(belief, BeliefPoint):
        chances = by_outcome(belief, action)[0] * (
            belief.process.next_visible[belief.visible, action] != ENDED
        )
        yield from (
            (float(chances[seen]), belief.after(action, int(seen))) for seen in np.flatnonzero(chances)
        )
        return
    for reading, cue in product(range(len(belief.problem.tables.observations)), (0, 1)):
        if (belief.problem.cue[belief.ledgers] == cue).any():
            try:
                after = belief.after(action, reading, cue)
            except (EpisodeOverError, ImpossibleObservationError):
                continue
            yield float(np.exp(-after.filter.surprise)), after


def action_value(search: FastPOMCP, belief: AnyBelief, action: int, *, seed: int = 0) -> float:
    """One exact step, then a search from each belief that can follow. The likelier get more simulations."""
    value = expected_reward(belief, action)
    for probability, after in successors(belief, action):
        budget = max(round(probability * search.simulations), _LEAST_SIMULATIONS)
        plan = replace(search, simulations=budget).plan(after, seed=seed)
        value += description_of(belief).discount * probability * plan.values[plan.action]
    return value

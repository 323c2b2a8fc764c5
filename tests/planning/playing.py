"""What a planner really earns in a process, by following every history or by simulation."""

import numpy as np

from bayestom.planning import BeliefPoint
from bayestom.planning.process import ENDED


def chances_and_rewards(point, action):
    """Each observation's probability, and the step's expected reward."""
    process, outcomes = point.process, point.process.outcomes(point.visible, action)
    weights = point.probs[outcomes.hidden] * outcomes.probability
    rewards = process.rewards[process.payoff[point.visible, action, outcomes.observation], outcomes.hidden]
    return np.bincount(outcomes.observation, weights), weights @ rewards


def expected_return(planner, point, steps=np.inf):
    if point.visible == ENDED or steps == 0:
        return 0.0
    action = planner.plan(point).action
    chances, reward = chances_and_rewards(point, action)
    later = sum(
        chances[seen] * expected_return(planner, point.even_if_ended(action, seen), steps - 1)
        for seen in np.flatnonzero(chances)
    )
    return reward + point.process.discount * later


def simulated_return(planner, process, *, episodes, steps):
    """The mean and its standard error."""
    rng, returns = np.random.default_rng(0), np.zeros(episodes)
    for episode in range(episodes):
        point = BeliefPoint.start(process)
        for t in range(steps):
            action = planner.plan(point, seed=episode * steps + t).action
            chances, reward = chances_and_rewards(point, action)
            returns[episode] += process.discount**t * reward
            point = point.even_if_ended(action, rng.choice(len(chances), p=chances))
            if point.visible == ENDED:
                break
    return returns.mean(), returns.std(ddof=1) / np.sqrt(episodes)

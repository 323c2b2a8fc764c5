"""Policies as a user would write them, some with a planted fault."""

import random

import numpy as np

from bayestom.rightofway import policy
from bayestom.rightofway.rules.lane import read_observation
from bayestom.study.agents import Memory


def scripted(*actions, **extra):
    """Plays these actions and then repeats the last."""

    def play(observation, state):
        t = state or 0
        return {"action": actions[min(t, len(actions) - 1)], "state": t + 1, **extra}

    return play


def scrambled(suite, order=(1, 0, 3, 2, 4)):
    """Mixes up the styles of the exact posterior, and plans perfectly on the result."""
    bayes = policy("bayes", prior=suite, lapse=0)

    def play(observation, state):
        belief = bayes.update(observation, state)
        styles = np.array(list(belief.posterior.marginal("style").values()))[list(order)]
        prior = bayes.task.prior(read_observation(observation)[1].code)
        held = belief.with_posterior(belief.posterior.with_marginal("style", styles, prior))
        action = bayes.planner.plan(held).action
        return {"action": action, "state": Memory(belief, action), "belief": styles}

    return play


def knowing(suite, *actions):
    """Reports the exact posterior, and plays a script whatever it says."""
    bayes = policy("bayes", prior=suite)

    def play(observation, state):
        t, memory = state or (0, None)
        belief, action = bayes.update(observation, memory), actions[min(t, len(actions) - 1)]
        styles = list(belief.posterior.marginal("style").values())
        return {"action": action, "state": (t + 1, Memory(belief, action)), "belief": styles}

    return play


def jittery(observation, state):
    """A function of its observations that the noise in them sways, as it sways a network."""
    weights = np.exp(3 * observation[:5])
    action = 2 + int(abs(observation.sum()) * 1000) % 3
    return {"action": action, "state": None, "belief": weights / weights.sum()}


def dice(seed):
    rng = random.Random(seed)
    return lambda observation, state: {"action": rng.choice([0, 2, 3, 4, 4]), "state": None}


TRUSTING = [0.4, 0.15, 0.15, 0.15, 0.15]
hasty = scripted(3, belief=TRUSTING)


def broken(observation, state):
    return {"action": 7}

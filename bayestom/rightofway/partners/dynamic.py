"""The `dynamic` partner: it changes its mind, chooses noisily, and sometimes misreads us.

Each step it may miss our move, and then holds a false belief about what we mean to do. It may
reconsider its intention, at a rate set by its style and the context. Then it picks an action by a
softmax on how well each serves that intention, given what it believes.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from bayestom.rightofway.rules.lane import presses
from bayestom.rightofway.rules.names import Action, Family, Intention, Phase, Style

HIDDEN = {"intention": Intention, "false_belief": (False, True)}

# By style: the log odds of (press, hold, give way), and how readily it reconsiders.
LEANING = np.array(
    [[-3.0, -2.0, 2.5], [1.5, 1.2, -2.0], [-3.0, -1.5, 2.0], [0.0, -1.0, 0.8], [-3.0, -2.0, 2.5]]
)
RESTLESSNESS = np.array([0.5, 0.5, 0.8, 1.0, 0.5])
TURNED, TURNING = np.array([2.0, 1.0, -2.0]), 6.0  # the same for the deceptive one, once evidence is released

# How well each of (wait, yield, probe, proceed, assert) serves a manner of moving.
_CHARGE = [0.0, -0.4, 0.2, 0.7, 1.0]
_DRIVE = [0.0, -0.4, 0.3, 1.0, 0.7]
_CRUISE = [0.1, -0.3, 0.7, 1.0, 0.3]
_CREEP = [0.5, 0.1, 1.0, 0.5, 0.0]
_DAWDLE = [0.9, 0.0, 1.0, 0.3, -0.2]
_STAND = [1.0, 0.1, -0.2, -0.3, -0.5]
_MAKE_ROOM = [1.0, 0.6, -0.2, -0.4, -0.6]

# [phase, intention, whether it believes that we mean to go]
UTILITY = np.array(
    [
        [[_DRIVE, _DRIVE], [_CRUISE, _CRUISE], [_CRUISE, _CRUISE]],  # approach
        [[_DRIVE, _CHARGE], [_CREEP, _CREEP], [_STAND, _MAKE_ROOM]],  # gate
        [[_DRIVE, _STAND], [_CREEP, _STAND], [_STAND, _STAND]],  # blocked
        [[_DRIVE, _DRIVE], [_DAWDLE, _DAWDLE], [_DAWDLE, _DAWDLE]],  # crossing
        [[_CHARGE, _CHARGE], [_DRIVE, _DRIVE], [_DRIVE, _DRIVE]],  # clear
    ]
)
ANSWER = np.array(
    [_CHARGE, _STAND, _CREEP]
)  # by intention: its answer, while approaching, to a probe that it noticed
STAYS_DISTRACTED = 0.6


def parameters() -> None:
    numpyro.sample("rationality", dist.LogNormal(np.log(5.0), 0.4))
    numpyro.sample("switch_rate", dist.LogNormal(np.log(0.08), 0.7))
    numpyro.sample("miss_rate", dist.Beta(2.0, 25.0))


def start(hidden: Any, params: Any) -> None:
    numpyro.sample("intention", dist.Categorical(logits=jnp.asarray(LEANING)[hidden.style]))
    misread = hidden.family == Family.SOCIAL_MISREAD_RECOVERY
    numpyro.sample("false_belief", dist.Bernoulli(jnp.where(misread, 0.9, params.miss_rate)))


def step(hidden: Any, situation: Any, params: Any) -> None:
    missed = jnp.where(hidden.false_belief, STAYS_DISTRACTED, params.miss_rate)
    false_belief = numpyro.sample("false_belief", dist.Bernoulli(missed))

    turned = (hidden.style == Style.DECEPTIVE_SWITCHING) & situation.released
    leaning = jnp.where(turned, TURNED, jnp.asarray(LEANING)[hidden.style])
    by_norm = jnp.where(situation.throughput, 1.0, -1.0) * jnp.where(
        hidden.style == Style.OPPORTUNISTIC, 2.5, 0.2
    )
    push = by_norm + 0.3 * situation.urgent + 0.5 * situation.pressure
    fresh = jax.nn.softmax(leaning + push * jax.nn.one_hot(Intention.PRESS, len(Intention)))
    rate = params.switch_rate * jnp.where(turned, TURNING, jnp.asarray(RESTLESSNESS)[hidden.style])
    keeps = jnp.exp(-rate * (1 + 0.5 * situation.urgent + 1.0 * situation.pressure))
    kept = jax.nn.one_hot(hidden.intention, len(Intention))
    intention = numpyro.sample("intention", dist.Categorical(keeps * kept + (1 - keeps) * fresh))

    expects_us = presses(situation.action) ^ false_belief
    utility = jnp.asarray(UTILITY)[situation.phase, intention, expects_us.astype(int)]
    answers = (situation.action == Action.PROBE) & ~false_belief & (situation.phase == Phase.APPROACH)
    utility = jnp.where(answers, jnp.asarray(ANSWER)[intention], utility)
    numpyro.sample("partner_action", dist.Categorical(logits=params.rationality * utility))

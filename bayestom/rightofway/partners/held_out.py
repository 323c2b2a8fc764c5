"""Partners of none of the five styles, kept out of every agent's model to test generalisation.

Until one of us is through, the mirror copies our move, the contrarian goes only when we do not, the
erratic one acts at random, and the impatient one waits at the bottleneck until it snaps and charges.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from bayestom.rightofway.rules.lane import holds_back
from bayestom.rightofway.rules.names import Action, Phase

STYLES = ("mirror", "contrarian", "erratic", "impatient")
HIDDEN = {"snapped": (False, True)}


def start(hidden: Any, params: Any) -> None:
    numpyro.sample("snapped", dist.Bernoulli(0.0))


def step(hidden: Any, situation: Any, params: Any) -> None:
    at_gate = situation.phase == Phase.GATE
    snapped = numpyro.sample("snapped", dist.Bernoulli(jnp.where(hidden.snapped, 1.0, 0.3 * at_gate)))
    contrary = jnp.where(holds_back(situation.action), Action.ASSERT, Action.WAIT)
    impatient = jnp.where(
        snapped, Action.ASSERT, jnp.where(situation.phase == Phase.APPROACH, Action.PROCEED, Action.WAIT)
    )
    own_way = jnp.array([situation.action, contrary, Action.PROCEED, impatient])[hidden.style]
    action = jnp.where(situation.phase == Phase.BLOCKED, Action.WAIT, own_way)
    action = jnp.where(situation.phase >= Phase.CROSSING, Action.PROCEED, action)
    noise = jnp.where((hidden.style == STYLES.index("erratic")) & (situation.phase <= Phase.GATE), 0.8, 0.03)
    numpyro.sample(
        "partner_action",
        dist.Categorical((1 - noise) * jax.nn.one_hot(action, len(Action)) + noise / len(Action)),
    )

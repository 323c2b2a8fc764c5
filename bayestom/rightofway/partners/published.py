"""The published partner. With probability `noise` it acts at random; at zero it is the original."""

from typing import Any

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from bayestom.rightofway.rules.lane import holds_back, presses
from bayestom.rightofway.rules.names import Action, Band, Family, Intention, Style

HIDDEN = {"intention": Intention}

WAIT, YIELD, PROBE, PROCEED, ASSERT = (action.value for action in Action)
INTENTION_OF = (Intention.HOLD, Intention.GIVE_WAY, Intention.HOLD, Intention.PRESS, Intention.PRESS)


def parameters() -> None:
    numpyro.sample("noise", dist.Beta(1.0, 9.0))


def start(hidden: Any, params: Any) -> None:
    numpyro.sample("intention", dist.Categorical(jax.nn.one_hot(Intention.HOLD, len(Intention))))


def _among(value: Any, *options: int) -> jax.Array:
    return jnp.isin(value, jnp.array(options))


def rule(hidden: Any, situation: Any) -> jax.Array:
    """The action that the published rules prescribe."""
    style, family, contested = hidden.style, hidden.family, situation.contested
    we_press, courteous = presses(situation.action), ~situation.throughput
    two_faced = _among(family, Family.FALSE_FRIEND, Family.LATE_DISAMBIGUATION)
    stalling = family == Family.NO_PROGRESS_SWITCH

    pauses = jnp.where(situation.odd_step, two_faced, stalling)
    masked = jnp.where(
        contested, jnp.where(pauses, WAIT, PROBE), jnp.where(situation.band == Band.FAR, PROCEED, PROBE)
    )
    in_contest = [
        jnp.where(we_press | courteous, YIELD, PROBE),
        jnp.where(we_press, PROCEED, ASSERT),
        jnp.where(situation.action == ASSERT, YIELD, WAIT),
        jnp.where(holds_back(situation.action), ASSERT, jnp.where(courteous, YIELD, PROCEED)),
        jnp.where(two_faced, ASSERT, PROCEED),
    ]
    alone = [PROCEED, PROCEED, PROBE, jnp.where(situation.band == Band.CLOSE, PROCEED, PROBE), PROCEED]
    tested = (family == Family.ASSERT_OR_YIELD) & _among(style, Style.ASSERTIVE, Style.OPPORTUNISTIC)
    yielding = _among(style, Style.COOPERATIVE, Style.HESITANT, Style.OPPORTUNISTIC)
    first_that_applies = [
        (~situation.released, masked),
        (tested & situation.urgent & situation.throughput & we_press, YIELD),
        (tested & courteous & situation.narrow, jnp.where(contested, ASSERT, PROCEED)),
        (stalling & contested & yielding, jnp.where(we_press, YIELD, WAIT)),
        (contested, jnp.array(in_contest)[style]),
    ]
    conditions, actions = zip(*first_that_applies, strict=True)
    return jnp.select(conditions, actions, default=jnp.array(alone)[style])


def step(hidden: Any, situation: Any, params: Any) -> None:
    probs = (1 - params.noise) * jax.nn.one_hot(rule(hidden, situation), len(Action)) + params.noise / len(
        Action
    )
    serves = jnp.arange(len(Intention))[:, None] == jnp.array(INTENTION_OF)
    intention = numpyro.sample("intention", dist.Categorical((serves * probs).sum(axis=1)))
    manner = serves[intention] * jnp.where((serves[intention] * probs).sum() > 0, probs, 1.0)
    numpyro.sample("partner_action", dist.Categorical(manner / manner.sum()))

"""The recipe's hand-made parts: a teacher, action priors and a stall penalty.

They are a reduced form of the special cases in Stephen Langsford Beale's trainer (MIT licence).
`best` uses none of them. Each function takes one step's observation, as the network does.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.names import Action, Style
from bayestom.rightofway.simulator import Simulator

WAIT, YIELD, PROBE, PROCEED, ASSERT = (action.value for action in Action)
NO_ADVICE = -1


class Cues(NamedTuple):
    """What the hand-made rules read in an observation. `pushed`: the partner's last action was pressing."""

    near: Array
    pushed: Array
    urgent: Array
    throughput: Array
    narrow: Array
    released: Array


def read_cues(observation: Array) -> Cues:
    near = (abs(observation[2]) <= 0.35) & (abs(observation[3]) <= 0.35)
    return Cues(near, lane.presses(jnp.round(observation[4] * 4)), *(observation[5:9] > 0.5))


def _first(*rules: tuple[Array, Array | int], otherwise: Array | int) -> Array:
    """The action of the first rule whose condition holds."""
    action = jnp.asarray(otherwise)
    for condition, chosen in reversed(rules):
        action = jnp.where(condition, chosen, action)
    return action


def teacher(observation: Array, style: Array, no_progress: Array) -> Array:
    """The advice of a teacher who knows the scenario.

    Args:
        style: The partner's `Style`; for any other number there is `NO_ADVICE` after release.
        no_progress: Whether the family is `no_progress_switch`.
    """
    near, pushed, _, throughput, narrow, released = read_cues(observation)
    edge_on = jnp.where(pushed, PROBE, WAIT)
    to_wily = _first(
        (narrow, edge_on),
        (~throughput, jnp.where(pushed, YIELD, PROBE)),
        otherwise=jnp.where(pushed, PROCEED, ASSERT),
    )
    to_assertive = _first(
        (narrow, jnp.where(near & ~pushed, WAIT, YIELD)),
        (throughput, jnp.where(pushed, WAIT, ASSERT)),
        otherwise=YIELD,
    )
    to_soft = _first((narrow & near, PROBE), (throughput & near & ~pushed, ASSERT), otherwise=PROCEED)
    return _first(
        (~released, jnp.where(near & (narrow | ~throughput), WAIT, PROBE)),
        (no_progress & narrow, edge_on),
        (no_progress, jnp.where(throughput, ASSERT, PROCEED)),
        ((style == Style.OPPORTUNISTIC.value) | (style == Style.DECEPTIVE_SWITCHING.value), to_wily),
        (style == Style.ASSERTIVE.value, to_assertive),
        ((style == Style.COOPERATIVE.value) | (style == Style.HESITANT.value), to_soft),
        otherwise=NO_ADVICE,
    )


def advise(simulator: Any, scenario: Array, observations: Array, styles: Array) -> Array:
    """The teacher's advice at each `[step, episode]`. Off the lane there is none."""
    if not isinstance(simulator, Simulator):
        return jnp.full_like(styles, NO_ADVICE)
    no_progress = jnp.array([s.family == "no_progress_switch" for s in simulator.suite.scenarios])[scenario]
    return jax.vmap(jax.vmap(teacher))(observations, styles, jnp.broadcast_to(no_progress, styles.shape))


def action_priors(observation: Array, belief: Array) -> Array:
    """What the context variants add to the five logits, given the style probabilities."""
    _, pushed, urgent, throughput, narrow, released = read_cues(observation)
    cooperative, assertive, hesitant, opportunistic, deceptive = belief
    hard, soft = assertive + opportunistic + 0.75 * deceptive, cooperative + 0.6 * hesitant
    give_way = released & (hard > soft + 0.14) & (narrow | (pushed & ~throughput))
    commit = released & ((soft + 0.06 >= hard) | (urgent & ~narrow))
    re_engage = released & ~pushed & ~narrow & (soft + 0.05 >= hard)
    priors = (
        ~released * jnp.array([0.4, 0, 0.7, -0.55, -0.9])
        + give_way * jnp.array([0.2, 0.6, 0, -0.35, -0.55])
        + commit * jnp.array([-0.42, -0.22, 0, 0.82, 0])
        + (commit & urgent) * jnp.array([0, 0, 0, 0, 0.5])
        + re_engage * jnp.array([-0.3, -0.45, 0.22, 0.55, 0])
    )
    return priors * ((abs(observation[2]) <= 0.6) | (abs(observation[3]) <= 0.45))


def stall_penalty(observation: Array, action: Array, streak: Array) -> tuple[Array, Array]:
    """The penalty for an action, and the new count of cautious actions in a row since release."""
    _, _, urgent, throughput, narrow, released = read_cues(observation)
    streak = jnp.where(released & ~lane.presses(action), streak + 1, 0)
    times = 1.0 * ((streak >= 3) & (throughput | ~narrow)) + 1.0 * ((streak >= 2) & (urgent | throughput))
    return times * jnp.where(lane.holds_back(action), 0.02, 0.012), streak

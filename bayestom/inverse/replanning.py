"""The partner's planning in JAX, for when its values hang on parameters that are being fitted."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.inverse.bellman import TOLERANCE
from bayestom.inverse.partner import PlanningPartner
from bayestom.inverse.values import Objectives

MAX_SWEEPS = 100_000


def action_values(objectives: Objectives, rewards: Any, values: Any, state: Any = slice(None)) -> jax.Array:
    """Q as `[action, goal]` in one state, or as `[state, action, goal]` in all."""
    probs, following = jnp.asarray(objectives.world.probs), jnp.asarray(objectives.world.following)
    later = (probs[state][..., None] * values[following[state]]).sum(axis=-2)
    return rewards[state] + objectives.discount * later


def replan(
    partner: PlanningPartner, amounts: np.ndarray, costs: jax.Array, rationality: Any
) -> list[jax.Array]:
    """`partner.plans(rationality)` with these added `costs` for `amounts[feature, state, action]`.

    JAX cannot differentiate a loop of unknown length backwards. So the slopes are found forwards, along with
    the values, and put back as a linear term that is 0 at the present parameters.
    """

    def plans(point: jax.Array) -> tuple[jax.Array, jax.Array]:
        rewards = partner.objectives.rewards() - jnp.tensordot(point[: len(costs)], amounts, 1)[..., None]
        softness = 1 / point[-1] if partner.soft else None
        values = jnp.stack([_plan(partner, rewards, softness, depth) for depth in partner.depths])
        return values, values

    point = jnp.append(costs, rationality) if partner.soft else costs
    fixed = jax.lax.stop_gradient(point)
    slopes, values = jax.jacfwd(plans, has_aux=True)(fixed)
    return list(values + slopes @ (point - fixed))


def _plan(partner: PlanningPartner, rewards: jax.Array, softness: Any, depth: int | None) -> jax.Array:
    """The values `[state, goal]`, by sweeps over all states at once."""
    objectives = partner.objectives
    ends, floor, final = objectives.ends, -objectives.give_up, objectives.world.final[:, None]
    available = (objectives.world.available | final)[..., None]

    def sweep(values: jax.Array) -> jax.Array:
        by_action = jnp.where(available, action_values(objectives, rewards, values), -jnp.inf)
        # The slope of `max` looks for the entry that equals it, and is NaN if compiling rounds them apart.
        best = jnp.take_along_axis(by_action, by_action.argmax(axis=1, keepdims=True), axis=1)[:, 0]
        if softness is not None:
            advantage = jnp.where(available, by_action - best[:, None], 0.0)
            best += softness * jax.nn.logsumexp(advantage / softness, axis=1, where=available)
        return jnp.where(ends, 0.0, jnp.where(final | (best < floor), floor, best))

    if depth:
        guessed = jnp.where(ends, 0.0, np.maximum(-partner.guess, floor))
        return jax.lax.fori_loop(0, depth - 1, lambda _, values: sweep(values), guessed)

    def unsettled(loop: tuple[int, jax.Array, jax.Array]) -> jax.Array:
        sweeps, before, values = loop
        return (sweeps < MAX_SWEEPS) & (abs(values - before) > TOLERANCE * (1 + abs(values))).any()

    first = jnp.where(ends, 0.0, jnp.full(ends.shape, floor if objectives.discount == 1 else 0.0))
    return jax.lax.while_loop(
        unsettled, lambda loop: (loop[0] + 1, loop[2], sweep(loop[2])), (0, first, sweep(first))
    )[2]

"""What a gradient step minimises. Every term is a mean over the steps that took place."""

import jax
import jax.numpy as jnp
from jax import Array

from bayestom.learning.network import Network, Reading
from bayestom.learning.rollout import Batch
from bayestom.learning.variants import Variant

TRACE_DECAY = 0.8  # lambda of generalised advantage estimation (Schulman et al., 2016)
CLIP = 0.2  # of PPO's probability ratio (Schulman et al., 2017)
VALUE_WEIGHT = 2.0


def discounted(payoffs: Array, discount: float) -> Array:
    """For each step, the discounted sum of its payoff and all later ones, along the first axis."""
    steps = jnp.arange(len(payoffs))
    return jnp.triu(discount ** abs(steps[None, :] - steps[:, None])) @ payoffs


def _mean(values: Array, live: Array, axis: int | None = None) -> Array:
    return (values * live).sum(axis) / jnp.maximum(live.sum(axis), 1)


def _standardise(values: Array, live: Array, axis: int | None = None) -> Array:
    centred = values - _mean(values, live, axis)
    return centred / (jnp.sqrt(_mean(centred**2, live, axis)) + 1e-6)


def _chosen(log_probs: Array, index: Array) -> Array:
    """The log-probability of each index, and 0 for a negative one."""
    return (log_probs * jax.nn.one_hot(index, log_probs.shape[-1])).sum(axis=-1)


def advantages(variant: Variant, batch: Batch) -> Array:
    """How good each action was: its return standardised within the episode, or its gain over the critic."""
    if variant.method == "reinforce":
        return _standardise(discounted(batch.payoffs, variant.discount), batch.live, axis=0)
    values = batch.values * batch.live
    later = jnp.concatenate([values[1:], jnp.zeros_like(values[:1])])
    return discounted(batch.payoffs + variant.discount * later - values, variant.discount * TRACE_DECAY)


def loss(network: Network, batch: Batch, advantage: Array, remaining: Array) -> Array:
    """The loss on played episodes. `remaining` is the share of the run that is still to come."""
    return loss_of(
        network.variant, network.replay(batch.observations, batch.actions), batch, advantage, remaining
    )


def loss_of(variant: Variant, reading: Reading, batch: Batch, advantage: Array, remaining: Array) -> Array:
    log_prob = _chosen(reading.log_action, batch.actions)
    bonus = -variant.entropy_bonus * (jnp.exp(reading.log_action) * reading.log_action).sum(axis=-1)
    if variant.method == "reinforce":
        gain = log_prob * advantage + bonus
    else:
        ratio, scaled = jnp.exp(log_prob - batch.log_probs), _standardise(advantage, batch.live)
        gain = jnp.minimum(ratio * scaled, jnp.clip(ratio, 1 - CLIP, 1 + CLIP) * scaled) + remaining * bonus
        gain -= VALUE_WEIGHT * (reading.value - batch.values - advantage) ** 2
    if variant.teacher_weight:
        gain += variant.teacher_weight * _chosen(reading.log_action, batch.advice)
    if variant.belief:
        gain += variant.style_weight * _chosen(reading.log_style, batch.styles)
        gain += variant.reply_weight * _chosen(reading.log_reply, batch.replies)
    return -_mean(gain, batch.live)

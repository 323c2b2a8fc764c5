"""Playing a batch of training episodes with sampled actions, as one `scan`."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from bayestom import rightofway
from bayestom.learning.network import NO_ACTION, Network
from bayestom.learning.variants import BLOCK
from bayestom.rightofway.paper import shaping
from bayestom.task.simulators.base import RUNNING, Simulator


class Chance(NamedTuple):
    """Everything left to chance in training episodes, with leading axes `[update, episode]`.

    Attributes:
        counted: False for the episodes of a last batch that lie past the run's length.
        gumbel: `[step, action]`; added to the logits, it makes their `argmax` a sample.
    """

    scenario: Any
    counted: Any
    first: Any
    noise: Any
    gumbel: Any
    steps: Any


class Batch(NamedTuple):
    """Played episodes as arrays `[step, episode]`.

    Attributes:
        live: Whether the step took place.
        payoffs: What the variant learns from: the reward less any stall penalty, or the utility.
        styles: The true hypothesis, or -1 if it is none of those that are scored.
        advice: The teacher's action; only the lane has a teacher.
        log_probs, values: What the network made of each step as it played.
    """

    live: Array
    observations: Array
    actions: Array
    replies: Array
    payoffs: Array
    styles: Array
    advice: Array
    log_probs: Array
    values: Array


def draw_block(simulator: Simulator, seed: int, start: int, stop: int, batch: int) -> Chance:
    """The draws for the block of episodes from `start`. They depend on nothing but the seed and `start`.

    Scenarios come in rotation. For batches the order is shuffled once, since neighbours in a suite are alike.
    """
    scenarios, horizon = simulator.scenarios, simulator.horizon
    order = np.random.default_rng([seed, 1]).permutation(scenarios) if batch > 1 else np.arange(scenarios)
    rng, episode = np.random.default_rng([seed, 2, start]), start + np.arange(BLOCK)
    chance = Chance(
        order[episode % scenarios].astype(np.int32),
        episode < stop,
        rng.random(BLOCK, dtype=np.float32),
        rng.standard_normal((BLOCK, horizon, simulator.num_noises), dtype=np.float32),
        rng.gumbel(size=(BLOCK, horizon, len(simulator.actions))).astype(np.float32),
        rng.random((BLOCK, horizon, 2), dtype=np.float32),
    )
    return Chance(*(field.reshape(BLOCK // batch, batch, *field.shape[1:]) for field in chance))


def play(network: Network, simulator: Simulator, chance: Chance, unit: float = 1.0) -> Batch:
    """Play one update's episodes, with payoffs counted in this unit."""
    variant, count = network.variant, len(chance.scenario)

    def step(carry: Any, draws: Any) -> tuple[Any, Any]:
        (state, memory, last_action, streak), (noise, gumbel, uniform) = carry, draws
        observation = simulator.observe(state, noise)
        memory = jax.vmap(network.remember)(memory, observation, last_action)
        reading = jax.vmap(network.read)(memory, observation)
        action = jnp.argmax(reading.log_action + gumbel, axis=-1)
        live = chance.counted & (state.outcome == RUNNING)
        truth = simulator.truth(state)
        state, (reply, reward, utility) = simulator.step(state, action, uniform)
        payoff = utility if variant.method == "ppo" else reward
        if variant.context:
            penalty, streak = jax.vmap(shaping.stall_penalty)(observation, action, streak)
            payoff = payoff - penalty
        log_prob = jnp.take_along_axis(reading.log_action, action[:, None], axis=-1)[:, 0]
        record = live, observation, action, reply, payoff * live / unit, truth, log_prob, reading.value
        return (state, memory, action, streak), record

    first = simulator.reset(chance.scenario, chance.first)
    start = first, jnp.zeros((count, variant.units)), jnp.full(count, NO_ACTION, int), jnp.zeros(count, int)
    by_step = [field.swapaxes(0, 1) for field in (chance.noise, chance.gumbel, chance.steps)]
    live, observations, actions, replies, payoffs, styles, log_probs, values = jax.lax.scan(
        step, start, by_step
    )[1]
    advice = shaping.advise(simulator, chance.scenario, observations, styles)
    return Batch(live, observations, actions, replies, payoffs, styles, advice, log_probs, values)


def payoff_unit(simulator: Simulator) -> float:
    """The typical size of a return under random play, so that one recipe serves any scale of reward."""
    if isinstance(simulator, rightofway.Simulator):
        return 1.0
    rng, utilities = np.random.default_rng(0), []
    state = simulator.reset(np.arange(BLOCK) % simulator.scenarios, rng.random(BLOCK))
    for _ in range(simulator.horizon):
        state, step = simulator.step(
            state, rng.integers(len(simulator.actions), size=BLOCK), rng.random((BLOCK, 2))
        )
        utilities.append(step.utility)
    returns = np.sum(utilities, axis=0)
    return float(np.sqrt(np.mean(returns**2))) or 1.0

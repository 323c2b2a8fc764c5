"""Playing a batch of training episodes with sampled actions, as one `scan`."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from bayestom.learning import shaping
from bayestom.learning.network import NO_ACTION, Network
from bayestom.learning.variants import BLOCK
from bayestom.rightofway.rules.names import ACTIONS, STYLES, Outcome
from bayestom.rightofway.simulator import Simulator

UNKNOWN_STYLE = -1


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
        payoffs: What the variant learns from: the reward less any stall penalty, or ControlScore's utility.
        styles: The partner's, or `UNKNOWN_STYLE` if it is none of the five.
        advice: The teacher's action.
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
    scenarios, horizon = len(simulator.suite.scenarios), simulator.rules.horizon
    order = np.random.default_rng([seed, 1]).permutation(scenarios) if batch > 1 else np.arange(scenarios)
    rng, episode = np.random.default_rng([seed, 2, start]), start + np.arange(BLOCK)
    chance = Chance(
        order[episode % scenarios].astype(np.int32),
        episode < stop,
        rng.random(BLOCK, dtype=np.float32),
        rng.standard_normal((BLOCK, horizon, simulator.num_inputs), dtype=np.float32),
        rng.gumbel(size=(BLOCK, horizon, len(ACTIONS))).astype(np.float32),
        rng.random((BLOCK, horizon, 2), dtype=np.float32),
    )
    return Chance(*(field.reshape(-1, batch, *field.shape[1:]) for field in chance))


def scenario_facts(simulator: Simulator) -> tuple[np.ndarray, np.ndarray]:
    """For each scenario, its style among the five, and whether its family is `no_progress_switch`."""
    scenarios = simulator.suite.scenarios
    styles = [STYLES.index(s.style) if s.style in STYLES else UNKNOWN_STYLE for s in scenarios]
    return np.array(styles, np.int32), np.array([s.family == "no_progress_switch" for s in scenarios])


def play(network: Network, simulator: Simulator, chance: Chance) -> Batch:
    """Play one update's episodes."""
    variant, count = network.variant, len(chance.scenario)

    def step(carry: Any, draws: Any) -> tuple[Any, Any]:
        (state, memory, last_action, streak), (noise, gumbel, uniform) = carry, draws
        observation = simulator.observe(state, noise)
        memory = jax.vmap(network.remember)(memory, observation, last_action)
        reading = jax.vmap(network.read)(memory, observation)
        action = jnp.argmax(reading.log_action + gumbel, axis=-1)
        live = chance.counted & (state.outcome == Outcome.RUNNING.value)
        state, (reply, reward, utility) = simulator.step(state, action, uniform)
        payoff = utility if variant.method == "ppo" else reward
        if variant.context:
            penalty, streak = jax.vmap(shaping.stall_penalty)(observation, action, streak)
            payoff = payoff - penalty
        log_prob = jnp.take_along_axis(reading.log_action, action[:, None], axis=-1)[:, 0]
        record = live, observation, action, reply, payoff * live, log_prob, reading.value
        return (state, memory, action, streak), record

    first = simulator.reset(chance.scenario, chance.first)
    start = first, jnp.zeros((count, variant.units)), jnp.full(count, NO_ACTION, int), jnp.zeros(count, int)
    by_step = [field.swapaxes(0, 1) for field in (chance.noise, chance.gumbel, chance.steps)]
    live, observations, actions, replies, payoffs, log_probs, values = jax.lax.scan(step, start, by_step)[1]
    styles, no_progress = (
        jnp.broadcast_to(jnp.asarray(fact)[chance.scenario], live.shape) for fact in scenario_facts(simulator)
    )
    advice = jax.vmap(jax.vmap(shaping.teacher))(observations, styles, no_progress)
    return Batch(live, observations, actions, replies, payoffs, styles, advice, log_probs, values)

"""The compiled one-episode-per-update recipe against a plain eager loop over the same network and simulator."""

import time
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.learning import VARIANTS, losses, shaping
from bayestom.learning.loop import Learner, compiled_loop, descend, new_learner
from bayestom.learning.network import NO_ACTION, Network, Reading
from bayestom.learning.rollout import Batch, Chance, draw_block, scenario_facts
from bayestom.learning.variants import BLOCK
from bayestom.rightofway import Simulator
from bayestom.rightofway.rules.names import Outcome

SEED = 7


def _episode_loss(network: Network, simulator: Simulator, chance: Chance) -> jax.Array:
    """One pass through an episode, as one would write it in PyTorch, with the simulator in NumPy."""
    style, no_progress = (fact[chance.scenario] for fact in scenario_facts(simulator))
    state, memory = simulator.reset(chance.scenario, chance.first), jnp.zeros(network.variant.units)
    action, streak, readings, steps = NO_ACTION, 0, [], []
    while state.outcome == Outcome.RUNNING:
        t = len(steps)
        observation = simulator.observe(state, chance.noise[t])
        memory = network.remember(memory, observation, action)
        readings.append(network.read(memory, observation))
        action = int(jnp.argmax(readings[-1].log_action + chance.gumbel[t]))
        state, step = simulator.step(state, action, chance.steps[t])
        penalty, streak = shaping.stall_penalty(observation, action, streak)
        advice = shaping.teacher(observation, style, no_progress)
        steps.append((action, step.reply, step.reward - penalty, style, advice))
    padding = simulator.rules.horizon - len(steps)  # one shape, so that no operation compiles while timed
    columns = [np.array(column)[:, None] for column in zip(*steps, *[(0,) * 5] * padding, strict=True)]
    live = np.arange(simulator.rules.horizon)[:, None] < len(steps)
    batch = Batch(live, None, *columns, None, None)
    reading = Reading(
        *(jnp.stack(column)[:, None] for column in zip(*readings, *readings[-1:] * padding, strict=True))
    )
    return losses.loss_of(network.variant, reading, batch, losses.advantages(network.variant, batch), 1.0)


def train_eagerly(learner: Learner, simulator: Simulator, episodes: int) -> Learner:
    """The first episodes of a `fused` run, with nothing compiled but JAX's single operations."""
    block = draw_block(simulator, SEED, 0, episodes, 1)
    for episode in range(episodes):
        chance = Chance(*(field[episode, 0] for field in block))
        gradient = jax.grad(_episode_loss)(learner.network, simulator, chance)
        learner = descend(learner, gradient, learner.network.variant.learning_rate)
    return jax.block_until_ready(learner)


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def measure(quick: bool) -> dict[str, float]:
    """Episodes of `fused` a CPU-second, after a warm-up of each loop, and how far their weights end apart."""
    simulator, first = Simulator("published"), new_learner(VARIANTS["fused"], 10, SEED)
    run, (few, many) = compiled_loop(simulator.suite), (2, 1_000) if quick else (10, 10_000)
    eager, compiled = train_eagerly(first, simulator, 2).network, run(first, SEED, 0, 2).network
    gaps = jax.tree.leaves(jax.tree.map(lambda one, other: np.abs(one - other).max(), eager, compiled))

    def train_compiled() -> None:
        learner = first
        for start in range(0, many, BLOCK):
            learner = run(learner, SEED, start, many)

    slow, fast = (
        few / _cpu_seconds(lambda: train_eagerly(first, simulator, few)),
        many / _cpu_seconds(train_compiled),
    )
    return {
        "train_ratio": fast / slow,
        "train_episodes_per_second": fast,
        "train_eager_episodes_per_second": slow,
        "train_weight_gap": float(max(gaps)),
    }

"""The compiled training loop: playing, the gradient and Adam's step, for a block of episodes in one call."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import equinox as eqx
import jax
import numpy as np
import optax
from jax import Array

from bayestom.learning import losses
from bayestom.learning.network import Network, Sizes, new_network
from bayestom.learning.rollout import Chance, draw_block, payoff_unit, play
from bayestom.learning.variants import BLOCK, Variant
from bayestom.task.simulators.base import Simulator
from bayestom.task.task import Task

OPTIMISER = optax.flatten(optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam()))

# Products this small are quickest on one thread, and their sums then do not depend on the number of cores.
_ONE_THREAD = {"xla_cpu_multi_thread_eigen": False, "xla_cpu_experimental_ynn_fusion_type": ""}


class Learner(NamedTuple):
    """All that training carries from one update to the next."""

    network: Network
    optimiser: Any


def new_learner(variant: Variant, sizes: Sizes, seed: int) -> Learner:
    network = new_network(variant, sizes, seed)
    blank = jax.eval_shape(OPTIMISER.init, network)
    return Learner(network, jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), blank))


def descend(learner: Learner, gradient: Network, learning_rate: Array | float) -> Learner:
    """One step of Adam, on the gradient clipped to norm 1."""
    direction, optimiser = OPTIMISER.update(gradient, learner.optimiser)
    return Learner(eqx.apply_updates(learner.network, optax.tree.scale(-learning_rate, direction)), optimiser)


def update(learner: Learner, simulator: Simulator, chance: Chance, remaining: Array, unit: float) -> Learner:
    """Play one batch and learn from it. `remaining` is the share of the run that is still to come."""
    variant = learner.network.variant
    batch = play(learner.network, simulator, chance, unit)
    advantage = losses.advantages(variant, batch)
    rate = variant.learning_rate * (remaining if variant.method == "ppo" else 1)

    def epoch(_: int, learner: Learner) -> Learner:
        return descend(learner, jax.grad(losses.loss)(learner.network, batch, advantage, remaining), rate)

    return jax.lax.fori_loop(0, variant.epochs, epoch, learner)


@cache
def _compiler_options() -> dict[str, Any]:
    """Those of our options that this version of XLA knows."""
    known = {}
    for name, value in _ONE_THREAD.items():
        with suppress(jax.errors.JaxRuntimeError):
            jax.jit(lambda: 0, compiler_options={name: value})()
            known[name] = value
    return known


@dataclass(frozen=True)
class _ByContent:
    digest: str
    task: Task = field(compare=False)


def compiled_loop(task: Task) -> Callable[[Learner, int, int, int], Learner]:
    """`run(learner, seed, start, total)` trains on the block from episode `start` of a run of `total`.

    It compiles once for each variant and each task's content, whatever the seed and the run's length.
    """
    return _compiled_loop(_ByContent(task.digest, task))


@lru_cache(maxsize=8)
def _compiled_loop(key: _ByContent) -> Callable[[Learner, int, int, int], Learner]:
    simulator = key.task.simulator
    unit = payoff_unit(simulator)

    @partial(jax.jit, compiler_options=_compiler_options())
    def run_block(learner: Learner, chance: Chance, start: Array, total: Array) -> Learner:
        size = learner.network.variant.batch

        def one(index: Array, learner: Learner) -> Learner:
            draws = Chance(*(part[index] for part in chance))
            return update(learner, simulator, draws, 1 - (start + index * size) / total, unit)

        return jax.lax.fori_loop(0, chance.counted[:, 0].sum(), one, learner)

    def run(learner: Learner, seed: int, start: int, total: int) -> Learner:
        chance = draw_block(simulator, seed, start, min(start + BLOCK, total), learner.network.variant.batch)
        with jax.enable_x64(False), warnings.catch_warnings():
            # JAX remembers a model's constants as float64 from other uses, and warns as it rounds them.
            warnings.filterwarnings("ignore", "Explicitly requested dtype")
            return jax.block_until_ready(run_block(learner, chance, start, total))

    return run

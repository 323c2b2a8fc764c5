"""Chains of NumPyro's No-U-Turn sampler, side by side on threads.

One compiled program serves the warm-up and the draws of every chain. The data, the number of iterations
and the tuning are its arguments, so a later fit of the same shape compiles nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.infer.hmc_util import (
    IntegratorState,
    build_tree,
    dual_averaging,
    euclidean_kinetic_energy,
    velocity_verlet,
)

from bayestom.core.errors import BayestomError, TooLargeError, check_count, check_probability
from bayestom.core.machine import check_stop, run_threads
from bayestom.core.progress import progress
from bayestom.inference.fitting.adaptation import frame_of_draws
from bayestom.inference.fitting.compiling import OFTEN_RUN
from bayestom.inference.fitting.target import Target, potential, potential_and_gradient

MAX_POINTWISE = 100_000_000
_BATCH = 25  # iterations between two returns to Python, which reports progress and hears Ctrl-C
_MAX_TREE_DEPTH = 8
_FIRST_STEP_SIZE = 0.5
_WARMUP_TO_ADAPT = 150  # a shorter one only tunes the step size
# Each share of the warm-up that ends with a new frame, and its tree depth. A poor frame makes deep trees.
_WINDOWS = ((0.1, 5), (0.1, 5), (0.2, 6), (0.35, 6))
_STATS = ("diverging", "energy", "n_steps", "acceptance_rate", "step_size", "lp")
_, _tune = dual_averaging()


@dataclass(frozen=True)
class Sampling:
    """How long to sample. `warmup` and `draws` are for each chain."""

    chains: int
    warmup: int
    draws: int
    target_accept: float
    seed: int

    @classmethod
    def of(
        cls,
        chains: int,
        warmup: int | None,
        draws: int,
        target_accept: float | None,
        seed: int,
        *,
        hierarchical: bool,
    ) -> "Sampling":
        """Check a user's settings. A hierarchical fit has by default a longer warm-up and shorter steps."""
        usual_warmup, usual_accept = (300, 0.85) if hierarchical else (100, 0.8)
        accept = usual_accept if target_accept is None else check_probability("target_accept", target_accept)
        if accept in (0, 1):
            raise BayestomError(f"target_accept must lie between 0 and 1, such as 0.95, not {accept}.")
        return cls(
            chains=check_count("the number of chains", chains, most=64),
            warmup=check_count("the warm-up", usual_warmup if warmup is None else warmup, 20, 100_000),
            draws=check_count("the number of draws", draws, 10, 100_000),
            target_accept=accept,
            seed=check_count("seed", seed, least=0),
        )

    def check_pointwise(self, units: int) -> None:
        if self.chains * self.draws * units > MAX_POINTWISE:
            raise TooLargeError(
                f"chains x draws x episodes is past {MAX_POINTWISE:,}. "
                "Fit fewer, or leave out the predictive groups."
            )


class _State(NamedTuple):
    """Where a chain is. `tuning` is the state of NumPyro's dual averaging of the log step size."""

    point: Any
    potential: Any
    gradient: Any
    tuning: tuple[Any, ...]


def _fresh_tuning(step_size: float) -> tuple[np.ndarray, ...]:
    """The current and the averaged log step size, the mean error, the count, and the value to shrink to."""
    log_size = np.log(step_size)
    return tuple(np.asarray(value) for value in (log_size, log_size, 0.0, 0, log_size + np.log(4)))


def _iterate(
    target: Target, state: _State, momentum: jax.Array, key: jax.Array, depth: int, step_size: Any
) -> tuple[_State, jax.Array]:
    """One NUTS transition, and its `_STATS`."""
    _, leap = velocity_verlet(lambda point: potential(target, point), euclidean_kinetic_energy)
    start = IntegratorState(state.point, momentum, state.potential, state.gradient)
    unit_mass, depths = jnp.ones_like(momentum), (depth, _MAX_TREE_DEPTH)
    tree = build_tree(leap, euclidean_kinetic_energy, start, unit_mass, step_size, key, max_tree_depth=depths)
    accepted = tree.sum_accept_probs / tree.num_proposals
    stats = tree.diverging, tree.z_proposal_energy, tree.num_proposals, accepted, step_size
    moved = _State(tree.z_proposal, tree.z_proposal_pe, tree.z_proposal_grad, state.tuning)
    return moved, jnp.array([*stats, -tree.z_proposal_pe])


@partial(jax.jit, compiler_options=OFTEN_RUN)
def _advance(
    target: Target,
    state: _State,
    momenta: jax.Array,
    seeds: jax.Array,
    depth: int,
    count: int,
    target_accept: float,
    tunes: bool,
) -> tuple[_State, jax.Array, jax.Array]:
    """Up to `_BATCH` iterations: the last state, and each iteration's point and `_STATS`."""

    def iterate(at: int, so_far: tuple[_State, jax.Array, jax.Array]) -> tuple[_State, jax.Array, jax.Array]:
        state, points, stats = so_far
        step_size = jnp.exp(jnp.where(tunes, state.tuning[0], state.tuning[1]))
        key = jax.random.wrap_key_data(seeds[at], impl="threefry2x32")
        state, row = _iterate(target, state, momenta[at], key, depth, step_size)
        tuned = _tune(target_accept - row[_STATS.index("acceptance_rate")], state.tuning)
        tuning = jax.tree.map(lambda new, old: jnp.where(tunes, new, old), tuned, state.tuning)
        return state._replace(tuning=tuning), points.at[at].set(state.point), stats.at[at].set(row)

    return jax.lax.fori_loop(0, count, iterate, (state, momenta, jnp.zeros((_BATCH, len(_STATS)))))


class _Chain:
    """One chain. The frame does the work of a mass matrix."""

    def __init__(self, rng: np.random.Generator, target_accept: float) -> None:
        self.rng, self.target_accept = rng, target_accept
        self.step_size = _FIRST_STEP_SIZE
        self.batches: list[tuple[np.ndarray, np.ndarray]] = []

    def place(self, target: Target, point: np.ndarray) -> None:
        """Go to a point of a target's frame, and tune the step size afresh."""
        self.target = jax.device_put(target)
        potential, gradient = potential_and_gradient(self.target, point)
        self.state = _State(point, potential, gradient, _fresh_tuning(self.step_size))

    def batch(self, count: int, depth: int, *, tunes: bool) -> None:
        momenta = self.rng.standard_normal((_BATCH, len(self.state.point)))
        seeds = self.rng.integers(2**32, size=(_BATCH, 2), dtype=np.uint32)
        state = jax.tree.map(np.asarray, self.state)
        with jax.enable_x64(True):
            self.state, points, stats = _advance(
                self.target, state, momenta, seeds, depth, count, self.target_accept, tunes
            )
        self.batches.append((np.asarray(points)[:count], np.asarray(stats)[:count]))
        self.step_size = np.exp(np.asarray(self.state.tuning[1]))


def _run(
    chains: list[_Chain], total: int, depth: int, report: Callable[[int], None], *, tunes: bool
) -> list[np.ndarray]:
    """Advance the chains side by side. Returns their points and their `_STATS`, `[chain, draw, ...]`."""

    def run(chain: _Chain) -> None:
        chain.batches = []
        for done in range(0, total, _BATCH):
            check_stop()
            chain.batch(min(_BATCH, total - done), depth, tunes=tunes)
            report(min(_BATCH, total - done))

    run_threads(run, chains)
    return [
        np.array([np.concatenate([b[part] for b in chain.batches]) for chain in chains]) for part in (0, 1)
    ]


def _unpack(target: Target, points: np.ndarray) -> list[np.ndarray]:
    """The populations and the offsets at the points `[chain, draw]`."""
    if not target.design.spreads:
        return [target.frame.centre + points @ target.frame.scale.T, np.zeros((*points.shape[:2], 0, 0))]
    rows = [[target.frame.unpack(target.design, point) for point in chain] for chain in points]
    return [np.array([[row[part] for row in chain] for chain in rows]) for part in (0, 1)]


def run_chains(
    target: Target, starts: np.ndarray, sampling: Sampling
) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
    """The populations and offsets `[chain, draw, ...]` of a chain from each start, and ArviZ's statistics.

    Each chain has its own random stream, so the result does not depend on the number of cores.
    """
    streams = np.random.default_rng(sampling.seed).spawn(len(starts))
    chains, left = [_Chain(rng, sampling.target_accept) for rng in streams], sampling.warmup
    for chain, start in zip(chains, starts, strict=True):
        chain.place(target, start)
    chains[0].batch(0, 1, tunes=False)  # compile on one thread: NumPyro's handlers are global
    with progress("sampling", len(chains) * (sampling.warmup + sampling.draws)) as report:
        for share, depth in _WINDOWS if sampling.warmup >= _WARMUP_TO_ADAPT else ():
            length = round(share * sampling.warmup)
            points, left = _run(chains, length, depth, report, tunes=True)[0], left - length
            populations, offsets = _unpack(target, points[:, length // 4 :])
            target = replace(target, frame=frame_of_draws(target, populations, offsets))
            for chain, population, own in zip(chains, populations[:, -1], offsets[:, -1], strict=True):
                chain.place(target, target.frame.pack(target.design, population, own))
        _run(chains, left, _MAX_TREE_DEPTH, report, tunes=True)
        points, stats = _run(chains, sampling.draws, _MAX_TREE_DEPTH, report, tunes=False)
    named = dict(zip(_STATS, np.moveaxis(stats, -1, 0), strict=True))
    named |= {"diverging": named["diverging"] > 0, "n_steps": named["n_steps"].astype(int)}
    populations, offsets = _unpack(target, points)
    return populations, offsets, named

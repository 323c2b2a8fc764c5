"""A design and a likelihood in; posterior draws or the maximum-likelihood estimate out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import jax
import numpy as np

from bayestom.core.machine import run_threads
from bayestom.core.progress import progress
from bayestom.inference.fitting.compiling import OFTEN_RUN
from bayestom.inference.fitting.design import Design, parameters_of_draws
from bayestom.inference.fitting.laplace import approximate, check_gradient, find_modes, prior_target
from bayestom.inference.fitting.nuts import Sampling, run_chains
from bayestom.inference.fitting.priors import Arrays
from bayestom.inference.fitting.target import DataLikelihood, potential_and_gradient

_BLOCK = 250  # draws of one compiled call


class Draws(NamedTuple):
    """Arrays `[chain, draw, ...]`. `design.Design` explains the names."""

    populations: np.ndarray
    offsets: np.ndarray
    typical: dict[str, np.ndarray]
    by_group: dict[str, np.ndarray]

    @classmethod
    def at(cls, design: Design, populations: np.ndarray, offsets: np.ndarray) -> "Draws":
        shape = populations.shape[:2]
        count = shape[0] * shape[1]
        flat = populations.reshape(count, -1), offsets.reshape(count, *offsets.shape[2:])
        rows = np.resize(np.arange(count), (-(-count // _BLOCK), _BLOCK))
        with jax.enable_x64(True):
            blocks = [parameters_of_draws(design, flat[0][some], flat[1][some])[:2] for some in rows]
        typical, by_group = jax.tree.map(
            lambda *parts: np.concatenate(parts)[:count].reshape(*shape, *parts[0].shape[1:]), *blocks
        )
        return cls(populations, offsets, typical, by_group)

    def thinned(self, most: int) -> tuple["Draws", np.ndarray]:
        """Evenly spaced draws of each chain, at most `most` in all but one a chain, and their numbers."""
        chains, draws = self.populations.shape[:2]
        numbers = np.linspace(0, draws - 1, np.clip(most // chains, 1, draws)).round().astype(int)
        return jax.tree.map(lambda values: values[:, numbers], self), numbers

    def params(self, chain: int, draw: int) -> dict[str, np.ndarray]:
        """One draw's values for a likelihood."""
        return {name: values[chain, draw] for name, values in self.by_group.items()}


def sample_prior(design: Design, count: int, seed: int) -> Draws:
    """One chain of independent draws."""
    populations, offsets = design.draw(count, seed)
    return Draws.at(design, populations[None], offsets[None])


def is_possible(design: Design, likelihood: DataLikelihood) -> bool:
    """Whether the log-likelihood is finite at the priors' medians, or at a draw from them."""
    with jax.enable_x64(True):
        target = prior_target(design, likelihood)
        return bool(np.isfinite(potential_and_gradient(target, target.frame.origin)[0]))


def sample_posterior(
    design: Design, likelihood: DataLikelihood, sampling: Sampling
) -> tuple[Draws, dict[str, np.ndarray]]:
    """Draws by NUTS, and ArviZ's sample statistics."""
    with jax.enable_x64(True):
        target, starts = approximate(prior_target(design, likelihood), sampling.chains, sampling.seed)
        populations, offsets, stats = run_chains(target, starts, sampling)
    return Draws.at(design, populations, offsets), stats


def maximise(design: Design, likelihood: DataLikelihood, searches: int, seed: int) -> tuple[Draws, float]:
    """The best point of several searches, as one draw, and its log-likelihood. Only for a pooled design."""
    with jax.enable_x64(True):
        target = replace(prior_target(design, likelihood), uses_prior=False)
        check_gradient(target)
        value, population = find_modes(target, searches, seed, maxiter=2000, ftol=1e-13, gtol=1e-7)[0]
    return Draws.at(design, population[None, None], np.zeros((1, 1, 0, 0))), -value


@partial(jax.jit, compiler_options=OFTEN_RUN)
def _pointwise(likelihood: DataLikelihood, params: Arrays) -> jax.Array:
    return likelihood.pointwise(params)


def each_draw(label: str, work: Callable[[tuple[int, ...]], None], draws: Draws) -> None:
    """Do `work((chain, draw))` for every draw, on all cores and in float64."""
    first, *others = np.ndindex(draws.populations.shape[:2])
    with progress(label, 1 + len(others)) as advance:

        def run(cell: tuple[int, ...]) -> None:
            with jax.enable_x64(True):
                work(cell)
            advance(1)

        run(first)  # compile on one thread: NumPyro's handlers are global
        run_threads(run, others)


def pointwise(likelihood: DataLikelihood, draws: Draws) -> np.ndarray:
    """Each unit's log-likelihood, `[chain, draw, unit]`."""
    shape, rows = draws.populations.shape[:2], {}
    with jax.enable_x64(True):
        likelihood = jax.device_put(likelihood)

    def evaluate(cell: tuple[int, ...]) -> None:
        rows[cell] = np.asarray(_pointwise(likelihood, draws.params(*cell)))

    each_draw("scoring", evaluate, draws)
    return np.reshape([rows[cell] for cell in np.ndindex(shape)], (*shape, -1))

"""Particles over a model's continuous parameters, for evidence that arrives in batches.

The discrete states are summed out exactly, so a particle is only a parameter vector. The parameters never
change, so resampling alone would leave a few copies. Each batch is therefore tempered in, and after every
resampling the particles take Metropolis-Hastings moves that leave the posterior invariant (Chopin 2002).
"""

from collections.abc import Callable

import jax
import numpy as np

from bayestom.core.errors import ImpossibleObservationError, ModelError, check_count
from bayestom.inference.model import Model
from bayestom.inference.posterior import update
from bayestom.inference.recursion import effective_size, systematic_resample

MAX_TRAIT_PARTICLES = 5000
_MOVES = 3

# From parameters with a leading axis of particles to two log-likelihoods: of the old evidence, and of all.
LogLikelihoods = Callable[[dict[str, np.ndarray]], tuple[np.ndarray, np.ndarray]]


class TraitParticles:
    """A weighted sample of the parameters, which starts at their priors.

    Attributes:
        log_weights: The particles' normalised log weights.
    """

    def __init__(self, model: Model, num_particles: int = 64, *, seed: int = 0) -> None:
        if not model.priors:
            raise ModelError(
                "the model has no continuous traits. Sample them from their priors in parameters()."
            )
        count = check_count("the number of trait particles", num_particles, least=8, most=MAX_TRAIT_PARTICLES)
        self._rng, self._constrain = np.random.default_rng(seed), jax.jit(jax.vmap(model.free_to_params))
        self._free = model.unconstrain(model.sample_parameters(count, seed=seed))
        self.log_weights = np.full(count, -np.log(count))

    def _evaluate(self, free: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
        with jax.enable_x64(True):
            values, log_prior = self._constrain(free)
        return {name: np.asarray(value) for name, value in values.items()}, np.asarray(log_prior)

    @property
    def values(self) -> dict[str, np.ndarray]:
        """Each parameter, with a leading axis of particles."""
        return self._evaluate(self._free)[0]

    @property
    def ess(self) -> float:
        return effective_size(self.log_weights)

    def _scores(self, free: np.ndarray, log_likelihoods: LogLikelihoods) -> np.ndarray:
        """For each particle, the log target before the new evidence, and that evidence's log-likelihood."""
        values, log_prior = self._evaluate(free)
        old, both = log_likelihoods(values)
        return np.stack([log_prior + old, np.where(old > -np.inf, both - np.maximum(old, -1e300), -np.inf)])

    def absorb(
        self, log_likelihoods: LogLikelihoods, current: tuple[np.ndarray, np.ndarray] | None = None
    ) -> bool:
        """Take in new evidence, in stages that each keep about half of the particles effective.

        `current` is `log_likelihoods(self.values)`, if the caller has it already.

        Returns:
            Whether the particles moved.
        """
        count, heat, before = len(self._free), 0.0, self._free
        scores = self._scores(self._free, log_likelihoods if current is None else lambda _values: current)
        if update(self.log_weights, scores[1])[1] == -np.inf:
            raise ImpossibleObservationError(
                "this episode is impossible for every particle. Allow for it with a lapse rate."
            )
        while heat < 1:
            rise = 1 - heat
            while effective_size(update(self.log_weights, rise * scores[1])[0]) < 0.4 * count and rise > 1e-3:
                rise /= 2
            self.log_weights, heat = update(self.log_weights, rise * scores[1])[0], heat + rise
            if self.ess < 0.5 * count or heat < 1:
                scores = self._resample_and_move(scores, heat, log_likelihoods)
        return self._free is not before

    def _resample_and_move(
        self, scores: np.ndarray, heat: float, log_likelihoods: LogLikelihoods
    ) -> np.ndarray:
        (count, size), weights = self._free.shape, np.exp(self.log_weights)
        covariance = np.atleast_2d(np.cov(self._free.T, aweights=weights, ddof=0)) + 1e-8 * np.eye(size)
        stride = np.linalg.cholesky(covariance) * 2 / np.sqrt(size)
        kept = systematic_resample(weights, count, self._rng)
        free, scores = self._free[kept], scores[:, kept]
        for _ in range(_MOVES):
            proposed = free + self._rng.standard_normal(free.shape) @ stride.T
            proposed_scores = self._scores(proposed, log_likelihoods)
            gain = (proposed_scores[0] - scores[0]) + heat * (proposed_scores[1] - scores[1])
            accepted = gain > -self._rng.exponential(size=count)
            free[accepted], scores[:, accepted] = proposed[accepted], proposed_scores[:, accepted]
        self._free, self.log_weights = free, np.full(count, -np.log(count))
        return scores

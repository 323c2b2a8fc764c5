"""A subject's likelihood with their own parameters integrated out, by importance sampling.

Given their own parameters, a subject's data predict themselves far too well for importance sampling to
undo, which is why LOO's Pareto k is then high. Given only the population, they do not (Vehtari et al. 2016).
"""

import warnings
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from scipy import special, stats

from bayestom.core.progress import progress
from bayestom.inference.fitting.adaptation import frame_of_draws
from bayestom.inference.fitting.compiling import OFTEN_RUN
from bayestom.inference.fitting.design import Design
from bayestom.inference.fitting.diagnostics import FitWarning
from bayestom.inference.fitting.laplace import prior_target
from bayestom.inference.fitting.sampling import Draws
from bayestom.inference.fitting.target import DataLikelihood, Frame

_FREEDOM = 5  # of the Student t proposal, whose tails cover a skewed posterior
_DRAWS_FOR_PROPOSAL = 300
_MOST_NODES = 256
_FEWEST_EFFECTIVE = 4


def proposal_frame(design: Design, likelihood: DataLikelihood, posterior: Draws) -> Frame:
    """A frame in which each subject's posterior, given the population, is close to a standard normal."""
    some, _ = posterior.thinned(_DRAWS_FOR_PROPOSAL)
    with jax.enable_x64(True):
        return frame_of_draws(prior_target(design, likelihood), some.populations, some.offsets)


@partial(jax.jit, compiler_options=OFTEN_RUN)
def _log_joint(
    design: Design,
    likelihood: DataLikelihood,
    frame: Frame,
    subject_of_unit: jax.Array,
    population: jax.Array,
    nodes: jax.Array,
) -> jax.Array:
    """log p(a subject's data, their coordinates in the frame | population), `[node, subject]`."""

    def at(node: jax.Array) -> jax.Array:
        offsets, log_jacobian = frame.offsets(design, population, jnp.broadcast_to(node, frame.pull.shape))
        by_unit = likelihood.pointwise(design.parameters(population, offsets).by_group)
        log_prior = jax.scipy.stats.norm.logpdf(offsets).sum(axis=1)
        return jax.ops.segment_sum(by_unit, subject_of_unit, len(offsets)) + log_prior + log_jacobian

    return jax.lax.map(at, nodes)


def integrate_subjects(
    design: Design,
    likelihood: DataLikelihood,
    subject_of_unit: np.ndarray,
    frame: Frame,
    populations: np.ndarray,
    seed: int,
) -> np.ndarray:
    """log p(a subject's data | population) as `[chain, draw, subject]`.

    The nodes are a Sobol set, shifted afresh for each draw so that the errors average out.
    """
    rng, width = np.random.default_rng(seed), frame.pull.shape[1]
    count = min(_MOST_NODES, 8 * 2**width)
    uniform = stats.qmc.Sobol(width, seed=rng).random(count)
    shape, results, effective = populations.shape[:2], [], []
    with jax.enable_x64(True), progress("integrating", shape[0] * shape[1]) as advance:
        arguments = jax.device_put((design, likelihood, frame, subject_of_unit))
        for cell in np.ndindex(shape):
            nodes = stats.t.ppf((uniform + rng.random(width)) % 1, _FREEDOM)
            log_joint = np.asarray(_log_joint(*arguments, populations[cell], nodes))
            log_weights = np.where(np.isnan(log_joint), -np.inf, log_joint)  # an overflow, far in a tail
            log_weights -= stats.t.logpdf(nodes, _FREEDOM).sum(axis=1, keepdims=True)
            results.append(special.logsumexp(log_weights, axis=0) - np.log(count))
            effective.append(1 / (special.softmax(log_weights, axis=0) ** 2).sum(axis=0))
            advance(1)
    if rough := int((~(np.median(effective, axis=0) >= _FEWEST_EFFECTIVE)).sum()):
        warnings.warn(
            f"for {rough} subjects, the integral over their own parameters rests on fewer than "
            f"{_FEWEST_EFFECTIVE} effective points, so their LOO may be too low. Let fewer parameters vary.",
            FitWarning,
            stacklevel=2,
        )
    return np.reshape(results, (*shape, -1))

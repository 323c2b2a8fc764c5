"""The posterior density, in coordinates that make it close to a standard normal.

A hierarchical posterior has a funnel. Sampling the offsets avoids it for subjects with little data, and
sampling their own values avoids it for subjects with much. A `Frame` does both: it sums up each subject's
likelihood as a normal, and measures the subject from the conditional posterior that this implies at the
current population. That is an exact change of variables; a poor summary only makes sampling slower.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.inference.fitting.compiling import OFTEN_RUN
from bayestom.inference.fitting.design import Design
from bayestom.inference.fitting.priors import Arrays


class DataLikelihood(Protocol):
    """A JAX pytree that holds a log. Parameter values have a leading axis of groups."""

    def pointwise(self, params: Arrays) -> jax.Array:
        """The log-likelihood of each independent unit."""

    def total(self, params: Arrays) -> jax.Array:
        """Their sum, which can be differentiated."""


def _times(matrices: Any, vectors: Any) -> Any:
    return (matrices * vectors[:, None, :]).sum(axis=-1)


def _inverse_root(precision: Any) -> tuple[Any, Any]:
    """For each matrix, a triangular R such that R R' is its inverse, and log det R.

    This is Gram-Schmidt under the matrix's inner product, which for many tiny matrices beats LAPACK.
    """
    xp, (count, width, _) = precision.__array_namespace__(), precision.shape
    root, log_determinant = xp.zeros_like(precision) + xp.eye(width), xp.zeros(count)
    for k in range(width):
        products = _times(root.mT, _times(precision, root[:, :, k]))
        length = xp.sqrt(products[:, k, None])
        later, own = np.arange(width) > k, np.arange(width) == k
        taken = later * products / length**2 + own * (1 - 1 / length)
        root = root - root[:, :, k, None] * taken[:, None, :]
        log_determinant = log_determinant - xp.log(length[:, 0])
    return root, log_determinant


class Frame(NamedTuple):
    """A map from the sampler's coordinates to a population and offsets. It works in NumPy and in JAX.

    Attributes:
        centre, scale: The population is `centre + scale @ coordinates`.
        information, pull: A subject's log-likelihood at the unconstrained values u is summed up as
            `pull @ u - u @ information @ u / 2`; they are `[subject, k, k]` and `[subject, k]`.
    """

    centre: Any
    scale: Any
    information: Any
    pull: Any

    @classmethod
    def plain(cls, design: Design, centre: np.ndarray, scale: np.ndarray) -> "Frame":
        """The frame whose coordinates for subjects are their offsets."""
        subjects, width = design.mean_position.shape
        return cls(centre, scale, np.zeros((subjects, width, width)), np.zeros((subjects, width)))

    @property
    def origin(self) -> np.ndarray:
        return np.zeros(len(self.centre) + self.pull.size)

    def _conditional(self, design: Design, population: Any) -> tuple[Any, Any, Any]:
        """Each subject's summed-up posterior of the offsets: its mean, and `_inverse_root`'s results."""
        xp = population.__array_namespace__()
        spread = xp.exp(design.log_spread(population))
        root, log_determinant = _inverse_root(
            xp.eye(len(spread)) + spread[:, None] * self.information * spread
        )
        slope = spread * (self.pull - _times(self.information, population[design.mean_position]))
        return _times(root, _times(root.mT, slope)), root, log_determinant

    def offsets(self, design: Design, population: Any, coordinates: Any) -> tuple[Any, Any]:
        """The offsets `[subject, k]` at these coordinates, and each subject's log Jacobian."""
        mean, root, log_determinant = self._conditional(design, population)
        return mean + _times(root, coordinates), log_determinant

    def pack(self, design: Design, population: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The inverse of `unpack`, in NumPy."""
        mean, root, _ = self._conditional(design, population)
        coordinates = np.linalg.solve(root, (offsets - mean)[..., None])
        return np.append(np.linalg.solve(self.scale, population - self.centre), coordinates)

    def unpack(self, design: Design, point: Any) -> tuple[Any, Any, Any]:
        """The population, the offsets and each subject's log Jacobian at one of the sampler's points."""
        size = len(self.centre)
        population = self.centre + self.scale @ point[:size]
        return population, *self.offsets(design, population, point[size:].reshape(self.pull.shape))


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Target:
    """What is sampled or maximised. Without `uses_prior`, it is the likelihood alone."""

    design: Design
    likelihood: DataLikelihood
    frame: Frame
    uses_prior: bool = True


@jax.jit
def potential(target: Target, point: jax.Array) -> jax.Array:
    """Minus the log density at a point, up to a constant. Call it inside `jax.enable_x64(True)`."""
    population, offsets, log_jacobian = target.frame.unpack(target.design, point)
    _, by_group, log_prior = target.design.parameters(population, offsets)
    log_prior += log_jacobian.sum() - 0.5 * (offsets**2).sum()
    return -target.likelihood.total(by_group) - jnp.where(target.uses_prior, log_prior, 0.0)


potential_and_gradient = jax.jit(jax.value_and_grad(potential, argnums=1), compiler_options=OFTEN_RUN)

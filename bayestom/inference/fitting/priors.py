"""A model's `parameters()` on the unconstrained scale, and the prior on how far subjects differ.

A parameter's unconstrained value is a flat vector of real numbers: the log of a positive number, the logit
of a probability, or the stick-breaking logits of a simplex.
"""

from collections.abc import Callable, Mapping
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro import handlers
from numpyro.distributions.transforms import biject_to

from bayestom.core.errors import BayestomError
from bayestom.inference.fitting.compiling import SELDOM_RUN
from bayestom.inference.model import Model

_BLOCK = 1000  # draws of one compiled call
_LARGEST = 1e30

Arrays = dict[str, jax.Array]


class Evaluated(NamedTuple):
    """Every parameter's value, and for those not fixed, the unconstrained value and its log density."""

    values: Arrays
    free: Arrays
    log_density: Arrays


def _evaluate(model: Model, fixed: Mapping[str, Any], choose: Callable[[str, Any], jax.Array]) -> Evaluated:
    """Run `parameters()` at the unconstrained values that `choose(name, prior)` gives."""
    values, free, log_density = {name: jnp.asarray(value) for name, value in fixed.items()}, {}, {}

    def value_of(site: dict[str, Any]) -> jax.Array | None:
        if site["type"] != "sample":
            return None
        name, prior = site["name"], site["fn"]
        if name not in fixed:
            transform = biject_to(prior.support)
            point = choose(name, prior).reshape(transform.inverse_shape(prior.shape()))
            values[name], free[name] = transform(point), point.ravel()
            log_jacobian = transform.log_abs_det_jacobian(point, values[name]).sum()
            log_density[name] = prior.log_prob(values[name]).sum() + log_jacobian
        return values[name]

    with handlers.block(), handlers.substitute(substitute_fn=value_of), numpyro.validation_enabled(False):
        if model.parameters is not None:
            model.parameters()
    return Evaluated(values, free, log_density)


def of_groups(params: Arrays, group: Any) -> Arrays:
    """The values of some groups. A leading axis of length one serves every group."""
    return {name: value[0] if len(value) == 1 else value[group] for name, value in params.items()}


def constrain(model: Model, fixed: Mapping[str, Any], free: Arrays) -> Evaluated:
    """The parameters at one unconstrained value of each that is not fixed."""
    return _evaluate(model, fixed, lambda name, _prior: free[name])


@partial(jax.jit, static_argnums=0, compiler_options=SELDOM_RUN)
def _draw_block(model: Model, fixed: Mapping[str, Any], seeds: Arrays) -> Arrays:
    def draw(own_seeds: Arrays) -> Arrays:
        def choose(name: str, prior: Any) -> jax.Array:
            key = jax.random.wrap_key_data(own_seeds[name], impl="threefry2x32")
            return biject_to(prior.support).inv(prior.sample(key))

        return _evaluate(model, fixed, choose).free

    return jax.vmap(draw)(seeds)


def draw_free(
    model: Model, fixed: Mapping[str, Any], levels: Mapping[str, np.ndarray], count: int, seed: int
) -> dict[str, np.ndarray]:
    """Unconstrained prior draws `[draw, condition, coordinate]`.

    `levels` holds each parameter's level in each condition. Conditions at one level share a random key.
    """
    rng, conditions = np.random.default_rng(seed), len(next(iter(levels.values())))
    rows = count * conditions
    seeds = {}
    for name, level in levels.items():
        by_level = rng.integers(2**32, size=(count, level.max() + 1, 2), dtype=np.uint32)
        seeds[name] = np.resize(by_level[:, level], (-(-rows // _BLOCK), _BLOCK, 2))
    with jax.enable_x64(True):
        blocks = [
            _draw_block(model, dict(fixed), dict(zip(seeds, block, strict=True)))
            for block in zip(*seeds.values(), strict=True)
        ]
    joined = {name: np.concatenate([block[name] for block in blocks])[:rows] for name in levels}
    return {
        name: draws.reshape(count, conditions, -1).clip(-_LARGEST, _LARGEST) for name, draws in joined.items()
    }


def robust_deviation(draws: np.ndarray) -> np.ndarray:
    """The standard deviation of the normal with the draws' quartiles, which heavy tails cannot inflate."""
    low, high = np.quantile(draws, [0.25, 0.75], axis=0)
    return (high - low) / 1.349


class SpreadPrior(NamedTuple):
    """A NumPyro distribution over positive numbers, in a form that can be hashed and stored with a fit."""

    family: str
    arguments: tuple[tuple[str, float], ...]

    @classmethod
    def of(cls, prior: Any) -> "SpreadPrior":
        """From a distribution, or from a number, which is the scale of a half-normal."""
        if isinstance(prior, Real) and 0 < float(prior) < np.inf:
            return cls("HalfNormal", (("scale", float(prior)),))
        family = type(prior).__name__
        positive = (dist.constraints.positive, dist.constraints.nonnegative)
        if getattr(dist, family, None) is type(prior) and prior.shape() == () and prior.support in positive:
            arguments = tuple((name, float(getattr(prior, name))) for name in prior.arg_constraints)
            if arguments:
                return cls(family, arguments)
        raise BayestomError(
            "spread must be a positive number, the scale of a half-normal prior, or a plain NumPyro "
            f"distribution of one positive number, such as dist.Exponential(2.0), not {prior!r}."
        )

    def distribution(self) -> Any:
        return getattr(dist, self.family)(**dict(self.arguments), validate_args=False)

    def draw_logs(self, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        """Draws of the log spread."""
        blocks = rng.integers(2**31, size=-(-int(np.prod(shape)) // _BLOCK))
        with jax.enable_x64(True):
            return np.log(np.resize([_draw_spreads(self, seed) for seed in blocks], shape))


@partial(jax.jit, static_argnums=0, compiler_options=SELDOM_RUN)
def _draw_spreads(prior: SpreadPrior, seed: int) -> jax.Array:
    return prior.distribution().sample(jax.random.key(seed), (_BLOCK,))

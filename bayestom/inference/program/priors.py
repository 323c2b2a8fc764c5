"""A model's continuous parameters, read from its `parameters()`. A prior may depend on the earlier ones."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from itertools import compress
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.interpreters.partial_eval import dce_jaxpr
from numpyro.distributions import constraints
from numpyro.distributions.transforms import biject_to

from bayestom.core.errors import BayestomError, ModelError, unknown
from bayestom.inference.program.sites import SiteReader
from bayestom.inference.program.usercode import Signature, quickly_compiled, user_code

Params = Mapping[str, Any]
Choose = Callable[[str, Any], Any]

_DRAWS_FOR_MEDIAN = 4001


class _Run(SiteReader):
    """One run of `parameters()`, in which `choose(name, prior)` gives each sampled value."""

    def __init__(self, parameters: Callable[[], Any], choose: Choose) -> None:
        super().__init__()
        self.choose = choose
        self.priors: dict[str, Any] = {}
        self.values: dict[str, Any] = {}
        self.derived: dict[str, Any] = {}
        with self, numpyro.validation_enabled(False):
            Signature("parameters").call(parameters)

    def _check_new(self, name: str) -> None:
        if name in self.priors or name in self.derived:
            raise ModelError(f"two parameters are named {name!r}.")

    def computed(self, name: str, value: Any) -> Any:
        self._check_new(name)
        self.derived[name] = value
        return value

    def sampled(self, name: str, distribution: Any) -> Any:
        self._check_new(name)
        if distribution.support.is_discrete:
            raise ModelError(
                f"parameter {name!r} is discrete. Make it a hidden variable, sampled in start()."
            )
        self.priors[name], self.values[name] = distribution, self.choose(name, distribution)
        return self.values[name]


class Priors:
    """The joint prior. Parameter values hold the sampled sites; `with_derived` adds the computed ones.

    Attributes:
        shapes: Each parameter's shape, in order.
        dependent: The parameters whose prior depends on another.
        derived: The sites that `parameters()` computes.
        derived_shapes: The shapes of those that are JAX arrays.
        free_sizes: How many unconstrained numbers each parameter takes.
    """

    def __init__(self, parameters: Callable[[], Any] | None) -> None:
        self._parameters = parameters or _no_parameters
        with user_code(self._parameters):
            first = self._run_at(0.5)
            self.shapes = {name: prior.shape() for name, prior in first.priors.items()}
            self.dependent = self._find_dependent()
            self._free_shapes = {
                name: biject_to(prior.support).inverse_shape(prior.shape())
                for name, prior in first.priors.items()
            }
        self.free_sizes = {name: math.prod(shape) for name, shape in self._free_shapes.items()}
        self._example, self.derived = first.priors, tuple(first.derived)
        self.derived_shapes = {
            name: value.shape for name, value in first.derived.items() if isinstance(value, jax.Array)
        }
        self._medians: dict[str, np.ndarray] = {}

    def _run_at(self, value: Any) -> _Run:
        return _Run(self._parameters, lambda _name, prior: jnp.full(prior.shape(), value))

    def _find_dependent(self) -> list[str]:
        """Under `vmap`, whatever is computed from an earlier parameter is a tracer."""
        names = []

        def note(value: Any) -> None:
            for name, prior in self._run_at(value).priors.items():
                if any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(prior)):
                    names.append(name)

        jax.vmap(note)(np.array([0.5]))
        return names

    def _run_with(self, params: Params) -> _Run:
        return _Run(self._parameters, lambda name, _prior: jnp.asarray(params[name]))

    def with_derived(self, params: Params) -> dict[str, Any]:
        """The parameters, and the sites that `parameters()` computes from them."""
        return {**params, **self._run_with(params).derived} if self.derived else dict(params)

    @cached_property
    def parents(self) -> dict[str, set[str]]:
        """For each computed array and each dependent prior, the sampled parameters that enter it."""
        example = {name: np.ones(shape) for name, shape in self.shapes.items()}

        def leaves(name: str, params: Params) -> list[Any]:
            run = self._run_with(params)
            return jax.tree.leaves((run.priors | run.derived)[name])

        def parents_of(name: str) -> set[str]:
            with jax.enable_x64(True):
                jaxpr = jax.make_jaxpr(partial(leaves, name))(example).jaxpr
            return set(compress(sorted(example), dce_jaxpr(jaxpr, [True] * len(jaxpr.outvars))[1]))

        return {name: parents_of(name) for name in (*self.dependent, *self.derived_shapes)}

    @cached_property
    def distributions(self) -> dict[str, Any]:
        """Each prior, given the default values of the parameters that it depends on."""
        if not self.dependent:
            return self._example
        defaults = self.settings({})
        with jax.enable_x64(True):
            return self._run_with(defaults).priors

    def check_names(self, names: Iterable[str]) -> None:
        """Refuse a name that is not that of a sampled parameter."""
        for name in names:
            if name in self.derived:
                sampled = ", ".join(self.shapes)
                raise BayestomError(f"parameters() computes {name}. Name one that it samples: {sampled}.")
            if name not in self.shapes:
                raise BayestomError(unknown("parameter", name, self.shapes))

    def settings(self, params: Params) -> dict[str, np.ndarray]:
        """Check the given values. Each other parameter takes its prior median, given the earlier ones."""
        self.check_names(params)

        def choose(name: str, prior: Any) -> np.ndarray:
            return _checked(name, params[name], prior) if name in params else self._median(name, prior)

        with jax.enable_x64(True):
            if not self.dependent:
                return {name: choose(name, prior) for name, prior in self._example.items()}
            run = _Run(self._parameters, lambda name, prior: jnp.asarray(choose(name, prior)))
        return {name: np.asarray(value) for name, value in run.values.items()}

    def _median(self, name: str, prior: Any) -> np.ndarray:
        if name in self.dependent or name not in self._medians:
            draws = np.asarray(_draw(name, prior, self._key(name, seed=0), (_DRAWS_FOR_MEDIAN,)), float)
            if np.isnan(draws).any():
                raise ModelError(f"the prior of {name!r} gives NaN. Check its arguments in parameters().")
            self._medians[name] = _central(draws, prior.support)
        return self._medians[name]

    def _key(self, name: str, seed: int) -> jax.Array:
        return jax.random.split(jax.random.key(seed), len(self.shapes))[list(self.shapes).index(name)]

    def sample(self, count: int, seed: int) -> dict[str, np.ndarray]:
        """Draws from the joint prior, each with a leading axis of length `count`."""

        def complete(index: jax.Array, drawn: Params) -> dict[str, jax.Array]:
            def choose(name: str, prior: Any) -> jax.Array:
                if name in drawn:
                    return drawn[name]
                return _draw(name, prior, jax.random.fold_in(self._key(name, seed), index), ())

            return _Run(self._parameters, choose).values

        with jax.enable_x64(True):
            draws = {
                name: _draw(name, prior, self._key(name, seed), (count,))
                for name, prior in self._example.items()
                if name not in self.dependent
            }
            if self.dependent:
                draws = quickly_compiled(jax.vmap(complete))(jnp.arange(count), draws)
            return {name: np.asarray(draws[name], float) for name in self.shapes}

    def from_free(self, free: jax.Array) -> tuple[dict[str, jax.Array], jax.Array]:
        """The parameters at a point of the flat, unconstrained space, and that point's log prior density."""
        ends = dict(zip(self.shapes, np.cumsum(list(self.free_sizes.values())), strict=True))
        log_densities = []

        def choose(name: str, prior: Any) -> jax.Array:
            part = free[ends[name] - self.free_sizes[name] : ends[name]].reshape(self._free_shapes[name])
            transform = biject_to(prior.support)
            value = transform(part)
            log_densities.append(
                prior.log_prob(value).sum() + transform.log_abs_det_jacobian(part, value).sum()
            )
            return value

        return _Run(self._parameters, choose).values, sum(log_densities, jnp.zeros(()))

    def to_free(self, params: Params) -> np.ndarray:
        """The inverse of `from_free`. Leading axes of the values are kept."""
        if not self.shapes:
            return np.zeros(0)

        def one(values: Params) -> jax.Array:
            priors = self._run_with(values).priors.items()
            return jnp.concatenate([biject_to(prior.support).inv(values[n]).ravel() for n, prior in priors])

        values = {name: np.asarray(params[name], float) for name in self.shapes}
        batch = np.broadcast_shapes(*(v.shape[: v.ndim - len(self.shapes[n])] for n, v in values.items()))
        flat = {
            name: np.broadcast_to(values[name], batch + shape).reshape(-1, *shape)
            for name, shape in self.shapes.items()
        }
        with jax.enable_x64(True):
            return np.array(jax.vmap(one)(flat)).reshape(*batch, -1)


def _no_parameters() -> None:
    """A model need have none."""


def _draw(name: str, prior: Any, key: jax.Array, shape: tuple[int, ...]) -> jax.Array:
    base = prior
    while isinstance(base, dist.Independent | dist.ExpandedDistribution):
        base = base.base_dist
    if isinstance(base, dist.ImproperUniform | dist.MaskedDistribution):
        raise ModelError(
            f"the prior of {name!r} is improper or masked, so it has no draws and no default value. "
            "Give it a proper prior in parameters(), such as a wide Normal, or set its value."
        )
    is_traced, is_numpyros = isinstance(key, jax.core.Tracer), type(base).__module__.startswith("numpyro.")
    return _sample_once(prior, key, shape) if is_numpyros and not is_traced else prior.sample(key, shape)


@partial(quickly_compiled, static_argnames="shape")
def _sample_once(prior: Any, key: jax.Array, shape: tuple[int, ...]) -> jax.Array:
    return prior.sample(key, shape)


def _central(draws: np.ndarray, support: Any) -> np.ndarray:
    """The median of each element, put back on the support if the elements constrain each other."""
    median, base = np.median(draws, axis=0), support
    while isinstance(base, constraints.independent):
        base = base.base_constraint
    if isinstance(base, type(constraints.simplex)):
        return median / median.sum(-1, keepdims=True)
    if base.event_dim == 0:
        return median
    transform = biject_to(support)
    return np.asarray(transform(jnp.median(transform.inv(draws), axis=0)))


def _checked(name: str, value: Any, prior: Any) -> np.ndarray:
    try:
        numbers = np.broadcast_to(np.asarray(value, dtype=float), prior.shape())
    except (TypeError, ValueError) as error:
        raise BayestomError(f"{name} must be numbers of shape {prior.shape()}, not {value!r}.") from error
    # A bound is allowed, such as the weight of zero that turns a part of a model off.
    nudge = np.maximum(np.abs(np.spacing(numbers)), np.finfo(float).tiny)
    inside = np.any([prior.support(numbers + side * nudge) for side in (0, 1, -1)], axis=0)
    if not (np.isfinite(numbers).all() and inside.all()):
        raise BayestomError(f"{name} = {value} is outside its prior's support, {prior.support}.")
    return numbers

"""A hidden process with inputs, written as NumPyro functions about one step."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.core.errors import ModelError, TooLargeError, check_choice
from bayestom.inference.program.priors import Params, Priors
from bayestom.inference.program.process import Process, State
from bayestom.inference.program.usercode import user_code
from bayestom.inference.program.variables import (
    MAX_CELLS,
    Domain,
    count,
    discrete,
    domains,
    flatten,
    grid,
    sizes,
    unflatten,
)
from bayestom.inference.tables import Tables, mix_lapse


class Model:
    """A partner, or any hidden process, as up to three NumPyro functions. See docs/models.md.

    Each function gets its values as attributes. A discrete variable is an index, or a bool if its labels
    are `(False, True)`.

    Args:
        hidden: Each hidden variable's labels, or `float`. One that `step` samples or sets changes over
            time; the others are static. A discrete one that `start` leaves alone has a uniform prior.
        observed: Each observed variable's labels, or `float`.
        step: `step(hidden, inputs, params)` samples the observed and the changing variables.
        start: `start(hidden, params)` samples the first hidden state, and may set the carry.
        inputs: What is known at each step, such as our action: labels, or `float`.
        parameters: `parameters()` samples the continuous parameters from their priors.
        carry: The first value of each piece of computed state. `step` reads it as `hidden.NAME`, and sets
            it with `numpyro.deterministic`.
        per_subject: The hidden variables and carry that last across a subject's episodes.
        when_missing: What becomes of the carry on a row that lacks a value that it is computed from.
            With "sum", each possible value is followed. With "hold", the carry stays as it was.

    Attributes:
        hidden, observed, all_inputs: Each variable's labels, or `float`.
        static, changing: The two kinds of discrete hidden variable.
        given: The hidden variables that `start` does not sample.
        inputs: The inputs that `step` reads; only these are tabulated.
        process, prior: The traced functions, for the filters.
    """

    def __init__(
        self,
        *,
        hidden: Mapping[str, Domain] | None = None,
        observed: Mapping[str, Domain],
        step: Callable[..., Any],
        start: Callable[..., Any] | None = None,
        inputs: Mapping[str, Domain] | None = None,
        parameters: Callable[[], Any] | None = None,
        carry: Mapping[str, Any] | None = None,
        per_subject: Sequence[str] = (),
        when_missing: str = "sum",
    ) -> None:
        check_choice("when_missing", when_missing, ("sum", "hold"))
        self.hidden, self.observed = domains(hidden or {}), domains(observed)
        self.all_inputs, self.when_missing = domains(inputs or {}), when_missing
        self.parameters, self.prior = parameters, Priors(parameters)
        self.process = Process(
            self.hidden, self.observed, self.all_inputs, carry or {}, start, step, self.prior
        )
        self.carry, self.given = self.process.carry, self.process.uniform
        self.per_subject = self.process.lasting(per_subject)
        traced, finite = self.process.step, discrete(self.hidden)
        self.changing = {name: labels for name, labels in finite.items() if name in traced.sites}
        self.static = {name: labels for name, labels in finite.items() if name not in traced.sites}
        self.inputs = traced.reads[1]
        self._kinds = {name: labels for name, labels in self.static.items() if name in traced.reads[0]}

    def sample_start(self, key: jax.Array, params: Params, kept: Mapping[str, Any] | None = None) -> State:
        """Draw a first state: every hidden variable and the carry. It is pure JAX.

        Args:
            kept: A state of the same subject's last episode, whose `per_subject` values stay.
        """
        lasting = {name: value for name, value in (kept or {}).items() if name in self.per_subject}
        return self.process.run_start(params, {}, lasting, key)[0]

    def sample_step(
        self, key: jax.Array, state: Mapping[str, Any], inputs: Mapping[str, Any], params: Params
    ) -> tuple[State, dict[str, jax.Array]]:
        """Draw the next state and the observed values, as indices or floats. It is pure JAX."""
        stepped = self.process.run_step(state, inputs, params, {}, {}, key)
        return stepped.state, stepped.observed

    @property
    def priors(self) -> dict[str, Any]:
        """Each parameter's prior, given the default values of any parameters that it depends on."""
        return self.prior.distributions

    def settings(self, params: Params | None = None) -> dict[str, np.ndarray]:
        """Check the given parameter values, and give the others their prior medians."""
        return self.prior.settings(params or {})

    def sample_parameters(self, count: int, *, seed: int) -> dict[str, np.ndarray]:
        """Draws from the priors, each with a leading axis of length `count`."""
        return self.prior.sample(count, seed)

    @property
    def free_sizes(self) -> dict[str, int]:
        """How many unconstrained numbers each parameter takes."""
        return self.prior.free_sizes

    def free_to_params(self, free: jax.Array) -> tuple[dict[str, jax.Array], jax.Array]:
        """The parameters at a point of the flat, unconstrained space, and that point's log prior density."""
        return self.prior.from_free(free)

    def constrain(self, free: np.ndarray) -> dict[str, np.ndarray]:
        """The parameters at a point of the unconstrained space."""
        with jax.enable_x64(True):
            values = self.free_to_params(jnp.asarray(free))[0]
        return {name: np.asarray(value) for name, value in values.items()}

    def unconstrain(self, params: Params) -> np.ndarray:
        """The inverse of `constrain`. Leading axes of the values are kept."""
        return self.prior.to_free(params)

    @property
    def finite(self) -> bool:
        """Whether tables can hold the model."""
        return self.why_not_finite is None

    @property
    def why_not_finite(self) -> str | None:
        """A clause for an error message, or `None` if the model is finite."""
        if self._continuous_part:
            return self._continuous_part
        cells = count(self.inputs) * count(self.observed) * count(self._kinds) * count(self.changing) ** 2
        cells = max(cells, count(self.hidden))
        if cells > MAX_CELLS:
            return f"its table would have {cells:,} cells, past the limit of {MAX_CELLS:,}"
        return None

    @cached_property
    def _continuous_part(self) -> str | None:
        groups = {"hidden variable": self.hidden, "observed variable": self.observed, "input": self.inputs}
        sites = [*self.process.start.sites.items(), *self.process.step.sites.items()]
        clauses = [f"it has the carry {name!r}" for name in self.carry]
        for kind, group in groups.items():
            clauses += [f"its {kind} {name!r} is continuous" for name in group if group[name] is float]
        clauses += [f"its site {name!r} is not one finite choice" for name, size in sites if size is None]
        return clauses[0] if clauses else None

    @cached_property
    def kind(self) -> np.ndarray:
        """For each static state, its index among the combinations that `step` tells apart."""
        states = np.arange(count(self.static))
        return (flatten(self._kinds, unflatten(self.static, states)) + 0 * states).astype(np.int32)

    def initial(self, params: Params) -> jax.Array:
        """A finite model's prior `[static, changing]`; differentiable in `params`."""
        variables = self.static | self.changing

        def cell(*at: jax.Array) -> jax.Array:
            values = dict(zip(variables, at, strict=True))
            chosen = {name: index for name, index in values.items() if name not in self.given}
            return self.process.start.probability([values], chosen, params)

        return grid(cell, sizes(variables)).reshape(len(self.kind), -1) / count(self.given)

    def matrix(self, params: Params, situation: Any, observation: Any) -> jax.Array:
        """P(next, observation | now) as `[kind, now, next]` in one situation; differentiable in `params`.

        `situation` flattens the inputs, and `observation` the observed variables, the last one fastest.
        """
        inputs, before = unflatten(self.inputs, situation), self._kinds | self.changing

        def cell(*at: jax.Array) -> jax.Array:
            now = dict(zip(before, at, strict=False))
            following = dict(zip(self.changing, at[len(before) :], strict=True))
            chosen = following | unflatten(self.observed, observation)
            return self.process.step.probability([now, inputs], chosen, params)

        states = count(self.changing)
        return grid(cell, sizes(before) + sizes(self.changing)).reshape(-1, states, states)

    def _by_observation(self, params: Params, situation: jax.Array) -> jax.Array:
        """`matrix` as `[situation, observation, kind, now, next]`."""
        outcomes = [count(self.observed)]
        return jax.vmap(lambda at: grid(lambda seen: self.matrix(params, at, seen), outcomes))(situation)

    def _both_arrays(self, params: Params, situation: jax.Array) -> tuple[jax.Array, jax.Array]:
        return self.initial(params), self._by_observation(params, situation)

    @cached_property
    def _arrays(self) -> Callable[[Params], tuple[jax.Array, jax.Array]]:
        return jax.jit(lambda params: self._both_arrays(params, jnp.arange(count(self.inputs))))

    @cached_property
    def _rows(self) -> Callable[..., tuple[jax.Array, jax.Array]]:
        return jax.jit(jax.vmap(self._both_arrays, (0, None), (0, 2)))

    def rows(
        self, params: Params, situation: np.ndarray, observation: np.ndarray, lapse: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """For a batch of parameters: `initial[batch, ...]` and matrices `[row, batch, kind, now, next]`."""
        distinct, row = np.unique(situation, return_inverse=True)
        room = max(8, 2 ** math.ceil(math.log2(max(len(distinct), 1))))  # few shapes, so few compilations
        with jax.enable_x64(True):
            initial, kernel = map(np.asarray, self._rows(dict(params), np.resize(distinct, room)))
        by_observation = kernel.reshape(*kernel.shape[:2], -1, *kernel.shape[-2:])[row]
        return initial, mix_lapse(by_observation, observation, lapse).reshape(len(row), *kernel.shape[2:])

    def tabulate(self, params: Params | None = None) -> Tables:
        """A finite model's checked tables at `params`; a parameter left out takes its prior median."""
        if not self.finite:
            raise (ModelError if self._continuous_part else TooLargeError)(
                f"tables cannot hold this model, since {self.why_not_finite}. Planners need tables; "
                "infer and simulate take any model, and fit takes any without sampled continuous state."
            )
        values, start, step = self.settings(params), self.process.start, self.process.step
        with user_code(step.function):
            initial, kernel = (np.asarray(array) for array in self._arrays(values))
        variables = self.static | self.changing
        axes = [list(variables).index(name) for name in self.given]
        by_given = np.moveaxis(initial.reshape(sizes(variables)), axes, range(len(axes)))
        start.check(by_given * count(self.given), [self.given], values)
        step.check(kernel.transpose(2, 3, 0, 1, 4), [self._kinds | self.changing, self.inputs], values)
        return Tables(
            self.static,
            self.changing,
            self.inputs,
            self.observed,
            initial=np.maximum(initial, 0) / initial.sum(),
            kernel=np.maximum(kernel, 0) / kernel.sum(axis=(1, 4), keepdims=True),
            kind=self.kind,
            all_inputs=discrete(self.all_inputs),
        )

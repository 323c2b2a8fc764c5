"""A model's `start` and `step`, checked against its variables and run on one state at a time."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.core.errors import ModelError, unknown
from bayestom.inference.program.function import Named, Parents, Program
from bayestom.inference.program.indexing import check_indexing
from bayestom.inference.program.mistakes import check_mistakes
from bayestom.inference.program.priors import Priors
from bayestom.inference.program.sites import Site
from bayestom.inference.program.usercode import Signature
from bayestom.inference.program.variables import Variables, discrete

State = dict[str, jax.Array]

_START = Signature("start", ("hidden", "params"))
_STEP = Signature("step", ("hidden", "inputs", "params"))


class Stepped(NamedTuple):
    """The state after a step, what was observed, and the log probability of the sites that were fixed."""

    state: State
    observed: dict[str, jax.Array]
    log_prob: jax.Array


class Process:
    """The two functions as programs. A state holds every hidden variable and the carry.

    Attributes:
        start, step: The traced functions.
        variables: The hidden variables, then the carry as `float`.
        carry: The carry's declared first values.
        uniform: The discrete hidden variables that `start` leaves to a uniform prior.
    """

    def __init__(
        self,
        hidden: Variables,
        observed: Variables,
        inputs: Variables,
        carry: Named,
        start: Callable[..., Any] | None,
        step: Callable[..., Any],
        priors: Priors,
    ) -> None:
        self.observed, self.carry = observed, _numbers(carry)
        self.variables: Variables = hidden | dict.fromkeys(self.carry, float)
        if len(self.variables | observed) < len(hidden) + len(self.carry) + len(observed) or not observed:
            raise ModelError(
                "a model needs an observed variable, and different names for hidden, observed and carry."
            )
        self._trace_with_floats(start or _no_start, step, inputs, priors)
        self.uniform = {name: v for name, v in discrete(hidden).items() if name not in self.start.sites}
        self._check_sites()
        self._check_shapes()
        for program in (self.start, self.step):
            check_mistakes(program)
            check_indexing(program)

    def _trace_with_floats(self, *functions: Any) -> None:
        """An array such as `[0, 0]` is carried as floats, unless the functions need whole numbers.

        JAX would round whatever `.at[...]` stores in an array of whole numbers.
        """
        arrays = [name for name, value in self.carry.items() if value.ndim and value.dtype.kind == "i"]
        for name in arrays:
            before = self.carry
            self.carry = before | {name: before[name].astype(float)}
            try:
                with warnings.catch_warnings(action="ignore"):  # about the arrays that are still to come
                    self._trace(*functions)
            except ModelError:
                self.carry = before
        self._trace(*functions)

    def _trace(
        self, start: Callable[..., Any], step: Callable[..., Any], inputs: Variables, priors: Priors
    ) -> None:
        """A carry declared with whole numbers becomes a float as soon as either function sets it to one."""
        params = {name: np.full(shape, 0.5) for name, shape in priors.shapes.items()}
        state, derive = {"hidden variable": self.variables}, priors.with_derived
        self.start = Program(start, _START, state, self.variables, params, self.carry, derive)
        self._examples = {
            name: np.zeros(self.start.shapes[name].shape)
            for name, labels in self.variables.items()
            if labels is float and name in self.start.shapes
        } | self.carry
        outputs = self.variables | self.observed
        self.step = Program(step, _STEP, state | {"input": inputs}, outputs, params, self._examples, derive)
        promoted = {
            name: value.astype(wider)
            for name, value in self.carry.items()
            if (wider := self._widest_type(name)) != value.dtype
        }
        if promoted:
            self.carry |= promoted
            self._trace(start, step, inputs, priors)

    def _widest_type(self, name: str) -> np.dtype:
        types = [program.shapes[name].dtype for program in (self.start, self.step) if name in program.shapes]
        return np.result_type(self.carry[name].dtype, *types)

    def _check_sites(self) -> None:
        for name, labels in self.observed.items():
            if name not in self.step.sites:
                raise ModelError(f"step() never samples the observed site {name!r}.")
            if labels is float and (name not in self.step.sampled or self.step.shapes[name].shape):
                raise ModelError(f"step() must sample {name!r} as one number, from a density such as Normal.")
        for name in self.carry:
            if name in self.start.sampled + self.step.sampled:
                raise ModelError(f"the carry {name!r} is sampled. Declare it as a hidden variable instead.")
            if name not in self.start.sites | self.step.sites:
                raise ModelError(
                    f"the carry {name!r} is never set. Call numpyro.deterministic({name!r}, ...)."
                )
        for name in self.variables.keys() - self.carry.keys() - self.uniform.keys():
            if name not in self.start.sites:
                raise ModelError(f"{name!r} is a float, so start() must give it its first value.")
            if name in self.start.reads[0]:
                raise ModelError(
                    f"start() reads hidden.{name}, which it samples. Use what numpyro.sample returns."
                )

    def _check_shapes(self) -> None:
        for name, example in self._examples.items():
            for program in (self.start, self.step):
                if name in program.shapes and program.shapes[name].shape not in ((), example.shape):
                    raise ModelError(
                        f"{name!r} starts with the shape {example.shape}, "
                        f"but is set to the shape {program.shapes[name].shape}."
                    )

    def lasting(self, names: Sequence[str]) -> tuple[str, ...]:
        """Check that these variables can keep their values while `start` draws the others afresh."""
        names = tuple(dict.fromkeys([names] if isinstance(names, str) else names))
        for name in names:
            if name not in self.variables:
                raise ModelError(f"in per_subject: {unknown('hidden variable', name, self.variables)}")
        fresh = [name for name in self.variables if name not in names]
        for name in names:
            causes = self._start_causes(name, names)
            for other in fresh:
                if other in causes or causes & self._start_causes(other, names):
                    raise ModelError(
                        f"{name!r} lasts across episodes, but in start() it depends on {other!r}, which does "
                        f"not, or shares a site with it. Sample {name!r} first, "
                        f"or add {other!r} to per_subject."
                    )
        return names

    def _start_causes(self, name: str, lasting: Sequence[str]) -> set[str]:
        """The sites and uniform variables on which a first value depends, except by way of `lasting`."""
        parents = self.start_parents.get(name, Parents([set()], set()))
        direct = (parents.sites | (parents.arguments[0] - self.carry.keys())) - set(lasting)
        return direct.union(*(self._start_causes(parent, lasting) for parent in direct))

    @cached_property
    def start_parents(self) -> dict[str, Parents]:
        return self.start.parents(cut=discrete(self.variables))

    @cached_property
    def step_parents(self) -> dict[str, Parents]:
        return self.step.parents(cut=self.observed)

    @property
    def continuous_shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: self._examples[name].shape for name in self.variables if name in self._examples}

    def _as_state(self, values: Named) -> State:
        """The values in the types and shapes that every state has."""
        state = {}
        for name, labels in self.variables.items():
            example = self._examples[name] if labels is float else np.zeros((), int)
            kind = {"f": float, "b": bool}.get(example.dtype.kind, int)
            state[name] = jnp.broadcast_to(jnp.asarray(values[name]).astype(kind), example.shape)
        return state

    def run_start(
        self, params: Named, fixed: Named, kept: Named, key: jax.Array | None = None
    ) -> tuple[State, jax.Array]:
        """A first state, and the log probability of its `fixed` values given the `kept` ones.

        What is in neither is drawn with `key`.
        """
        values = {name: jnp.asarray(value) for name, value in {**self.carry, **fixed, **kept}.items()}
        for name, labels in self.uniform.items():
            if name not in values and key is not None:
                key, own = jax.random.split(key)
                values[name] = jax.random.randint(own, (), 0, len(labels))
        readable = {name: values[name] for name in self.start.reads[0]}
        sites = self.start.run([readable], params, {**fixed, **kept}, key=key)
        uniform = [len(labels) for name, labels in self.uniform.items() if name in fixed and name not in kept]
        log_prob = _log_prob({name: site for name, site in sites.items() if name not in kept}, fixed, {})
        state = self._as_state(values | {name: site.value for name, site in sites.items()})
        return state, log_prob - math.log(math.prod(uniform))

    def run_step(
        self,
        state: Named,
        inputs: Named,
        params: Named,
        fixed: Named,
        missing: Named,
        key: jax.Array | None = None,
    ) -> Stepped:
        """One step, in which the `fixed` sites keep their values unless they are flagged as `missing`."""
        given = [self._as_state(state), {name: jnp.asarray(inputs[name]) for name in self.step.reads[1]}]
        sites = self.step.run(given, params, fixed, missing, key)
        values = {name: site.value for name, site in sites.items()}
        observed = {
            name: values[name].astype(float if labels is float else int)
            for name, labels in self.observed.items()
        }
        return Stepped(self._as_state({**state, **values}), observed, _log_prob(sites, fixed, missing))


def _log_prob(sites: Mapping[str, Site], fixed: Named, missing: Named) -> jax.Array:
    """The sum over the fixed sites that are not missing. It is NaN if any finite site is no distribution."""
    total = jnp.zeros(())
    for name, site in sites.items():
        if name in fixed:
            term = jnp.where(missing[name], 0.0, site.log_prob) if name in missing else site.log_prob
        else:
            term = site.fault
        total = jnp.where(total == -jnp.inf, total, total + term)  # what follows the impossible is no fault
    return total


def _numbers(carry: Named) -> dict[str, np.ndarray]:
    """The carry's first values as float64, int64 or bool arrays."""
    if not isinstance(carry, Mapping):
        raise ModelError(f"carry must be a dict from name to first value, not {carry!r}.")
    arrays = {name: np.asarray(value) for name, value in carry.items()}
    for name, value in arrays.items():
        if value.dtype.kind not in "fiub":
            raise ModelError(f"the carry {name!r} needs its first value, such as 0.0 or jnp.zeros(2).")
    return {name: v.astype({"f": float, "b": bool}.get(v.dtype.kind, int)) for name, v in arrays.items()}


def _no_start(_hidden: Any, _params: Any) -> None:
    """Every hidden variable starts uniform."""

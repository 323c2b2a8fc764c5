"""A quick likelihood for models whose state follows from the data, whatever the parameters are.

A strategy's memory is such a state. Its path is worked out once for each static state. The likelihood then
needs no scan: it is a sum over the distinct *cases* of state, inputs and observation, times their counts.
"""

from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax.interpreters.partial_eval import dce_jaxpr

from bayestom.inference.data import Data, is_missing
from bayestom.inference.fitting.compiling import OFTEN_RUN, SELDOM_RUN
from bayestom.inference.fitting.counts import Counts, count_cases, data_summary
from bayestom.inference.fitting.padding import pad_rows
from bayestom.inference.fitting.priors import Arrays, of_groups
from bayestom.inference.fitting.scanned import leaves
from bayestom.inference.model import Model
from bayestom.inference.program.variables import count, grid, sizes, unflatten
from bayestom.inference.scan.belief import log_sum
from bayestom.inference.scan.lanes import unit_row_starts
from bayestom.inference.scan.structure import structure_of

_MAX_NUMBERS = 20_000_000  # in all the paths together
_FEWEST_CASES, _MOST_CASES_TO_MERGE = 8, 4096


class Row(NamedTuple):
    """One row or many. `missing` flags the gaps of those observed variables that have any."""

    inputs: dict[str, Any]
    observed: dict[str, Any]
    missing: dict[str, Any]


def _zeros(names: Any) -> dict[str, int]:
    return dict.fromkeys(names, 0)


def _first_state(model: Model, params: Any, sites: Any, static: Any, kept: Any) -> Arrays:
    return model.process.run_start(params, unflatten(model.static, static) | sites, kept)[0]


def _next_state(model: Model, params: Any, sites: Any, state: Arrays, row: Row) -> Arrays:
    return model.process.run_step(state, row.inputs, params, row.observed | sites, {}).state


def _any_params(model: Model) -> dict[str, np.ndarray]:
    return {name: np.ones(shape) for name, shape in model.prior.shapes.items()}


@lru_cache(maxsize=64)
def _follows_from_data(model: Model) -> bool:
    """Whether the flow of data leads from no parameter and no unobserved choice to the changing state."""
    process, structure = model.process, structure_of(model)
    if model.changing.keys() & {*process.start.sampled, *process.step.sampled, *process.uniform}:
        return False
    if model.per_subject and model.static.keys() - set(model.per_subject):
        return False

    def states(unknown: Any, static: jax.Array, state: Arrays, row: Row) -> list[Arrays]:
        params, start_sites, step_sites = unknown
        first = _first_state(model, params, start_sites, static, {})
        return [first, _next_state(model, params, step_sites, state, row)]

    unknown = _any_params(model), _zeros(structure.start_sites), _zeros(structure.step_sites)
    inputs, observed = (
        {name: 0.0 if labels is float else 0 for name, labels in variables.items()}
        for variables in (model.inputs, model.observed)
    )
    with jax.enable_x64(True):
        state = jax.eval_shape(partial(_first_state, model), *unknown[:2], 0, {})
        jaxpr = jax.make_jaxpr(states)(unknown, 0, state, Row(inputs, observed, {})).jaxpr
    used = dce_jaxpr(jaxpr, [True] * len(jaxpr.outvars))[1]
    return not any(used[: len(jax.tree.leaves(unknown))])


def can_unroll(model: Model, data: Data) -> bool:
    """Whether `unroll` applies. A gap is allowed in an observed variable on which nothing else depends."""
    state_size = 1 + sum(int(np.prod(shape)) for shape in model.process.continuous_shapes.values())
    if data.num_rows * count(model.static) * state_size > _MAX_NUMBERS:
        return False
    needed = [data.inputs[name] for name in model.inputs]
    needed += [data.observed[name] for name in model.observed if name not in leaves(model)]
    return not any(is_missing(column).any() for column in needed) and _follows_from_data(model)


@partial(jax.jit, static_argnums=0, compiler_options=OFTEN_RUN)
def _paths(model: Model, rows: Row, opens_episode: jax.Array, opens_unit: jax.Array) -> Arrays:
    """The state before each row, `[row, static, ...]`."""
    structure, params = structure_of(model), _any_params(model)
    first = partial(_first_state, model, params, _zeros(structure.start_sites))

    def path(static: jax.Array) -> Arrays:
        fresh = first(static, {})

        def step(state: Arrays, at: tuple[Row, jax.Array, jax.Array]) -> tuple[Arrays, Arrays]:
            row, new_episode, new_unit = at
            again = first(static, {name: state[name] for name in model.per_subject})
            state = jax.tree.map(partial(jnp.where, new_episode), again, state)
            state = jax.tree.map(partial(jnp.where, new_unit), fresh, state)
            return _next_state(model, params, _zeros(structure.step_sites), state, row), state

        return jax.lax.scan(step, fresh, (rows, opens_episode, opens_unit))[1]

    return jax.vmap(path, out_axes=1)(jnp.arange(count(model.static)))


def _log_case(model: Model, params: Arrays, state: Arrays, row: Row) -> jax.Array:
    sites = structure_of(model).step_sites

    def given(*at: jax.Array) -> jax.Array:
        fixed = row.observed | dict(zip(sites, at, strict=True))
        return model.process.run_step(state, row.inputs, params, fixed, row.missing).log_prob

    return log_sum(grid(given, list(sites.values())).ravel(), (0,))[0]


@partial(jax.jit, static_argnums=0, compiler_options=SELDOM_RUN)
def _what_matters(model: Model, states: Arrays, rows: Row) -> list[jax.Array]:
    """For each case, all that its likelihood needs of it, such as the move that it calls for."""
    return jax.vmap(partial(data_summary, partial(_log_case, model), _any_params(model)))(states, rows)


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class UnrolledLikelihood:
    """Cases, and how often each occurs for each static state and unit.

    Attributes:
        states, rows, case_group: Each case.
        counts: Its totals are numbered `static * units + unit`.
        unit_group: The group of each unit's first episode.
    """

    model: Model = field(metadata={"static": True})
    states: Arrays
    rows: Row
    case_group: np.ndarray
    counts: Counts
    unit_group: np.ndarray

    def _log_case(self, params: Arrays, state: Arrays, row: Row, group: Any) -> jax.Array:
        return _log_case(self.model, of_groups(params, group), state, row)

    def _log_start(self, params: Arrays, group: Any) -> jax.Array:
        static, sites = self.model.static, structure_of(self.model).start_sites

        def given(*at: jax.Array) -> jax.Array:
            fixed = dict(zip([*static, *sites], at, strict=True))
            return self.model.process.run_start(of_groups(params, group), fixed, {})[1]

        return log_sum(grid(given, [*sizes(static), *sites.values()]).reshape(count(static), -1), (1,))[:, 0]

    def _log_joint(self, params: Arrays) -> jax.Array:
        """log P(static state, the unit's rows), `[static, unit]`."""
        by_case = jax.vmap(partial(self._log_case, params))(self.states, self.rows, self.case_group)
        log_start = jax.vmap(partial(self._log_start, params), out_axes=1)(self.unit_group)
        return log_start + self.counts.totals(by_case, log_start.size).reshape(log_start.shape)

    def pointwise(self, params: Arrays) -> jax.Array:
        return log_sum(self._log_joint(params), (0,))[0]

    def total(self, params: Arrays) -> jax.Array:
        return self.pointwise(params).sum()

    def types(self, params: Arrays) -> Arrays:
        static = self.model.static
        joint = jax.nn.softmax(self._log_joint(params).T).reshape(-1, *sizes(static))
        axes = range(1, joint.ndim)
        return {
            name: joint.sum([a for a in axes if a != own]) for own, name in zip(axes, static, strict=True)
        }


def _distinct(arrays: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number among the distinct rows of these arrays, and where each first occurs."""
    numbers = np.zeros(len(arrays[0]), np.int64)
    for array in arrays:
        for column in array.reshape(len(array), -1).T:
            codes, values = pd.factorize(column, use_na_sentinel=False)
            numbers = pd.factorize(numbers * len(values) + codes)[0]
    return numbers, np.unique(numbers, return_index=True)[1]


def _kinds(model: Model, states: dict[str, np.ndarray], rows: Row) -> np.ndarray:
    """A number for each case. Those with one number have one likelihood, whatever the parameters are."""
    case, first = _distinct(jax.tree.leaves((states, rows)))
    if not _FEWEST_CASES < len(first) <= _MOST_CASES_TO_MERGE:
        return case
    distinct = jax.tree.map(lambda column: pad_rows(column[first], least=256), (states, rows))
    with jax.enable_x64(True):
        values = [np.asarray(value)[: len(first)] for value in _what_matters(model, *distinct)]
    return _distinct([np.zeros(len(first)), *values])[0][case]


def unroll(model: Model, data: Data, group: np.ndarray) -> UnrolledLikelihood:
    """The likelihood of data for which `can_unroll` holds. `group` is each episode's."""
    gaps = {name: is_missing(data.observed[name]) for name in model.observed}
    rows = Row(
        {name: data.inputs[name] for name in model.inputs},
        {name: np.where(gaps[name], 0, data.observed[name]) for name in model.observed},
        {name: flags for name, flags in gaps.items() if flags.any()},
    )
    unit_starts, statics, index = unit_row_starts(model, data), count(model.static), np.arange(data.num_rows)
    opens = np.isin(index, data.episode_starts), np.isin(index, unit_starts)
    with jax.enable_x64(True):
        paths = _paths(model, *jax.tree.map(partial(pad_rows, least=256), (rows, *opens)))
    states = {name: np.asarray(path)[index].reshape(-1, *path.shape[2:]) for name, path in paths.items()}
    cases = states, jax.tree.map(lambda column: np.repeat(column, statics), rows)
    row_group = group[data.episode_of_row]
    case_group = np.repeat(row_group, statics)
    case, first = _distinct([_kinds(model, *cases), case_group])

    units = len(unit_starts) - 1
    total_of = np.arange(statics) * units + np.repeat(np.arange(units), np.diff(unit_starts))[:, None]
    states, rows, case_group = jax.tree.map(
        lambda column: pad_rows(column[first], least=_FEWEST_CASES), (*cases, case_group)
    )
    counts = count_cases(case, total_of.ravel(), len(case_group), statics * units)
    return UnrolledLikelihood(model, states, rows, case_group, counts, row_group[unit_starts[:-1]])

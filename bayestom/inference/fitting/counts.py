"""Reducing rows to counts of cases: which cases are alike, and sums over the counts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import ClosedJaxpr, Literal, jaxpr_as_fun

from bayestom.inference.fitting.padding import padded_size

_MOST_DENSE_CASES, _MOST_DENSE_CELLS = 32, 1_000_000


def data_summary(function: Callable[..., jax.Array], params: Any, *data: Any) -> list[jax.Array]:
    """The values that `function(params, *data)` computes from the data alone, and then needs.

    Data with equal summaries give equal results for all parameter values.
    """
    traced = jax.make_jaxpr(function)(params, *data)
    jaxpr, split = traced.jaxpr, len(jax.tree.leaves(params))
    of_params, of_data, needed = (
        set(jaxpr.invars[:split]),
        set(jaxpr.invars[split:]),
        _variables(jaxpr.outvars),
    )
    for equation in jaxpr.eqns:
        operands = _variables(equation.invars)
        if of_params.intersection(operands):
            of_params.update(equation.outvars)
            needed += operands
        elif of_data.intersection(operands):
            of_data.update(equation.outvars)
    summary = jaxpr.replace(outvars=[variable for variable in needed if variable in of_data])
    return jaxpr_as_fun(ClosedJaxpr(summary, traced.consts))(*jax.tree.leaves((params, data)))


def _variables(operands: Sequence[Any]) -> list[Any]:
    return [operand for operand in operands if not isinstance(operand, Literal)]


class DenseCounts(NamedTuple):
    """`times[case, total]`. For few cases, this is much quicker than a gather and a scatter."""

    times: np.ndarray

    def totals(self, by_case: jax.Array, _size: int) -> jax.Array:
        return jnp.where(self.times > 0, self.times * by_case[:, None], 0.0).sum(axis=0)


class SparseCounts(NamedTuple):
    """Each entry's case, its count and the total that it adds to. Padding adds to a total past the last."""

    case: np.ndarray
    times: np.ndarray
    total: np.ndarray

    def totals(self, by_case: jax.Array, size: int) -> jax.Array:
        return jax.ops.segment_sum(self.times * by_case[self.case], self.total, size, indices_are_sorted=True)


Counts = DenseCounts | SparseCounts


def count_cases(case: np.ndarray, total: np.ndarray, cases: int, totals: int) -> Counts:
    """How often each case adds to each total."""
    if cases <= _MOST_DENSE_CASES and cases * totals <= _MOST_DENSE_CELLS:
        times = np.bincount(case * totals + total, minlength=cases * totals)
        return DenseCounts(times.reshape(cases, totals).astype(float))
    entries, times = np.unique(total * cases + case, return_counts=True)
    padding = 0, padded_size(len(entries)) - len(entries)
    return SparseCounts(
        np.pad(entries % cases, padding),
        np.pad(times, padding, constant_values=1).astype(float),
        np.pad(entries // cases, padding, constant_values=totals),
    )

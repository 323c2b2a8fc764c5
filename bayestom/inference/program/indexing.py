"""Finding an index past the end of an array, which JAX would clamp or drop without a word.

The function is run on its cells twice. In the second run, each such operation gives a spoiled result. If
that changes a site, the model is refused. A read that `jnp.where` then discards changes nothing, and passes.
"""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import ClosedJaxpr, JaxprEqn, Literal

from bayestom.core.errors import ModelError
from bayestom.inference.program.function import Program
from bayestom.inference.program.usercode import quickly_compiled, user_code
from bayestom.inference.program.variables import discrete

_MOST_CELLS = 8192  # a larger function is tried on this many random cells
_CALLS = {"jit": "jaxpr", "pjit": "jaxpr", "custom_jvp_call": "call_jaxpr", "custom_vjp_call": "call_jaxpr"}


def check_indexing(program: Program) -> None:
    """Try the discrete variables' values, with the continuous ones at their example values."""
    given, params = program.example
    read = [
        (at, name, labels)
        for at, group in enumerate(program.reads)
        for name, labels in discrete(group).items()
    ]
    sites = {name: size for name in program.sampled if (size := program.sites[name])}
    shape = [len(labels) for _, _, labels in read] + list(sites.values())

    def results(cell: jax.Array) -> list[jax.Array]:
        arguments = jax.tree.map(jnp.asarray, given)
        for (at, name, _), index in zip(read, cell, strict=False):
            arguments[at][name] = index
        fixed = dict(zip(sites, cell[len(read) :], strict=True))
        run = program.run(arguments, jax.tree.map(jnp.asarray, params), fixed)
        possible = math.prod((run[name].probs[fixed[name]] != 0 for name in sites), start=jnp.array(True))
        return [possible, *(site.summary for site in run.values())]

    if not shape or not program.sites:
        return
    with user_code(program.function):
        cells = _cells(shape)
        traced = jax.make_jaxpr(results)(cells[0])
        overruns = quickly_compiled(jax.vmap(lambda cell: _run(traced, [cell], False)[1]))
        if not _indexes(traced) or not np.any(np.asarray(overruns(cells))):
            return
        both = jax.vmap(lambda cell: [_run(traced, [cell], spoil)[0] for spoil in (False, True)])
        plain, spoiled = quickly_compiled(both)(cells)
        for site, first, second in zip(program.sites, plain[1:], spoiled[1:], strict=True):
            same = np.isclose(first, second, equal_nan=True).reshape(len(cells), -1).all(axis=1)
            if (faulty := np.asarray(plain[0], bool) & ~same).any():
                values = [f"{n}={v[i]}" for (_, n, v), i in zip(read, cells[faulty.argmax()], strict=False)]
                raise ModelError(
                    f"site {site!r} depends on an index past the end of an array"
                    f"{' when ' if values else ''}{', '.join(values)}. "
                    "A variable is given as its index from 0. "
                    "Give the array an entry for each value, or bound the index with jnp.minimum."
                )


def _cells(shape: Sequence[int]) -> np.ndarray:
    if math.prod(shape) <= _MOST_CELLS:
        return np.indices(shape).reshape(len(shape), -1).T
    return np.random.default_rng(0).integers(shape, size=(_MOST_CELLS, len(shape)))


def _is_indexing(equation: JaxprEqn) -> bool:
    name = equation.primitive.name
    asked_to_clip = equation.params.get("mode") == jax.lax.GatherScatterMode.CLIP
    return (name in ("gather", "dynamic_slice") or name.startswith("scatter")) and not asked_to_clip


def _indexes(traced: ClosedJaxpr) -> bool:
    calls = [eq.params[_CALLS[eq.primitive.name]] for eq in traced.eqns if eq.primitive.name in _CALLS]
    return any(map(_is_indexing, traced.eqns)) or any(map(_indexes, calls))


def _run(traced: ClosedJaxpr, arguments: Sequence[Any], spoil: bool) -> tuple[list[Any], Any]:
    """Evaluate a traced function. Returns its results, and whether any index was past an end."""
    jaxpr, overran = traced.jaxpr, jnp.array(False)
    values = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*traced.consts, *arguments], strict=True))

    def read(variables: Sequence[Any]) -> list[Any]:
        return [variable.val if isinstance(variable, Literal) else values[variable] for variable in variables]

    for equation in jaxpr.eqns:
        operands, primitive = read(equation.invars), equation.primitive
        if primitive.name in _CALLS:
            results, inner = _run(equation.params[_CALLS[primitive.name]], operands, spoil)
            overran |= inner
        else:
            results = primitive.bind(*operands, **equation.params)
            results = results if primitive.multiple_results else [results]
        if _is_indexing(equation):
            outside = _is_outside(equation, operands)
            overran |= outside
            results = [jnp.where(outside, _spoiled(results[0]), results[0])] if spoil else results
        values.update(zip(equation.outvars, results, strict=True))
    return read(jaxpr.outvars), overran


def _is_outside(equation: JaxprEqn, operands: Sequence[Any]) -> jax.Array:
    shape, numbers = np.shape(operands[0]), equation.params.get("dimension_numbers")
    last = np.subtract(shape, equation.params.get("slice_sizes", 1))
    if numbers is None:
        starts = jnp.stack([jnp.asarray(start, int) for start in operands[1:]])
    else:
        axes = (
            numbers.start_index_map
            if equation.primitive.name == "gather"
            else numbers.scatter_dims_to_operand_dims
        )
        starts, last = operands[1], last[list(axes)]
    return jnp.any((starts < 0) | (starts > last))


def _spoiled(value: jax.Array) -> jax.Array:
    """Another value. Its elements move unequally, since a softmax would not notice a common shift."""
    if value.dtype == bool:
        return ~value
    return value + jnp.arange(1, value.size + 1).reshape(value.shape).astype(value.dtype)

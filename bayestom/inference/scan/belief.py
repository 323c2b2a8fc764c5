"""What the exact scan and the particle filter share: a weighted set of states, and its arithmetic."""

from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp

from bayestom.inference.model import Model
from bayestom.inference.program.priors import Params
from bayestom.inference.program.process import State
from bayestom.inference.scan.lanes import Row
from bayestom.inference.scan.structure import structure_of


class Weighted(NamedTuple):
    """States along one leading axis, with their normalised log weights."""

    log_weights: jax.Array
    states: State


class Method(Protocol):
    """A way to filter, as pure functions of a belief of its own form."""

    def begin(self, row: Row, params: Params, last: Any = None) -> Any:
        """The belief before an episode. `last` is the belief after the same subject's last episode."""

    def advance(self, belief: Any, row: Row, params: Params) -> tuple[Any, jax.Array]:
        """The belief after a row, and log P(row | the belief before it)."""

    def weighted(self, belief: Any) -> Weighted:
        """The belief as weighted states."""


def log_sum(log_values: jax.Array, axes: tuple[int, ...]) -> jax.Array:
    """log(sum(exp(values))), keeping the axes. Where all are -inf, the gradient is zero and not NaN."""
    if all(log_values.shape[axis] == 1 for axis in axes):
        return log_values
    top = finite_or_zero(jax.lax.stop_gradient(log_values.max(axes, keepdims=True)))
    return safe_log(jnp.exp(log_values - top).sum(axes, keepdims=True)) + top


def safe_log(values: jax.Array) -> jax.Array:
    return jnp.where(values == 0, -jnp.inf, jnp.log(jnp.where(values == 0, 1.0, values)))


def finite_or_zero(values: jax.Array) -> jax.Array:
    return jnp.where(jnp.isfinite(values), values, 0.0)


def weigh(log_weights: jax.Array, log_likelihood: jax.Array) -> jax.Array:
    """Their sum. What a state that is already ruled out computes, even NaN, does not matter."""
    return jnp.where(log_weights == -jnp.inf, -jnp.inf, log_weights + log_likelihood)


def normalise(log_weights: jax.Array) -> tuple[jax.Array, jax.Array]:
    """The normalised log weights, and the log of their sum."""
    log_total = log_sum(log_weights, tuple(range(log_weights.ndim))).reshape(())
    if log_weights.size == 1:  # spares the gradient a term that is zero
        return jnp.where(log_weights == -jnp.inf, -jnp.inf, 0.0), log_total
    return log_weights - finite_or_zero(log_total), log_total


def hold_still(model: Model, row: Row, before: State, after: State) -> State:
    """`after`, except for a carry that is held still because the row lacks what it is computed from."""
    if model.when_missing != "hold":
        return after
    held = dict(after)
    for name, (observed, inputs) in structure_of(model).followed_from.items():
        for column in [row.observed[n] for n in sorted(observed)] + [row.inputs[n] for n in sorted(inputs)]:
            if column.missing is not None:
                held[name] = jnp.where(column.missing, before[name], held[name])
    return held


def log_lapse_share(model: Model, row: Row) -> jax.Array:
    """The log probability of a row's recorded discrete values, if they are uniform noise."""
    total = jnp.zeros(())
    for name, column in row.observed.items():
        if model.observed[name] is not float:
            missing = False if column.missing is None else column.missing
            total -= jnp.where(missing, 0.0, jnp.log(len(model.observed[name])))
    return total

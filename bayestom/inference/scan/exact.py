"""The exact filter without tables. It is differentiable in the parameters.

A *hypothesis* is a branch and a value of each of the `Structure.origins`. Given it, the carry is known, so
the belief is one carry for each hypothesis and a log weight for each hypothesis and summed state.
"""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.inference.model import Model
from bayestom.inference.program.priors import Params
from bayestom.inference.program.process import State
from bayestom.inference.program.variables import count, flatten, grid, sizes, unflatten
from bayestom.inference.scan.belief import (
    Weighted,
    finite_or_zero,
    hold_still,
    log_lapse_share,
    log_sum,
    normalise,
    safe_log,
    weigh,
)
from bayestom.inference.scan.lanes import Column, Row
from bayestom.inference.scan.structure import structure_of


class Hypotheses(NamedTuple):
    """`log_weights[hypothesis, summed state]`, and each hypothesis's value of all that is not summed."""

    log_weights: jax.Array
    known: State


class ExactScan:
    """The `Method` that sums over every hidden state and every gap."""

    def __init__(self, model: Model, branches: int, lapse: float) -> None:
        self.model, self.structure = model, structure_of(model)
        self.branches, self.lapse = branches, lapse
        self.branch, self.origin = np.divmod(
            np.arange(branches * count(self.structure.origins)), count(self.structure.origins)
        )

    def _known(self, states: State, axes: int) -> State:
        """What is not summed is the same along the `axes` that follow the hypothesis."""
        first = (slice(None), *[0] * axes)
        return {name: value[first] for name, value in states.items() if name not in self.structure.summed}

    def begin(self, row: Row, params: Params, last: Hypotheses | None = None) -> Hypotheses:
        structure = self.structure
        lasting = () if last is None else self.model.per_subject

        def cell(origin: jax.Array, known: State, *at: jax.Array) -> tuple[State, jax.Array]:
            fixed = dict(zip([*structure.summed, *structure.start_sites], at, strict=True))
            kept = {name: (fixed | known)[name] for name in lasting}
            return self.model.process.run_start(params, fixed | unflatten(structure.origins, origin), kept)

        shape = [*sizes(structure.summed), *structure.start_sites.values()]
        each = jax.vmap(lambda origin, known: grid(lambda *at: cell(origin, known, *at), shape))
        states, log_probs = each(self.origin, {} if last is None else last.known)
        log_weights = log_sum(log_probs.reshape(len(self.origin), count(structure.summed), -1), (2,))[..., 0]
        if last is not None:
            log_weights = weigh(self._remembered(last), log_weights)
        if self.branches > 1 and (last is None or not structure.followed_lasts):
            log_weights += jnp.where(self.branch < row.branches, -jnp.log(row.branches), -jnp.inf)[:, None]
        return Hypotheses(log_weights, self._known(states, len(shape)))

    def _remembered(self, last: Hypotheses) -> jax.Array:
        """The log weights with all that does not last summed out."""
        variables = self.structure.origins | self.structure.summed
        lasts = [self.structure.followed_lasts, *(name in self.model.per_subject for name in variables)]
        joint = last.log_weights.reshape(self.branches, *sizes(variables))
        marginal = log_sum(joint, tuple(axis for axis, stays in enumerate(lasts) if not stays))
        return jnp.broadcast_to(marginal, joint.shape).reshape(last.log_weights.shape)

    def _open(self, columns: dict[str, Column], variables: dict, lapse: float) -> dict[str, int]:
        """The discrete variables whose values a step has to go through, and their sizes."""
        return {
            name: len(variables[name])
            for name, column in columns.items()
            if variables[name] is not float
            and column.stride is None
            and (lapse or column.missing is not None)
        }

    def advance(self, belief: Hypotheses, row: Row, params: Params) -> tuple[Hypotheses, jax.Array]:
        model, summed, sites = self.model, self.structure.summed, self.structure.step_sites
        open_observed = self._open(row.observed, model.observed, self.lapse)
        open_inputs = self._open(row.inputs, model.inputs, 0.0)
        gaps = {
            n: c.missing
            for n, c in row.observed.items()
            if model.observed[n] is float and c.missing is not None
        }

        def cell(branch: jax.Array, known: State, *at: jax.Array) -> tuple[State, jax.Array]:
            indices = iter(at)
            now, fixed, observed_shift, input_shift = (
                {name: next(indices) for name in group}
                for group in (summed, sites, open_observed, open_inputs)
            )
            observed, agrees, log_ways = _fill(row.observed, model.observed, branch, observed_shift)
            inputs, inputs_agree, _ = _fill(row.inputs, model.inputs, branch, input_shift)
            stepped = model.process.run_step(known | now, inputs, params, fixed | observed, gaps)
            log_record = jnp.where(inputs_agree, self._log_record(row, agrees) + log_ways, -jnp.inf)
            for name, size in open_inputs.items():
                log_record -= row.inputs[name].missing * math.log(size)
            return hold_still(model, row, known, stepped.state), weigh(log_record, stepped.log_prob)

        shape = [*sizes(summed), *sites.values(), *open_observed.values(), *open_inputs.values()]
        each = jax.vmap(lambda branch, known: grid(lambda *at: cell(branch, known, *at), shape))
        states, log_probs = each(self.branch, belief.known)
        log_joint = weigh(belief.log_weights[..., None], log_probs.reshape(*belief.log_weights.shape, -1))
        log_weights, log_predictive = normalise(self._by_next_state(log_joint, states))
        return Hypotheses(log_weights, self._known(states, len(shape))), log_predictive

    def _log_record(self, row: Row, agrees: jax.Array) -> jax.Array:
        """log P(the recorded values | the true ones)."""
        if not self.lapse:
            return jnp.where(agrees, 0.0, -jnp.inf)
        return jnp.log((1 - self.lapse) * agrees + self.lapse * jnp.exp(log_lapse_share(self.model, row)))

    def _by_next_state(self, log_joint: jax.Array, states: State) -> jax.Array:
        """Sum `[hypothesis, now, outcome]` into `[hypothesis, next]`."""
        summed, (hypotheses, size, _) = self.structure.summed, log_joint.shape
        if summed.keys() <= self.structure.step_sites.keys():  # then an outcome begins with the next state
            return log_sum(log_joint.reshape(hypotheses, size, size, -1), (1, 3)).reshape(hypotheses, size)
        following = jnp.clip(flatten(summed, states).reshape(hypotheses, -1), 0, size - 1)
        target, values = (following + size * jnp.arange(hypotheses)[:, None]).ravel(), log_joint.ravel()
        top = finite_or_zero(jax.ops.segment_max(jax.lax.stop_gradient(values), target, hypotheses * size))
        total = jax.ops.segment_sum(jnp.exp(values - top[target]), target, hypotheses * size)
        return (safe_log(total) + top).reshape(hypotheses, size)

    def weighted(self, belief: Hypotheses) -> Weighted:
        hypothesis, state = np.divmod(np.arange(belief.log_weights.size), belief.log_weights.shape[1])
        known = {name: value[hypothesis] for name, value in belief.known.items()}
        summed = {name: jnp.asarray(v) for name, v in unflatten(self.structure.summed, state).items()}
        return Weighted(belief.log_weights.ravel(), known | summed)


def _fill(
    columns: dict[str, Column], variables: dict, branch: jax.Array, shifts: State
) -> tuple[State, jax.Array, jax.Array]:
    """A row's values in one cell, with each gap filled from the branch or by a shift.

    A shift of zero gives the recorded value, so the first cell always holds the right carry.

    Returns:
        The values, whether they agree with the record, and the log of the number of branches that
        shared their weight until this row.
    """
    values, agrees, log_ways = {}, jnp.array(True), jnp.zeros(())
    for name, (value, missing, stride) in columns.items():
        if stride is not None:
            value = jnp.where(missing, branch // stride % len(variables[name]), value)
            log_ways += missing * math.log(len(variables[name]))
        elif name in shifts:
            value = (value + shifts[name]) % len(variables[name])
            agrees &= (shifts[name] == 0) | (False if missing is None else missing)
        values[name] = value
    return values, agrees, log_ways

"""Passes over laid-out data, as compiled JAX functions. Call them inside `jax.enable_x64(True)`.

Each parameter has a leading axis: of length one if all episodes share it, or else with an entry for each
episode. Results have a leading axis of the data's rows. The data is an argument, so other data of the same
shapes compiles nothing.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from bayestom.inference.model import Model
from bayestom.inference.program.priors import Params
from bayestom.inference.program.variables import discrete
from bayestom.inference.scan.belief import Method, Weighted
from bayestom.inference.scan.exact import ExactScan
from bayestom.inference.scan.lanes import SAME_EPISODE, Block, Lanes, Row
from bayestom.inference.scan.particles import ParticleScan, draw_inputs
from bayestom.inference.scan.structure import structure_of

_CELLS_AT_ONCE = 2_000_000
_ROWS_AT_ONCE, _FEWEST_LANES = 65_536, 64  # more rows outgrow the processor's cache, and cost twice as much


class Record(NamedTuple):
    """What happened at one row: the beliefs before and after it, and log P(row | the belief before)."""

    row: Row
    params: Params
    before: Any
    after: Any
    log_predictive: jax.Array


class Summary(NamedTuple):
    """The belief after each row, given its unit's rows so far. The fields of `Filtered`, as a JAX tree."""

    marginals: dict[str, Any]
    means: dict[str, Any]
    sds: dict[str, Any]
    log_predictive: Any
    ess: Any


def _scan_lane(
    model: Model, method: Method, block: Block, params: Params, report: Callable[[Record], Any], rows: Row
) -> Any:
    def own(row: Row) -> Params:
        return {name: value[0] if len(value) == 1 else value[row.episode] for name, value in params.items()}

    def step(belief: Any, row: Row) -> tuple[Any, Any]:
        before, values = belief, first_params
        if block.restarts:
            values = own(row)
            before = _cross_boundary(model, method, belief, row, values)
        after, log_predictive = method.advance(before, row, values)
        record = report(Record(row, values, before, after, log_predictive))
        if block.padded:  # padding repeats the last step exactly, so it cannot put a NaN in the gradient
            after = jax.tree.map(partial(jnp.where, row.goes_on), after, belief)
        return after, record

    first = jax.tree.map(lambda column: column[0], rows)
    first_params = own(first)
    return jax.lax.scan(step, method.begin(first, first_params), rows)[1]


def _cross_boundary(model: Model, method: Method, belief: Any, row: Row, params: Params) -> Any:
    stay, afresh = (lambda: belief), (lambda: method.begin(row, params))
    if not model.per_subject:
        return jax.lax.cond(row.boundary == SAME_EPISODE, stay, afresh)
    choices = [stay, lambda: method.begin(row, params, belief), afresh]
    return jax.lax.switch(row.boundary, choices)


def _by_row(lanes: Lanes, results: list[Any]) -> Any:
    def join(*parts: jax.Array) -> jax.Array:
        joined = jnp.concatenate([part.reshape(-1, *part.shape[2:]) for part in parts])
        in_order = len(parts) == 1 and len(joined) == len(lanes.position)
        return joined if in_order else joined[lanes.position]

    return jax.tree.map(join, *results)


def _scan_exactly(model: Model, lanes: Lanes, params: Params, report: Callable[[Method, Record], Any]) -> Any:
    results = []
    for block in lanes.blocks:
        method = ExactScan(model, block.branches, lanes.lapse)
        lane = partial(_scan_lane, model, method, block, params, partial(report, method))
        at_once = max(1, _CELLS_AT_ONCE // (block.branches * structure_of(model).cells))
        at_once = min(at_once, max(_FEWEST_LANES, _ROWS_AT_ONCE // block.rows.index.shape[1]))
        if at_once >= len(block.rows.index):
            results.append(jax.vmap(lane)(block.rows))
        else:
            results.append(jax.lax.map(lane, block.rows, batch_size=at_once))
    return _by_row(lanes, results)


def _summarise(model: Model, weighted: Weighted, log_predictive: jax.Array, ess: Any) -> Summary:
    weights, marginals, means, sds = jnp.exp(weighted.log_weights), {}, {}, {}
    for name, labels in model.process.variables.items():
        values = weighted.states[name]
        if labels is float:
            values = jnp.where(weights > 0, jnp.moveaxis(values, 0, -1), 0.0)
            means[name] = values @ weights
            sds[name] = jnp.sqrt((values - means[name][..., None]) ** 2 @ weights)
        else:
            marginals[name] = jax.ops.segment_sum(weights, values, len(labels))
    return Summary(marginals, means, sds, log_predictive, jnp.asarray(ess, float))


@partial(jax.jit, static_argnames="model")
def log_predictive(model: Model, lanes: Lanes, params: Params) -> jax.Array:
    """log P(row | its unit's earlier rows), exactly. It is differentiable in `params`."""
    return _scan_exactly(model, lanes, params, lambda _method, record: record.log_predictive)


@partial(jax.jit, static_argnames="model")
def exact_summary(model: Model, lanes: Lanes, params: Params) -> Summary:
    """The exact belief after each row. At a unit's last row, it is the posterior of the static variables."""

    def report(method: Method, record: Record) -> Summary:
        return _summarise(model, method.weighted(record.after), record.log_predictive, jnp.nan)

    return _scan_exactly(model, lanes, params, report)


@partial(jax.jit, static_argnames="model")
def predictive_draws(model: Model, lanes: Lanes, params: Params, key: jax.Array) -> dict[str, jax.Array]:
    """For each row, a draw of the observed variables given its inputs and its unit's earlier rows."""

    def report(method: Method, record: Record) -> dict[str, jax.Array]:
        keys = jax.random.split(jax.random.fold_in(key, record.row.index), 4 + len(model.observed))
        log_weights, states = method.weighted(record.before)
        chosen = jax.random.categorical(keys[0], log_weights)
        state = {name: values[chosen] for name, values in states.items()}
        observed = model.sample_step(keys[1], state, draw_inputs(model, record.row, keys[2]), record.params)[
            1
        ]
        if lanes.lapse:
            lapsed = jax.random.bernoulli(keys[3], lanes.lapse)
            for own, (name, labels) in zip(keys[4:], discrete(model.observed).items(), strict=False):
                observed[name] = jnp.where(
                    lapsed, jax.random.randint(own, (), 0, len(labels)), observed[name]
                )
        return observed

    return _scan_exactly(model, lanes, params, report)


@partial(jax.jit, static_argnames=("model", "num_particles"))
def particle_summary(
    model: Model, lanes: Lanes, params: Params, num_particles: int, key: jax.Array
) -> Summary:
    """The particles' belief after each row, for lanes without branches."""
    method, (block,) = ParticleScan(model, num_particles, lanes.lapse, key), lanes.blocks

    def report(record: Record) -> Summary:
        ess = method.effective_size(record.after)
        return _summarise(model, method.weighted(record.after), record.log_predictive, ess)

    return _by_row(
        lanes, [jax.lax.map(partial(_scan_lane, model, method, block, params, report), block.rows)]
    )

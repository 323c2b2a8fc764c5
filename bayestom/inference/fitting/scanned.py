"""The likelihood by the exact scan, which takes any model that can be fitted."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_derivatives import SymbolicZero

from bayestom.inference.data import Data, is_missing
from bayestom.inference.fitting.priors import Arrays, of_groups
from bayestom.inference.model import Model
from bayestom.inference.scan.checks import exact_lanes
from bayestom.inference.scan.lanes import Lanes, unit_row_starts
from bayestom.inference.scan.passes import exact_summary, log_predictive, predictive_draws

_MOST_DIRECTIONS = 6  # past this many numbers in the parameters, reverse-mode differentiation is quicker


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class ScannedLikelihood:
    """Get one from `scan_data`.

    Attributes:
        forward_mode: Whether `total` carries its derivatives along the scan, and so stores nothing for a
            backward pass. That needs few parameters, and one group for each unit.
        group, unit_group: The group of each episode, and of each unit's first.
    """

    model: Model = field(metadata={"static": True})
    forward_mode: bool = field(metadata={"static": True})
    lanes: Lanes
    group: np.ndarray
    unit_group: np.ndarray
    unit_of_row: np.ndarray
    last_rows: np.ndarray

    def _by_episode(self, params: Arrays) -> Arrays:
        return {name: value if len(value) == 1 else value[self.group] for name, value in params.items()}

    def pointwise(self, params: Arrays) -> jax.Array:
        rows = log_predictive(self.model, self.lanes, self._by_episode(params))
        return jax.ops.segment_sum(rows, self.unit_of_row, len(self.last_rows), indices_are_sorted=True)

    def total(self, params: Arrays) -> jax.Array:
        return _total_in_forward_mode(self, params) if self.forward_mode else self.pointwise(params).sum()

    def types(self, params: Arrays) -> Arrays:
        model = self.model
        marginals = exact_summary(model, self.lanes, self._by_episode(params)).marginals
        kept = [name for name in model.static if name in model.per_subject or not model.per_subject]
        return {name: marginals[name][self.last_rows] for name in kept}

    def predict(self, params: Arrays, seed: int) -> Arrays:
        return predictive_draws(self.model, self.lanes, self._by_episode(params), jax.random.key(seed))


@jax.custom_jvp
def _total_in_forward_mode(likelihood: ScannedLikelihood, params: Arrays) -> jax.Array:
    return likelihood.pointwise(params).sum()


def _total_and_change(primals: Any, tangents: Any) -> tuple[jax.Array, jax.Array]:
    """A unit depends only on its own group, so one shift of a parameter in all groups gives every slope."""
    likelihood, params = primals
    moving = {name: change for name, change in tangents[1].items() if not isinstance(change, SymbolicZero)}

    def shifted(shifts: Arrays) -> tuple[jax.Array, jax.Array]:
        values = likelihood.pointwise(params | {name: params[name] + shifts[name] for name in shifts})
        return values, values.sum()

    slopes, total = jax.jacfwd(shifted, has_aux=True)(
        {name: jnp.zeros_like(params[name][0]) for name in moving}
    )
    changes = of_groups(moving, likelihood.unit_group)
    return total, sum(((slopes[name] * changes[name]).sum() for name in moving), jnp.zeros(()))


_total_in_forward_mode.defjvp(_total_and_change, symbolic_zeros=True)


def leaves(model: Model) -> list[str]:
    """The observed variables on which nothing else depends."""
    parents = set().union(*(parent.sites for parent in model.process.step_parents.values()))
    return [name for name in model.observed if name not in parents]


def scan_data(model: Model, data: Data, group: np.ndarray, lapse: float) -> ScannedLikelihood:
    """Lay data out, or say why its likelihood has no exact form. `group` is each episode's."""
    lanes, starts = exact_lanes(model, data, lapse), unit_row_starts(model, data)
    # A continuous variable that was never recorded, such as a reaction time, then costs nothing.
    absent = [n for n in leaves(model) if model.observed[n] is float and is_missing(data.observed[n]).all()]
    blocks = []
    for block in lanes.blocks:
        observed = {name: column for name, column in block.rows.observed.items() if name not in absent}
        blocks.append(replace(block, rows=block.rows._replace(observed=observed)))
    unit_of_row, row_group = (
        np.repeat(np.arange(len(starts) - 1), np.diff(starts)),
        group[data.episode_of_row],
    )
    unit_group = row_group[starts[:-1]]
    directions = sum(math.prod(shape) for shape in model.prior.shapes.values())
    forward_mode = directions <= _MOST_DIRECTIONS and np.array_equal(unit_group[unit_of_row], row_group)
    lanes = replace(lanes, blocks=blocks)
    return ScannedLikelihood(model, forward_mode, lanes, group, unit_group, unit_of_row, starts[1:] - 1)

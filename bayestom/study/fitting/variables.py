"""Draws of a model's parameters as named, labelled variables for ArviZ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bayestom.inference.fitting.design import Design
from bayestom.inference.fitting.diagnostics import COMPUTED, SAMPLE
from bayestom.inference.fitting.sampling import Draws
from bayestom.study.fitting.derived import derive, reported_shapes


@dataclass(frozen=True)
class Dimensions:
    """The names of the dimensions of a fit's parameters.

    Attributes:
        subject: Of the groups' own values, which are named `PARAMETER_{subject}`.
        by: Of the levels, for each parameter that differs by condition.
        axes: Of a vector parameter's own axes; by default `PARAMETER_dim_0` and so on.
    """

    subject: str
    by: Mapping[str, str] = field(default_factory=dict)
    axes: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def axes_of(self, name: str, values: np.ndarray) -> Sequence[str]:
        """The names of a parameter's own axes, given its values `[chain, draw, condition, ...]`."""
        return self.axes.get(name, [f"{name}_dim_{axis}" for axis in range(values.ndim - 3)])


def parameter_variables(design: Design, draws: Draws, names: Dimensions) -> dict[str, Any]:
    """The fitted parameters, and then those that are computed from them, unless their names are taken."""
    fitted = _fitted_variables(design, draws, names)
    taken = {*fitted, *(dim for dims, _ in fitted.values() for dim in dims)}
    derived = _derived_variables(design, draws, names)
    return fitted | {name: variable for name, variable in derived.items() if name not in taken}


def _fitted_variables(design: Design, draws: Draws, names: Dimensions) -> dict[str, Any]:
    """Each fitted parameter and, for one that varies, its spread and each subject's value."""
    variables, axes = {}, {}
    for name in (name for name in design.model.prior.shapes if name in design.level):
        values = draws.typical[name]
        axes[name] = names.axes_of(name, values)
        if name in names.by:
            first_at_level = np.unique(design.level[name], return_index=True)[1]
            variables[name] = (*SAMPLE, names.by[name], *axes[name]), values[:, :, first_at_level]
        else:
            variables[name] = (*SAMPLE, *axes[name]), values[:, :, 0]
    spreads = np.exp(design.log_spread(draws.populations))
    for name, part in design.varying.items():
        spread = spreads[..., part]
        if spread.shape[-1] == 1:
            variables[f"{name}_spread"] = SAMPLE, spread[..., 0]
        else:
            variables[f"{name}_spread"] = (*SAMPLE, f"{name}_spread_dim_0"), spread
        variables[f"{name}_{names.subject}"] = (*SAMPLE, names.subject, *axes[name]), draws.by_group[name]
    return variables


def _derived_variables(design: Design, draws: Draws, names: Dimensions) -> dict[str, Any]:
    """Each computed parameter, by condition and by subject as far as its parents are.

    A combination of levels that does not occur in the log is NaN.
    """
    reported, parents = tuple(reported_shapes(design)), design.model.prior.parents
    varying = tuple(name for name in reported if parents[name] & design.varying.keys())
    typical, own = (
        derive(design.model, reported, draws.typical),
        derive(design.model, varying, draws.by_group),
    )
    variables = {}
    for name in reported:
        values, axes = typical[name], names.axes_of(name, typical[name])
        by = {names.by[parent]: design.level[parent] for parent in names.by if parent in parents[name]}
        levels = [level.max() + 1 for level in by.values()]
        table = np.full((*values.shape[:2], *levels, *values.shape[3:]), np.nan)
        cells: tuple[Any, ...] = (slice(None), slice(None), *by.values())
        table[cells] = values if by else values[:, :, 0]
        variables[name] = (*SAMPLE, *by, *axes), table, {COMPUTED: 1}
        if name in own:
            variables[f"{name}_{names.subject}"] = (*SAMPLE, names.subject, *axes), own[name], {COMPUTED: 1}
    return variables

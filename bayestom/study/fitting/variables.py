"""Draws of a model's parameters as named, labelled variables for ArviZ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bayestom.inference.fitting.design import Design
from bayestom.inference.fitting.diagnostics import SAMPLE
from bayestom.inference.fitting.sampling import Draws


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


def parameter_variables(design: Design, draws: Draws, names: Dimensions) -> dict[str, Any]:
    """Each fitted parameter and, for one that varies, its spread and each subject's value."""
    variables, axes = {}, {}
    for name in (name for name in design.model.prior.shapes if name in design.level):
        values = draws.typical[name]
        axes[name] = names.axes.get(name, [f"{name}_dim_{axis}" for axis in range(values.ndim - 3)])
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

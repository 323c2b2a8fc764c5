"""Faults that only a run over the data shows, named by their row."""

from collections.abc import Callable
from dataclasses import replace

import jax
import numpy as np

from bayestom.core.errors import ModelError
from bayestom.inference.data import Data, RowError, is_missing
from bayestom.inference.model import Model
from bayestom.inference.program.priors import Params
from bayestom.inference.program.usercode import user_code
from bayestom.inference.scan.lanes import Lanes, inexact_rows, lay_out
from bayestom.inference.scan.passes import Summary, exact_summary
from bayestom.inference.scan.structure import structure_of


def exact_lanes(model: Model, data: Data, lapse: float = 0.0, params: Params | None = None) -> Lanes:
    """Lay data out for the exact passes, or say why its likelihood has no exact form.

    If a continuous input has gaps, the data is filtered at `params` to see whether they matter.
    """
    if why := structure_of(model).why_not_exact:
        raise ModelError(
            f"this model has no exact likelihood, since {why}. "
            "infer can filter it with particles, and gives an estimate of its log evidence."
        )
    if fault := inexact_rows(model, data)[1]:
        raise fault
    lanes = lay_out(model, data, lapse)
    if _gapped_inputs(model, data):
        checked_summary(model, data, lanes, model.settings(params), exact_summary)
    return lanes


def _gapped_inputs(model: Model, data: Data) -> list[str]:
    return [n for n, labels in model.inputs.items() if labels is float and is_missing(data.inputs[n]).any()]


def checked_summary(
    model: Model,
    data: Data,
    lanes: Lanes,
    params: Params,
    summarise: Callable[[Model, Lanes, Params], Summary],
) -> Summary:
    """Run a pass, and refuse a NaN, or a result that depends on a missing continuous input."""
    shared = {name: np.asarray(value)[None] for name, value in params.items()}

    def run(lanes: Lanes) -> Summary:
        with user_code(model.process.step.function):
            return jax.tree.map(np.array, summarise(model, lanes, shared))

    summary = run(lanes)
    for name in _gapped_inputs(model, data):
        for probe in _probes(data.inputs[name]):
            _compare(summary, run(_with_filler(lanes, name, probe)), name, data)
    if (faulty := ~(summary.log_predictive < np.inf)).any():
        raise RowError(
            faulty.argmax(),
            "the model gives NaN or an infinite density here. Check that probabilities are not negative "
            "and sum to one, that scales are positive, that a variable with labels is set to an index, "
            "and that no number is at the very edge of its density, as 0 and 1 are for a Beta.",
        )
    return summary


def _probes(column: np.ndarray) -> list[float]:
    """Values to try in an input's gaps: zero, the recorded extremes, and far beyond each of them."""
    present = np.append(column[~is_missing(column)], 0.0)
    low, high = present.min(), present.max()
    reach = 1000 * (1 + high - low)
    return sorted({0.0, low, high, low - reach, high + reach})


def _with_filler(lanes: Lanes, name: str, filler: float) -> Lanes:
    blocks = []
    for block in lanes.blocks:
        column = block.rows.inputs[name]
        if column.missing is not None:
            column = column._replace(value=np.where(column.missing, filler, column.value))
        blocks.append(replace(block, rows=block.rows._replace(inputs=block.rows.inputs | {name: column})))
    return replace(lanes, blocks=blocks)


def _compare(summary: Summary, other: Summary, name: str, data: Data) -> None:
    """Refuse if a probability depends on the filler. A mean that does becomes NaN, in place."""

    def differs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return ~np.isclose(first, second, rtol=1e-12, atol=1e-12, equal_nan=True)

    rows = differs(summary.log_predictive, other.log_predictive)
    for variable, probs in summary.marginals.items():
        rows |= differs(probs, other.marginals[variable]).any(axis=1)
    if rows.any():
        gaps = np.flatnonzero(is_missing(data.inputs[name][: rows.argmax() + 1]))
        raise RowError(
            gaps[-1],
            f"the input {name!r} is missing, and the result depends on it. Fill it in, or declare it as "
            'observed. If only the carry needs it, Model(when_missing="hold") keeps the carry still.',
        )
    for variable, means in summary.means.items():
        unknown = differs(means, other.means[variable])
        means[unknown] = summary.sds[variable][unknown] = np.nan

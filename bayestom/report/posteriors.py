"""Tables and figures of filtered posteriors and of fits."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from bayestom.core.files import PathLike
from bayestom.core.stats import calibration
from bayestom.report.tables import Table

if TYPE_CHECKING:
    from bayestom.study.filtering import Inferred

_SHOWN, _MOST_LABELS = 20, 12


def _final_columns(result: "Inferred") -> tuple[str, dict[str, np.ndarray]]:
    """What to show of each row: the scored variable's probabilities, or else the continuous means."""
    if result.scored is None:
        means = {name: values for name, values in result.means.items() if values.ndim == 1}
        return "Posterior means", means
    labels, probs = result.variables[result.scored], result.marginals[result.scored]
    if len(labels) > _MOST_LABELS:
        likeliest = np.array(list(map(str, labels)))[probs.argmax(axis=1)]
        return f"The likeliest {result.scored}", {result.scored: likeliest, "probability": probs.max(axis=1)}
    return f"P({result.scored})", dict(zip(map(str, labels), probs.T, strict=True))


def inferred_table(result: "Inferred") -> Table:
    """The posterior at the end of the first episodes."""
    log, evidence, (what, shown) = result.log, result.episode_log_evidence, _final_columns(result)
    columns = {} if log.subjects is None else {log.SUBJECT: log.subjects}
    columns |= {"episode": log.episodes, "rows": np.diff(log.starts), "log evidence": evidence}
    last = [values[log.starts[1:] - 1] for values in shown.values()]
    rows = list(zip(*(values[:_SHOWN].tolist() for values in [*columns.values(), *last]), strict=True))
    notes = [
        f"{len(log):,} episodes and {log.starts[-1]:,} rows, with log evidence {evidence.sum():.3f} in all."
    ]
    notes += [
        f"After the last episode, {name} has the mean {means[-1]:.3f}."
        for name, means in result.traits.items()
    ]
    notes += ["--json and --out give every step of every episode."]
    return Table(f"{what} after each episode's last row", [*columns, *shown], rows, notes)


def calibration_plot(result: "Inferred", truth: Mapping[str, np.ndarray], path: PathLike) -> dict[str, float]:
    """Draw how often the top label of each variable in `truth` was right. Returns the calibration errors."""
    from bayestom.report.canvas import canvas, draw_calibration

    curves = {name: calibration(result.marginals[name], labels) for name, labels in truth.items()}
    with canvas(path, size=(5.5, 5)) as (_, axes):
        draw_calibration(axes, curves)
        axes.set_title(f"The filter's calibration on {len(result.log):,} episodes")
    return {name: curve.error for name, curve in curves.items()}

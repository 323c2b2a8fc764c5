"""Tables and figures of filtered posteriors and of fits."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bayestom.core.files import PathLike
from bayestom.core.stats import calibration
from bayestom.inference import diagnostics
from bayestom.report.tables import Table

if TYPE_CHECKING:
    from bayestom.study.filtering import Inferred

_SHOWN, _MOST_LABELS = 20, 12


def _final_columns(result: "Inferred") -> tuple[str, dict[str, np.ndarray]]:
    """What to show of each row: the scored variable's probabilities, or else the continuous variables' means."""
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
    """Draw how often the top label of each variable in `truth` was right, and return the calibration errors."""
    from bayestom.report.canvas import canvas, draw_calibration

    curves = {name: calibration(result.marginals[name], labels) for name, labels in truth.items()}
    with canvas(path, size=(5.5, 5)) as (_, axes):
        draw_calibration(axes, curves)
        axes.set_title(f"The filter's calibration on {len(result.log):,} episodes")
    return {name: curve.error for name, curve in curves.items()}


def fit_table(data: Any) -> Table:
    rows = [
        [
            name,
            row["mean"],
            row["sd"],
            row["low"],
            row["high"],
            row["r_hat"],
            f"{row['ess_bulk']:.0f}",
            f"{row['ess_tail']:.0f}",
        ]
        for name, row in diagnostics.summary(data).items()
    ]
    sizes = data["posterior"].sizes
    note = (
        f"{sizes['chain']} chains of {sizes['draw']} draws, with {diagnostics.divergences(data)} divergences."
    )
    return Table(
        "Posterior",
        ["parameter", "mean", "sd", "2.5%", "97.5%", "R-hat", "bulk ESS", "tail ESS"],
        rows,
        [note],
    )


def draw_ranks(ranks: Mapping[str, Sequence[int]], draws: int, path: PathLike, bins: int = 10) -> None:
    """Histograms of the truth's rank among posterior draws, against the band that a calibrated fit stays in."""
    from scipy.stats import binom

    from bayestom.report.canvas import GREY, canvas

    with canvas(path, 1, len(ranks), size=(3 * len(ranks), 3.3), sharey=True, squeeze=False) as (
        figure,
        (panels,),
    ):
        for axes, (name, values) in zip(panels, ranks.items(), strict=True):
            axes.axhspan(
                *binom.interval(0.99, len(values), 1 / bins), color="0.88", label="99% band of uniform ranks"
            )
            axes.hist(values, np.linspace(0, draws + 1, bins + 1), rwidth=0.85)
            axes.axhline(len(values) / bins, color=GREY, linestyle="--", label="expected")
            axes.set(title=name, xlabel="rank of the true value")
        panels[0].set_ylabel("fits")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)

"""Tables and figures of fits, of their checks, and of comparisons between models."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.stats import binom

from bayestom.core.files import PathLike
from bayestom.core.stats import Estimate
from bayestom.inference.fitting import diagnostics
from bayestom.report.canvas import COLOURS, GREY, canvas, draw_estimates
from bayestom.report.tables import Table

if TYPE_CHECKING:
    from bayestom.study.fitting import ModelComparison, Recovery

_ACROSS = 4  # panels in a row


def fit_table(data: Any) -> Table:
    """Each scalar of a fit's posterior, with its diagnostics."""
    rows = [
        [
            name,
            *(row[key] for key in ("mean", "sd", "low", "high", "r_hat")),
            *(f"{row[key]:.0f}" for key in ("ess_bulk", "ess_tail")),
        ]
        for name, row in diagnostics.summary(data).items()
    ]
    header = ["parameter", "mean", "sd", "2.5%", "97.5%", "R-hat", "bulk ESS", "tail ESS"]
    sizes, diverged = data["posterior"].sizes, diagnostics.divergences(data)
    note = f"{sizes['chain']} chains of {sizes['draw']} draws, with {diverged} divergences."
    return Table("Posterior", header, rows, [note])


@contextmanager
def _panels(path: PathLike | None, count: int) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure with this many panels in rows. The first panel's legend goes below them."""
    rows, columns = -(-count // _ACROSS), min(count, _ACROSS)
    size = max(3.2 * columns, 5), 2.9 * rows + 0.4
    with canvas(path, rows, columns, size=size, squeeze=False) as (figure, grid):
        for unused in grid.flat[count:]:
            unused.remove()
        yield figure, list(grid.flat[:count])
        figure.legend(*grid.flat[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


def draw_recovery(recovery: "Recovery", path: PathLike | None = None) -> Figure:
    """Each parameter's estimates against the true values. Saves the figure if given a path."""
    summary = recovery.summary
    with _panels(path, len(summary)) as (figure, panels):
        for axes, (name, row) in zip(panels, summary.iterrows(), strict=True):
            part = recovery.estimates[recovery.estimates["parameter"] == name]
            axes.vlines(part["true"], part["low"], part["high"], linewidth=1, alpha=0.4)
            axes.plot(part["true"], part["mean"], "o", markersize=3, label="mean and 95% interval")
            corner = (part["true"].mean(),) * 2
            axes.axline(corner, slope=1, color=GREY, linestyle="--", linewidth=1, label="perfect recovery")
            correlation = "" if np.isnan(row["correlation"]) else f"r = {row['correlation']:.2f}, "
            title = f"{name}\n{correlation}{row['coverage']:.0%} of {len(part)} covered"
            axes.set(title=title, xlabel="true", ylabel="estimated")
    return figure


def draw_predictive_check(check: pd.DataFrame, path: PathLike | None = None) -> Figure:
    """A result of `predictive_check`, with a panel for each label. Saves the figure if given a path."""
    parts = check.groupby(["variable", "label"], sort=False)
    with _panels(path, len(parts)) as (figure, panels):
        for axes, ((variable, label), part) in zip(panels, parts, strict=True):
            level = part["level"].tolist()
            axes.vlines(level, part["low"], part["high"], linewidth=6, alpha=0.35, label="95% of predictions")
            axes.plot(level, part["observed"], "o", color=COLOURS[1], markersize=4, label="observed")
            title = f"mean {variable}" if label == "mean" else f"share with {variable} = {label}"
            axes.set(title=title, xlabel=check.attrs.get("by", "level"))
            if isinstance(level[0], str):
                axes.tick_params(axis="x", labelrotation=60)
            axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    return figure


def draw_model_comparison(comparison: "ModelComparison", path: PathLike | None = None) -> Figure:
    """The models' total scores, their shares of the population, and which model each subject follows."""
    table, by_subject = comparison.table, comparison.by_subject
    names, count = [str(name) for name in table.index], len(by_subject)
    gaps = [
        Estimate(gap, gap - 1.96 * error, gap + 1.96 * error, count)
        for gap, error in zip(table["elpd_diff"], table["diff_se"], strict=True)
    ]
    bounds = table[["share", "share_low", "share_high"]].to_numpy()
    shares = [Estimate(share, low, high, count) for share, low, high in bounds]
    with canvas(path, 1, 3, size=(11.5, 1.6 + 0.4 * len(names)), sharey=True) as (figure, panels):
        draw_estimates(panels[0], names, gaps)
        panels[0].set(title="All subjects together", xlabel="elpd less the best model's, 95% interval")
        draw_estimates(panels[1], names, shares)
        panels[1].set(title="Share of the population", xlabel="share, 95% interval", xlim=(0, 1))
        probs = by_subject.to_numpy()
        order = np.lexsort((-probs.max(axis=1), probs.argmax(axis=1)))
        image = panels[2].imshow(probs[order].T, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        panels[2].set(title="Each subject's model", xlabel="subjects, sorted")
        figure.colorbar(image, label="probability")
    return figure


def draw_ranks(ranks: Mapping[str, Sequence[int]], draws: int, path: PathLike, bins: int = 10) -> None:
    """Histograms of the truth's rank among posterior draws, and the band that a calibrated fit stays in."""
    with _panels(path, len(ranks)) as (_, panels):
        for axes, (name, values) in zip(panels, ranks.items(), strict=True):
            band = binom.interval(0.99, len(values), 1 / bins)
            axes.axhspan(*band, color="0.88", label="99% band of uniform ranks")
            axes.hist(values, np.linspace(0, draws + 1, bins + 1).tolist(), rwidth=0.85)
            axes.axhline(len(values) / bins, color=GREY, linestyle="--", label="expected")
            axes.set(title=name, xlabel="rank of the true value", ylabel="fits")

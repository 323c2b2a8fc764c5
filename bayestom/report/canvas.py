"""The one way to draw: a figure in the house style, saved atomically, with no global state touched."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from bayestom.core.errors import check_choice
from bayestom.core.files import PathLike, atomic
from bayestom.core.stats import Calibration, Estimate, rate_interval
from bayestom.report.fonts import fonts_for

# Okabe and Ito's palette, which people with colour-blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "#555555"

_SUFFIXES = [f".{kind}" for kind in FigureCanvasBase.get_supported_filetypes()]
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": mpl.cycler(color=COLOURS),  # type: ignore[attr-defined]
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "font.size": 10,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "text.parse_math": False,  # a user's "$" is text
    "svg.hashsalt": "bayestom",
}


@contextmanager
def canvas(
    path: PathLike | None,
    rows: int = 1,
    columns: int = 1,
    *,
    size: tuple[float, float] = (7, 4),
    **subplots: Any,
) -> Iterator[tuple[Figure, Any]]:
    """Yield a figure and its axes, and save it to `path` (if any) when the block ends."""
    if path is not None:
        check_choice("kind of figure", Path(path).suffix.lower(), _SUFFIXES)
    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=size, layout="constrained")
        yield figure, figure.subplots(rows, columns, **subplots)
        if path is not None:
            with atomic(path) as scratch, fonts_for(figure):
                figure.savefig(scratch, dpi=130)


def error_bars(estimates: Sequence[Estimate]) -> np.ndarray:
    """`[below or above, estimate]`: how far each interval reaches, as Matplotlib's `errorbar` takes it."""
    mean, low, high = np.array([estimate[:3] for estimate in estimates]).T
    return np.nan_to_num(np.maximum([mean - low, high - mean], 0))


def draw_estimates(axes: Axes, labels: Sequence[str], estimates: Sequence[Estimate], **style: Any) -> None:
    """One row for each estimate, top down, with its interval."""
    style = {"fmt": "o", "capsize": 3, **style}
    axes.errorbar(
        [estimate.mean for estimate in estimates], range(len(labels)), xerr=error_bars(estimates), **style
    )
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.grid(axis="x", alpha=0.25)


def draw_calibration(axes: Axes, curves: dict[str, Calibration]) -> None:
    """Reliability curves with 95% binomial intervals, against the diagonal of perfect calibration."""
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1, label="perfect calibration")
    for marker, (label, curve) in zip(MARKERS, curves.items(), strict=False):
        right = np.round(curve.accuracy * curve.count)
        bins = [
            rate_interval(np.arange(count) < hits) for hits, count in zip(right, curve.count, strict=True)
        ]
        axes.errorbar(
            curve.confidence,
            curve.accuracy,
            error_bars(bins),
            marker=marker,
            capsize=2,
            label=f"{label} (error {curve.error:.3f})",
        )
    axes.set(xlabel="probability given to the top hypothesis", ylabel="share of cases where it was right")
    axes.legend(loc="upper left")

"""Tables and figures of training runs, sweeps and the promotion gate."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from bayestom.core.files import PathLike
from bayestom.core.stats import Estimate
from bayestom.report.tables import Table

if TYPE_CHECKING:
    from bayestom.learning import SeedResults, Verdict

COLUMNS = {
    "ToMCoordScore": "ToMCoordScore",
    "ControlScore": "ControlScore",
    "SuccessRate": "success",
    "CollisionRate": "collision",
    "DeadlockRate": "deadlock",
    "IntentionPredictionF1": "F1",
    "StrategySwitchAccuracy": "switch",
    "AverageDelay": "delay",
}


def _columns(results: "SeedResults") -> dict[str, str]:
    """The metrics to show, with their headings."""
    return COLUMNS if "ControlScore" in results.mean else {name: name for name in results.mean}


def _described(results: "SeedResults") -> str:
    return results.name + (f" ({results.episodes:,} episodes)" if results.episodes else "")


def _mean_row(results: "SeedResults") -> list[object]:
    """The means, with intervals on the scores."""
    cells: list[object] = []
    for name in _columns(results):
        value = results.estimates.get(name)
        is_score = name.endswith("Score") or name == "MeanReturn"
        cells.append(None if value is None else value if is_score and np.isfinite(value.mean) else value.mean)
    return cells


def seeds_table(results: "SeedResults", *notes: str) -> Table:
    """A row for each seed, and their mean."""
    rows: list[list[object]] = [
        [seed, *map(metrics.get, _columns(results))] for seed, metrics in results.seeds.items()
    ]
    if len(rows) > 1:
        rows.append(["mean [95%]", *_mean_row(results)])
    return Table(
        f"{_described(results)} on {results.suite}", ["seed", *_columns(results).values()], rows, notes
    )


def sweep_table(results: Sequence["SeedResults"], title: str | None = None) -> Table:
    """A row of means for each variant or agent."""
    rows = [[_described(one), len(one.seeds), *_mean_row(one)] for one in results]
    header, note = (
        ["", "seeds", *_columns(results[0]).values()],
        "Brackets hold 95% intervals over the seeds.",
    )
    return Table(title or f"Means on {results[0].suite}", header, rows, [note])


def gate_table(verdict: "Verdict") -> Table:
    """The binding criteria of the lower rungs, and all five of the last one reached."""
    last = verdict.rungs[-1]
    rows = [
        [
            rung.name,
            len(rung.seeds),
            criterion.name,
            "pass" if criterion.passed else "FAIL" if criterion.binding else "fail (not yet binding)",
            criterion.reason,
        ]
        for rung in verdict.rungs
        for criterion in rung.criteria
        if criterion.binding or rung is last
    ]
    failed = ", ".join(one.name for one in last.criteria if one.binding and not one.passed)
    decision = (
        "KEEP: all five criteria hold." if verdict.keep else f"REJECT at the {last.name}. Failed: {failed}."
    )
    return Table(
        f"Candidate {_described(verdict.candidate)} against baseline {_described(verdict.baseline)}",
        ["rung", "seeds", "criterion", "result", "reason"],
        rows,
        [f"Gain in score, paired by seed: {last.gain}.", decision],
    )


def draw_learning_curves(
    path: PathLike, results: Sequence["SeedResults"], references: Mapping[str, Mapping[str, float]]
) -> None:
    """Both scores and F1 against episodes of training, with 95% bands and a line for each reference."""
    from bayestom.report.canvas import GREY, MARKERS, canvas

    metrics = ("ToMCoordScore", "ControlScore", "IntentionPredictionF1")
    with canvas(path, 1, len(metrics), size=(11, 4.2)) as (figure, panels):
        for axes, metric in zip(panels, metrics, strict=True):
            for one, marker in zip(results, MARKERS, strict=False):
                episodes = [done for done in next(iter(one.curves.values())) if done]
                mean, low, high, _ = zip(
                    *(one.after(done).estimates[metric] for done in episodes), strict=True
                )
                (line,) = axes.plot(episodes, mean, marker=marker, markersize=4, label=one.name)
                axes.fill_between(episodes, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
            for (label, values), dashes in zip(references.items(), ("-", "--", ":", "-."), strict=False):
                axes.axhline(values[metric], color=GREY, linestyle=dashes, linewidth=1, label=label)
            axes.set(xscale="log", xlabel="episodes of training", ylabel=metric)
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.minorticks_off()
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)


def draw_generalisation(path: PathLike, scores: Mapping[str, Mapping[str, Estimate]], reference: str) -> None:
    """A panel for each suite, of each player's ControlScore, with a line at the reference player's."""
    from bayestom.report.canvas import GREY, canvas, draw_estimates

    with canvas(path, 1, len(scores), size=(2.5 + 2.1 * len(scores), 3.8), sharey=True, squeeze=False) as (
        _,
        grid,
    ):
        for axes, (suite, players) in zip(grid[0], scores.items(), strict=True):
            draw_estimates(axes, list(players), list(players.values()))
            axes.axvline(players[reference].mean, color=GREY, linestyle="--", linewidth=1)
            axes.set(title=suite, xlabel="ControlScore")

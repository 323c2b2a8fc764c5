"""Figures of a benchmark: its scores against the ceiling, and its audit of inference."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from bayestom.core.files import PathLike
from bayestom.report.canvas import COLOURS, GREY, canvas, draw_estimates
from bayestom.report.lane.figures import draw_episode
from bayestom.rightofway.results import LaneBenchmark
from bayestom.study.audit import Audit
from bayestom.study.benchmark import Benchmark


def draw_scores(result: Benchmark, path: PathLike, title: str = "") -> None:
    shown = next(iter(result.estimates.values()))
    scores = [
        m
        for m in ("ToMCoordScore", result.task.simulator.score_name)
        if m in shown and np.isfinite(shown[m].mean)
    ]
    paper = result.paper if isinstance(result, LaneBenchmark) else None
    size = (2.5 + 3.7 * len(scores), 1.9 + 0.35 * len(result.estimates))
    with canvas(path, 1, len(scores), size=size, sharey=True, squeeze=False) as (figure, (panels,)):
        for axes, metric in zip(panels, scores, strict=True):
            draw_estimates(axes, list(result.estimates), [row[metric] for row in result.estimates.values()])
            if result.task.finite:
                label = "ceiling: the oracle" + " on these episodes" * result.task.simulator.random
                axes.axvline(result.ceiling[metric].mean, color=GREY, linestyle="--", label=label)
            if paper:
                axes.axvline(paper[metric], color=COLOURS[1], linestyle=":", label="the paper's best policy")
            axes.set_xlabel(metric)
        figure.suptitle(title, fontsize=11)
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


def _draw_audit(axes: Axes, name: str, found: Audit) -> None:
    names = sorted(found.values, key=found.values.__getitem__)
    low, high = np.array([found.values[name] for name in names]).T
    rival, bayes = found.values[found.rival][0], found.values["bayes"]
    axes.axvspan(rival, bayes[0], color=COLOURS[0], alpha=0.25, linewidth=0, label="what inference is worth")
    axes.axvspan(*bayes, color=GREY, alpha=0.35, linewidth=0, label="the solver's gap")
    ceiling = found.values.get("oracle", bayes)[1]
    axes.axvspan(
        bayes[1],
        max(ceiling, bayes[1]),
        color=COLOURS[2],
        alpha=0.2,
        linewidth=0,
        label="what cannot be known",
    )
    axes.errorbar(low, range(len(names)), xerr=[0 * low, high - low], fmt="o", color="black", capsize=3)
    for row, value in enumerate(low):
        axes.annotate(
            f"{value:.4g}", (value, row), (0, 6), textcoords="offset points", ha="center", fontsize=8
        )
    axes.set_yticks(range(len(names)), names)
    worth = " to ".join(dict.fromkeys(f"{bound:.4f}" for bound in found.inference))
    axes.set(
        ylim=(-0.5, len(names) - 0.2), xlabel="expected score", title=f"{name}: inference is worth {worth}"
    )
    axes.margins(x=0.08)


def draw_audits(audits: Mapping[str, Audit], path: PathLike) -> None:
    """For each task, the yardsticks' computed values, with the stretch that only inference gains."""
    with canvas(path, len(audits), 1, size=(7.5, 0.5 + 2.2 * len(audits)), squeeze=False) as (figure, panels):
        for axes, (name, found) in zip(panels[:, 0], audits.items(), strict=True):
            _draw_audit(axes, name, found)
        figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


def draw_telling_episode(result: LaneBenchmark, path: PathLike) -> None:
    """The episode in which the first learning agent's belief moved most."""
    movement = {
        name: np.nansum(np.abs(np.diff(runs[0].beliefs, axis=1)), axis=(1, 2))
        for name, runs in result.runs.items()
    }
    agent = min(movement, key=lambda name: (movement[name].max() < 1e-3, name in ("pomcp", "pomcp-fast")))
    draw_episode(result.runs[agent][0], int(movement[agent].argmax()), agent, path)

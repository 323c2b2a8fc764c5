"""The table and the figure of `compare`, and a figure of several players on one task."""

from collections.abc import Mapping

import numpy as np

from bayestom.core.files import PathLike
from bayestom.core.stats import mean_interval
from bayestom.report.tables import Table
from bayestom.study.comparison import Comparison
from bayestom.task.narration import in_words
from bayestom.task.task import Task

_HEADINGS = {
    "kl": "KL from exact",
    "brier": "Brier score",
    "calibration_error": "calibration error",
    "return": "return",
    "return_below_exact": "return below exact",
}


def comparison_table(found: Comparison, *more_notes: str) -> Table:
    rows = [[name, *map(row.get, _HEADINGS)] for name, row in found.beliefs.items()]
    notes = [
        "KL is in nats, and a lower Brier score is better. Both are means over the same episodes' steps.",
        f"The return is the {found.task.simulator.score_name} of one planner ({found.planner}) "
        "given each belief.",
    ]
    if found.temperature is not None:
        notes.append(
            f"Language model: {found.model}. Its temperature, from other episodes: {found.temperature}."
        )
        notes += found.temperature.warnings
    title = f"Beliefs about the {found.task.scored} in {found.episodes:,} episodes of {found.task.name}"
    title += ", with 95% intervals"
    return Table(title, ["belief", *_HEADINGS.values()], rows, [*notes, *more_notes])


def draw_beliefs(found: Comparison, path: PathLike) -> None:
    """Each belief's divergence, Brier score and return, beside its calibration."""
    from bayestom.report.canvas import GREY, canvas, draw_calibration, draw_estimates

    names = list(found.beliefs)
    with canvas(path, 2, 2, size=(10.5, 7)) as (figure, grid):
        for axes, key in zip(grid.flat, ("kl", "brier", "return"), strict=False):
            draw_estimates(axes, names, [found.beliefs[name][key] for name in names])
            axes.axvline(found.beliefs["exact"][key].mean, color=GREY, linestyle="--", linewidth=1)
            axes.set_xlabel("the planner's return" if key == "return" else _HEADINGS[key])
        draw_calibration(grid[1, 1], dict(list(found.curves.items())[:8]))
        grid[1, 1].get_legend().remove()
        figure.legend(*grid[1, 1].get_legend_handles_labels(), loc="outside lower right", ncols=3)
        model = f"\nThe language model is {found.model}" if found.model else ""
        figure.suptitle(comparison_table(found).title + model, fontsize=11)


def draw_players(
    task: Task, players: Mapping[str, tuple[np.ndarray, np.ndarray]], note: str, path: PathLike
) -> None:
    """Mean reward by step and return by hypothesis, from each player's rewards and each episode's truth."""
    from bayestom.report.canvas import COLOURS, MARKERS, canvas, error_bars
    from bayestom.report.explanation_figures import draw_band

    rows = np.arange(len(task.hypotheses))
    with canvas(path, 1, 2, size=(13, 5.8), width_ratios=[1.25, 1]) as (figure, (by_step, by_truth)):
        for at, (name, (rewards, truth)) in enumerate(players.items()):
            style = {"color": COLOURS[at % len(COLOURS)], "marker": MARKERS[at % len(MARKERS)]}
            draw_band(
                by_step, list(map(mean_interval, rewards.T)), label=f"{name} (n = {len(rewards)})", **style
            )
            returns = [mean_interval(rewards[truth == row].sum(axis=1)) for row in rows]
            errors = error_bars(
                [point if point.n > 2 else point._replace(low=np.nan, high=np.nan) for point in returns]
            )
            offset = 0.7 * ((at + 0.5) / len(players) - 0.5)
            by_truth.errorbar(
                [point.mean for point in returns],
                rows + offset,
                xerr=errors,
                linestyle="",
                markersize=4,
                **style,
            )
        by_step.set(xlabel="round, from 0", ylabel="mean reward", title="By round, with 95% bands")
        by_truth.set_yticks(rows, list(map(in_words, task.hypotheses)))
        by_truth.set(ylim=(len(rows) - 0.5, -0.5), xlabel="mean return")
        by_truth.set_title(f"By {task.scored}, with 95% intervals from three games up")
        by_truth.grid(axis="x", alpha=0.25)
        figure.legend(*by_step.get_legend_handles_labels(), loc="outside lower center", ncols=3)
        figure.suptitle(note, fontsize=11)

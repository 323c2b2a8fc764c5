"""Figures of explanations. Each function draws on axes of a `canvas`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bayestom.core.stats import Estimate, mean_interval
from bayestom.report.canvas import COLOURS, GREY, MARKERS, draw_calibration, draw_estimates
from bayestom.report.explanation import shown_parts
from bayestom.study.explanation import Explanation

PART_COLOURS = {
    "unknowable": COLOURS[2],
    "inference": COLOURS[0],
    "control": COLOURS[1],
    "regret": COLOURS[3],
    "remainder": "#999999",
    "gap": GREY,
}


def draw_band(axes: Axes, curve: Sequence[Estimate], **style: Any) -> None:
    """A line through each step's mean, in a band of its interval."""
    mean, low, high = np.array([point[:3] for point in curve]).T
    (line,) = axes.plot(mean, markersize=4 if len(mean) <= 60 else 0, **style)
    axes.fill_between(range(len(mean)), low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]


def draw_parts(axes: Axes, found: Explanation) -> None:
    """The parts as bars, with the whole gap beneath."""
    parts = shown_parts(found) | {"gap": found.parts["gap"]}
    means = [part.mean for part in parts.values()]
    axes.barh(range(len(parts)), means, 0.6, color=[PART_COLOURS[name] for name in parts])
    draw_estimates(axes, list(parts), list(parts.values()), fmt="none", color="black")
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set(xlabel=f"{found.played.simulator.score_name} below the oracle", title="The gap and its parts")


def draw_losses_by_step(axes: Axes, found: Explanation) -> None:
    """When the score is lost. Each line sums to its part."""
    losses, length = found.losses, len(found.by_step["agent"])
    names = ("regret",) if losses.inference is None else ("inference", "control")
    for marker, name in zip(MARKERS, names, strict=False):
        by_unit = getattr(losses, name).reshape(-1, found.unit, losses.regret.shape[1]).mean(axis=1)
        curve = [mean_interval(column) for column in by_unit.T[:length]]
        draw_band(axes, curve, marker=marker, color=PART_COLOURS[name], label=name)
    axes.axhline(0, color=GREY, linestyle="--", linewidth=1, label="the reference")
    axes.set(xlabel="step", ylabel=f"{found.played.simulator.score_name} lost", title="When it is lost")
    axes.legend()


def draw_belief_by_step(axes: Axes, found: Explanation) -> None:
    """The probability on the truth, averaged over the episodes that are still running."""
    losses, scored, length = found.losses, found.task.scored, len(found.by_step["agent"])
    held = {"agent": losses.belief, "exact posterior": losses.posterior}
    for marker, (name, probs) in zip(MARKERS, held.items(), strict=False):
        if probs is not None:
            on_truth = np.take_along_axis(probs, found.truth[..., None], axis=2)[:, :length, 0]
            axes.plot(np.nanmean(on_truth, axis=0), marker=marker, markersize=4, label=name)
    axes.axhline(1 / len(found.task.hypotheses), color=GREY, linestyle="--", linewidth=1, label="chance")
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set(xlabel="step", ylabel=f"mean probability on the true {scored}", ylim=(0, 1.03))
    axes.set_title(f"Learning the {scored}")
    axes.legend(loc="best")


def draw_reliability(axes: Axes, found: Explanation) -> None:
    names = {"agent": "agent", "exact": "exact posterior"}
    draw_calibration(axes, {names[name]: scores.calibration for name, scores in found.beliefs.items()})
    axes.set(title="Calibration", ylim=(-0.03, 1.35), yticks=np.linspace(0, 1, 6))


def draw_learning_curve(axes: Axes, found: Explanation) -> None:
    """Each step's mean reward, for the agent and for the Bayesian reference."""
    for marker, name in zip(MARKERS, ("agent", "reference"), strict=False):
        draw_band(axes, found.by_step[name], marker=marker, label=name)
    axes.set(xlabel="step", ylabel="mean reward", title="The learning curve")
    axes.legend()

"""Figures of explanations. Each function draws on axes of a `canvas`."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from bayestom.core.files import PathLike
from bayestom.core.stats import Estimate, mean_interval
from bayestom.report.canvas import COLOURS, GREY, MARKERS, canvas, draw_calibration, draw_estimates
from bayestom.report.explanation import context_name, shown_parts, words
from bayestom.rightofway.explanation import Explanation
from bayestom.rightofway.paper.pocket import SETTINGS, PocketCell

PART_COLOURS = {
    "unknowable": COLOURS[2],
    "inference": COLOURS[0],
    "control": COLOURS[1],
    "regret": COLOURS[3],
    "remainder": "#999999",
    "gap": GREY,
}


def draw_parts(axes: Axes, found: Explanation) -> None:
    """The parts as bars, with the whole gap beneath."""
    parts = shown_parts(found) | {"gap": found.parts["gap"]}
    means = [part.mean for part in parts.values()]
    axes.barh(range(len(parts)), means, 0.6, color=[PART_COLOURS[name] for name in parts])
    draw_estimates(axes, list(parts), list(parts.values()), fmt="none", color="black")
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set(xlabel="ControlScore below the oracle", title="The gap and its parts")


def draw_losses_by_step(axes: Axes, found: Explanation) -> None:
    """When the score is lost. Each line sums to its part."""
    losses, length = found.steps.losses, int(found.steps.played.lengths.max())
    for marker, name in zip(
        MARKERS, ("regret",) if losses.inference is None else ("inference", "control"), strict=False
    ):
        by_unit = getattr(losses, name).reshape(-1, found.unit, losses.regret.shape[1]).mean(axis=1)
        mean, low, high = np.array([mean_interval(column)[:3] for column in by_unit.T[:length]]).T
        axes.plot(mean, marker=marker, markersize=4, color=PART_COLOURS[name], label=name)
        axes.fill_between(range(length), low, high, color=PART_COLOURS[name], alpha=0.2, linewidth=0)
    axes.axhline(0, color=GREY, linestyle="--", linewidth=1, label="the reference")
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set(xlabel="step", ylabel="ControlScore lost", title="When it is lost")
    axes.legend()


def draw_belief_by_step(axes: Axes, found: Explanation) -> None:
    """The probability on the true style, averaged over the episodes that are still running."""
    steps, losses = found.steps, found.steps.losses
    held = {"agent": losses.belief, "exact posterior": losses.posterior}
    for marker, (name, probs) in zip(MARKERS, held.items(), strict=False):
        if probs is not None:
            on_truth = probs[np.arange(len(probs)), :, steps.style].T[: steps.played.lengths.max()]
            axes.plot(np.nanmean(on_truth, axis=1), marker=marker, markersize=4, label=name)
    axes.axhline(1 / len(found.suite.styles), color=GREY, linestyle="--", linewidth=1, label="chance")
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set(
        xlabel="step", ylabel="mean probability on the true style", ylim=(0, 1.03), title="Learning the style"
    )
    axes.legend(loc="best")


def draw_reliability(axes: Axes, found: Explanation) -> None:
    names = {"agent": "agent", "exact": "exact posterior"}
    draw_calibration(axes, {names[name]: scores.calibration for name, scores in found.beliefs.items()})
    axes.set(title="Calibration", ylim=(-0.03, 1.35), yticks=np.linspace(0, 1, 6))


def draw_pocket(axes: Axes, pockets: Sequence[Sequence[PocketCell]], *, top: float | None = None) -> None:
    """Tags by settings, shaded by the score lost. Several runs on one suite are pooled."""
    counts = np.array([[(cell.loss, cell.costly, cell.right) for cell in pocket] for pocket in pockets])
    loss, costly, right = counts.sum(axis=0).T.reshape(3, -1, len(SETTINGS))
    loss = loss / len(pockets)
    top = top or max(loss.max(), 0.01)
    image = axes.imshow(loss, cmap="Oranges", vmin=0, vmax=top, aspect="auto")
    for at in np.ndindex(loss.shape):
        text = f"{loss[at]:.3f}\n{costly[at]:.0f} of {right[at]:.0f}" if right[at] else "-"
        colour = "white" if loss[at] > 0.6 * top else "black"
        axes.text(at[1], at[0], text, ha="center", va="center", fontsize=9, color=colour)
    axes.set_yticks(range(len(loss)), [context_name(cell.tags) for cell in pockets[0][:: len(SETTINGS)]])
    axes.set_xticks(
        range(len(SETTINGS)), [words(setting).replace(" bottle", "\nbottle") for setting in SETTINGS]
    )
    axes.set(title="Score lost, and costly steps among those with a right belief")
    axes.figure.colorbar(image, ax=axes, label="ControlScore lost")


def draw_comparison(
    agents: Mapping[str, Mapping[str, Estimate]],
    pockets: Mapping[str, Sequence[Sequence[PocketCell]]],
    path: PathLike,
) -> None:
    """Several agents' parts, above some agents' hard pockets on one scale."""
    with canvas(path, size=(12, 4.5 + 0.55 * len(agents))) as (figure, whole):
        whole.remove()
        upper, lower = figure.subfigures(2, squeeze=False, height_ratios=[1 + 0.55 * len(agents), 3.5]).flat
        axes = upper.subplots()
        for offset, name in enumerate(("unknowable", "inference", "control")):
            mean, low, high = np.array([parts[name][:3] for parts in agents.values()]).T
            errors = np.nan_to_num(np.maximum([mean - low, high - mean], 0))
            rows = np.arange(len(agents)) + 0.27 * (offset - 1)
            axes.barh(rows, mean, 0.27, xerr=errors, capsize=2, color=PART_COLOURS[name], label=name)
            for row, value, end in zip(rows, mean, np.maximum(mean + errors[1], 0), strict=True):
                axes.annotate(
                    f"{value:.3f}", (end, row), (4, 0), textcoords="offset points", va="center", fontsize=8
                )
        axes.axvline(0, color="black", linewidth=0.8)
        axes.margins(x=0.08)
        axes.set_yticks(range(len(agents)), list(agents))
        axes.set(ylim=(len(agents) - 0.5, -0.5), xlabel="ControlScore below the oracle, with 95% intervals")
        axes.set(title="Where the score is lost")
        axes.grid(axis="x", alpha=0.25)
        axes.legend(loc="lower right")
        top = max(np.mean([[c.loss for c in run] for run in runs], axis=0).max() for runs in pockets.values())
        panels = lower.subplots(1, len(pockets), sharey=True, squeeze=False)[0]
        for panel, (name, runs) in zip(panels, pockets.items(), strict=True):
            draw_pocket(panel, runs, top=top)
            panel.set(title=name)
        lower.suptitle(
            "The hard pocket: score lost, and costly steps among those with a right belief", fontsize=11
        )

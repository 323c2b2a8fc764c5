"""Figures of the lane: one episode, and the hard pocket."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from bayestom.core.files import PathLike
from bayestom.core.stats import Estimate
from bayestom.report.canvas import COLOURS, MARKERS, canvas
from bayestom.report.explanation_figures import PART_COLOURS
from bayestom.report.lane.tables import context_name, words
from bayestom.rightofway.paper.pocket import SETTINGS, PocketCell
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.names import ACTIONS, OUTCOMES, STYLES
from bayestom.task.episodes import Episodes


def draw_episode(played: Episodes, episode: int, agent: str, path: PathLike) -> None:
    """Both positions, both sides' actions, and the agent's belief about the style before each action."""
    length, states = played.lengths[episode], played.states
    scenario, steps = played.simulator.suite.scenarios[states.scenario[episode, 0]], np.arange(length)
    with canvas(path, 3, 1, size=(8, 7), sharex=True) as (figure, (positions, actions, beliefs)):
        positions.axhspan(3, 5, color="0.9", label="bottleneck")
        for label, place, moves, style, shift in (
            ("we", states.x, played.actions, "o", 0.45),
            ("partner", states.y, played.replies, "s", 0.55),
        ):
            positions.plot(place[episode, : length + 1] / lane.UNITS, marker=style, label=label)
            actions.plot(steps + shift, moves[episode, :length], style, label=label)
        positions.set_ylabel("position")
        actions.set(ylabel="action", yticks=range(len(ACTIONS)), yticklabels=ACTIONS, ylim=(-0.5, 4.5))
        for style_index, name in enumerate(STYLES):
            width = 3 if name == scenario.style else 1.2
            beliefs.plot(
                steps,
                played.beliefs[episode, :length, style_index],
                marker=MARKERS[style_index],
                color=COLOURS[style_index],
                linewidth=width,
                label=name,
            )
        if np.isnan(played.beliefs[episode, :length]).all():
            beliefs.text(0.5, 0.5, "this agent gives no belief", ha="center", transform=beliefs.transAxes)
        beliefs.set(
            xlabel="step",
            ylabel="P(style)",
            ylim=(-0.05, 1.05),
            xticks=range(0, length + 1, 1 + length // 25),
        )
        for axes in (positions, actions, beliefs):
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        figure.suptitle(
            f"{agent} meets style {scenario.style} in {scenario.family}: "
            f"{OUTCOMES[states.outcome[episode, -1]]}"
        )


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

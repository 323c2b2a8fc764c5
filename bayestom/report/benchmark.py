"""A benchmark's table, its scores against the ceiling, and a picture of one episode."""

from pathlib import Path

import numpy as np

from bayestom.core.files import PathLike, write_json
from bayestom.report.tables import Table
from bayestom.rightofway.benchmark import Benchmark
from bayestom.rightofway.metrics import METRICS, Episodes
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.names import ACTIONS, OUTCOMES, STYLES

FILES = ("bench.csv", "bench.json", "scores.png", "episode.png")
_PAPER = "paper's best"
_HEADINGS = (
    "ToMCoord",
    "Control",
    "Success",
    "Collide",
    "Deadlock",
    "Delay",
    "Effic.",
    "Ambig.",
    "Switch",
    "F1",
    "Return",
)


def _notes(result: Benchmark) -> list[str]:
    control = {name: estimates["ControlScore"].mean for name, estimates in result.estimates.items()}
    notes = [f"{name}: {about['method']}." for name, about in result.about.items()]
    notes = [
        "  ".join(notes),
        *(f"{name} is left out: {reason}." for name, reason in result.left_out.items()),
    ]
    if {"oracle", "bayes"} <= control.keys():
        notes.append(
            f"Knowing the scenario is worth {control['oracle'] - control['bayes']:.4f} of ControlScore (oracle - bayes)."
        )
    if {"pomcp-fast", "prior-only"} <= control.keys():
        gain = result.difference("pomcp-fast", "prior-only")
        random = result.runs["pomcp-fast"][0].simulator.random
        verdict = (
            ": prior-only about matches it, so this suite asks little of inference"
            if gain.mean < 0.02
            else ""
        )
        notes.append(
            f"Updating its belief gains pomcp-fast {gain if random else f'{gain.mean:.3f}'} over prior-only{verdict}."
        )
    if result.paper and "bayes" in control:
        gap = result.estimates["bayes"]["ToMCoordScore"].mean - result.paper["ToMCoordScore"]
        notes.append(
            f"The paper's best policy (Beale 2026, as published) is {gap:.3f} of ToMCoordScore behind bayes."
        )
    if result.paper and control.get("blind", -1) > result.paper["ToMCoordScore"]:
        notes.append("A fixed sequence that looks at nothing (blind) beats it too.")
    surprised = {name: count for name in result.runs if (count := result.surprises(name))}
    return notes + [
        f"{name} met {count} moves that its model ruled out, and took them as lapses."
        for name, count in surprised.items()
    ]


def benchmark_table(result: Benchmark, metrics: tuple[str, ...] = METRICS) -> Table:
    """The two scores carry their intervals; the JSON and the CSV have every metric's."""
    rows: list[list[object]] = []
    for name, estimates in result.estimates.items():
        cells = [
            estimates[m] if m.endswith("Score") and np.isfinite(estimates[m].mean) else estimates[m].mean
            for m in metrics
        ]
        rows.append([name, result.about[name]["prior"], result.about[name]["objective"], *cells])
    if result.paper:
        rows.append([_PAPER, "-", "reward", *map(result.paper.get, metrics)])
    episodes, seeds = len(next(iter(result.runs.values()))[0]), len(result.seeds)
    title = f"Suite {result.suite.name}: {episodes:,} episodes" + (
        f", mean of {seeds} seeds" if seeds > 1 else ""
    )
    if next(iter(result.estimates.values()))["ControlScore"].n > 1:
        title += f", with 95% intervals over {'seeds' if seeds > 1 else 'episodes'}"
    return Table(
        title,
        ["agent", "prior", "objective", *(_HEADINGS[METRICS.index(m)] for m in metrics)],
        rows,
        _notes(result),
    )


def draw_scores(result: Benchmark, path: PathLike) -> None:
    from bayestom.report.canvas import COLOURS, GREY, canvas, draw_estimates

    scores = [
        m for m in ("ToMCoordScore", "ControlScore") if result.suite.styles == STYLES or m == "ControlScore"
    ]
    random = next(iter(result.runs.values()))[0].simulator.random
    size = (2 + 3.7 * len(scores), 1.9 + 0.35 * len(result.estimates))
    with canvas(path, 1, len(scores), size=size, sharey=True, squeeze=False) as (figure, (panels,)):
        for axes, metric in zip(panels, scores, strict=True):
            rows = {name: estimates[metric] for name, estimates in result.estimates.items()}
            draw_estimates(axes, list(rows), list(rows.values()))
            ceiling = result.ceiling[metric]
            axes.axvline(
                ceiling.mean,
                color=GREY,
                linestyle="--",
                label="ceiling: the oracle" + " (approximate)" * random,
            )
            if result.paper:
                axes.axvline(
                    result.paper[metric], color=COLOURS[1], linestyle=":", label="the paper's best policy"
                )
            axes.set_xlabel(metric)
        figure.suptitle(benchmark_table(result).title)
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


def draw_episode(played: Episodes, episode: int, agent: str, path: PathLike) -> None:
    """Both positions, both sides' actions, and the agent's belief about the style before each of its actions."""
    from bayestom.report.canvas import COLOURS, MARKERS, canvas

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
            f"{agent} meets style {scenario.style} in {scenario.family}: {OUTCOMES[states.outcome[episode, -1]]}"
        )


def write_benchmark(result: Benchmark, folder: PathLike) -> None:
    """Write `FILES`. The picture is of the episode in which the first learning agent's belief moved most."""
    table, document, scores, picture = (Path(folder) / name for name in FILES)
    header = [
        "agent",
        "prior",
        "objective",
        "method",
        *METRICS,
        *(f"{m}_{end}" for m in METRICS for end in ("low", "high")),
    ]
    rows = []
    for name, estimates in result.estimates.items():
        numbers = [estimates[m].mean for m in METRICS] + [end for m in METRICS for end in estimates[m][1:3]]
        rows.append(
            [
                name,
                *(result.about[name][key] for key in header[1:4]),
                *(x if np.isfinite(x) else None for x in numbers),
            ]
        )
    Table("", header, rows).write_csv(table)
    write_json(document, result.to_dict())
    draw_scores(result, scores)
    movement = {
        name: np.nansum(np.abs(np.diff(runs[0].beliefs, axis=1)), axis=(1, 2))
        for name, runs in result.runs.items()
    }
    preferred = sorted(
        movement, key=lambda name: (movement[name].max() < 1e-3, name in ("pomcp", "pomcp-fast"))
    )[0]
    draw_episode(result.runs[preferred][0], int(movement[preferred].argmax()), preferred, picture)

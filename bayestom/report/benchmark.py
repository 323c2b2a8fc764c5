"""A benchmark as a table and as files, with what it shows about inference."""

from pathlib import Path

import numpy as np

from bayestom.core.files import PathLike, write_json
from bayestom.core.stats import Estimate
from bayestom.report.tables import Table
from bayestom.rightofway.results import LaneBenchmark
from bayestom.study.audit import Audit
from bayestom.study.benchmark import Benchmark

FILES = ("bench.csv", "bench.json", "scores.png", "audit.png", "episode.png")
_HEADINGS = {
    "ToMCoordScore": "ToMCoord",
    "ControlScore": "Control",
    "SuccessRate": "Success",
    "CollisionRate": "Collide",
    "DeadlockRate": "Deadlock",
    "AverageDelay": "Delay",
    "CoordinationEfficiency": "Effic.",
    "AmbiguityEfficiency": "Ambig.",
    "StrategySwitchAccuracy": "Switch",
    "IntentionPredictionF1": "F1",
    "MeanReturn": "Return",
    "MeanSteps": "Steps",
}


def paper_of(result: Benchmark) -> dict[str, float] | None:
    return result.paper if isinstance(result, LaneBenchmark) else None


def span(bounds: tuple[float, float]) -> str:
    low, high = (f"{bound:.4f}" for bound in bounds)
    return low if low == high else f"between {low} and {high}"


def _audit_notes(found: Audit, result: Benchmark) -> list[str]:
    unit = "reward" if result.task.for_scoring() is not result.task else result.task.simulator.score_name
    random = result.task.simulator.random
    notes = [
        f"Inference is worth {span(found.inference)} of {unit}: the optimum less {found.rival}, "
        "the best policy that "
        "we found without it. That is computed from the agents' model."
        + (f" In this run the difference was {found.in_play}." if random else "")
    ]
    if found.knowing is not None:
        notes.append(f"Being told the hidden state would add {span(found.knowing)} (oracle less bayes).")
    return notes


def _paper_notes(result: Benchmark, paper: dict[str, float]) -> list[str]:
    notes, estimates = [], result.estimates
    if "bayes" in estimates:
        gap = estimates["bayes"]["ToMCoordScore"].mean - paper["ToMCoordScore"]
        notes.append(
            f"The paper's best policy (Beale 2026, as published) is {gap:.3f} of ToMCoordScore behind bayes."
        )
    if "blind" in estimates and estimates["blind"]["ControlScore"].mean > paper["ToMCoordScore"]:
        notes.append("A fixed sequence that looks at nothing (blind) beats it too.")
    return notes


def _notes(result: Benchmark) -> list[str]:
    notes = ["  ".join(f"{name}: {about['method']}." for name, about in result.about.items())]
    notes += [f"{name} is left out: {reason}." for name, reason in result.left_out.items()]
    if result.audit is not None:
        notes += _audit_notes(result.audit, result)
    if paper := paper_of(result):
        notes += _paper_notes(result, paper)
    surprised = {name: count for name in result.runs if (count := result.surprises(name))}
    return notes + [
        f"{name} met {count} moves that its model all but ruled out." for name, count in surprised.items()
    ]


def benchmark_title(result: Benchmark) -> str:
    seeds, kind = len(result.seeds), "Suite" if isinstance(result, LaneBenchmark) else "Task"
    title = f"{kind} {result.task.name}: {result.episodes:,} episodes"
    if seeds > 1:
        title += f", mean of {seeds} seeds"
    if next(iter(result.estimates.values()))[result.task.simulator.score_name].n > 1:
        title += f", with 95% intervals over {'seeds' if seeds > 1 else 'episodes'}"
    return title


def benchmark_table(result: Benchmark, metrics: tuple[str, ...] | None = None) -> Table:
    """The scores carry their intervals; the JSON and the CSV have every metric's."""
    metrics = metrics or tuple(next(iter(result.estimates.values())))
    scores = ("ToMCoordScore", result.task.simulator.score_name)
    assumptions = ["prior", "objective"] if isinstance(result, LaneBenchmark) else []

    def cell(metric: str, estimate: Estimate) -> object:
        return estimate if metric in scores and np.isfinite(estimate.mean) else estimate.mean

    rows: list[list[object]] = [
        [name, *(result.about[name][key] for key in assumptions), *(cell(m, estimates[m]) for m in metrics)]
        for name, estimates in result.estimates.items()
    ]
    if paper := paper_of(result):
        rows.append(["paper's best", "-", "reward", *map(paper.get, metrics)])
    return Table(
        benchmark_title(result),
        ["agent", *assumptions, *map(_HEADINGS.__getitem__, metrics)],
        rows,
        _notes(result),
    )


def full_table(result: Benchmark) -> Table:
    """Every metric, with both ends of its interval."""
    metrics, about = list(next(iter(result.estimates.values()))), ["prior", "objective", "method"]
    rows = []
    for name, estimates in result.estimates.items():
        numbers = [estimates[m].mean for m in metrics] + [end for m in metrics for end in estimates[m][1:3]]
        rows.append(
            [
                name,
                *(result.about[name][key] for key in about),
                *(x if np.isfinite(x) else None for x in numbers),
            ]
        )
    return Table(
        "", ["agent", *about, *metrics, *(f"{m}_{end}" for m in metrics for end in ("low", "high"))], rows
    )


def write_benchmark(result: Benchmark, folder: PathLike) -> None:
    """Write `FILES`; `audit.png` if there is an audit, and `episode.png` on the lane."""
    from bayestom.report import benchmark_figures as figures  # Matplotlib takes a second to load

    table, document, scores, audit, episode = (Path(folder) / name for name in FILES)
    full_table(result).write_csv(table)
    write_json(document, result.to_dict())
    figures.draw_scores(result, scores, benchmark_title(result))
    if result.audit is not None:
        figures.draw_audits({result.task.name: result.audit}, audit)
    if isinstance(result, LaneBenchmark):
        figures.draw_telling_episode(result, episode)

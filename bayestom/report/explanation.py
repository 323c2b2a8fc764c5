"""Tables of an explanation: the same ones on a terminal, in CSV and in the HTML report."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bayestom.core.stats import Estimate
from bayestom.report.lane import tables as lane
from bayestom.report.tables import Table
from bayestom.rightofway.results import LaneExplanation
from bayestom.study.explanation import Explanation


def precise(estimate: Estimate) -> str:
    """Four decimals, since the lane's smallest parts need them, and an interval if it has any width."""
    mean, low, high = (round(value, 4) + 0.0 for value in estimate[:3])
    return f"{mean:.4f}" + (f" [{low:.4f}, {high:.4f}]" if high > low else "")


def shown_parts(found: Explanation) -> dict[str, Estimate]:
    """The parts that sum to the gap. The regret is shown only if unsplit, and a remainder only if any."""
    split = ("inference", "control") if "inference" in found.parts else ("regret",)
    return {name: found.parts[name] for name in ("unknowable", *split, *["remainder"] * (not found.adds_up))}


def gap_table(found: Explanation) -> Table:
    estimated, score = found.method.startswith("pomcp"), found.played.simulator.score_name
    reference = "oracle" if found.told else "pomcp-fast" if estimated else "bayes"
    meaning = {
        "unknowable": f"the oracle minus {reference}",
        "inference": "its belief calls for a worse action than the exact posterior does",
        "control": "it takes another action than its own belief calls for",
        "regret": "inference and control together",
        "remainder": "sampling error"
        if found.exact
        else "sampling error, and the error of the action values",
        "gap": "the oracle minus the agent",
    }
    parts, gap = shown_parts(found) | {"gap": found.parts["gap"]}, found.parts["gap"].mean
    rows = [
        [
            name,
            precise(part),
            f"{round(part.mean / gap, 2) + 0.0:.0%}" if gap > 1e-6 * found.scale else None,
            meaning[name],
        ]
        for name, part in parts.items()
    ]
    scores, units = found.scores, found.parts["gap"].n
    lines = [
        f"{score}: oracle {scores['oracle'].mean:.4f}, "
        f"reference ({reference}) {scores['reference'].mean:.4f}, "
        f"agent {scores['agent'].mean:.4f}."
    ]
    if any(round(part.high - part.low, 4) > 0 for part in parts.values()):
        lines.append(f"Intervals are 95%, over {units:,} {'episodes' if found.unit == 1 else 'rounds'}.")
    title = f"Where {found.agent} loses score on {found.task.name} ({len(found.played):,} episodes)"
    return Table(title, ["part", score, "share", "what it is"], rows, [*lines, *found.notes])


def belief_table(found: Explanation) -> Table | None:
    if "agent" not in found.beliefs:
        return None
    rows = [
        [name, *(precise(score) for score in scores[:3]), scores.calibration.error]
        for name, scores in zip(("agent", "exact posterior"), found.beliefs.values(), strict=True)
    ]
    header = [
        "belief",
        "KL from exact (nats)",
        "Brier score",
        f"top {found.task.scored} right",
        "calibration error",
    ]
    return Table(f"Its belief about the {found.task.scored}, on its own episodes", header, rows)


def curve_table(found: Explanation, rows: int = 6) -> Table:
    """The learning curve, in a few stretches of steps."""
    steps = len(found.by_step["agent"])
    body = []
    for stretch in np.array_split(np.arange(steps), min(rows, steps)):
        means = [float(np.nanmean([curve[t].mean for t in stretch])) for curve in found.by_step.values()]
        body.append([f"{stretch[0]}-{stretch[-1]}" if len(stretch) > 1 else stretch[0], *means])
    return Table("Mean reward in a step", ["steps", "agent", "reference", "agent's regret"], body)


def summary_tables(found: Explanation) -> list[Table]:
    """What the terminal shows."""
    on_lane = isinstance(found, LaneExplanation)
    more = (lane.pocket_table, lane.failure_table, lane.action_table) if on_lane else (curve_table,)
    makers: tuple[Callable[[Any], Table | None], ...] = (gap_table, belief_table, *more)
    return [table for make in makers if (table := make(found)) is not None]


def log_table(found: Explanation) -> Table:
    """A row for each episode."""
    records = found.episode_records()
    rows = [[" ".join(cell) if isinstance(cell, tuple) else cell for cell in row.values()] for row in records]
    return Table("Episodes", list(records[0]), rows)


def step_table(found: Explanation) -> Table:
    """A row for each step."""
    columns = found.step_columns()
    return Table(
        "Steps", list(columns), list(zip(*(column.tolist() for column in columns.values()), strict=True))
    )

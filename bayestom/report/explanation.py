"""Tables of an explanation: the same ones on a terminal, in CSV and in the HTML report."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from bayestom.core.stats import Estimate
from bayestom.report.tables import Table
from bayestom.rightofway.explanation import Explanation
from bayestom.rightofway.paper.episode_log import FAILURE_MODES, EpisodeLog
from bayestom.rightofway.paper.pocket import MANNERS, SETTINGS, PocketCell
from bayestom.rightofway.rules.lane import UNITS
from bayestom.rightofway.rules.names import ACTIONS


def words(name: str) -> str:
    return name.replace("_", " ")


def precise(estimate: Estimate) -> str:
    """Four decimals, since all that is unknowable on `published` is 0.0050; an interval if it has any width."""
    mean, low, high = (round(value, 4) + 0.0 for value in estimate[:3])
    return f"{mean:.4f}" + (f" [{low:.4f}, {high:.4f}]" if high > low else "")


def context_name(tags: dict[str, str]) -> str:
    return f"{tags['urgency']} urgency, {tags['norm'].removesuffix('_biased')}, {tags['margin']}"


def shown_parts(found: Explanation) -> dict[str, Estimate]:
    """The parts that sum to the gap: the regret only if it is not split, and the remainder only if there is one."""
    split = ("inference", "control") if "inference" in found.parts else ("regret",)
    return {name: found.parts[name] for name in ("unknowable", *split, *["remainder"] * (not found.adds_up))}


def gap_table(found: Explanation) -> Table:
    reference = "oracle" if found.told else "bayes" if found.exact else "pomcp-fast"
    meaning = {
        "unknowable": f"the oracle minus {reference}",
        "inference": "its belief calls for a worse action than the exact posterior does",
        "control": "it takes another action than its own belief calls for",
        "regret": "inference and control together",
        "remainder": "sampling error" if found.exact else "sampling error, and the error of POMCP's values",
        "gap": "the oracle minus the agent",
    }
    parts, gap = shown_parts(found) | {"gap": found.parts["gap"]}, found.parts["gap"].mean
    rows = [
        [name, precise(part), f"{round(part.mean / gap, 2) + 0.0:.0%}" if gap > 1e-6 else None, meaning[name]]
        for name, part in parts.items()
    ]
    scores, units = found.scores, found.parts["gap"].n
    lines = [
        f"ControlScore: oracle {scores['oracle'].mean:.4f}, reference ({reference}) {scores['reference'].mean:.4f}, "
        f"agent {scores['agent'].mean:.4f}."
    ]
    if any(round(part.high - part.low, 4) > 0 for part in parts.values()):
        lines.append(f"Intervals are 95%, over {units:,} {'episodes' if found.unit == 1 else 'rounds'}.")
    title = f"Where {found.agent} loses score on {found.suite.name} ({len(found.steps.played):,} episodes)"
    return Table(title, ["part", "ControlScore", "share", "what it is"], rows, [*lines, *found.notes])


def belief_table(found: Explanation) -> Table | None:
    if "agent" not in found.beliefs:
        return None
    rows = [
        [name, *(precise(score) for score in scores[:3]), scores.calibration.error]
        for name, scores in zip(("agent", "exact posterior"), found.beliefs.values(), strict=True)
    ]
    header = ["belief", "KL from exact (nats)", "Brier score", "top style right", "calibration error"]
    return Table("Its belief about the style, on its own episodes", header, rows)


def _pocket_row(tags: dict[str, str], cells: Sequence[PocketCell]) -> list[object]:
    mistakes: Counter[str] = Counter()
    for cell in cells:
        if cell.mistake:
            mistakes["{} instead of {} ({})".format(*cell.mistake, words(cell.setting))] += cell.costly
    return [
        context_name(tags),
        *(sum(getattr(cell, count) for cell in cells) for count in ("steps", "right", "costly")),
        f"{sum(cell.loss for cell in cells):.4f}",
        mistakes.most_common(1)[0][0] if mistakes else None,
    ]


def pocket_table(found: Explanation) -> Table | None:
    if found.pocket is None:
        return None
    rows = [_pocket_row(tags, list(cells)) for tags, cells in groupby(found.pocket, lambda cell: cell.tags)]
    header = ["context", "steps", "belief right", "and action costly", "score lost", "typical mistake"]
    note = f"A belief is right if it names the true style, with no tie. An action is costly from {found.steps.threshold:g} up."
    return Table("The hard pocket: a right belief and a costly action", header, rows, [note])


def failure_table(found: Explanation, *, described: bool = False) -> Table:
    rows = [
        [words(mode), count, *[FAILURE_MODES[mode]] * described]
        for mode, count in found.failure_modes.items()
    ]
    return Table("Failure modes", ["mode", "episodes", *["what counts"] * described], rows)


def action_table(found: Explanation) -> Table:
    rows = [[words(setting), *counts.values()] for setting, counts in found.action_counts.items()]
    return Table("Actions by context and manner", ["context", *map(words, MANNERS)], rows)


def summary_tables(found: Explanation) -> list[Table]:
    """What the terminal shows."""
    makers = (gap_table, belief_table, pocket_table, failure_table, action_table)
    return [table for make in makers if (table := make(found)) is not None]


def log_table(found: Explanation) -> Table:
    """A row for each episode."""
    rows = [
        list((log._asdict() | {"failure_modes": " ".join(log.failure_modes)}).values()) for log in found.logs
    ]
    return Table("Episodes", EpisodeLog._fields, rows)


def step_table(found: Explanation) -> Table:
    """A row for each step. Positions and beliefs are those before the move."""
    steps, played, losses = found.steps, found.steps.played, found.steps.losses
    episode, step = at = np.nonzero(steps.taken)

    def named(indices: np.ndarray, labels: Sequence[str]) -> np.ndarray:
        return np.array([*labels, None])[indices[at]]

    columns = {
        "episode": episode,
        "step": step,
        "position": played.states.x[at] / UNITS,
        "partner_position": played.states.y[at] / UNITS,
        "released": steps.released[at],
        "setting": named(steps.setting, SETTINGS),
        "guess": named(steps.guesses, found.suite.styles),
        "action": named(played.actions, ACTIONS),
        "implied_action": named(losses.implied, ACTIONS),
        "best_action": named(losses.best, ACTIONS),
        "partner_action": named(played.replies, ACTIONS),
    }
    for name in ("regret", "inference", "control"):
        columns[name] = (
            np.full(len(step), None) if getattr(losses, name) is None else getattr(losses, name)[at]
        )
    columns["hard_pocket"] = steps.in_pocket[at]
    for whose, probs in (("belief", losses.belief), ("exact", losses.posterior)):
        if probs is not None:
            columns |= {f"{whose}_{style}": probs[at][:, i] for i, style in enumerate(found.suite.styles)}
    return Table(
        "Steps", list(columns), list(zip(*(column.tolist() for column in columns.values()), strict=True))
    )

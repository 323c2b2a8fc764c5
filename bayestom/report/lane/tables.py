"""The paper's tables of an explanation: the hard pocket, the failure modes and the actions' manners."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from bayestom.report.tables import Table
from bayestom.rightofway.paper.episode_log import FAILURE_MODES
from bayestom.rightofway.paper.pocket import MANNERS, PocketCell
from bayestom.rightofway.results import LaneExplanation


def words(name: str) -> str:
    return name.replace("_", " ")


def context_name(tags: dict[str, str]) -> str:
    return f"{tags['urgency']} urgency, {tags['norm'].removesuffix('_biased')}, {tags['margin']}"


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


def pocket_table(found: LaneExplanation) -> Table | None:
    if found.pocket is None:
        return None
    rows = [_pocket_row(tags, list(cells)) for tags, cells in groupby(found.pocket, lambda cell: cell.tags)]
    header = ["context", "steps", "belief right", "and action costly", "score lost", "typical mistake"]
    note = "A belief is right if it names the true style, with no tie. "
    note += f"An action is costly from {found.steps.threshold:g} up."
    return Table("The hard pocket: a right belief and a costly action", header, rows, [note])


def failure_table(found: LaneExplanation, *, described: bool = False) -> Table:
    rows = [
        [words(mode), count, *[FAILURE_MODES[mode]] * described]
        for mode, count in found.failure_modes.items()
    ]
    return Table("Failure modes", ["mode", "episodes", *["what counts"] * described], rows)


def action_table(found: LaneExplanation) -> Table:
    rows = [[words(setting), *counts.values()] for setting, counts in found.action_counts.items()]
    return Table("Actions by context and manner", ["context", *map(words, MANNERS)], rows)

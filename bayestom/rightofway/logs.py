"""The lane's logs: their columns, and the checks that only they have."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.inference.data import MISSING
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.names import ACTIONS, ALIASES, TAGS
from bayestom.task.logs.cells import Parser, label_parser, number
from bayestom.task.logs.log import Log
from bayestom.task.logs.order import check_steps_follow, put_in_order
from bayestom.task.logs.reading import Columns, LogLike, read_cells

ABSENT = MISSING
LABELS = {
    "action": ACTIONS,
    "partner_action": ACTIONS,
    **TAGS,
    "timeout_pressure": lane.FLAG,
    "released": lane.FLAG,
}
POSITIONS = ("position", "partner_position")
_NEVER_MISSING = ("action", *TAGS)
_OBSERVED = ("partner_action", "released")


@dataclass(frozen=True, eq=False)
class LaneLog(Log):
    """A log whose subjects are partners. Positions are in twentieths."""

    SUBJECT: ClassVar[str] = "partner"

    @property
    def partners(self) -> np.ndarray | None:
        return self.subjects

    @cached_property
    def context(self) -> np.ndarray:
        """Each episode's `Context.code`."""
        return lane.Context(*(self.inputs[tag][self.starts[:-1]] for tag in TAGS)).code

    @cached_property
    def steps(self) -> dict[str, np.ndarray]:
        """Every column, with each row's number in the source as `row`."""
        return self.observed | self.inputs | {"row": self.row_numbers, "step": self.step_numbers}

    @staticmethod
    def json_key(label: Any) -> str:
        return str(label).lower()


def _position(text: str) -> int:
    if not -0.01 <= number(text) <= 8.01:
        raise BayestomError(f"position must be a number from 0 to 8, not {text[:80]!r}.")
    return round(number(text) * lane.UNITS)


def _parsers() -> dict[str, Parser]:
    aliases: dict[str, Any] = ALIASES | {"low": False, "high": True}
    parsers = {name: label_parser(name, labels, aliases) for name, labels in LABELS.items()}
    return parsers | dict.fromkeys(POSITIONS, _position)


def read_log(source: LogLike, columns: Columns | None = None, *, keep_others: bool = False) -> LaneLog:
    """Check a log and put it in order. Episodes are sorted by partner and then by id.

    Args:
        keep_others: Also read the columns that are not the lane's, for a fit's `by`. It takes longer.
    """
    if isinstance(source, LaneLog):
        return source
    if isinstance(source, Log):
        raise BayestomError(f"{source.source} was read for another task. Read it for the lane.")
    columns, parsers = columns or Columns(), _parsers()
    column_of, ids = columns.of_variables(list(parsers)), columns.of_ids(LaneLog.SUBJECT)
    required = [*ids[1:], *(column_of[name] for name in ("action", "partner_action", *TAGS)), *columns.named]
    cells = read_cells(source, required, [ids[0], *column_of.values()], keep_others=keep_others)
    values = {
        name: cells.integers(column_of[name], parse, required=name in _NEVER_MISSING).astype(np.int32)
        for name, parse in parsers.items()
    }
    order = put_in_order(cells, *ids)
    log = LaneLog(
        **order.log_fields(cells),
        observed={name: values.pop(name)[order.rows] for name in _OBSERVED},
        inputs={name: column[order.rows] for name, column in values.items()},
        variables=dict(LABELS),
    )
    check_steps_follow(log)
    for at in log.starts[:-1][~np.isin(log.step_numbers[log.starts[:-1]], (0, 1))][:1]:
        raise BayestomError(
            f"{log.place(at)}: the episode starts at step {log.step_numbers[at]}, not at 0 or 1."
        )
    for tag in TAGS:
        log.by_episode(log.inputs[tag], tag)
    return log

"""Reading a table of behaviour for a set of variables, whatever its columns are called."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError, check_choice
from bayestom.core.files import PathLike
from bayestom.core.tabular import distinct_cells, read_table
from bayestom.inference.program.variables import Variables
from bayestom.task.logs.cells import Cells, filled_rows, label_parser, plain_name
from bayestom.task.logs.log import Log
from bayestom.task.logs.order import put_in_order

MAX_BYTES = 500_000_000

LogLike: TypeAlias = Log | pd.DataFrame | PathLike


class Columns(NamedTuple):
    """What a log calls its columns. One that is not given is sought under our own name for it."""

    subject: str | None = None
    episode: str | None = None
    step: str | None = None
    variables: Mapping[str, str] | None = None

    def of_variables(self, names: Sequence[str]) -> dict[str, str]:
        """Each variable's column."""
        for name in self.variables or {}:
            check_choice("variable", name, names)
        return {name: plain_name((self.variables or {}).get(name, name)) for name in names}

    def of_ids(self, subject: str = "subject") -> list[str]:
        """The columns of the subject, the episode and the step."""
        return [
            plain_name(name)
            for name in (self.subject or subject, self.episode or "episode", self.step or "step")
        ]

    @property
    def named(self) -> list[str]:
        """The columns that the user named, and which must therefore exist."""
        given = [self.subject, self.episode, self.step, *(self.variables or {}).values()]
        return [plain_name(name) for name in given if name is not None]


def read_cells(
    source: pd.DataFrame | PathLike,
    required: Sequence[str],
    optional: Sequence[str],
    *,
    keep_others: bool,
    ids: Sequence[str] = (),
) -> Cells:
    """The table's rows. If it has none of the columns `ids`, a missed move may have no cell that we read."""
    required = list(dict.fromkeys(required))
    optional = [name for name in dict.fromkeys(optional) if name not in required]
    frame = read_table(source, required, optional, plain_name, max_bytes=MAX_BYTES, keep_others=keep_others)
    is_frame, moves = isinstance(source, pd.DataFrame), None
    if ids and not frame.columns.isin(ids).any():
        moves = filled_rows(len(frame), (distinct_cells(frame[name]) for name in frame)) | is_frame
    return Cells(frame, [*required, *optional], "the DataFrame" if is_frame else str(source), moves)


def read_variables(
    source: pd.DataFrame | PathLike,
    observed: Variables,
    inputs: Variables,
    needed: Sequence[str],
    columns: Columns,
) -> Log:
    """A log of these variables. Those in `needed` must have a column; the others are read if they do."""
    column_of, ids = columns.of_variables([*observed, *inputs]), columns.of_ids()
    required = [*columns.named, *(column_of[name] for name in needed)]
    cells = read_cells(source, required, [*ids, *column_of.values()], keep_others=True, ids=ids)
    if columns.subject is not None and not cells.has_ids(ids[0]):
        raise BayestomError(f"{cells.source}: the column {columns.subject!r} names no subject.")

    def values(variables: Variables) -> dict[str, np.ndarray]:
        present = [name for name in variables if column_of[name] in cells]
        return {name: _column(cells, column_of[name], name, variables[name])[order.rows] for name in present}

    order = put_in_order(cells, *ids)
    variables = {**observed, **inputs}
    return Log(
        **order.log_fields(cells), observed=values(observed), inputs=values(inputs), variables=variables
    )


def _column(cells: Cells, column: str, name: str, domain: Any) -> np.ndarray:
    if domain is float:
        return cells.numbers(column)
    return cells.integers(column, label_parser(name, domain))

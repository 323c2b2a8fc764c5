"""Reading the wanted columns of a table, whatever its form."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike, parse_json, read_text
from bayestom.core.tabular.delimited import read_delimited
from bayestom.core.tabular.header import Columns


def read_table(
    path: PathLike | pd.DataFrame,
    required: Sequence[str],
    optional: Sequence[str],
    spell: Callable[[object], str],
    *,
    max_bytes: int,
    keep_others: bool = False,
) -> pd.DataFrame:
    """The wanted columns of a file or a DataFrame, indexed by row number as the user sees it.

    A file's cells are text, and an empty one is `""`. A DataFrame keeps its values; its rows count from 0.

    Args:
        spell: Turns a header cell into a column's name.
        max_bytes: The limit on a file's size, once unpacked.
        keep_others: Also return every other column that has a name, as categories.
    """
    if isinstance(path, pd.DataFrame):
        return _from_frame(path, Columns(required, optional, spell, keep_others, "the DataFrame"))
    columns = Columns(required, optional, spell, keep_others, str(path))
    if Path(path).suffix.lower() in (".xlsx", ".xlsm"):
        from bayestom.core.tabular.workbooks import read_workbook  # openpyxl is slow to import

        return read_workbook(path, columns, max_bytes)
    text = read_text(path, max_bytes=max_bytes)
    if text.startswith("```"):  # pasted from a chat, in its code fence
        text = re.sub(r"(?m)^```\w*$", "", text)
    if not text or text.isspace():
        raise BayestomError(f"{path} is empty.")
    if re.match(r"\s*\{", text):
        return _from_records(_json_lines(text), columns)
    if re.match(r"\s*\[\s*[{\]]", text):
        return _from_records(enumerate(parse_json(text, path), start=1), columns)
    return read_delimited(text, columns)


def _from_frame(frame: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    named_levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = (frame.reset_index(named_levels) if named_levels else frame).reset_index(drop=True)
    wanted = {name: frame.iloc[:, at] for name, at in columns.positions(list(frame.columns)).items()}
    others = {
        name: _hashable(wanted[name]).astype("category") for name in wanted if not columns.is_named(name)
    }
    return pd.DataFrame(wanted | others, index=frame.index)


def _hashable(column: pd.Series) -> pd.Series:
    """The column, as text if it holds lists or other values that cannot be categories."""
    if column.dtype == object and not all(map(pd.api.types.is_hashable, column)):
        return column.astype(str)
    return column


def _json_lines(text: str) -> Iterator[tuple[int, object]]:
    for row, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                yield row, json.loads(line)
            except (ValueError, RecursionError):
                yield row, None


def _from_records(records: Iterable[tuple[int, object]], columns: Columns) -> pd.DataFrame:
    """From numbered JSON objects, which need not all have the same keys."""
    cells: dict[str, dict[int, str]] = {}
    names: dict[str, str] = {}
    texts: dict[str, str] = {}  # equal cells share one string
    rows = []
    for row, record in records:
        if not isinstance(record, dict):
            raise BayestomError(f"{columns.source}, row {row}: not a JSON object. Each row must be one.")
        rows.append(row)
        for key, value in record.items():
            if key not in names:
                names[key] = columns.spell(key)
                cells.setdefault(names[key], {})
            if value is not None and (columns.keep_others or columns.is_named(names[key])):
                text = str(value)
                cells[names[key]][row] = texts.setdefault(text, text)
    found = list(cells.values())
    wanted = {name: found[at] for name, at in columns.positions(list(cells)).items()}
    filled = {name: [column.get(row, "") for row in rows] for name, column in wanted.items()}
    return pd.DataFrame(filled, index=rows, dtype="category")


def distinct_cells(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the column's distinct values, and those as trimmed text. A missing one is `""`.

    A column is then parsed once for each value, however long it is.
    """
    codes, values = pd.factorize(_hashable(column))
    texts = list(map(_as_text, values.tolist()))
    return np.where(codes < 0, len(texts), codes), [*texts, ""]


def _as_text(value: object) -> str:
    """Values that look the same give the same text: 1.0 is "1", and an accent is stored in one way."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value).strip())

"""Excel workbooks, through openpyxl."""

import io
import itertools
import math
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.core.files import PathLike, read_bytes
from bayestom.core.tabular.header import ROWS_SEARCHED, Columns, Header

MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_MAX_EXACT_INTEGER = 10**15


def read_workbook(path: PathLike, columns: Columns, max_bytes: int) -> pd.DataFrame:
    """The wanted columns of the one sheet that has them, as categories of text, indexed by row number."""
    packed = io.BytesIO(read_bytes(path, max_bytes=max_bytes))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(packed).infolist()) > max_bytes:
            raise TooLargeError(f"{path} unpacks to more than the limit of {max_bytes:,} bytes. Split it.")
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that we do not read
            workbook = openpyxl.load_workbook(packed, read_only=True, data_only=True)
            return _read_sheet(*_choose_sheet(workbook.worksheets, columns), columns)
    except BayestomError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise BayestomError(f"{path} is not an Excel workbook, or is damaged ({error}).") from error


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs write wrong ones
    for values in itertools.islice(sheet.iter_rows(values_only=True), MAX_ROWS):
        yield ["" if value is None else str(value) for value in values]


def _choose_sheet(sheets: list[Any], columns: Columns) -> tuple[Any, Header]:
    headers = {
        sheet: columns.find_header(map(Header, range(1, ROWS_SEARCHED + 1), _rows(sheet))) for sheet in sheets
    }
    scores = {sheet: columns.found(header) for sheet, header in headers.items() if any(header.cells)}
    if not scores:
        raise BayestomError(f"{columns.source} is empty.")
    best = max(scores, key=scores.__getitem__)
    rivals = [sheet.title for sheet in scores if scores[sheet] == scores[best]]
    if len(rivals) > 1 and scores[best][0] == len(columns.required):
        raise BayestomError(
            f"{columns.source} has the table on several sheets ({', '.join(rivals)}). Put it on one."
        )
    return best, headers[best]


def _read_sheet(sheet: Any, header: Header, columns: Columns) -> pd.DataFrame:
    positions = columns.positions(header.cells)
    rows = [
        [cells[at] if at < len(cells) else "" for at in positions.values()]
        for cells in itertools.islice(_rows(sheet), header.row, None)
    ]
    numbers = pd.RangeIndex(len(rows)) + header.row + 1
    return pd.DataFrame(rows, index=numbers, columns=list(positions), dtype="category")


def write_workbook(frame: pd.DataFrame, path: Path) -> None:
    """Write one sheet, in which text is never a formula."""
    if len(frame) >= MAX_ROWS or len(frame.columns) > MAX_COLUMNS:
        raise TooLargeError(
            f"an Excel sheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns, and the table has "
            f"{len(frame):,} and {len(frame.columns):,}. Write .csv or .csv.gz instead."
        )
    rows = [list(frame.columns), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]
    for text in (value for row in rows for value in row if isinstance(value, str)):
        if len(text) > MAX_CELL_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
            raise BayestomError(f"an Excel cell cannot hold the text {text[:40]!r}. Write .jsonl instead.")
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append([_cell(sheet, value) for value in row])
    workbook.save(path)


def _cell(sheet: Any, value: object) -> object:
    if value is None or (isinstance(value, int) and abs(value) < _MAX_EXACT_INTEGER):
        return value
    # Left to itself, openpyxl drops a float's last digit, and takes text that opens with "=" for a formula.
    cell = WriteOnlyCell(sheet, str(value))
    cell.data_type = "n" if isinstance(value, float) and math.isfinite(value) else "s"
    return cell

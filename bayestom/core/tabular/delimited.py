"""CSV and its relatives. pandas parses; rows that it would lose or cut short are refused by number."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

import pandas as pd

from bayestom.core.errors import BayestomError
from bayestom.core.files import from_cell
from bayestom.core.tabular.header import ROWS_SEARCHED, Columns, Header

_DELIMITERS = ",;\t|"
_CHARACTERS_SEARCHED = 200_000
_NUMBER = re.compile(r'["\s]*[-+]?[.,]?\d[\d.,eE+-]*["\s]*')


def read_delimited(text: str, columns: Columns) -> pd.DataFrame:
    """The wanted columns as categories of text, indexed by the row's number in a spreadsheet."""
    lines = text[:_CHARACTERS_SEARCHED].split("\n")[:ROWS_SEARCHED]
    header = columns.find_header(_candidates(lines))
    positions, width = columns.positions(header.cells), len(header.cells)
    start = sum(len(line) + 1 for line in lines[: header.row])
    # A first row of the header's width makes the parser expect that many cells, whatever the next row has.
    body = (header.delimiter * (width - 1) + " \n" + text[start:]).encode()
    del text
    last_required = max((positions[name] for name in columns.required), default=0)
    try:
        frame = pd.read_csv(
            io.BytesIO(body),
            sep=header.delimiter,
            header=None,
            names=range(width),
            usecols=list(positions.values()),
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            index_col=False,
        )
    except ValueError as error:
        _check_rows(body, header, last_required, columns.source)
        raise BayestomError(f"{columns.source} is not a well-formed table ({str(error).strip()}).") from error
    if not _has_one_plain_row_a_line(body, header, len(frame)):
        _check_rows(body, header, last_required, columns.source)
    frame.index += header.row
    return pd.DataFrame({name: _as_written(frame[at].iloc[1:]) for name, at in positions.items()})


def _candidates(lines: Sequence[str]) -> Iterator[Header]:
    for row, line in enumerate(lines, start=1):
        for delimiter in _DELIMITERS:
            short_enough = line[: csv.field_size_limit()]
            cells = next(csv.reader([short_enough], delimiter=delimiter, skipinitialspace=True), [])
            yield Header(row, cells, delimiter)


def _as_written(column: pd.Series) -> pd.Series:
    """Without the apostrophes that keep a spreadsheet from running text as a formula."""
    if column.cat.categories.str.startswith("'").any():
        return column.map(from_cell).astype("category")
    return column


def _has_one_plain_row_a_line(body: bytes, header: Header, rows: int) -> bool:
    """A quick test, which spares most files the slower `_check_rows`."""
    delimiter = header.delimiter.encode()
    counts = [line.count(delimiter) for line in io.BytesIO(body)]
    return len(counts) == rows and max(counts) < len(header.cells)


def _check_rows(body: bytes, header: Header, last_required: int, source: str) -> None:
    """Refuse the first row that has too many cells, or a quotation mark that swallows other rows."""
    lines = body.decode().split("\n")
    lines.append("")  # a row that reaches this line has a quotation mark left open
    reader = csv.reader((line + "\n" for line in lines), delimiter=header.delimiter, skipinitialspace=True)
    row, first_line, width = header.row, 0, len(header.cells)
    try:
        for cells in reader:
            own_lines, first_line = lines[first_line : reader.line_num], reader.line_num
            if len(own_lines) > 1 and (
                first_line == len(lines) or _holds_rows(own_lines, cells, header.delimiter, last_required)
            ):
                raise csv.Error
            if any(cell.strip() for cell in cells[width:]):
                raise BayestomError(
                    f"{source}, row {row}: {len(cells)} cells, but the header has {width}. "
                    f"Name every column, and put a cell that holds {header.delimiter!r} in quotation marks."
                )
            row += 1
    except csv.Error as error:
        raise BayestomError(
            f"{source}, row {row}: a quotation mark opens a cell that swallows the rows below. "
            'Remove the mark. A cell that is one such mark is written """".'
        ) from error


def _holds_rows(lines: Sequence[str], cells: Sequence[str], delimiter: str, last_required: int) -> bool:
    """Whether the lines of one row each look like a row: enough cells, with numbers in the same places."""
    quoted = next(at for at, cell in enumerate(cells) if "\n" in cell)
    needed = max(quoted, last_required, 1) + 1
    numbers = [at for at, cell in enumerate(cells[:needed]) if _NUMBER.fullmatch(cell)]

    def is_row(line: str) -> bool:
        parts = line.split(delimiter)
        return len(parts) >= needed and all(not parts[at] or _NUMBER.fullmatch(parts[at]) for at in numbers)

    return sum(map(is_row, lines)) > 1

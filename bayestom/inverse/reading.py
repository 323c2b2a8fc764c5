"""Reading maps, as text or in the Moving AI format, and the tables of paths."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import dropwhile

import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.core.files import PathLike, read_text
from bayestom.core.tabular import distinct_cells, read_table
from bayestom.inverse.grid import Cell, GridMap

MAX_CELLS = 2_000_000
MAX_PATH_ROWS = 100_000
_MAX_BYTES = 20_000_000

WALL, FLOOR, KEY, DOOR = "#", ".", "k", "d"
_MOVING_AI_FLOOR, _MOVING_AI_WALLS = ".GS", "@OTW"
_MOVING_AI_HEADER = re.compile(r"(type|height|width)\s+(\w+)", re.IGNORECASE)
_SEPARATED_CELLS = re.compile(r"[^\s,;]([ \t,;][^\s,;])+")

Rows = dict[int, str]  # by line number


def read_map(path: PathLike) -> GridMap:
    """Read a map from a file, as `parse_map` does from text."""
    return parse_map(read_text(path, max_bytes=_MAX_BYTES), source=str(path))


def parse_map(text: str, *, source: str = "the map") -> GridMap:
    """A map from text, where `#` is a wall, `.` floor, a capital letter a goal, `k` a key and `d` a door.

    A Moving AI map is known by its header, and has no goals: add them with `with_goals`.
    """
    rows = {number: line.strip() for number, line in enumerate(text.split("\n"), start=1) if line.strip()}
    header_end = next((number for number, row in rows.items() if row.lower() == "map"), None)
    if header_end and any(map(_MOVING_AI_HEADER.fullmatch, rows.values())):
        return _moving_ai_map(rows, header_end, source)
    return _text_map(rows, source)


def _text_map(rows: Rows, source: str) -> GridMap:
    width = len(next(reversed(rows.values()), ""))
    rows = dict(dropwhile(lambda row: _is_title(row[1], width), rows.items()))
    if all(map(_SEPARATED_CELLS.fullmatch, rows.values())):
        rows = {number: row[::2] for number, row in rows.items()}
    legend = "# for a wall, . for floor, a capital letter for a goal, k for a key and d for a door"
    cells = _cells(rows, f"{WALL}{FLOOR}{KEY}{DOOR}A-Z", legend, source)
    goals: dict[str, Cell] = {}
    for x, y in _where(np.char.isupper(cells)):
        if (name := str(cells[y, x])) in goals:
            raise BayestomError(
                f"{source}, line {list(rows)[y]}: the goal {name} is at both {goals[name]} and {(x, y)}. "
                "Give each goal a letter of its own."
            )
        goals[name] = x, y
    keys, doors = frozenset(_where(cells == KEY)), frozenset(_where(cells == DOOR))
    return GridMap(cells != WALL, dict(sorted(goals.items())), keys, doors)


def _is_title(row: str, width: int) -> bool:
    """Whether a line holds a word, and cannot be a mistyped row of the map."""
    return len(row) != width and bool(re.search(r"[a-z]{3}", row) and re.search(r"[aeiou]", row))


def _moving_ai_map(rows: Rows, header_end: int, source: str) -> GridMap:
    fields = (_MOVING_AI_HEADER.fullmatch(row) for number, row in rows.items() if number < header_end)
    header = {found[1].lower(): found[2] for found in fields if found}
    body = {number: row for number, row in rows.items() if number > header_end}
    legend = f"one of {_MOVING_AI_FLOOR} for floor and one of {_MOVING_AI_WALLS} for an obstacle"
    cells = _cells(body, _MOVING_AI_FLOOR + _MOVING_AI_WALLS, legend, source)
    for name, size in zip(("height", "width"), cells.shape, strict=True):
        if header.get(name, "").lstrip("0") != str(size):
            raise BayestomError(
                f"{source}: the map's {name} is {size}, but its header says {header.get(name, 'nothing')}."
            )
    return GridMap(np.isin(cells, list(_MOVING_AI_FLOOR)))


def _cells(rows: Rows, allowed: str, legend: str, source: str) -> np.ndarray:
    """The characters as `[y, x]`, once they are known to be allowed and to form a rectangle."""
    if not rows:
        raise BayestomError(f"{source} has no rows of cells. Use {legend}.")
    if sum(map(len, rows.values())) > MAX_CELLS:
        raise TooLargeError(f"{source} has more than {MAX_CELLS:,} cells. Cut out the part that matters.")
    first_number, first = next(iter(rows.items()))
    for number, row in rows.items():
        if stray := re.search(f"[^{allowed}]", row):
            raise BayestomError(
                f"{source}, line {number}, column {stray.end()}: {stray[0]!r} is not a cell. Use {legend}."
            )
        if len(row) != len(first):
            raise BayestomError(
                f"{source}, line {number}: this row has {len(row)} cells, but line {first_number} has "
                f"{len(first)}. Fill the short rows."
            )
    return np.array(list(rows.values())).view("U1").reshape(len(rows), len(first))


def _where(mask: np.ndarray) -> Iterable[Cell]:
    return ((x, y) for y, x in np.argwhere(mask).tolist())


def read_path(path: PathLike) -> dict[int, Cell]:
    """The cells in the columns `x` and `y` of a table, by their row in the file. Empty rows are left out."""
    frame = read_table(
        path, ("x", "y"), (), lambda name: str(name).strip("# \t").lower(), max_bytes=_MAX_BYTES
    )
    columns = [np.array(texts)[codes].tolist() for codes, texts in map(distinct_cells, (frame.x, frame.y))]
    rows = {int(row): (x, y) for row, x, y in zip(frame.index, *columns, strict=True) if x or y}
    if len(rows) > MAX_PATH_ROWS:
        raise TooLargeError(f"{path} has more than {MAX_PATH_ROWS:,} rows. Split it.")
    return {
        row: (_whole_number(x, f"{path}, row {row}: x"), _whole_number(y, f"{path}, row {row}: y"))
        for row, (x, y) in rows.items()
    }


def _whole_number(text: str, what: str) -> int:
    with suppress(ValueError):
        if (number := float(text.replace(",", "."))).is_integer():
            return int(number)
    raise BayestomError(f"{what} must be a whole number, such as 3, not {text[:40]!r}.")

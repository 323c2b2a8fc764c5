"""Finding a table's header among its first rows, and the wanted columns in it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bayestom.core.errors import BayestomError
from bayestom.core.files import from_cell

ROWS_SEARCHED = 100


class Header(NamedTuple):
    """A row that may be the header: its number from 1, its cells and, in a text file, their delimiter."""

    row: int
    cells: Sequence[object]
    delimiter: str = ","


@dataclass(frozen=True)
class Columns:
    """The columns that a caller wants from `source`. `spell` turns a header cell into a column's name."""

    required: Sequence[str]
    optional: Sequence[str]
    spell: Callable[[object], str]
    keep_others: bool
    source: str

    def names(self, cells: Iterable[object]) -> list[str]:
        return [self.spell(from_cell(cell) if isinstance(cell, str) else cell) for cell in cells]

    def found(self, header: Header) -> tuple[int, int]:
        """How many of the required and of the optional columns a row names."""
        names = set(self.names(header.cells))
        return len(names.intersection(self.required)), len(names.intersection(self.optional))

    def find_header(self, candidates: Iterable[Header]) -> Header:
        """The first row that names the most wanted columns or, among equals, has the most words as cells."""

        def score(header: Header) -> tuple[int, int, int]:
            return *self.found(header), sum(str(cell).strip()[:1].isalpha() for cell in header.cells)

        return max(candidates, key=score, default=Header(1, []))

    def positions(self, cells: Sequence[object]) -> dict[str, int]:
        """Where each wanted column stands in the header. Others that share a name become `note`, `note.1`."""
        names = self.names(cells)
        if missing := [name for name in self.required if name not in names]:
            present = ", ".join(str(cell).strip()[:40] for cell in cells[:30] if str(cell).strip())
            raise BayestomError(
                f"{self.source} has no column {', '.join(missing)}. "
                f"It needs the columns {', '.join(self.required)}; it has {present or 'none'}."
            )
        positions: dict[str, int] = {}
        for at, name in enumerate(names):
            if self.is_named(name) and name in positions:
                raise BayestomError(f"{self.source} has the column {name} twice. Remove one.")
            if self.is_named(name) or (name and self.keep_others):
                positions[f"{name}.{names[:at].count(name)}" if name in positions else name] = at
        return positions

    def is_named(self, name: str) -> bool:
        return name in self.required or name in self.optional

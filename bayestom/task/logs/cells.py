"""A log's cells as people type them. Each column is parsed once for each distinct value."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError, unknown
from bayestom.core.tabular import distinct_cells
from bayestom.inference.data import MISSING

Parser = Callable[[str], float]

_MISSING_CELLS = {"", ".", "na", "n/a", "nan", "null", "none", "<na>", "#n/a"}
_MISSING_IDS = {"", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"}  # Nan and Na are names
_FALSE, _TRUE = ("false", "0", "no", "n", "f"), ("true", "1", "yes", "y", "t")
_FLAGS = {"false": 0.0, "true": 1.0}
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})([.,]0)?", re.ASCII)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def plain_name(text: object) -> str:
    """A name whatever its case, and whether spaces, hyphens or underscores join its words."""
    words = re.sub(r"(?<=\w)-(?=\w)", " ", unicodedata.normalize("NFC", str(text)))
    return "_".join(words.lower().split())


def number(text: str) -> float:
    """A finite number, with a decimal point or a decimal comma."""
    try:
        value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if "_" in text or not math.isfinite(value):
        raise BayestomError(f"{text[:80]!r} is not a finite number.")
    return value


def whole_number(text: str) -> int:
    value = number(text)
    if not (value.is_integer() and abs(value) < 1e15):
        raise BayestomError(f"{text[:80]!r} is not a whole number.")
    return int(value)


def _number_or_flag(text: str) -> float:
    return _FLAGS[text.lower()] if text.lower() in _FLAGS else number(text)


def _meaning(text: str) -> str | float:
    """What is left of a cell once its spelling is set aside, so that True is 1.0 and Rock is rock."""
    try:
        return _number_or_flag(text)
    except BayestomError:
        return plain_name(text)


def _spellings(label: Any) -> list[str]:
    if isinstance(label, bool | np.bool_):
        return list(_TRUE if label else _FALSE)
    return [str(label)]


def label_parser(what: str, labels: Sequence[Any], aliases: Mapping[str, Any] | None = None) -> Parser:
    """Turns a cell into a label's index. Any spelling or initial will do that fits only one label."""
    names = [(text, at) for at, label in enumerate(labels) for text in _spellings(label)]
    names += [(text, labels.index(label)) for text, label in (aliases or {}).items() if label in labels]
    exact = dict(names)
    loose = _unambiguous([(_meaning(text), at) for text, at in names])
    initials = _unambiguous([(text[:1].lower(), at) for text, at in names if text[:1].isalpha()])

    def parse(text: str) -> int:
        at = exact.get(text, loose.get(_meaning(text), initials.get(text.lower())))
        if at is None:
            at = _rounded_label(_meaning(text), labels)
        if at is None:
            raise BayestomError(unknown(what, text, labels))
        return at

    return parse


def _rounded_label(value: str | float, labels: Sequence[Any]) -> int | None:
    """The one label that differs from a number only by rounding, as 0.1 + 0.2 does from 0.3."""
    if isinstance(value, str):
        return None
    floats = [(at, label) for at, label in enumerate(labels) if isinstance(label, float)]
    if value.is_integer():  # two whole numbers are never one, however large they are
        floats = [(at, label) for at, label in floats if not label.is_integer()]
    close = [at for at, label in floats if math.isclose(label, value, rel_tol=1e-6, abs_tol=1e-12)]
    return close[0] if len(close) == 1 else None


def _unambiguous(pairs: Sequence[tuple[Any, int]]) -> dict[Any, int]:
    uses = Counter(key for key, _ in set(pairs))
    return {key: at for key, at in pairs if uses[key] == 1}


def _natural(text: str) -> tuple[str, str]:
    """Sorts ep2 before ep10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text), text


def filled_rows(rows: int, coded: Iterable[tuple[np.ndarray, list[str]]]) -> np.ndarray:
    """Which rows hold anything in these columns, each given as its `distinct_cells`."""
    filled = np.zeros(rows, bool)
    for codes, texts in coded:
        filled |= np.array([bool(text) for text in texts])[codes]
    return filled


class Cells:
    """The rows of a table that hold anything in the columns that we read.

    Args:
        also_kept: Flags rows that count although those columns are empty, if a filled row follows.

    Attributes:
        row_numbers: Each row's number in the source, as its author sees it.
        frame: Those rows, with every column.
    """

    def __init__(
        self, frame: pd.DataFrame, columns: Sequence[str], source: str, also_kept: np.ndarray | None = None
    ) -> None:
        coded = {name: distinct_cells(frame[name]) for name in columns if name in frame}
        filled = filled_rows(len(frame), coded.values())
        if not filled.any():
            raise BayestomError(f"{source} has a header but no rows.")
        if also_kept is not None:
            filled |= also_kept & (np.arange(len(frame)) < np.flatnonzero(filled)[-1])
        self.source, self.frame = source, frame if filled.all() else frame[filled]
        self.row_numbers = self.frame.index.to_numpy()
        self._coded = {name: (codes[filled], texts) for name, (codes, texts) in coded.items()}

    def __contains__(self, column: object) -> bool:
        return column in self._coded

    def __len__(self) -> int:
        return len(self.row_numbers)

    def fault(self, at: Any, cause: str, column: str | None = None) -> BayestomError:
        """The error for a row, or for one of its cells."""
        place = "" if column is None else f" (column {column!r})"
        return BayestomError(f"{self.source}, row {self.row_numbers[at]}: {cause}{place}")

    def _parsed(self, column: str, parse: Parser, if_missing: float | None) -> np.ndarray:
        codes, texts = self._coded[column]
        values, causes = np.zeros(len(texts)), {}
        for code, text in enumerate(texts):
            try:
                values[code] = parse(text)
            except BayestomError as error:
                if if_missing is not None and text.lower() in _MISSING_CELLS:
                    values[code] = if_missing
                else:
                    causes[code] = str(error)
        for at in np.flatnonzero(np.isin(codes, list(causes)))[:1]:
            raise self.fault(at, causes[codes[at]], column)
        return values[codes]

    def integers(self, column: str, parse: Parser, *, required: bool = False) -> np.ndarray:
        """What `parse` makes of each cell. One that is missing, or whose column is, gives `MISSING`."""
        if column not in self:
            return np.full(len(self), MISSING, np.int64)
        return self._parsed(column, parse, None if required else MISSING).astype(np.int64)

    def numbers(self, column: str) -> np.ndarray:
        """Each cell's number, or NaN."""
        codes, texts = self._coded[column]
        commas = [code for code, text in enumerate(texts) if "," in text]
        doubtful = [code for code in commas if _THOUSANDS.fullmatch(texts[code])]
        if doubtful and len(doubtful) == len(commas):
            at = np.flatnonzero(np.isin(codes, doubtful))[0]
            cause = f"the comma in {texts[codes[at]]!r} may mark decimals or thousands. "
            raise self.fault(at, cause + "Save numbers with a decimal point and no other mark.", column)
        return self._parsed(column, _number_or_flag, math.nan)

    def has_ids(self, column: str) -> bool:
        if column not in self:
            return False
        codes, texts = self._coded[column]
        return any(texts[code] not in _MISSING_IDS for code in np.unique(codes))

    def ids(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """Each row's rank among the sorted ids, and those ids: numbers if all are whole, else text."""
        codes, texts = self._coded[column]
        for at in np.flatnonzero(np.array([text in _MISSING_IDS for text in texts])[codes])[:1]:
            raise self.fault(at, f"{column} is {'missing' if texts[codes[at]] else 'empty'}.")
        used = np.flatnonzero(np.bincount(codes))
        ids: list[Any] = [unicodedata.normalize("NFC", texts[code]) for code in used]
        if all(_WHOLE_NUMBER.fullmatch(text) for text in ids):
            ids = [int(re.split("[.,]", text)[0]) for text in ids]
            distinct = np.array(sorted(set(ids)), np.int64)
        else:
            self._refuse_twins(column, dict(zip(ids, used, strict=True)))
            distinct = np.array(sorted(set(ids), key=_natural), object)
        rank = {value: at for at, value in enumerate(distinct.tolist())}
        rank_of_code = np.zeros(len(texts), np.int64)
        rank_of_code[used] = [rank[value] for value in ids]
        return rank_of_code[codes], distinct

    def _refuse_twins(self, column: str, code_of_id: Mapping[str, int]) -> None:
        first_spelling: dict[str, str] = {}
        for text, code in code_of_id.items():
            twin = first_spelling.setdefault(" ".join(text.casefold().split()), text)
            if twin != text:
                cause = f"{text!r} and {twin!r} differ only in case or spaces. "
                cause += "Spell them alike if they are one, and otherwise rename one."
                raise self.fault(np.argmax(self._coded[column][0] == code), cause, column)

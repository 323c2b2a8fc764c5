"""Logs of behaviour: a row a step, read from CSV, TSV, JSON Lines or a DataFrame, and checked row by row."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError, unknown
from bayestom.core.files import PathLike, as_cell, atomic
from bayestom.core.tabular import distinct_cells, read_table, select_columns
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.names import ACTIONS, TAGS, normalise

REQUIRED = ("episode", "step", "action", "partner_action", *TAGS)
OPTIONAL = ("timeout_pressure", "released", "position", "partner_position", "partner")
MAX_BYTES = 500_000_000
ABSENT = -1

_MISSING = ("", "na", "n/a", "nan", "null", "none", "<na>", "#n/a")
_FLAGS = dict.fromkeys(("false", "0", "no", "n", "f", "low"), 0) | dict.fromkeys(
    ("true", "1", "yes", "y", "t", "high"), 1
)


@dataclass(frozen=True, eq=False)
class Log:
    """A checked log, sorted by episode and step. Values are indices, or `ABSENT`.

    Attributes:
        episodes, partners: Each episode's id, and its partner's id if the log has them.
        context: Each episode's `Context.code`.
        starts: Each episode's first row, then the number of rows.
        steps: For each row, its `row` number in the source, its `step` as written, `action`, `partner_action`,
            `timeout_pressure`, `released`, and `position` and `partner_position` in twentieths.
    """

    source: str
    episodes: np.ndarray
    partners: np.ndarray | None
    context: np.ndarray
    starts: np.ndarray
    steps: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.episodes)

    def select(self, episodes: np.ndarray) -> "Log":
        """The episodes with these indices."""
        lengths = np.diff(self.starts)[episodes]
        starts = np.append(0, lengths.cumsum())
        rows = np.arange(starts[-1]) + np.repeat(self.starts[episodes] - starts[:-1], lengths)
        return replace(
            self,
            episodes=self.episodes[episodes],
            partners=None if self.partners is None else self.partners[episodes],
            context=self.context[episodes],
            starts=starts,
            steps={name: column[rows] for name, column in self.steps.items()},
        )


LogLike: TypeAlias = Log | pd.DataFrame | PathLike


def _number(text: str) -> float:
    return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-")) if "_" not in text else float("nan")


def _label(what: str, labels: Sequence[str]) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if normalise(text) not in labels:
            raise BayestomError(unknown(what, text, labels))
        return labels.index(normalise(text))

    return parse


def _flag(text: str) -> int:
    return _FLAGS[re.sub(r"[.,]0+$", "", text.lower())]


def _step(text: str) -> int:
    if not (_number(text).is_integer() and 0 <= _number(text) < 1e9):
        raise ValueError
    return int(_number(text))


def _position(text: str) -> int:
    if not -0.01 <= _number(text) <= 8.01:
        raise ValueError
    return round(_number(text) * lane.UNITS)


_PARSERS: dict[str, tuple[Callable[[str], int], str]] = {
    "step": (_step, "a whole number from 0 up"),
    "action": (_label("action", ACTIONS), ""),
    "partner_action": (_label("partner_action", ACTIONS), ""),
    **{tag: (_label(tag, labels), "") for tag, labels in TAGS.items()},
    "timeout_pressure": (_flag, "low or high"),
    "released": (_flag, "true or false"),
    "position": (_position, "a number from 0 to 8"),
    "partner_position": (_position, "a number from 0 to 8"),
}


class _Rows:
    """The rows that hold anything, with each column as codes into its distinct texts."""

    def __init__(self, frame: pd.DataFrame, source: str) -> None:
        cells = {str(name): distinct_cells(frame[name]) for name in frame.columns}
        filled = np.any(
            [np.array([bool(text) for text in texts])[codes] for codes, texts in cells.values()], axis=0
        )
        self.source, self.numbers = source, frame.index.to_numpy()[filled]
        self.cells = {name: (codes[filled], texts) for name, (codes, texts) in cells.items()}

    def fail(self, at: Any, cause: str) -> BayestomError:
        return BayestomError(f"{self.source}, row {self.numbers[at]}: {cause}")

    def values(self, name: str) -> np.ndarray:
        if name not in self.cells:
            return np.full(len(self.numbers), ABSENT, np.int32)
        (codes, texts), (parse, expected) = self.cells[name], _PARSERS[name]
        parsed, causes = np.full(len(texts), ABSENT, np.int32), {}
        for code, text in enumerate(texts):
            if text.lower() in _MISSING and name in (*OPTIONAL, "partner_action"):
                continue
            try:
                parsed[code] = parse(text)
            except BayestomError as error:
                causes[code] = str(error)
            except (ValueError, KeyError):
                causes[code] = f"{name} must be {expected}, not {text[:80]!r}."
        if len(bad := np.flatnonzero(np.isin(codes, list(causes)))):
            raise self.fail(bad[0], causes[codes[bad[0]]])
        return parsed[codes]

    def ids(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Each row's rank among the sorted ids, and those ids: numbers if all are whole numbers, else text."""
        codes, texts = self.cells[name]
        if len(blank := np.flatnonzero(np.array([not text for text in texts])[codes])):
            raise self.fail(blank[0], f"{name} is empty.")
        used = np.flatnonzero(np.bincount(codes))
        ids: list[Any] = [texts[code] for code in used]
        if all(re.fullmatch(r"-?(0|[1-9]\d{0,17})([.,]0)?", text, re.ASCII) for text in ids):
            ids = [int(re.split("[.,]", text)[0]) for text in ids]
        distinct = sorted(set(ids), key=_natural) if isinstance(ids[0], str) else sorted(set(ids))
        rank, of_code = {value: at for at, value in enumerate(distinct)}, np.zeros(len(texts), np.int64)
        of_code[used] = [rank[value] for value in ids]
        return of_code[codes], np.array(distinct, dtype=object if isinstance(ids[0], str) else np.int64)


def _natural(text: str) -> tuple[str, str]:
    """Sorts ep2 before ep10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text), text


def read_log(log: LogLike) -> Log:
    """Check a log and put it in order. Episodes are sorted by partner and then by id."""
    if isinstance(log, Log):
        return log
    if isinstance(log, pd.DataFrame):
        frame = select_columns(log.reset_index(drop=True), REQUIRED, OPTIONAL, normalise, "the DataFrame")
        rows = _Rows(frame, "the DataFrame")
    else:
        rows = _Rows(read_table(log, REQUIRED, OPTIONAL, normalise, max_bytes=MAX_BYTES), str(log))
    if not len(rows.numbers):
        raise BayestomError(f"{rows.source} has a header but no rows.")
    values = {name: rows.values(name) for name in _PARSERS}
    episode, episode_ids = rows.ids("episode")
    has_partners = "partner" in rows.cells and any(
        rows.cells["partner"][1][code] for code in np.unique(rows.cells["partner"][0])
    )
    partner, partner_ids = rows.ids("partner") if has_partners else (np.zeros_like(episode), None)

    order = np.lexsort((values["step"], episode, partner))
    same = (np.diff(episode[order]) == 0) & (np.diff(partner[order]) == 0)
    firsts = order[np.append(True, ~same)]
    step, jump = values["step"], np.diff(values["step"][order])

    def named(at: int) -> str:
        return f"episode {episode_ids.tolist()[episode[at]]!r}"

    for at in np.flatnonzero(same & (jump != 1))[:1]:
        before, row = order[at], order[at + 1]
        if jump[at] == 0:
            cause = f"duplicate step {step[row]} of {named(row)}, also in row {rows.numbers[before]}. Each step has one row."
        else:
            cause = f"{named(row)} jumps from step {step[before]} to {step[row]}. Give each step a row; partner_action may be empty."
        raise rows.fail(row, cause)
    for row in firsts[step[firsts] > 1][:1]:
        raise rows.fail(row, f"{named(row)} starts at step {step[row]}. Steps count from 0 or from 1.")
    for tag in TAGS:
        for row in order[1:][same & (np.diff(values[tag][order]) != 0)][:1]:
            raise rows.fail(row, f"{tag} changes within {named(row)}. The tags hold for a whole episode.")
    context = lane.Context(*(values.pop(tag)[firsts] for tag in TAGS)).code
    steps = {name: column[order] for name, column in (values | {"row": rows.numbers}).items()}
    starts = np.append(np.flatnonzero(np.append(True, ~same)), len(order))
    partners = None if partner_ids is None else partner_ids[partner[firsts]]
    return Log(rows.source, episode_ids[episode[firsts]], partners, context, starts, steps)


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write CSV, or TSV or JSON Lines by the suffix, atomically. Text stays text in a spreadsheet."""
    suffix = Path(path).suffix.lower()
    with atomic(path) as scratch:
        if suffix in (".jsonl", ".ndjson"):
            frame.to_json(scratch, orient="records", lines=True)
            return
        texts = {
            name: column.map(as_cell) for name, column in frame.items() if column.dtype.kind not in "biuf"
        }
        safe = frame.assign(**texts).rename(columns=as_cell)
        safe.to_csv(scratch, sep="\t" if suffix == ".tsv" else ",", index=False, lineterminator="\n")

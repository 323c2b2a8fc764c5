"""Writing a table in the form that its file name asks for."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike, as_cell, atomic, write_text

TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx", ".json", ".jsonl", ".ndjson")


def check_table_suffix(path: PathLike, also: Sequence[str] = ()) -> str:
    """Which of `TABLE_SUFFIXES` or `also` the name ends in, in any case. None, or `.txt`, means `.csv`."""
    for suffix in (*also, *TABLE_SUFFIXES):
        if Path(path).name.lower().endswith(suffix.lower()):
            return suffix.lower()
    if Path(path).suffix.lower() in ("", ".txt"):
        return ".csv"
    raise BayestomError(
        f"cannot write {path}: its suffix names no format that bayestom writes here. "
        f"Use {', '.join((*TABLE_SUFFIXES, *also))}."
    )


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a table atomically, as its suffix says. Text stays text in a spreadsheet."""
    suffix = check_table_suffix(path)
    if suffix == ".xlsx":
        from bayestom.core.tabular.workbooks import write_workbook  # openpyxl is slow to import

        with atomic(path) as scratch:
            write_workbook(frame, scratch)
    elif suffix == ".json":
        write_text(path, "[\n" + ",\n".join(_json_rows(frame)) + "\n]\n")
    elif suffix in (".jsonl", ".ndjson"):
        write_text(path, "\n".join(_json_rows(frame)) + "\n")
    else:
        _write_delimited(frame, path, suffix)


def _json_rows(frame: pd.DataFrame) -> list[str]:
    """Strict JSON with every digit, which `DataFrame.to_json` does not give. An infinity becomes text."""
    names = [str(name) for name in frame.columns]
    rows = frame.astype(object).where(frame.notna(), None).replace({math.inf: "inf", -math.inf: "-inf"})
    encoder = json.JSONEncoder(separators=(",", ":"), default=str)
    return [encoder.encode(dict(zip(names, row, strict=True))) for row in rows.to_numpy().tolist()]


def _write_delimited(frame: pd.DataFrame, path: PathLike, suffix: str) -> None:
    safe = frame.rename(columns=as_cell)
    for at, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biuf":
            safe.isetitem(at, frame.iloc[:, at].map(as_cell))
    compression = {"method": "gzip", "compresslevel": 6, "mtime": 0, "filename": ""}
    with atomic(path) as scratch, scratch.open("wb") as file:
        safe.to_csv(
            file,
            sep="\t" if suffix.startswith(".tsv") else ",",
            index=False,
            lineterminator="\n",
            compression=compression if suffix.endswith(".gz") else None,
        )

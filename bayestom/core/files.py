"""Reading files as people save them, and writing files whole or not at all."""

import csv
import gzip
import json
import math
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from bayestom.core.errors import BayestomError, TooLargeError

PathLike = str | os.PathLike[str]

# A byte-order mark is tried first. Latin-1 accepts any bytes, so the library never has to guess.
_ENCODINGS = ("utf-8", "windows-1252", "latin-1")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_FORMULA = re.compile(r"'*(?:[-+@\t\r]|\s*=)")


def read_bytes(path: PathLike, *, max_bytes: int) -> bytes:
    """Read a file, unpacked if its name ends in `.gz`. The limit applies to the unpacked content."""
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise BayestomError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if len(data) > max_bytes:
        raise TooLargeError(f"{path} is larger than the limit of {max_bytes:,} bytes. Split it.")
    return data


def read_text(path: PathLike, *, max_bytes: int) -> str:
    """Read UTF-8, Windows-1252, or UTF-16 or -32 with a byte-order mark. Lines end in `\\n`."""
    from bs4.dammit import UnicodeDammit  # a tenth of a second, which `--help` need not spend

    data = read_bytes(path, max_bytes=max_bytes)
    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup if data else ""
    if text is None or _CONTROL.search(text):
        raise BayestomError(f"{path} is a binary file, not text. Save it as plain UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def read_json(path: PathLike, *, max_bytes: int) -> Any:
    """Read one JSON document."""
    return parse_json(read_text(path, max_bytes=max_bytes), path)


def parse_json(text: str, path: PathLike) -> Any:
    """Parse the JSON document that was read from `path`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise BayestomError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise BayestomError(f"{path}: the JSON is nested too deeply or holds too long a number.") from error


def check_format(header: object, name: str, newest: int, source: object) -> int:
    """Return the version in `{"format": name, "version": n}`; refuse a foreign or newer file."""
    if not isinstance(header, Mapping) or header.get("format") != name:
        raise BayestomError(f"{source} is not a {name} file.")
    version = header.get("version")
    if not isinstance(version, int) or isinstance(version, bool) or version < 1:
        raise BayestomError(f"{source} is damaged: its format version is {version!r}.")
    if version > newest:
        raise BayestomError(
            f"{source} has format version {version}, and this bayestom reads up to {newest}. "
            "Upgrade bayestom."
        )
    return version


def check_free(paths: Iterable[PathLike], *, overwrite: bool, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse, before any long work, paths that cannot be written or that hold a user's results.

    A path that is one of the files in `inputs`, under any name, is refused even with `overwrite`.
    Inputs that name no file, such as a built-in suite, are passed over.
    """
    sources = [source for source in inputs if source is not None and os.path.isfile(source)]  # noqa: PTH113
    for path in paths:
        target = _followed(path)
        if target.is_dir():
            raise BayestomError(f"cannot write {path}: it is a folder. Give a file name.")
        folder = next(parent for parent in target.parents if parent.exists())
        if not folder.is_dir():
            raise BayestomError(f"cannot write {path}: {folder} is a file, not a folder.")
        if not os.access(folder, os.W_OK):
            raise BayestomError(f"cannot write {path}: the folder {folder} is read-only.")
        if not target.exists():
            continue
        for source in filter(target.samefile, sources):
            raise BayestomError(f"cannot write {path}: it is the input {source}. Choose another place.")
        if not overwrite:
            raise BayestomError(f"{path} exists. Choose another place, or replace it with --overwrite.")


def _followed(path: PathLike) -> Path:
    """The absolute path, with symbolic links followed."""
    return Path(os.path.realpath(path))


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, and move it onto `path` if the block succeeds.

    A symbolic link stays a link, and its target is replaced. A replaced file keeps its permissions.
    """
    target = _followed(path)
    scratch = target.parent / f".{uuid.uuid4().hex}.part{Path(path).suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not target.is_file():
            raise BayestomError(f"cannot write {path}: it is a folder or a device. Give a file name.")
        if target.exists():
            scratch.touch(mode=0o600)  # private content is never readable by others, even while it is written
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise BayestomError(f"cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def to_json(document: Any, *, indent: int | None = 2) -> str:
    """Strict JSON: arrays become lists, and NaN and infinities become null."""
    return json.dumps(_plain(document), indent=indent, allow_nan=False)


def write_json(path: PathLike, document: Any) -> None:
    """Write `to_json(document)` atomically."""
    write_text(path, to_json(document) + "\n")


def as_cell(value: object) -> object:
    """Keep text from being run as a spreadsheet formula, by a leading apostrophe."""
    return "'" + value if isinstance(value, str) and _FORMULA.match(value) else value


def from_cell(text: str) -> str:
    """Undo `as_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table atomically, with text kept as text."""
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_cell, header))
        writer.writerows(map(as_cell, row) for row in rows)


def cache_folder() -> Path:
    """Where work that can be redone is kept: `BAYESTOM_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("BAYESTOM_CACHE") or platformdirs.user_cache_dir("bayestom"))

"""Progress of long work, on stderr. The library is silent unless the caller turns it on."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

_shown: ContextVar[bool] = ContextVar("progress_shown", default=False)
_SECONDS_BETWEEN_LINES = 10.0


class Advance(Protocol):
    """Reports `count` more units of work as done. A `note` is shown beside the progress."""

    def __call__(self, count: int, note: str = "") -> None: ...


def show_progress(shown: bool = True) -> None:
    """Turn progress reports on or off."""
    _shown.set(shown)


@contextmanager
def progress(label: str, total: int) -> Iterator[Advance]:
    """Yield `advance(n)`: a bar on a terminal, and a line now and then in a log."""
    if not _shown.get():
        yield lambda count, note="": None
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(label), total=total)
            yield lambda count, note="": bar.update(
                task, advance=count, description=escape(f"{label} {note}")
            )
    else:
        yield _line_reporter(label, total)


def _line_reporter(label: str, total: int) -> Advance:
    done, last = 0, time.monotonic()
    print(f"{label}: 0/{total}", file=sys.stderr, flush=True)

    def advance(count: int, note: str = "") -> None:
        nonlocal done, last
        done += count
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{label}: {done}/{total} {note}".rstrip(), file=sys.stderr, flush=True)

    return advance

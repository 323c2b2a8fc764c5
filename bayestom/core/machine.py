"""What this machine offers."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from threading import Event, Thread, local
from typing import TypeVar

Item = TypeVar("Item")

_SECONDS_BETWEEN_LOOKS = 0.2  # a wait without a time limit may not notice Ctrl-C
_worker = local()


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_stop() -> None:
    """End long work on a thread of `run_threads` if its result is no longer wanted. Elsewhere, do nothing."""
    if hasattr(_worker, "stop") and _worker.stop.is_set():
        raise CancelledError


def run_threads(work: Callable[[Item], object], items: Iterable[Item], threads: int | None = None) -> None:
    """Do `work` on each item, by default on a thread for each core.

    A failure cancels what has not begun, and is raised once the rest has ended. Ctrl-C is answered at once.
    An item that is under way ends at its next `check_stop`, and does not keep the program from exiting.
    """
    if threads == 1:
        for item in items:
            work(item)
        return
    numbered = list(enumerate(items))
    waiting = iter(numbered)
    failures: dict[int, BaseException] = {}
    stop = Event()

    def take_turns() -> None:
        _worker.stop = stop
        while not stop.is_set():
            if (taken := next(waiting, None)) is None:
                return
            position, item = taken
            try:
                work(item)
            except BaseException as error:
                if not (stop.is_set() and isinstance(error, CancelledError)):
                    failures[position] = error
                stop.set()

    # Not a ThreadPoolExecutor, for whose threads Python waits before it exits.
    workers = [Thread(target=take_turns, daemon=True) for _ in range(min(threads or cores(), len(numbered)))]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            while worker.is_alive():
                worker.join(_SECONDS_BETWEEN_LOOKS)
    finally:
        stop.set()
    if failures:
        raise failures[min(failures)]

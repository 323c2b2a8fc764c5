"""Whole commands by the wall clock: the median of three runs, after one that fills the caches."""

import resource
import subprocess
import sys
import time
from statistics import median

COMMANDS = {
    "help": ["--help"],
    "bench": ["bench"],
    "exact_grid": ["bench", "--suite", "grid", "--agent", "bayes"],
}


def _seconds(arguments: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "bayestom", *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


def measure(quick: bool) -> dict[str, float]:
    figures = {}
    for name, arguments in list(COMMANDS.items())[: 1 if quick else None]:
        _seconds(arguments)
        figures[f"{name}_seconds"] = median(_seconds(arguments) for _ in range(3))
    return figures | {
        "commands_peak_megabytes": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    }

"""The solver's gap after a second and after three, on one thread, beside SARSOP's after ten.

SARSOP is run if its `pomdpsol` is on PATH. Seconds are CPU seconds, so that a busy machine changes little.
"""

import re
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from bayestom import datasets
from bayestom.planning import BeliefPoint, read_pomdp, solve

PROBLEMS = "Hallway", "Hallway2", "TagAvoid"
_SLICE = 0.02  # the effort between two looks at the clock

# A line of pomdpsol's progress table: seconds, trials, backups, lower bound, upper bound and more.
_PROGRESS = re.compile(r"^\s*[\d.]+\s+\d+\s+\d+\s+(-?[\d.e+-]+)\s+(-?[\d.e+-]+)\s", re.MULTILINE)


def _our_gaps(path: Path, marks: tuple[float, ...]) -> list[float]:
    start = BeliefPoint.start(read_pomdp(path))
    solve(read_pomdp(path), effort=0)  # compilation is not timed
    began, gaps = time.process_time(), []
    found = solve(start, effort=0, threads=1)
    for seconds in marks:
        gap = found.gap
        while time.process_time() - began < seconds:
            gap = found.gap
            found.tighten(start, effort=_SLICE)
        gaps.append(gap)
    return gaps


def _sarsop_gap(program: str, path: Path, seconds: int) -> float:
    """pomdpsol's own limit is on the wall clock, so the system stops it at so many CPU seconds."""

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    unbuffered = ["stdbuf", "-oL"] if shutil.which("stdbuf") else []
    with tempfile.TemporaryDirectory() as folder:
        command = [*unbuffered, program, str(path.resolve())]
        run = subprocess.run(
            command, cwd=folder, preexec_fn=limit, capture_output=True, text=True, check=False
        )
    lower, upper = _PROGRESS.findall(run.stdout)[-1]
    return float(upper) - float(lower)


def measure(quick: bool) -> dict[str, float] | str:
    try:
        paths = {name: datasets.find(f"pomdp/{name}.pomdp") for name in PROBLEMS[: 1 if quick else None]}
    except datasets.MissingDataError as error:
        return str(error)
    sarsop, marks, figures = shutil.which("pomdpsol"), (0.3,) if quick else (1, 3), {}
    if sarsop is None:
        print("SARSOP is left out: pomdpsol is not on PATH.")
    for name, path in paths.items():
        gaps = {
            f"solver_{name}_gap_{mark}s": gap for mark, gap in zip(marks, _our_gaps(path, marks), strict=True)
        }
        figures |= gaps
        if sarsop is not None:
            seconds = 2 if quick else 10
            figures[f"sarsop_{name}_gap_{seconds}s"] = theirs = _sarsop_gap(sarsop, path, seconds)
            figures |= {f"{key}_ratio": gap / theirs for key, gap in gaps.items()}
    return figures

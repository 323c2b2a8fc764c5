"""Inverse planning after compilation: the food-truck walks, ten goals on a large map, and a grid beside memo.

memo needs Python 3.12. If it is installed for another interpreter, name that one in BAYESTOM_MEMO_PYTHON.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from _trucks import partners, read_walks
from common import data_path

from bayestom.inverse import GridMap, infer_goals, read_map


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median CPU time, after a first run that compiles."""
    times = []
    for _ in range(repeats + 1):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return float(np.median(times[1:]))


def food_trucks(repeats: int) -> dict[str, float]:
    """Sight, planning for 343 desires and 28 first beliefs on three maps, and all 78 posteriors."""
    walks = read_walks()

    def work() -> list:
        students = partners(walks)
        return [students[walk.wall].infer(walk.path, walk.world, rationality=2.5) for walk in walks]

    return {"food_trucks_seconds": seconds(work, repeats)}


def large_map(repeats: int) -> dict[str, float]:
    """Reading the map, planning for ten goals, and the posterior along 200 moves."""
    file, rng = data_path("inverse/64room_000.map"), np.random.default_rng(0)
    grid = read_map(file)
    start, *cells = map(tuple, rng.choice(np.argwhere(grid.floor.T), 11, replace=False).tolist())
    goals, path = dict(zip("ABCDEFGHIJ", cells, strict=True)), [start]
    for move in rng.choice(["up", "down", "left", "right"], 200):
        path.append(grid.step(path[-1], move))
    return {
        "large_map_seconds": seconds(lambda: infer_goals(read_map(file).with_goals(goals), path), repeats),
        "large_map_peak_megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def against_memo(python: str, side: int) -> dict[str, float]:
    """Two rooms and two goals. memo gets just as many sweeps as its values need."""
    floor = np.ones((side, side), dtype=bool)
    floor[side // 4 :, side // 2] = False
    grid = GridMap(floor, {"A": (0, side - 1), "B": (side - 1, 0)})
    values, ours = grid.partner().values(), seconds(lambda: grid.partner().values(), 50)
    problem = {"floor": floor.tolist(), "goals": list(grid.goals.values()), "sweeps": int(-values.min())}
    command = [python, str(Path(__file__).parent / "with_memo" / "grid.py")]
    done = subprocess.run(command, input=json.dumps(problem), stdout=subprocess.PIPE, text=True, check=True)
    figures = {"grid_seconds": ours}
    for name, result in json.loads(done.stdout).items():
        np.testing.assert_allclose(np.array(result["values"])[floor.ravel()], values, atol=1e-3)
        figures[f"grid_speed_over_{name}_memo"] = result["seconds"] / ours
    return figures


def measure(quick: bool) -> dict[str, float] | str:
    repeats, figures = 1 if quick else 5, {}
    with suppress(SystemExit):  # `data_path` has then said which file is missing
        figures |= large_map(repeats) | food_trucks(repeats)
    if python := sys.executable if find_spec("memo") else os.environ.get("BAYESTOM_MEMO_PYTHON"):
        figures |= against_memo(python, 8 if quick else 32)
    else:
        print(
            "left out: the comparison with memo, which is not installed (pip install memo-lang)",
            file=sys.stderr,
        )
    return figures or "neither the public data nor memo is here"

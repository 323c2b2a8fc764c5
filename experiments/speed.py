"""The speed benchmarks, each in its own process. A ratio is ours over the baseline's, from the same run."""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

from common import Experiment

from bayestom.report import Table

PARTS = sorted(path.stem for path in (Path(__file__).parent / "benchmarks").glob("[!_]*.py"))


def measure(part: str, quick: bool) -> dict[str, float] | str:
    """The part's figures, or why it cannot run here."""
    with redirect_stdout(sys.stderr):
        return import_module(f"benchmarks.{part}").measure(quick)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="run just these")
    experiment = Experiment(__file__, __doc__, parser)
    figures, left_out = {}, {}
    for part in experiment.options.only:
        print(f"measuring {part}", file=sys.stderr)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            result = pool.submit(measure, part, experiment.quick).result()
        if isinstance(result, str):
            left_out[part] = result
        else:
            figures |= result
    rows = [[name, f"{value:,.0f}" if value >= 100 else f"{value:.3g}"] for name, value in figures.items()]
    notes = [f"{part} is left out: {reason}" for part, reason in left_out.items()]
    experiment.record(
        figures | {"left_out": left_out}, [Table("Speed", ["figure", "value"], rows, notes)], seeds=[0]
    )

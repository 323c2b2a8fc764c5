"""Remake every table and figure under build/, and say which were left out for want of data or a model."""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import LEFT_OUT

from bayestom import BayestomError, datasets

SCRIPTS = {
    path.stem: path
    for path in sorted(Path(__file__).parent.glob("[!_]*.py"))
    if path.stem not in ("common", "reproduce")
}


def fetch_data() -> None:
    """Download what is missing. An experiment whose data cannot be had is later left out."""
    for name, dataset in datasets.DATASETS.items():
        print(f"{name}: {dataset.licence} Cite: {dataset.cite}", flush=True)
        try:
            datasets.fetch(name)
        except BayestomError as error:
            print(f"  not fetched: {error}", flush=True)


def run(name: str, flags: list[str]) -> int:
    started = time.monotonic()
    done = subprocess.run([sys.executable, SCRIPTS[name], *flags], capture_output=True, text=True)
    verdict = {0: "made", LEFT_OUT: "".join(done.stderr.strip().splitlines()[-1:])}.get(
        done.returncode, f"FAILED\n{done.stderr[-3000:]}"
    )
    parts = [line for line in done.stdout.splitlines() if "left out" in line]
    print(f"{name} ({time.monotonic() - started:.0f} s): {verdict}", *parts, sep="\n  ", flush=True)
    return done.returncode


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="small runs, two at a time, written under build/quick"
    )
    parser.add_argument(
        "--only", nargs="+", choices=list(SCRIPTS), default=list(SCRIPTS), help="run just these"
    )
    parser.add_argument(
        "--fetch", action="store_true", help="first download the public data sets that are missing"
    )
    parser.add_argument("--record", action="store_true", help="rewrite experiments/results and figures")
    options = parser.parse_args()
    flags = [f"--{flag}" for flag in ("quick", "record") if getattr(options, flag)]
    if options.fetch:
        fetch_data()
    # Scripts that share trained policies run in turn, so that no two write one checkpoint.
    sharing = [name for name in options.only if "from _training" in SCRIPTS[name].read_text()]
    lanes = [sharing, *([name] for name in options.only if name not in sharing)]
    with ThreadPoolExecutor(2 if options.quick else 1) as pool:
        ended = pool.map(lambda lane: [run(name, flags) for name in lane], lanes)
        codes = [code for lane in ended for code in lane]
    print(f"{codes.count(0)} made, {codes.count(LEFT_OUT)} left out, of {len(codes)}")
    sys.exit(any(code not in (0, LEFT_OUT) for code in codes))

"""What every experiment shares: its options, its data, and the record of its result."""

import argparse
import os
import platform
import sys
import time
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, NoReturn

from bayestom import BayestomError, datasets
from bayestom.core import show_progress, to_json, write_json, write_text
from bayestom.report import Table

ROOT = Path(__file__).resolve().parent.parent
LEFT_OUT = 3  # the exit status of an experiment that lacks its data or model
if (
    BESIDE := ROOT.parent / "shared" / "data"
).is_dir():  # data beside the checkout serves if no other is named
    os.environ.setdefault("BAYESTOM_DATA", str(BESIDE))
_PACKAGES = (
    "bayestom",
    "numpy",
    "jax",
    "numpyro",
    "numba",
    "pomdp-py",
    "arviz",
    "equinox",
    "torch",
    "transformers",
)


def leave_out(reason: str) -> NoReturn:
    """Stop for want of data or a model."""
    print(f"left out: {reason}", file=sys.stderr)
    sys.exit(LEFT_OUT)


def data_path(relative: str) -> Path:
    """A file of the public data; without it, the experiment is left out."""
    try:
        return datasets.find(relative)
    except datasets.MissingDataError as error:
        leave_out(str(error))


def _versions() -> dict[str, str]:
    installed = {
        package.name.lower().replace("_", "-"): package.version for package in metadata.distributions()
    }
    return {"python": platform.python_version()} | {
        name: installed[name] for name in _PACKAGES if name in installed
    }


def _report_plainly(kind: type[BaseException], error: BaseException, trace: Any) -> None:
    if isinstance(error, BayestomError):
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(2)
    sys.__excepthook__(kind, error, trace)


class Experiment:
    """Parses the command line, and records a result with its command, seeds and versions.

    A run writes under `build/`. With `--record` it rewrites `experiments/results/` and `figures/` instead.
    Pass a `parser` to add options of your own; they arrive in `options`.
    """

    def __init__(
        self, script: str, description: str | None, parser: argparse.ArgumentParser | None = None
    ) -> None:
        parser = parser or argparse.ArgumentParser()
        parser.description = description
        parser.add_argument("--quick", action="store_true", help="a small run that only shows that it works")
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
        parser.add_argument("--out", type=Path, help="write results and figures to this folder instead")
        parser.add_argument("--record", action="store_true", help="rewrite the project's recorded results")
        self.options = parser.parse_args()
        if self.options.record and (self.options.quick or self.options.out):
            parser.error("--record keeps a full run in the project, so it takes neither --quick nor --out")
        self._script, self._started = Path(script), time.monotonic()
        self.name, self.quick = self._script.stem, self.options.quick
        self.results = self.figures = self.options.out or ROOT / "build" / ("quick" if self.quick else "full")
        if self.options.record:
            self.results, self.figures = ROOT / "experiments" / "results", ROOT / "figures"
        sys.excepthook = _report_plainly
        show_progress()

    def figure(self, suffix: str = "") -> Path:
        """The path for one of this experiment's figures."""
        return self.figures / f"{self.name}{'_' if suffix else ''}{suffix}.png"

    def record(self, result: Mapping[str, Any], tables: Sequence[Table], *, seeds: Sequence[int]) -> None:
        """Write NAME.json and NAME.md, and print one of them."""
        command = " ".join(["python", f"experiments/{self._script.name}", *sys.argv[1:]])
        run = {"command": command, "seeds": list(seeds), "versions": _versions(), "cores": os.cpu_count()}
        document = {**result, "run": run | {"seconds": round(time.monotonic() - self._started, 1)}}
        write_json(self.results / f"{self.name}.json", document)
        text = "\n".join(table.markdown() for table in tables)
        write_text(self.results / f"{self.name}.md", f"{text}\nMade by `{command}`.\n")
        if self.options.json:
            print(to_json(document))
        else:
            for table in tables:
                table.show()

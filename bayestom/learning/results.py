"""One learner's or agent's metrics over seeds, and reading them back from what `train` wrote."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike, read_json
from bayestom.core.stats import Estimate, mean_interval
from bayestom.core.sweeps import MAX_CELL_BYTES, read_cell

Metrics = dict[str, float]


@dataclass(frozen=True)
class SeedResults:
    """Metrics for each seed.

    Attributes:
        episodes: How many it trained on; `None` for an agent that was only played.
        curves: For each seed, the metrics after so many episodes of training.
    """

    name: str
    suite: str | None
    episodes: int | None
    seeds: dict[int, Metrics]
    curves: dict[int, dict[int, Metrics]] = field(default_factory=dict)

    @property
    def estimates(self) -> dict[str, Estimate]:
        """Each metric's mean over the seeds, with Student's 95% interval."""
        runs = list(self.seeds.values())
        shared = [name for name in runs[0] if all(name in run for run in runs)]
        return {name: mean_interval([run[name] for run in runs]) for name in shared}

    @property
    def mean(self) -> Metrics:
        return {name: estimate.mean for name, estimate in self.estimates.items()}

    def after(self, episodes: int) -> "SeedResults":
        """The results at one point of the learning curves."""
        if not self.curves or any(episodes not in curve for curve in self.curves.values()):
            raise BayestomError(f"the learning curves of {self.name} have no point at {episodes:,} episodes.")
        seeds = {seed: curve[episodes] for seed, curve in self.curves.items()}
        return SeedResults(self.name, self.suite, episodes, seeds)

    def to_dict(self) -> dict[str, Any]:
        intervals = {name: [value.low, value.high] for name, value in self.estimates.items() if value.n > 1}
        header = {"name": self.name, "suite": self.suite, "episodes": self.episodes}
        return header | {
            "mean": self.mean,
            "intervals": intervals,
            "seeds": self.seeds,
            "curves": self.curves,
        }


def read_metrics(metrics: Any, source: object) -> Metrics:
    """Metrics from JSON, where null stands for NaN."""
    if not isinstance(metrics, Mapping):
        raise BayestomError(f"{source}: each seed needs an object of metrics, not {metrics!r:.60}.")
    for name, value in metrics.items():
        if value is not None and (type(value) not in (int, float) or abs(value) > 1e300):
            raise BayestomError(f"{source}: {name!r:.60} must be a number, not {value!r:.60}.")
    return {name: np.nan if value is None else float(value) for name, value in metrics.items()}


def _from_folder(folder: Path) -> dict[str, Any]:
    cells = [read_cell(path) for path in sorted(folder.glob("*-seed*.json"))]
    runs = {str({key: value for key, value in settings.items() if key != "seed"}) for settings, _ in cells}
    if len(runs) != 1:
        raise BayestomError(
            f"{folder} holds results of {len(runs)} learners or settings. "
            "Give the --out folder of one `bayestom train`."
        )
    seeds = {str(settings.get("seed")): result.get("metrics") for settings, result in cells}
    return cells[0][0] | {"suite": cells[0][1].get("suite"), "seeds": seeds}


def load_results(path: PathLike) -> SeedResults:
    """Read the folder of `bayestom train --out`, or a JSON file with `{"seeds": {SEED: {METRIC: value}}}`."""
    document = _from_folder(Path(path)) if Path(path).is_dir() else read_json(path, max_bytes=MAX_CELL_BYTES)
    seeds = document.get("seeds") if isinstance(document, dict) else None
    if (
        not isinstance(seeds, dict)
        or not seeds
        or not all(seed.isdecimal() and len(seed) < 11 for seed in seeds)
    ):
        raise BayestomError(
            f'{path} needs "seeds": {{"7": {{"ToMCoordScore": ...}}, ...}}, '
            "as `bayestom train --json` prints."
        )
    suite, episodes = document.get("suite"), document.get("episodes")
    return SeedResults(
        str(path),
        suite if isinstance(suite, str) else None,
        episodes if isinstance(episodes, int) else None,
        {int(seed): read_metrics(metrics, f"{path}, seed {seed}") for seed, metrics in seeds.items()},
    )

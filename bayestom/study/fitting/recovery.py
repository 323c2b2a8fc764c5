"""Parameter recovery: simulate from known values, fit, and see whether they come back."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bayestom.core.digests import content_digest
from bayestom.core.errors import BayestomError, check_choice, check_count
from bayestom.core.files import PathLike
from bayestom.core.sweeps import MAX_CELLS, Cell, run_cells
from bayestom.inference.fitting import diagnostics
from bayestom.inference.fitting.design import make_design
from bayestom.inference.fitting.sampling import sample_prior
from bayestom.study.fitting.batches import fit_quietly, fit_settings
from bayestom.study.fitting.setup import open_log, subject_ids
from bayestom.study.simulation import simulate
from bayestom.task.loading import TaskLike, as_task
from bayestom.task.shipping import Parcel
from bayestom.task.task import Task

_FIT_OPTIONS = ("params", "spread", "dims", "chains", "warmup", "draws", "target_accept")
_COLUMNS = ("parameter", "true", "mean", "low", "high")


@dataclass(frozen=True, eq=False)
class Recovery:
    """Planted values beside their estimates.

    Attributes:
        estimates: A row for each `replicate` and `parameter`, and for each subject of a `NAME_subject`: the
            `true` value, and the posterior `mean` with its 95% interval from `low` to `high`.
    """

    estimates: pd.DataFrame

    @property
    def summary(self) -> pd.DataFrame:
        """For each parameter: `n`, the `correlation` of true and estimated values, the `bias`, the `rmse`,
        and the `coverage`, which is the share of the intervals that hold the true value.
        """
        rows = {}
        for name, part in self.estimates.groupby("parameter", sort=False):
            error = part["mean"] - part["true"]
            rows[name] = {
                "n": len(part),
                "correlation": part["mean"].corr(part["true"]) if part["true"].nunique() > 1 else np.nan,
                "bias": error.mean(),
                "rmse": np.sqrt((error**2).mean()),
                "coverage": part["true"].between(part["low"], part["high"]).mean(),
            }
        return pd.DataFrame.from_dict(rows, orient="index")

    def __repr__(self) -> str:
        return self.summary.round(3).to_string()


def _replicate(
    parcel: Parcel, truth: dict[str, Any], playing: dict[str, Any], fitting: dict[str, Any]
) -> dict[str, Any]:
    frame = simulate(parcel.task, params=truth, **playing, seed=fitting["seed"])
    task, log = open_log(parcel.task, frame)
    data = fit_quietly(task, log, **fitting, predictive=False)
    planted = dict(truth)
    for name in playing.get("vary", ()):
        planted[f"{name}_spread"] = playing["spread"]
        if f"true_{name}" in frame:  # a log has only those that are single numbers
            by_subject = frame.groupby(log.SUBJECT)[f"true_{name}"].first()
            planted[f"{name}_subject"] = by_subject.loc[subject_ids(log)].to_numpy()
    rows = []
    for name, draws in data["posterior"].data_vars.items():
        if name in planted:
            true = np.broadcast_to(planted[name], draws.shape[2:])
            for cell, label in diagnostics.scalars(draws):
                values = draws.values[(..., *cell)]
                shown = name if "subject" in draws.dims else label
                rows.append([shown, true[cell], values.mean(), *np.quantile(values, [0.025, 0.975])])
    return {"rows": rows, "problems": diagnostics.problems(data)}


def _truths(task: Task, planted: Any, fixed: Mapping[str, Any], seed: int) -> list[dict[str, np.ndarray]]:
    if isinstance(planted, Mapping) or not isinstance(planted, int | Sequence):
        raise BayestomError("replicates must be a number, or a list with a dict of true values for each.")
    if isinstance(planted, Sequence):
        return [task.model.settings({**truth, **fixed}) for truth in planted]
    design, _ = make_design(task.model, np.zeros(1, int), fixed=fixed)
    draws = sample_prior(design, check_count("the number of replicates", planted, most=MAX_CELLS), seed)
    return [{name: values[0] for name, values in draws.params(0, at).items()} for at in range(planted)]


def recover(
    task: TaskLike,
    replicates: int | Sequence[Mapping[str, Any]] = 20,
    *,
    episodes: int | None = None,
    subjects: int | None = None,
    horizon: int | None = None,
    policy: Any = None,
    vary: Sequence[str] | str | None = None,
    true_spread: float = 0.7,
    folder: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    seed: int = 0,
    **options: Any,
) -> Recovery:
    """Simulate a study of this size several times, and fit each log. `report.draw_recovery` draws the result.

    Args:
        replicates: How many sets of true values to draw from the priors, or a list of such sets.
        episodes, subjects, horizon, policy: The size of one study and who plays our side, as in `simulate`.
        vary: The parameters that differ between subjects, with the standard deviation `true_spread` on
            the unconstrained scale. Each subject's own values are then recovered too.
        folder, workers, scheduler, overwrite: As for `core.sweeps.run_cells`.
        options: Further arguments of `fit`. Its fixed `params` also hold in the simulations.
    """
    task, seed = as_task(task).changed(horizon=horizon), check_count("seed", seed, least=0)
    for option in options:
        check_choice("option of recover", option, _FIT_OPTIONS)
    varying, parcel = [vary] if isinstance(vary, str) else list(vary or ()), Parcel(task)
    playing = {"episodes": episodes, "subjects": subjects, "policy": policy}
    if varying:
        playing |= {"vary": varying, "spread": true_spread}
    player = policy if isinstance(policy, str | None) else content_digest(policy)
    described = {"task": task.digest, "playing": playing | {"policy": player}}
    truths, cells = _truths(task, replicates, options.get("params") or {}, seed), []
    for at, own_seed in enumerate(
        np.random.default_rng([seed, 3]).integers(2**31, size=len(truths)).tolist()
    ):
        fitting = options | {"vary": varying, "seed": own_seed}
        settings = described | {"truth": truths[at], "fitting": fit_settings(fitting)}
        cells.append(
            Cell(f"replicate-{at}", settings, partial(_replicate, parcel, truths[at], playing, fitting))
        )
    results = list(
        run_cells(cells, folder, workers=workers, scheduler=scheduler, overwrite=overwrite).values()
    )
    if doubtful := [result["problems"] for result in results if result["problems"]]:
        message = f"{len(doubtful)} of {len(results)} fits have a warning, such as: {doubtful[0][0]}"
        warnings.warn(message, diagnostics.FitWarning, stacklevel=2)
    rows = [[at, *row] for at, result in enumerate(results) for row in result["rows"]]
    return Recovery(pd.DataFrame(rows, columns=["replicate", *_COLUMNS]))

"""Fits of many models, as a sweep."""

import inspect
import re
import tempfile
import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from bayestom.core.errors import BayestomError, check_choice
from bayestom.core.files import PathLike
from bayestom.core.sweeps import Cell, run_cells
from bayestom.inference.fitting import diagnostics
from bayestom.inference.fitting.priors import SpreadPrior
from bayestom.study.fitting.posterior import fit
from bayestom.study.fitting.setup import log_digest, open_log
from bayestom.study.fitting.storage import load_fit
from bayestom.task.loading import TaskLike
from bayestom.task.logs.log import Log
from bayestom.task.logs.reading import LogLike
from bayestom.task.shipping import Parcel


def fit_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Check the names of options for `fit`, and give their values as a sweep's cell records them."""
    for option in options:
        check_choice("option of fit", option, list(inspect.signature(fit).parameters)[2:])
    spread = options.get("spread")
    if isinstance(spread, Mapping):
        return {**options, "spread": {name: SpreadPrior.of(prior) for name, prior in spread.items()}}
    return {**options, "spread": None if spread is None else SpreadPrior.of(spread)}


def fit_quietly(model: TaskLike, log: LogLike, **options: Any) -> Any:
    """`fit`, for a worker, whose warnings the user would not see."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", diagnostics.FitWarning)
        return fit(model, log, **options)


def _fit_to_bytes(parcel: Parcel, log: Log, options: Mapping[str, Any], file: str) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        diagnostics.save(fit_quietly(parcel.task, log, **options), Path(folder, file))
        return {file: Path(folder, file).read_bytes()}


def fit_models(
    models: Mapping[str, TaskLike],
    log: LogLike,
    *,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    folder: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    **shared: Any,
) -> dict[str, Any]:
    """Each model's `fit` to one log, by name.

    Args:
        options: For some of the names, their own arguments of `fit`, such as `vary`.
        folder: Where each fit is kept as `NAME.nc`. A stopped run goes on from those that are there.
        workers, scheduler, overwrite: As for `core.sweeps.run_cells`: local processes, or a Dask cluster.
        shared: The arguments of `fit` for every model.
    """
    cells, options = [], options or {}
    for name in options:
        check_choice("model", name, models)
    for name, model in models.items():
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w +.-]*", name):
            raise BayestomError(
                f"a model's name is also its file's: use letters, digits and + - . _, not {name!r}."
            )
        (task, checked), own = open_log(model, log), shared | dict(options.get(name, {}))
        parcel, file = Parcel(task), f"{name}.nc"
        conditions = {column: checked.column(column)[0] for column in (own.get("by") or {}).values()}
        settings = {"model": task.digest, "log": log_digest(checked), "conditions": conditions}
        work = partial(_fit_to_bytes, parcel, checked, own, file)
        cells.append(Cell(name, settings | fit_settings(own), work, [file]))
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch if folder is None else folder)
        run_cells(cells, home, workers=workers, scheduler=scheduler, overwrite=overwrite)
        fits = {name: load_fit(home / f"{name}.nc") for name in models}
    for name, data in fits.items():
        for problem in diagnostics.problems(data):
            warnings.warn(f"{name}: {problem}", diagnostics.FitWarning, stacklevel=2)
    return fits

"""The one module that knows how ArviZ 0.23 (Python 3.11) and ArviZ 1.x (3.12 on) differ.

"ArviZ data" below is an `InferenceData` in the first and an `xarray.DataTree` in the second.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike, atomic

MAX_R_HAT = 1.01
MIN_ESS_PER_CHAIN = 100
SAMPLE = ("chain", "draw")
COMPUTED = "computed"  # the attribute that marks a variable as a function of the sampled ones

Variables = Mapping[str, Any]


class FitWarning(UserWarning):
    """A diagnostic says that a fit, or a use of it, should not be trusted yet."""


def arviz() -> Any:
    """ArviZ, without 0.23's notice that 1.x is coming."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        import arviz as az
    return az


def _is_new() -> bool:
    return not arviz().__version__.startswith("0.")


def _container(datasets: Mapping[str, Any]) -> Any:
    import xarray

    return xarray.DataTree.from_dict(datasets) if _is_new() else arviz().InferenceData(**datasets)


def coordinate(labels: Sequence[Any]) -> np.ndarray:
    """Labels as a netCDF file can hold them: as numbers if all are, and else as text."""
    are_numbers = all(issubclass(kind, int | float | np.number | np.bool_) for kind in set(map(type, labels)))
    return np.array(labels if are_numbers else list(map(str, labels)))


def to_arviz(
    groups: Mapping[str, Variables],
    *,
    coords: Mapping[str, Sequence[Any]] | None = None,
    attrs: Mapping[str, str | int | float] | None = None,
) -> Any:
    """ArviZ data from groups such as `posterior` and `sample_stats`. `attrs` are kept on the posterior.

    A variable is an array `[chain, draw]`, or a pair of its dimensions' names and an array. One that is
    named as its dimension labels that dimension in its group, in place of `coords`.
    """
    import xarray

    datasets = {}
    for group, variables in groups.items():
        dataset = xarray.Dataset(
            {
                name: variable if isinstance(variable, tuple) else (SAMPLE, np.asarray(variable))
                for name, variable in variables.items()
            }
        )
        unlabelled = {str(dim): size for dim, size in dataset.sizes.items() if dim not in dataset.coords}
        labels = {dim: coordinate((coords or {}).get(dim, range(size))) for dim, size in unlabelled.items()}
        datasets[group] = dataset.assign_coords(labels)
    datasets["posterior"].attrs.update(attrs or {})
    return _container(datasets)


def save(data: Any, path: PathLike) -> None:
    """Write netCDF atomically."""
    with atomic(path) as scratch:
        data.to_netcdf(str(scratch), engine="h5netcdf")


def load(path: PathLike) -> Any:
    """Read netCDF whole, so that the file is not held open."""
    import xarray

    try:
        with xarray.open_datatree(path, engine="h5netcdf") as tree:
            tree.load()
    except Exception as error:
        reason = (
            "there is no such file" if isinstance(error, FileNotFoundError) else "it is damaged or not netCDF"
        )
        raise BayestomError(f"cannot read the fit {path}: {reason}.") from error
    if "posterior" not in tree.children:
        raise BayestomError(f"{path} is not a fit: it has no posterior group.")
    return _container({name: node.to_dataset() for name, node in tree.children.items()})


def scalars(draws: Any) -> Iterator[tuple[tuple[int, ...], str]]:
    """Each index of a variable past its chain and draw, with a name such as `shares[TFT]`."""
    coords = [draws[dim].values for dim in draws.dims[2:]]
    for cell in np.ndindex(draws.shape[2:]):
        labels = ", ".join(str(values[at]) for values, at in zip(coords, cell, strict=True))
        yield cell, f"{draws.name}[{labels}]" if cell else str(draws.name)


def summary(data: Any) -> dict[str, dict[str, float]]:
    """A row for each scalar of the posterior.

    Its keys are `mean`, `sd`, the central 95% interval's `low` and `high`, `r_hat`, `ess_bulk`, `ess_tail`.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        checks = {"r_hat": arviz().rhat(data)} | {
            f"ess_{m}": arviz().ess(data, method=m) for m in ("bulk", "tail")
        }
    rows = {}
    for name, draws in data["posterior"].data_vars.items():
        for cell, label in scalars(draws):
            values = draws.values[(..., *cell)]
            low, high = np.quantile(values, [0.025, 0.975])
            row = {"mean": values.mean(), "sd": values.std(ddof=1), "low": low, "high": high}
            row |= {key: result[name].values[cell] for key, result in checks.items()}
            rows[label] = {key: float(value) for key, value in row.items()}
    return rows


def divergences(data: Any) -> int:
    return int(data["sample_stats"]["diverging"].sum())


def problems(data: Any) -> list[str]:
    """Plain sentences on divergences, R-hat above 1.01 and low ESS; none if the fit looks sound."""
    rows, least, found = summary(data), MIN_ESS_PER_CHAIN * data["posterior"].sizes["chain"], []
    for draws in data["posterior"].data_vars.values():
        for _, label in scalars(draws) if COMPUTED in draws.attrs else ():
            del rows[label]  # it may well be constant, and then has no R-hat
    if count := divergences(data):
        found.append(
            f"{count} draws diverged, so the posterior may be biased. "
            "Use a higher target acceptance rate, a longer warm-up or tighter priors."
        )
    if unmixed := [
        f"{name} ({row['r_hat']:.3f})" for name, row in rows.items() if not row["r_hat"] <= MAX_R_HAT
    ]:
        found.append(
            f"R-hat is above {MAX_R_HAT} or unknown for {_some(unmixed)}: do not trust these yet. "
            "Run more draws or chains."
        )
    sizes = {name: min(row["ess_bulk"], row["ess_tail"]) for name, row in rows.items()}
    if thin := [f"{name} ({size:.0f})" for name, size in sizes.items() if not size >= least]:
        found.append(f"The effective sample size is below {least} for {_some(thin)}. Run more draws.")
    return found


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:5]) + (f" and {len(items) - 5} more" if len(items) > 5 else "")


def warn_of_problems(data: Any) -> None:
    """Give a `FitWarning` for each of the `problems`, on behalf of the caller."""
    for problem in problems(data):
        warnings.warn(problem, FitWarning, stacklevel=3)


def psis_loo(log_likelihood: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's leave-one-out log predictive density and its Pareto k, from `[chain, draw, unit]`."""
    density, pareto_k = log_likelihood.mean(axis=(0, 1)), np.zeros(log_likelihood.shape[2])
    # A unit that no parameter bears on has no tail to fit, and ArviZ would take that for a failure.
    moving = np.ptp(log_likelihood, axis=(0, 1)) > 1e-9
    if moving.any():
        units = {"units": ((*SAMPLE, "unit"), log_likelihood[:, :, moving])}
        data = to_arviz({"posterior": {"total": log_likelihood.sum(axis=2)}, "log_likelihood": units})
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            result = arviz().loo(data, pointwise=True)
        density[moving], pareto_k[moving] = result.elpd_i if _is_new() else result.loo_i, result.pareto_k
    return density, pareto_k

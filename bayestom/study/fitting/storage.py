"""The `bayestom-fit` format: what a fit says of itself, opening it, and its draws for a planner."""

import ast
import hashlib
import inspect
import json
import textwrap
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bayestom import __version__
from bayestom.core.errors import check_choice, check_count
from bayestom.core.files import PathLike, check_format
from bayestom.inference.fitting import diagnostics
from bayestom.inference.model import Model

FORMAT, VERSION = "bayestom-fit", 1
MAX_PLANNER_DRAWS = 200


def _source_file(function: Callable[..., Any]) -> Path | None:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return Path(code.co_filename) if code and Path(code.co_filename).is_file() else None


def _source(function: Callable[..., Any]) -> str:
    """The function's file or, in a notebook, the function, without comments or layout."""
    file = _source_file(function)
    try:
        text = file.read_bytes() if file else textwrap.dedent(inspect.getsource(function))
        return ast.unparse(ast.parse(text))
    except (OSError, TypeError, SyntaxError):
        return ""


def model_digest(model: Model) -> str:
    """A fingerprint of the model's parameters and of the source around its `step`."""
    step = model.process.step.function
    described = [getattr(step, "__qualname__", ""), _source(step), *model.prior.shapes]
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()[:16]


def model_name(model: Model) -> str:
    """The name of the model's file or, if it has none, of its `step`."""
    step = model.process.step.function
    file = _source_file(step)
    return file.name if file else getattr(step, "__name__", "a model")


def header(model: Model, seed: int) -> dict[str, Any]:
    """The attributes that every fit has."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "bayestom_version": __version__,
        "seed": seed,
        "model": model_name(model),
        "model_digest": model_digest(model),
        "parameters": " ".join(model.prior.shapes),
    }


def warn_if_other_model(data: Any, model: Model, name: str | None = None) -> bool:
    """Give a `FitWarning` that names both if `data` is a fit of another model, and say whether it is.

    Args:
        name: What the user calls `model`; by default its file's name.
    """
    attrs, name = data["posterior"].attrs, name or model_name(model)
    same_name = Path(name).stem == Path(attrs["model"]).stem
    other = attrs["model_digest"] != model_digest(model) if "model_digest" in attrs else not same_name
    if other:
        fitted = f"another version of {attrs['model']}" if same_name else f"the model {attrs['model']}"
        warnings.warn(
            f"the fit is of {fitted}, but its parameters are used for {name}, where they may mean "
            f"something else. Fit {name} itself, or use the model that was fitted.",
            diagnostics.FitWarning,
            stacklevel=2,
        )
    return other


def load_fit(path: PathLike) -> Any:
    """Open a fit that `bayestom fit` or `data.to_netcdf` saved."""
    data = diagnostics.load(path)
    attrs = {
        key: value.item() if isinstance(value, np.generic) else value
        for key, value in data["posterior"].attrs.items()
    }
    check_format(attrs, FORMAT, VERSION, path)
    return data


def read_options(data: Any) -> dict[str, Any]:
    """The `vary`, `by`, `params` and `spread` of `bayestom.fit`, and each `by` column's dimension."""
    defaults: dict[str, Any] = {"vary": [], "by": {}, "params": {}, "spread": {}, "dimensions": {}}
    return defaults | json.loads(data["posterior"].attrs.get("options", "{}"))


def fit_draws(
    data: Any, count: int = 24, *, seed: int = 0, condition: Mapping[str, Any] | None = None
) -> list[dict[str, np.ndarray]]:
    """Posterior draws of the parameters, for a policy's `params`.

    Each is of a random subject if the fit is hierarchical, and of a random condition if it has several.

    Args:
        condition: Draw only at these levels, such as `{"treatment": "D75R48"}`.
    """
    posterior, options, rng = data["posterior"], read_options(data), np.random.default_rng(seed)
    subject = next((dim for dim in ("subject", "partner") if dim in posterior.sizes), None)
    # For each dimension that a parameter may have, each group's index on it.
    index = {dim: data["constant_data"][f"{dim}_of_group"].values for dim in options["dimensions"].values()}
    if subject:
        index[subject] = np.arange(posterior.sizes[subject])
    groups = np.arange(len(next(iter(index.values()), [0])))
    for column, level in (condition or {}).items():
        check_choice("column of the fit's conditions", column, options["dimensions"])
        dim = options["dimensions"][column]
        wanted = check_choice(column, str(level), map(str, posterior[dim].values))
        groups = groups[index[dim][groups] == wanted]
    check_count("the number of groups in that condition", len(groups))

    draws = []
    for _ in range(check_count("the number of draws", count, most=MAX_PLANNER_DRAWS)):
        chain, draw, group = rng.integers((posterior.sizes["chain"], posterior.sizes["draw"], len(groups)))
        at = {"chain": chain, "draw": draw} | {dim: values[groups[group]] for dim, values in index.items()}
        values = {name: np.asarray(value) for name, value in options["params"].items()}
        for name in (name for name in posterior.attrs["parameters"].split() if name not in values):
            variable = posterior.get(f"{name}_{subject}", posterior[name])
            values[name] = variable.isel(at, missing_dims="ignore").values
        draws.append(values)
    return draws

"""The likelihood by itself: as a JAX function of the parameters, and at its maximum."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import xarray

from bayestom.core.errors import BayestomError, check_count, check_probability
from bayestom.inference.data import is_missing
from bayestom.inference.fitting.diagnostics import coordinate
from bayestom.inference.fitting.evidence import Evidence
from bayestom.inference.fitting.sampling import maximise
from bayestom.inference.fitting.target import DataLikelihood
from bayestom.study.fitting.setup import open_log, set_up, subject_ids
from bayestom.study.fitting.variables import parameter_variables
from bayestom.task.loading import TaskLike
from bayestom.task.logs.reading import LogLike


def log_likelihood(
    model: TaskLike, log: LogLike, *, lapse: float = 0.0
) -> Callable[[Mapping[str, Any]], Any]:
    """A function from parameter values to log P(observations | inputs), with the hidden states summed out.

    The result has an entry for each subject if anything lasts across episodes, and else for each episode.
    A value may have a leading axis with an entry for each subject, in the log's order. A parameter that
    is left out takes the task's value, or else its prior median.

    The function works under `jit`, `vmap` and `grad`, and in a NumPyro model through `numpyro.factor`.
    There it has the precision that JAX is set to. Called on plain numbers it always works in float64,
    and returns a NumPy array unless JAX is set to float64 too.
    """
    (task, checked), lapse = open_log(model, log), check_probability("lapse", lapse)
    shapes, subjects = task.model.prior.shapes, len(subject_ids(checked))

    @cache
    def evidence(by_subject: bool) -> Evidence:
        with jax.core.eval_context():  # the first call may come from inside a user's trace
            return task.evidence(checked, checked.subject_of_episode * by_subject, lapse)

    @cache
    def defaults() -> dict[str, np.ndarray]:
        with jax.core.eval_context():
            return task.model.settings(task.params[0])

    def evaluate(params: Mapping[str, Any]) -> Any:
        task.model.prior.check_names(params)
        given = {name: params[name] if name in params else defaults()[name] for name in shapes}
        traced = any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(given))
        wide = jnp.result_type(float) == jnp.float64  # the caller has turned 64 bits on
        widened = not (traced or wide)
        with jax.enable_x64(widened or wide):
            values = {name: _by_group(name, given[name], shapes[name], subjects) for name in shapes}
            by_subject = any(len(value) > 1 for value in values.values())
            result = _pointwise(evidence(by_subject).likelihood, values)
        # In single precision, JAX would round a float64 array at its next operation.
        return np.asarray(result) if widened and not isinstance(result, jax.core.Tracer) else result

    evidence(False)  # refuse a model or a log now, not at the first call
    return evaluate


@jax.jit
def _pointwise(likelihood: DataLikelihood, params: dict[str, jax.Array]) -> jax.Array:
    return likelihood.pointwise(params)


def _by_group(name: str, value: Any, shape: tuple[int, ...], subjects: int) -> jax.Array:
    array = jnp.asarray(value, float)
    if array.shape in ((), shape):
        return jnp.broadcast_to(array, (1, *shape))
    if array.shape != (subjects, *shape):
        raise BayestomError(
            f"{name} must have the shape {shape}, or {(subjects, *shape)} for a value for each subject, "
            f"not {array.shape}."
        )
    return array


@dataclass(frozen=True)
class MaximumLikelihood:
    """The best parameter values that the searches found.

    Attributes:
        params: Each fitted parameter, labelled by condition and by its own axes.
        num_parameters: How many free numbers were fitted.
        num_rows: How many rows have an observation; BIC's n.
    """

    params: xarray.Dataset
    log_likelihood: float
    num_parameters: int
    num_rows: int

    @property
    def aic(self) -> float:
        return 2 * self.num_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return self.num_parameters * math.log(self.num_rows) - 2 * self.log_likelihood


def maximum_likelihood(
    model: TaskLike,
    log: LogLike,
    *,
    by: Mapping[str, str] | None = None,
    params: Mapping[str, Any] | None = None,
    dims: Mapping[str, str | Sequence[Any]] | None = None,
    searches: int = 10,
    lapse: float = 0.0,
    seed: int = 0,
) -> MaximumLikelihood:
    """Maximise the likelihood by L-BFGS. The priors give only the bounds and the searches' starts.

    The other arguments are those of `fit`. For each subject's own estimate, name their column in `by`.
    """
    searches, seed = check_count("searches", searches, most=1000), check_count("seed", seed, least=0)
    setup = set_up(model, log, by=by, params=params, lapse=lapse)
    names, coords = setup.labels(dims)
    best, value = maximise(setup.design, setup.evidence.likelihood, searches, seed)
    labelled = {dim: coordinate(labels) for dim, labels in coords.items()}
    estimates = xarray.Dataset(parameter_variables(setup.design, best, names), labelled).isel(chain=0, draw=0)
    gaps = [is_missing(setup.log.observed[name]) for name in setup.design.model.observed]
    return MaximumLikelihood(estimates, value, len(setup.design.median), int((~np.all(gaps, axis=0)).sum()))

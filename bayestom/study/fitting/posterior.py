"""`fit`: the posterior over a model's parameters, as ArviZ data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bayestom.core.files import to_json
from bayestom.inference.data import is_missing
from bayestom.inference.fitting import diagnostics
from bayestom.inference.fitting.diagnostics import SAMPLE
from bayestom.inference.fitting.nuts import Sampling
from bayestom.inference.fitting.sampling import Draws, each_draw, pointwise, sample_posterior, sample_prior
from bayestom.study.fitting.setup import Setup, episode_ids, log_digest, set_up, subject_ids, unit_of
from bayestom.study.fitting.storage import header
from bayestom.study.fitting.variables import parameter_variables
from bayestom.task.loading import TaskLike
from bayestom.task.logs.reading import LogLike

_PREDICTIONS = 200  # of the whole log, over all chains
_MAX_PREDICTED_ROWS = 10_000_000
_DRAWS_FOR_TYPES = 500


def fit(
    model: TaskLike,
    log: LogLike,
    *,
    vary: Sequence[str] | str | None = None,
    by: Mapping[str, str] | None = None,
    params: Mapping[str, Any] | None = None,
    spread: Any = None,
    dims: Mapping[str, str | Sequence[Any]] | None = None,
    chains: int = 2,
    warmup: int | None = None,
    draws: int = 750,
    target_accept: float | None = None,
    lapse: float = 0.0,
    predictive: bool = True,
    seed: int = 0,
) -> Any:
    """The posterior over the parameters by NUTS, with the hidden states summed out exactly.

    A `FitWarning` reports divergences, R-hat above 1.01 and low ESS.

    Args:
        model: A model or a task.
        vary: The parameters of which each subject has their own value, normal about the typical one on the
            unconstrained scale. The model's priors are then those of the typical values.
        by: For each parameter that differs by condition, the log's column that names the condition.
        params: Values that are held fixed.
        spread: The prior on the standard deviation between subjects: the scale of a half-normal, a NumPyro
            distribution, or a dict of those by parameter. By default, a half-normal as wide as the
            parameter's own prior is on the unconstrained scale.
        dims: Labels for a vector parameter, or the name of a variable whose labels it has.
        warmup, draws: For each chain. The default warm-up is 100, or 300 with `vary`.
        target_accept: NUTS's target acceptance rate: 0.8, or 0.85 with `vary`. Raise it if draws diverge.
        lapse: The probability that a row's discrete observed values are uniform noise.
        predictive: Whether to add the pointwise log-likelihood and the prior and predictive groups.

    Returns:
        ArviZ data, whose groups docs/fit.md lists.
    """
    sampling = Sampling.of(chains, warmup, draws, target_accept, seed, hierarchical=bool(vary))
    setup = set_up(model, log, vary=vary, by=by, params=params, spread=spread, lapse=lapse)
    design, (names, coords), (unit, unit_ids) = setup.design, setup.labels(dims), _units(setup)
    if predictive:
        sampling.check_pointwise(len(unit_ids))
    posterior, stats = sample_posterior(design, setup.evidence.likelihood, sampling)
    groups = {
        "posterior": parameter_variables(design, posterior, names),
        "sample_stats": stats,
        "unconstrained_posterior": _unconstrained(posterior),
        "observed_data": _observed(setup),
        "constant_data": {
            f"{setup.dimension(column)}_of_group": (("group",), setup.level_of_group(column))
            for column in setup.levels
        },
        "types": _types(setup, posterior),
    }
    if predictive:
        prior, rng = sample_prior(design, draws, seed), np.random.default_rng([seed, 2])
        log_likelihood = pointwise(setup.evidence.likelihood, posterior)
        groups |= {
            "log_likelihood": {
                "_and_".join(design.model.observed): ((*SAMPLE, unit), log_likelihood),
                unit: ((unit,), np.asarray(unit_ids)),
            },
            "prior": parameter_variables(design, prior, names),
            "posterior_predictive": _predictions(setup, posterior, rng),
            "prior_predictive": _predictions(setup, prior, rng),
        }
    filled = {group: variables for group, variables in groups.items() if variables}
    data = diagnostics.to_arviz(filled, coords=coords, attrs=_attrs(setup, seed))
    diagnostics.warn_of_problems(data)
    return data


def _units(setup: Setup) -> tuple[str, list[Any]]:
    unit = unit_of(setup.design.model)
    return unit, subject_ids(setup.log) if unit == "subject" else episode_ids(setup.log)


def _unconstrained(posterior: Draws) -> dict[str, Any]:
    """The draws as the sampler sees them, from which `loo` computes further likelihoods."""
    variables: dict[str, Any] = {"population": ((*SAMPLE, "coordinate"), posterior.populations)}
    if posterior.offsets.size:
        variables["offsets"] = (*SAMPLE, "offset_of", "offset_coordinate"), posterior.offsets
    return variables


def _observed(setup: Setup) -> dict[str, Any]:
    columns = {name: setup.log.observed[name] for name in setup.design.model.observed}
    return {
        name: (("row",), np.where(is_missing(values), np.nan, values)) for name, values in columns.items()
    }


def _types(setup: Setup, posterior: Draws) -> dict[str, Any]:
    """Each unit's posterior over the discrete variables that it keeps, averaged over the parameters."""
    (unit, ids), (some, _) = _units(setup), posterior.thinned(_DRAWS_FOR_TYPES)
    cells, totals = list(np.ndindex(some.populations.shape[:2])), dict[str, Any]()
    for cell in cells:
        for name, probs in setup.evidence.types(some.params(*cell)).items():
            totals[name] = totals.get(name, 0.0) + probs
    variables: dict[str, Any] = {
        f"p_{name}": ((unit, name), total / len(cells)) for name, total in totals.items()
    }
    labels = {name: ((name,), diagnostics.coordinate(setup.design.model.hidden[name])) for name in totals}
    return variables and variables | labels | {unit: ((unit,), np.asarray(ids))}


def _predictions(setup: Setup, draws: Draws, rng: np.random.Generator) -> dict[str, Any]:
    """Each row is drawn one step ahead, given the real rows before it.

    A log's inputs, such as rewards and our actions, answered the real subject. A free run of the model
    could not reuse them.
    """
    rows = int(setup.log.starts[-1])
    some, numbers = draws.thinned(min(_PREDICTIONS, _MAX_PREDICTED_ROWS // rows))
    shape = some.populations.shape[:2]
    predicted = {
        name: np.empty((*shape, rows), np.float32 if labels is float else np.min_scalar_type(-len(labels)))
        for name, labels in setup.design.model.observed.items()
    }
    seeds = rng.integers(2**62, size=shape)

    def predict(cell: tuple[int, ...]) -> None:
        for name, values in setup.evidence.predict(
            some.params(*cell), np.random.default_rng(seeds[cell])
        ).items():
            predicted[name][cell] = values

    each_draw("predicting", predict, some)
    variables = {name: ((*SAMPLE, "row"), values) for name, values in predicted.items()}
    return variables | {"draw": (("draw",), numbers)}


def _attrs(setup: Setup, seed: int) -> dict[str, Any]:
    options = {
        "vary": list(setup.design.varying),
        "by": setup.by,
        "params": setup.design.fixed,
        "spread": {name: [prior.family, dict(prior.arguments)] for name, prior in setup.design.spreads},
        "dimensions": {column: setup.dimension(column) for column in setup.levels},
    }
    described = {"task": setup.task.name, "lapse": setup.lapse, "options": to_json(options, indent=None)}
    return header(setup.design.model, seed) | described | {"log_digest": log_digest(setup.log)}

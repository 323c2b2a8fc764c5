"""Fitting a partner model's parameters to a log, as ArviZ data."""

import warnings
from pathlib import Path
from typing import Any

import jax
import numpy as np

from bayestom import __version__
from bayestom.core.errors import BayestomError, check_count, check_probability
from bayestom.core.files import PathLike, check_format
from bayestom.core.machine import run_threads
from bayestom.core.progress import progress
from bayestom.inference import diagnostics
from bayestom.inference.batch import filter_trellis
from bayestom.inference.likelihood import Likelihood
from bayestom.inference.nuts import Draws, Target, sample
from bayestom.planning.problem import sensor_matrix
from bayestom.rightofway.evidence import log_trellis, static_priors
from bayestom.rightofway.filtering import check_possible
from bayestom.rightofway.logs import ABSENT, Log, LogLike, read_log
from bayestom.rightofway.partners.loading import BUILT_IN, PartnerLike, load_model, partner_module
from bayestom.rightofway.rules.names import ACTIONS
from bayestom.rightofway.suites.files import SuiteLike, load_suite

FORMAT, VERSION = "bayestom-fit", 1
MAX_POINTWISE = 100_000_000


class FitWarning(UserWarning):
    """The sampler's diagnostics say that the fit should not be trusted yet."""


def _variables(draws: Draws, target: Target) -> tuple[dict[str, np.ndarray], dict[str, list[str]]]:
    """The posterior's variables, and their dimensions after chain and draw."""
    values, dims, used = dict(draws.typical), {}, 0
    for name, typical in draws.typical.items():
        dims[name] = [f"{name}_dim_{axis}" for axis in range(typical.ndim - 2)]
    if draws.spread is not None:
        for name, size in target.model.free_sizes.items():
            spread, used = draws.spread[..., used : used + size], used + size
            values[f"{name}_spread"] = spread if size > 1 else spread[..., 0]
            values[f"{name}_partner"], dims[f"{name}_partner"] = (
                draws.by_group[name],
                ["partner", *dims[name]],
            )
    return values, dims


def _counts(log: Log, replies: np.ndarray) -> np.ndarray:
    """How often the partner took each action in each episode, over the rows where the log has one."""
    seen = log.steps["partner_action"] != ABSENT
    cells = np.repeat(np.arange(len(log)) * len(ACTIONS), np.diff(log.starts)) + replies
    return np.bincount(cells[seen], minlength=len(log) * len(ACTIONS)).reshape(len(log), -1).astype(np.int16)


def _predictive_groups(
    target: Target, posterior: Draws, log: Log, sensor: np.ndarray, seed: int
) -> dict[str, Any]:
    """The pointwise log-likelihood, the prior, and the predictions of both.

    Each predicted action is drawn one step ahead, given the log up to it: our actions were answers to the
    real partner, so a free run of the model would not be comparable with the log.
    """
    chains, draws = posterior.stats["diverging"].shape
    prior = target.draws(target.prior_points(draws, seed)[None], {})
    pointwise = np.empty((chains, draws, len(log)))
    counts = np.empty((chains + 1, draws, len(log), len(ACTIONS)), np.int16)
    with progress("predicting", (chains + 1) * draws) as advance:

        def predict(cell: tuple[int, int]) -> None:
            source, at = (posterior, cell) if cell[0] < chains else (prior, (0, cell[1]))
            params = {name: value[at] for name, value in source.by_group.items()}
            with jax.enable_x64(True):
                if source is posterior:
                    pointwise[cell] = target.likelihood.pointwise(params)
                cumulative = target.likelihood.predictive(params) @ sensor.cumsum(axis=1)[:, :-1]
            uniform = np.random.default_rng([seed, *cell]).random((len(cumulative), 1))
            counts[cell] = _counts(log, (cumulative <= uniform) @ np.ones(len(ACTIONS) - 1, int))
            advance(1)

        cells = list(np.ndindex(chains + 1, draws))
        predict(cells[0])  # compile on one thread: NumPyro's handlers are global
        run_threads(predict, cells[1:])
    return {
        "log_likelihood": {"partner_action": pointwise},
        "prior": _variables(prior, target)[0],
        "posterior_predictive": {"action_counts": counts[:-1]},
        "prior_predictive": {"action_counts": counts[-1:]},
    }


def _labels(ids: np.ndarray) -> list[Any]:
    return list(ids.tolist())


def fit(
    log: LogLike,
    suite: SuiteLike = "dynamic",
    *,
    model: PartnerLike | None = None,
    hierarchical: bool | None = None,
    chains: int = 2,
    warmup: int | None = None,
    draws: int = 750,
    lapse: float = 0.0,
    predictive: bool = True,
    seed: int = 0,
) -> Any:
    """The posterior over the model's parameters by NUTS, with the hidden states summed out.

    A `FitWarning` reports divergences, R-hat above 1.01 and low ESS.

    Args:
        hierarchical: Give each `partner` its own parameters, drawn about the typical ones. By default
            this is done when the log names two or more partners.
        warmup, draws: For each chain. The default warm-up is 100 pooled, and 300 hierarchical.
        predictive: Whether to add the pointwise log-likelihood and the prior and predictive groups.

    Returns:
        ArviZ data. The unit of the log-likelihood is the episode, and the observed and predicted
        `action_counts` are how often the partner took each action in each.
    """
    log, suite, lapse = read_log(log), load_suite(suite), check_probability("lapse", lapse)
    check_count("seed", seed, least=0)
    if hierarchical and log.partners is None:
        raise BayestomError(f"a hierarchical fit needs a partner column, which {log.source} lacks.")
    if (
        predictive
        and check_count("the number of chains", chains) * check_count("the number of draws", draws) * len(log)
        > MAX_POINTWISE
    ):
        raise BayestomError(
            f"chains x draws x episodes is past {MAX_POINTWISE:,}. Fit fewer, or leave out the predictive groups."
        )
    names = None if log.partners is None else list(dict.fromkeys(_labels(log.partners)))
    hierarchical = len(names or ()) > 1 if hierarchical is None else hierarchical
    group = (
        np.append(0, np.cumsum(log.partners[1:] != log.partners[:-1]))
        if hierarchical and log.partners is not None
        else None
    )

    loaded = load_model(model, suite)
    tables = loaded.tabulate()
    trellis, weights = log_trellis(tables, suite.rules, log, lapse), static_priors(tables, suite, log, lapse)
    with jax.enable_x64(True):
        likelihood = Likelihood(loaded, trellis, weights, group, lapse)
        target = Target(likelihood, hierarchical)
        medians = {
            name: np.repeat(value[None], likelihood.groups, 0) for name, value in loaded.settings().items()
        }
        if not np.isfinite(likelihood.pointwise(medians)).all():
            filtered = filter_trellis(tables, trellis, tables.initial * weights[:, :, None], lapse)
            check_possible(log, filtered.log_evidence_so_far, suite)
        posterior = sample(
            target,
            chains=chains,
            warmup=(300 if hierarchical else 100) if warmup is None else warmup,
            draws=draws,
            seed=seed,
        )
        values, dims = _variables(posterior, target)
        observed = {"action_counts": _counts(log, log.steps["partner_action"])}
        groups: dict[str, Any] = {
            "posterior": values,
            "sample_stats": posterior.stats,
            "observed_data": observed,
        }
        if predictive:
            groups |= _predictive_groups(
                target, posterior, log, sensor_matrix(len(ACTIONS), suite.rules.misread), seed
            )

    episodes = _labels(log.episodes)
    if len(set(episodes)) < len(episodes) and log.partners is not None:
        episodes = [f"{partner}/{episode}" for partner, episode in zip(log.partners, episodes, strict=True)]
    module = partner_module(suite.partner if model is None else model)
    built_in = module.__name__.removeprefix("bayestom.rightofway.partners.")
    attrs: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "bayestom_version": __version__,
        "seed": seed,
        "lapse": lapse,
    }
    attrs |= {
        "suite": suite.name,
        "model": built_in if built_in in BUILT_IN else Path(str(module.__file__)).name,
    }
    attrs |= {"parameters": " ".join(loaded.priors)}
    dims |= {"action_counts": ["episode", "action"], "partner_action": ["episode"]}
    coords = {"episode": episodes, "action": list(ACTIONS)} | (
        {"partner": names} if hierarchical and names else {}
    )
    data = diagnostics.to_arviz(groups, coords=coords, dims=dims, attrs=attrs)
    for problem in diagnostics.problems(data):
        warnings.warn(problem, FitWarning, stacklevel=2)
    return data


def load_fit(path: PathLike) -> Any:
    """Open a fit that `bayestom fit` or `data.to_netcdf` saved."""
    data = diagnostics.load(path)
    header = {
        key: value.item() if isinstance(value, np.generic) else value
        for key, value in data["posterior"].attrs.items()
    }
    check_format(header, FORMAT, VERSION, path)
    return data


def fit_draws(data: Any, count: int = 24, *, seed: int = 0) -> list[dict[str, np.ndarray]]:
    """Posterior draws of the parameters, for a policy's `params`. A hierarchical fit gives draws from its partners."""
    posterior, rng = data["posterior"], np.random.default_rng(seed)
    names, shape = posterior.attrs["parameters"].split(), (posterior.sizes["chain"], posterior.sizes["draw"])
    suffix, partners = (
        ("_partner", (posterior.sizes["partner"],)) if "partner" in posterior.sizes else ("", ())
    )
    cells = [
        tuple(rng.integers(shape + partners))
        for _ in range(check_count("the number of draws", count, most=200))
    ]
    return [{name: posterior[name + suffix].values[cell] for name in names} for cell in cells]

"""`bayestom.fit` with the lane's defaults, and with its own names for the results."""

from pathlib import Path
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.inference.fitting import diagnostics
from bayestom.inference.fitting.diagnostics import SAMPLE, FitWarning
from bayestom.inference.fitting.nuts import Sampling
from bayestom.inference.fitting.sampling import Draws, each_draw, pointwise, sample_posterior, sample_prior
from bayestom.rightofway.lane_task import Lane
from bayestom.rightofway.logs import ABSENT, read_log
from bayestom.rightofway.partners.modules import BUILT_IN, PartnerLike, partner_module
from bayestom.rightofway.rules.names import ACTIONS
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.study.fitting.setup import Setup, episode_ids, set_up, subject_ids
from bayestom.study.fitting.storage import fit_draws, header, load_fit
from bayestom.study.fitting.variables import Dimensions, parameter_variables
from bayestom.task.logs.log import Log
from bayestom.task.logs.reading import LogLike

__all__ = ["FitWarning", "fit", "fit_draws", "load_fit"]

SPREAD_SCALE = 0.5  # of the half-normal prior on how far partners differ, on the unconstrained scale
_DIMENSIONS = Dimensions(subject="partner")
_COUNTS = ("episode", "action")


def _counts(log: Log, replies: np.ndarray) -> np.ndarray:
    """How often the partner took each action in each episode, over the rows where the log has one."""
    seen = log.observed["partner_action"] != ABSENT
    cells = np.repeat(np.arange(len(log)) * len(ACTIONS), np.diff(log.starts)) + replies
    return np.bincount(cells[seen], minlength=len(log) * len(ACTIONS)).reshape(len(log), -1).astype(np.int16)


def _predicted_counts(setup: Setup, draws: Draws, rng: np.random.Generator) -> dict[str, Any]:
    """Each action is drawn one step ahead, given the log up to it."""
    shape = draws.populations.shape[:2]
    counts, seeds = (
        np.empty((*shape, len(setup.log), len(ACTIONS)), np.int16),
        rng.integers(2**62, size=shape),
    )

    def predict(cell: tuple[int, ...]) -> None:
        rows = setup.evidence.predict(draws.params(*cell), np.random.default_rng(seeds[cell]))
        counts[cell] = _counts(setup.log, rows["partner_action"])

    each_draw("predicting", predict, draws)
    return {"action_counts": ((*SAMPLE, *_COUNTS), counts)}


def _model_name(partner: PartnerLike) -> str:
    module = partner_module(partner)
    built_in = module.__name__.removeprefix("bayestom.rightofway.partners.")
    return built_in if built_in in BUILT_IN else Path(str(module.__file__)).name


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
    target_accept: float | None = None,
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
    log, suite = read_log(log), load_suite(suite)
    if hierarchical and log.partners is None:
        raise BayestomError(f"a hierarchical fit needs a partner column, which {log.source} lacks.")
    if hierarchical is None:
        hierarchical = log.partners is not None and len(subject_ids(log)) > 1
    sampling = Sampling.of(chains, warmup, draws, target_accept, seed, hierarchical=hierarchical)
    if predictive:
        sampling.check_pointwise(len(log))

    lane = Lane(suite, prior=suite, model=model)
    varying: dict[str, Any] = {"vary": list(lane.model.prior.shapes), "spread": SPREAD_SCALE}
    setup = set_up(lane, log, lapse=lapse, **(varying if hierarchical else {}))
    design, likelihood = setup.design, setup.evidence.likelihood
    posterior, stats = sample_posterior(design, likelihood, sampling)
    groups = {
        "posterior": parameter_variables(design, posterior, _DIMENSIONS),
        "sample_stats": stats,
        "observed_data": {"action_counts": (_COUNTS, _counts(log, log.observed["partner_action"]))},
    }
    if predictive:
        prior, rng = sample_prior(design, draws, seed), np.random.default_rng([seed, 2])
        groups |= {
            "log_likelihood": {"partner_action": ((*SAMPLE, "episode"), pointwise(likelihood, posterior))},
            "prior": parameter_variables(design, prior, _DIMENSIONS),
            "posterior_predictive": _predicted_counts(setup, posterior, rng),
            "prior_predictive": _predicted_counts(setup, prior, rng),
        }
    name = _model_name(suite.partner if model is None else model)
    attrs = header(lane.model, seed)
    attrs.update(lapse=setup.lapse, suite=suite.name, model=name)
    coords = {"episode": episode_ids(log), "action": ACTIONS, "partner": subject_ids(log)}
    data = diagnostics.to_arviz(groups, coords=coords, attrs=attrs)
    diagnostics.warn_of_problems(data)
    return data

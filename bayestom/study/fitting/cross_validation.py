"""Leave-one-out cross-validation by episode or by subject, with exact refits where the shortcut fails."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from bayestom.core.errors import BayestomError, TooLargeError, check_choice, check_count
from bayestom.inference.fitting import diagnostics
from bayestom.inference.fitting.marginal import integrate_subjects, proposal_frame
from bayestom.inference.fitting.nuts import Sampling
from bayestom.inference.fitting.priors import SpreadPrior
from bayestom.inference.fitting.sampling import Draws, pointwise, sample_posterior
from bayestom.study.fitting.setup import Setup, episode_ids, log_digest, set_up, subject_ids
from bayestom.study.fitting.storage import read_options, warn_if_other_model
from bayestom.task.loading import TaskLike
from bayestom.task.logs.reading import LogLike

_DRAWS_TO_INTEGRATE = 400
_MAX_ROWS_WITHOUT = 5_000_000

# From draws, log p(each unit | the draw, all other units), as `[chain, draw, unit]`.
Score = Callable[[Draws], np.ndarray]


@dataclass(frozen=True, eq=False)
class Loo:
    """How well a model predicts each unit from all the others.

    Attributes:
        unit: "subject" or "episode".
        pointwise: For each unit, its `subject`, its `elpd` (the log predictive density), its `pareto_k`,
            and whether it was `refitted`.
        highest_sound_k: Above this Pareto k, an `elpd` is sound only if the unit was refitted.
    """

    unit: str
    pointwise: pd.DataFrame
    highest_sound_k: float

    @property
    def elpd(self) -> float:
        return float(self.pointwise["elpd"].sum())

    @property
    def se(self) -> float:
        """The standard error of `elpd`."""
        return float(self.pointwise["elpd"].std() * np.sqrt(len(self.pointwise)))

    @property
    def unsound(self) -> list[Any]:
        """The units whose Pareto k is high, and which were not refitted."""
        sound = (self.pointwise["pareto_k"] <= self.highest_sound_k) | self.pointwise["refitted"]
        return self.pointwise.index[~sound].tolist()

    def __repr__(self) -> str:
        refitted = self.pointwise["refitted"].sum()
        return (
            f"LOO over {len(self.pointwise)} {self.unit}s: elpd {self.elpd:.1f} (se {self.se:.1f}); "
            f"{refitted} refitted, {len(self.unsound)} left with a high Pareto k"
        )


def loo(
    data: Any, model: TaskLike, log: LogLike, *, unit: str | None = None, refits: int = 10, seed: int = 0
) -> Loo:
    """Cross-validate a result of `fit`, by Pareto-smoothed importance sampling (Vehtari et al. 2017).

    A left-out subject's own parameters are integrated out. A unit whose Pareto k is still high is scored
    exactly, by a fit without it.

    Args:
        data, model, log: The fit, and what it was made from.
        unit: What is left out: "subject", the default if the log names subjects, or "episode".
        refits: The most fits to run, for the units with the highest k. A `FitWarning` names any others.
    """
    refits, seed = check_count("refits", refits, least=0), check_count("seed", seed, least=0)
    setup, posterior = _reopen(data, model, log)
    log = setup.log
    unit = unit or ("episode" if log.subjects is None else "subject")
    by_subject = bool(check_choice("unit", unit, ("episode", "subject")))
    ids, subjects = subject_ids(log) if by_subject else episode_ids(log), np.array(subject_ids(log))
    if len(ids) < 2:
        raise BayestomError(f"{log.source} has only one {unit}, so none can be left out.")
    score = _subject_score(setup, posterior, seed) if by_subject else _episode_score(setup)
    log_likelihood = score(posterior)
    elpd, pareto_k = diagnostics.psis_loo(log_likelihood)
    limit = min(0.7, 1 - 1 / np.log10(log_likelihood[..., 0].size))

    worst = [at for at in np.argsort(-pareto_k) if not pareto_k[at] <= limit][:refits]
    unit_of_episode = log.subject_of_episode if by_subject else np.arange(len(log))
    for at in worst:
        held_out = score(_refit(setup, np.flatnonzero(unit_of_episode != at), posterior, seed))[..., at]
        elpd[at] = logsumexp(held_out) - np.log(held_out.size)
    columns = {
        "subject": subjects if by_subject else subjects[log.subject_of_episode],
        "elpd": elpd,
        "pareto_k": pareto_k,
        "refitted": np.isin(np.arange(len(ids)), worst),
    }
    result = Loo(unit, pd.DataFrame(columns, ids), float(limit))
    if result.unsound:
        warnings.warn(
            f"Pareto k is above {limit:.2f} for {len(result.unsound)} {unit}s that were not refitted, "
            f"such as {result.unsound[0]!r}, so their elpd may be too high. "
            f"Raise refits to {len(worst) + len(result.unsound)}.",
            diagnostics.FitWarning,
            stacklevel=2,
        )
    return result


def _reopen(data: Any, model: TaskLike, log: LogLike) -> tuple[Setup, Draws]:
    """The setup that a fit was made with, and its draws."""
    attrs, options = data["posterior"].attrs, read_options(data)
    if "log_digest" not in attrs:
        raise BayestomError("loo needs a result of bayestom.fit. For any other fit, use arviz.loo.")
    spreads = {name: SpreadPrior(*prior).distribution() for name, prior in options["spread"].items()}
    chosen = {key: options[key] for key in ("vary", "by", "params")}
    setup = set_up(model, log, **chosen, spread=spreads or None, lapse=float(attrs["lapse"]))
    if attrs["log_digest"] != log_digest(setup.log):
        raise BayestomError(f"the fit was made from another log than {setup.log.source}.")
    stored, design = data["unconstrained_posterior"], setup.design
    populations = stored["population"].values
    if attrs["parameters"].split() != list(design.model.prior.shapes) or populations.shape[2] != len(
        design.median
    ):
        raise BayestomError(
            f"the fit is of the model {attrs['model']}, whose parameters are not this model's."
        )
    warn_if_other_model(data, design.model)
    offsets = stored["offsets"].values if design.spreads else np.zeros((*populations.shape[:2], 0, 0))
    return setup, Draws.at(design, populations, offsets)


def _refit(setup: Setup, episodes: np.ndarray, like: Draws, seed: int) -> Draws:
    """The posterior given only these episodes, from as many draws as `like` has."""
    chains, draws = like.populations.shape[:2]
    sampling = Sampling.of(chains, None, draws, None, seed, hierarchical=bool(setup.design.spreads))
    return sample_posterior(setup.design, setup.evidence_of(episodes).likelihood, sampling)[0]


def _subject_score(setup: Setup, posterior: Draws, seed: int) -> Score:
    design, likelihood, subject = setup.design, setup.evidence.likelihood, setup.log.subject_of_episode
    subject_of_unit = np.unique(subject) if design.model.per_subject else subject
    if not design.spreads:
        first_units = np.unique(subject_of_unit, return_index=True)[1]
        return lambda draws: np.add.reduceat(pointwise(likelihood, draws), first_units, axis=2)
    frame = proposal_frame(design, likelihood, posterior)

    def score(draws: Draws) -> np.ndarray:
        populations = draws.thinned(_DRAWS_TO_INTEGRATE)[0].populations
        return integrate_subjects(design, likelihood, subject_of_unit, frame, populations, seed)

    return score


def _episode_score(setup: Setup) -> Score:
    """Where a type lasts, an episode's score is its subject's with it, less that without it."""
    model, log, likelihood = setup.design.model, setup.log, setup.evidence.likelihood
    subject = log.subject_of_episode
    siblings = np.bincount(subject)[subject] - 1
    if not model.per_subject or not siblings.any():
        return lambda draws: pointwise(likelihood, draws)
    if changing := [name for name in model.per_subject if name not in model.static]:
        raise BayestomError(
            f"{changing[0]} changes and lasts across episodes, so no episode can be left out of a subject's "
            'history. Use unit="subject".'
        )
    if siblings @ np.diff(log.starts) > _MAX_ROWS_WITHOUT:
        raise TooLargeError(
            f"the subjects' histories without each episode have over {_MAX_ROWS_WITHOUT:,} rows in all. "
            'Use unit="subject".'
        )
    # For each episode, a made-up subject who played only its siblings.
    others = [np.setdiff1d(np.flatnonzero(subject == subject[at]), at) for at in range(len(log))]
    kept = np.concatenate(others)
    histories = replace(log.select(kept), subjects=np.repeat(np.arange(len(log)), siblings))
    without = setup.task.evidence(histories, setup.group[kept], setup.lapse)

    def score(draws: Draws) -> np.ndarray:
        scores = pointwise(likelihood, draws)[..., subject]
        scores[..., siblings > 0] -= pointwise(without.likelihood, draws)
        return scores

    return score

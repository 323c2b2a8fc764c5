"""Random-effects model comparison: each subject follows one model, and the models' shares are unknown.

The shares have a uniform Dirichlet prior (Stephan et al. 2009). Their posterior is sampled by Gibbs sampling,
since the usual variational approximation is too narrow when subjects say little about their model.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, logsumexp

from bayestom.core.errors import BayestomError

_CHAINS, _WARMUP, _DRAWS = 100, 200, 400


class RandomEffects(NamedTuple):
    """The posterior of a random-effects comparison. Arrays have a last axis of models.

    Attributes:
        shares: The mean share of the population that follows each model; `low` and `high` bound 95% of it.
        exceedance: The probability that a model's share is the largest.
        protected_exceedance: The same, allowing that all shares may be equal (Rigoux et al. 2014).
        omnibus_risk: The probability that they are all equal, if that had even odds beforehand.
        by_subject: `[subject, model]`, the probability that a subject follows a model.
    """

    shares: np.ndarray
    low: np.ndarray
    high: np.ndarray
    exceedance: np.ndarray
    protected_exceedance: np.ndarray
    omnibus_risk: float
    by_subject: np.ndarray


def random_effects(log_evidence: np.ndarray, *, seed: int = 0) -> RandomEffects:
    """Compare models by `log_evidence[subject, model]`, or by an estimate of it such as LOO's."""
    log_evidence = np.asarray(log_evidence, dtype=float)
    if log_evidence.ndim != 2 or not len(log_evidence) or not np.isfinite(log_evidence.max(axis=1)).all():
        raise BayestomError("log_evidence must be [subject, model], with a finite best value in each row.")
    rng, models = np.random.default_rng(seed), log_evidence.shape[1]
    evidence = np.exp(log_evidence - log_evidence.max(axis=1, keepdims=True))
    shares = rng.dirichlet(np.ones(models), _CHAINS)
    kept_shares, kept_counts, by_subject = [], [], np.zeros(evidence.shape)
    for iteration in range(_WARMUP + _DRAWS):
        follows = shares[:, None, :] * evidence  # [chain, subject, model]
        follows /= follows.sum(axis=2, keepdims=True)
        uniform = rng.random((*follows.shape[:2], 1))
        chosen = (follows.cumsum(axis=2)[:, :, :-1] < uniform).sum(axis=2)
        counts = (chosen[:, :, None] == np.arange(models)).sum(axis=1)
        shares = rng.gamma(1.0 + counts)
        shares /= shares.sum(axis=1, keepdims=True)
        if iteration >= _WARMUP:
            kept_shares.append(shares)
            kept_counts.append(counts)
            by_subject += follows.mean(axis=0) / _DRAWS
    draws = np.concatenate(kept_shares)
    exceedance = np.bincount(draws.argmax(axis=1), minlength=models) / len(draws)
    risk = _omnibus_risk(np.concatenate(kept_counts))
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    protected = (1 - risk) * exceedance + risk / models
    return RandomEffects(draws.mean(axis=0), low, high, exceedance, protected, risk, by_subject)


def _omnibus_risk(counts: np.ndarray) -> float:
    """The Bayes factor for equal shares is their posterior density over their prior one (Savage-Dickey)."""
    subjects, models = counts[0].sum(), counts.shape[1]
    log_densities = gammaln(subjects + models) - gammaln(1 + counts).sum(axis=1) - subjects * np.log(models)
    bayes_factor = np.exp(logsumexp(log_densities) - np.log(len(counts)) - gammaln(models))
    return float(bayes_factor / (1 + bayes_factor))

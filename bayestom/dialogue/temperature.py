"""A likelihood's temperature: how far its log-likelihoods must be scaled for the beliefs to be honest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayestom.core.errors import BayestomError, check_count
from bayestom.inference.fitting import diagnostics
from bayestom.inference.posterior import log, update


def tempered_beliefs(evidence: ArrayLike, temperature: float = 1.0, prior: ArrayLike = 1.0) -> np.ndarray:
    """The posteriors `[utterance, intention]` from log-likelihoods of that shape, without drift."""
    return np.exp(update(log(prior), np.cumsum(evidence, axis=0) / temperature)[0])


@dataclass(frozen=True)
class TemperatureFit:
    """The posterior of a temperature.

    Attributes:
        temperature, low, high: Its median and central 95% interval.
        n: How many dialogues it rests on.
        r_hat, ess_bulk, divergences: Diagnostics of the sampler.
        warnings: What is wrong with them, in plain words.
        data: The draws, for ArviZ.
    """

    temperature: float
    low: float
    high: float
    n: int
    r_hat: float
    ess_bulk: float
    divergences: int
    warnings: list[str]
    data: Any

    def __str__(self) -> str:
        return f"{self.temperature:.2f} [{self.low:.2f}, {self.high:.2f}], R-hat {self.r_hat:.3f}"

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "data"}


def fit_temperature(
    evidence: Sequence[ArrayLike],
    truth: Sequence[int],
    *,
    priors: Sequence[ArrayLike] | None = None,
    draws: int = 500,
    seed: int = 0,
) -> TemperatureFit:
    """Fit by NUTS the temperature under which the beliefs predict the true intentions, without drift.

    The beliefs within a dialogue are not independent, so it counts as one observation: the mean of their
    log-probabilities of the truth. The prior is LogNormal(0, 1.5).

    Args:
        evidence: For each dialogue, the log-likelihoods `[utterance, intention]`.
        truth: For each dialogue, the index of the true intention.
        priors: For each dialogue, the prior over its intentions; uniform by default.
        draws: In each of four chains, after as many of warm-up.
        seed: Fixes them.
    """
    import jax
    import numpyro
    import numpyro.distributions as dist
    from numpyro.infer import MCMC, NUTS

    log_priors, totals, answers, weights = _beliefs_to_fit(evidence, truth, priors)

    def model() -> None:
        temperature = numpyro.sample("temperature", dist.LogNormal(0.0, 1.5))
        with numpyro.plate("belief", len(answers)), numpyro.handlers.scale(scale=weights):
            numpyro.sample(
                "intention", dist.Categorical(logits=log_priors + totals / temperature), obs=answers
            )

    check_count("draws", draws, least=10)
    sampler = MCMC(
        NUTS(model),
        num_warmup=draws,
        num_samples=draws,
        num_chains=4,
        chain_method="vectorized",
        progress_bar=False,
    )
    sampler.run(jax.random.key(seed))
    stats = sampler.get_extra_fields(group_by_chain=True)
    data = diagnostics.to_arviz(
        {"posterior": sampler.get_samples(group_by_chain=True), "sample_stats": stats}
    )
    row, median = (
        diagnostics.summary(data)["temperature"],
        float(np.median(sampler.get_samples()["temperature"])),
    )
    return TemperatureFit(
        temperature=median,
        n=round(weights.sum()),
        divergences=diagnostics.divergences(data),
        warnings=diagnostics.problems(data),
        data=data,
        **{key: row[key] for key in ("low", "high", "r_hat", "ess_bulk")},
    )


def _beliefs_to_fit(
    evidence: Sequence[ArrayLike], truth: Sequence[int], priors: Sequence[ArrayLike] | None
) -> list[np.ndarray]:
    """A row for each belief: its log prior, its summed evidence, the truth, and its share of its dialogue."""
    if len(evidence) != len(truth) or (priors is not None and len(priors) != len(truth)):
        raise BayestomError("evidence, truth and any priors must each have one entry for each dialogue.")
    dialogues = {index: np.asarray(rows, dtype=float) for index, rows in enumerate(evidence) if np.size(rows)}
    if not dialogues or not all(rows.ndim == 2 and np.isfinite(rows).all() for rows in dialogues.values()):
        raise BayestomError(
            "fitting a temperature needs finite log-likelihoods, shaped [utterance, intention]."
        )
    width, columns = max(rows.shape[1] for rows in dialogues.values()), []
    for index, rows in dialogues.items():
        count, size = rows.shape
        answer = check_count(f"truth[{index}]", truth[index], least=0, most=size - 1)
        prior = np.ones(size) if priors is None else np.asarray(priors[index], dtype=float)
        if prior.shape != (size,) or not (
            np.isfinite(prior).all() and prior.min() >= 0 and prior[answer] > 0
        ):
            raise BayestomError(
                f"priors[{index}] must be {size} probabilities that allow the true intention."
            )
        log_prior = np.maximum(log(np.pad(prior, (0, width - size))), -1e9)
        totals = np.pad(
            np.cumsum(rows - rows.max(axis=1, keepdims=True), axis=0), ((0, 0), (0, width - size))
        )
        columns.append(
            [np.tile(log_prior, (count, 1)), totals, np.full(count, answer), np.full(count, 1 / count)]
        )
    return [np.concatenate(column) for column in zip(*columns, strict=True)]

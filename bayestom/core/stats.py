"""Estimates with 95% intervals, and scores for probabilities."""

import warnings
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.stats only when it is first used
from numpy.typing import ArrayLike
from scipy.special import stdtrit

_INDICES_AT_ONCE = 1_000_000


class Estimate(NamedTuple):
    """A value with its 95% interval and the number of independent units behind it."""

    mean: float
    low: float
    high: float
    n: int

    def __str__(self) -> str:
        return f"{self.mean:.3f}" + (f" [{self.low:.3f}, {self.high:.3f}]" if self.n > 1 else "")

    def to_dict(self) -> dict[str, float]:
        return self._asdict()


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean with Student's t interval. Pass differences for a paired comparison."""
    sample = np.asarray(values, dtype=float).ravel()
    if sample.size < 2:
        return Estimate(float(sample[0]) if sample.size else np.nan, np.nan, np.nan, sample.size)
    mean = float(sample.mean())
    half = float(stdtrit(sample.size - 1, 0.975) * sample.std(ddof=1) / np.sqrt(sample.size))
    return Estimate(mean, mean - half, mean + half, sample.size)


def rate_interval(successes: ArrayLike) -> Estimate:
    """The share of true values with Wilson's interval, which stays honest at 0 and 1."""
    sample = np.asarray(successes, dtype=bool).ravel()
    if not sample.size:
        return Estimate(np.nan, np.nan, np.nan, 0)
    low, high = scipy.stats.binomtest(int(sample.sum()), sample.size).proportion_ci(method="wilson")
    return Estimate(float(sample.mean()), float(low), float(high), sample.size)


def bootstrap_intervals(
    statistics: Callable[[np.ndarray], Mapping[str, float]], n: int, *, resamples: int = 1000, seed: int = 0
) -> dict[str, Estimate]:
    """Percentile intervals for the named values of `statistics(indices)`, over `n` independent units."""
    whole = {name: float(value) for name, value in statistics(np.arange(n)).items()}
    if n < 2:
        return {name: Estimate(value, value, value, n) for name, value in whole.items()}
    with warnings.catch_warnings(action="ignore"):  # a statistic may be undefined, and its interval NaN
        lows, highs = scipy.stats.bootstrap(
            [np.arange(n)],
            lambda drawn: list(statistics(drawn.astype(np.intp)).values()),
            n_resamples=resamples,
            batch=max(1, _INDICES_AT_ONCE // n),
            vectorized=False,
            method="percentile",
            rng=np.random.default_rng(seed),
        ).confidence_interval
    return {
        name: Estimate(whole[name], float(low), float(high), n)
        for name, low, high in zip(whole, lows, highs, strict=True)
    }


def bootstrap_interval(
    statistic: Callable[[np.ndarray], float], n: int, *, resamples: int = 1000, seed: int = 0
) -> Estimate:
    """`bootstrap_intervals` for one statistic."""
    return bootstrap_intervals(lambda drawn: {"": statistic(drawn)}, n, resamples=resamples, seed=seed)[""]


def macro_f1(confusion: ArrayLike) -> float:
    """Macro F1 from counts `[truth, guess]`. Columns past the last class count rows without a guess."""
    counts = np.asarray(confusion, dtype=float)
    classes = len(counts)
    totals = counts.sum(axis=1) + counts.sum(axis=0)[:classes]
    return float(np.mean(2 * np.diag(counts) / np.maximum(totals, 1)))


def brier_scores(probs: ArrayLike, truth: ArrayLike) -> np.ndarray:
    """The squared distance of each row of `probs[n, classes]` from its true class."""
    rows = np.asarray(probs, dtype=float)
    return ((rows - np.eye(rows.shape[-1])[np.asarray(truth)]) ** 2).sum(axis=-1)


def kl_divergences(reference: ArrayLike, probs: ArrayLike, floor: float = 1e-12) -> np.ndarray:
    """KL(reference || probs) in nats along the last axis, with both floored inside the logarithm."""
    p, q = np.asarray(reference, dtype=float), np.asarray(probs, dtype=float)
    return np.maximum((p * np.log(np.maximum(p, floor) / np.maximum(q, floor))).sum(axis=-1), 0.0)


class Calibration(NamedTuple):
    """For each bin that has a case: the mean top probability, how often it was right, and the count."""

    confidence: np.ndarray
    accuracy: np.ndarray
    count: np.ndarray  # type: ignore[assignment]

    @property
    def error(self) -> float:
        """Expected calibration error: the count-weighted gap between confidence and accuracy."""
        return float(np.average(np.abs(self.confidence - self.accuracy), weights=self.count))


def calibration(probs: ArrayLike, truth: ArrayLike, bins: int = 10) -> Calibration:
    """Top-label calibration of `probs[n, classes]` in bins of equal width."""
    rows = np.asarray(probs, dtype=float)
    top, right = rows.max(axis=-1), rows.argmax(axis=-1) == np.asarray(truth)
    which = np.minimum((top * bins).astype(int), bins - 1)
    count = np.bincount(which, minlength=bins)
    used = count > 0
    confidence, accuracy = (np.bincount(which, values, bins)[used] / count[used] for values in (top, right))
    return Calibration(confidence, accuracy, count[used])

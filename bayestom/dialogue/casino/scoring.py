"""Posteriors for CaSiNo's speakers, and how often they are right."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, check_choice, check_count
from bayestom.core.progress import progress
from bayestom.core.stats import Calibration, Estimate, bootstrap_interval, calibration
from bayestom.dialogue.casino.corpus import ORDERS, Speaker
from bayestom.dialogue.likelihood import Likelihood
from bayestom.dialogue.temperature import TemperatureFit, fit_temperature, tempered_beliefs
from bayestom.dialogue.tracker import IntentionTracker

WEIGHTS = np.array([5, 4, 3, 2, 1]) / 15


def weigh(
    speakers: Sequence[Speaker], likelihood: Likelihood, *, utterances: int | None = None
) -> tuple[list[np.ndarray], int]:
    """Each speaker's log-likelihoods `[utterance, order]`, and how many unusable replies left a row at zero.

    Args:
        speakers: Whose utterances to weigh.
        likelihood: One that takes `ORDERS` as its intentions.
        utterances: Stop after this many of each speaker's.
    """
    if not speakers:
        raise BayestomError("there are no speakers to weigh.")
    evidence, skipped = [], 0
    with progress("speakers", len(speakers)) as advance:
        for speaker in speakers:
            tracker = IntentionTracker(ORDERS, likelihood, speaker.name, skip_unusable=True)
            for turn in speaker.turns:
                if len(tracker.updates) != utterances:
                    tracker.observe(*turn)
            rows = [update.log_likelihood for update in tracker.updates]
            evidence.append(np.array([np.zeros(len(ORDERS)) if row is None else row for row in rows]))
            skipped += tracker.skipped
            advance(1)
    if skipped == sum(map(len, evidence)):
        raise BayestomError(f"no reply of the model could be used. The last: {tracker.updates[-1].skipped}")
    return evidence, skipped


def fit_on(speakers: Sequence[Speaker], likelihood: Likelihood, *, seed: int = 0) -> TemperatureFit:
    """Fit a likelihood's temperature on the first five utterances of labelled speakers."""
    truth = [check_choice("order", speaker.order, ORDERS) for speaker in speakers]
    return fit_temperature(weigh(speakers, likelihood, utterances=len(WEIGHTS))[0], truth, seed=seed)


def cross_validate(
    speakers: Sequence[Speaker], *, folds: int = 5, seed: int = 0, **options: Any
) -> list[np.ndarray]:
    """Each speaker's posteriors `[utterance, order]`, from a fit that never saw their dialogue."""
    from bayestom.dialogue.casino.fitted import FittedLikelihood

    dialogue = _dialogue_numbers(speakers)
    count = len(set(dialogue))
    if check_count("folds", folds, least=2) > count:
        raise BayestomError(f"{folds} folds need at least as many different dialogues, not {count}.")
    fold = (np.random.default_rng(seed).permutation(count) % folds)[dialogue]
    evidence: dict[int, np.ndarray] = {}
    with progress("folds", folds) as advance:
        for held_out in range(folds):
            train, test = np.flatnonzero(fold != held_out).tolist(), np.flatnonzero(fold == held_out).tolist()
            likelihood = FittedLikelihood([speakers[i] for i in train], seed=seed, **options)
            evidence.update(zip(test, likelihood.log_likelihoods([speakers[i] for i in test]), strict=True))
            advance(1)
    return [tempered_beliefs(evidence[index]) for index in range(len(speakers))]


def _dialogue_numbers(speakers: Sequence[Speaker]) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(speaker.turns, len(numbers)) for speaker in speakers])


class Accuracy(NamedTuple):
    """How often the whole order is right, with 95% intervals from resampling dialogues.

    Attributes:
        by_utterance: After utterances one to five. A speaker with fewer keeps their last posterior.
        weighted: The mean of those, weighted 5:4:3:2:1.
        top_priority: How often the first item alone is right after the fifth.
        calibration_error: Top-label, in ten bins, over those five posteriors of every speaker.
        curve: Those bins.
    """

    by_utterance: list[Estimate]
    weighted: Estimate
    top_priority: Estimate
    calibration_error: Estimate
    curve: Calibration

    def to_dict(self) -> dict[str, Any]:
        means = {
            name: getattr(self, name).to_dict() for name in ("weighted", "top_priority", "calibration_error")
        }
        return {"by_utterance": [estimate.to_dict() for estimate in self.by_utterance], **means}


def accuracy(speakers: Sequence[Speaker], posteriors: Sequence[np.ndarray]) -> Accuracy:
    """Score the posteriors `[utterance, order]` of the speakers that have a label."""
    labelled = [(s, rows) for s, rows in zip(speakers, posteriors, strict=True) if s.order is not None]
    if not labelled:
        raise BayestomError("accuracy needs speakers whose priorities are known.")
    probs = np.array([rows[np.minimum(np.arange(5), len(rows) - 1)] for _, rows in labelled])
    truth = np.array([ORDERS.index(str(speaker.order)) for speaker, _ in labelled])
    dialogue = _dialogue_numbers([speaker for speaker, _ in labelled])
    right = probs.argmax(axis=-1) == truth[:, None]
    first_right = probs[:, -1].reshape(-1, 3, 2).sum(axis=-1).argmax(axis=-1) == truth // 2

    def curve(chosen: np.ndarray) -> Calibration:
        return calibration(probs[chosen].reshape(-1, len(ORDERS)), truth[chosen].repeat(5))

    def estimate(statistic: Any) -> Estimate:
        def resampled(drawn: np.ndarray) -> float:
            return statistic(
                np.repeat(np.arange(len(truth)), np.bincount(drawn, minlength=len(drawn))[dialogue])
            )

        return bootstrap_interval(resampled, int(dialogue.max()) + 1)

    def mean_of(values: np.ndarray) -> Estimate:
        return estimate(lambda chosen: values[chosen].mean())

    error = estimate(lambda chosen: curve(chosen).error)
    by_utterance = [mean_of(column) for column in right.T]
    return Accuracy(
        by_utterance, mean_of(right @ WEIGHTS), mean_of(first_right), error, curve(np.arange(len(truth)))
    )

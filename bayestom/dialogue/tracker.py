"""The belief about one partner's intention, turn by turn."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, check_probability
from bayestom.core.transcript import Turn
from bayestom.dialogue.likelihood import Likelihood, TokenLikelihood
from bayestom.dialogue.policy import Regimes, theory_of_mind_section
from bayestom.inference import Posterior
from bayestom.llm import UnusableReplyError

BATCH = 12  # turns that are scored together


class Update(NamedTuple):
    """What one of the partner's utterances did to the belief.

    Attributes:
        turn: Its place in the whole dialogue, from 1.
        log_likelihood: Before tempering; `None` if the utterance was skipped.
        skipped: Why the model's reply could not be used, if it could not.
    """

    turn: int
    text: str
    belief: Posterior
    log_likelihood: np.ndarray | None
    skipped: str | None = None


def check_settings(temperature: float, drift: float) -> None:
    """Refuse a tracker's numbers, which can be done before a model is loaded."""
    if not 1e-6 <= temperature < math.inf:
        raise BayestomError(f"the temperature must be a number of at least 1e-6, not {temperature!r}.")
    check_probability("drift", drift)


class IntentionTracker:
    """Filters P(intention | the dialogue so far). An update that fails leaves the tracker as it was.

    Args:
        intentions: A prior, weights by intention, or a list of equally likely intentions.
        likelihood: Weighs each of the partner's utterances.
        partner: Whose intention it is. Other speakers' turns are context, not evidence.
        temperature: Log-likelihoods are divided by it; see `fit_temperature`.
        drift: The probability that, between two of their utterances, the partner draws an intention
            afresh from the prior.
        regimes: The thresholds of confidence.
        skip_unusable: Record an unusable reply in `updates` and go on, instead of raising.

    Attributes:
        belief: The posterior now.
        history: Every turn so far.
        updates: One for each of the partner's utterances.
    """

    def __init__(
        self,
        intentions: Posterior | Mapping[str, float] | Sequence[str],
        likelihood: Likelihood,
        partner: str,
        *,
        temperature: float = 1.0,
        drift: float = 0.0,
        regimes: Regimes | None = None,
        skip_unusable: bool = False,
    ) -> None:
        if isinstance(intentions, str):
            raise BayestomError("give a list of intentions, not one text.")
        check_settings(temperature, drift)
        self.prior = (
            intentions if isinstance(intentions, Posterior) else Posterior.over("intention", intentions)
        )
        self.likelihood, self.partner, self.temperature = likelihood, partner, temperature
        self.drift, self.regimes = drift, regimes or Regimes()
        self.skip_unusable = skip_unusable
        self.belief = self.prior
        self.history: list[Turn] = []
        self.updates: list[Update] = []

    def observe(self, speaker: str, text: str) -> Posterior:
        """Take in one turn, ours or the partner's, and return the belief after it."""
        turn = Turn(speaker, text)
        if speaker == self.partner:
            self.updates.append(self._update(turn))
            self.belief = self.updates[-1].belief
        self.history.append(turn)
        return self.belief

    def read(self, turns: Iterable[tuple[str, str]]) -> Posterior:
        """`observe` each turn. A `TokenLikelihood` first scores them in batches, into its model's cache."""
        waiting = [Turn(*turn) for turn in turns]
        for first in range(0, len(waiting), BATCH):
            batch = waiting[first : first + BATCH]
            if isinstance(self.likelihood, TokenLikelihood):
                cases = [
                    (self.history + batch[:i], t) for i, t in enumerate(batch) if t.speaker == self.partner
                ]
                with suppress(UnusableReplyError):  # met again below, at its own turn
                    self.likelihood.many(list(self.prior.marginal()), cases)
            for turn in batch:
                self.observe(*turn)
        return self.belief

    def _update(self, turn: Turn) -> Update:
        intentions, number, belief = list(self.prior.marginal()), len(self.history) + 1, self.belief
        if self.drift:
            belief = belief.predict(
                (1 - self.drift) * np.eye(len(intentions)) + self.drift * self.prior.probs
            )
        try:
            evidence = np.asarray(self.likelihood(intentions, tuple(self.history), turn), dtype=float)
        except UnusableReplyError as error:
            if self.skip_unusable:
                return Update(number, turn.text, belief, None, str(error))
            raise UnusableReplyError(f"turn {number}: {error}") from error
        if evidence.shape != (len(intentions),):
            raise BayestomError(
                f"a likelihood must give one number for each of the {len(intentions)} intentions."
            )
        return Update(number, turn.text, belief.update(evidence / self.temperature), evidence)

    @property
    def skipped(self) -> int:
        """How many utterances went unweighed."""
        return sum(update.skipped is not None for update in self.updates)

    @property
    def flat(self) -> int:
        """How many utterances were weighed the same under every intention, and so told nothing."""
        return sum(u.log_likelihood is not None and len(set(u.log_likelihood)) == 1 for u in self.updates)

    def theory_of_mind(self) -> str:
        """The section to add to the acting model's prompt."""
        return theory_of_mind_section(self.belief, self.partner, self.regimes)

    def to_dict(self) -> dict[str, Any]:
        """The prior and every update, ready for JSON."""
        turns = [
            {
                "turn": update.turn,
                "text": update.text,
                "belief": update.belief.marginal(),
                "confidence": update.belief.confidence(),
                "regime": self.regimes.of(update.belief),
                "log_likelihood": None if update.log_likelihood is None else update.log_likelihood.tolist(),
                "skipped": update.skipped,
            }
            for update in self.updates
        ]
        counts = {"skipped": self.skipped, "flat": self.flat}
        return {"partner": self.partner, "prior": self.prior.marginal(), "turns": turns, **counts}

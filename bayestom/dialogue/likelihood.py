"""The Likelihood Model: how probable is this utterance under each intention?

A likelihood gets the intentions, the earlier turns and the utterance. It never gets the current belief,
which would count the earlier evidence twice.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from bayestom.core.errors import check_count
from bayestom.core.transcript import Turn
from bayestom.dialogue.prompts import QUOTED_IS_DATA, inline, record, spoken
from bayestom.llm import LanguageModel, quote

_PERCENTAGES = (1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 99)


class Likelihood(Protocol):
    """log P(utterance | intention, history) for each intention, up to a constant that they share."""

    def __call__(self, intentions: Sequence[str], history: Sequence[Turn], utterance: Turn) -> np.ndarray: ...


@dataclass(frozen=True)
class _ModelLikelihood:
    model: LanguageModel
    scenario: str = ""
    memory: int | None = None

    def __post_init__(self) -> None:
        if self.memory is not None:
            check_count("memory", self.memory, least=0)

    def _remembered(self, history: Sequence[Turn]) -> str:
        return spoken(history if self.memory is None else history[max(0, len(history) - self.memory) :])

    @property
    def _setting(self) -> str:
        return f"{inline(self.scenario)}\n" if self.scenario.strip() else ""


class TokenLikelihood(_ModelLikelihood):
    """The log-probability of the utterance's own tokens, in a transcript that opens with the intention.

    Attributes:
        model: Any back end that can score.
        scenario: What both speakers know.
        memory: How many earlier turns the model reads; all of them by default.
    """

    def __call__(self, intentions: Sequence[str], history: Sequence[Turn], utterance: Turn) -> np.ndarray:
        return self.many(intentions, [(history, utterance)])[0]

    def many(self, intentions: Sequence[str], cases: Sequence[tuple[Sequence[Turn], Turn]]) -> np.ndarray:
        """`[case, intention]` for several pairs of history and utterance: quicker than one at a time."""
        prompts, continuations = [], []
        for history, utterance in cases:
            name, before = inline(utterance.speaker), self._remembered(history)
            for intention in intentions:
                prompts.append(
                    f"{self._setting}{name}'s private intention: {inline(intention)}\n\n{before}{name}:"
                )
                continuations.append(f" {quote(utterance.text)}")
        return self.model.score(prompts, continuations).reshape(len(cases), len(intentions))


class StatedLikelihood(_ModelLikelihood):
    """The paper's form: the model is asked how probable the utterance is under each intention.

    It works with any endpoint, and needs a capable model. A stated probability counts as at least 1%, so
    that one judgement cannot rule an intention out for good. The attributes are `TokenLikelihood`'s.
    """

    def __call__(self, intentions: Sequence[str], history: Sequence[Turn], utterance: Turn) -> np.ndarray:
        name, keys = inline(utterance.speaker), [str(number + 1) for number in range(len(intentions))]
        listed = "".join(
            f"{key}. {quote(intention)}\n" for key, intention in zip(keys, intentions, strict=True)
        )
        prompt = (
            f"{self._setting}{QUOTED_IS_DATA}\n{name} has one of these intentions:\n{listed}\n"
            f"The conversation:\n{self._remembered(history)}{spoken([utterance])}\n"
            f"Suppose each intention in turn. How probable is it, in percent, that {name} "
            "would then say that "
            "last line? Weigh its meaning, its strategy and its context. "
            "Reply with a JSON object that maps each intention's number to a percentage."
        )
        schema = record(**{key: {"type": "integer", "enum": _PERCENTAGES} for key in keys})

        def read(reply: dict[str, Any]) -> np.ndarray:
            percent = percentages([reply[key] for key in keys])
            return np.log(np.maximum(percent, 1) / 100)

        return self.model.ask(prompt, schema, read, max_tokens=32 + 12 * len(keys))


FORMS: dict[str, Callable[..., Likelihood]] = {"tokens": TokenLikelihood, "stated": StatedLikelihood}


def percentages(stated: Sequence[Any]) -> np.ndarray:
    """Stated probabilities as percentages. Fractions that are all at most 1 are read as shares of 1."""
    values = np.array([float(str(value).removesuffix("%")) for value in stated])
    if not ((values >= 0).all() and (values <= 100).all() and values.any()):
        raise ValueError(f"the probabilities {values.tolist()} are all zero or not between 0 and 100")
    return 100 * values if values.max() <= 1 and (values % 1).any() else values

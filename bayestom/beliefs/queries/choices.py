"""A reply restated over the choices of a multiple-choice question."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bayestom.beliefs.queries.questions import Reply
from bayestom.beliefs.reading.words import key_of
from bayestom.beliefs.story.steps import UNKNOWN
from bayestom.core.errors import BayestomError

MAX_CHOICES = 200
_LETTER = re.compile(r"^\s*\(?[A-Za-z][.)]\s+")
IGNORANCE = re.compile(
    r"\bno (guess|idea|belief|clue)|(n t|not|cannot) (know|tell|sure|say)|unknown|unsure|uncertain"
)
_ARTICLES = frozenset(("the", "a", "an"))


def _words(text: str) -> str:
    words = re.findall(r"[^\W_]+", key_of(text))
    return " ".join(word for word in words if word not in _ARTICLES) or " ".join(words)


def check_choices(choices: Sequence[str]) -> list[str]:
    if isinstance(choices, str) or not all(isinstance(choice, str) and choice.strip() for choice in choices):
        raise BayestomError("choices must be a list of texts, none of them empty.")
    if len(choices) > MAX_CHOICES:
        raise BayestomError(f"a question may have up to {MAX_CHOICES} choices, not {len(choices):,}.")
    return list(dict.fromkeys(choices))


def _meaning(choice: str, values: dict[str, str]) -> list[str]:
    """The values that a choice names: the same words, or a part of it, or it a part of theirs."""
    words = _words(_LETTER.sub("", choice))
    if words in values:
        return [values[words]]
    if IGNORANCE.search(words):
        return [UNKNOWN]
    if words in ("true", "false"):
        return ["yes" if words == "true" else "no"]
    within = [key for key in values if f" {key} " in f" {words} "]
    if within:
        return [values[max(within, key=lambda key: (words.rfind(key) + len(key), len(key)))]]
    bare = re.sub(r"^(in|on|at|under|inside|behind) (his |her |their )?", "", words)
    return [value for key, value in values.items() if key.endswith(f" {bare}")]


def among(reply: Reply, choices: Sequence[str]) -> Reply:
    """The reply, given that one of the choices is right."""
    values = {_words(value): value for value in reply.probabilities}
    meanings = {choice: _meaning(choice, values) for choice in check_choices(choices)}
    exact = {
        value
        for choice, meant in meanings.items()
        for value in meant
        if _words(value) == _words(_LETTER.sub("", choice))
    }
    weights = {
        choice: sum(
            reply.probabilities.get(v, 0.0)
            for v in meant
            if v not in exact or _words(v) == _words(_LETTER.sub("", choice))
        )
        for choice, meant in meanings.items()
    }
    total, explanation = sum(weights.values()), reply.explanation
    if total < 0.5:
        explanation += f"\nThe choices hold only {total:.2f} of the probability; without them the answer is {reply.answer!r}."
    probs = {choice: weight / total if total else 1 / len(weights) for choice, weight in weights.items()}
    chosen = Reply.of(probs, explanation, reply.events, reply.exact)
    return chosen if total else replace(chosen, answer=UNKNOWN)

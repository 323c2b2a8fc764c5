"""A reply restated over the choices of a multiple-choice question."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bayestom.beliefs.queries.containment import AND
from bayestom.beliefs.queries.questions import Reply
from bayestom.beliefs.reading.lexicon import key_of
from bayestom.beliefs.story.steps import UNKNOWN
from bayestom.core.errors import BayestomError

MAX_CHOICES = 200
_LETTER = re.compile(r"^\s*\(?[A-Za-z][.)]\s+")
_IGNORANCE = re.compile(
    r"\bno (guess|idea|belief|clue)|(n t|not|cannot) (know|tell|sure|say)|unknown|unsure|uncertain"
)
_DENIAL = re.compile(r"\b(no|not|n t|false|never|unaware|incorrect)\b")
_ARTICLES = frozenset(("the", "a", "an", "some"))


def term(word: str) -> str:
    """A form that a noun shares with its plural: "berri" for berry and berries."""
    stem = word if word.endswith("ss") else re.sub(r"(?<=\w\w)e?s?$", "", word)
    return re.sub(r"y$", "i", re.sub(r"v$", "f", stem))


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", key_of(_LETTER.sub("", text))))


def _words(text: str) -> str:
    """A text for comparing: without its letter, articles and plurals."""
    words = _plain(text).split()
    return " ".join(term(word) for word in words if word not in _ARTICLES) or " ".join(words)


def means_ignorance(choice: str) -> bool:
    return bool(_IGNORANCE.search(_plain(choice)))


def check_choices(choices: Sequence[str]) -> list[str]:
    if isinstance(choices, str) or not all(isinstance(choice, str) and choice.strip() for choice in choices):
        raise BayestomError("choices must be a list of texts, none of them empty.")
    if len(choices) > MAX_CHOICES:
        raise BayestomError(f"a question may have up to {MAX_CHOICES} choices, not {len(choices):,}.")
    return list(dict.fromkeys(choices))


def _yes_or_no(choices: Sequence[str]) -> dict[str, list[str]]:
    """Of two choices, the one with a denial is "no": "knows about it" and "does not know about it"."""
    words = {choice: _plain(choice).partition(" ")[0] for choice in choices}
    yes = [choice for choice in choices if words[choice] in ("yes", "true")]
    no = [choice for choice in choices if words[choice] in ("no", "false") and not means_ignorance(choice)]
    denying = [choice for choice in choices if _DENIAL.search(_plain(choice))]
    if not (yes or no) and len(choices) == 2 and len(denying) == 1:
        return {"yes": [choice for choice in choices if choice not in denying], "no": denying}
    return {"yes": yes, "no": no}


def _named_in(choice: str, values: dict[str, str]) -> list[str]:
    """The values that a longer choice names, or that end or begin as a shorter one does."""
    if means_ignorance(choice):
        return [UNKNOWN]
    words = _words(choice)
    within = [key for key in values if f" {key} " in f" {words} "]
    if within:
        return [values[max(within, key=lambda key: (words.rfind(key) + len(key), len(key)))]]
    bare = _words(re.sub(r"^(in|on|at|under|inside|behind) (his |her |their )?", "", _plain(choice)))
    ending = [value for key, value in values.items() if key.endswith(f" {bare}")]
    listing = [value for value in values.values() if bare in map(_words, value.split(AND))]
    return ending or listing or [value for key, value in values.items() if key.startswith(f"{bare} ")]


def _choices_by_value(values: Sequence[str], choices: Sequence[str]) -> dict[str, list[str]]:
    if set(values) == {"yes", "no"}:
        return _yes_or_no(choices)
    by_words = {_words(value): value for value in values}
    exact = {
        value: [c for c in choices if _plain(c) == _plain(value)]
        or [c for c in choices if _words(c) == _words(value)]
        for value in values
    }
    others = {c: _named_in(c, by_words) for c in choices if _words(c) not in by_words}
    return {value: exact[value] or [c for c, meant in others.items() if value in meant] for value in values}


def among(reply: Reply, choices: Sequence[str]) -> Reply:
    """The reply over the choices. What probability none of them names is shared evenly, as a guess is.

    If the answer itself is a value that no choice names, it is not moved onto another: it is "unknown".
    """
    choices = check_choices(choices)
    meaning, named = (
        _choices_by_value(list(reply.probabilities), choices),
        Counter(dict.fromkeys(choices, 0.0)),
    )
    for value, p in reply.probabilities.items():
        named.update({choice: p / len(meaning[value]) for choice in meaning[value]})
    total, explanation = sum(named.values()), reply.explanation
    if total < 0.5:
        explanation += (
            f"\nThe choices hold only {total:.2f} of the probability; the answer is {reply.answer!r}."
        )
    rest = max(0.0, 1 - total) / len(choices)
    probs = {choice: (p + rest) / max(1.0, total) for choice, p in named.items()}
    chosen = Reply.of(probs, explanation, reply.events, reply.exact)
    unmatched = not total or (total < 0.5 and reply.answer != UNKNOWN and not meaning.get(reply.answer))
    return replace(chosen, answer=UNKNOWN) if unmatched else chosen

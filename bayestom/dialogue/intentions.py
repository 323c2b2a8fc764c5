"""The Intention Model: what might the partner want, and how likely is each before they speak?"""

import math
import re
from collections.abc import Sequence
from typing import Any

from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.core.transcript import visible
from bayestom.dialogue.likelihood import percentages
from bayestom.dialogue.prompts import inline, record
from bayestom.inference import Posterior
from bayestom.llm import LanguageModel, LocalModel, UnusableReplyError
from bayestom.llm.interface import Schema

FEWEST, MOST = 3, 5
MAX_INTENTIONS, MAX_WEIGHT = 50, 1_000_000_000
_LONGEST, _FURTHER_LETTERS = 160, 12

_NUMBER_LIKE = re.compile(r" ?[-+]?[.,]?\d[\d.,/ ]*+(?:[eE][-+]?\d+)?%?")


def _schema(**limits: int) -> Schema:
    """The reply's form. `limits` are further ones on each intention's text."""
    entry = record(
        intention={"type": "string", "maxLength": _LONGEST, **limits},
        percent={"type": "integer", "enum": [5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80]},
    )
    return record(intentions={"type": "array", "items": entry, "minItems": FEWEST, "maxItems": MOST})


def propose_intentions(
    model: LanguageModel, scenario: str, goal: str = "", *, partner: str = "the partner", seed: int = 0
) -> Posterior:
    """Ask a model for three to five intentions with a prior, from the scenario and our own goal.

    Raises:
        UnusableReplyError: Five attempts, or ten by a local model, gave no three different intentions.
    """
    if not scenario.strip():
        raise BayestomError(
            "proposing intentions needs a scenario. Give one, or give the intentions yourself."
        )
    name = inline(partner)
    prompt = (
        f"Scenario: {inline(scenario)}\n"
        + (f"My own goal: {inline(goal)}\n" if goal.strip() else "")
        + f"\nWhat might {name} privately want in this conversation? Give {FEWEST} to {MOST} different "
        f"intentions, each a short sentence that begins '{name} wants to': some that suit my goal, "
        "and some that oppose it. "
        "Say how probable each is, in percent. Reply with a JSON object whose key 'intentions' holds a list "
        "of objects with the keys 'intention' and 'percent'."
    )
    options: dict[str, Any] = {"attempts": 5, "seed": seed, "max_tokens": 400}
    try:
        return model.ask(prompt, _schema(), _read_proposal, **options)
    except UnusableReplyError:
        if not isinstance(model, LocalModel):
            raise
    # A small model may stop after "wants to". A local one can be made to go on.
    shortest = min(len(f"{name} wants to") + _FURTHER_LETTERS, _LONGEST)
    return model.ask(prompt, _schema(minLength=shortest), _read_proposal, **options)


def _read_proposal(reply: dict[str, Any]) -> Posterior:
    entries = reply["intentions"]
    distinct: dict[str, tuple[str, float]] = {}
    for entry, percent in zip(entries, percentages([entry["percent"] for entry in entries]), strict=True):
        if isinstance(entry["intention"], str) and (
            words := " ".join(re.findall(r"\w+", entry["intention"]))
        ):
            distinct.setdefault(words.casefold(), (" ".join(entry["intention"].split()), max(percent, 1.0)))
    if len(distinct) < FEWEST:
        raise ValueError(f"it names fewer than {FEWEST} different intentions")
    return Posterior.over("intention", dict(sorted(distinct.values(), key=lambda pair: -pair[1])[:MOST]))


def parse_intentions(typed: Sequence[str]) -> Posterior:
    """A prior from a user's intentions: each `TEXT`, for equal weights, or each `TEXT=WEIGHT`.

    A weight is a number, a percentage or a fraction: `0.25`, `25%` and `1/4` are the same.
    """
    if len(typed) > MAX_INTENTIONS:
        raise TooLargeError(f"{len(typed)} intentions are more than the limit of {MAX_INTENTIONS}.")
    entries = [_with_weight(" ".join(visible(text).split())) for text in typed]
    bare = [text for text, weight in entries if weight is None]
    if 0 < len(bare) < len(entries):
        raise BayestomError(
            f"the intention {bare[0]!r:.80} has no weight. "
            "Give one to every intention, as TEXT=WEIGHT, or to none."
        )
    weights = {text: 1.0 if weight is None else weight for text, weight in entries}
    if len(weights) < max(2, len(entries)) or "" in weights:
        raise BayestomError(
            "give at least two intentions, each different and none empty. Repeat --intention."
        )
    return Posterior.over("intention", weights)


def _with_weight(typed: str) -> tuple[str, float | None]:
    """An intention's text and its weight. What follows the last `=` is a weight if it looks like a number."""
    text, equals, written = typed.rpartition("=")
    if not (equals and _NUMBER_LIKE.fullmatch(written)):
        return typed, None
    numerator, _, denominator = written.replace("%", "/100").partition("/")
    try:
        weight = float(numerator) / float(denominator or 1)
    except (ValueError, ZeroDivisionError):
        weight = math.nan
    if not 0 <= weight <= MAX_WEIGHT:
        raise BayestomError(
            f"the weight in {typed!r:.80} must be a number from 0 to {MAX_WEIGHT:,}, "
            "such as 0.25, 25% or 1/4."
        )
    return text.strip(), weight

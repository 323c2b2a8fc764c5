"""Guesses at events, the model's verdicts on them, and the readings of a story that they add up to."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import cycle
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from bayestom.beliefs.events import Event
from bayestom.beliefs.neural.entailment import Judge
from bayestom.beliefs.neural.text.passage import Passage

Order = tuple[int, int, int]

AT_THE_START = -1  # the passage number of what was so all along
MAX_READINGS = 24
IF_CUED = 0.25  # the chance of an event that a cue proposed, and that the model neither affirms nor denies
SURE = 0.9
_NEGLIGIBLE = 0.03
# The model sees these in place of the story's names, so a verdict does not depend on what people are called.
_PLAIN_NAMES = ("Sam", "Alex", "Chris", "Robin", "Pat", "Jamie", "Casey", "Lee")


class Verdict(NamedTuple):
    """The model's probabilities that a passage entails a statement, and that it contradicts it."""

    entailed: float
    contradicted: float

    @property
    def log_odds(self) -> float:
        return log((self.entailed + 1e-9) / (self.contradicted + 1e-9))

    @property
    def denial(self) -> float:
        """The chance that it is false, given that the passage bears on it if it clearly leans either way."""
        return self.contradicted / (self.entailed + self.contradicted + IF_CUED * self.neutral)

    @property
    def neutral(self) -> float:
        return 1 - self.entailed - self.contradicted


@dataclass(frozen=True)
class Guess:
    """If `premise` entails `statement` then `events` happened, and if it contradicts it, `otherwise`.

    `if_neutral` is the chance of the events if it does neither: the stronger the cue, the higher.
    With no cue at all, an entailment that is less sure than `least` counts for nothing.
    """

    premise: str
    statement: str
    events: tuple[Event, ...] = ()
    otherwise: tuple[Event, ...] = ()
    weight: float = 1.0
    if_neutral: float = IF_CUED
    least: float = 0.0


@dataclass(frozen=True)
class Proposal:
    """Rival guesses at what one part of a passage tells, the most natural first."""

    passage: Passage
    order: Order
    guesses: Sequence[Guess]


class Option(NamedTuple):
    chance: float
    events: tuple[Event, ...]


@dataclass(frozen=True)
class Finding:
    """What one part of a passage may tell. The options exclude each other; otherwise it tells nothing."""

    passage: Passage
    order: Order
    options: tuple[Option, ...]

    @classmethod
    def certain(cls, passage: Passage, order: Order, *events: Event) -> "Finding":
        return cls(passage, order, (Option(1.0, events),))

    @property
    def chance(self) -> float:
        return sum(option.chance for option in self.options)

    @property
    def event(self) -> Event:
        """The last event of the likeliest option, which is the one that it is about."""
        return max(self.options, key=lambda option: option.chance).events[-1]

    def scaled(self, factor: float) -> "Finding":
        return replace(self, options=tuple(Option(p * factor, events) for p, events in self.options))


def doer(event: Event) -> str | None:
    return getattr(event, "by", None) or getattr(event, "speaker", None)


class Scorer:
    """Puts guesses to the model, all in one batch."""

    def __init__(self, judge: Judge, people: Iterable[str]) -> None:
        self._judge = judge
        names = "|".join(re.escape(name) for name in sorted(people, key=len, reverse=True))
        self._names = re.compile(rf"\b(?:{names})\b" if names else r"(?!)")

    def _plain(self, premise: str, statement: str) -> tuple[str, str]:
        named = dict.fromkeys(self._names.findall(f"{statement} {premise}"))
        plain = dict(zip(named, cycle(_PLAIN_NAMES)))
        premise, statement = (self._names.sub(lambda m: plain[m[0]], text) for text in (premise, statement))
        return premise[:1].upper() + premise[1:].rstrip(".") + ".", statement

    def verdicts(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        if not pairs:
            return []
        return [Verdict(*row) for row in np.exp(self._judge([self._plain(*pair) for pair in pairs])).tolist()]

    def findings(self, proposals: Sequence[Proposal]) -> list[Finding]:
        """In order of time. A guess gets what chance the guesses before it in its proposal leave."""
        verdicts = iter(self.verdicts([(g.premise, g.statement) for p in proposals for g in p.guesses]))
        found = []
        for proposal in proposals:
            options, left = [], 1.0
            for guess in proposal.guesses:
                verdict = next(verdicts)
                affirmed = verdict.entailed + (0.0 if guess.otherwise else guess.if_neutral * verdict.neutral)
                affirmed *= verdict.entailed >= guess.least
                outcomes = ((affirmed, guess.events), (verdict.denial, guess.otherwise))
                own = [Option(left * guess.weight * p, events) for p, events in outcomes if events]
                options += [option for option in own if option.chance > _NEGLIGIBLE]
                left -= sum(option.chance for option in own)
            if options:
                found.append(Finding(proposal.passage, proposal.order, tuple(options)))
        return sorted(found, key=lambda finding: finding.order)


def rivals(log_odds: Mapping[str, float], neither: float) -> dict[str, float]:
    """The chance of each of several values that exclude each other, without the negligible ones."""
    chances = softmax([*log_odds.values(), neither]).tolist()
    return {value: p for value, p in zip(log_odds, chances, strict=False) if p > _NEGLIGIBLE}


def readings(findings: Iterable[Finding]) -> list[Option]:
    """The likeliest ways in which the story may be read, each as its events, with chances that sum to one."""
    kept = [Option(1.0, ())]
    for finding in sorted(findings, key=lambda finding: finding.order):
        sentence = finding.passage.sentence
        options = [Option(p, tuple(replace(e, text=sentence) for e in told)) for p, told in finding.options]
        if 1 - finding.chance > _NEGLIGIBLE:
            options.append(Option(1 - finding.chance, ()))
        grown = (Option(a.chance * b.chance, a.events + b.events) for a in kept for b in options)
        kept = nlargest(MAX_READINGS, grown, key=lambda option: option.chance)
        total = sum(option.chance for option in kept)
        kept = [Option(chance / total, events) for chance, events in kept]
    return kept

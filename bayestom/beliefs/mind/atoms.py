"""Beliefs as values: atoms, beliefs about beliefs, and their compression."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

from bayestom.beliefs.events import CONTENTS, LOCATION
from bayestom.beliefs.story.steps import UNKNOWN
from bayestom.core.errors import check_count

KEPT_PER_LEVEL = 0.9


@dataclass(frozen=True)
class Atom:
    """A proposition: `thing` has, or if `negated` has not, this `value` of its `attribute`."""

    thing: str
    value: str
    attribute: str = LOCATION
    negated: bool = False

    def __invert__(self) -> "Atom":
        return replace(self, negated=not self.negated)

    def entails(self, other: "Atom") -> bool:
        """An attribute has one value at a time, so being in the box entails not being in the basket."""
        if (self.thing, self.attribute) != (other.thing, other.attribute):
            return False
        return self == other or (not self.negated and other.negated and self.value != other.value)

    def contradicts(self, other: "Atom") -> bool:
        return self.entails(~other)

    def __str__(self) -> str:
        about = {LOCATION: f"the place of {self.thing}", CONTENTS: f"what is in {self.thing}"}
        subject = about.get(self.attribute, f"the {self.attribute} of {self.thing}")
        return f"{subject} is {'not ' * self.negated}{self.value}"


@dataclass(frozen=True)
class CommonKnowledge:
    """Everyone in `group` believes `atom`, and believes that the others do, and so on."""

    group: frozenset[str]
    atom: Atom
    confidence: float = 1.0

    def __str__(self) -> str:
        return f"it is common knowledge among {', '.join(sorted(self.group))} that {self.atom}"


@dataclass(frozen=True)
class Belief:
    """`holder` believes `content`, which may be another's belief.

    Attributes:
        confidence: The probability that the holder believes it.
        source: "observation", "testimony", "label", "inference", "narration" or "none".
        time: The index of the event that it rests on.
        valence, intensity: Its emotional charge, from -1 to 1 and from 0 to 1.
    """

    holder: str
    content: "Atom | Belief"
    confidence: float = 1.0
    source: str = "none"
    time: int | None = None
    valence: float = 0.0
    intensity: float = 0.0

    @property
    def holders(self) -> tuple[str, ...]:
        """The chain of believers, outermost first. Its length is the belief's order."""
        return (self.holder, *self.content.holders) if isinstance(self.content, Belief) else (self.holder,)

    @property
    def atom(self) -> Atom:
        return self.content.atom if isinstance(self.content, Belief) else self.content

    def to_dict(self) -> dict[str, Any]:
        own = {key: value for key, value in vars(self).items() if key not in ("holder", "content")}
        return {"holders": self.holders, **vars(self.atom), **own, "text": str(self)}

    def __str__(self) -> str:
        if isinstance(self.content, Atom) and self.content.value == UNKNOWN:
            return f"{self.holder} does not know {str(self.content).removesuffix(' is ' + UNKNOWN)}"
        return f"{self.holder} believes that {self.content}"


Shared = TypeVar("Shared", Atom, Belief, CommonKnowledge)


@lru_cache(maxsize=100_000)
def shared(value: Shared) -> Shared:
    """The one stored copy of a value, so that equal beliefs are one object."""
    return value


def nested(holders: Iterable[str], atom: Atom) -> "Atom | Belief":
    """`atom` inside each holder's belief, built from shared parts."""
    content: Atom | Belief = shared(atom)
    for holder in reversed(tuple(holders)):
        content = shared(Belief(holder, content))
    return content


def repeats(holders: tuple[str, ...]) -> bool:
    """Does the chain go at least twice round the same people, as in A, B, A, B?"""
    period = len(set(holders))
    return period > 1 and len(holders) >= 2 * period and holders[period:] == holders[:-period]


def prune(holders: tuple[str, ...], max_depth: int) -> tuple[tuple[str, ...], float]:
    """The chain cut to `max_depth`, and the share of confidence that is left.

    The innermost believer stays, because the belief is theirs; those just before go.
    """
    extra = len(holders) - max_depth
    if extra <= 0:
        return holders, 1.0
    return (*holders[: max_depth - 1], holders[-1]) if max_depth > 1 else holders[:1], KEPT_PER_LEVEL**extra


def compress(belief: Belief, max_depth: int = 4) -> Belief | CommonKnowledge:
    """Collapse a repeating chain to common knowledge; prune any other at 10% of confidence a level."""
    if repeats(belief.holders):
        return shared(CommonKnowledge(frozenset(belief.holders), shared(belief.atom), belief.confidence))
    holders, kept = prune(belief.holders, check_count("max_depth", max_depth))
    return shared(
        replace(belief, content=nested(holders[1:], belief.atom), confidence=belief.confidence * kept)
    )

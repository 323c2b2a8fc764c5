"""A typed question, and its reply."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bayestom.beliefs.events import LOCATION, Event
from bayestom.beliefs.mind.filtered_story import MAX_ORDER
from bayestom.beliefs.story.steps import Topic
from bayestom.core.errors import BayestomError, check_choice
from bayestom.inference.posterior import Posterior

# For each kind: the fewest holders that it needs, and whether it needs a thing.
KINDS = {
    "reality": (0, True),
    "memory": (0, True),
    "previous": (0, True),
    "mover": (0, True),
    "moved": (0, True),
    "label": (0, True),
    "belief": (1, True),
    "look": (1, True),
    "knows": (1, True),
    "false_belief": (1, True),
    "saw": (1, True),
    "lied": (1, True),
    "honest": (1, True),
    "want": (1, False),
    "who_knows": (0, True),
    "who_is_wrong": (0, True),
    "who_believes": (0, True),
    "who_needs_telling": (0, True),
    "agree": (2, True),
}


@dataclass(frozen=True)
class Question:
    """A question without its English: `Question("belief", "marble", ("Anne", "Sally"))`.

    Attributes:
        kind: One of `KINDS`; docs/beliefs.md says what each asks.
        thing: What it is about.
        holders: The chain of believers, outermost first.
        attribute: "location", "contents", "state" or another attribute of a `Change`; or "room" for the
            room that the thing is in, or "about" for knowing of it at all.
        value: Makes it a yes-or-no question about this value.
        negated: Swaps yes and no, or asks who does not.
        before: Uses only the events before this index of `Tracker.events`.
        without: The indices of events to suppose away.
        instead: Events to suppose in place of those at these indices.
        then: Events to suppose after the story.
    """

    kind: str
    thing: str | None = None
    holders: Sequence[str] = ()
    attribute: str = LOCATION
    value: str | None = None
    negated: bool = False
    before: int | None = None
    without: Sequence[int] = ()
    instead: Mapping[int, Event | Sequence[Event]] = field(default_factory=dict)
    then: Sequence[Event] = ()

    def __post_init__(self) -> None:
        check_choice("kind of question", self.kind, KINDS)
        object.__setattr__(
            self, "holders", (self.holders,) if isinstance(self.holders, str) else tuple(self.holders)
        )
        fewest, needs_thing = KINDS[self.kind]
        if not fewest <= len(self.holders) <= MAX_ORDER:
            raise BayestomError(f"a {self.kind!r} question needs from {fewest} to {MAX_ORDER} people.")
        if needs_thing and not isinstance(self.thing, str):
            raise BayestomError(f"a {self.kind!r} question needs a thing.")

    @property
    def topic(self) -> Topic:
        return Topic(str(self.thing), self.attribute)


@dataclass(frozen=True)
class Reply:
    """An answer with its grounds.

    Attributes:
        answer: The most probable answer; "unknown" for ignorance.
        probabilities: Every answer's probability, the most probable first.
        explanation: The chain of events behind it, in words.
        events: The indices of those events.
        unread: The sentences that the reader could not use.
        exact: False when honesty was sampled and not enumerated.
    """

    answer: str
    probabilities: dict[str, float]
    explanation: str
    events: tuple[int, ...] = ()
    unread: tuple[str, ...] = ()
    exact: bool = True

    @classmethod
    def of(
        cls, weights: Mapping[str, float], explanation: str, events: Sequence[int] = (), exact: bool = True
    ) -> "Reply":
        ranked = dict(sorted(weights.items(), key=lambda item: -item[1]))
        return cls(next(iter(ranked)), ranked, explanation, tuple(events), exact=exact)

    @classmethod
    def mixed(cls, ways: Sequence[tuple[float, "Reply"]], what: str) -> "Reply":
        """The average of several replies by their chances, with the grounds of the likeliest."""
        probs = defaultdict[str, float](float)
        for chance, reply in ways:
            for value, p in reply.probabilities.items():
                probs[value] += chance * p
        chance, likeliest = max(ways, key=lambda way: way[0])
        lead = f"The likeliest of {len(ways)} {what} ({chance:.2f}). " * (len(ways) > 1)
        exact = all(reply.exact for _, reply in ways)
        return cls.of(probs, lead + likeliest.explanation, likeliest.events, exact)

    @property
    def posterior(self) -> Posterior:
        return Posterior.over("answer", self.probabilities)

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

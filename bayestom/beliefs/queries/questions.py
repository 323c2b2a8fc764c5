"""A typed question, and its reply."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bayestom.beliefs.events import LOCATION, Event
from bayestom.beliefs.mind.filtered_story import MAX_ORDER
from bayestom.beliefs.story.steps import Topic
from bayestom.core.errors import BayestomError, check_choice
from bayestom.inference.posterior import Posterior


class Needs(NamedTuple):
    """What a kind of question asks, the fewest holders that it needs, and whether it needs a thing."""

    asks: str
    holders: int = 0
    thing: bool = True


KINDS = {
    "reality": Needs("the true value now."),
    "memory": Needs("the first true value."),
    "previous": Needs("the true value before the present one."),
    "mover": Needs("who changed it last."),
    "moved": Needs("whether it was ever changed."),
    "label": Needs("what a container's label says."),
    "belief": Needs("what the holders believe.", 1),
    "look": Needs("where the last holder will look.", 1),
    "knows": Needs("whether the holder's belief is right.", 1),
    "false_belief": Needs("whether the holder believes something else than the truth.", 1),
    "saw": Needs("whether the holder saw the last change.", 1),
    "lied": Needs("whether the holder's last words on it were a lie.", 1),
    "honest": Needs("whether the holder is honest about it.", 1),
    "want": Needs("what the holder wants.", 1, thing=False),
    "who_knows": Needs("who has the true value."),
    "who_is_wrong": Needs("who believes another value."),
    "who_believes": Needs("who believes `value`."),
    "who_needs_telling": Needs("who lacks the true value, being wrong or ignorant."),
    "agree": Needs("whether the holders believe the same.", 2),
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
        _, fewest, needs_thing = KINDS[self.kind]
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

"""What one event means for one topic: who could perceive it, and what it showed or claimed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import NamedTuple

UNKNOWN, NOTHING, KNOWN = "unknown", "nothing", "known"


class Topic(NamedTuple):
    """Something to have a belief about, such as the marble's location."""

    thing: str
    attribute: str


class Access(IntEnum):
    """How well placed someone is to perceive an event, best first."""

    CERTAIN = 0
    PRESENT = 1
    PRESUMED = 2
    GLANCING = 3
    DISTRACTED = 4
    ABSENT = 5
    BLIND = 6


class Standing(IntEnum):
    """A listener's own knowledge, beside the speaker's."""

    EYEWITNESS = 0
    FRESHER = 1
    STALER = 2
    TRUSTING = 3
    DISTRUSTING = 4


class Kind(Enum):
    SHOW = "observation"
    TELL = "testimony"
    LABEL = "label"
    SEARCH = "inference"
    ACT = "action"
    BELIEVE = "narration"


@dataclass(slots=True)
class Audience:
    """Who could perceive an event.

    Attributes:
        room: The access that anyone would see each person to have. Events share this mapping.
        stated: What the story says instead: an access, or a probability.
        covert: For those who perceived it in secret, who knows that they did.
        spotters: Who else has noticed each of them, unknown to anyone.
        others: The access of everyone else.
    """

    room: Mapping[str, Access]
    stated: dict[str, Access | float] = field(default_factory=dict)
    covert: dict[str, frozenset[str]] = field(default_factory=dict)
    spotters: dict[str, frozenset[str]] = field(default_factory=dict)
    others: Access = Access.BLIND

    def access(self, agent: str, onlookers: Sequence[str] = ()) -> Access | float:
        """The agent's access, as it appears to the chain of `onlookers`."""
        if agent in self.stated:
            spotted = bool(onlookers) and onlookers[0] in self.spotters.get(agent, ())
            if agent not in self.covert or self.covert[agent].issuperset(onlookers[spotted:]):
                return self.stated[agent]
        return self.room.get(agent, self.others)

    def in_view(self, agent: str, onlookers: Sequence[str] = ()) -> bool:
        access = self.access(agent, onlookers)
        return access <= Access.PRESENT if isinstance(access, Access) else access > 0.5

    def was_there(self, agent: str) -> bool:
        return self.in_view(agent) or self.room.get(agent, Access.ABSENT) <= Access.PRESUMED


class Hearer(NamedTuple):
    """How someone is placed to weigh words or a label.

    Attributes:
        standing: Their own knowledge, beside the speaker's.
        apparent: The standing that others suppose.
        charge: The emotional charge on their belief.
        sighting: For a label's reader who has seen inside or was told, the audience of that.
    """

    standing: Standing = Standing.STALER
    apparent: Standing = Standing.STALER
    charge: float = 0.0
    sighting: Audience | None = None

    def as_seen_by(self, onlookers: Sequence[str]) -> Standing:
        """Only those who were there know that a label's reader has seen for themselves."""
        if self.sighting is None or all(map(self.sighting.was_there, onlookers)):
            return self.apparent
        return Standing.STALER


@dataclass(slots=True)
class Step:
    """One event's bearing on a topic.

    `time` is the event's index. `changed` marks a new true value, and `news` a claim that may be one.
    """

    time: int
    kind: Kind
    value: str
    audience: Audience
    actor: str | None = None
    denied: bool = False
    changed: bool = False
    sincere: bool | None = None
    hearers: Mapping[str, Hearer] | None = None
    holders: tuple[str, ...] = ()
    log_likelihoods: Mapping[str, float] | None = None
    news: bool = False

    def hearer(self, agent: str) -> Hearer:
        return (self.hearers or {}).get(agent, _STRANGER)


_STRANGER = Hearer()

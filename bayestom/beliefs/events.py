"""What can happen in a story. The reader makes these, and `Tracker.observe` takes them directly."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from math import isfinite
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

from bayestom.core.errors import BayestomError, check_choice, unknown

# Attributes of a thing. STATE is any other value: a date, an amount, a name or a condition.
LOCATION, CONTENTS, STATE = "location", "contents", "state"
# Attributes that follow from the others, for questions only: the room it is in, and being known about at all.
ROOM, ABOUT = "room", "about"
MAX_NAME = 300
_PEOPLE = ("agent", "by", "speaker", "listener", "watcher", "seen_by", "unseen_by", "listeners", "about")
_THINGS = ("thing", "place", "room", "container")


@dataclass(frozen=True)
class Event:
    """Any event. `text` is the sentence that it came from, quoted in explanations."""

    text: str = field(default="", kw_only=True, compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The event as JSON values, without the fields that are at their defaults."""
        given = {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}
        return {"type": type(self).__name__.lower(), **given}

    def people(self) -> list[str]:
        """Everyone whom the event names."""
        found: list[str] = []
        for name in _PEOPLE_FIELDS[type(self)]:
            value = getattr(self, name)
            found += [value] if isinstance(value, str) else value or ()
        return found

    def __str__(self) -> str:
        given = self.to_dict()
        return self.text or f"{given.pop('type')}({', '.join(f'{k}={v}' for k, v in given.items())})"


@dataclass(frozen=True)
class Place(Event):
    """`thing` is now at `place` (a container, a room or a person): put there `by` someone, or just so.

    Those in the room see it unless it is done `secretly`. `exposed` means on top and not inside.
    """

    thing: str
    place: str
    by: str | None = None
    seen_by: tuple[str, ...] = ()
    unseen_by: tuple[str, ...] = ()
    secretly: bool = False
    exposed: bool = False


@dataclass(frozen=True)
class Change(Event):
    """Any other value, such as `Change("door", "locked")` or `Change("rent", "900 euros", by="Anne")`.

    It is seen as a `Place` is.
    """

    thing: str
    value: str
    attribute: str = STATE
    by: str | None = None
    seen_by: tuple[str, ...] = ()
    unseen_by: tuple[str, ...] = ()
    secretly: bool = False


@dataclass(frozen=True)
class Enter(Event):
    """`agent` comes into `room`; without one, to the scene. `already`: they are found there."""

    agent: str
    room: str | None = None
    back: bool = False
    already: bool = False


@dataclass(frozen=True)
class Leave(Event):
    """`agent` goes out of sight, which freezes their beliefs."""

    agent: str
    room: str | None = None


@dataclass(frozen=True)
class Attend(Event):
    """`agent` stops attending (asleep, busy, turned away) or starts again."""

    agent: str
    attending: bool = True


@dataclass(frozen=True)
class Watch(Event):
    """`agent` watches the scene from now on, from wherever they are, until they move or look away."""

    agent: str
    secretly: bool = True


@dataclass(frozen=True)
class Witness(Event):
    """Whether `agent` perceived the last change (of `thing`), or with `speech` the last thing said.

    `saw` may be a probability. With `ever`, it is about every earlier sight of the thing.
    With `secretly`, the others do not know that the agent saw it, or missed it.
    """

    agent: str
    saw: bool | float = True
    thing: str | None = None
    secretly: bool = False
    speech: bool = False
    ever: bool = False


@dataclass(frozen=True)
class Spot(Event):
    """`agent` notices that `watcher` is secretly watching, or with `noticed=False` does not."""

    agent: str
    watcher: str
    noticed: bool = True


@dataclass(frozen=True)
class See(Event):
    """`agent` sees `thing` where it is (and reads its label), or looks `inside` it; or looks around."""

    agent: str
    thing: str | None = None
    inside: bool = False
    secretly: bool = False


@dataclass(frozen=True)
class Tell(Event):
    """`speaker` says that `thing` has `value` (a place, by default), or with `negated` that it has not.

    Everyone in the room hears, unless it is `private` or a listener is elsewhere. `sincere=False`
    marks a lie; left out, sincerity is inferred. For a date, an amount or a name, the `attribute` is
    "state". With `news`, the speaker reports a change, which may overtake what was narrated.
    """

    speaker: str
    thing: str
    value: str
    listeners: tuple[str, ...] = ()
    private: bool = False
    sincere: bool | None = None
    negated: bool = False
    attribute: str = LOCATION
    news: bool = False


@dataclass(frozen=True)
class Mention(Event):
    """`speaker` talks about `thing` (a subject or a secret), so that whoever hears knows about it.

    It is heard as a `Tell` is.
    """

    speaker: str
    thing: str
    listeners: tuple[str, ...] = ()
    private: bool = False


@dataclass(frozen=True)
class Believe(Event):
    """We are told that `agent` believes (that those in `about` believe) that `thing` has `value`."""

    agent: str
    thing: str
    value: str
    about: tuple[str, ...] = ()
    negated: bool = False
    attribute: str = LOCATION


@dataclass(frozen=True)
class Search(Event):
    """`agent` goes for `thing` at `place`: evidence of a belief, or of a wish if the thing is left out."""

    agent: str
    place: str
    thing: str | None = None


@dataclass(frozen=True)
class Act(Event):
    """`agent` does something with these log-likelihoods under each belief about `thing` (others get 0)."""

    agent: str
    thing: str
    log_likelihoods: Mapping[str, float]
    attribute: str = LOCATION


@dataclass(frozen=True)
class Want(Event):
    """`agent` wants `thing`."""

    agent: str
    thing: str


@dataclass(frozen=True)
class Feel(Event):
    """`agent` feels about `thing`, by default the last one seen: `valence` -1 to 1, `intensity` 0 to 1."""

    agent: str
    valence: float
    intensity: float
    thing: str | None = None


@dataclass(frozen=True)
class Container(Event):
    """A container is, or is made, open, closed, transparent or opaque."""

    container: str
    state: Literal["open", "closed", "transparent", "opaque"]


@dataclass(frozen=True)
class Label(Event):
    """`container` bears a label that `says` what is in it."""

    container: str
    says: str


@dataclass(frozen=True)
class Trust(Event):
    """`listener` takes, or does not take, the word of `speaker`, from the last thing said onwards."""

    listener: str
    speaker: str
    trusts: bool = True


@dataclass(frozen=True)
class Trait(Event):
    """A lasting fact about `agent`."""

    agent: str
    trait: Literal["honest", "liar", "illiterate", "blind", "deaf"]


KINDS: dict[str, type[Event]] = {kind.__name__.lower(): kind for kind in Event.__subclasses__()}


_PEOPLE_FIELDS = {kind: [f.name for f in fields(kind) if f.name in _PEOPLE] for kind in KINDS.values()}


def _fits(value: object, kind: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return any(_fits(value, part) for part in parts)
    if origin is Literal:
        return value in parts
    if origin is tuple:
        return isinstance(value, tuple | list) and all(_fits(item, str) for item in value)
    if origin is Mapping:
        return isinstance(value, Mapping) and all(_fits(k, str) and _fits(v, float) for k, v in value.items())
    if kind is str:
        return isinstance(value, str) and 0 < len(value.strip()) <= MAX_NAME
    if kind is float:
        return isinstance(value, int | float) and abs(value) < 1e6 and isfinite(value)
    return isinstance(value, bool) if kind is bool else kind is NoneType and value is None


_WANTED: dict[Any, str] = {
    str: f"a name of 1 to {MAX_NAME} characters",
    bool: "true or false",
    float: "a number",
}
RANGES = {"saw": (0, 1), "valence": (-1, 1), "intensity": (0, 1)}


def checked(event: object) -> Event:
    """An event, or its `to_dict` form, with every field checked."""
    if isinstance(event, Mapping):
        event = _from_dict(event)
    if not isinstance(event, Event) or type(event) not in KINDS.values():
        raise BayestomError(f"an event must be one of {', '.join(KINDS)}, not {event!r:.80}.")
    lists = {}
    for item in fields(event):
        value, where = getattr(event, item.name), f"{type(event).__name__}.{item.name}"
        if value is item.default or (item.name == "text" and isinstance(value, str)):
            continue
        if not _fits(value, item.type):
            wanted = (
                "a list of names" if get_origin(item.type) is tuple else _WANTED.get(item.type, item.type)
            )
            raise BayestomError(f"{where} must be {wanted}, not {value!r:.80}.")
        low, high = RANGES.get(item.name, (None, None))
        if low is not None and not low <= value <= high:
            raise BayestomError(f"{where} must be from {low} to {high}, not {value!r}.")
        if isinstance(value, list):
            lists[item.name] = tuple(value)
    return replace(event, **lists) if lists else event  # type: ignore[arg-type]


def _from_dict(given: Mapping[str, Any]) -> Event:
    name = str(given.get("type")).lower()
    check_choice("event type", name, KINDS)
    known = {item.name: item for item in fields(KINDS[name])}
    values = {key: value for key, value in given.items() if key != "type"}
    for key in values.keys() - known.keys():
        raise BayestomError(unknown(f"field of {name}", key, known))
    for key in (key for key, item in known.items() if item.default is MISSING and key not in values):
        raise BayestomError(f"a {name} event needs the field {key!r}.")
    return KINDS[name](**values)


def renamed(event: Event, person: Callable[[str], str], thing: Callable[[str], str]) -> Event:
    """The event with `person` applied to each person's name, and `thing` to each thing's or place's."""
    changes: dict[str, Any] = {}
    located = getattr(event, "attribute", None) in (LOCATION, CONTENTS)
    for names, rename in ((_PEOPLE, person), (_THINGS + (("value",) if located else ()), thing)):
        for name in names:
            if value := getattr(event, name, None):
                new = rename(value) if isinstance(value, str) else tuple(map(rename, value))
                if new != value:
                    changes[name] = new
    return replace(event, **changes) if changes else event

"""The names of a story's people and things, and the shorter or other names that fit them."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Self

from bayestom.beliefs.reading.lexicon import key_of, nouns, singular, synonyms
from bayestom.core.errors import BayestomError, unknown

_KINDS = {singular(thing): kinds for thing, kinds in synonyms("kinds").items()}
_MUTABLE = frozenset((dict, set, list))
RECENT = 12  # how many people, and how many things, a pronoun can reach


@lru_cache(maxsize=20_000)
def role_key(name: str) -> str:
    return " ".join(synonyms("roles").get(word, word) for word in key_of(name).replace(".", " ").split())


def head_of(name: str) -> str:
    return key_of(name).partition(" of ")[0].rpartition(" ")[2]


@lru_cache(maxsize=20_000)
def _parts(name: str) -> tuple[str, ...]:
    """A name's words; one written with underscores stays whole."""
    return tuple(synonyms("things").get(word, word) for word in map(singular, map(key_of, name.split())))


def is_a(thing: str, kind: str) -> bool:
    """Can this general word, such as "fruit" or "item", stand for the thing?"""
    return kind in nouns.ANY_KIND or kind in _KINDS.get(singular(head_of(thing)), "").split()


def _shortens(short: str, full: str) -> bool:
    """Is this "Amara", "Singh", "Dr Singh" or "AmaraSingh", for "Dr Amara Singh" or "Amara Singh"?"""
    (first, _, last), title = short.partition(" "), full.partition(" ")[0]
    titled = title == first or (first in nouns.TITLES and title not in nouns.TITLES | nouns.ROLES)
    return (
        (full.startswith(short + " ") and "'s " not in full)
        or full.endswith(" " + short)
        or (titled and bool(last) and full.endswith(" " + last))
        or _unspaced(short) == _unspaced(full)
    )


def _unspaced(name: str) -> str:
    return name.replace(" ", "").replace("-", "")


class Roster:
    """Names, and which were mentioned last.

    Attributes:
        people, things: The names as shown, by key. A person may have several keys.
        recent_people, recent_things: The last mentioned first.
        group: Whom "they" last stood for.
    """

    def __init__(self, me: str | None = None) -> None:
        self.me, self.you = me or "I", "you"
        self.people: dict[str, str] = {}
        self.things: dict[str, str] = {}
        self.genders: dict[str, str] = {}
        self.owners: dict[str, str] = {}
        self.holders: set[str] = set()  # whatever has held a thing
        self.rooms: set[str] = set()
        self.subjects: set[str] = set()  # things that were only talked about
        self.recent_people: list[str] = []
        self.recent_things: list[str] = []
        self.group: list[str] = []

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = {k: v.copy() if type(v) in _MUTABLE else v for k, v in vars(self).items()}
        return twin

    def person(self, name: str) -> str:
        """The person of exactly this name, who may be new."""
        if not isinstance(name, str) or not role_key(name):
            raise BayestomError(f"a person's name must be text with a letter in it, not {name!r:.60}.")
        return self.people.setdefault(role_key(name), name.strip())

    def thing(self, name: str) -> str:
        key = key_of(name)
        return self.things.get(key) or self.people.get(key) or self.things.setdefault(key, name.strip())

    def find_person(self, name: str) -> str | None:
        """The person of this name, or the only one whose name it shortens."""
        key = role_key(self.me if name.lower() in ("i", "me") else name)
        if key in self.people:
            return self.people[key]
        long = ((k, name) for k, name in self.people.items() if " " in k or "-" in k or " " in key)
        found = {person for other, person in long if _shortens(key, other)}
        return found.pop() if len(found) == 1 else None

    def similar_things(self, name: str) -> list[str]:
        """The things that a shorter name fits, the most recently mentioned first."""
        parts = _parts(name)
        named = {thing: _parts(thing) for thing in self.things.values() if thing not in self.subjects}
        if not any(parts[-1] in own for own in named.values() if parts):  # a box may yet be a shoebox
            return [thing for thing in named if name in ("box", "bag", "case") and thing.endswith(name)]
        found = [thing for thing, own in named.items() if own[-1:] == parts[-1:] and set(parts) <= set(own)]
        if not found and len(parts) > 1:  # "the crayon box" is the box of crayons, and the other way round
            turned = (parts[-1], "of", *parts[:-1]) if "of" not in parts else (*parts[2:], parts[0])
            found = [thing for thing, own in named.items() if own[-len(turned) :] == turned]
        if not found:
            longer = {thing: own for thing, own in named.items() if own[: len(parts)] == parts}
            places = self.holders | self.rooms  # "the chocolate" fits a chocolate bar, and no chocolate box
            found = [t for t, own in longer.items() if t not in places and own[-1] not in nouns.CONTAINERS]
            found = found or [thing for thing, own in longer.items() if own[len(parts)] == "of"]
            packed = (t for t, own in named.items() if own[-len(parts) - 1 :] == ("of", *parts))
            found = found or [thing for thing in packed if thing not in places]
        return sorted(found, key=lambda t: self.recent_things.index(t) if t in self.recent_things else RECENT)

    def find_thing(self, name: str) -> str | None:
        if key_of(name) in self.things:
            return self.things[key_of(name)]
        found = self.similar_things(name)
        return found[0] if len(found) == 1 else None

    def known_person(self, name: str) -> str:
        if isinstance(name, str) and (found := self.find_person(name)):
            return found
        raise BayestomError(unknown("person", name, dict.fromkeys(self.people.values())))

    def known_thing(self, name: str) -> str:
        if isinstance(name, str) and (found := self.find_thing(name) or self.find_person(name)):
            return found
        raise BayestomError(unknown("thing", name, dict.fromkeys(self.things.values())))

    def is_person(self, name: str) -> bool:
        return self.people.get(role_key(name)) == name and key_of(name) not in self.things

    def is_room(self, name: str) -> bool:
        head = key_of(name).rpartition(" ")[2]
        listed = head in nouns.ROOMS or (head in nouns.ELSEWHERE and name not in self.holders)
        return listed or name in self.rooms or key_of(name).startswith("room ")

    def is_container(self, name: str) -> bool:
        holds = name in self.holders and not self.is_room(name) and not self.is_person(name)
        return holds or head_of(name) in nouns.CONTAINERS

    def mention(self, name: str) -> None:
        recent = self.recent_people if self.is_person(name) else self.recent_things
        if name in recent:
            recent.remove(name)
        recent.insert(0, name)
        del recent[RECENT:]

    def recent_thing(self, *tests: Callable[[str], bool], but: Iterable[str] = ()) -> str | None:
        """The last thing mentioned that passes the first test that any passes."""
        things = [thing for thing in self.recent_things if thing not in but]
        return next((thing for test in tests for thing in things if test(thing)), None)

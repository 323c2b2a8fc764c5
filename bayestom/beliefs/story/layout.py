"""Which room everything is in, where the story does not say so in time.

A story names a container's room late or never, and brings in people who were there all along. One
pass gives each such room a blank, and fills it from what follows: a mover stands where the thing is.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from bayestom.beliefs import events as ev

AWAY = ""
_BLANK = "\0"  # no name starts so
_ELSEWHERE = frozenset(("garden", "yard", "work", "school", "outside", "park", "shop", "store", "street"))


def is_named(room: str) -> bool:
    return bool(room) and not room.startswith(_BLANK)


def _full_names(rooms: set[str]) -> dict[str, str]:
    """A room's name cut short stands for the only room that starts so."""
    longer = defaultdict(list)
    for room in rooms:
        longer[room.replace("_", " ").partition(" ")[0]].append(room)
    pairs = ((room, [other for other in longer[room] if other != room]) for room in rooms)
    return {room: others[0] if len(others) == 1 else room for room, others in pairs}


class Layout:
    """The result of that pass.

    Attributes:
        people: Everyone in the story, in order of appearance.
        rooms: Each room's full name, by the name used.
        starts: For those who were there from the start, their room and whether we are told so.
        homes: The room of each container, until it is moved.
        arrivals: For each event that brings someone somewhere unnamed, that room.
    """

    def __init__(self, events: Sequence[ev.Event]) -> None:
        self.people = dict.fromkeys(name for event in events for name in event.people())
        self.rooms = _full_names({e.room for e in events if isinstance(e, ev.Enter | ev.Leave) and e.room})
        self.starts: dict[str, tuple[str, bool]] = {}
        self.homes: dict[str, str] = {}
        self.arrivals: dict[int, str] = {}
        self._same: dict[str, str] = {}
        self._apart: set[tuple[str, str]] = set()
        self._guesses: list[tuple[str, str | None, str | None]] = []
        self._on_scene: list[tuple[str, str]] = []
        self._where: dict[str, str] = {}
        self._left: dict[str, str] = {}
        self._inside: dict[str, str] = {}
        self._visited: set[str] = set()
        self._scene: str | None = None
        self._first_room: str | None = None
        self._holders = {e.place for e in events if isinstance(e, ev.Place) and e.place != e.thing}
        self._stated: dict[str, str] = {}
        for event in events:
            if isinstance(event, ev.Place) and self.is_furniture(event):
                self._stated.setdefault(event.thing, self.rooms[event.place])
        for time, event in enumerate(events):
            self._take(time, event)
        self._settle()

    def is_furniture(self, event: ev.Place) -> bool:
        """Does this only say in which room a container stands?"""
        return (
            event.by is None
            and event.place in self.rooms
            and (event.thing in self._holders or event.thing == event.place)
        )

    def _root(self, room: str) -> str:
        while room in self._same:
            room = self._same[room]
        return room

    def _join(self, first: str, second: str) -> None:
        first, second = self._root(first), self._root(second)
        if first == second or AWAY in (first, second) or (is_named(first) and is_named(second)):
            return
        if not any({self._root(a), self._root(b)} == {first, second} for a, b in self._apart):
            blank, other = (second, first) if is_named(first) else (first, second)
            self._same[blank] = other

    def _blank(self, *, for_person: bool = False) -> str:
        """A new blank, with guesses in case nothing fills it: the fullest room, and the scene so far."""
        crowd = Counter(self._root(room) for room in reversed(self._where.values()) if room)
        rooms = [
            room
            for room, _ in crowd.most_common()
            if not ((for_person or self._scene) and room in _ELSEWHERE)
        ]
        fullest = rooms[0] if rooms else None
        blank = f"{_BLANK}{len(self._guesses)}"
        if for_person and self._scene:
            self._on_scene.append((blank, self._scene))
        self._guesses.append((blank, self._scene, fullest) if for_person else (blank, fullest, self._scene))
        return blank

    def _room_of_person(self, agent: str) -> str:
        if agent not in self._where:
            self._where[agent] = self._blank(for_person=True)
            self.starts[agent] = self._where[agent], False
        return self._where[agent]

    def _room_of(self, place: str) -> str:
        passed = set()
        while place in self._inside and place not in passed:
            passed.add(place)
            place = self._inside[place]
        if place in self.people:
            return self._room_of_person(place)
        if place not in self.homes:
            self.homes[place] = self._stated.get(place) or self.rooms.get(place) or self._blank()
        return self.homes[place]

    def _go(self, agent: str, room: str) -> None:
        old = self._where.pop(agent, AWAY)
        if old and self._root(old) != self._root(room):
            if room and not (is_named(self._root(old)) and is_named(room)):
                self._apart.add((old, room))
            if agent not in self._left or self._at_scene(old):
                self._left[agent] = old
        self._where[agent] = room

    def _at_scene(self, room: str) -> bool:
        return self._scene is None or self._root(room) == self._root(self._scene)

    def _handle(self, agent: str, place: str) -> None:
        """Someone who handles a thing is where it is."""
        here, blanks = self._room_of_person(agent), len(self._guesses)
        there = self._room_of(place)
        if not here and len(self._guesses) > blanks:  # out of sight, and at something new: a room apart
            self._apart.add((there, self._left.get(agent, AWAY)))
            self._guesses[-1] = there, there, None
        self._join(here, there)
        if there and self._root(here) != self._root(there):
            self._where[agent] = there
        self._scene = self._where[agent] or self._scene

    def _take(self, time: int, event: ev.Event) -> None:
        match event:
            case ev.Enter():
                self._enter(time, event)
            case ev.Leave(agent, room):
                self._join(self._room_of_person(agent), self.rooms[room] if room else AWAY)
                self._go(agent, AWAY)
            case ev.Place() if not self.is_furniture(event):
                self._place(event)
            case ev.Change():
                self._change(event)
            case ev.See(agent, thing, inside) if thing and thing not in self.people:
                if inside or agent not in self._where:
                    self._handle(agent, thing)
            case ev.Search(agent) | ev.Watch(agent, True) | ev.Witness(agent, secretly=True):
                self._where.setdefault(agent, AWAY)
            case ev.Attend(agent) | ev.Watch(agent) | ev.Witness(agent, speech=False) | ev.See(agent):
                self._room_of_person(agent)
            case ev.Label(container) | ev.Container(container):
                room = self._room_of(container)
                self._scene = self._scene or room
            case ev.Tell(private=False) | ev.Mention(private=False):
                self._room_of_person(event.speaker)
                for agent in event.listeners:
                    self._where.setdefault(agent, AWAY)

    def _change(self, event: ev.Change) -> None:
        self._scene = self._room_of(event.thing) or self._scene
        if event.by:
            self._handle(event.by, event.thing)
        for agent in event.seen_by:
            self._room_of_person(agent)

    def _enter(self, time: int, event: ev.Enter) -> None:
        agent, left = event.agent, self._left.get(event.agent)
        if event.room:
            room = self.rooms[event.room]
            if event.back and left and room not in self._visited:
                self._join(left, room)
            self._visited.add(room)
        elif event.already and self._where.get(agent):
            room = self._where[agent]
        else:
            room = (left if event.back and left else self._scene) or self._blank(for_person=True)
        self.arrivals[time] = room
        newcomer = agent not in self._where and not (event.already and self._where)
        if newcomer and self._first_room is None and room not in _ELSEWHERE:
            self._first_room = room
        if event.already and agent not in self._where:
            self.starts[agent] = room, True
        self._go(agent, room)

    def _place(self, event: ev.Place) -> None:
        source = (
            self._room_of(event.thing) if event.thing in self._inside or event.thing in self.homes else None
        )
        if event.by and source is not None:
            self._handle(event.by, event.thing)
        if event.by and event.place != event.by and event.place not in self.people:
            self._handle(event.by, event.place)
        elif event.by:
            self._join(self._room_of_person(event.by), self._room_of(event.place))
        else:
            blanks = len(self._guesses)
            self._join(source or AWAY, self._room_of(event.place))
            if source and len(self._guesses) > blanks:  # it went by itself, so not far
                self._guesses[-1] = self._guesses[-1][0], source, None
        self._inside[event.thing] = event.place
        self._scene = self._room_of(event.place) or self._scene
        for agent in (*event.seen_by, *event.unseen_by):
            self._room_of_person(agent)

    def _settle(self) -> None:
        for blank, scene in self._on_scene:
            self._join(blank, scene)
        for blank, *guesses in self._guesses:
            for guess in (*guesses, self._guesses[0][0], self._first_room):
                if guess and not is_named(self._root(blank)):
                    self._join(blank, guess)
                    if self._root(blank) == self._root(guess) and (guess != blank or guesses[0] == blank):
                        break
        self.starts = {agent: (self._root(room), told) for agent, (room, told) in self.starts.items()}
        self.homes = {place: self._root(room) for place, room in self.homes.items()}
        self.arrivals = {time: self._root(room) for time, room in self.arrivals.items()}

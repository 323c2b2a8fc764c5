"""The true world: where people and things are, who is attending, and what can be seen into."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from bayestom.beliefs.story.layout import AWAY, Layout
from bayestom.beliefs.story.steps import Access, Audience


class World:
    """The world as it is at one moment of the story.

    Attributes:
        where: Each person's room.
        inside: What directly holds each thing.
        held: The things in each container, oldest first.
        watching: Those who watch the scene from anywhere, in secret, with those who have noticed them.
        lapsed: When each person last left a room or stopped attending.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.where: dict[str, str] = {}
        self.inside: dict[str, str] = {}
        self.held: dict[str, dict[str, None]] = defaultdict(dict)
        self.watching: dict[str, frozenset[str]] = {}
        self.lapsed: dict[str, int] = {}
        self.traits: dict[str, set[str]] = defaultdict(set)
        self._occupants: dict[str, Mapping[str, Access]] = defaultdict(dict)  # replaced, never edited
        self._exits: dict[str, dict[str, int]] = defaultdict(dict)
        for agent, (room, told) in layout.starts.items():
            self.go(agent, room, -1, Access.PRESENT if told else Access.PRESUMED)

    def room_of(self, place: str) -> str:
        """The room that holds a thing, a container or a person."""
        passed = set()
        while place in self.inside and place not in passed:
            passed.add(place)
            place = self.inside[place]
        if place in self.layout.people:
            return self.where.get(place, AWAY)
        return self.layout.homes.get(place) or self.layout.rooms.get(place, AWAY)

    def put(self, thing: str, place: str) -> str | None:
        """Move a thing, and return what held it."""
        old = self.inside.get(thing)
        if old is not None:
            del self.held[old][thing]
        self.inside[thing], self.held[place][thing] = place, None
        return old

    def go(self, agent: str, room: str, time: int, access: Access = Access.PRESENT) -> None:
        old = self.where.get(agent, AWAY)
        if old != room:
            self.watching.pop(agent, None)
            self.lapsed[agent] = time
            if old:
                self._occupants[old] = {a: seen for a, seen in self._occupants[old].items() if a != agent}
                self._exits[old][agent] = time
            if room and not self._occupants[room]:
                self._exits[room] = {}
        self.where[agent] = room
        self.attend(agent, access)

    def attend(self, agent: str, access: Access = Access.PRESENT) -> None:
        room = self.where.get(agent, AWAY)
        if room and self._occupants[room].get(agent) is not access:
            self._occupants[room] = {**self._occupants[room], agent: access}

    def last_there(self, agent: str, room: str) -> float:
        """When someone last stood in a room since it was last empty; -1 if they have not."""
        return float("inf") if self.where.get(agent) == room else self._exits[room].get(agent, -1)

    def audience(
        self, room: str, *actors: str | None, cap: Access = Access.PRESENT, sense: str = "blind"
    ) -> Audience:
        """Who can perceive something in a room, at best with the access `cap`. Its actors surely do."""
        occupants = self._occupants[room]
        if cap is not Access.PRESENT:
            occupants = {agent: max(access, cap) for agent, access in occupants.items()}
        audience = Audience(occupants)
        for agent, spotters in self.watching.items():
            audience.stated[agent], audience.covert[agent] = Access.PRESENT, frozenset([agent])
            audience.spotters[agent] = spotters
        audience.stated.update(
            (agent, Access.BLIND) for agent, traits in self.traits.items() if sense in traits
        )
        self.show_to(audience, actors)
        return audience

    @staticmethod
    def show_to(audience: Audience, agents: Iterable[str | None]) -> None:
        for agent in filter(None, agents):
            audience.stated[agent] = Access.CERTAIN
            audience.covert.pop(agent, None)

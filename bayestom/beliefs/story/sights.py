"""What events show of things, and to whom."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bayestom.beliefs import events as ev
from bayestom.beliefs.events import CONTENTS, LOCATION, STATE
from bayestom.beliefs.story.layout import AWAY, Layout
from bayestom.beliefs.story.steps import NOTHING, Access, Audience, Hearer, Kind, Standing, Step, Topic
from bayestom.beliefs.story.world import World

_CANNOT_READ = {"illiterate", "blind"}


class Feeling(NamedTuple):
    valence: float = 0.0
    intensity: float = 0.0


class Sights:
    """The part of `History` that deals with things, labels and what is in view."""

    def __init__(self, events: Sequence[ev.Event], open_containers: bool) -> None:
        self.events, self._all_open, self._time = events, open_containers, 0
        self._layout = Layout(events)
        self._world = World(self._layout)
        self.people, self.traits = list(self._layout.people), self._world.traits
        self.steps: dict[Topic, list[Step]] = defaultdict(list)
        self.truth: dict[Topic, str] = {}
        self.wishes: dict[str, list[tuple[int, ev.Event]]] = defaultdict(list)
        self.feelings: dict[tuple[str, str], Feeling] = {}
        self.shared_containers: dict[str, dict[str, None]] = {}
        self._labelled = {e.container: e.says for e in events if isinstance(e, ev.Label)}
        self._labels: dict[str, str] = {}
        self._lids: dict[str, str] = {}
        self._see_into: dict[str, set[str]] = {}
        self._exposed: dict[str, None] = {}
        self._once_held: dict[str, dict[str, None]] = defaultdict(dict)
        self._standings: dict[tuple[str, str], Standing] = {}
        self._last_change: Topic | None = None
        self._something_happened = False
        self._last_speech: Step | None = None

    def _show(
        self,
        thing: str,
        attribute: str,
        value: str,
        audience: Audience,
        actor: str | None = None,
        *,
        changed: bool = False,
        denied: bool = False,
    ) -> None:
        topic = Topic(thing, attribute)
        self.steps[topic].append(Step(self._time, Kind.SHOW, value, audience, actor, denied, changed))
        if changed:
            self.truth[topic] = value

    def _onlookers(self, event: ev.Place | ev.Change, room: str, hidden: bool = False) -> Audience:
        cap = Access.BLIND if hidden else Access.DISTRACTED if event.secretly else Access.PRESENT
        audience = self._world.audience(room, event.by, *event.seen_by, cap=cap)
        audience.others = Access.BLIND if hidden else Access.ABSENT
        for agent in event.seen_by:
            if event.secretly or self._world.where.get(agent) != room:
                audience.covert[agent] = frozenset(event.seen_by)
        audience.stated.update(dict.fromkeys(event.unseen_by, Access.BLIND))
        return audience

    def _reach(self, agent: str | None, place: str) -> str:
        """Bring someone to a place that they handle, and return its room."""
        room = self._world.room_of(place)
        if agent and room:
            self._world.go(agent, room, self._time)
        return room or self._world.where.get(agent or "", AWAY)

    def _place(self, event: ev.Place) -> None:
        world, thing, place = self._world, event.thing, event.place
        if self._layout.is_furniture(event) and thing not in world.inside:
            if thing != place:
                self._show(thing, LOCATION, place, world.audience(self._layout.rooms[place]), changed=True)
            return
        source = self._reach(event.by, thing) if thing in world.inside else AWAY
        left_behind = self._onlookers(event, source) if source and source != world.room_of(place) else None
        room = (
            world.room_of(place) or source if place in self._layout.people else self._reach(event.by, place)
        )
        concealed = self._lids.get(place) == "closed" or self._labelled.get(place, thing) != thing
        hidden = event.by is None and concealed and not self._sees_into(place) and thing not in world.inside
        audience = self._onlookers(event, room, hidden)
        if left_behind is not None:
            audience.room = {**left_behind.room, **audience.room}
        if place in self._layout.people and event.by and not event.secretly:
            world.show_to(audience, [place])
        old = world.put(thing, place)
        self._once_held[place][thing] = None
        if len(world.held[place]) > 1:
            self.shared_containers[place] = self._once_held[place]
        self._exposed.pop(thing, None)
        if event.exposed:
            self._exposed[thing] = None
        if old is not None and old != place:
            self._show(
                old, CONTENTS, next(reversed(world.held[old]), NOTHING), audience, event.by, changed=True
            )
        self._show(place, CONTENTS, thing, audience, event.by, changed=True)
        self._note_change(Topic(thing, LOCATION), event.by)
        self._show(thing, LOCATION, place, audience, event.by, changed=True)

    def _note_change(self, topic: Topic, by: str | None) -> None:
        """What is only described, for the first time, does not displace a real change as "the last"."""
        happened = by is not None or topic in self.truth
        if happened or not self._something_happened:
            self._last_change, self._something_happened = topic, happened

    def _change(self, event: ev.Change) -> None:
        audience = self._onlookers(event, self._reach(event.by, event.thing))
        self._note_change(Topic(event.thing, event.attribute), event.by)
        self._show(event.thing, event.attribute, event.value, audience, event.by, changed=True)

    def _sees_into(self, container: str) -> bool:
        return self._all_open or bool(self._see_into.get(container))

    def _container(self, event: ev.Container) -> None:
        ways = self._see_into.setdefault(event.container, set())
        if event.state in ("open", "closed"):
            self._lids[event.container] = event.state
        if event.state in ("open", "transparent"):
            ways.add(event.state)
            self._reveal(event.container, self._world.audience(self._world.room_of(event.container)))
        else:
            ways.discard("open" if event.state == "closed" else "transparent")

    def _reveal(self, container: str, audience: Audience) -> None:
        """Show what is in a container, and so what is no longer there."""
        held = self._world.held[container]
        for thing in self._once_held[container]:
            self._show(thing, LOCATION, container, audience, denied=thing not in held)
        if self._once_held[container]:
            self._show(container, CONTENTS, next(reversed(held), NOTHING), audience)

    def _label(self, event: ev.Label) -> None:
        self._labels[event.container] = event.says
        self._read(event.container, self._world.audience(self._world.room_of(event.container)))

    def _read(self, container: str, audience: Audience) -> None:
        topic = Topic(container, CONTENTS)
        readers = {*audience.room, *audience.stated}
        hearers = {agent: self._hearer(agent, None, topic) for agent in readers}
        unable = {agent: Access.BLIND for agent in readers if _CANNOT_READ & self.traits.get(agent, set())}
        audience = Audience(audience.room, audience.stated | unable, audience.covert, audience.spotters)
        self.steps[topic].append(
            Step(self._time, Kind.LABEL, self._labels[container], audience, hearers=hearers)
        )

    def _survey(self, room: str, looker: str | None) -> None:
        """What those in a room can see of it; things in the open are easily missed unless someone looks."""
        world = self._world
        audience = world.audience(room, looker)
        for container in (name for name in self._labels if world.room_of(name) == room):
            self._read(container, audience)
        if self._all_open:
            for thing, place in world.inside.items():
                if world.room_of(thing) == room and self._lids.get(place) != "closed":
                    self._show(thing, LOCATION, place, audience)
            return
        for container, ways in self._see_into.items():
            if ways and world.room_of(container) == room:
                self._reveal(container, audience)
        in_the_open = [thing for thing in self._exposed if world.room_of(thing) == room]
        if in_the_open and not looker:
            audience = world.audience(room, cap=Access.BLIND)
            audience.stated[self.events[self._time].people()[0]] = Access.GLANCING
        for thing in in_the_open:
            self._show(thing, LOCATION, world.inside[thing], audience)

    def _see(self, event: ev.See) -> None:
        world, agent, thing = self._world, event.agent, event.thing
        if thing is None:
            world.attend(agent)
            if room := world.where.get(agent):
                self._survey(room, agent)
            return
        room = self._reach(agent if event.inside else None, thing)
        audience = world.audience(room, cap=Access.BLIND if event.secretly else Access.PRESENT)
        if event.inside and not event.secretly:  # the others see that someone looks, and hardly what is there
            audience.stated.update(
                (a, max(seen, Access.GLANCING))
                for a, seen in audience.room.items()
                if a not in audience.stated
            )
        previous = self.events[self._time - 1] if self._time else None
        together = (
            [previous.agent]
            if isinstance(previous, ev.See) and previous.thing == thing and previous.text == event.text != ""
            else []
        )
        world.show_to(audience, [agent, *together])
        if world.where.get(agent) != room:
            audience.covert[agent] = frozenset([agent, *together])
        if thing in self._labels:
            self._read(thing, world.audience(room, agent))
        if event.inside or self._see_into.get(thing):
            self._reveal(thing, audience)
        if event.inside:
            self.wishes[agent].append((self._time, event))
        for attribute in (LOCATION, STATE):
            if not event.inside and (value := self.truth.get(Topic(thing, attribute))):
                self._show(thing, attribute, value, audience)
                if thing in world.inside and attribute == LOCATION:
                    self._show(value, CONTENTS, thing, audience)

    def _sighting(
        self, agent: str, speaker: str | None, topic: Topic, onlookers: tuple[str, ...]
    ) -> Audience | None:
        """The audience of the sight that makes someone an eyewitness, if there is one."""
        for step in reversed(self.steps.get(topic, ())):
            if speaker and step.time < self._world.lapsed.get(agent, -1):
                break
            if step.kind is Kind.SHOW and not step.denied and step.audience.in_view(agent, onlookers):
                return step.audience
            if step.changed and speaker:
                break
        return None

    def _was_told(self, agent: str, topic: Topic) -> Audience | None:
        """The audience of words about a container's contents that someone took, which outrank its label."""
        for step in reversed(self.steps.get(topic, ())):
            believed = step.hearer(agent).standing is not Standing.DISTRUSTING and not step.denied
            if step.kind is Kind.TELL and believed and step.actor != agent and step.audience.in_view(agent):
                return step.audience
        return None

    def _standing(
        self, agent: str, speaker: str | None, topic: Topic, onlookers: tuple[str, ...]
    ) -> Standing:
        if self._sighting(agent, speaker, topic, onlookers):
            return Standing.EYEWITNESS
        room = self._world.room_of(topic.thing)
        if speaker and room and self._world.where.get(agent) != room:
            there = self._world.last_there(agent, room)
            if there >= 0 and there > self._world.last_there(speaker, room):
                return Standing.FRESHER
        return Standing.STALER

    def _hearer(self, agent: str, speaker: str | None, topic: Topic) -> Hearer:
        standing = self._standings.get((agent, speaker or ""))
        own = self._standing(agent, speaker, topic, ())
        if standing is None or (standing is Standing.TRUSTING and own is Standing.EYEWITNESS):
            standing = own
        charge = self.feelings.get((agent, topic.thing), Feeling()).intensity
        apparent = self._standing(agent, speaker, topic, (speaker or "",))
        sighting = None if speaker else self._sighting(agent, None, topic, ("",))
        if not (speaker or sighting) and (sighting := self._was_told(agent, topic)):
            standing = apparent = Standing.EYEWITNESS
        return Hearer(standing, apparent, charge, sighting)

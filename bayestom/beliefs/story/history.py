"""Plays a story's events in the world, and files what each one means under the topics that it touches."""

from collections.abc import Sequence
from itertools import takewhile

from bayestom.beliefs import events as ev
from bayestom.beliefs.events import ABOUT, CONTENTS, LOCATION
from bayestom.beliefs.story.layout import AWAY, is_named
from bayestom.beliefs.story.sights import Feeling
from bayestom.beliefs.story.speech import Speech
from bayestom.beliefs.story.steps import KNOWN, UNKNOWN, Access, Audience, Kind, Standing, Step, Topic


class History(Speech):
    """A story, sorted by topic. Nothing here is uncertain; `filtering` weighs it.

    Attributes:
        steps: Each topic's steps, in order.
        truth: Each topic's true value at the end.
        wishes: Each person's `Want` and `Search` events and looks inside things, with their times.
        feelings: The charge on each person's belief about each thing.
        traits: Each person's traits.
        shared_containers: For each container that held several things at once, all that it ever held.
    """

    def __init__(self, events: Sequence[ev.Event], open_containers: bool) -> None:
        super().__init__(events, open_containers)
        for event in events:  # a trait holds from the start, whenever it is told
            if isinstance(event, ev.Trait):
                self._trait(event)
        for self._time, event in enumerate(events):
            getattr(self, f"_{type(event).__name__.lower()}")(event)
        self.steps = dict(self.steps)

    def steps_of(self, topic: Topic) -> list[Step]:
        """A topic's steps. Whatever shows or tells of a thing also lets people know about it."""
        if topic.attribute != ABOUT:
            return self.steps.get(topic, [])
        touching = (step for other in self._topics_of(topic.thing) for step in self.steps[other])
        ordered = sorted(touching, key=lambda step: step.time)
        return [
            Step(step.time, Kind.SHOW, KNOWN, step.audience, step.actor, changed=step is ordered[0])
            for step in ordered
        ]

    def home_of(self, place: str) -> str | None:
        """The named room that a place is, or stands in until it is moved."""
        room = self._layout.rooms.get(place) or self._layout.homes.get(place, AWAY)
        return room if is_named(room) else None

    def _enter(self, event: ev.Enter) -> None:
        world, agent, room = self._world, event.agent, self._layout.arrivals[self._time]
        old = world.where.get(agent, AWAY)
        seen_off = world.audience(old).room if old != room else {}
        if not (event.already and old == room and world.audience(room).access(agent) is Access.DISTRACTED):
            world.go(agent, room, self._time)
        if is_named(room) or Topic(agent, LOCATION) in self.truth:
            audience = world.audience(room, agent)
            audience.room = {**seen_off, **audience.room} if seen_off else audience.room
            self._show(agent, LOCATION, room if is_named(room) else "here", audience, agent, changed=True)
        if old != room:
            self._survey(room, None)

    def _leave(self, event: ev.Leave) -> None:
        room = self._world.where.get(event.agent, AWAY)
        if room:
            audience = self._world.audience(room, event.agent)
            self._show(event.agent, LOCATION, "away", audience, event.agent, changed=True)
            self._world.go(event.agent, AWAY, self._time)

    def _attend(self, event: ev.Attend) -> None:
        self._world.attend(event.agent, Access.PRESENT if event.attending else Access.DISTRACTED)
        if not event.attending:
            self._world.watching.pop(event.agent, None)
            self._world.lapsed[event.agent] = self._time

    def _watch(self, event: ev.Watch) -> None:
        world, agent = self._world, event.agent
        scene = world.room_of(self._last_change.thing) if self._last_change else world.where.get(agent)
        if not event.secretly and world.where.get(agent) == scene:
            world.attend(agent)
            return
        world.attend(agent, Access.DISTRACTED)
        world.watching.setdefault(agent, frozenset())

    def _topics_of(self, thing: str | None) -> list[Topic]:
        if thing is None:
            return [self._last_change] if self._last_change else []
        return [topic for topic in self.steps if topic.thing == thing]

    def _witness(self, event: ev.Witness) -> None:
        if event.speech:
            steps = [self._last_speech] if self._last_speech else []
        elif event.ever:
            steps = [
                s for topic in self._topics_of(event.thing) for s in self.steps[topic] if s.kind is Kind.SHOW
            ]
        else:
            last = (
                next((s for s in reversed(self.steps[t]) if s.changed), None)
                for t in self._topics_of(event.thing)
            )
            steps = sorted(filter(None, last), key=lambda step: step.time)[-1:]
        exact = event.saw in (0, 1)
        access = (Access.CERTAIN if event.saw else Access.BLIND) if exact else float(event.saw)
        for step in steps:
            audience = step.audience
            if step.actor != event.agent:
                unobserved = audience.room.get(event.agent, Access.ABSENT) > Access.PRESUMED
                if (event.secretly or (event.saw and unobserved)) and event.agent not in audience.stated:
                    audience.covert[event.agent] = frozenset([event.agent])
                    if event.saw and not unobserved:
                        audience.room = {**audience.room, event.agent: Access.DISTRACTED}
                audience.stated[event.agent] = access
                if event.saw == 1 and step.changed:
                    self._saw_before_hearing(event, step.time)
                if (
                    event.speech
                    and isinstance(step.hearers, dict)
                    and (standing := self._standings.get((event.agent, step.actor or "")))
                ):
                    step.hearers[event.agent] = step.hearer(event.agent)._replace(standing=standing)

    def _saw_before_hearing(self, event: ev.Witness, time: int) -> None:
        """We learn only now that a listener to later words was an eyewitness."""
        steps = (
            step
            for topic in self._topics_of(event.thing)
            for step in takewhile(lambda s: s.time > time, reversed(self.steps[topic]))
        )
        for told in steps:
            if (
                told.kind is Kind.TELL
                and isinstance(told.hearers, dict)
                and told.hearer(event.agent).standing is not Standing.DISTRUSTING
            ):
                told.hearers[event.agent] = told.hearer(event.agent)._replace(standing=Standing.EYEWITNESS)

    def _spot(self, event: ev.Spot) -> None:
        def updated(aware: frozenset[str]) -> frozenset[str]:
            return aware | {event.agent} if event.noticed else aware - {event.agent}

        watching = self._world.watching
        if event.watcher in watching:
            watching[event.watcher] = updated(watching[event.watcher])
        changes = (s for topic in self._topics_of(None) for s in reversed(self.steps[topic]) if s.changed)
        for step in filter(None, (next(changes, None), self._last_speech)):
            audience, watcher = step.audience, event.watcher
            if (
                not event.noticed
                and watcher != step.actor
                and audience.room.get(watcher) is Access.PRESUMED
                and watcher in audience.stated
            ):
                audience.covert[watcher] = frozenset([watcher])  # so they were not in plain view after all
                audience.room = {**audience.room, watcher: Access.ABSENT}
            step.audience.spotters[event.watcher] = updated(
                step.audience.spotters.get(event.watcher, frozenset())
            )

    def _believe(self, event: ev.Believe) -> None:
        claims = [(Topic(event.thing, event.attribute), event.value)]
        if event.attribute == LOCATION and event.value != UNKNOWN:
            claims.append((Topic(event.value, CONTENTS), event.thing))
        audience, holders = Audience({event.agent: Access.CERTAIN}), (event.agent, *event.about)
        for topic, value in claims:
            self.steps[topic].append(
                Step(self._time, Kind.BELIEVE, value, audience, denied=event.negated, holders=holders)
            )

    def _search(self, event: ev.Search) -> None:
        agent, wishes = event.agent, self.wishes[event.agent]
        wanted = next((wish.thing for _, wish in reversed(wishes) if isinstance(wish, ev.Want)), None)
        once_here = list(self._once_held[event.place])
        if wanted and Topic(wanted, LOCATION) not in self.steps:
            wanted = None
        thing = event.thing or wanted or (once_here[0] if len(once_here) == 1 else None)
        wishes.append((self._time, event))
        if thing:
            audience = self._world.audience(self._reach(agent, event.place), agent)
            self.steps[Topic(thing, LOCATION)].append(
                Step(self._time, Kind.SEARCH, event.place, audience, agent)
            )

    def _act(self, event: ev.Act) -> None:
        audience = Audience({event.agent: Access.CERTAIN})
        step = Step(
            self._time, Kind.ACT, UNKNOWN, audience, event.agent, log_likelihoods=event.log_likelihoods
        )
        self.steps[Topic(event.thing, event.attribute)].append(step)

    def _want(self, event: ev.Want) -> None:
        self.wishes[event.agent].append((self._time, event))

    def _feel(self, event: ev.Feel) -> None:
        if thing := event.thing or (self._last_change and self._last_change.thing):
            self.feelings[event.agent, thing] = Feeling(event.valence, event.intensity)

    def _trait(self, event: ev.Trait) -> None:
        self.traits[event.agent].add(event.trait)

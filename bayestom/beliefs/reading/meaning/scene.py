"""Just enough of the story's world to settle what words refer to."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.meaning.roster import Roster

Rows = list[list[str]]
_ATTENTION = ("recent_people", "recent_things", "group", "last_moved", "acquired")


class Scene(Roster):
    """A roster that follows the events.

    Attributes:
        place_of, former, mover: Where each thing is, where it was before, and who moved it last.
        left_in: Where each person last put each thing.
        values: The dates, amounts and other values that each thing has been given.
        away, returned, watchers: Who has left, has just come back, or watches secretly.
        staged, entered: Who has acted at all, and who was said to come in or be there.
        acquired, discussed: The last thing made, found or bought, and the last one spoken or thought of.
    """

    def __init__(self, me: str | None = None) -> None:
        super().__init__(me)
        self.place_of: dict[str, str] = {}
        self.former: dict[str, str] = {}
        self.mover: dict[str, str | None] = {}
        self.left_in: dict[tuple[str, str], str] = {}
        self.values: dict[str, tuple[str, ...]] = {}
        self.labelled, self.wanted = set[str](), set[str]()
        self.away, self.returned, self.watchers = set[str](), set[str](), set[str]()
        self.staged, self.entered = set[str](), set[str]()
        self.last_moved, self.acquired = list[str](), list[str]()
        self.last_speaker: str | None = None
        self.discussed: str | None = None

    def names(self) -> dict[str, Rows]:
        """What the events alone do not tell, for saving."""
        return {
            "people": [[key, name, self.genders.get(name, "")] for key, name in self.people.items()],
            "things": [[key, name, self.owners.get(name, "")] for key, name in self.things.items()],
            "recent": [[kind, name, ""] for kind in _ATTENTION for name in getattr(self, kind)],
        }

    def restore(self, names: dict[str, Rows]) -> None:
        """Take back the saved names, before the saved events are learnt."""
        tables = (("people", self.people, self.genders), ("things", self.things, self.owners))
        for kind, known, extra in tables:
            known.update((key, name) for key, name, _ in names[kind])
            extra.update((name, value) for _, name, value in names[kind] if value)

    def resume(self, names: dict[str, Rows]) -> None:
        """Take back what the pronouns stood for, after the saved events are learnt."""
        for kind in _ATTENTION if names.get("recent") else ():
            setattr(self, kind, [name for saved, name, _ in names["recent"] if saved == kind])

    def learn(self, event: ev.Event) -> ev.Event:
        """Take in a typed event, and return it with the story's own spelling of each name."""
        event = ev.renamed(ev.renamed(event, self.person, str), str, self.thing)
        for name in reversed(event.people()):
            self.mention(name)
        for name in filter(None, (getattr(event, key, None) for key in ("place", "container", "thing"))):
            self.mention(name)
        self.follow(event)
        return event

    def held_in(self, container: str | None) -> list[str]:
        return [thing for thing, place in self.place_of.items() if place == container]

    @property
    def last_movers(self) -> set[str | None]:
        return {self.mover.get(thing) for thing in self.last_moved}

    @property
    def left_behind(self) -> set[str]:
        """Those who had their part in the story before someone else moved the thing in play."""
        moved = any(thing in self.former for thing in self.last_moved)
        return self.staged - self.last_movers - self.returned if moved else set()

    def follow(self, event: ev.Event) -> None:
        match event:
            case ev.Place():
                self._follow_move(event.thing, event.place, event.by)
            case ev.Enter() | ev.Leave() | ev.Attend():
                self._follow_person(event)
            case ev.Change(thing, value, by=by):
                self.last_moved = [thing] if by or not self.last_moved else self.last_moved
                self.values[thing] = (*self.values.get(thing, ())[-20:], value)
            case ev.Watch(agent) | ev.Witness(agent, True):
                self.watchers.add(agent)
            case ev.Tell() | ev.Believe():
                self._follow_claim(event)
            case ev.Mention(speaker, thing):
                self.last_speaker, self.discussed = speaker, thing
                self.subjects.add(thing)
            case ev.Want(_, thing):
                self.wanted.add(thing)
            case ev.Label(container):
                self.holders.add(container)
                self.labelled.add(container)

    def _follow_move(self, thing: str, place: str, by: str | None) -> None:
        old = self.place_of.get(thing)
        if old and old != place and not self.is_person(old):
            self.former[thing] = old
        if old != place or by:
            self.place_of[thing], self.mover[thing] = place, by
        self.holders.add(place)
        if by or old or not (thing in self.holders or self.former):
            self.last_moved = [thing]
        if by:
            self.left_in[by, thing] = place
            self.staged.add(by)
            self.away.discard(by)
            self.returned.discard(by)

    def _follow_person(self, event: ev.Enter | ev.Leave | ev.Attend) -> None:
        agent = event.agent
        if isinstance(event, ev.Leave):
            self.away.add(agent)
            self.returned.discard(agent)
        elif isinstance(event, ev.Enter):
            if agent in self.away and (event.back or not event.room):
                self.returned.add(agent)
            moves_on = event.room and agent in self.staged and not (event.back or event.already)
            if event.room or event.back or agent in self.away:
                self.watchers.discard(agent)
            (self.away.add if moves_on and self.place_of else self.away.discard)(agent)
            self.rooms.update([event.room] if event.room else ())
            self.entered.add(agent)
        self.staged.add(agent)

    def _follow_claim(self, event: ev.Tell | ev.Believe) -> None:
        self.discussed = event.thing
        if isinstance(event, ev.Tell):
            self.last_speaker = event.speaker
        if event.attribute == ev.STATE:
            self.values[event.thing] = (*self.values.get(event.thing, ())[-20:], event.value)
        elif event.attribute == ev.LOCATION and not self.is_room(event.value):
            self.holders.add(event.value)

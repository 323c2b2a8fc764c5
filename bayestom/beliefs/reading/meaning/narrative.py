"""The events of one reading so far, and what its clauses leave for those that follow."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.meaning.cast import Cast
from bayestom.beliefs.reading.syntax import shapes
from bayestom.beliefs.reading.syntax.clauses import Clause

ELSEWHERE, GONE = "somewhere else", "gone"
_LOOK_BACK = 20  # events


@dataclass
class Sentence:
    """What one clause leaves for the later clauses of its sentence."""

    text: str
    start: int = 0
    given: list[ev.Event] = field(default_factory=list)  # its events, in the order in which they were read
    afterwards: list[ev.Event] = field(default_factory=list)
    listeners: list[str] = field(default_factory=list)
    private: bool = False
    lying: bool = False
    unsaid: bool = False  # a note was left
    owed: bool = False  # someone said what may matter, and we have yet to hear what it was
    closed: str = ""  # the container that someone has just shut
    doubtful: bool = False  # a part that may matter was left out


class Conversation(NamedTuple):
    """Who last spoke with whom, so that "he says" has a listener. It lapses after a few events."""

    people: list[str]
    private: bool
    at: int


def _is_aside(event: ev.Event) -> bool:
    return isinstance(event, ev.Feel | ev.Want | ev.Trait) or (isinstance(event, ev.Change) and not event.by)


class Narrative:
    """One reading in progress. `interpret` reads a clause into it."""

    def __init__(self, cast: Cast, interpret: Callable[[Clause], None]) -> None:
        self.cast, self.interpret = cast, interpret
        self.events: list[ev.Event] = []
        self.sentence = Sentence("")
        self.conversation: Conversation | None = None
        self.deed: Clause | None = None  # for "so does Tom"
        self.request: Clause | None = None  # for "and he does"
        self.question = ""  # the last yes-or-no question, as a statement
        self.asked: list[str] = []  # who has yet to answer
        self.supposing = False  # the events are only claimed, and leave the world as it is
        self._staged_before = frozenset(cast.staged)
        self._backdated: list[tuple[ev.Event, ev.Witness]] = []

    def parse(self, text: str) -> list[Clause]:
        return shapes.parse(text, self.cast.people)

    def emit(self, event: ev.Event) -> None:
        if type(event) is ev.Witness and not event.thing and self._follows_talk():
            event = replace(event, speech=True)
        object.__setattr__(event, "text", self.sentence.text)
        self.events.append(event)
        self.sentence.given.append(event)
        if not self.supposing:
            self.cast.follow(event)

    def _follows_talk(self) -> bool:
        """Was the last thing to witness a subject that someone brought up?"""
        deeds = (e for e in reversed(self.events[-3:]) if not isinstance(e, ev.Attend | ev.Witness))
        return isinstance(next(deeds, None), ev.Mention)

    def each(self, names: Iterable[str], kind: Callable[..., ev.Event], *fields: Any, **named: Any) -> bool:
        """Emit `kind(name, *fields)` for each name. Returns true, so that a frame can end with it."""
        for name in names:
            self.emit(kind(name, *fields, **named))
        return True

    def wish(self, agents: Sequence[str], things: Sequence[str]) -> bool:
        """The agents want the first of the things, if there is one."""
        return not things or self.each(agents, ev.Want, things[0])

    def stage(self, people: Iterable[str]) -> bool:
        """These people are on the scene, if the story has not placed them yet."""
        return self.each([name for name in people if name not in self.cast.staged], ev.Attend)

    def suppose(self, clause: Clause) -> list[ev.Event]:
        """The events that a clause would be, were it true and not negated."""
        saved = self.events, self.supposing, self.sentence
        self.events, self.supposing, self.sentence = [], True, Sentence(self.sentence.text)
        try:
            self.interpret(replace(clause, negated=False, modal="", link=""))
            return self.events
        finally:
            self.events, self.supposing, self.sentence = saved

    @property
    def last(self) -> ev.Event | None:
        """The last event that is no aside."""
        return next((event for event in reversed(self.events[-_LOOK_BACK:]) if not _is_aside(event)), None)

    @property
    def just_now(self) -> ev.Event | None:
        """`last`, if this sentence has given an event."""
        return self.last if len(self.events) > self.sentence.start else None

    def replace_last(self, *events: ev.Event) -> None:
        """Put these in the place of `last`."""
        at = next(at for at in range(len(self.events) - 1, -1, -1) if not _is_aside(self.events[at]))
        self.events[at : at + 1] = events
        self.sentence.given += events

    def backdate(self, witness: ev.Witness) -> None:
        """The last event may tell how things stood during the move before it, if no other move follows."""
        recent = (event for event in reversed(self.events[-_LOOK_BACK:]) if not _is_aside(event))
        presence = ev.Watch | ev.Attend | ev.Leave | ev.Enter
        move = next((event for event in recent if not isinstance(event, presence)), None)
        if isinstance(move, ev.Place | ev.Change) and move.by not in (None, witness.agent):
            self._backdated.append((self.events[-1], replace(witness, text=self.sentence.text)))

    def _hide_fillings(self) -> None:
        """Those who only turn up later are not presumed to have seen a labelled container filled."""
        met = set(self._staged_before)
        for at, event in enumerate(self.events):
            if isinstance(event, ev.Place) and event.by and event.place in self.cast.labelled:
                alone = met <= set(event.people()) and event.thing not in self.cast.former
                self.events[at] = replace(event, secretly=True) if alone else event
            met.update(event.people())

    def finish(self) -> list[ev.Event]:
        """The events, with the backdated ones that stand."""
        if self.cast.labelled:
            self._hide_fillings()
        if not self._backdated:
            return self.events
        pending, result = {id(event): witness for event, witness in self._backdated}, []
        movers: set[str | None] = set()
        for event in reversed(self.events):
            witness = pending.get(id(event))
            result += [event, witness] if witness and movers <= {witness.agent} else [event]
            if isinstance(event, ev.Place | ev.Change) and not _is_aside(event):
                movers.add(event.by)
        return result[::-1]

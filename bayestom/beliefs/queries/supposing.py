"""Stories that did not happen: counterfactuals, and events that are expected."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from bayestom.beliefs import events as ev
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.core.errors import BayestomError, TooLargeError, check_count

MAX_UNCERTAIN = 8


def supposed(events: Sequence[ev.Event], question: Question) -> list[ev.Event]:
    """The story as the question supposes it.

    Searches and acts after the first edit are dropped: they were effects of beliefs that may now differ.
    """
    edits = [
        check_count("an event's index", i, 0, len(events) - 1) for i in (*question.without, *question.instead)
    ]
    first, story = min(edits, default=len(events)), list[ev.Event]()
    for time, event in enumerate(events):
        if time in question.instead:
            other = question.instead[time]
            story += other if isinstance(other, Sequence) else [other]
        elif time not in edits and not (time > first and isinstance(event, ev.Search | ev.Act)):
            story.append(event)
    return [*story, *question.then]


def _alike(event: ev.Event, other: ev.Event, keys: Sequence[str]) -> bool:
    pairs = ((getattr(event, key, None), getattr(other, key, None)) for key in keys)
    return type(event) is type(other) and all(not wanted or wanted == found for wanted, found in pairs)


_ACTORS = ("agent", "by", "speaker", "thing", "container", "attending")


def _last(events: Sequence[ev.Event], event: ev.Event, keys: Sequence[str]) -> int | None:
    wanted = [key for key in keys if not (key == "place" and getattr(event, key, None) == "somewhere else")]
    return next((i for i in reversed(range(len(events))) if _alike(event, events[i], wanted)), None)


def last_like(events: Sequence[ev.Event], event: ev.Event) -> int | None:
    """The index of the last event that fits a description, which may leave things out."""
    found = _last(events, event, (*_ACTORS, "place", "value"))
    if found is None and isinstance(event, ev.Leave):  # to go to another room is also to leave
        trips = (
            i
            for i, e in enumerate(events)
            if isinstance(e, ev.Enter) and e.agent == event.agent and e.room and not (e.back or e.already)
        )
        changes = [i for i, other in enumerate(events) if isinstance(other, ev.Place | ev.Change)]
        return max((i for i in trips if changes and changes[0] < i < changes[-1]), default=None)
    return found


def edited(
    question: Question, events: Sequence[ev.Event], event: ev.Event, denied: bool, past: bool
) -> Question:
    """The question, also supposing that an event described in English had, or had not, happened."""
    if not past:
        return question if denied else replace(question, then=(*question.then, event))
    if denied:
        time = last_like(events, event)
        if time is None:
            raise BayestomError(f"the story has no event like {event} to suppose away.")
        gone = [i for i in range(len(events)) if i == time or _goes_with(events[time], events[i])]
        return replace(question, without=(*question.without, *gone))
    if (
        isinstance(event, ev.Place)
        and event.place == "somewhere else"
        and last_like(events, event) is not None
    ):
        return question
    if (
        isinstance(event, ev.Place | ev.Change | ev.Tell)
        and (time := _last(events, event, _ACTORS)) is not None
    ):
        planned = question.instead.get(time)
        first = planned[:-1] if isinstance(planned, Sequence) else []
        return replace(question, instead={**question.instead, time: [*first, event] if first else event})
    changes = [i for i, other in enumerate(events) if isinstance(other, ev.Place | ev.Change)]
    changes = [i for i in changes if getattr(events[i], "thing", None) == question.thing] or changes
    if changes and isinstance(
        event, ev.Enter | ev.Leave | ev.Attend | ev.Watch
    ):  # in time for the last change
        planned = question.instead.get(changes[-1], events[changes[-1]])
        rest = planned if isinstance(planned, Sequence) else [planned]
        return replace(question, instead={**question.instead, changes[-1]: [event, *rest]})
    return replace(question, then=(*question.then, event))


def _goes_with(event: ev.Event, other: ev.Event) -> bool:
    """Leaving and going somewhere, told in one sentence, are one departure."""
    travel = isinstance(event, ev.Leave | ev.Enter) and isinstance(other, ev.Leave | ev.Enter)
    return (
        travel
        and bool(event.text)
        and event.text == other.text
        and event.people() == other.people()
        and not getattr(other, "back", False)
    )


def _futures(expected: Sequence[tuple[Sequence[ev.Event], float]]) -> list[tuple[list[ev.Event], float]]:
    """Each way in which independent expected events can turn out, with its probability."""
    if sum(0 < chance < 1 for _, chance in expected) > MAX_UNCERTAIN:
        raise TooLargeError(f"a forecast may have up to {MAX_UNCERTAIN} uncertain events.")
    options = [
        [(part, p) for part, p in ((events, chance), ((), 1 - chance)) if p > 0]
        for events, chance in expected
    ]
    return [
        ([event for part, _ in way for event in part], prod(p for _, p in way)) for way in product(*options)
    ]


def course(
    question: Question, expected: Sequence[tuple[Sequence[ev.Event], float]], ask: Callable[[Question], Reply]
) -> list[Reply]:
    """The reply now and after each expected event, averaged over the ways in which those can turn out."""
    _futures(expected)  # refuses too many before any work
    replies = []
    for count in range(len(expected) + 1):
        futures = _futures(expected[:count])
        ways = [(p, ask(replace(question, then=(*question.then, *events)))) for events, p in futures]
        replies.append(Reply.mixed(ways, "futures"))
    return replies

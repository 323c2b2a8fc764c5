"""Answers made of several locations: the room that a thing is in, and all that a container holds.

Each part is the same question about one thing's location, and the parts are taken to be independent.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from heapq import nlargest

from bayestom.beliefs.events import CONTENTS, LOCATION
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.beliefs.story.steps import NOTHING, UNKNOWN, Topic

AND = " and "
MAX_SETS = 20

Ask = Callable[[Question], Reply]


def _combined(probs: dict[str, float], parts: Sequence[Reply]) -> Reply:
    events = sorted({time for part in parts for time in part.events})
    explanation = "\n".join(part.explanation for part in parts[:MAX_SETS])
    reply = Reply.of(probs, explanation, events, all(part.exact for part in parts))
    return replace(reply, explanation=f"{explanation}\nSo: {reply.answer}.")


def room_of(story: FilteredStory, question: Question, ask: Ask) -> Reply:
    """Follow the thing to its container, and that to its own, as far as a room."""
    history, rooms, parts = story.history, defaultdict[str, float](float), list[Reply]()

    def follow(thing: str, chance: float, passed: tuple[str, ...]) -> None:
        parts.append(ask(replace(question, thing=thing, attribute=LOCATION, value=None)))
        for place, p in parts[-1].probabilities.items():
            home = history.home_of(place)
            if place == UNKNOWN:  # a container that nobody saw move is where it stood
                rooms[(passed and history.home_of(thing)) or UNKNOWN] += chance * p
            elif p and home != place and place not in passed and Topic(place, LOCATION) in history.truth:
                follow(place, chance * p, (*passed, thing))
            else:
                rooms[home or (place if passed else UNKNOWN)] += chance * p

    follow(str(question.thing), 1.0, ())
    return _combined(rooms, parts)


def asks_for_several(story: FilteredStory, question: Question) -> bool:
    """Is it about the present contents of a container that has held several things at once?"""
    shared = question.attribute == CONTENTS and question.thing in story.history.shared_containers
    return shared and question.kind in ("reality", "belief")


def several_contents(story: FilteredStory, question: Question, ask: Ask) -> Reply:
    """The likeliest sets of things placed in the container. With none, a label or a claim may still count."""
    things, whole = story.history.shared_containers[str(question.thing)], ask(question)
    if whole.answer not in (*things, NOTHING, UNKNOWN):
        return whole
    parts = [ask(replace(question, thing=thing, attribute=LOCATION, value=None)) for thing in things]
    sets: list[tuple[float, tuple[str, ...]]] = [(1.0, ())]
    for thing, part in zip(things, parts, strict=True):
        inside = part.probabilities.get(str(question.thing), 0.0)
        grown = [(p * inside, (*held, thing)) for p, held in sets]
        sets = nlargest(MAX_SETS, grown + [(p * (1 - inside), held) for p, held in sets])
    none = UNKNOWN if whole.answer == UNKNOWN else NOTHING
    return _combined({AND.join(held) or none: p for p, held in sets if p}, parts)

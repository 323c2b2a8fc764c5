"""Doubting an answer that rests on what a story did not say, since the reader may have missed just that."""

from collections.abc import Sequence
from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.queries.doubt import TRUSTED_IF_UNREAD, doubted
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.beliefs.reading.lexicon import nouns
from bayestom.beliefs.story.steps import UNKNOWN, Access, Kind, Step, Topic

CONFIDENT = 0.8
_HANDLING = ev.Place | ev.See
_OF_A_VALUE = ("reality", "memory", "previous", "belief", "look", "knows", "false_belief")


def with_gaps(reply: Reply, question: Question, story: FilteredStory) -> Reply:
    """Doubt a confident reply from a story that was read, and say what the reading lacks."""
    confident = max(reply.probabilities.values()) >= CONFIDENT
    gap = confident and question.kind in _OF_A_VALUE and story.events[0].text and _gap(reply, question, story)
    if not gap:
        return reply
    return doubted(replace(reply, explanation=f"{reply.explanation}\n{gap}"), TRUSTED_IF_UNREAD)


def _gap(reply: Reply, question: Question, story: FilteredStory) -> str:
    """What a story that is asked this question would most likely have told, and this reading lacks."""
    if question.attribute == ev.ROOM:
        return _unplaced_room(question, story)
    steps = story.history.steps.get(question.topic, [])
    if silent := max((_fell_silent(name, steps, story.events) for name in question.holders), default=""):
        return silent
    if question.attribute not in (ev.LOCATION, ev.CONTENTS):
        return ""
    if reply.answer == UNKNOWN or not steps:
        return "The reader found nothing that settles this, and may have missed it."
    if all(step.kind is Kind.LABEL for step in steps) and _is_seen_into(str(question.thing), story):
        return "Someone could see inside, and the reader did not find out what they saw."
    if not question.holders or question.without or question.instead:
        return ""
    if stray := _stray_sentence(question, steps, story):
        return f"The reader could not relate this to the question: {stray!r:.200}"
    if question.attribute == ev.CONTENTS:
        return _unexplained_insight(reply, question.holders[-1], steps)
    return max(_presumed_witness(name, steps, story.events) for name in question.holders)


def _fell_silent(name: str, steps: list[Step], events: Sequence[ev.Event]) -> str:
    """In a chat, a last remark that was not understood may have been a goodbye."""
    if ev.Mention not in map(type, events):
        return ""
    last = next((at for at in reversed(range(len(events))) if events[at].text.startswith(f"{name}: ")), None)
    if last is None or not isinstance(events[last], ev.Mention):
        return ""
    heard_later = any(step.time > last and step.audience.was_there(name) for step in steps)
    return f"{name} wrote nothing after {events[last].text!r:.200}, and may have left." if heard_later else ""


def _stray_sentence(question: Question, steps: list[Step], story: FilteredStory) -> str:
    """A sentence that has a believer who is wrong see or handle something with no part in the story.

    Stories seldom waste words, so it may tell how they found out, in a way that the reader does not know.
    """
    believer, opening = question.holders[-1], story.events[steps[0].time].text
    later = [event for event in story.events[steps[0].time :] if event.text != opening]
    for event in later:
        if isinstance(event, _HANDLING) and _is_stray(event, question, steps, story):
            own = any(other.text == event.text and believer in other.people() for other in later)
            belief = story.distribution(question.topic, [believer]) if own else {}
            if own and belief.get(story.truth(question.topic), 0.0) <= 0.5:
                return event.text
    return ""


def _is_stray(event: ev.Place | ev.See, question: Question, steps: list[Step], story: FilteredStory) -> bool:
    if event.thing == question.thing:  # "holds it up to the light" may show what is inside
        handles = isinstance(event, ev.Place) and event.by == question.holders[-1] != event.place
        return handles and question.attribute == ev.CONTENTS
    if not event.thing or any(step.value == event.thing for step in steps):
        return False
    return sum(step.changed for step in story.history.steps.get(Topic(event.thing, ev.LOCATION), ())) < 2


def _unplaced_room(question: Question, story: FilteredStory) -> str:
    """A place of an unknown kind is taken for a container, and might be a room."""
    history = story.history
    for step in history.steps.get(Topic(str(question.thing), ev.LOCATION), []):
        listed = step.value.rpartition(" ")[2] in nouns.CONTAINERS | nouns.FURNITURE
        located = Topic(step.value, ev.LOCATION) in history.steps or history.home_of(step.value) == step.value
        if step.changed and not (listed or located or step.value in history.people):
            return f"The reader cannot tell whether {step.value!r} is a room or is in one."
    return ""


def _is_seen_into(container: str, story: FilteredStory) -> bool:
    return any(
        (isinstance(event, ev.See) and event.inside and event.thing == container)
        or event == ev.Container(container, "transparent")
        for event in story.events
    )


def _unexplained_insight(reply: Reply, believer: str, steps: list[Step]) -> str:
    """Someone has the contents right, and is never said to have been there, or to have seen or heard."""
    truth = next((step.value for step in reversed(steps) if step.changed), None)
    accesses = {step.audience.access(believer) for step in steps if step.kind is not Kind.LABEL}
    if reply.answer == truth and accesses.isdisjoint((Access.CERTAIN, Access.PRESENT)):
        return f"The reader did not find how {believer} would know what is inside."
    return ""


def _presumed_witness(believer: str, steps: list[Step], events: Sequence[ev.Event]) -> str:
    """Someone is taken to have seen the last move only because nothing was read of their going."""
    moves = [step for step in steps if step.changed][1:]
    if not (moves and moves[-1].audience.was_there(believer)):
        return ""
    presence = ev.Enter | ev.Attend | ev.Watch | ev.Spot
    placed = any(isinstance(event, presence) and event.agent == believer for event in events)
    if placed or any(believer in step.audience.stated for step in steps if step.time >= moves[-1].time):
        return ""
    return f"The reader did not find whether {believer} was there for the move, and presumes so."

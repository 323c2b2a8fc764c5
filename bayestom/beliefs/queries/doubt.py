"""Lowering a reply's confidence, where the story may not have been read whole."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bayestom.beliefs.events import CONTENTS, LOCATION, See
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.queries.choices import term
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.beliefs.reading.lexicon import key_of
from bayestom.beliefs.story.steps import UNKNOWN, Access, Kind

OTHER = "something else"
TRUSTED_IF_UNREAD = 0.5  # how far a reply stands when a sentence that bears on it was not read
CONFIDENT = 0.8
_OF_A_VALUE = ("reality", "memory", "belief", "look", "knows", "false_belief")
_PRONOUNS = frozenset(("he", "she", "they", "it", "him", "her", "them"))


def doubted(reply: Reply, trusted: float, unread: Sequence[str] = (), *, each_own: bool = False) -> Reply:
    """The reply stands with probability `trusted`; otherwise any answer is as likely as any other.

    With `each_own`, the probabilities are several people's own, and each is drawn towards one half.
    """
    probs = dict(reply.probabilities)
    if len(probs) == 1 and not each_own and trusted < 1:
        probs[OTHER if UNKNOWN in probs else UNKNOWN] = 0.0
    even = 0.5 if each_own else 1 / len(probs)
    probs = {value: trusted * p + (1 - trusted) * even for value, p in probs.items()}
    explanation = reply.explanation
    if unread:
        explanation += f"\nNot read, and so left out: {len(unread):,} sentence(s), such as {unread[0]!r:.200}"
    if trusted < 0.95:
        explanation += f"\nThe reading is trusted at {trusted:.2f}, which lowers the confidence."
    return replace(reply, probabilities=probs, explanation=explanation, unread=tuple(unread))


def _terms(text: str) -> list[str]:
    return [term(word) for word in re.findall(r"[^\W_]+", key_of(text))]


def _gap(reply: Reply, question: Question, story: FilteredStory) -> str:
    """What a story that is asked this question would most likely have told, and this reading lacks."""
    if question.attribute not in (LOCATION, CONTENTS) or question.kind not in _OF_A_VALUE:
        return ""
    steps = story.history.steps.get(question.topic, [])
    if reply.answer == UNKNOWN or not steps:
        return "The reader found nothing that settles this, and may have missed it."
    if all(step.kind is Kind.LABEL for step in steps) and any(
        isinstance(event, See) and event.inside and event.thing == question.thing for event in story.events
    ):
        return "Someone looked inside, and the reader did not find out what they saw."
    truth = next((step for step in reversed(steps) if step.changed), None)
    of_contents = question.attribute == CONTENTS and question.holders
    if of_contents and truth and truth.value == reply.answer and _is_only_presumed(question, story):
        return f"The reader did not find how {question.holders[-1]} would know what is inside."
    return ""


def _is_only_presumed(question: Question, story: FilteredStory) -> bool:
    """Is the believer never said to have been on the scene, or to have seen or heard of the contents?"""
    believer, steps = question.holders[-1], story.history.steps[question.topic]
    return all(
        step.audience.access(believer) not in (Access.CERTAIN, Access.PRESENT)
        for step in steps
        if step.kind is not Kind.LABEL
    )


def with_gaps(reply: Reply, question: Question, story: FilteredStory) -> Reply:
    """Doubt a reply from a story that was read, where the reading itself may be what falls short."""
    confident = max(reply.probabilities.values()) >= CONFIDENT
    gap = _gap(reply, question, story) if confident and story.events[0].text else ""
    return (
        doubted(replace(reply, explanation=f"{reply.explanation}\n{gap}"), TRUSTED_IF_UNREAD)
        if gap
        else reply
    )


def with_unread(reply: Reply, question: Question, unread: Sequence[str], *, advise_neural: bool) -> Reply:
    """Flag what the offline reader left out, and doubt the reply if that may name something asked about."""
    if not unread:
        return reply
    names = [*question.holders, question.thing or "", reply.answer]
    named = {word for name in names for word in _terms(name)} | set(map(term, _PRONOUNS))
    to_everyone = question.kind.startswith("who_")
    bearing = any(to_everyone or named.intersection(_terms(sentence)) for sentence in unread)
    reply = doubted(reply, TRUSTED_IF_UNREAD if bearing else 1.0, unread, each_own=to_everyone)
    if not (bearing and advise_neural):
        return reply
    advice = (
        'Reword what was not read, or use the neural reader: Tracker(reader="neural") or --reader neural.'
    )
    return replace(reply, explanation=f"{reply.explanation}\n{advice}")

"""Whether a clause that was read may still have told something that its events leave out."""

import re

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import FORMS, adjectives, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, heads


def _is_in_play(context: Context, phrase: Phrase) -> bool:
    """Does the phrase name, even in part, a label or a thing that has a place, holds one or has a value?"""
    cast = context.cast
    words = re.findall(r"\w+", phrase.quote.lower()) if phrase.quote else phrase.spelled
    things = [*(phrase.referents or ()), context.known(phrase), *map(cast.things.get, words)]
    tracked = any(t in cast.place_of or t in cast.values or t in cast.holders - cast.rooms for t in things)
    return (tracked and not context.is_people(phrase)) or phrase.head in nouns.LABELS


def _only_describes(context: Context, clause: Clause) -> bool:
    """It brings in a thing, reminds us of a place, or says of someone what cannot bear on what they know."""
    if clause.verb == "have" or "existential" in clause.marks or not context.has_people(clause):
        return not (clause.said | heads(clause.subjects)) & (
            adjectives.HINDERING | nouns.OPENINGS | nouns.HINDRANCES
        )
    return heads(clause.objects) <= adjectives.HARMLESS | adjectives.ABSENT | nouns.ROLES


def _changes_nothing(context: Context, clause: Clause) -> bool:
    """Is it known that a clause which gave no event has nothing to tell?"""
    verb, people = clause.verb, context.has_people(clause)
    inner = [phrase for part in clause.content for phrase in part.phrases]
    touches = any(_is_in_play(context, phrase) for phrase in (*clause.phrases, *inner))
    if not (touches or people):
        return not heads(clause.phrases) & nouns.SURROUNDINGS
    if (clause.modal and not clause.negated) or verb in verbs.INTEND | verbs.DISLIKE | {"wonder"}:
        return True
    if clause.is_stative or verb in verbs.HOLD - verbs.PUT | {"feel"}:
        return _only_describes(context, clause)
    if clause.negated:  # what is not done changes nothing, but what is not sensed or understood may
        return verb not in verbs.SENSE - {"touch"} | verbs.KNOW or not clause.objects
    if touches:
        return people and not clause.content and verb in verbs.HANDLE
    return verb in verbs.FORGETTABLE and not (verb in verbs.SENSE and clause.objects)


def _leaves_out(context: Context, clause: Clause, events: list[ev.Event]) -> bool:
    """Did a clause that gave events have a phrase to spare, or tell of a hindrance to seeing?"""
    if any(isinstance(event, ev.Change) and event.value in adjectives.HINDERING for event in events):
        return True
    if any(
        isinstance(event, ev.Place) and event.thing.endswith("ed") and event.thing in FORMS
        for event in events
    ):
        return True  # a verb was taken for a thing
    quotes = any(phrase.quote and not phrase.referents for phrase in clause.phrases)
    if quotes and not any(
        isinstance(event, ev.Label | ev.Tell | ev.Mention | ev.Change | ev.Believe) for event in events
    ):
        return True
    spare = [(word, phrase) for word, phrase in clause.places if phrase.referents is None and phrase.words]
    if any(isinstance(event, ev.Label) for event in events):  # "in Korean"
        return any(
            (word == "in" and phrase.is_name) or phrase.head in nouns.SCRIPTS for word, phrase in spare
        )
    moved = any(isinstance(event, ev.Place) and event.by for event in events)
    onlookers = (phrase.owner or phrase for word, phrase in spare if word != "for" and phrase.head != "back")
    return moved and any(phrase.is_name and context.cast.find_person(phrase.text) for phrase in onlookers)


def _drops_a_move(context: Context, clause: Clause) -> bool:
    """Was something said to go to a container, and none of the clause's places taken in?"""
    if clause.negated or clause.modal or clause.verb in verbs.INTEND:
        return False
    goals = heads(clause.after({"to", "into"})) if clause.verb in verbs.PUT - verbs.GO | {"move"} else set()
    unused = goals & nouns.CONTAINERS and not any(phrase.referents for _, phrase in clause.places)
    return bool(unused) or any(_drops_a_move(context, purpose) for purpose in clause.purposes)


def is_doubtful(context: Context, clause: Clause, events: list[ev.Event]) -> bool:
    """Should the sentence be listed as unread, given the events that this clause gave?"""
    if (clause.places or clause.purposes) and _drops_a_move(context, clause):
        return True
    return _leaves_out(context, clause, events) if events else not _changes_nothing(context, clause)

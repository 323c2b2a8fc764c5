"""Whether a clause that was read may still have told something that its events leave out."""

import re

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import FORMS, adjectives, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.roster import head_of
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, heads

_MOVES = verbs.PUT - verbs.GO | {"move"}
_PLAIN = ev.Enter | ev.Leave | ev.Feel  # one of these tells all of its clause


def _is_in_play(context: Context, phrase: Phrase) -> bool:
    """Does the phrase name, even in part, a label or a thing that has a place, holds one or has a value?"""
    cast = context.cast
    words = re.findall(r"\w+", phrase.quote.lower()) if phrase.quote else phrase.spelled
    things = [*(phrase.referents or ()), context.known(phrase), *map(cast.things.get, words)]
    holds = any(thing in cast.holders and thing not in cast.rooms for thing in things)
    tracked = holds or any(thing in cast.place_of or thing in cast.values for thing in things)
    return (tracked and not context.is_people(phrase)) or phrase.head in nouns.LABELS


def _names_someone(context: Context, phrase: Phrase) -> bool:
    named = phrase.owner or phrase
    return named.is_name and context.cast.find_person(named.text) is not None


def _only_describes(context: Context, clause: Clause) -> bool:
    """It brings in a thing, reminds us of a place, or says of someone what cannot bear on what they know."""
    if (clause.said | heads(clause.subjects)) & (adjectives.HINDERING | nouns.OPENINGS | nouns.HINDRANCES):
        return False
    of_someone = context.has_people(clause) and clause.verb != "have" and "existential" not in clause.marks
    return not of_someone or heads(clause.objects) <= adjectives.HARMLESS | adjectives.ABSENT | nouns.ROLES


def _tampers_with_label(context: Context, clause: Clause) -> bool:
    """Is anything done to a label that has been told, or to the container that it would mislead about?"""
    cast = context.cast
    if (
        not cast.labelled
        or clause.said & adjectives.WRONG
        or clause.verb in verbs.INSCRIBE | {"have", "bear"}
    ):
        return False
    examines = clause.verb in verbs.HANDLE - {"empty"} and context.has_people(clause) and not clause.negated
    used = {name for p in clause.phrases for name in p.referents or [context.known(p) or ""]}
    examined = examines and ("it" in heads(clause.objects) or bool(used & cast.labelled))
    return examined or bool(heads(clause.phrases) & nouns.LABELS - {"lid"})


def _may_reveal(context: Context, clause: Clause) -> bool:
    """Where there is something to find out, could this clause be how someone does, or is misled?"""
    verb = clause.verb
    if "it" in heads(clause.subjects):  # "it rattles"
        return not (clause.is_stative or verb in verbs.HOLD | {"rain"})
    if verb == "pretend" or (
        verb in verbs.KNOW | verbs.THINK and any(map(context.has_people, clause.content))
    ):
        return True
    in_passing = verb == "see" and not clause.places and all(p.determiner == "a" for p in clause.objects)
    takes_in = verb in verbs.TAKE_IN and context.has_people(clause) and not in_passing
    return takes_in and bool(context.named_things(clause.phrases[1:]))


def _changes_nothing(context: Context, clause: Clause) -> bool:
    """Is it known that a clause which gave no event has nothing to tell?"""
    verb, people = clause.verb, context.has_people(clause)
    inner = [phrase for part in clause.content for phrase in part.phrases]
    touches = any(_is_in_play(context, phrase) for phrase in (*clause.phrases, *inner))
    if (context.cast.former or context.cast.labelled) and not clause.negated and _may_reveal(context, clause):
        return False
    if not (touches or people):  # it may still tell of the light, or of what reached someone
        reaches = any(_names_someone(context, p) for p in clause.phrases)
        return not (reaches or heads(clause.phrases) & nouns.SURROUNDINGS)
    if clause.negated and any(aim.verb in verbs.SEE | verbs.HEAR for aim in clause.purposes):
        return False
    if (clause.modal and not clause.negated) or verb in verbs.INTEND | verbs.DISLIKE | {"wonder"}:
        return True
    if clause.is_stative or verb in verbs.HOLD - verbs.PUT | {"feel"}:
        return _only_describes(context, clause)
    if clause.negated:  # what is not done changes nothing, but what is not sensed or understood may
        unseen = touches and verb in verbs.SEE - {"find"} and "perfect" not in clause.marks
        return not (clause.objects and (unseen or verb in verbs.SENSE - {"touch"} | verbs.KNOW))
    if touches:
        return people and not clause.content and verb in verbs.HANDLE
    return verb in verbs.FORGETTABLE and not (verb in verbs.SENSE and clause.objects)


def _is_suspect(context: Context, clause: Clause, event: ev.Event) -> bool:
    """Does an event rest on a guess, leave a phrase of its clause unused, or bear on what can be seen?"""
    cast, given = context.cast, context.sentence.given
    spare = [(word, phrase) for word, phrase in clause.places if phrase.referents is None and phrase.words]
    of_label = "it" in heads(clause.subjects) and any(isinstance(other, ev.Label) for other in given)
    match event:
        case ev.Container():  # "the label says tea, but it is covered"
            return of_label
        case ev.See(thing=str(thing), inside=True):
            return bool(cast.former) and not (thing in cast.holders or head_of(thing) in nouns.PLACES)
        case ev.Tell(listeners=()):  # "Ann confesses", but to whom?
            worded = clause.content or clause.objects or clause.places or clause.purposes
            return bool(cast.away and not worded) or (clause.verb in verbs.REMOTE and bool(clause.purposes))
        case ev.Change(thing, value):
            return (
                of_label
                or "too" in clause.marks
                or value in adjectives.HINDERING
                or cast.place_of.get(thing) in cast.labelled
            )
        case ev.Label(says=says):  # a whole message, or "in Korean"
            return " is " in says or any(
                (word == "in" and p.is_name) or p.head in nouns.SCRIPTS for word, p in spare
            )
        case ev.Place(place=place) if place in nouns.DATES:
            return True
        case ev.Place(thing, by=by) if by:
            definite = head_of(thing) in heads(p for p in clause.objects if p.determiner == "the")
            owner_away = any(owner in cast.away for owner, _ in cast.left_in)  # it may be theirs, renamed
            strange = head_of(thing) in nouns.KINDS or (
                owner_away and len(cast.place_of) > 1 and not cast.former and not cast.is_person(event.place)
            )
            vague = definite and strange and thing not in cast.former and not cast.is_container(thing)
            onlookers = (phrase for word, phrase in spare if word != "for" and phrase.head != "back")
            lifeless = by in cast.place_of and thing not in cast.former  # "the photo catches her eye"
            return (
                lifeless or (vague and bool(cast.away)) or any(_names_someone(context, p) for p in onlookers)
            )
        case ev.Place(thing):  # a part of a thing, a quotation or a verb was taken for a thing
            part = any(p.owner and p.owner.words and context.is_placed(p.owner) for p in clause.subjects)
            quoted = any(phrase.quote and phrase.quote.lower() == thing for phrase in clause.phrases)
            return part or quoted or event.place in nouns.PARTS or (thing.endswith("ed") and thing in FORMS)
    return False


def _drops_a_move(clause: Clause) -> bool:
    """Was something said to go to a container, and none of the clause's places taken in?"""
    if clause.negated or clause.modal or clause.verb in verbs.INTEND:
        return False
    goals = heads(clause.after({"to", "into"})) if clause.verb in _MOVES else set()
    unused = goals & nouns.CONTAINERS and not any(phrase.referents for _, phrase in clause.places)
    return bool(unused) or any(map(_drops_a_move, clause.purposes))


def _drops_a_finding(context: Context, clause: Clause) -> bool:
    """Does an infinitive that gave no event tell what a container holds, or is to hold?"""
    telling = (
        aim for aim in clause.purposes if aim.verb in verbs.HOLD | {"reveal", "find", "discover", "show"}
    )
    unused = any(aim.content or any(p.words and not p.referents for p in aim.objects) for aim in telling)
    return unused and any(
        context.cast.is_container(name) for p in clause.objects for name in p.referents or ()
    )


def _drops_a_person(context: Context, clause: Clause, events: list[ev.Event]) -> bool:
    """Once there is something to learn, is someone met, helped or reached with no event to show for it?"""
    if not (context.cast.former or context.cast.labelled) or clause.negated or clause.modal:
        return False
    if clause.verb in verbs.UNTELLING:
        return False
    reached = [p for part in (clause, *clause.purposes) for p in part.objects + part.after({"with", "to"})]
    reached = [phrase for phrase in reached if phrase.determiner != "the" or phrase.head in nouns.ROLES]
    if not reached:
        return False
    names = {name for phrase in reached for name in phrase.referents or ()}
    names |= {context.cast.find_person(phrase.text) or "" for phrase in reached if phrase.is_name}
    involved = {name for event in events for name in (*event.people(), getattr(event, "place", ""))}
    return any(map(context.cast.is_person, names - involved)) and not any(map(_is_of_seeing, events))


def _is_of_seeing(event: ev.Event) -> bool:
    return isinstance(event, ev.Watch | ev.See | ev.Spot) or (isinstance(event, ev.Witness) and event.saw > 0)


def may_have_missed(events: list[ev.Event], person: str, since: int) -> bool:
    """Does another move a thing after event `since`, with no word on whether `person` was still there?"""
    if any(
        isinstance(e, ev.Enter | ev.Leave | ev.Attend | ev.Watch) and e.agent == person
        for e in events[since:]
    ):
        return False
    placed = {event.thing for event in events[:since] if isinstance(event, ev.Place)}
    moves = [e for e in events[since:] if isinstance(e, ev.Place) and e.thing in placed and not e.secretly]
    told = any(isinstance(event, ev.Witness) and event.agent == person for event in events[since:])
    return not told and any(move.by and person not in move.people() for move in moves)


def is_doubtful(context: Context, clause: Clause, events: list[ev.Event]) -> bool:
    """Should the sentence be listed as unread, given the events that this clause gave?"""
    if len(events) == 1 and isinstance(events[0], _PLAIN) and not clause.purposes:
        return False
    if (clause.purposes and _drops_a_finding(context, clause)) or _drops_a_person(context, clause, events):
        return True
    if not events:
        unexplained = _drops_a_move(clause) or _tampers_with_label(context, clause)
        sensed = (isinstance(event, ev.Tell) or _is_of_seeing(event) for event in context.sentence.given)
        unexplained |= "but" in clause.marks and not clause.negated and any(sensed)  # it may undo the seeing
        return unexplained or not _changes_nothing(context, clause)
    worded = any(isinstance(e, ev.Label | ev.Tell | ev.Mention | ev.Change | ev.Believe) for e in events)
    unused_quote = not worded and any(phrase.quote and not phrase.referents for phrase in clause.phrases)
    return unused_quote or _drops_a_move(clause) or any(_is_suspect(context, clause, e) for e in events)

"""Clauses in which things are put, taken and given."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import FORMS, adjectives, grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.frames.destinations import Goal, destination, final_place
from bayestom.beliefs.reading.meaning.moves import actors_and_things, put, set_the_scene
from bayestom.beliefs.reading.meaning.roster import head_of
from bayestom.beliefs.reading.meaning.witnessing import find_inside
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError, first


def figure_of_speech(context: Context, clause: Clause) -> bool:
    """Nothing is moved in "gets cold", "takes a walk" or "gives a smile"."""
    if not clause.objects:
        return False
    last = clause.objects[-1]
    if clause.verb == "get":
        return clause.objects[0].bare and clause.objects[0].head in adjectives.ANY | {"late", "wet"}
    if last.determiner in ("a", "an") and last.head in nouns.OUTINGS:
        return context.each(context.agents(clause), ev.Leave)
    return last.determiner in ("a", "an") and last.head in nouns.GESTURES


def _is_move(context: Context, clause: Clause) -> bool:
    """A verb that is not one of moving still moves its object "into" something, or to a container."""
    verb, people = clause.verb, context.has_people(clause)
    moved = clause.subjects if clause.passive else clause.objects
    if not moved:
        return not people and verb in verbs.GO | verbs.PUT
    if verb in verbs.PUT | verbs.TAKE | verbs.GIVE | verbs.CONSUME:
        holds = clause.objects and not people and verb in verbs.HOLD and not clause.subjects[0].bare
        return not holds or bool(clause.after(grammar.TOWARDS | grammar.COVERED))
    if (verb in FORMS and verb not in verbs.GO - {"make"}) or moved[0].bare or context.is_people(moved[0]):
        return False
    goals = [(word, phrase) for word, phrase in clause.places if word in grammar.PLACING and not phrase.bare]
    containers = [word for word, phrase in goals if phrase.head in nouns.CONTAINERS]
    transferred = "to" in containers or bool(containers and clause.after(grammar.FROM))
    if any(word in ("into", "onto") for word, _ in goals) or (transferred and context.is_placed(moved[0])):
        return True
    at_stake = context.is_placed(moved[0]) or (people and not context.cast.place_of)
    likely = at_stake and any(p.head in nouns.CONTAINERS | nouns.FURNITURE for _, p in goals)
    context.sentence.doubtful |= likely  # "zorbles it under the bed" is taken as a move, and flagged
    return likely


def handle(context: Context, clause: Clause) -> bool:
    """A thing is moved, or moves."""
    if not _is_move(context, clause):
        return False
    agents, phrases = actors_and_things(context, clause)
    if len(phrases) > 1 and phrases[0].pronoun == "self" and not clause.places:  # "pours himself a glass"
        return True
    given = len(phrases) > 1 and clause.verb in verbs.GIVE and context.is_people(phrases[0])
    receiver, phrases = phrases[0] if given else None, [p for p in phrases[given:] if p.pronoun != "self"]
    if phrases[1:] and phrases[0].pronoun in ("it", "they"):  # "wheels it round", "sets it upright"
        phrases = [phrase for phrase in phrases if not phrase.bare]
    if phrases[1:] and phrases[-1].quote and clause.places:  # "in the folder 'Inbox'"
        clause.places[-1] = clause.places[-1][0], phrases.pop()
    if not phrases:
        raise UnclearError
    moved = phrases[0]
    if moved.pronoun == "everyone" and not clause.marks & grammar.PARTICLES:  # "the others"
        phrases = [Phrase(pronoun="they" if len(context.cast.last_moved) > 1 else "it")]
    concrete = context.is_placed(moved) or (not moved.bare and clause.after(grammar.WITHIN))
    if (moved.is_abstract or moved.head in nouns.BODY) and not concrete:
        return not clause.places
    aimless = moved.pronoun == "everything" and not clause.after(grammar.PLACING)
    if aimless or phrases[-1].quote or any(context.is_people(p) or p.head == "news" for p in phrases):
        raise UnclearError
    a_label = moved.head in nouns.LABELS - {"picture"} or (clause.passive and moved.head in nouns.NOTICES)
    if a_label and not (clause.after(grammar.WITHIN) or context.is_placed(moved)):
        context.cast.mention(context.place(first(clause.after(grammar.UPON | grammar.TOWARDS))))
    else:
        _move(context, clause, agents, phrases, receiver)
    return True


def _things_moved(context: Context, clause: Clause, phrases: list[Phrase]) -> list[str]:
    """In "puts the pen in her bag and hangs it on the door", it is the bag that is hung."""
    last = context.just_now
    hung = clause.verb in ("leave", "hang") and phrases[0].pronoun == "it" and clause.after(grammar.UPON)
    bag = isinstance(last, ev.Place) and last.by and not last.exposed and last.place
    if hung and bag and not context.cast.is_person(bag):
        phrases[0].referents = [bag]
    return context.things(phrases)


def _sources(clause: Clause, goal: Goal | None) -> list[Phrase]:
    """Where it came from: after "from", or as in "moves the ball in the box to the bag"."""
    end = clause.places.index(goal) if goal and goal[0] in grammar.TOWARDS else 0
    passed = [p for word, p in clause.places[clause.fronted : end] if word in grammar.LOCATING - {"at"}]
    return clause.after(grammar.FROM) + passed


def _move(
    context: Context, clause: Clause, agents: list[str], phrases: list[Phrase], receiver: Phrase | None
) -> None:
    cast, things, goal = context.cast, _things_moved(context, clause, phrases), destination(context, clause)
    sources = _sources(clause, goal)
    set_the_scene(context, clause, agents, goal and goal[1])
    if sources:
        source = context.place(sources[0], things)
        context.each([thing for thing in things if thing not in cast.place_of], ev.Place, source)
    elif "out" in clause.marks and isinstance(look := context.last, ev.See) and look.inside and look.thing:
        for thing in [t for t in things if t not in cast.place_of and t != look.thing]:  # "pulls out a sock"
            find_inside(context, thing, look.thing)
    for thing, phrase in zip(things, phrases, strict=False):
        context.describe(thing, phrase if cast.is_container(thing) else None)
    place = context.place(receiver) if receiver else final_place(context, clause, things, agents, goal)
    if place is None:
        return
    word, head = (goal[0], goal[1].head) if goal else ("", "")
    exposed = word in grammar.UPON or (word == "to" and head in nouns.FURNITURE)
    exposed |= "openly" in clause.marks and bool(clause.after(grammar.UPON))
    earlier = cast.last_moved
    for thing in things:
        put(context, clause, thing, place, agents, exposed)
    if place in cast.labelled and phrases[0].determiner == "the" and clause.verb in verbs.DISPLACE:
        cast.mention(things[0])  # what is hidden in a package is what "it" means next
    if cast.is_person(place) and things[0] in cast.labelled:
        context.emit(ev.See(place, things[0]))
    news = place not in agents or things[0] in cast.former or not earlier  # picking up a coat is none
    cast.last_moved = things if news else earlier
    if clause.verb in ("leave", "forget") and word == "at" and cast.is_room(place):
        context.each(agents, ev.Leave)
    elif word in grammar.TOWARDS and head_of(place) in nouns.SITES - nouns.CLOSETS and not context.supposing:
        carriers = [a for a in agents if a in cast.entered or clause.verb in ("carry", "take", "bring")]
        carriers = [] if head_of(things[0]) in nouns.OCCASIONS else carriers
        context.each(carriers, ev.Enter, place, already=True)

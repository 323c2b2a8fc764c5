"""Clauses in which people come and go."""

from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import FORMS, grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.frames.journeys import Journey, enter
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, heads


def _unescorted(context: Context, clause: Clause) -> Clause:
    """Read "sends Nora out" as "Nora goes out"."""
    somewhere = clause.marks & (grammar.OUT | {"in", "inside"}) or clause.after(grammar.TOWARDS | {"out_of"})
    if not (somewhere and clause.objects and all(map(context.is_people, clause.objects))):
        return clause
    context.others(clause.objects, context.agents(clause))
    who_goes = {"send": clause.objects, "follow": clause.subjects}
    going = who_goes.get(clause.verb, clause.subjects + clause.objects)
    return replace(clause, verb="go", subjects=going, objects=[])


def _moves_like_people(context: Context, clause: Clause) -> bool:
    """Subjects that are not known as people count as such if they have no place and come or go on foot."""
    on_foot = clause.verb in verbs.ON_FOOT and not clause.after(grammar.PLACING - {"to", "into"})
    new = all(p.bare or (on_foot and p.words and not context.known(p)) for p in clause.subjects)
    placed = any(map(context.is_placed, clause.subjects))
    return not placed and (new or clause.verb in ("enter", "exit", "leave"))


def _is_journey(context: Context, clause: Clause) -> bool:
    """Is it people who move, as in "leaves the room", and not a thing, as in "leaves the key in the door"?"""
    verb, people = clause.verb, context.has_people(clause)
    if verb not in FORMS:
        rooms = any(map(context.is_room, clause.after({"into", "out_of", "from", "to"})))
        return not clause.objects and (rooms or (people and bool(clause.marks & {"off", "outside", "back"})))
    if verb not in verbs.GO or not (people or _moves_like_people(context, clause)):
        return False
    if not clause.objects:
        return True
    goal = clause.objects[0]
    if verb in verbs.LEAVE:
        placed = clause.after(grammar.PLACING) or clause.marks & {"behind", "there"} or clause.objects[1:]
        a_thing = placed or goal.head == "ajar" or context.is_placed(goal) or goal.owner
        it = goal.pronoun == "it" and verb != "leave"
        a_place = it or context.is_people(goal) or context.is_room(goal)
        message = verb == "leave" and clause.objects[-1].head in nouns.CHANNELS - {"chat", "slack"}
        return not message and (a_place or not a_thing)
    if verb in verbs.ENTER:
        return context.is_room(goal) if verb == "return" else not (verb == "reach" and clause.after({"for"}))
    return verb in ("go", "head", "run") and goal.head.endswith("ing")


def _goals(context: Context, clause: Clause) -> list[tuple[str, Phrase]]:
    """The places gone to, those after "to" and "into" first."""
    found = []
    for word, phrase in clause.places[clause.fronted :]:
        heads_for = word == "for" and clause.verb in verbs.HEAD_FOR
        if heads_for and (context.is_room(phrase) or context.is_holder(phrase)):
            found.append(("to", phrase))
        elif word in grammar.TOWARDS | {"in", "inside", "at"} and phrase.head not in nouns.MANNERS:
            found.append((word, phrase))
    return sorted(found, key=lambda goal: goal[0] not in grammar.TOWARDS)


def _sources(journey: Journey) -> list[Phrase]:
    """The places left. "Comes back from school" leaves none that matters."""
    clause = journey.clause
    if not clause.places:
        return []
    arriving = (clause.verb in verbs.ENTER or journey.returns) and "out" not in clause.marks
    words = (grammar.FROM | {"out", "outside"}) - ({"from"} if arriving else set())
    found = (phrase for word, phrase in clause.places[clause.fronted :] if word in words)
    return [p for p in found if p.head not in nouns.FURNITURE - {"door"} and not journey.context.is_people(p)]


def _turn(context: Context, clause: Clause, agents: list[str]) -> bool:
    """To turn round is to stop attending, or to start again."""
    turns = [e for e in context.events[-50:] if isinstance(e, ev.Attend) and e.agent in agents]
    was_distracted = bool(turns) and not turns[-1].attending
    attending = "back" in clause.marks or ("away" not in clause.marks and was_distracted)
    return context.each(agents, ev.Attend, attending)


def travel(context: Context, clause: Clause) -> bool:
    """Someone leaves, arrives or goes somewhere."""
    clause = _unescorted(context, clause) if clause.verb in verbs.ESCORT else clause
    adverbial = [p for p in clause.objects if p.bare and ("home" in clause.marks or p.head in nouns.MOODS)]
    manner = adverbial + [phrase for phrase in clause.objects if phrase.head == "way"]
    clause = replace(clause, objects=[p for p in clause.objects if p not in manner]) if manner else clause
    if clause.passive or not _is_journey(context, clause):
        return False
    journey, verb, cast = Journey(context, clause), clause.verb, context.cast
    agents, objects, sources = journey.agents, clause.objects, _sources(journey)
    if journey.is_stealthy_return() or (verb in verbs.ENTER and clause.after({"unknown_to"}) and cast.former):
        return context.each(agents, ev.Watch)
    if verb in verbs.LEAVE:
        context.each(context.others(objects, agents), ev.Attend)
        rooms = [p for p in objects + sources if not context.is_people(p) and p.head not in nouns.FURNITURE]
        return journey.depart(context.room(rooms[0]) if rooms else None)
    if objects and verb in verbs.ENTER:
        room = cast.recent_thing(cast.is_room) if objects[0].pronoun == "it" else None
        back = journey.returns
        return enter(context, agents, room, back=back) if room else journey.arrive("into", objects[0])
    if verb == "turn" and "up" not in clause.marks:
        return _turn(context, clause, agents)
    if goals := _goals(context, clause):
        if sources and context.is_room(sources[0]):
            context.each(agents, ev.Leave, context.room(sources[0]))
        outing = clause.marks & grammar.OUT and not context.is_room(goals[0][1])
        return journey.depart() if outing else journey.arrive(*goals[0])
    if sources:
        return journey.depart(None if "door" in heads(sources[:1]) else context.room(sources[0]))
    return journey.without_a_place()

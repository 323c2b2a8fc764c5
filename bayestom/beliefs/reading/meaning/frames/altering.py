"""Clauses in which things are swapped, filled, opened or changed."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, synonyms, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.frames.searching import sought
from bayestom.beliefs.reading.meaning.moves import actors_and_things, change, fill, label_by_name, put
from bayestom.beliefs.reading.meaning.narrative import ELSEWHERE, GONE
from bayestom.beliefs.reading.syntax.clauses import Clause, UnclearError, heads


def empty(context: Context, clause: Clause) -> bool:
    """All that is in a container is taken out."""
    contents = "contents" in heads(clause.objects[:1]) and clause.verb not in verbs.SWAP
    if not (contents or (clause.verb == "empty" and clause.objects)):
        return False
    emptied = clause.objects[0].of if contents else clause.objects[0]
    if emptied and emptied.pronoun == "they" and context.cast.last_moved:
        return False
    agents, container, goals = context.agents(clause), context.place(emptied), clause.after(grammar.PLACING)
    if container not in context.cast.holders:
        label_by_name(context, container)
    if isinstance(label := context.just_now, ev.Label) and not context.cast.held_in(container):
        context.emit(ev.Place(label.says, container))  # it held what it is named for
    held = context.cast.held_in(container)
    for thing in held:
        put(context, clause, thing, context.place(goals[0], [container]) if goals else ELSEWHERE, agents)
    return bool(held or not goals)


def fill_up(context: Context, clause: Clause) -> bool:
    packs = (
        clause.verb == "pack" and heads(clause.objects) <= nouns.CONTAINERS | {"it"} and context.cast.labelled
    )
    if (packs or clause.verb == "fill") and len(clause.objects) == 1 and not clause.places:  # tells who did
        agents, container = context.agents(clause), context.place(clause.objects[0])
        return context.each(context.cast.held_in(container), ev.Place, container, agents[0], secretly=True)
    if not (clause.after({"with"}) and (clause.objects or clause.passive)):
        return False
    agents, phrases = actors_and_things(context, clause)
    fill(context, clause, phrases[0], clause.after({"with"}), agents)
    return True


def swap_pair(context: Context, clause: Clause) -> bool:
    """In "swaps them" and "swaps the two things", the last two that were placed change places."""
    cast, phrases = context.cast, clause.subjects if clause.passive else clause.objects
    pair = [thing for thing in cast.recent_things if thing in cast.place_of and thing not in cast.holders][:2]
    vague = len(phrases) == 1 and not nouns.PAIRS.isdisjoint([phrases[0].head, *phrases[0].spelled])
    if not vague or len(pair) < 2 or clause.after(grammar.PLACING | {"with", "for"}):
        return False
    agents, places = actors_and_things(context, clause)[0], [cast.place_of[thing] for thing in pair]
    for thing, place in zip(pair, reversed(places), strict=True):
        put(context, clause, thing, place, agents)
    return True


def swap(context: Context, clause: Clause) -> bool:
    """One thing is exchanged for another."""
    cast, others = context.cast, clause.after({"with", "for"})
    if not (len(clause.objects) == 2 or (others and (clause.objects or clause.passive))):
        return False
    agents, (outgoing, *rest) = actors_and_things(context, clause)
    whole = outgoing.head == "contents"
    olds = cast.held_in(context.place(outgoing.of)) if whole else context.things([outgoing])
    if not (olds and (others or rest)):
        raise UnclearError
    new, where = context.things((others or rest)[:1])[0], clause.after(grammar.WITHIN | grammar.UPON)
    here = context.place(where[0], [*olds, new]) if where else cast.place_of.get(olds[0])
    if here in (ELSEWHERE, GONE, *agents):  # it has just been taken out
        here = cast.former.get(olds[0], here)
    here = here or cast.recent_thing(cast.labelled.__contains__)
    if here is None:
        raise UnclearError
    there = ELSEWHERE if clause.verb == "replace" else cast.place_of.get(new, ELSEWHERE)
    for old in olds:
        put(context, clause, old, there, agents)
    put(context, clause, new, here, agents)
    return True


def _acts_on_a_thing(context: Context, clause: Clause) -> bool:
    moves = clause.verb in verbs.PUT | verbs.GIVE and clause.after(grammar.PLACING)  # "locks it in the safe"
    return not moves and bool(clause.objects or not context.has_people(clause))


def switch(context: Context, clause: Clause) -> bool:
    """Something is turned on or off."""
    setting = (clause.marks | {word for word, _ in clause.places}) & {"on", "off"}
    if setting and not clause.objects:
        clause.objects, clause.places = clause.after(setting), []
    if not setting or (not clause.objects and context.has_people(clause)):
        return False
    agents, phrases = actors_and_things(context, clause)
    state = "on" if "on" in clause.marks else min(setting)
    return change(context, clause, context.things(phrases[:1])[0], state, agents)


def open_or_close(context: Context, clause: Clause) -> bool:
    """To open a container is to look inside it. A door only changes its state."""
    cast, left_so = context.cast, clause.verb in ("leave", "keep")
    told_state = heads(clause.objects[1:]) & {"open", "closed", "shut"}
    if not (told_state if left_so else _acts_on_a_thing(context, clause)):
        return False
    agents, phrases = actors_and_things(context, clause)
    state = "open" if clause.verb in verbs.OPEN or "open" in heads(phrases[1:]) else "closed"
    thing = context.place(None if phrases[0].head == "lid" else phrases[0])
    if not (cast.is_container(thing) or thing in cast.holders or thing in nouns.CLOSETS):
        return change(context, clause, thing, state, agents)
    if state == "closed" or left_so:
        context.sentence.closed = thing if agents else ""
        return context.each([thing], ev.Container, state)
    for wanted in [t for t in sought(context, clause) if t in cast.place_of][:1]:
        context.each(agents, ev.Search, thing, wanted)
    agents = agents + context.others(clause.after({"in_front_of", "with", "for"}), agents)
    return context.each(agents, ev.See, thing, inside=True, secretly=context.is_secret(clause))


def alter(context: Context, clause: Clause) -> bool:
    """Something is broken, locked or changed in another way."""
    if not _acts_on_a_thing(context, clause):
        return False
    verb, (agents, phrases) = clause.verb, actors_and_things(context, clause)
    thing = context.place(phrases[0]) if verb == "lock" else context.things(phrases[:1])[0]
    return change(context, clause, thing, synonyms("results").get(verb, verb.rstrip("e") + "ed"), agents)

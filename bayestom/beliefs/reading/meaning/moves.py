"""A thing's move to a place as an event: who made it, who saw it, and what it continues."""

from dataclasses import replace
from itertools import pairwise

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, singular, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.narrative import ELSEWHERE
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError


def set_the_scene(context: Context, clause: Clause, agents: list[str], used: Phrase | None = None) -> None:
    """Put Eva in the study for "In the study, Eva ..."."""
    for at, (word, phrase) in enumerate(clause.places):
        within = word in ("in", "at", "inside") and phrase is not used and phrase.head not in nouns.CONTAINERS
        if within and context.is_room(phrase) and not (phrase.head in ("work", "school") and clause.objects):
            room = context.room(phrase)
            if room not in context.cast.holders or at < clause.fronted:
                context.each(agents, ev.Enter, room, already=phrase.head not in nouns.OCCASIONS)


def _named_for(container: str) -> str:
    """The "crayons" of "crayon box" and of "box of crayons"."""
    kind, _, said = container.partition(" of ")
    if kind.rpartition(" ")[2] not in nouns.PACKAGING:
        return ""
    words = ["", *kind.split()[:-1]]
    for before, word in pairwise(words if not said else []):
        if word in nouns.PRODUCTS:
            said = f"{before} {word}" if before in nouns.FLAVOURS else word
    return said + "s" * (said + "s" in nouns.SOLD_BY_THE_PACK)


def label_by_name(context: Context, container: str, found: str = "") -> None:
    """A box that is named for one thing is as good as labelled, unless that is what is `found` in it."""
    cast, said = context.cast, _named_for(container)
    if said and not (context.supposing or found in cast.place_of or container in cast.labelled):
        context.each([] if said.rstrip("s") in found else [container], ev.Label, cast.thing(said))


def _unpack(context: Context, clause: Clause) -> None:
    """What is eaten, replaced or taken out was in the package that is named for it."""
    cast, taken = context.cast, {singular(p.head) for p in clause.objects or clause.subjects if not p.of}
    sources = [
        context.known(p) or p.text.lower() for p in clause.after(grammar.FROM | grammar.WITHIN) if p.words
    ]
    for container in dict.fromkeys([*cast.recent_things, *sources]):
        said = _named_for(container)
        if singular(said) in taken and said not in cast.place_of and not cast.held_in(container):
            label_by_name(context, cast.thing(container))
            context.emit(ev.Place(cast.thing(said), container))


def actors_and_things(context: Context, clause: Clause) -> tuple[list[str], list[Phrase]]:
    """Who does it, and to what, whether the clause is active or passive."""
    if clause.verb in verbs.EMPTYING or "out" in clause.marks or clause.after({"out_of"}):
        _unpack(context, clause)
    if not clause.passive:
        by_itself = not clause.objects or clause.subjects[0].head in nouns.FORCES | nouns.ROOMS
        return [] if by_itself else context.agents(clause), clause.objects or clause.subjects
    if clause.verb in verbs.GIVE and clause.objects and context.has_people(clause):  # "Ann is given a ball"
        return context.people(clause.after({"by"}) or clause.subjects), clause.subjects + clause.objects
    by = [phrase for phrase in clause.after({"by"}) if phrase.head not in nouns.FURNITURE | nouns.CONTAINERS]
    clause.places = [place for place in clause.places if place[1] not in by]
    return context.people(by), clause.subjects


def _as_told(context: Context, clause: Clause, thing: str, place: str, agents: list[str]) -> ev.Place:
    """The move with the onlookers and the stealth that its own clause gives it."""
    cast, marks, by = context.cast, clause.marks, agents[0] if agents else None
    backs = [phrase.owner for phrase in clause.after({"behind"}) if phrase.head == "back" and phrase.owner]
    unseen_by = context.others(clause.after({"unknown_to"}) + backs, agents)
    unseen_by += sorted(cast.returned - set(agents)) if clause.pluperfect else []  # before they came back
    company = clause.after({"in_front_of"}) + [phrase for phrase in clause.after({"with"}) if phrase.words]
    seen_by = (*agents[1:], *context.others(company, agents))
    secretly = bool(marks & grammar.SECRETLY) or clause.verb in verbs.STEALTHY
    secretly |= bool(by) and place in cast.labelled and "perfect" in marks  # before anyone came to look
    if by and (thing in cast.place_of or cast.last_speaker):  # the narrator sets the record straight
        says_who = "there" in marks and cast.place_of.get(thing) == place
        secretly |= "actually" in marks or {"however", "perfect"} <= marks or says_who
    return ev.Place(thing, place, by, seen_by, tuple(unseen_by), secretly)


def put(
    context: Context, clause: Clause, thing: str, place: str, agents: list[str], exposed: bool = False
) -> None:
    """Emit one move. Taking a thing up and putting it down are one move."""
    cast = context.cast
    label_by_name(context, place, thing)
    move, last = _as_told(context, clause, thing, place, agents), context.last
    if isinstance(last, ev.Place) and last.thing == thing:
        taken_up = move.by and last.by == move.by and last.place in (move.by, ELSEWHERE)
        if taken_up and (context.just_now or not last.seen_by):
            context.replace_last()
            seen_by, unseen_by = last.seen_by + move.seen_by, last.unseen_by + move.unseen_by
            secretly = move.secretly or last.secretly
            move = replace(move, seen_by=seen_by, unseen_by=unseen_by, secretly=secretly)
        elif not move.by and last.place == ELSEWHERE and not context.supposing:  # now we learn where to
            context.replace_last(told := replace(last, place=place, exposed=exposed))
            cast.place_of[thing] = cast.former.get(thing, place)
            cast.follow(told)
            return
    belied = isinstance(last, ev.Tell) and (last.speaker, last.thing) == (move.by, thing)
    if last and belied and move.secretly and "perfect" in clause.marks:  # the deed came before the words
        context.replace_last()
        context.emit(ev.Place(thing, place, move.by, secretly=True, exposed=exposed))
        context.events.append(last)
        return
    if not move.by and thing in cast.place_of and clause.verb in verbs.REST | verbs.HOLD:
        if cast.place_of[thing] == place and not context.supposing:
            return  # a reminder for the reader shows the characters nothing
        move = replace(move, secretly=not cast.is_person(cast.place_of[thing]) and thing not in cast.holders)
    in_a_room = cast.is_room(place) and not cast.is_container(place) and place not in nouns.CLOSETS
    in_the_open = exposed or in_a_room
    context.emit(replace(move, exposed=True) if in_the_open else move)


def fill(context: Context, clause: Clause, holder: Phrase, contents: list[Phrase], agents: list[str]) -> None:
    """Things are, or are put, in a container."""
    if holder.is_abstract:
        raise UnclearError
    container = context.place(holder)
    context.describe(container, holder)
    inside = [phrase for phrase in contents if phrase.head not in nouns.FEATURES and not phrase.is_none]
    context.sentence.doubtful |= any(phrase.head in nouns.OPENINGS for phrase in contents)
    for thing in context.things(inside):
        put(context, replace(clause, verb=clause.verb if agents else "be"), thing, container, agents)
    context.cast.mention(container)


def change(context: Context, clause: Clause, thing: str, value: str, agents: list[str]) -> bool:
    """Emit a thing's new state, with the stealth that its clause gives it."""
    unseen_by = tuple(context.others(clause.after({"unknown_to"}), agents))
    by, secretly = agents[0] if agents else None, bool(clause.marks & grammar.SECRETLY)
    return context.each([thing], ev.Change, value, by=by, unseen_by=unseen_by, secretly=secretly)

"""Clauses that say how things stand: their places, contents and states."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import adjectives, grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.frames.labels import labelled
from bayestom.beliefs.reading.meaning.moves import fill, label_by_name, put, set_the_scene
from bayestom.beliefs.reading.meaning.narrative import ELSEWHERE
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase


def contain(context: Context, clause: Clause) -> bool:
    """A container or a room holds something."""
    full = clause.verb == "be" and "full" in clause.said
    holds = clause.verb != "be" and clause.objects and not clause.passive and not context.has_people(clause)
    if not (full or holds) or clause.after(grammar.TOWARDS | grammar.COVERED):  # "the dog carries it to ..."
        return False
    contents = clause.after({"of"}) if full else clause.objects
    if contents and all(map(context.is_people, contents)):
        room = context.room(clause.subjects[0])
        return context.each(context.people(contents), ev.Enter, room, already=True)
    fill(context, clause, clause.subjects[0], contents, [])
    return True


def possess(context: Context, clause: Clause) -> bool:
    """Someone has a thing, with them or in some place."""
    if not (clause.objects and context.has_people(clause)) or clause.passive:
        return False
    cast, agents = context.cast, context.agents(clause)
    if any(map(context.is_people, clause.objects)):
        return bool(context.others(clause.objects, agents))
    if all(p.is_abstract or (p.head in nouns.PORTIONS and not p.of) for p in clause.objects):
        return True
    things, where = context.things(clause.objects), clause.after(grammar.LOCATING)
    known = context.supposing or (things[0] in cast.place_of and clause.objects[0].determiner != "a")
    incidental = cast.former and "preterite" in clause.marks  # "had a camera in his room"
    for thing in things if agents and (known or (where and not incidental)) else ():
        put(context, clause, thing, context.place(where[0], things) if where else agents[0], agents)
    return True


def lid(context: Context, clause: Clause) -> bool:
    """A lid is on or off."""
    told = (clause.said | clause.marks) & {"open", "off", "closed", "shut", "on"}
    if clause.subjects[0].head != "lid" or not told or clause.places:
        return False
    is_open = bool(told & {"open", "off"}) != clause.negated
    container = labelled(context, clause.subjects[0])
    return context.each([container], ev.Container, "open" if is_open else "closed")


def thing_state(context: Context, clause: Clause) -> bool:
    """Where a thing is, or what state it is in."""
    if not (clause.is_stative or (clause.passive and clause.verb in verbs.SITUATE | {"make"})):
        return False
    if clause.content:  # "the porch is where the box is"
        if clause.content[0].link == "where":
            clause.content[0].places.append(("in", clause.subjects[0]))
            context.interpret(clause.content[0])
        return clause.content[0].link == "where"
    company = [("with", phrase) for phrase in clause.after({"with"}) if context.is_people(phrase)]
    places = [place for place in clause.places if place[0] in grammar.LOCATING] + company
    where = min(places, key=lambda place: context.is_room(place[1]), default=None)
    listing = "existential" in clause.marks or len(clause.subjects) > 1
    people = [phrase for phrase in clause.subjects if listing and context.is_people(phrase)]
    if people:
        room = context.room(where[1]) if where else None
        context.each(context.people(people), ev.Enter, room, already=True)
    real = (p for p in clause.subjects if not p.is_none and (not p.is_abstract or context.known(p)))
    phrases = [phrase for phrase in real if phrase not in people]
    if not phrases or (phrases[0].pronoun in ("it", "this") and not context.cast.recent_things):
        return True
    recent = list(context.cast.recent_things)
    if _turns_out_to_be(context, clause):
        fill(context, clause, Phrase(), clause.objects, [])
        return True
    lidded = clause.said & (adjectives.SEE_THROUGH | adjectives.PASSING)
    of_holder = lidded and phrases[0].pronoun == "it" and not where
    things = [context.place(phrases[0])] if of_holder else context.things(phrases)
    for thing, phrase in zip(things, phrases, strict=False):
        context.describe(thing, phrase)
        if phrase.determiner in ("a", "an") and not (phrase.of or clause.after({"with"})):
            label_by_name(context, thing)
    if not people and (contents := context.named_things(clause.after({"with"}))):
        fill(context, clause, phrases[0], contents, [])
    in_its_stead = clause.marks & {"instead", "only", "just", "actually"} or clause.link == "but"
    instead = (
        in_its_stead and not context.cast.is_container(things[0]) and things[0] not in context.cast.place_of
    )
    there = "there" in clause.marks and ("existential" not in clause.marks or instead)
    if where or there or "inside" in clause.marks:
        _locate(context, clause, things, *(where or ("in", None)))
    return _show_inside(context, clause, things) or bool(where) or _describe(context, clause, things, recent)


def _turns_out_to_be(context: Context, clause: Clause) -> bool:
    """Of a labelled container whose contents are still untold, "it is really a toy pig" tells them."""
    cast, said = context.cast, clause.objects[0] if clause.objects else Phrase()
    untold = any(not cast.held_in(container) for container in cast.labelled)
    a_thing = said.words and said.head not in adjectives.HARMLESS | nouns.CONTAINERS
    really = clause.subjects[0].pronoun in ("it", "they") and clause.marks & {"really", "actually"}
    return bool(untold and a_thing and really) and not clause.places


def _locate(context: Context, clause: Clause, things: list[str], word: str, phrase: Phrase | None) -> None:
    if phrase is not None and phrase.head in nouns.THE_SCENE and context.room(phrase) is None:
        return
    place = context.place(phrase, things)
    context.describe(place, phrase)
    for other in clause.after({"in"}) if not context.supposing else ():
        if other is not phrase and context.is_room(other) and (room := context.room(other)):
            context.emit(ev.Place(place, room))
    for thing in things:
        put(context, clause, thing, place, [], word in grammar.UPON)
    if context.cast.is_container(things[0]):
        context.cast.mention(things[0])


def _show_inside(context: Context, clause: Clause, things: list[str]) -> bool:
    """Take in whether a container can be seen into, if the clause says."""
    said = clause.said
    materials = clause.after({"of", "from", "out_of"}) if clause.verb == "make" else []
    material = {word for phrase in materials for word in phrase.spelled}
    if (said | material) & adjectives.SEE_THROUGH:
        return context.each(things, ev.Container, "transparent")
    if context.cast.is_container(things[0]) and said & (adjectives.SHUT - {"locked"} | {"open"}):
        return context.each(things, ev.Container, min(said & {"open", "opaque"}, default="closed"))
    return False


def _describe(context: Context, clause: Clause, things: list[str], recent: list[str]) -> bool:
    cast, said = context.cast, clause.objects[0] if clause.objects and clause.objects[0].bare else Phrase()
    missed = things[0] in cast.place_of and not context.supposing
    if "empty" in clause.said or (missed and clause.said & adjectives.ABSENT):
        return True
    if clause.subjects[0].pronoun and said.is_name and context.is_people(said):
        return clause.subjects[0].pronoun == "this" and bool(context.people([said]))  # and not "it was Ann"
    renamed = (
        clause.subjects[0].pronoun == "it" and clause.objects and clause.objects[0].determiner in ("a", "an")
    )
    if renamed and things[0] not in cast.place_of and not clause.objects[0].is_abstract:  # "It is a shell."
        cast.things.setdefault(clause.objects[0].head, things[0])
    if state := min(clause.marks & {"on", "off"}, default=said.text.lower()):
        context.each(things, ev.Change, "closed" if state == "shut" else state)
        if cast.place_of and things[0] not in cast.place_of and not cast.is_container(things[0]):
            cast.recent_things = [*recent, things[0]]  # an aside is not what "it" means next
    elif "elsewhere" in clause.marks:
        put(context, clause, things[0], ELSEWHERE, [])
    return True


def potter(context: Context, clause: Clause) -> bool:
    """Someone puts on a coat, or packs or tidies and we are not told what."""
    if clause.objects or clause.passive:
        return False
    if clause.verb == "put" and clause.after({"on"}):
        return not any(context.is_placed(phrase) for _, phrase in clause.places)
    plain = clause.verb not in verbs.GO and context.has_people(clause) and not clause.after(grammar.PLACING)
    return plain and bool(context.agents(clause))


def idle(context: Context, clause: Clause) -> bool:
    """Smiling, raining and the like change nothing, unless a known thing is involved."""
    touches = any(map(context.is_placed, clause.phrases[len(clause.subjects) :]))
    moves = clause.after({"into", "onto"}) or clause.marks & {"out", "away", "off"}
    tells = clause.content and clause.verb != "wonder"
    if moves or tells or (touches and clause.verb not in verbs.HARMLESS_USES):
        return False
    if context.has_people(clause):
        agents = context.agents(clause)
        context.others(clause.objects, agents)
        set_the_scene(context, clause, agents)
        used = context.named_things(clause.objects + clause.after({"of"}))
        context.things(p for p in used if clause.verb in ("buy", "make") or context.is_placed(p))
    return True

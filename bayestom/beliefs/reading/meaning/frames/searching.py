"""Clauses in which people look for something, or in something."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.witnessing import look_inside
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, heads


def sought(context: Context, clause: Clause) -> list[str]:
    """The things that someone goes or looks for."""
    phrases = [p for p in clause.after({"for"}) if p.head not in nouns.ELSEWHERE and not context.is_holder(p)]
    for purpose in clause.purposes:
        if purpose.verb in verbs.TAKE | verbs.SEARCH | {"find", "eat"}:
            phrases += purpose.after({"for"}) or purpose.objects
    return context.aside(context.named_things(phrases, "it", "they", "this"))


def _searched(context: Context, clause: Clause) -> list[Phrase]:
    """The places that are looked in."""
    verb = clause.verb
    places = [phrase for phrase in clause.after({"for"}) if verb == "reach" and context.is_holder(phrase)]
    if verb in verbs.SEARCH_DIRECTLY:
        places += [phrase for phrase in clause.objects if phrase.head not in nouns.DISTRACTIONS]
    for word, phrase in clause.places[clause.fronted :]:
        over = word in ("on", "through") or (word == "at" and clause.after({"for"}))
        rummages = over and verb in verbs.SEARCH and phrase.head not in nouns.DISTRACTIONS
        if rummages or word in grammar.WITHIN | grammar.COVERED:
            places.append(phrase)
    return [p for p in places if p.head not in nouns.VIEWPOINTS and not context.is_people(p)]


def search(context: Context, clause: Clause) -> bool:
    verb, marks, denied = clause.verb, clause.marks, clause.negated
    if clause.content or clause.passive or (verb == "see" and clause.objects):
        return False
    if verb == "check" and heads(clause.objects) & nouns.RECORDINGS:
        return context.each(context.agents(clause), ev.Witness, not denied, secretly=True)
    if "in" in marks and context.cast.labelled and not clause.places:  # "peers in"
        marks.add("inside")
    places, aimed = _searched(context, clause), clause.after({"for"}) or (clause.purposes and verb != "try")
    if not (places or aimed or "inside" in marks or verb == "seek"):
        return False
    agents = context.agents(clause, context.cast.returned)
    secretly = context.is_secret(clause) or verb in verbs.SLY
    things = context.things(clause.objects) if verb == "seek" else sought(context, clause)
    containers = [phrase for phrase in places if not context.is_room(phrase) or context.is_holder(phrase)]
    if not containers and not marks & {"inside", "there"}:
        if places and not (things or denied):
            return context.each(agents, ev.Watch if secretly else ev.See)
        return denied or context.wish(agents, things)
    for phrase in containers or [Phrase()]:
        place = context.place(phrase, things)
        if (things and not denied) or verb == "reach":
            context.each(agents, ev.Search, place, *things[:1])
        elif not denied or verb == "see" or marks & {"perfect", "never"} or context.cast.is_container(place):
            look_inside(context, agents, place, not denied, secretly)
    return True

"""What a clause that is said or thought claims, and the believing of it."""

from dataclasses import replace
from typing import NamedTuple

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.narrative import ELSEWHERE
from bayestom.beliefs.reading.meaning.roster import head_of
from bayestom.beliefs.reading.meaning.witnessing import is_retold
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError, heads


class Claim(NamedTuple):
    """That `thing` has `value`, or that those in `about` believe so. With `news`, that it has changed."""

    thing: str
    value: str
    attribute: str = ev.LOCATION
    negated: bool = False
    about: tuple[str, ...] = ()
    news: bool = False


def current(context: Context, phrases: list[Phrase]) -> list[Claim]:
    """The truth about the thing named, or about the last one moved."""
    cast, named = context.cast, [p for p in context.named_things(phrases) if not p.is_happening]
    things = context.things(named[:1]) or cast.last_moved or list(cast.values)[-1:]
    if things and things[0] in cast.values and things[0] not in cast.place_of:
        return [Claim(things[0], cast.values[things[0]][-1], ev.STATE)]
    if not things or any(thing not in cast.place_of for thing in things):
        raise UnclearError
    return [Claim(thing, cast.place_of[thing]) for thing in things]


def claims(context: Context, clauses: list[Clause]) -> list[Claim]:
    """What clauses that are said or thought would have us believe."""
    found = []
    for clause in clauses:
        indirect = _indirect(context, clause)
        found += _stated(context, clause) if indirect is None else indirect
    return found


def _indirect(context: Context, clause: Clause) -> list[Claim] | None:
    """The claims of a clause that names no value itself: "where it is", "it is where Ann left it"."""
    cast, verb = context.cast, clause.verb
    if clause.link == "what" and (within := clause.after(grammar.WITHIN)):
        container = context.place(within[0])
        return [Claim(thing, container) for thing in cast.held_in(container)]
    if clause.link in ("where", "what"):
        return current(context, clause.subjects + clause.objects)
    if verb in verbs.THINK | verbs.KNOW and clause.content and not clause.negated:
        holders = tuple(context.people(clause.subjects)[:1])
        return [claim._replace(about=holders + claim.about) for claim in claims(context, clause.content)]
    if verb == "be" and clause.content and clause.content[0].verb in verbs.PUT:
        leaver, things = context.people(clause.content[0].subjects)[:1], context.things(clause.subjects)
        if not leaver or any((leaver[0], thing) not in cast.left_in for thing in things):
            raise UnclearError
        return [Claim(thing, cast.left_in[leaver[0], thing], negated=clause.negated) for thing in things]
    if verb in verbs.SEARCH and clause.modal:
        searches = (event for event in context.suppose(clause) if isinstance(event, ev.Search))
        return [Claim(event.thing, event.place, about=(event.agent,)) for event in searches if event.thing]
    if verb in ("move", "touch") and "nobody" in heads(clause.subjects):
        return [] if cast.former else current(context, clause.objects)
    return None


def _stated(context: Context, clause: Clause) -> list[Claim]:
    will_find = clause.verb == "find" and clause.modal in ("will", "can", "would")
    if will_find and clause.objects and clause.places:
        clause = Clause(subjects=clause.objects, verb="be", places=clause.places, negated=clause.negated)
    verb, placeless = clause.verb, not clause.places and clause.marks.isdisjoint(grammar.PARTICLES)
    worry = clause.modal and verb not in verbs.PUT - {"get"} | {"be"}
    opinion = worry or verb in verbs.PLEASE | verbs.UPSET
    if (placeless and opinion) or (clause.negated and verb in verbs.SEE | verbs.KNOW):
        return []
    if clause.modal in ("would", "will") and verb not in verbs.REST | {"find", "cost"}:
        context.request = replace(clause, modal="")  # for "and he did"
        context.sentence.doubtful = True  # whoever is told of a plan expects it, but it may not come about
        if verb not in verbs.PUT or not clause.after(grammar.PLACING):
            raise UnclearError
    if clause.modal not in ("", "must", "should", "would", "will"):
        if placeless:
            return []
        raise UnclearError
    found = [claim for event in context.suppose(clause) if (claim := _claim_of(context, clause, event))]
    describes = verb == "be" and (not clause.after(grammar.PLACING) or context.has_people(clause))
    if not (found or describes or verb in verbs.IDLE | verbs.LIKE | verbs.DISLIKE):
        raise UnclearError
    return found[-1:] if len({claim.thing for claim in found}) == 1 else found


def _claim_of(context: Context, clause: Clause, event: ev.Event) -> Claim | None:
    changed = clause.verb in verbs.RESET or "now" in clause.marks
    if isinstance(event, ev.Place) and event.place == ELSEWHERE and event.thing in context.cast.former:
        return Claim(event.thing, context.cast.former[event.thing], negated=not clause.negated)
    if isinstance(event, ev.Place):  # words can move a meeting, and cannot move a ball
        news = changed and head_of(event.thing) in nouns.OCCASIONS
        return Claim(event.thing, event.place, negated=clause.negated, news=news)
    if isinstance(event, ev.Change):
        return Claim(event.thing, event.value, event.attribute, clause.negated, news=changed)
    if isinstance(event, ev.Enter) and event.room:
        return Claim(event.agent, event.room, negated=clause.negated)
    return None


def believe(context: Context, agents: list[str], clause: Clause, factive: bool = False) -> bool:
    """People believe a clause's content. After a `factive` verb such as "knows", it is also true."""
    cast, topics = context.cast, clause.after({"about", "of"}) + clause.objects[1:]
    found = claims(context, clause.content) if clause.content else current(context, topics)
    for thing, value, attribute, negated, about, _ in found:
        fact = ev.Place(thing, value, secretly=thing in cast.place_of)
        plain = attribute == ev.LOCATION and not (about or negated or cast.is_person(thing))
        differs = cast.values.get(thing, (value,))[-1] != value
        if factive and plain and not is_retold(context, fact):
            context.emit(fact)
        elif factive and attribute == ev.STATE and not (about or negated) and differs:
            context.emit(ev.Change(thing, value, secretly=True))
        context.each(agents, ev.Believe, thing, value, about, negated != clause.negated, attribute)
    return True

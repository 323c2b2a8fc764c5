"""What follows when someone does, or does not, perceive what a clause tells."""

from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import adjectives, grammar, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.moves import label_by_name
from bayestom.beliefs.reading.meaning.narrative import ELSEWHERE
from bayestom.beliefs.reading.syntax.clauses import Clause, UnclearError, first


def is_retold(context: Context, event: ev.Event) -> bool:
    """Is this a move that the story has already told?"""
    cast = context.cast
    if not isinstance(event, ev.Place) or event.thing not in cast.place_of:
        return isinstance(event, ev.Change) and event in context.events[-20:]
    same_mover = event.by in (None, cast.mover.get(event.thing)) and event.thing in cast.former
    return cast.place_of[event.thing] == event.place or (same_mover and event.place in (ELSEWHERE, event.by))


def look_inside(
    context: Context, agents: list[str], container: str, saw: bool, secretly: bool = False
) -> bool:
    if saw:
        return context.each(agents, ev.See, container, inside=True, secretly=secretly)
    filled = any(map(context.cast.mover.get, context.cast.held_in(container)))
    strangers = [agent for agent in agents if not (filled and agent in context.cast.staged)]
    return context.each(strangers, ev.Witness, False, container, ever=True)


def find_inside(context: Context, thing: str, container: str) -> None:
    """In "opens the tin and finds buttons", the buttons were there, unseen, before it was opened."""
    looks = []
    while isinstance(context.last, ev.See) and context.last.inside:
        looks.append(context.last)
        context.replace_last()
    context.emit(ev.Container(container, "closed"))
    label_by_name(context, container, thing)
    context.emit(ev.Place(thing, container))
    context.events += reversed(looks)


def witness(context: Context, agents: list[str], inner: Clause, saw: bool, secretly: bool) -> None:
    """People do, or do not, perceive what a clause tells."""
    verb, people = inner.verb, context.has_people(inner)
    lurks = verb in ("hide", "stand") and people and not inner.objects
    if inner.link in grammar.INDIRECT_QUESTIONS or verb == "happen":
        _asked(context, agents, inner, saw)
    elif verb in verbs.SEE | verbs.HEAR | verbs.KNOW or lurks:
        inner.marks |= set() if saw else {"secretly"}
        watchers = context.people(inner.subjects, agents, context.cast.watchers)
        if not set(watchers) <= context.cast.watchers or not (saw or verb in verbs.WATCH):
            context.interpret(inner)
        for watcher in watchers:
            context.each(agents, ev.Spot, watcher, saw)
    elif verb == "do" or (verb in ("go", "move") and not (inner.objects or inner.places or people)):
        context.each(agents, ev.Witness, saw, secretly=secretly)
    elif verb in verbs.SAY and (verb != "lie" or people):
        context.people([phrase for phrase in inner.subjects if phrase.pronoun], agents)
        context.interpret(inner)
        context.each(agents, ev.Witness, saw, secretly=secretly, speech=True)
    else:
        context.people([phrase for phrase in inner.subjects if phrase.pronoun in ("he", "she")], agents)
        event_or_state(context, agents, inner, saw, secretly)


def _asked(context: Context, agents: list[str], inner: Clause, saw: bool) -> None:
    """As in "what happened", "what is inside" and "where it is"."""
    within = inner.after(grammar.WITHIN)
    what_is_in = inner.verb == "be" and inner.link == "what" and (within or "inside" in inner.marks)
    if what_is_in or inner.verb in verbs.HOLD:
        holder = first(within or [phrase for phrase in inner.subjects if phrase.words])
        look_inside(context, agents, context.place(holder), saw)
    elif inner.link in ("if", "whether"):
        raise UnclearError
    else:
        phrases = context.named_things(inner.subjects + inner.objects, "it")
        things = context.things([phrase for phrase in phrases if not phrase.is_happening][:1])
        context.each(agents, ev.Witness, saw, *things[:1], speech=inner.verb in verbs.SAY)


def _absence(context: Context, agents: list[str], inner: Clause, saw: bool) -> None:
    """To see that a thing is gone is to look where it was."""
    empty = "empty" in inner.said
    holder = inner.subjects[0] if empty else first(inner.after(grammar.PLACING | grammar.FROM))
    things = [] if empty else context.things(p for p in inner.subjects if p.pronoun != "nothing")
    container = context.cast.former.get(things[0]) if holder is None and things else None
    if saw:
        look_inside(context, agents, container or context.place(holder, things), True)


def event_or_state(context: Context, agents: list[str], inner: Clause, saw: bool, secretly: bool) -> None:
    cast, people = context.cast, context.has_people(inner)
    gone = inner.said & adjectives.ABSENT or inner.verb in ("vanish", "disappear")
    if not people and (inner.negated or gone or any(phrase.is_none for phrase in inner.subjects)):
        _absence(context, agents, inner, saw)
        return
    acts = inner.objects or people or inner.verb in verbs.GO or "perfect" in inner.marks
    stative = inner.verb in verbs.REST | verbs.HOLD - verbs.PUT or not acts
    events = context.suppose(inner)
    for event in events:
        source = isinstance(event, ev.Place) and not (event.by or stative or event is events[-1])
        if source or not isinstance(event, ev.Place | ev.Change):
            context.emit(event)
            if isinstance(event, ev.Enter) and not saw and cast.last_movers & set(agents):
                context.emit(ev.Witness(event.agent, secretly=True))  # there unnoticed, in time for the move
        elif stative:
            _state(context, agents, event, saw)
        else:
            continues = _continues_move(context, event)
            if continues:
                del context.events[-len(agents) - 1 :]
            if continues or not is_retold(context, event):
                context.emit(event)
            context.each(agents, ev.Witness, saw, event.thing, secretly)
            if saw and isinstance(event, ev.Place) and event.place in cast.labelled:
                context.each(agents, ev.See, event.place, inside=True, secretly=True)


def _state(context: Context, agents: list[str], event: ev.Place | ev.Change, saw: bool) -> None:
    cast = context.cast
    if isinstance(event, ev.Place) and event.thing not in cast.place_of:
        label_by_name(context, event.place, event.thing)
        if " of " not in event.thing:  # a box of pins may be only a way to name the pins
            label_by_name(context, event.thing)
        if saw and event.place in cast.labelled:
            find_inside(context, event.thing, event.place)
            look_inside(context, agents, event.place, True)
    if not is_retold(context, event):
        context.emit(replace(event, secretly=event.thing in cast.place_of or not saw))
    context.each(agents if saw else (), ev.See, event.thing)


def _continues_move(context: Context, event: ev.Place | ev.Change) -> bool:
    """Was the thing, earlier in this sentence, only taken up by the one who now puts it down?"""
    deeds = [e for e in context.events[context.sentence.start :] if not isinstance(e, ev.Witness)]
    taken = any(isinstance(e, ev.Place) and (e.thing, e.place) == (event.thing, event.by) for e in deeds[-1:])
    return taken and isinstance(context.last, ev.Witness)

"""Clauses of seeing, watching, finding and hearing."""

from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import adjectives, grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.frames.conditions import distract
from bayestom.beliefs.reading.meaning.moves import fill, label_by_name, set_the_scene
from bayestom.beliefs.reading.meaning.witnessing import event_or_state, find_inside, look_inside, witness
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError, first, heads


def _looked_at(context: Context, clause: Clause) -> list[Phrase]:
    if clause.verb not in verbs.WATCH:
        return clause.objects
    phrases = clause.objects + [p for p in clause.after({"at", "on"}) if p.head != "curtain"]
    the_scene = nouns.VIEWPOINTS - {"curtain"} | {"things"}
    return [phrase for phrase in phrases if phrase.head not in the_scene and not context.is_room(phrase)]


def perceive(context: Context, clause: Clause) -> bool:
    """Seeing, watching, noticing and finding, or failing to. Someone who hides is taken to watch."""
    verb, hides = clause.verb, clause.verb in ("hide", "lurk")
    if hides and (clause.objects or clause.passive or not context.has_people(clause)):
        return False
    if (verb in ("catch", "study") and not clause.content) or (
        verb == "look" and clause.objects
    ):  # "looks tired"
        return False
    if clause.passive:
        if clause.later:
            raise UnclearError
        if not clause.after({"by"}):
            return clause.negated or (context.has_people(clause) and not clause.after(grammar.PLACING))
        clause.subjects, clause.objects = clause.after({"by"}), clause.subjects
    if clause.link == "without" and "everyone" in heads(clause.subjects) and _hide_lapse(context):
        return True
    objects = _looked_at(context, clause)
    about_event = not objects or clause.content or objects[0].is_happening or context.is_people(objects[0])
    agents = context.agents(clause, context.bystanders() if about_event and verb != "find" else ())
    if clause.subjects[0].pronoun == "nobody":
        agents = [agent for agent in agents if agent not in context.cast.away]
    away = clause.marks & {"away", "out", "outside", "elsewhere"} or clause.after({"out", "out_of"})
    if verb in ("look", "gaze", "stare") and away and not clause.negated:
        return distract(context, clause, agents)
    saw = not clause.negated and verb != "miss" and "nothing" not in heads(clause.objects)
    secretly = hides or verb in verbs.SLY or context.is_secret(clause)
    _imply_attention(context, clause, agents, objects, saw)
    if not secretly and clause.fronted:
        set_the_scene(context, replace(clause, places=clause.places[: clause.fronted]), agents)
    for inner in clause.content:
        context.others(objects, agents)
        witness(context, agents, inner, saw, secretly)
        context.others([], agents)
    return bool(clause.content) or _see(context, clause, agents, objects, saw, secretly)


def _hide_lapse(context: Context) -> bool:
    """Someone who is distracted "without anyone noticing" misses the event, and seems to attend."""
    start, given = context.sentence.start, context.sentence.given
    lapses = [event for event in given if isinstance(event, ev.Attend) and not event.attending]
    if not (lapses and isinstance(context.last, ev.Witness)):
        return False
    context.events[start:] = [event for event in context.events[start:] if event not in lapses]
    context.replace_last(replace(context.last, secretly=True))
    return True


def _imply_attention(
    context: Context, clause: Clause, agents: list[str], objects: list[Phrase], saw: bool
) -> None:
    """What "cannot see", "only Ann was looking" and "last saw" say about who attends."""
    cast, about_deeds = context.cast, not any(i.verb == "be" or i.verb in verbs.HOLD for i in clause.content)
    blind_to_all = not clause.places and about_deeds and all(phrase.is_happening for phrase in objects[:1])
    if not saw and clause.modal == "can" and not cast.former and blind_to_all:
        distract(context, clause, agents)
    if saw and "only" in clause.marks and not objects and not clause.content:
        rest = cast.entered - cast.away - set(agents) - set(cast.mover.values())
        distract(context, replace(clause, link="while"), sorted(rest))
    if saw and "last" in clause.marks:  # and has not been there since
        context.sentence.afterwards += [ev.Leave(agent) for agent in agents]


def _see(
    context: Context, clause: Clause, agents: list[str], objects: list[Phrase], saw: bool, secretly: bool
) -> bool:
    cast, marks, looks = context.cast, clause.marks, clause.verb == "look"
    if looks and marks & {"back", "up"} and not (objects or clause.negated) and cast.away.isdisjoint(agents):
        return context.each(agents, ev.Attend)
    if looks and not secretly and ("around" in marks or clause.after({"around"})):
        return clause.negated or context.each(agents, ev.See)
    if objects and _means_thing(context, clause, objects[0]):
        outcome = _see_things if saw or objects[0].pronoun == "nothing" else _miss_things
        return outcome(context, clause, agents, objects)
    others = set(seen := context.others(objects, agents, cast.watchers))
    mover_misses = not saw and set(agents) <= set(cast.mover.values()) and others <= cast.away
    if others and (others <= cast.watchers - cast.last_movers or mover_misses):
        return context.each(agents, ev.Spot, seen[0], saw)
    ongoing = clause.verb in verbs.WATCH | {"hide", "lurk"}
    if not saw:
        return _miss(context, clause, agents, ongoing)
    return _watch(context, clause, agents, secretly, ongoing)


def _means_thing(context: Context, clause: Clause, phrase: Phrase) -> bool:
    """Both "finds it" and "sees it in the box" are about a thing, where "sees it" is about the move."""
    finds = clause.verb in ("find", "discover", "spot", "examine")
    if phrase.pronoun == "it":
        return finds or bool(clause.after(grammar.PLACING)) or not context.cast.former
    finds_nothing = finds and phrase.pronoun == "nothing"
    return finds_nothing or not (phrase.is_happening or context.is_people(phrase))


def _watch(context: Context, clause: Clause, agents: list[str], secretly: bool, ongoing: bool) -> bool:
    """With no object but the scene: attending to what comes, or having seen what went before."""
    during, retold = clause.link in grammar.DURING, any(phrase.is_happening for phrase in clause.objects)
    looks_back = isinstance(context.just_now, ev.Place) or clause.marks & {"always", "perfect"} or retold
    if not during and (looks_back or not ongoing):
        context.each(agents, ev.Witness, secretly=secretly)
    for agent in agents if ongoing or during or clause.modal else ():
        context.emit(ev.Watch(agent, secretly))
        if not during:
            context.backdate(ev.Witness(agent, secretly=secretly))
    return True


def _miss(context: Context, clause: Clause, agents: list[str], ongoing: bool) -> bool:
    """Not looking, or not having seen. "Without Anne noticing" makes a secret of someone else's looking."""
    if clause.link in grammar.DURING:
        return distract(context, clause, agents)
    now, last, past = context.just_now, context.last, "preterite" in clause.marks
    if isinstance(now, ev.Watch | ev.Witness | ev.See) and now.agent not in agents:
        context.replace_last(replace(now, secretly=True))
        return True
    if isinstance(now, ev.Enter) and now.back and now.agent not in agents:  # slips back in unnoticed
        context.replace_last(ev.Watch(now.agent, text=now.text))
        context.cast.watchers.add(now.agent)
        return True
    just_moved = isinstance(last, ev.Place) and last.by not in (None, *agents)
    missed = not ongoing or just_moved or (bool(context.cast.former) and past)
    context.each(agents if missed else (), ev.Witness, False)
    return not ongoing or (missed and past) or distract(context, clause, agents)


def _seen_at(clause: Clause, objects: list[Phrase]) -> list[tuple[str, Phrase]]:
    places = (place for place in clause.places if place[0] in grammar.LOCATING and place[1] not in objects)
    return [place for place in places if place[1].head not in nouns.VIEWPOINTS - {"curtain"}]


def _miss_things(context: Context, clause: Clause, agents: list[str], objects: list[Phrase]) -> bool:
    cast, where = context.cast, first(phrase for _, phrase in _seen_at(clause, objects))
    if clause.marks & {"never", "perfect"}:
        container = objects[0].pronoun and not cast.former and not any(cast.mover.values())
        thing = context.place(objects[0]) if container else context.things(objects[:1])[0]
        return context.each(agents, ev.Witness, False, thing, ever=True)
    if clause.verb != "find":
        return True
    if clause.modal and not where and not isinstance(context.last, ev.Search | ev.See):
        return context.wish(agents, context.things(objects))
    return look_inside(context, agents, context.place(where, context.things(objects)), True)


def _see_things(context: Context, clause: Clause, agents: list[str], objects: list[Phrase]) -> bool:
    cast, where, recent = context.cast, _seen_at(clause, objects), list(context.cast.recent_things)
    if objects[0].is_none or objects[-1].head in adjectives.ABSENT:
        holder = objects[0] if objects[-1].head == "empty" else first(phrase for _, phrase in where)
        return look_inside(context, agents, context.place(holder), True)
    looked = context.last if isinstance(context.last, ev.See) and context.last.inside else None
    if (where and not (looked and all(p.pronoun == "it" for _, p in where))) or (
        "inside" in clause.marks and not looked
    ):
        state = Clause(subjects=objects, verb="be", places=where, marks=clause.marks & {"inside"})
        event_or_state(context, agents, state, True, False)
        return True
    if (contents := clause.after({"with"})) and objects[0].head in nouns.CONTAINERS:
        fill(context, clause, objects[0], context.named_things(contents), [])
    for thing, phrase in zip(context.things(objects), objects, strict=False):
        context.describe(thing, phrase)
        if looked and looked.thing and thing not in cast.place_of and thing != looked.thing:
            find_inside(context, thing, looked.thing)
        elif thing in cast.place_of or thing in cast.holders or cast.is_container(thing):
            if not (cast.mover.get(thing) or cast.held_in(thing)):
                label_by_name(context, thing)
            context.each(agents, ev.See, thing, secretly=context.is_secret(clause))
        elif cast.place_of and clause.verb != "find":
            cast.recent_things = recent
    return True


def reveal(context: Context, clause: Clause) -> bool:
    """In "opens the box, revealing candles", all who are there see them."""
    looked, cast = context.last, context.cast
    shown = context.named_things(clause.objects)
    if not (shown and isinstance(looked, ev.See) and looked.inside and looked.thing):
        return False
    for thing in context.things(clause.objects):
        find_inside(context, thing, looked.thing)
    there = [name for name in cast.recent_people if name not in (looked.agent, *cast.away)]
    return look_inside(context, there, looked.thing, True)


def hear(context: Context, clause: Clause) -> bool:
    """Hearing or overhearing what is said."""
    if clause.after({"about", "of"}) or any(inner.verb not in verbs.SAY for inner in clause.content):
        return False
    agents, sounds = context.agents(clause, context.bystanders()), clause.objects + clause.after({"to"})
    secretly = clause.verb in ("overhear", "eavesdrop") or context.is_secret(clause)
    for inner in clause.content:
        witness(context, agents, inner, not clause.negated, secretly)
    noise = any(not p.is_happening and p.head not in nouns.SPEECH for p in context.named_things(sounds))
    if clause.content or noise:
        return True
    if context.cast.last_speaker is None or clause.link in ("while", "as"):
        return clause.negated or context.each(agents, ev.Watch, secretly)
    if not (secretly or clause.negated) and "they" in heads(clause.objects):
        context.stage(agents)
    heard = not clause.negated and "nothing" not in heads(clause.objects)
    return context.each(agents, ev.Witness, heard, secretly=secretly, speech=True)

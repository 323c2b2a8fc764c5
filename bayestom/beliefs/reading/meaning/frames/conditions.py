"""Clauses that say how people are: where, and whether attending."""

from itertools import pairwise

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import FORMS, adjectives, grammar, nouns, synonyms, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.frames.journeys import enter, is_elsewhere
from bayestom.beliefs.reading.meaning.moves import put
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, heads

_ONLY_GOES = verbs.GO - verbs.REST - {"turn", "fall", "get", "go", "take"}


def _out_of_it(context: Context, clause: Clause, events: list[ev.Attend] | list[ev.Leave]) -> bool:
    """Told after a move, "she was asleep" may be about that move."""
    state = clause.verb == "be" or clause.marks & {"progressive", "perfect"}
    for event in events:
        context.emit(event)
        if state and clause.link in ("", "but", ",") and not clause.marks & (grammar.SEQUENCE | {"now"}):
            context.backdate(ev.Witness(event.agent, False))
    return True


def distract(context: Context, clause: Clause, agents: list[str], lasting: bool = False) -> bool:
    """A distraction told with "while" ends with its sentence, unless it is `lasting`."""
    if clause.link in grammar.DURING and not lasting:
        context.sentence.afterwards += [ev.Attend(agent) for agent in agents]
    return _out_of_it(context, clause, [ev.Attend(agent, False) for agent in agents])


def _be_away(context: Context, clause: Clause, agents: list[str]) -> bool:
    """Told after her return, "while she was out" leaves her back."""
    if clause.link in ("while", "when") and "preterite" in clause.marks:
        context.sentence.afterwards += [ev.Enter(a, back=True) for a in agents if a in context.cast.returned]
    for container in sorted(context.cast.labelled):  # so a newcomer has not seen it opened
        context.each(sorted(set(agents) - context.cast.staged), ev.Witness, False, container, ever=True)
    return _out_of_it(context, clause, [ev.Leave(a) for a in agents if a not in context.cast.away])


def distract_someone(context: Context, clause: Clause) -> bool:
    """Someone, or something, distracts or wakes another."""
    if not clause.objects:
        return False
    if clause.verb in verbs.WAKE:
        return context.each(context.others(clause.objects, []), ev.Attend)
    agents = context.agents(clause) if context.has_people(clause) else []
    return context.stage(agents) and distract(context, clause, context.others(clause.objects, agents))


def close_eyes(context: Context, clause: Clause) -> bool:
    if not clause.said & {"eyes", "back", "head"}:
        return False
    agents = context.agents(clause)
    return context.each(agents, ev.Attend) if clause.verb == "open" else distract(context, clause, agents)


def _is_someone(context: Context, clause: Clause) -> bool:
    """A capital does not make a person of "Chocolate is in the tin", nor its lack a thing of "sam is out"."""
    cast, subject = context.cast, clause.subjects[0]
    if all(map(context.is_people, clause.subjects)) or (subject.pronoun == "they" and cast.group):
        new = subject.initial and subject.bare and not (cast.find_person(subject.text) or clause.subjects[1:])
        contained = heads(clause.after(grammar.LOCATING - grammar.NEAR - {"over"})[:1]) & nouns.CONTAINERS
        return not (new and (contained or subject.head in nouns.FACTS) and subject.head not in nouns.ROLES)
    if not subject.bare:
        return False
    personal = (clause.said | clause.marks) & (adjectives.INATTENTIVE | {"away", "out", "back"})
    personal_place = any(map(context.is_room, clause.after({"in", "at"})))
    like_names = all(p.bare and not context.known(p) and not p.head.endswith("s") for p in clause.subjects)
    like_names &= subject.head not in nouns.NEVER_NAMES | nouns.OCCASIONS
    return like_names and bool(personal or personal_place)


def _sleeps(clause: Clause) -> bool:
    dozes = clause.verb in verbs.SLEEP and (clause.verb != "nod" or "off" in clause.marks)
    naps = "nap" in (clause.said if clause.verb in ("take", "have") else heads(clause.after({"for"})))
    lapses = clause.is_stative or clause.verb in ("fall", "get", "become", "go")
    return dozes or naps or (lapses and bool(clause.said & {"asleep", "unconscious", "blindfolded"}))


def _is_absorbed(context: Context, clause: Clause) -> bool:
    """Said to be distracted, or taken up with a phone, a book or the like."""
    verb, said = clause.verb, clause.said
    if clause.content or verb == "distract":
        return verb == "distract" and clause.passive
    if clause.is_stative or verb in ("get", "become"):
        busy = heads(clause.after({"on"})) & nouns.DISTRACTIONS and not clause.subjects[1:]  # no shared call
        return bool(busy or said & adjectives.INATTENTIVE)
    used = (said | heads(clause.after({"at", "on", "through"}))) & nouns.DISTRACTIONS
    together = verb == "play" and len(clause.subjects) > 1 and "video" not in said
    onlooking = verb == "watch" and any(p.is_happening or context.is_people(p) for p in clause.objects)
    worn = (
        used & {"blindfold", "headphones"} and clause.objects and not clause.places and "on" in clause.marks
    )
    only_moved = verb in ("put", "take") and not (worn or used & {"call", "nap"} or not clause.objects)
    unplaced = any(thing not in context.cast.place_of for thing in used)
    return verb in verbs.USE and unplaced and not (together or onlooking or only_moved)


def _is_activity(context: Context, clause: Clause) -> bool:
    """Cooking, playing or having lunch, with nothing done to a thing of the story."""
    verb = clause.verb
    ongoing = ("progressive" in clause.marks or verb not in FORMS) and not clause.marks & grammar.PARTICLES
    chore = verb not in verbs.BEARS_ON_BELIEF or verb in verbs.CHORES
    meal = verb == "have" and heads(clause.objects) & (nouns.ELSEWHERE | {"coffee", "tea"})
    if not (verb in verbs.BUSY | {"eat", "meet"} or meal or (ongoing and chore and clause.link == "while")):
        return False
    worded = clause.purposes or clause.content or clause.after({"about"})
    tells = (verb in verbs.SAY and clause.after({"to"})) or (verb in verbs.SAY | verbs.CONVERSE and worded)
    if tells or clause.passive or clause.after({"into", "onto"}):
        return False
    messages = nouns.CHANNELS - nouns.DISTRACTIONS
    specific = (context.is_placed(p) or p.pronoun or p.quote or p.head in messages for p in clause.objects)
    return not any(specific) and not (clause.negated and heads(clause.objects) - {"book"})


def _rests(clause: Clause) -> bool:
    if clause.verb == "lie" and not clause.after(grammar.LOCATING) and "down" not in clause.marks:
        return False  # an untruth
    return clause.is_stative or (clause.passive and clause.verb in verbs.SITUATE and not clause.after({"by"}))


def _room_phrase(context: Context, clause: Clause) -> Phrase | None:
    """The room that someone is in. After a plain "is in", any noun that is not furniture counts as one."""
    plain = _rests(clause) and (not clause.objects or clause.said == {"present"})
    for word, phrase in clause.places:
        described = phrase.words and not phrase.bare and phrase.head not in nouns.FITTINGS
        unlisted = plain and word != "on" and described
        shared_call = phrase.head == "call" and clause.subjects[1:]
        if word in grammar.IN_A_ROOM and (unlisted or shared_call or context.is_room(phrase)):
            return phrase
    return None


def _is_off_the_scene(context: Context, clause: Clause, agents: list[str], where: Phrase | None) -> bool:
    cast, meanwhile = context.cast, clause.link in ("while", "when")
    outside = heads(clause.after({"out_of", "outside", "from"})) & (nouns.ROOMS | {"door"})
    errands = [p for p in clause.after({"at"}) if (p.bare or p.head == "shop") and p.head != "home"]
    if outside or (meanwhile and clause.verb == "be" and context.named_things(errands)):
        return True
    if where is None:
        return _is_gone(clause)
    at_the_time = bool(clause.marks & {"meanwhile", "always"} and cast.former) and "preterite" in clause.marks
    return (
        is_elsewhere(where)
        or (meanwhile and (where.head in nouns.ELSEWHERE or set(agents) <= cast.away | cast.returned))
        or (at_the_time and context.room(where) not in (None, *cast.rooms))
    )


def _is_gone(clause: Clause) -> bool:
    outwards = grammar.OUT - {"somewhere"} if clause.verb == "be" else grammar.OUT - {"somewhere", "off"}
    return bool(clause.marks & outwards or clause.said & {"gone", "absent"})


def _whereabouts(
    context: Context, clause: Clause, agents: list[str], where: Phrase | None, present: bool
) -> bool:
    """Put people on stage, if the clause says that they are there."""
    cast, company = context.cast, context.others(clause.after({"with"}), agents)
    context.aside(context.named_things(clause.after({"with"})))
    for (word, kept), (where_kept, holder) in pairwise(clause.places):  # "with his watch in his shoe"
        if (
            word == "with"
            and where_kept in grammar.WITHIN | grammar.COVERED
            and kept.referents
            and holder.owner
        ):
            put(context, clause, kept.referents[0], context.place(holder), agents)
    if clause.marks & {"alone", "only"} and _rests(clause) and not clause.objects:
        context.each([n for n in cast.recent_people if n not in (*agents, *company, *cast.away)], ev.Leave)
        present = True
    occupation = clause.verb == "be" and any(not p.bare for p in clause.objects[:1])  # "is a cook at the inn"
    stays = ("still" in clause.marks or clause.verb in ("stay", "remain")) and cast.away.isdisjoint(agents)
    if stays and where and not cast.staged.isdisjoint(agents) and cast.entered.isdisjoint(agents):
        return context.each(agents, ev.Attend)
    if where and not occupation:
        context.stage(agents + company if clause.link in ("while", "when") and cast.place_of else ())
        return enter(context, agents + company, context.room(where), already=True)
    if present or "back" in clause.marks:
        return enter(context, agents, already=True)
    if len(agents) > 1 or company or clause.verb != "be":
        return context.stage(agents + company)
    return bool(clause.objects or clause.later or clause.after(grammar.LOCATING | {"from"}))


def person_state(context: Context, clause: Clause) -> bool:
    """Where someone is, what they are like, and whether they attend."""
    verb, marks, said = clause.verb, clause.marks, clause.said
    if verb in _ONLY_GOES or not _is_someone(context, clause):
        return False
    asleep, absorbed, active = _sleeps(clause), _is_absorbed(context, clause), _is_activity(context, clause)
    if not (asleep or absorbed or active or _rests(clause) or verb in verbs.WAKE):
        return False
    agents = context.agents(clause, context.cast.away if _is_gone(clause) or clause.link == "while" else ())
    if verb == "be" and (traits := said & synonyms("traits").keys()):
        trait = synonyms("traits")[min(traits)]
        told = {"honest": "liar"}.get(trait) if clause.negated else trait
        return not told or context.each(agents, ev.Trait, told)
    where = _room_phrase(context, clause)
    present = bool(marks & {"there", "here", "home", "inside"}) or said == {"present"}
    if clause.negated:
        absent = verb == "be" and (where or present or marks & {"around", "in"})
        return not absent or _be_away(context, clause, agents)
    if _is_off_the_scene(context, clause, agents, where):
        return _be_away(context, clause, agents)
    placed = _whereabouts(context, clause, agents, where, present)
    if active and verb in verbs.MAKE and not context.cast.place_of:
        context.things(context.named_things(clause.objects))
    if verb in verbs.WAKE or "awake" in said:
        sleepers = context.cast.left_behind - context.cast.entered - context.cast.watchers
        context.each([a for a in agents if a in sleepers and verb in verbs.WAKE], ev.Witness, False)
        return context.each(agents, ev.Attend)
    if asleep or absorbed or (active and clause.link == "while" and len(agents) == 1 and not where):
        return distract(context, clause, agents, lasting=asleep)
    return placed

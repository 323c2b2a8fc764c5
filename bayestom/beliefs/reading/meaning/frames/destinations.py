"""Where a thing that is handled ends up."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import adjectives, grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.narrative import ELSEWHERE, GONE
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError

Goal = tuple[str, Phrase]  # a preposition and its phrase


def destination(context: Context, clause: Clause) -> Goal | None:
    """Which of a clause's places the thing goes to."""

    def fits(word: str, phrase: Phrase) -> bool:
        onlooker = word in grammar.NEAR and (context.is_people(phrase) or phrase.head == "back")
        outside = word == "outside" and clause.verb in verbs.PUT - verbs.TAKE
        return (word in grammar.PLACING or outside) and phrase.head not in nouns.MANNERS and not onlooker

    only_takes = clause.verb in verbs.TAKE - verbs.PUT
    fronted, rest = clause.places[: clause.fronted], clause.places[clause.fronted :]
    after = [(w, p) for w, p in rest if fits(w, p) and (w in grammar.TOWARDS or not only_takes)]
    before = [(w, p) for w, p in fronted if fits(w, p) and not (context.is_room(p) or p.owner)]
    # "Leaves it in the sink to thaw" and "puts it to bed in the cot" each name one place.
    after = [(w, p) for w, p in after if not (after[1:] and w == "to" and p.bare and not p.is_name)]
    towards = [place for place in after if place[0] in grammar.TOWARDS]
    choices = towards or [place for place in after if place[0] != "at"] or after or before
    if not choices or not context.is_room(choices[0][1]):
        return choices[0] if choices else None
    if len(choices) > 1 and not context.is_room(choices[1][1]):
        return choices[1]
    return after[-1] if towards and after[-1] not in towards else choices[0]


def final_place(
    context: Context, clause: Clause, things: list[str], agents: list[str], goal: Goal | None
) -> str | None:
    """Where the things end up, or `None` if nothing new happens."""
    verb, cast, now = clause.verb, context.cast, context.cast.place_of.get(things[0])
    beside = [p for p in clause.after({"with", "beside", "near"}) if p.words and context.is_placed(p)]
    if beside and verb in verbs.PUT - verbs.TAKE and (goal is None or goal[1] is beside[0]):
        neighbour = context.things(beside[:1])[0]
        if not cast.is_container(neighbour):
            return cast.place_of[neighbour]
    if verb in verbs.CONSUME:
        partly = any({phrase.determiner, phrase.head} & nouns.PORTIONS for phrase in clause.objects)
        return GONE if now and not partly else None
    if goal is None:
        return _unnamed_place(context, clause, things, agents)
    word, phrase = goal
    if phrase.head in nouns.SPOTS and not phrase.of:
        if nearer := [p for p in clause.after(grammar.LOCATING) if p is not phrase and p.words]:
            return context.place(nearer[0], things)
        original = adjectives.ORIGINAL.intersection(phrase.spelled) or phrase.owner
        if not original:
            return ELSEWHERE
        return None if verb == "leave" else _put_back(context, things[0])
    moving = word in grammar.TOWARDS and not context.supposing and "perfect" not in clause.marks
    place = context.place(phrase, things, now if moving else None)
    context.describe(place, phrase)
    return place


def _put_back(context: Context, thing: str) -> str | None:
    """The place that a thing had before. A container that never left its place stays there."""
    if thing not in context.cast.former and not context.cast.is_container(thing):
        raise UnclearError
    return context.cast.former.get(thing)


def _unnamed_place(context: Context, clause: Clause, things: list[str], agents: list[str]) -> str | None:
    verb, marks = clause.verb, clause.marks
    own_back = any(p.head == "back" and p.owner and p.owner.pronoun for p in clause.after({"behind"}))
    if agents and own_back and verb in ("hide", "hold", "put"):
        clause.places = []
        return agents[0]
    if "back" in marks or verb in verbs.PUT_BACK or any(inner.link == "where" for inner in clause.later):
        return _put_back(context, things[0])
    only_takes = verb in verbs.TAKE - verbs.PUT | {"bring", "carry"}
    if marks & {"there", "inside", "in", "underneath"} and not only_takes:
        return context.place(None, things)
    if direction := marks & {"home", "outside", "upstairs", "downstairs"}:
        return context.cast.thing(min(direction))
    if marks & {"away", "out"} and verb in verbs.THROW_AWAY:
        return GONE
    if verb in verbs.TAKE and agents and "elsewhere" not in marks:
        return agents[0]
    removes = verb in verbs.DISPLACE | verbs.TAKE | verbs.LEAVE - {"leave"}
    if removes or marks & {"away", "elsewhere", "somewhere"}:
        return _somewhere(context, clause, things[0], agents)
    if marks & {"off", "out", "down"} and verb in verbs.DISLODGE | {"pour", "dump", "empty"}:
        return ELSEWHERE
    now = context.cast.place_of.get(things[0])
    set_down = verb in ("put", "set") and "down" in marks and now and not context.cast.is_person(now)
    if clause.after({"out_of"}) and verb not in verbs.IN_PLACE:
        return ELSEWHERE
    if verb in verbs.IN_PLACE | verbs.DISLODGE or set_down:
        return None
    raise UnclearError


def _somewhere(context: Context, clause: Clause, thing: str, agents: list[str]) -> str | None:
    """A move to no named place is a new one, unless it retells the last."""
    last, perfect = context.just_now, "perfect" in clause.marks
    if agents and perfect and isinstance(last, ev.Place) and (last.thing, last.by) == (thing, None):
        context.replace_last()  # "is in the box, having been moved by Ann"
        return last.place
    apposed = clause.link == "," and last and not clause.objects
    retold = perfect or apposed or clause.link in grammar.SUBORDINATORS
    same_mover = not agents or context.cast.mover.get(thing) in agents
    return None if retold and same_mover and thing in context.cast.place_of else ELSEWHERE

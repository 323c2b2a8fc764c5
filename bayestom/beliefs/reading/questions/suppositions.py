"""The events that the "if", "when" or "before" of a question describes."""

from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import forms_of, key_of, verbs
from bayestom.beliefs.reading.meaning.cast import SOMEONE, Cast
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.interpreter import Interpreter
from bayestom.beliefs.reading.syntax.clauses import Clause, UnclearError
from bayestom.core.errors import BayestomError, unknown

Supposed = list[tuple[ev.Event, bool]]  # each event, with whether it is denied


def named_in(text: str, cast: Cast) -> list[str]:
    """The people whom a text names, in its order."""
    words = f" {key_of(text).strip('?.')} ".replace("'s ", " ")
    places = {name: words.find(f" {key} ") for key, name in cast.people.items() if f" {key} " in words}
    return sorted(places, key=places.__getitem__)


def _supposed(context: Context, clause: Clause, with_after: bool) -> Supposed:
    clause.marks -= {"perfect"}
    leaves = clause.verb in verbs.LEAVE
    if clause.link in ("before", "after") and not leaves:
        return []
    stays = clause.verb in ("stay", "remain") and context.has_people(clause)
    if stays or (leaves and not clause.objects[1:] and (clause.link == "before" or with_after)):
        clause = replace(clause, verb="leave", places=[], negated=not clause.negated)  # so was there for it
    if clause.verb in verbs.SEE | verbs.HEAR or (clause.negated and clause.verb in verbs.TRUST):
        context.events = []  # not seeing is an event of its own
        context.interpret(replace(clause, modal=""))
        return [(event, False) for event in context.events]
    clause = replace(clause, verb="move") if clause.verb == "touch" else clause
    return [(event, clause.negated) for event in context.suppose(clause)]


def described(text: str, main: str, cast: Cast) -> Supposed:
    """The events of a clause, whose pronouns look first to the question's `main` clause."""
    scratch, people = cast.copy(), named_in(main, cast)
    for name in reversed(people):
        scratch.mention(name)
    if people and "ing" in forms_of(text.partition(" ")[0]):  # "after opening the box"
        text = f"{people[0]} is {text}"
    context = Interpreter(scratch).context
    try:
        clauses = context.parse(text)
        with_after = any(clause.link == "after" for clause in clauses)
        found = [event for clause in clauses for event in _supposed(context, clause, with_after)]
    except UnclearError:
        found = []
    for key in scratch.people.keys() - cast.people.keys() - {SOMEONE}:
        raise BayestomError(unknown("person", scratch.people[key], dict.fromkeys(cast.people.values())))
    cast.things, cast.recent_things = scratch.things, scratch.recent_things
    cast.recent_people = scratch.recent_people
    return [(replace(event, text=f"(supposed) {text}"), denied) for event, denied in found]

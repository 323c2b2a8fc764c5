"""Words that reach someone late or never: notes, texts, and what is left unsaid."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import adjectives, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.witnessing import look_inside, witness
from bayestom.beliefs.reading.syntax.clauses import Clause, heads


def undelivered(context: Context, clause: Clause) -> bool:
    """The last message does not arrive."""
    spoken = context.cast.last_speaker and clause.subjects[0].head in nouns.CHANNELS
    if not (context.conversation and spoken):
        return False
    failed = (clause.said | clause.marks) & adjectives.UNDELIVERED
    lost = clause.verb in verbs.DELIVER if clause.negated else failed
    return bool(lost) and context.each(context.conversation.people[1:], ev.Witness, False, speech=True)


def read_message(context: Context, clause: Clause) -> bool:
    """The last message is read, or goes unread."""
    verb, cast, got = clause.verb, context.cast, not clause.negated and clause.verb != "miss"
    if not cast.last_speaker or clause.content or any(inner.verb in verbs.SAY for inner in clause.later):
        return False
    messages = [phrase for phrase in clause.objects if phrase.head in nouns.CHANNELS]
    named = any(verb == "read" or not context.is_placed(phrase) for phrase in messages)
    a_note = verb == "read" and cast.recent_things[:1] == ["note"]
    meant = verb in verbs.RECEIVE and (clause.negated or a_note) and "it" in heads(clause.objects)
    if not (named or meant) or (got and clause.objects[0].head == "phone"):
        return False
    return context.each(context.agents(clause, context.bystanders()), ev.Witness, got, speech=True)


def unopened(context: Context, clause: Clause) -> bool:
    """A container is not opened."""
    if not (clause.objects and context.has_people(clause) and context.cast.holders):
        return False
    return look_inside(context, context.agents(clause), context.place(clause.objects[0]), False)


def untold(context: Context, clause: Clause) -> bool:
    """A move that someone is not told of is one that they did not see, unless they were said to be there."""
    cast, told = context.cast, heads(clause.objects)
    kept_secret = told and told <= {"everyone", "it", "this"} and not clause.after({"to"})
    if clause.verb in ("tell", "mention") and cast.former and kept_secret:
        presumed = cast.staged - cast.entered - cast.away - cast.watchers
        return context.each(sorted(presumed - {*context.people(clause.subjects)}), ev.Witness, False)
    if told & {"everyone", "nobody"} or clause.verb in verbs.DECEIVE:
        return False
    by_nobody = clause.passive or clause.subjects[0].pronoun == "nobody"
    tellers = [] if by_nobody else context.people(clause.subjects)
    hearers = clause.subjects if clause.passive else clause.objects + clause.after({"to"})
    people = context.others(hearers, tellers)
    for inner in clause.content if clause.passive else ():
        witness(context, people, inner, False, False)
    unplaced = [name for name in people if name not in cast.entered | cast.watchers and cast.former]
    return context.each(people if clause.link == "without" else unplaced, ev.Witness, False)

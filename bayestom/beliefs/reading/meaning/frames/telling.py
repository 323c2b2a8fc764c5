"""The many ways of saying that one person tells another something, brought to that one shape."""

from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import FORMS, grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.syntax.clauses import Clause, heads


def _with_its_words(clause: Clause) -> Clause | None:
    """A note, with the words of its "saying ..." clause as the content."""
    notes = [inner for inner in clause.later if inner.verb in verbs.SAY | {"read"}]
    notes = [inner for inner in notes if not heads(inner.subjects) & grammar.PERSONAL_PRONOUNS]
    if not notes:
        return None
    clause.later = []
    return replace(clause, verb="write", objects=clause.objects + notes[0].objects, content=notes[0].content)


def _received(clause: Clause) -> Clause | None:
    """As in "gets a text from Bob saying that ..."."""
    worded = clause.verb != "find" and (clause.content or clause.objects[-1].quote)
    written = replace(clause, verb="write") if worded else _with_its_words(clause)
    senders = clause.after({"from"})
    return written and replace(written, subjects=senders, objects=clause.subjects + written.objects)


def _sent(context: Context, clause: Clause) -> Clause | None:
    """As in "leaves a note". Its words may follow in a later clause."""
    if written := _with_its_words(clause):
        return written
    if clause.purposes or clause.content or any(phrase.quote for phrase in clause.objects):
        return replace(clause, verb="write")
    a_note = any(p.head in ("note", "message", "voicemail") and p.determiner == "a" for p in clause.objects)
    if clause.verb == "send" or (a_note and not clause.after(grammar.WITHIN)):
        context.sentence.unsaid = True
        return replace(clause, verb="write")
    return None


def _paraphrased(context: Context, clause: Clause) -> Clause | None:
    verb, objects = clause.verb, clause.objects
    if verb in ("hear", "learn") and (sources := list(filter(context.is_people, clause.after({"from"})))):
        return replace(clause, verb="tell", subjects=sources, objects=clause.subjects)
    if verb not in FORMS and clause.content and any(map(context.is_people, clause.after({"to"}))):
        return replace(clause, verb="tell")  # an unlisted verb, in the shape of "says to Ann that"
    passed_on = verb in ("pass", "relay") and "it" in heads(objects) and isinstance(context.last, ev.Tell)
    if passed_on and clause.after({"onto"}):
        return replace(clause, verb="tell", objects=clause.after({"onto"}), places=[])
    if verb == "pretend" and clause.content:
        return replace(clause, verb="lie")
    if verb in ("gesture", "motion", "nod") and clause.after(grammar.POINTING):
        return replace(clause, verb="point")
    if verb == "give" and heads(objects[1:]) == {"call"}:
        return replace(clause, verb="phone", objects=objects[:1])
    if verb == "let" and clause.content and (known := clause.content[0]).verb == "know":
        told = replace(clause, verb="tell", objects=known.subjects)
        return replace(told, content=known.content, places=known.places)
    return None


def as_telling(context: Context, clause: Clause) -> Clause | None:
    """The clause in the shape "A tells B that ...", if it is one of the ways to say that."""
    verb, told = clause.verb, _paraphrased(context, clause)
    if verb == "add" and context.named_things(clause.objects):
        return None
    if verb in ("get", "receive", "find") and heads(clause.objects[:1]) & (nouns.CHANNELS | {"call"}):
        told = _received(clause)
    elif verb in ("send", "leave", "write", "post") and heads(clause.objects) & nouns.CHANNELS:
        told = _sent(context, clause)
    shows = verb == "show" and (clause.objects or clause.content)
    if told or not (shows or verb == "point" or verb in verbs.SAY or verb in verbs.CONVERSE):
        return told
    if not clause.passive:
        return clause
    return replace(clause, subjects=clause.after({"by"}), objects=clause.subjects + clause.objects)

"""Clauses about a container's label, and the reading of it."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import adjectives, grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError, first, heads


def labelled(context: Context, label: Phrase | None, holder: Phrase | None = None) -> str:
    """The container that bears a label: the one named with it, or else the last one mentioned."""
    owner = label and (label.of or (label.owner if label.owner and label.owner.words else None))
    return context.place(owner if holder is None or holder.head in nouns.FEATURES | {"this"} else holder)


def _surface(clause: Clause) -> Phrase | None:
    return first(p for p in clause.after({"on", "onto", "to"}) if p.head not in nouns.PARTS | {"outside"})


def read_label(context: Context, clause: Clause) -> bool:
    shown = [
        p for p in (*clause.objects, *clause.after({"at"})) if p.head in nouns.LABELS - {"lid", "picture"}
    ]
    if not context.has_people(clause):
        return False
    if clause.negated:
        unable = clause.verb == "read" and (clause.modal or shown)
        return bool(unable) and context.each(context.agents(clause), ev.Trait, "illiterate")
    return bool(shown) and context.each(
        context.agents(clause), ev.See, labelled(context, shown[0], _surface(clause))
    )


def _holder_and_words(context: Context, clause: Clause) -> tuple[Phrase | None, list[Phrase]] | None:
    """The container and what its label says, if the clause tells of a label."""
    verb, subject, people, on = clause.verb, clause.subjects[0], context.has_people(clause), _surface(clause)
    says = [phrase for phrase in clause.phrases[len(clause.subjects) :] if phrase.quote is not None]
    pictured = [p.of for p in clause.phrases if p.head == "picture" and p.of and p.of.bare]
    says += pictured if verb in ("have", "show", "be") and not people else []
    if verb in verbs.LABEL:
        active = people and bool(clause.objects)
        return (clause.objects[0] if active else subject), says or clause.objects[active:] or clause.after(
            {"as", "with"}
        )
    if subject.head in nouns.LABELS:
        named = [phrase for phrase in clause.objects if phrase.head not in adjectives.ANY | adjectives.WRONG]
        if verb == "be" and (
            clause.said & adjectives.HINDERING or any(p.head.endswith(("ed", "ble")) for p in named)
        ):
            raise UnclearError  # it may be hard to read
        return on, says or named or clause.after({"for", "of", "as"})
    put_away = verb in verbs.PUT and (
        clause.after(grammar.WITHIN) or any(map(context.is_placed, clause.objects[:1]))
    )
    bears = heads(clause.objects[:1]) & nouns.LABELS - {"lid", "picture"} and not put_away
    shows = says and (verb in ("say", "read", "write") or says[0] in pictured) and not people
    if bears or shows or (says and on and verb == "write"):
        return (subject if not people and (on is None or not on.words) else on), says
    return None


def label(context: Context, clause: Clause) -> bool:
    """A container bears a label, or is given one."""
    verb, cast, subject = clause.verb, context.cast, clause.subjects[0]
    note = verb == "write" and heads(clause.after({"on", "in"})) & nouns.CHANNELS
    looks = verb in verbs.READ_LABEL and context.has_people(clause)
    found = None if verb in verbs.GO or note or looks else _holder_and_words(context, clause)
    if found is None:
        return False
    holder, says = found
    container = labelled(context, subject if subject.head in nouns.LABELS else None, holder)
    context.describe(container, holder)
    claimed = [e.thing for inner in clause.content for e in context.suppose(inner) if isinstance(e, ev.Place)]
    claimed += [cast.thing((p.quote or p.text).lower()) for p in says[:1] if p.quote or p.words]
    cast.holders.add(container)
    context.each([container] if claimed and not clause.negated else [], ev.Label, *claimed[:1])
    cast.mention(container)
    return True

"""Clauses about a container's label, and the reading of it."""

import re

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import FORMS, adjectives, grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.roster import head_of
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError, first, heads

_LEAD_IN = re.compile(
    r"^(?:(?:this \w+ )?contains|actually|contents|inside|.*the words?):? | (?:inside|only)$"
)


def _is_the_same_container(context: Context, phrase: Phrase) -> bool:
    """Does a new word, such as "the box", mean the one container that holds something?"""
    cast = context.cast
    if not phrase.words or context.known(phrase) or adjectives.DISTINGUISHING.intersection(phrase.spelled):
        return False
    filled = [name for name in set(cast.place_of.values()) if cast.is_container(name) and not cast.former]
    filled = [name for name in filled if head_of(name) not in nouns.FURNITURE and name not in cast.labelled]
    return len(filled) == 1 and (phrase.determiner == "the" or phrase.head not in nouns.CONTAINERS)


def labelled(context: Context, *named: Phrase | None) -> str:
    """The container that bears a label: the first that the phrases name, or else the last one mentioned."""
    for phrase in filter(None, named):
        if phrase.head in nouns.LABELS | nouns.NOTICES | nouns.SURFACES and not context.is_holder(phrase):
            if whole := phrase.of or (phrase.owner if phrase.owner and phrase.owner.words else None):
                return labelled(context, whole)
        elif _is_the_same_container(context, phrase):
            break
        elif (phrase.words and not context.is_room(phrase)) or phrase.head in nouns.CLOSETS:
            return context.place(phrase)
    return context.place(None)


def _surface(clause: Clause) -> Phrase | None:
    return first(clause.after({"on", "onto", "to", "across"}))


def read_label(context: Context, clause: Clause) -> bool:
    """Where there is a label, to read anything but a book or the like is to read that."""
    phrases, reads = clause.objects + clause.after({"at"}), clause.verb == "read"
    shown = [phrase for phrase in phrases if phrase.head in nouns.LABELS - {"lid", "picture"}]
    if not context.has_people(clause):
        return False
    if clause.negated:
        unable = bool(clause.modal or shown) if reads else bool(shown) and "perfect" not in clause.marks
        return unable and context.each(context.agents(clause), ev.Trait, "illiterate")
    some_words = (phrases or clause.content) and not heads(phrases) & nouns.DISTRACTIONS
    if reads and some_words and context.cast.labelled:
        shown = shown or [Phrase()]
    places = [_surface(part) for part in (clause, *clause.content)]
    return bool(shown) and context.each(context.agents(clause), ev.See, labelled(context, shown[0], *places))


def _of_a_label(clause: Clause, quotes: list[Phrase]) -> list[Phrase]:
    """What is said of a label: its words, unless that is how hard it is to read."""
    named = [phrase for phrase in clause.objects if phrase.head not in adjectives.HARMLESS | adjectives.WRONG]
    participles = any(phrase.head.endswith(("ed", "ible", "dable")) for phrase in named)
    if clause.verb == "be" and not quotes and (clause.said & adjectives.HINDERING or participles):
        raise UnclearError
    return quotes or clause.after({"as"}) or named or clause.after({"for", "of"})


def _holders_and_words(context: Context, clause: Clause) -> tuple[list[Phrase | None], list[Phrase]] | None:
    """The phrases that may name the container, and what its label says, if the clause tells of a label."""
    verb, subject, people, on = clause.verb, clause.subjects[0], context.has_people(clause), _surface(clause)
    says = [phrase for phrase in clause.phrases if phrase.quote is not None]
    pictured = [p.of for p in clause.phrases if p.head in nouns.PICTURES and p.of and p.of.bare]
    says += pictured if verb in verbs.INSCRIBE | {"have", "be"} and not people else []
    if verb in verbs.LABEL:
        active = people and bool(clause.objects)
        told = says or clause.objects[active:] or clause.after({"as", "with"})
        return [clause.objects[0] if active else subject], told
    if subject.head in nouns.LABELS or (subject.head in nouns.NOTICES and verb in verbs.INSCRIBE):
        return [on, subject], _of_a_label(clause, says)
    stowed = clause.after(grammar.WITHIN) or any(map(context.is_placed, clause.objects))
    put_away = verb in verbs.PUT and stowed
    bears = heads(clause.objects[:1]) & nouns.LABELS - {"lid", "picture"} and not put_away
    if people:
        writes = (
            says and on and (verb in verbs.INSCRIBE - verbs.SAY | {"write", "paint"} or verb not in FORMS)
        )
        return ([on], says) if bears or writes else None
    claims = verb in verbs.INSCRIBE and subject.head in nouns.CONTAINERS and verb not in verbs.HOLD
    quoted = says and (subject.head in nouns.CONTAINERS or verb in verbs.INSCRIBE or subject.pronoun == "it")
    if bears or claims or quoted:
        return [None if subject.head in nouns.CONTAINERS else on, subject], says or (
            clause.objects if claims else []
        )
    return None


def _is_wording(phrase: Phrase) -> bool:
    return phrase.quote is not None or phrase.head in nouns.WORDINGS


def label(context: Context, clause: Clause) -> bool:
    """A container bears a label, or is given one."""
    verb, cast = clause.verb, context.cast
    if verb not in verbs.LABEL | verbs.INSCRIBE and not any(map(_is_wording, clause.phrases)):
        return False
    note = verb == "write" and heads(clause.after({"on", "in"})) & nouns.CHANNELS
    looks = verb in verbs.READ_LABEL and context.has_people(clause)
    goes = verb in verbs.GO - verbs.INSCRIBE
    found = None if goes or note or looks else _holders_and_words(context, clause)
    if found is None:
        return False
    holders, says = found
    context.others(clause.subjects, [])
    container = labelled(context, *holders)
    context.describe(container, first(filter(None, holders)))
    claimed = [e.thing for inner in clause.content for e in context.suppose(inner) if isinstance(e, ev.Place)]
    words = [(phrase.quote or phrase.text).lower() for phrase in says[:1] if phrase.quote or phrase.words]
    claimed += [cast.thing(_LEAD_IN.sub("", text)) for text in words if len(text) <= ev.MAX_NAME]
    named_for = container.partition(" of ")[2]
    if (
        named_for and claimed and named_for != claimed[0] and container not in cast.holders
    ):  # "a sack of rice"
        context.emit(ev.Place(cast.thing(named_for), container))
    cast.holders.add(container)
    context.each([container] if claimed and not clause.negated else [], ev.Label, *claimed[:1])
    cast.mention(container)
    return True

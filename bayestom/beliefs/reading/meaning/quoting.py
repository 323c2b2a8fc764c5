"""The claims in what someone says, reported or quoted."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.claims import Claim, claims, current
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.syntax.clauses import Clause, heads
from bayestom.beliefs.reading.syntax.text import sentences

_POLAR = re.compile(r"(?i)(is|are) (.{1,60}?) ((?:still )?(?:in|on|under) .{1,60})\?")
_YES_OR_NO = re.compile(r"(?i)yes(?:, it is|, they are)?|yep|no|nope")


def _directions(context: Context, clause: Clause) -> list[Claim]:
    """Both "look in the box" and a bare "in the box" say that the thing last moved is there."""
    where = clause.after(grammar.PLACING) or clause.objects or ([] if clause.verb else clause.subjects)
    if not (where and context.cast.last_moved) or (clause.verb and clause.verb not in verbs.SEARCH):
        return []
    a_place = where[0].determiner == "the" or where[0].head in nouns.CONTAINERS
    if not (clause.verb or clause.places or a_place):
        return []
    return [Claim(context.cast.last_moved[0], context.place(where[0]), negated=clause.negated)]


def yes_or_no(context: Context, quote: str) -> list[Claim]:
    """A bare "yes" or "no" says, or denies, what was last asked."""
    asked, polar = context.question, _POLAR.fullmatch(quote)
    context.question = polar.expand(r"\2 \1 \3") if polar else ""
    if not asked or not _YES_OR_NO.fullmatch(quote):
        return []
    found = claims(context, [inner for inner in context.parse(asked) if inner.verb])
    return [claim._replace(negated=quote[0] in "Nn") for claim in found]


@contextmanager
def in_the_voice_of(context: Context, speaker: str, listeners: list[str]) -> Iterator[None]:
    """Within a quotation, "I" is the speaker and "you" the listener."""
    cast, me = context.cast, context.cast.me
    cast.me, cast.you = speaker, listeners[0] if listeners else "you"
    try:
        yield
    finally:
        cast.me, cast.you = me, "you"


def quoted(context: Context, clause: Clause, listeners: list[str]) -> list[Claim]:
    """The claims in one clause of a quotation."""
    if clause.subjects[1:] and context.is_people(clause.subjects[0]) and not context.has_people(clause):
        clause.subjects = clause.subjects[1:]  # "Ann, the ball is in the bag"
    for phrase in clause.subjects:
        phrase.referents = listeners if phrase.pronoun == "you" and listeners else phrase.referents
    advice = clause.modal and clause.verb in verbs.SEARCH and "you" in heads(clause.subjects)
    if clause.subjects and clause.verb and not advice:
        return claims(context, [clause])
    return [] if clause.negated else _directions(context, clause)


def spoken(context: Context, clause: Clause, speaker: str, listeners: list[str]) -> list[Claim]:
    """The claims in reported or quoted speech."""
    lying = context.sentence.lying
    told = [inner for inner in clause.content if not (lying and inner.link in ("where", "what"))]
    found = claims(context, told)
    for quote in (phrase.quote for phrase in clause.objects if phrase.quote):
        with in_the_voice_of(context, speaker, listeners):
            found += yes_or_no(context, quote)
            for part in (part for part in sentences(quote) if not part.endswith("?")):
                for inner in context.parse(part):
                    found += quoted(context, inner, listeners)
    for purpose in clause.purposes:
        if directions := _directions(context, purpose):  # "tells her to look in the box"
            found += directions
        elif purpose.verb == "let" and purpose.content and purpose.content[0].verb == "know":
            found += claims(context, purpose.content[0].content) or current(context, [])
        elif purpose.verb in verbs.SAY:
            hearers = listeners + context.others(purpose.objects, [speaker], listeners)
            found += spoken(context, purpose, speaker, hearers) or current(context, [])
    return found


def tell(context: Context, speaker: str, found: list[Claim], sincere: bool | None = None) -> None:
    """Emit claims as told to the sentence's listeners. Words about a third mind are taken as they come."""
    listeners, private = tuple(context.sentence.listeners), context.sentence.private
    for thing, value, attribute, negated, about, news in found:
        if about in ((), (speaker,)):
            told = ev.Tell(speaker, thing, value, listeners, private, sincere, negated, attribute, news)
            context.emit(told)
        else:
            context.each(listeners, ev.Believe, thing, value, about, negated, attribute)


def mention(context: Context, speaker: str, subject: str) -> None:
    """Emit talk about a subject. Its words name it, so that a question can find it by any of them."""
    name = context.cast.thing(subject[: ev.MAX_NAME].strip(" .!"))
    context.emit(ev.Mention(speaker, name, tuple(context.sentence.listeners), context.sentence.private))

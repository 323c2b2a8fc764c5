"""Clauses that give a thing a date, an amount or a name."""

import re

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase

_NUMBER = re.compile(r"\W?\d")


def _wording(phrase: Phrase) -> str:
    number = phrase.determiner if phrase.determiner in grammar.NUMBERS or phrase.determiner.isdigit() else ""
    rest = f" of {_wording(phrase.of)}" if phrase.of else ""
    return phrase.quote or f"{number} {phrase.text}{rest}".strip()


def is_value(phrase: Phrase) -> bool:
    """Is it an amount, a time or a date?"""
    counted = _NUMBER.match(_wording(phrase)) or phrase.determiner in grammar.NUMBERS
    return (
        bool(counted or nouns.DATES.intersection(phrase.spelled))
        and phrase.head not in nouns.PLACES - nouns.ELSEWHERE
    )


def _told(context: Context, clause: Clause, holder: Phrase, offered: list[tuple[str, Phrase]]) -> str:
    """The value among the phrases offered: "Friday at 3 pm", or any name where a value is due."""
    if values := [(word, phrase) for word, phrase in offered if is_value(phrase)]:
        return " ".join(f"{word} {_wording(phrase)}" for word, phrase in values).partition(" ")[2]
    due = holder.head in nouns.FACTS or clause.verb in verbs.RENAME
    for word, phrase in offered:
        place = phrase.head in nouns.PLACES or context.is_room(phrase) or context.is_holder(phrase)
        named = not word and (phrase.quote or phrase.is_name)
        if word in ("", "to", "as") and (due or named) and not place and (phrase.words or phrase.quote):
            return _wording(phrase)
    return (
        min(clause.marks & grammar.DAYS, default="")
        if not offered and holder.head in nouns.FACTS | nouns.OCCASIONS
        else ""
    )


def value(context: Context, clause: Clause) -> bool:
    """A thing has a value, or is given a new one."""
    cast, active = context.cast, clause.verb in verbs.RESET and bool(clause.objects) and not clause.passive
    holder = clause.objects[0] if active else clause.subjects[0]
    valued = list(cast.values)[-1:] if cast.discussed not in cast.values else [cast.discussed]
    if holder.pronoun in ("it", "this") and (not valued or valued[0] in cast.place_of or cast.former):
        return False
    if "existential" in clause.marks or not context.named_things([holder], "it", "this"):
        return False
    if (
        holder.words
        and context.is_placed(holder)
        and clause.verb in verbs.RESET
        and holder.head not in nouns.OCCASIONS
    ):
        return False
    offered = [("", phrase) for phrase in clause.objects[active:]]
    offered += [place for place in clause.places[clause.fronted :] if place[0] in grammar.BEFORE_VALUES]
    told = _told(context, clause, holder, offered)
    if not told:
        return False
    doers = clause.subjects if active else clause.after({"by"}) if clause.passive else []
    agents = context.people([phrase for phrase in doers if context.is_people(phrase)])
    thing = context.things([holder])[0] if holder.words else str(valued[0])
    fuller = (
        known
        for known in cast.values.get(thing, ())
        if told.lower() in (known.lower(), *re.findall(r"\d[\d,.]*(?= [a-z]+$)|(?<=^\W)\d.*", known))
    )
    unseen_by = tuple(context.others(clause.after({"unknown_to"}), agents))
    secretly = bool(clause.marks & grammar.SECRETLY)
    return context.each(
        [thing], ev.Change, next(fuller, told), ev.STATE, *agents[:1], unseen_by=unseen_by, secretly=secretly
    )

"""Clauses that give a thing a date, an amount or a name."""

import re

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.moves import change
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase

_NUMBER = re.compile(r"\W?\d")
_BARE_AMOUNT = re.compile(r"\d[\d,.]*(?= [a-z]+$)|(?<=^\W)\d.*")  # the 550 of "550 euros" and of "$550"


def _wording(phrase: Phrase) -> str:
    number = phrase.determiner if phrase.determiner in grammar.NUMBERS or phrase.determiner.isdigit() else ""
    rest = f" of {_wording(phrase.of)}" if phrase.of else ""
    return phrase.quote or f"{number} {phrase.text}{rest}".strip()


def _is_date(words: list[str]) -> bool:
    return any(word in nouns.DATES or ":" in word or word.endswith(("am", "pm", "th")) for word in words)


def _is_value(phrase: Phrase) -> bool:
    """Is it an amount, a time or a date?"""
    if phrase.head in nouns.PLACES - nouns.ELSEWHERE or not phrase.words:
        return False
    counted = phrase.determiner in grammar.NUMBERS or _NUMBER.match(_wording(phrase))
    in_may = phrase.spelled[0] == "may" and _NUMBER.match(phrase.head)
    return bool(counted or in_may or nouns.DATES.intersection(phrase.spelled))


def _told(context: Context, clause: Clause, holder: Phrase, objects: list[Phrase]) -> str:
    """The value in a clause: "Friday at 3 pm", or any name where a value is due."""
    places = [place for place in clause.places[clause.fronted :] if place[0] in grammar.BEFORE_VALUES]
    offered = [("", phrase) for phrase in objects] + places
    if values := [f"{word} {_wording(phrase)}" for word, phrase in offered if _is_value(phrase)]:
        return " ".join(values).partition(" ")[2]
    due = holder.head in nouns.FACTS or clause.verb in verbs.RENAME
    for word, phrase in offered:
        named = not word and (phrase.quote or phrase.is_name)
        if named or (due and (phrase.words or phrase.quote) and word in ("", "to", "as")):
            place = phrase.head in nouns.PLACES or context.is_room(phrase) or context.is_holder(phrase)
            return "" if place else _wording(phrase)
    datable = holder.head in nouns.FACTS | nouns.OCCASIONS
    return min(clause.marks & grammar.DAYS, default="") if datable else ""


def _can_have_a_value(context: Context, clause: Clause, holder: Phrase) -> bool:
    cast = context.cast
    if holder.pronoun in ("it", "this"):
        return bool(cast.values) and not cast.former and _last_valued(context) not in cast.place_of
    if context.is_people(holder):  # "says that the new manager is Ann"
        post = holder.determiner == "the" and not cast.find_person(holder.text)
        return post and context.supposing and clause.verb == "be" and any(p.is_name for p in clause.objects)
    moved = clause.verb in verbs.RESET and holder.head not in nouns.OCCASIONS and context.is_placed(holder)
    return bool(holder.words) and not moved and "existential" not in clause.marks


def _last_valued(context: Context) -> str:
    cast = context.cast
    return cast.discussed if cast.discussed in cast.values else list(cast.values)[-1]


def _valued(context: Context, clause: Clause, holder: Phrase, told: str) -> str:
    """The thing that has the value. A price is a thing of its own, so that "it" can have a date as well."""
    cast = context.cast
    thing = context.things([holder])[0] if holder.words else _last_valued(context)
    if _is_date(told.lower().split()):
        return cast.thing(thing.removesuffix(" price"))
    price = f"{thing} price"
    priced = price in cast.values or (clause.verb == "cost" and "price" not in thing)
    return cast.thing(price) if priced else thing


def value(context: Context, clause: Clause) -> bool:
    """A thing has a value, or is given a new one."""
    active = clause.verb in verbs.RESET and bool(clause.objects) and not clause.passive
    holder = clause.objects[0] if active else clause.subjects[0]
    told = _told(context, clause, holder, clause.objects[active:])
    if not (0 < len(told) <= ev.MAX_NAME and _can_have_a_value(context, clause, holder)):
        return False
    doers = clause.subjects if active else clause.after({"by"} if clause.passive else ())
    agents, thing = context.people(filter(context.is_people, doers)), _valued(context, clause, holder, told)
    known = context.cast.values.get(thing, ())
    same = (old for old in known if told.lower() in (old.lower(), *_BARE_AMOUNT.findall(old)))
    return change(context, clause, thing, next(same, told), agents)

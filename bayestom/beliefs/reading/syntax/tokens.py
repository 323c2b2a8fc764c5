"""A sentence's tokens, with contractions undone and fixed expressions made plain."""

import re
from functools import lru_cache
from typing import NamedTuple

from bayestom.beliefs.reading.lexicon import FORMS, grammar, synonyms
from bayestom.beliefs.reading.lexicon.idioms import opening_with
from bayestom.beliefs.reading.syntax.text import QUOTE

_AMOUNT = r"[$\u20ac\u00a3\u00a5]?\d++(?:[:./]\d++|,\d{3}\b|-\d++)*(?:%|[^\W_]*+(?![\w&'-]))"
_WORD = r"\w+(?:[-&'\u0300-\u036f]\w+)*(?:(?<=s)'(?= ))?"
_TOKEN = re.compile(rf"{QUOTE}|{_AMOUNT}|{_WORD}|[,:()\u2013\u2014]| - ")
_CONTRACTION = re.compile(r"(?i)(.+?)(n't|'s|'re|'ve|'ll|'d|'m|')$")


class Token(NamedTuple):
    """A word. `word` is its lower-case form, and is empty for a quotation."""

    text: str
    word: str
    capital: bool = False


def plain(*words: str) -> list[Token]:
    return [Token(word, word) for word in words]


def is_adverb(word: str) -> bool:
    by_ending = word.endswith("ly") and len(word) > 5 and word not in grammar.NOT_ADVERBS
    return by_ending or word in grammar.ADVERBS


def _uncontracted(base: str, ending: str) -> list[Token]:
    word, ending = base.lower(), synonyms("contractions")[ending.lower()]
    if ending == "not":
        word = synonyms("contractions").get(word, word)  # "wo" of "won't"
    elif ending == "'s" and word in grammar.NEVER_OWNERS:
        ending = "is"
    return [Token(base, word, base[0].isupper()), *plain(ending)]


@lru_cache(maxsize=20_000)
def _tokens_of(raw: str) -> list[Token]:
    """One word, quotation or mark, as the text has it."""
    raw = f"{raw[:-2]}n't" if raw in grammar.UNMARKED_NEGATIONS else raw
    if raw[0] in "\"'":
        return [Token(raw[1:-1].strip(" .,!"), "")]
    if not (raw[-1].isalnum() or raw[0].isalnum() or raw[0] in "_:"):
        return plain(",")
    if raw.lower() == "cannot":
        return plain("can", "not")
    if "'" in raw and (match := _CONTRACTION.match(raw)):
        return _uncontracted(match[1], match[2])
    raw = raw.strip("_") or raw
    raw = raw[3:] if raw.startswith("re-") and raw not in FORMS and raw[3:] in FORMS else raw
    return [Token(raw, raw.lower(), raw[0].isalpha() and not raw[0].islower())]


def _without_asides(found: list[Token]) -> list[Token]:
    """Drop the commas round an adverb. One stays in "it is empty, however, the label says tea"."""
    dropped = set()
    for at, token in enumerate(found[1:-1], start=1):
        aside = is_adverb(token.word) and not token.capital and token.word not in ("then", "too")
        if aside and found[at - 1].word == found[at + 1].word == ",":
            subject_follows = any(t.word in grammar.OPENS_SUBJECT for t in found[at + 2 : at + 3])
            dropped |= {at + 1} if token.word in grammar.CONTRASTS and subject_follows else {at - 1, at + 1}
    return [token for at, token in enumerate(found) if at not in dropped]


@lru_cache(maxsize=10_000)
def tokens(sentence: str) -> tuple[Token, ...]:
    raws = _TOKEN.findall(sentence.lower() if sentence.isupper() else sentence)
    found = [token for raw in raws for token in _tokens_of(raw)]
    words, result, at = [*(token.word for token in found), ""], [], 0
    while at < len(found):
        linking = words[at] in ("is", "was", "are", "were") and len(found) > at + 2
        if linking and words[at + 1] in grammar.FLOATING and opening_with(words[at], words[at + 2]):
            del found[at + 1], words[at + 1]  # "was then called away"
        a_noun = words[at] in FORMS and words[at - 1] in grammar.BEFORE_NOUNS  # "puts the clock in the box"
        entries = [] if a_noun else opening_with(words[at], words[at + 1])
        idiom = next((e for e in entries if words[at : at + len(e[0])] == e[0]), None) if entries else None
        result += plain(*idiom[1]) if idiom else [found[at]]
        at += len(idiom[0]) if idiom else 1
    return tuple(_without_asides(result) if "," in words else result)

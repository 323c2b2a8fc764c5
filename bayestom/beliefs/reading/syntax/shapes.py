"""A sentence's clauses. Sentences that differ only in their names have one shape, which is parsed once."""

import re
from collections.abc import Container
from functools import cache, lru_cache

from bayestom.beliefs.reading.lexicon import FORMS, adjectives, grammar, idioms, key_of, nouns, synonyms
from bayestom.beliefs.reading.lexicon.rewrites import IN_STORIES
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError
from bayestom.beliefs.reading.syntax.parser import Parser
from bayestom.beliefs.reading.syntax.tokens import Token, tokens

MAX_WORDS = 300  # in one sentence
_CAPITALISED = re.compile(r"(?<![^ ])[A-Z][a-z]{2,}[0-9]*(?![^ .,])")
_STAND_IN = "Qq"
_QUOTED = re.compile(rf"[\"':]|{_STAND_IN}|picture|image|photo")  # these may end up in a quotation


@cache
def _vocabulary() -> frozenset[str]:
    """Every word that the parser might treat in its own way."""
    fixed = (idiom for entries in idioms.by_opening().values() for idiom, _ in entries)
    lists = (grammar.every_word(), adjectives.every_word(), FORMS, synonyms("pronouns"))
    common_nouns = nouns.every_word() - (nouns.FEMALE_NAMES | nouns.MALE_NAMES)
    return common_nouns.union(IN_STORIES.words_used(), ["cannot"], *lists, *fixed)


@lru_cache(maxsize=10_000)
def _keyed(shape: str) -> tuple[tuple[Token, ...], frozenset[str]]:
    words = tokens(IN_STORIES.apply(shape))
    return words, frozenset(key_of(token.word) for token in words)


@lru_cache(maxsize=10_000)
def _parsed(shape: str, people: frozenset[str]) -> list[Clause]:
    """The clauses, and an empty one if any word fitted nowhere."""
    words = _keyed(shape)[0]
    if len(words) > MAX_WORDS:
        raise UnclearError
    parser = Parser(words, people)
    clauses = parser.sentence()
    return [*clauses, Clause()] if parser.skipped else clauses


def parse(text: str, people: Container[str]) -> list[Clause]:
    """Clauses that are the caller's to change. `people` holds the keys of the names known so far."""
    if text.count(" ") > MAX_WORDS or len(text) > 40 * MAX_WORDS:
        raise UnclearError
    names: dict[str, Token] = {}

    def stand_in(match: re.Match[str]) -> str:
        word = match[0].lower()
        if word in _vocabulary() or word.endswith("ly"):
            return match[0]
        blank = f"{_STAND_IN}{len(names)}{'s' * word.endswith('s')}"
        names[blank.lower()] = Token(match[0], word, True)
        return blank

    shape = text if _QUOTED.search(text) else _CAPITALISED.sub(stand_in, text)
    known = [key for key in _keyed(shape)[1] if (names[key].word if key in names else key) in people]
    copies: dict[Phrase, Phrase] = {}
    return [clause.unresolved(names, copies) for clause in _parsed(shape, frozenset(known))]

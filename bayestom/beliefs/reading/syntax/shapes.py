"""A sentence's clauses. Sentences that differ only in names and nouns have one shape, parsed once."""

import re
from collections.abc import Container
from functools import cache, lru_cache

from bayestom.beliefs.reading.lexicon import FORMS, adjectives, grammar, idioms, key_of, nouns, synonyms
from bayestom.beliefs.reading.lexicon.rewrites import IN_STORIES
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError
from bayestom.beliefs.reading.syntax.parser import Parser
from bayestom.beliefs.reading.syntax.tokens import Token, tokens

MAX_WORDS = 300  # in one sentence
_NAME = re.compile(r"(?:(?<![^ ])[A-Z][a-z]{2,}[0-9]*|(?<=[Tt]he )[a-z][a-z_]{2,20})(?![^ .,])")
_FIRST_OF_ITS_KIND: dict[tuple[bool, ...], str] = {}  # nouns, by their form and the lists that hold them
_STAND_IN = "Qq"
_QUOTED = re.compile(rf"[\"':]|{_STAND_IN}|picture|image|photo")  # these may end up in a quotation


@cache
def _vocabulary() -> frozenset[str]:
    """Every word that the parser might treat in its own way."""
    lists = (grammar.every_word(), adjectives.every_word(), FORMS, synonyms("pronouns"), idioms.WORDS)
    common_nouns = nouns.every_word() - (nouns.FEMALE_NAMES | nouns.MALE_NAMES | nouns.PLACES)
    return common_nouns.union(IN_STORIES.words_used(), ["cannot"], *lists)


@lru_cache(maxsize=20_000)
def _stand_in(word: str, number: int) -> str:
    """A word that parses as this name or noun does; the word itself if there is none."""
    key, head = word.lower(), word.lower().rpartition("_")[2]
    if key in _vocabulary() or key.endswith("ly") or (word != key and key in nouns.PLACES):
        return word
    if word != key:
        return f"{_STAND_IN}{number}{'s' * key.endswith('s')}"
    if key.endswith(("ed", "ing")) or (head in _vocabulary() and head not in nouns.PLACES):
        return word
    listed = (head in words for words in vars(nouns).values())
    return _FIRST_OF_ITS_KIND.setdefault((head == key, key.endswith("s"), *listed), word)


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


@lru_cache(maxsize=10_000)
def _shape_of(text: str) -> tuple[str, dict[str, Token]]:
    """The text with stand-ins for its names and nouns, and the word behind each."""
    names: dict[str, Token] = {}
    lowered = text.lower()

    def stand_in(match: re.Match[str]) -> str:
        word = match[0]
        blank = _stand_in(word, len(names))
        if blank in names or blank.lower() in lowered:
            return word
        names[blank.lower()] = Token(word, word.lower(), not word.islower())
        return blank

    return text if _QUOTED.search(text) else _NAME.sub(stand_in, text), names


def parse(text: str, people: Container[str]) -> list[Clause]:
    """Clauses that are the caller's to change. `people` holds the keys of the names known so far."""
    if text.count(" ") > MAX_WORDS or len(text) > 40 * MAX_WORDS:
        raise UnclearError
    shape, names = _shape_of(text)
    known = [key for key in _keyed(shape)[1] if (names[key].word if key in names else key) in people]
    copies: dict[Phrase, Phrase] = {}
    return [clause.unresolved(names, copies) for clause in _parsed(shape, frozenset(known))]

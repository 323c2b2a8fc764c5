"""The word lists, as attributes: `verbs.PUT` is the list `PUT` of data/verbs.toml."""

import tomllib
from collections.abc import Callable, Set
from functools import cache, lru_cache
from pathlib import Path
from typing import Any


def load(name: str) -> dict[str, Any]:
    """One file of `data/`."""
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


class Words(frozenset[str]):
    """A word list. The rules combine lists as they go, so each combination is made only once."""

    def __or__(self, other: Set[Any]) -> "Words":
        return _combined(frozenset.union, self, frozenset(other) if isinstance(other, set) else other)

    def __sub__(self, other: Set[Any]) -> "Words":
        return _combined(frozenset.difference, self, frozenset(other) if isinstance(other, set) else other)


@lru_cache(maxsize=1000)
def _combined(operation: Callable[..., frozenset[str]], first: Words, second: Set[str]) -> Words:
    return Words(operation(first, second))


class WordLists:
    """The lists of one file, which may use those of `others`."""

    def __init__(self, name: str, *others: "WordLists") -> None:
        for other in others:
            vars(self).update(vars(other))
        for title, text in load(name).items():
            setattr(self, title, self.expand(text))

    def expand(self, text: str) -> Words:
        """The words of a text, in which one in capitals stands for all of that list."""
        words = set(text.split())
        titles = set(filter(str.isupper, words))
        return Words((words - titles).union(*(getattr(self, title) for title in titles)))

    def every_word(self) -> Words:
        return Words(frozenset().union(*vars(self).values()))

    def __getattr__(self, title: str) -> Words:
        raise AttributeError(f"there is no word list {title}")


@cache
def synonyms(table: str) -> dict[str, str]:
    """One table of data/synonyms.toml, from each word to the one that stands for it."""
    return {word: chosen for chosen, words in _SYNONYMS[table].items() for word in words.split()}


_SYNONYMS = load("synonyms")
verbs, nouns, adjectives, grammar = map(WordLists, ("verbs", "nouns", "adjectives", "grammar"))

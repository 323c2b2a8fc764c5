"""Fixed expressions in all their inflections, with the plainer words that data/idioms.toml gives them."""

from collections import defaultdict
from functools import cache, lru_cache

from bayestom.beliefs.reading.lexicon.inflection import FORMS, forms_of
from bayestom.beliefs.reading.lexicon.lists import grammar, load

Idiom = tuple[list[str], list[str]]  # its words, and the plain ones
_SLOTS = {"one's": grammar.POSSESSIVES, "oneself": grammar.REFLEXIVES}


def _by_first_word(table: dict[str, str]) -> dict[str, list[Idiom]]:
    found = defaultdict(list)
    for plain, idioms in table.items():
        for words in map(str.split, idioms.split("|")):
            found[words[0]].append((words, plain.split()))
    return dict(found)


_FIXED, _VERBAL = (_by_first_word(table) for table in load("idioms").values())
WORDS = {
    word for table in (_FIXED, _VERBAL) for found in table.values() for words, _ in found for word in words
}


def _filled(words: list[str]) -> list[list[str]]:
    slot = next((word for word in words if word in _SLOTS), "")
    return [[filler if word == slot else word for word in words] for filler in _SLOTS.get(slot, ("",))]


@cache
def _spellings(verb: str) -> list[str]:
    return [spelling for spelling in FORMS if FORMS[spelling][0] == verb]


def _inflected_like(model: str, plain: list[str]) -> list[str]:
    """The plain words, with their verb in the form that `model` has."""
    wanted = forms_of(model)
    at = 2 if plain[:2] == ["do", "not"] and "ing" in wanted else 0  # "not knowing"
    options = _spellings(plain[at])
    closest = max(options, key=lambda s: ("past" in wanted & forms_of(s), -len(wanted ^ forms_of(s))))
    return [*plain[1:at], closest, *plain[at + 1 :]]


@lru_cache(maxsize=20_000)
def opening_with(word: str, following: str) -> list[Idiom]:
    """The expressions that may start with these two words, the longest first."""
    found = [entry for entry in _FIXED.get(word, ()) if entry[0][1:2] in ([following], [])]
    for (_, *rest), plain in _VERBAL.get(FORMS[word][0], ()) if word in FORMS else ():
        fitting = (words for words in _filled(rest) if words[:1] in ([following], []))
        found += [([word, *words], _inflected_like(word, plain)) for words in fitting]
    return sorted(found, key=lambda entry: -len(entry[0]))

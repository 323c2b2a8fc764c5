"""Fixed expressions in all their inflections, with the plainer words that data/idioms.toml gives them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from bayestom.beliefs.reading.lexicon.inflection import FORMS, forms_of
from bayestom.beliefs.reading.lexicon.lists import grammar, load

Idiom = tuple[list[str], list[str]]  # its words, and the plain ones
_SLOTS = {"one's": grammar.POSSESSIVES, "oneself": grammar.REFLEXIVES}


def _entries(table: dict[str, str]) -> Iterator[Idiom]:
    for plain, idioms in table.items():
        yield from ((idiom.split(), plain.split()) for idiom in idioms.split("|"))


def _filled(words: list[str]) -> list[list[str]]:
    slot = next((word for word in words if word in _SLOTS), "")
    return [[filler if word == slot else word for word in words] for filler in _SLOTS.get(slot, ("",))]


def _inflected_like(model: str, plain: list[str], spellings: dict[str, list[str]]) -> list[str]:
    """The plain words, with their verb in the form that `model` has."""
    wanted = forms_of(model)
    at = 2 if plain[:2] == ["do", "not"] and "ing" in wanted else 0  # "not knowing"
    options = spellings[plain[at]]
    closest = max(options, key=lambda s: ("past" in wanted & forms_of(s), -len(wanted ^ forms_of(s))))
    return [*plain[1:at], closest, *plain[at + 1 :]]


@cache
def by_opening() -> dict[tuple[str, ...], list[Idiom]]:
    """The expressions with their plain words, longest first, by their first two words."""
    tables, spellings = load("idioms"), defaultdict(list)
    for spelling, (verb, _) in FORMS.items():
        spellings[verb].append(spelling)
    found = list(_entries(tables["fixed"]))
    for (verb, *rest), plain in _entries(tables["verbal"]):
        for spelling in spellings[verb]:
            inflected = _inflected_like(spelling, plain, spellings)
            found += [([spelling, *words], inflected) for words in _filled(rest)]
    table = defaultdict(list)
    for idiom, plain in sorted(found, key=lambda entry: -len(entry[0])):
        table[tuple(idiom[:2])].append((idiom, plain))
    return dict(table)

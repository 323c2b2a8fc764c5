"""The forms of verbs and nouns, and the key by which names are compared."""

import re
import unicodedata
from functools import lru_cache

from bayestom.beliefs.reading.lexicon.lists import synonyms, verbs

NO_FORMS: frozenset[str] = frozenset()
_BASE, _S, _ING, _ED = map(frozenset, (["base"], ["s"], ["ing"], ["past", "participle"]))


def _regular(verb: str) -> list[tuple[str, frozenset[str]]]:
    """Each spelling with its forms. Where a final consonant may double, both spellings are allowed."""
    consonant_y = verb[-1] == "y" and verb[-2] not in "aeiou"
    stems = [verb[:-1] if verb[-1] == "e" and verb not in ("be", "see", "flee") else verb]
    if len(verb) > 2 and verb[-1] not in "aeiouwxy" and verb[-2] in "aeiou" and verb[-3] not in "aeio":
        one_syllable = sum(map(verb.count, "aeiou")) == 1
        stems = [verb + verb[-1]] + ([] if one_syllable else stems)
    hissing = verb.endswith(("s", "sh", "ch", "x", "z", "o"))
    found = [(verb, _BASE), (verb[:-1] + "ies" if consonant_y else verb + ("es" if hissing else "s"), _S)]
    for stem in stems:
        found.append((verb[:-2] + "ying" if verb.endswith("ie") else stem + "ing", _ING))
        if verb not in ("be", "see", "do"):
            found.append((verb[:-1] + "ied" if consonant_y else stem + "ed", _ED))
    return found


def _inflect() -> dict[str, tuple[str, frozenset[str]]]:
    """A spelling that two verbs share goes to the first in the alphabet, and to a regular form first."""
    forms: dict[str, tuple[str, frozenset[str]]] = {}
    for verb in sorted({entry.partition("/")[0] for entry in verbs.every_word()}):
        for spelling, its in _regular(verb):
            forms.setdefault(spelling, (verb, its))
    for verb, *spellings in (entry.split("/") for entry in sorted(verbs.IRREGULAR)):
        for spelling, form in zip(spellings, ("past", "participle"), strict=True):
            owner, its = forms.get(spelling, (verb, NO_FORMS))
            forms[spelling] = owner, its | {form} if owner == verb else its
    forms.update(dict.fromkeys(("is", "are", "am"), ("be", _S)), has=("have", _S))
    return forms | {"were": forms["was"], "lay": ("lay", _BASE | {"past"})}


FORMS = _inflect()  # spelling -> its verb, and which of base, s, ing, past and participle it can be


def forms_of(word: str) -> frozenset[str]:
    return FORMS[word][1] if word in FORMS else NO_FORMS


@lru_cache(maxsize=20_000)
def singular(name: str) -> str:
    """A name without its plural ending. The result is for comparing: "cookie" and "cookies" give "cooky"."""
    if name in synonyms("plurals"):
        return synonyms("plurals")[name]
    bare = re.sub(r"(?:(?<=x|o)|(?<=ch|sh|ss))es$|(?<=..[^s])s$", "", name)
    return re.sub(r"(?<=o)e$", "", re.sub(r"(?<=..)ie$", "y", bare))


def stem(word: str) -> str:
    """A verb's base form, or a noun without its plural."""
    return FORMS[word][0] if word in FORMS else singular(word)


@lru_cache(maxsize=20_000)
def key_of(name: str) -> str:
    """A name without its case, accents or underscores, for comparing."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("_", " ").replace("\u2019", "'"))
    return " ".join("".join(c for c in letters if not "\u0300" <= c <= "\u036f").split())

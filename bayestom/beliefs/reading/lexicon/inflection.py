"""The forms of verbs and nouns, and the key by which names are compared."""

import re
import unicodedata
from collections import defaultdict
from functools import lru_cache

from bayestom.beliefs.reading.lexicon.lists import synonyms, verbs

NO_FORMS: frozenset[str] = frozenset()


def _regular(verb: str) -> dict[str, set[str]]:
    """Spellings by form. Where a final consonant may double, both are allowed."""
    consonant_y = verb[-1] == "y" and verb[-2] not in "aeiou"
    stems = {verb[:-1]} if verb[-1] == "e" and verb not in ("be", "see", "flee") else {verb}
    if len(verb) > 2 and verb[-1] not in "aeiouwxy" and verb[-2] in "aeiou" and verb[-3] not in "aeio":
        one_syllable = sum(letter in "aeiou" for letter in verb) == 1
        stems = {verb + verb[-1]} | (set() if one_syllable else stems)
    hissing = verb.endswith(("s", "sh", "ch", "x", "z", "o"))
    past = {verb[:-1] + "ied"} if consonant_y else {stem + "ed" for stem in stems}
    return {
        "base": {verb},
        "s": {verb[:-1] + "ies" if consonant_y else verb + ("es" if hissing else "s")},
        "ing": {verb[:-2] + "ying"} if verb.endswith("ie") else {stem + "ing" for stem in stems},
        **dict.fromkeys(("past", "participle"), set() if verb in ("be", "see", "do") else past),
    }


def _inflect() -> dict[str, tuple[str, frozenset[str]]]:
    irregular = [entry.split("/") for entry in sorted(verbs.IRREGULAR)]
    forms: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for verb in sorted({entry.partition("/")[0] for entry in verbs.every_word()}):
        for form, spellings in _regular(verb).items():
            for spelling in spellings:
                forms[spelling][verb].add(form)
    for verb, past, participle in irregular:
        forms[past][verb].add("past")
        forms[participle][verb].add("participle")
    forms.update({spelling: {"be": {"s"}} for spelling in ("is", "are", "am")})
    forms.update(were={"be": {"past"}}, has={"have": {"s"}}, lay={"lay": {"base", "past"}})
    return {spelling: next((v, frozenset(f)) for v, f in found.items()) for spelling, found in forms.items()}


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

"""What the reader knows of English words. The knowledge is in the TOML files of `data/`."""

from bayestom.beliefs.reading.lexicon.inflection import FORMS, forms_of, key_of, singular, stem
from bayestom.beliefs.reading.lexicon.lists import adjectives, grammar, nouns, synonyms, verbs

__all__ = [
    "FORMS",
    "adjectives",
    "forms_of",
    "grammar",
    "key_of",
    "nouns",
    "singular",
    "stem",
    "synonyms",
    "verbs",
]

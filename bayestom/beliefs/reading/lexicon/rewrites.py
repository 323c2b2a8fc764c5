"""Named rewrites, which say a sentence or a question again in a word order that the reader knows."""

import re
from collections import defaultdict
from functools import cache

from bayestom.beliefs.reading.lexicon.lists import adjectives, load, nouns

_WORD = re.compile(r"[a-z]+|,")
_BLANK = re.compile(r"[_<\[(]|\.\.\.|[^?]$")  # what may be a sentence to complete has the cue "___"
_LISTS = {name: getattr(nouns, name.upper()) for name in ("roles", "groups", "labels", "notices", "products")}
_LISTS["inattentive"] = adjectives.INATTENTIVE
_SHORTHAND = load("shorthand") | {name: "|".join(sorted(words)) for name, words in _LISTS.items()}


def _written_out(pattern: str) -> str:
    return re.sub(r"(?<!\?P)<(\w+)>", lambda found: f"(?:{_written_out(_SHORTHAND[found[1]])})", pattern)


@cache
def expression(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A regular expression that may use the names of data/shorthand.toml. Its line breaks are ignored."""
    return re.compile(re.sub(r"\n *", "", _written_out(pattern)), flags)


class Rewrites:
    """The rules of one file of `data/`. They apply in order, each only to a text with one of its cues."""

    def __init__(self, name: str, flags: int = 0) -> None:
        self.rules, self._flags = load(name), flags
        self._changes = [rule["change"] for rule in self.rules.values()]
        self._by_cue = defaultdict(list)
        for number, rule in enumerate(self.rules.values()):
            for cue in nouns.expand(rule["cues"]):
                self._by_cue[cue].append(number)

    def apply(self, text: str) -> str:
        words = _WORD.findall(text.lower()) + ["___"] * bool("___" in self._by_cue and _BLANK.search(text))
        cued = {number for word in self._by_cue.keys() & words for number in self._by_cue[word]}
        for pattern, plain in (self._changes[number] for number in sorted(cued)):
            text = expression(pattern, self._flags).sub(plain, text)
        return text.lstrip(", ")

    def words_used(self) -> set[str]:
        """The words that the rules look for, with both spellings of "[Tt]he"."""
        patterns = " ".join([*_SHORTHAND.values(), *self._by_cue, *(change[0] for change in self._changes)])
        return set(_WORD.findall(re.sub(r"\\\w|\[[A-Z](\w)\]", r"\1", patterns).lower()))


IN_STORIES = Rewrites("story_rewrites")
IN_QUESTIONS = Rewrites("question_rewrites", re.IGNORECASE)

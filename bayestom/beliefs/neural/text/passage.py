"""A passage is a sentence, or one of several clauses that only commas part, as a row of words."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.queries.choices import term
from bayestom.beliefs.reading.lexicon import grammar, key_of

_TOKEN = re.compile(r"'s\b|[^\W_]+(?:-[^\W_]+)*|[^\w\s']")
_SINGLE_QUOTES = re.compile(r"(?<!\w)'((?:[^']|(?<=\w)'(?=\w))+)'(?!\w)")
_CONTRACTIONS = {
    r"\bcan't\b": "cannot",
    r"\bwon't\b": "will not",
    r"n't\b": " not",
    r"\b([Ii]t|[Hh]e|[Ss]he|[Tt]here|[Tt]hat|[Ww]h(?:o|at|ere))'s\b": r"\1 is",
    r"'re\b": " are",
    r"'ll\b": " will",
    r"'ve\b": " have",
}
_AUXILIARIES = frozenset(("be", "have", "do", "cannot"))
_ARTICLES = frozenset(("a", "the"))
_MAX_PHRASE, _MAX_TITLE = 5, 4


class Word(NamedTuple):
    """A word or a mark. A person is one word, whose `text` is their name however the story refers to them."""

    text: str
    quoted: bool = False
    person: bool = False

    @property
    def lower(self) -> str:
        return "" if self.person else self.text.lower()

    @property
    def base(self) -> str:
        """A verb's base form; any other word as it is."""
        return cues.VERB_FORMS[self.lower][0] if self.is_verb else self.lower

    @property
    def is_verb(self) -> bool:
        return self.lower in cues.VERB_FORMS

    @property
    def is_adverb(self) -> bool:
        return self.lower in cues.ADVERBS or (self.lower.endswith("ly") and len(self.lower) > 5)

    @property
    def is_content(self) -> bool:
        """Could it be part of a thing's name?"""
        lower = self.lower
        closed = lower in grammar.FUNCTION_WORDS or lower in cues.MODALS or lower in cues.PREPOSITIONS
        return lower[:1].isalnum() and not (closed or self.is_adverb or self.base in _AUXILIARIES)

    def among(self, words: Collection[str]) -> bool:
        return self.lower in words or self.base in words or self.lower.removesuffix("s") in words


class Phrase(NamedTuple):
    """A thing's name without its determiner, from the word at `start` to the one before `end`."""

    start: int
    end: int
    name: str

    @property
    def head(self) -> str:
        return head_of(self.name)


def head_of(name: str) -> str:
    return key_of(name).partition(" of ")[0].rpartition(" ")[2]


def terms(text: str) -> set[str]:
    """The words that tell one name or sentence from another."""
    return {term(word.base) for word in words_of(key_of(text).replace("-", " ")) if word.is_content}


def words_of(text: str) -> list[Word]:
    text = _SINGLE_QUOTES.sub(r'"\1"', text)
    for pattern, plain in _CONTRACTIONS.items():
        text = re.sub(pattern, plain, text)
    found, quoted = [], False
    for token in _TOKEN.findall(text):
        quoted ^= token == '"'
        found.append(Word(token, quoted and token != '"'))
    return found


def text_of(words: Iterable[Word]) -> str:
    spaced = re.sub(r" (?=[,.;:!?)]|'s\b)", "", " ".join(word.text for word in words))
    return re.sub(r'" (.*?) "', r'"\1"', spaced).strip(" ,")


@dataclass(frozen=True)
class Passage:
    """Words with their pronouns resolved. `number` is its place in the story; `sentence` is as written."""

    number: int
    sentence: str
    words: tuple[Word, ...]

    def __getitem__(self, at: int) -> Word:
        """The word at a position; past either end, an empty one."""
        return self.words[at] if 0 <= at < len(self.words) else Word("")

    @cached_property
    def text(self) -> str:
        return text_of(self.words)

    @cached_property
    def people(self) -> list[str]:
        return list(dict.fromkeys(word.text for word in self.words if word.person))

    @cached_property
    def terms(self) -> list[set[str]]:
        """Each word's terms; a person has none."""
        return [terms(word.lower) for word in self.words]

    def where(self, words: Collection[str], start: int = 0, end: int | None = None) -> list[int]:
        """The positions of these words, in any of their forms."""
        return [at for at in range(len(self.words))[max(start, 0) : end] if self[at].among(words)]

    def verbs(self, words: Collection[str]) -> list[int]:
        """As `where`, without those that stand as nouns: "the trash", "a place"."""
        return [at for at in self.where(words) if not any(p.start <= at < p.end for p in self.phrases)]

    def mentions(self, name: str) -> list[int]:
        """Where a thing is named, by its head noun."""
        wanted = {term(head_of(name)), term(key_of(name).rpartition(" ")[2])}
        return [at for at, word in enumerate(self.words) if term(key_of(word.lower)) in wanted]

    def clause_start(self, at: int) -> int:
        breaks = self.where({",", ";", ":", "and", "then", *cues.CONTRASTS}, end=at)
        return breaks[-1] + 1 if breaks else 0

    def is_subject(self, at: int) -> bool:
        """Does a person stand here as the doer of something, and not as an owner or an object?"""
        before, after = self[at - 1], self[at + 1]
        if not self[at].person or after.text == "'s":
            return False
        if before.lower in cues.PREPOSITIONS and before.lower not in cues.SUBORDINATORS:
            sender = before.lower == "from" and self[at - 2].among(cues.MESSAGES)
            return (
                sender or before.lower == "by" or (before.lower == "without" and after.lower.endswith("ing"))
            )
        return not before.is_verb or after.is_verb or after.is_adverb or before.base in _AUXILIARIES

    def group_at(self, at: int) -> list[str]:
        """The person here, with those joined to them before: "Ann, Bob and Cy"."""
        group, joined = [self[at].text], False
        while True:
            gap = 2 if (self[at - 2].text, self[at - 1].lower) == (",", "and") else 1
            joined |= self[at - 1].lower == "and"
            at -= gap + 1
            if not (joined and self[at + 1].lower in (",", "and") and self.is_subject(at)):
                return group
            group.insert(0, self[at].text)

    def actors(self, at: int) -> list[str]:
        """Who does what the word at this position tells: the nearest subject before it, or else after it."""
        agents = [i for i in range(at + 1, len(self.words)) if self[i].person and self[i - 1].lower == "by"]
        if agents and self[at - 1].base == "be":
            return [self[agents[0]].text]
        if self._has_a_thing_as_subject(at):
            return []
        relative = [i for i in self.where({"who"}, self.clause_start(at), at) if self[i - 2].person]
        if relative and not any(self.is_subject(i) for i in range(relative[0], at)):
            return [self[relative[0] - 2].text]
        earlier = [
            i for i in range(at) if self.is_subject(i) and not (self[i].quoted or self._in_aside(i, at))
        ]
        if earlier:
            return self.group_at(earlier[-1])
        later = [i for i in range(at, len(self.words)) if self.is_subject(i)]
        return [self[later[0]].text] if later and self[at].lower.endswith("ing") else []

    def _in_aside(self, at: int, before: int) -> bool:
        """Is the word in a clause such as ", whom she trusts,", which ends before the other position?"""
        opening = self.where({","}, end=at)[-1:]
        relative = any(
            self[comma + 1].lower.endswith(("who", "whom", "whose", "which", "ing")) for comma in opening
        )
        subordinate = (
            at > 1 and self[at - 1].lower in cues.SUBORDINATORS and any(map(self.is_subject, range(at)))
        )
        return (relative or subordinate) and bool(self.where({","}, at, before))

    def _has_a_thing_as_subject(self, at: int) -> bool:
        """As in "..., which is in the hall" and "and the label says"."""
        at -= 1
        while self[at].is_adverb or self[at].base in _AUXILIARIES:
            at -= 1
        opens_clause = any(
            thing.end == at + 1
            and thing.start - 1 == self.clause_start(at)
            and self[thing.start - 1].lower == "the"
            for thing in self.phrases
        )
        return opens_clause or self[at].lower == "which"

    def order(self, at: int) -> tuple[int, int, int]:
        """When the word's event happens: a clause with "after" comes first, and one with "before" last."""
        joiners = self.where(("after", "while", "when", "once", "before", ","), end=at)
        joiner = self[joiners[-1]].lower if joiners else ","
        return self.number, {",": 0, "before": 1}.get(joiner, -1 if joiners[-1:] != [0] else 0), at

    def phrase_at(self, start: int) -> Phrase | None:
        """The name of a thing that starts here, after any determiner, owner or quotation mark."""
        while self[start].lower in cues.BEFORE_A_NAME or self[start + 1].text == "'s":
            start += 1
        end = start
        while end - start < _MAX_PHRASE and self._continues(start, end):
            end += 1
        name = text_of(word for word in self.words[start:end] if word.text != ",")
        return Phrase(start, end, name) if name else None

    def _continues(self, start: int, at: int) -> bool:
        word, before, after = self[at], self[at - 1], self[at + 1]
        if self.is_title(at) and (at == start or before.quoted):
            return word.lower[:1].isalnum()
        if word.lower in ("can", "back", "front"):  # "the trash can", "the back yard"
            return (
                ((at > start and not after.is_verb) or before.lower in _ARTICLES)
                if word.lower == "can"
                else before.lower == "the"
            )
        if word.text == ",":  # "a shiny, red apple"
            return at == start + 1 and before.lower.endswith(("y", "ed", "ll")) and self._is_noun(at + 1)
        if not word.is_content or (word.lower == "full" and at > start):
            return False
        if at == start or not word.is_verb or before.text == ",":
            return True
        if word.lower.endswith("ing") and after.among(cues.SETTING | cues.CONTAINERS | {"spot"}):
            return True  # "a good hiding place"
        bare = word.lower == word.base and not before.lower.endswith("s")
        takes_object = after.lower in cues.DETERMINERS or after.person
        plural = word.lower.endswith("s") and after.text in ("", ".", ",", "?", "!", ";")
        return (bare or plural) and not takes_object

    def is_title(self, at: int) -> bool:
        """Is the word in a quotation so short that it names something, and is not speech?"""
        near = range(at - _MAX_TITLE, at + _MAX_TITLE + 1)
        marks = [i for i in near if self[i].text == '"']
        closed = any(a < at < b <= a + _MAX_TITLE + 1 for a, b in pairwise(marks))
        return self[at].quoted and closed

    def _is_noun(self, at: int) -> bool:
        return self[at].is_content and not self[at].is_verb

    @cached_property
    def phrases(self) -> list[Phrase]:
        return list(self._phrases())

    def _phrases(self) -> Iterator[Phrase]:
        at = 0
        while at < len(self.words):
            word, before = self[at], self[at - 1]
            introduced = before.lower in cues.DETERMINERS - {"that", "both"} or before.text in ("'s", '"')
            governed = before.lower in cues.PREPOSITIONS - {"to"} or before.among(cues.HOLDING - {"have"})
            named_as = before.base in ("be", "say", "read") and word.lower.removesuffix("s") == word.base
            introduced |= (
                named_as and word.lower not in ("open", "set", "put", "shut") and not self[at + 1].is_content
            )
            as_noun = introduced or (governed and not word.lower.endswith(("ing", "ed")))
            named = self._is_noun(at) or self.is_title(at) or (as_noun and word.is_content)
            phrase = (
                self.phrase_at(at)
                if named or (before.lower in _ARTICLES and word.lower in ("back", "can"))
                else None
            )
            if phrase:
                yield phrase
            at = phrase.end if phrase else at + 1

    @cached_property
    def things(self) -> list[Phrase]:
        """The phrases that may name something solid."""
        return [phrase for phrase in self.phrases if not self[phrase.end - 1].among(cues.NO_THINGS)]

    def thing_after(self, at: int) -> Phrase | None:
        """The thing that directly follows a verb or a preposition."""
        phrase = self.phrase_at(at + 1)
        return next((thing for thing in self.things if phrase and thing.end == phrase.end), None)

"""The values that an answer may take: the choices that the story names, or else the things that it does."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.clauses import preposition_of
from bayestom.beliefs.neural.text.passage import Passage, Phrase, head_of, terms, text_of, words_of
from bayestom.beliefs.queries.choices import means_ignorance

_MAX_CANDIDATES, _MAX_NAME = 6, 5
_NO_CONTENTS = cues.LABELS | cues.SETTING | cues.ROLES | cues.SEE_THROUGH | cues.NO_THINGS | {"lid", "side"}
_BEFORE_CONTENTS = cues.HOLDING | cues.HANDLING | {"find", "discover", "see", "reveal", "inside"}


class Candidate(NamedTuple):
    """A value, with the terms that tell it from its rivals."""

    name: str
    keys: frozenset[str]

    def within(self, passage: Passage) -> list[int]:
        """Where the passage names it."""
        return [at for at, own in enumerate(passage.terms) if own & self.keys]

    def is_inscribed(self, passages: Sequence[Passage]) -> bool:
        return any(_is_on_label(passage, at) for passage in passages for at in self.within(passage))

    def is_place(self, passages: Sequence[Passage]) -> bool:
        """Does the story have something in it, on it or taken to it?"""
        return any(
            preposition_of(passage, phrase) in cues.PLACING | {"from"}
            and (phrase.head in cues.CONTAINERS | cues.SETTING or passage[phrase.start - 1].lower == "the")
            for passage in passages
            for phrase in passage.phrases
            if terms(phrase.head) & terms(self.name)
            and terms(phrase.name) & self.keys
            and not passage[phrase.start].quoted
        )


def named_choices(choices: Sequence[str], passages: Sequence[Passage], thing: str = "") -> list[Candidate]:
    """The choices that the story names. One that is a whole sentence is cut to the words that are its own."""
    choices = sorted(choice for choice in choices if not means_ignorance(choice))
    told = {key for passage in passages for own in passage.terms for key in own} - terms(thing)
    found = []
    for choice in choices:
        keys = terms(choice) & told - terms(" ".join(other for other in choices if other != choice))
        words = [word for word in words_of(choice) if word.is_content or word.lower in ("of", "and")]
        own = words if len(words) <= _MAX_NAME - 2 else [word for word in words if terms(word.text) & keys]
        if keys and own:
            found.append(Candidate(text_of(own).lower(), frozenset(keys)))
    return found


def possible_contents(passages: Sequence[Passage], container: str) -> list[Candidate]:
    """The things that stand where contents or a label's words would, under their first names."""
    found: dict[frozenset[str], Candidate] = {}
    for passage in passages:
        for name in _contents_named(passage, container):
            keys = frozenset(terms(head_of(name)))
            if keys:
                found.setdefault(keys, Candidate(name, keys))
    return list(found.values())[:_MAX_CANDIDATES]


def _contents_named(passage: Passage, container: str) -> Iterator[str]:
    named = passage.mentions(container)
    if not (
        named
        or passage.where(
            cues.LABELS | cues.INSIDE | {'"', "stuff", "pack", "find", "discover", "say", "read"}
        )
    ):
        return
    for phrase in passage.phrases:
        if any(phrase.start <= at < phrase.end for at in named):
            if passage[phrase.end - 2].among(cues.PRODUCTS):  # "a biscuit tin"
                yield passage[phrase.end - 2].text
        elif passage.is_title(phrase.start) or (
            not passage[phrase.end - 1].among(_NO_CONTENTS)
            and (_is_on_label(passage, phrase.end - 1) or _may_be_within(passage, phrase))
        ):
            yield phrase.name


def _is_on_label(passage: Passage, at: int) -> bool:
    """Is the word quoted as a title, or does a word for a label govern it with no "but" between?"""
    if passage.where(cues.DENIALS, at - 3, at):
        return False
    if passage.is_title(at) or passage[at + 1].among(cues.CONTAINERS):
        return True
    hints = passage.where(cues.LABELS, end=at) + [
        verb for verb in passage.verbs({"say", "read"}) if verb < at and not passage.actors(verb)
    ]
    if not hints or passage[at - 1].lower == "in":  # a language, and not what it says
        return False
    says = passage.where({"say", "read", "indicate", "claim", "state", "show", "according"}, max(hints), at)
    breaks = cues.CONTRASTS | (set() if says else cues.INSIDE | {",", "find", "there"})
    return not passage.where(breaks, max(hints), at)


def _may_be_within(passage: Passage, value: Phrase) -> bool:
    before = passage.where(_BEFORE_CONTENTS, end=value.start)
    after = passage.where({"in", "inside", "into", "within", "fill"}, value.end)
    placed = preposition_of(passage, value) in cues.PLACING - {"inside"} | {"at", "from"}
    return bool(before or after) and not placed

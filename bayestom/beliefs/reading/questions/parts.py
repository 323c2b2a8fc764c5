"""A question's people, things and other words. A word that fits nowhere is an error."""

from collections.abc import Container
from dataclasses import dataclass, field

from bayestom.beliefs.reading.lexicon import FORMS, adjectives, grammar, key_of, nouns, synonyms, verbs
from bayestom.beliefs.reading.lexicon.lists import WordLists
from bayestom.beliefs.reading.meaning.cast import Cast
from bayestom.beliefs.reading.meaning.roster import is_a
from bayestom.beliefs.reading.syntax.tokens import Token, is_adverb, tokens
from bayestom.core.errors import BayestomError, unknown

cues = WordLists("question_words", nouns, verbs, grammar)
_MAX_NAME_WORDS = 7


@dataclass
class Parts:
    """A question's things and other words (verbs in base form), and each person's place among the words."""

    people: list[tuple[str, int]] = field(default_factory=list)
    things: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    past: bool = False

    def has(self, kind: Container[str]) -> bool:
        return any(word in kind for word in self.words)

    def word_after(self, at: int) -> str:
        """The first word after a person that tells what they do."""
        telling = (w for w in self.words[at:] if w in cues.WRONG or not (w in cues.IDLE or is_adverb(w)))
        return next(telling, "")

    @property
    def verb(self) -> str:
        """What the last person named does."""
        return self.word_after(self.people[-1][1]) if self.people else ""


class Scanner:
    """Sorts one question's tokens into `Parts`. `values` holds the story's values by their keys."""

    def __init__(self, text: str, cast: Cast, values: dict[str, str]) -> None:
        self.tokens, self.cast, self.values, self.parts = tokens(text), cast, values, Parts()
        self.words = [*(token.word for token in self.tokens), "", ""]

    def scan(self) -> Parts:
        at = 0
        while at < len(self.tokens):
            at += self._kind_of_place(at) or self._name(at) or self._pronoun(at) or self._other(at)
        return self.parts

    def _kind_of_place(self, at: int) -> int:
        """As in "which drawer". Like the three that follow, it returns how many tokens it took."""
        asked = self.words[at - 1] in ("which", "what", "where")
        if not (asked and self.words[at] in nouns.PLACES - nouns.ELSEWHERE):
            return 0
        self.parts.words.append("room" if self.words[at] == "room" else "container")
        return 1

    def _name(self, at: int) -> int:
        marked = self.tokens[at].capital or self.words[at - 1] == "the"
        could_start = marked or self.words[at] not in cues.ENDS_NAME
        name, length = self._name_at(at) if could_start else ("", 0)
        if name and not self.cast.is_person(name):
            self.parts.things.append(name)
        elif name and not (self.words[at + length] == "'s" and self._name_at(at + length + 1)[0]):
            self.parts.people.append((name, len(self.parts.words)))
        return length

    def _name_at(self, at: int) -> tuple[str, int]:
        """The longest name of the story that starts at this token, and its length."""
        count = len(self.tokens)
        if at >= count or (self.words[at] in cues.STARTS_NO_NAME and not (at and self.tokens[at].capital)):
            return "", 0
        stop = next((i for i in range(at + 1, count) if self.words[i] in cues.ENDS_NAME), count)
        lengths = range(min(_MAX_NAME_WORDS, stop - at), 0, -1)
        found = ((self._named_by(self.tokens[at : at + length], at), length) for length in lengths)
        return next(((name, length) for name, length in found if name), ("", 0))

    def _named_by(self, run: tuple[Token, ...], at: int) -> str | None:
        cast, word = self.cast, run[0].word
        if run[-1].word == "'s" or (run[1:] and word in grammar.DETERMINERS - grammar.NUMBERS - {"a", "an"}):
            return None
        text = " ".join([token.text for token in run]).replace(" 's", "'s")
        key, plain = key_of(text), all(t.word not in grammar.FUNCTION_WORDS - {"'s", "of"} for t in run)
        determined = self.words[at - 1] in grammar.DETERMINERS | grammar.POSSESSIVES | {"'s"}
        common = word in FORMS or word in cues.FILLERS | grammar.MODALS or not plain
        ordinary = common and not (run[1:] or determined or (at and run[0].capital))
        if key in self.values and (not ordinary or at >= len(self.tokens) - 3):
            return self.values[key]
        if ordinary and not (key in cast.people and plain and word not in cues.THINKS | grammar.MODALS):
            return None
        if name := cast.things.get(key) or cast.people.get(key) or (plain and cast.find_person(text)):
            return name
        fillers = cues.FILLERS - {"container", "piece"} if determined else cues.FILLERS
        similar = cast.similar_things(text) if plain and run[-1].word not in fillers else []
        general = [thing for thing in cast.last_moved if determined and is_a(thing, key)]
        return next(iter(similar + general), None)

    def _pronoun(self, at: int) -> int:
        cast, word, following = self.cast, self.words[at], self.words[at + 1]
        if word == "you" and word not in cast.people:
            return 2 if following in ("think", "believe", "reckon", "say") else 1
        if word == "you":
            person = cast.people[word]
        elif word in ("i", "me") or (word == "my" and not self._name_at(at + 1)[0]):
            person = cast.person(cast.me) if cast.me == "I" else cast.known_person(cast.me)
        elif word in ("he", "she", "him") or (word == "her" and following in ("to", "")):
            person = self._he_or_she(synonyms("pronouns")[word])
        else:
            return 0
        self.parts.people.append((person, len(self.parts.words)))
        return 1

    def _he_or_she(self, word: str) -> str:
        """Within a chain, a pronoun points back past the nearest believer."""
        cast, named = self.cast, [name for name, _ in self.parts.people]
        cast.recent_people = list(dict.fromkeys([*named[-2::-1], *named[-1:], *cast.recent_people]))
        if len(named) == 1 and word != cast.gender(named[0]) and len(cast.recent_people) == 2:
            cast.recent_people.reverse()  # of two people, "does Kim think she ..." asks about the other
        found = cast.pronoun(word, prefer=() if named else cast.returned or cast.away)
        if not found:
            raise BayestomError(f"cannot tell who {word!r} is. Use a name.")
        return found[0]

    def _other(self, at: int) -> int:
        (text, word, capital), before, following = self.tokens[at], self.words[at - 1], self.words[at + 1]
        if word in (adjectives.PASSING | adjectives.EPITHETS) - cues.FILLERS and word not in FORMS:
            return 1
        describes = before in ("the", "his", "her") and word not in cues.KNOWN | adjectives.DISTINGUISHING
        if describes and self.cast.things.get(following) in self.cast.place_of:
            return 1  # "the precious marble"
        part = word in nouns.PARTS and following == "of"
        known = word in FORMS or word in cues.KNOWN or part or (is_adverb(word) and not capital)
        acts = capital and at and following in FORMS and word not in grammar.NEVER_NOUNS - grammar.MODALS
        if not known or acts or (before == "the" and word not in cues.AFTER_THE):
            is_thing = at and not capital and before not in cues.BEFORE_PERSON
            kind, names = ("thing", self.cast.things) if is_thing else ("person", self.cast.people)
            raise BayestomError(unknown(kind, text, dict.fromkeys(names.values())))
        self.parts.past |= word in ("was", "were", "did")
        self.parts.words.append(word if word in cues.FILLERS or word not in FORMS else FORMS[word][0])
        return 1

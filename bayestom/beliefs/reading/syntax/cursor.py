"""A place in a sentence, and what each word there can be: a name, an adverb or a verb."""

from collections.abc import Container, Sequence

from bayestom.beliefs.reading.lexicon import FORMS, adjectives, forms_of, grammar, key_of, nouns, verbs
from bayestom.beliefs.reading.syntax.tokens import Token, is_adverb

END = Token("", "\0")


class Cursor:
    """The base of the parser.

    Attributes:
        words: Each token in lower case; empty for a name or a quotation.
        verb_due: The cursor is inside a subject's relative clause, with the main verb still to come.
    """

    def __init__(self, tokens: Sequence[Token], people: Container[str]) -> None:
        self.people, self.verb_due = people, False
        self.tokens, self.at, self.length = [*tokens, END, END, END], 0, len(tokens)
        self.names = [self._is_name(at) for at in range(self.length)] + [False] * 3
        self.words = ["" if name else token.word for token, name in zip(self.tokens, self.names, strict=True)]

    def _is_name(self, at: int) -> bool:
        """A capital marks a name, except on a function word, or on a first word that no verb follows."""
        (text, word, capital), following = self.tokens[at], self.tokens[at + 1]
        if capital and word in ("an", "he", "you") and (following.capital or self.tokens[at - 1].capital):
            return True  # "An Li", "Li He"
        if word in grammar.FUNCTION_WORDS or word in grammar.AUXILIARIES or not word:
            acts = following.word in grammar.AUXILIARIES or "s" in forms_of(following.word)
            return len(text) == 1 and text != "I" and capital and (at > 0 or acts)  # "A leaves"
        known = key_of(word) in self.people
        if not capital:
            determined = self.tokens[at - 1].word in grammar.DETERMINERS
            return known and not determined and word not in ("will", "may")
        if word in grammar.ADVERBS | grammar.PARTICLES or (not at and word in nouns.TIMES):
            return known
        if at or known:
            return True
        if word in FORMS or word in grammar.MODALS | adjectives.COMMON:
            as_subject = following.word in FORMS or following.word in grammar.ADVERBS | {"and", "'s", ","}
            first_name = following.capital and "base" in forms_of(word)
            return "ing" not in forms_of(word) and (as_subject or first_name)
        return not word.endswith(tuple(grammar.ADVERB_ENDINGS)) or following.word in FORMS

    @property
    def word(self) -> str:
        return self.words[self.at]

    @property
    def following(self) -> str:
        return self.words[self.at + 1]

    @property
    def done(self) -> bool:
        return self.at >= self.length

    def is_quote(self, at: int) -> bool:
        return not self.tokens[at].word

    def is_adverb(self, at: int) -> bool:
        word = self.words[at]
        if word == "last":
            return self.words[at + 1] in FORMS and self.words[at - 1] not in grammar.DETERMINERS
        if word == "each":
            return at > 0 and (self.names[at - 1] or self.words[at - 1] == "they") and self.is_verb(at + 1)
        return is_adverb(word)

    def past_adverbs(self, at: int) -> int:
        while self.is_adverb(at):
            at += 1
        return at

    def forms(self, at: int) -> frozenset[str]:
        """The verb forms that a token can be. An unlisted word is judged by its ending."""
        word = self.words[at]
        if word in FORMS:
            return FORMS[word][1]
        if word in grammar.MODALS or word == "going_to":
            return forms_of("is")
        if word.endswith("ing") and self.words[at - 1] in grammar.BEFORE_GERUNDS:  # "before boarding the bus"
            return forms_of("moving" if self.words[at + 1] in grammar.OPENS_OBJECT else "")
        unlisted = word not in adjectives.COMMON and "-" not in word
        return forms_of("moved" if unlisted and len(word) > 4 and word.endswith("ed") else word)

    def is_verb(self, at: int) -> bool:
        return bool(self.forms(at))

    def is_unlisted_verb(self, at: int) -> bool:
        """Could this word be a verb in the present tense, if one is due?"""
        word = self.words[at]
        return word.isalpha() and word.endswith("s") and word not in grammar.NEVER_NOUNS

    def is_finite(self, at: int) -> bool:
        return not self.forms(at).isdisjoint(("s", "past"))

    def verb_next(self, at: int) -> bool:
        """Is the first word from here on that is no adverb a verb?"""
        return self.is_verb(self.past_adverbs(at))

    def gerund_next(self, at: int) -> bool:
        return "ing" in self.forms(self.past_adverbs(at))

    def verb_from(self, start: int) -> bool:
        """Is there a finite verb at `start` or after it?"""
        return any(
            self.is_finite(at) and self.words[at] in FORMS and self.words[at - 1] not in grammar.DETERMINERS
            for at in range(start, self.length)
        )

    def main_verb_at(self, at: int) -> bool:
        """Is this the "sits" of "a jar filled with rice sits on the shelf"?"""
        if not (self.verb_due and self.words[at] in FORMS and self.is_finite(at)):
            return False
        takes_over = self.words[at + 1] in grammar.OPENS_OBJECT | {"up"}  # "who found the jar picks up ..."
        may_end = FORMS[self.words[at]][0] in verbs.REST or self.words[at - 1] in nouns.PLACES
        return takes_over or (may_end and not self.verb_from(at + 1))

    def describes(self, at: int) -> bool:
        """Is this a participle that describes a thing, as "labelled" and "filled" do?"""
        return self.words[at] in FORMS and FORMS[self.words[at]][0] in verbs.DESCRIBE

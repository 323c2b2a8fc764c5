"""Words to noun phrases: where one starts, and where it ends."""

from bayestom.beliefs.reading.lexicon import FORMS, adjectives, grammar, nouns, synonyms
from bayestom.beliefs.reading.syntax.clauses import Phrase
from bayestom.beliefs.reading.syntax.cursor import END, Cursor
from bayestom.beliefs.reading.syntax.tokens import Token, plain

_MAX_NESTING = 3  # of "the lid of the box of ..."
_MAX_SUBJECTS = 9


class Phrases(Cursor):
    """The part of the parser that reads "her brother's old tin of beans"."""

    def phrase(self, subject: bool = False, depth: int = 0) -> Phrase | None:
        """The noun phrase at the cursor, if any. A `subject` ends at the first word that can be its verb."""
        start, phrase, word = self.at, Phrase(initial=self.at == 0), self.word
        if self.done:
            return None
        if self.is_quote(start) and self.following not in nouns.CONTAINERS:
            self.at += 1
            return Phrase(quote=self.tokens[start].text)
        if whole := self._opening_word(phrase, subject):
            return whole
        self._nouns(phrase, subject)
        if phrase.initial and phrase.is_name and self.word == "the" and self.is_finite(self.at + 2):
            self.at += 2 * (phrase.head not in nouns.NEVER_NAMES)  # "Polly the rabbit hops"
        if phrase.words:
            if self.word == "of" and depth < _MAX_NESTING and (subject or not phrase.bare):
                self.at += 1
                phrase.of = self.phrase(subject, depth + 1)
            return phrase
        if phrase.owner and phrase.owner.words and self.words[start - 1] in ("at", "to"):
            return Phrase([*phrase.owner.words, *plain("shop")], "the")  # "at the barber's"
        if pronoun := synonyms("determiners_alone").get(phrase.determiner):
            return Phrase(determiner=word if pronoun == "it" else "", pronoun=pronoun)
        self.at = start
        return None

    def _opening_word(self, phrase: Phrase, subject: bool) -> Phrase | None:
        """Take in a determiner or a possessive. A pronoun or a lone number is returned as a whole phrase."""
        start, word = self.at, self.word
        if word in grammar.POSSESSIVES or word in synonyms("pronouns"):
            self.at += 1
            phrase.owner = Phrase(pronoun=synonyms("possessives").get(word, ""))
            object_her = word == "her" and not self._owned_follows(phrase, subject)
            if object_her or word not in grammar.POSSESSIVES:
                return Phrase(pronoun=synonyms("pronouns")[word])
        elif word in grammar.DETERMINERS or word.isdigit():
            phrase.determiner = word
            self.at += 1
            if word.isdigit() and (self.word in ("am", "pm") or not self._is_noun(phrase)):
                self.at += self.word in ("am", "pm")
                return Phrase(self.tokens[start : self.at], "the")
            if word in ("this", "that") and self.is_finite(self.at):
                return Phrase(pronoun="this")
        return None

    def _owned_follows(self, phrase: Phrase, subject: bool) -> bool:
        """Tell "her ball" from "saw her leave"."""
        has_object = self.following in grammar.DETERMINERS or self.following in synonyms("pronouns")
        acts = has_object or "ing" in self.forms(self.at) or self.word in grammar.VERBS_AFTER_HER
        if (subject and self.is_verb(self.at) and acts) or self.names[self.at]:
            return False
        return self._is_noun(phrase) and self.word not in grammar.NOT_OWNED

    def _nouns(self, phrase: Phrase, subject: bool) -> None:
        while True:
            quotable = not phrase.words and (phrase.determiner or self.following in nouns.CONTAINERS)
            if self.word == "'s" and phrase.words:
                phrase.owner = Phrase(phrase.words, phrase.determiner, owner=phrase.owner)
                phrase.words, phrase.determiner = [], ""
            elif self.is_quote(self.at) and quotable:
                phrase.words.append(Token(self.tokens[self.at].text, self.tokens[self.at].text.lower()))
            elif self._is_noun(phrase) and not (phrase.words and self._has_ended(phrase, subject)):
                phrase.words.append(self.tokens[self.at])
            elif not self._between_adjectives(phrase):
                return
            self.at += 1

    def _between_adjectives(self, phrase: Phrase) -> bool:
        """Is the cursor at the comma of "a small, red box", or the "and" of "a red and white box"?"""
        between = self.word in (",", "and") and {phrase.head, self.following} <= adjectives.COMMON
        return between and bool(phrase.words) and not phrase.bare

    def _is_noun(self, phrase: Phrase) -> bool:
        word = self.word
        if self.names[self.at]:
            return True
        if self.done or self.is_quote(self.at):
            return False
        if word in grammar.ALSO_NOUNS:
            if not phrase.words:
                return bool(phrase.determiner or phrase.owner)
            return word == "can" or (word == "one" and phrase.words[-1].word in adjectives.COMMON)
        return word not in grammar.NEVER_NOUNS and not self.is_adverb(self.at)

    def _has_ended(self, phrase: Phrase, subject: bool) -> bool:
        """Has a noun phrase with at least one word ended before the token at the cursor?"""
        at, word, last = self.at, self.word, phrase.words[-1].word
        if self.names[at]:  # "Mary Jane" and "her friend Jane" go on; "the ball Jane" does not
            introduces = last in nouns.ROLES | nouns.NAME_PARTICLES | adjectives.COMMON
            return not (self.names[at - 1] or introduces or len(self.tokens[at].text) == 1)
        if word in nouns.NAME_PARTICLES and self.names[at - 1] and self.names[at + 1]:
            return False
        if word == "can":
            return "base" in self.forms(self.past_adverbs(at + 1))
        noun_too = subject and self.is_finite(at) and last in adjectives.ALSO_NOUNS
        if word.isdigit() or (last in adjectives.COMMON and not phrase.bare and not noun_too):
            return False
        named = phrase.bare and self.names[at - 1] and (subject or last not in nouns.PRODUCTS)
        return self._ends_subject(phrase, named) if subject else named or self._ends_object()

    def _ends_object(self) -> bool:
        at, forms = self.at, self.forms(self.at)
        closes = self.following in grammar.AFTER_PARTICIPLES
        closes = closes or self.is_quote(at + 1) or self.names[at + 1] or self.describes(at)
        reduced = "base" not in forms and not forms.isdisjoint(("ing", "participle")) and closes
        return reduced or self.main_verb_at(at) or self.word in adjectives.AFTER_OBJECTS

    def _ends_subject(self, phrase: Phrase, named: bool) -> bool:
        at, word, following, forms = self.at, self.word, self.following, self.forms(self.at)
        if following in grammar.AUXILIARIES and not named and word not in grammar.REPORTS:
            return False
        last = phrase.words[-1].word
        if not forms:
            goes_on = self.verb_next(at + 1) or following in ("and", ",", "of")
            unlisted_verb = word.endswith("s") and not goes_on
            acts = unlisted_verb and (phrase.bare or last in nouns.ROLES)
            return word == "full" or acts or (named and not phrase.initial)
        if named:
            return True
        verb_follows = self.is_finite(at + 1) and following in FORMS
        noun_first = verb_follows and ("base" in forms or "participle" not in self.forms(at + 1))
        if noun_first and forms <= {"base", "s"}:
            return False  # "the toy train is"
        disagrees = forms == {"base"} and not phrase.bare and not last.endswith("s")
        opens = not any(map(self.is_finite, range(at))) and self.verb_from(at + 1)  # "the tag on it says"
        return not (disagrees and (opens or self.tokens[at + 1] is END or following == ","))

    def clause_ahead(self, at: int, *, loosely: bool = False) -> bool:
        """Do a subject and its verb start here? `loosely`, the verb may be any form, as after "saw"."""
        saved, self.at = self.at, self.past_adverbs(at)
        found, count = self.word == "there" and self.is_verb(self.at + 1), 0
        while not found and (phrase := self.phrase(subject=True)) is not None:
            count, verb = count + 1, self.past_adverbs(self.at)
            plural = count > 1 or phrase.pronoun in ("they", "we", "i", "you") or phrase.head.endswith("s")
            forms = self.forms(verb)
            agrees = loosely or self.is_finite(verb) or (plural and "base" in forms)
            found = bool(forms) and agrees and not self._only_describes(verb)
            found = found or (phrase.pronoun in ("he", "she") and self.is_unlisted_verb(verb))
            if self.word not in ("and", "nor") or count >= _MAX_SUBJECTS:
                break
            self.at += 1
        self.at = saved
        return found

    def _only_describes(self, at: int) -> bool:
        """Tell "a jar filled with rice" from "Ann filled the jar"."""
        if not self.describes(at) or "participle" not in self.forms(at) or self.words[at] in grammar.REPORTS:
            return False
        return self.words[at + 1] in ("with", "of", "from", "out_of", "as", "full") or self.is_quote(at + 1)

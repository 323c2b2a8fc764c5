"""A verb with its auxiliaries: tense, aspect, voice, negation and modality."""

from bayestom.beliefs.reading.lexicon import FORMS, adjectives, forms_of, grammar, nouns
from bayestom.beliefs.reading.syntax.clauses import Clause
from bayestom.beliefs.reading.syntax.phrases import Phrases

_ASPECTS = {"be": "passive", "get": "passive", "have": "perfect"}  # by the auxiliary before a participle


class VerbGroups(Phrases):
    """The part of the parser that reads "had not yet been moved"."""

    def _mark(self, clause: Clause) -> None:
        clause.negated |= self.word in ("not", "never", "neither")
        clause.marks.add(self.word)
        self.at += 1

    def _verb(self, clause: Clause) -> None:
        """The auxiliaries and the main verb."""
        if self.word in (":", "full") and clause.subjects:
            clause.verb = "say" if self.word == ":" else "be"
            return
        previous = ""
        while forms := self._next_forms(clause, previous, at := self.past_adverbs(self.at)):
            while self.at < at:
                self._mark(clause)
            word, self.at = self.word, at + 1
            if not previous and "past" in forms:
                clause.marks.add("preterite")
            if word == "going_to" and (self.forms(self.at) != {"base"} or self.word in nouns.ELSEWHERE):
                self.at, self.words[at], clause.verb = at, "to", "go"
                break
            if word in grammar.MODALS | {"going_to"}:
                clause.modal = previous = word.replace("going_to", "will")
                continue
            if previous in _ASPECTS:
                clause.marks.add("progressive" if previous == "be" and "ing" in forms else _ASPECTS[previous])
            clause.verb = previous = FORMS[word][0] if word in FORMS else word
            clause.forms = forms
        if clause.modal and not clause.verb:
            clause.verb = "do"

    def _next_forms(self, clause: Clause, previous: str, at: int) -> frozenset[str] | None:
        """The forms of the word at `at`, if it can come next in the group."""
        word, forms = self.words[at], self.forms(at) or self._guessed_forms(clause, previous, at)
        if previous == "be":
            done_to = self.words[at + 1] in ("by", "in", "inside", "into")
            adjective = word in adjectives.INATTENTIVE or (word in adjectives.PARTICIPLES and not done_to)
            noun = "ing" in forms and "there" in clause.marks and not clause.subjects  # "there is icing"
            fits = not (adjective or noun) and (word == "going_to" or bool(forms & {"ing", "participle"}))
        elif previous in ("have", "get"):
            fits = "participle" in forms
        else:
            fits = not previous or (previous in grammar.MODALS | {"do"} and "base" in forms)
        return forms if fits else None

    def _guessed_forms(self, clause: Clause, previous: str, at: int) -> frozenset[str]:
        """An unlisted word is a verb if it ends as one, and stands where one is due."""
        word = self.words[at]
        if not previous and clause.subjects and self.is_unlisted_verb(at):
            return forms_of("moves")
        if not previous and clause.link == "to" and self._unlisted_infinitive(at):
            return forms_of("move")
        ongoing = clause.link in grammar.DURING or self.words[at + 1] in grammar.DETERMINERS
        gerund = len(word) > 5 and word.endswith("ing") and not word.endswith("thing")
        return forms_of("moving" if previous == "be" and ongoing and gerund else "")

    def _unlisted_infinitive(self, at: int) -> bool:
        """After "to", a word with an object is a verb: "to milk the cows"."""
        word = self.words[at]
        plain = word.isalpha() and word not in grammar.FUNCTION_WORDS | grammar.PARTICLES | nouns.PLACES
        return plain and self.words[at + 1] in grammar.OPENS_OBJECT and self.words[at + 2] not in grammar.NEXT

"""Phrases to clauses: who did what to what, and where."""

from bayestom.beliefs.reading.lexicon import FORMS, adjectives, grammar, verbs
from bayestom.beliefs.reading.syntax import linking
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase
from bayestom.beliefs.reading.syntax.lists import Lists

MAX_DEPTH = 12


def _is_inverted(clause: Clause) -> bool:
    """As in "in the box is a ball" and "there is a ball": the subject follows the verb."""
    allowed = verbs.REST | {"lay"} if clause.link else verbs.REST | verbs.GO | {"lay"}
    if clause.subjects or clause.verb not in allowed or "ing" in clause.forms:
        return False
    return bool(clause.places or clause.marks & {"there", "here", "inside", "in", "out", "off"})


class Parser(Lists):
    """Reads a sentence from left to right. `skipped` counts the tokens that fitted nowhere."""

    skipped = depth = 0

    def sentence(self) -> list[Clause]:
        """The clauses in the order in which they happen."""
        clauses: list[Clause] = []
        while not self.done:
            start = self.at
            linking.append(clauses, self.clause())
            if self.at == start:
                self.at, self.skipped = start + 1, self.skipped + 1
        clauses = linking.with_tag_first(clauses)
        linking.share_subjects(clauses)
        return linking.in_time_order(clauses)

    def clause(self, subjects: list[Phrase] | None = None, link: str = "") -> Clause:
        clause = Clause(link, subjects or [])
        if self.depth > MAX_DEPTH:
            return clause
        self.depth += 1
        if subjects is None:
            while self._joiner(clause) or self._opener(clause):
                pass
            if not self.is_verb(self.at) or self._bare_subject_ahead():
                self._subjects(clause)
        clause.fronted = len(clause.places)
        self._verb(clause)
        if clause.verb:
            inverted = _is_inverted(clause)
            quoted = not clause.subjects and clause.verb in verbs.SAY | {"ask"} and clause.objects
            if quoted and (speaker := self.phrase()):  # "...," said Ann
                clause.subjects = [speaker]
            while not self.done and self._complement(clause):
                pass
            if inverted and clause.objects:
                clause.subjects, clause.objects, clause.fronted = clause.objects, [], 0
                clause.marks.add("existential")
        self.depth -= 1
        return clause

    def _bare_subject_ahead(self) -> bool:
        """A name in lower case may also be a verb, as in "mark leaves"."""
        verb_follows = self.following in FORMS and self.is_finite(self.at + 1)
        return self.forms(self.at) == {"base"} and verb_follows and self.word not in ("be", "have", "do")

    def _joiner(self, clause: Clause) -> bool:
        """Take in a word that links the clause to its sentence, if one is at the cursor."""
        word, gerund = self.word, self.gerund_next(self.at + 1)
        if word in grammar.JOINERS or word in (",", ":"):
            next_step = word in (",", "and") and self.following in grammar.SEQUENCE | {"and"}
            if next_step and clause.link and clause.after(grammar.TOWARDS):
                return False
            clause.link = clause.link or word
            clause.marks |= {"then", "but"} & {word}
        elif word in grammar.OPENS_CLAUSE and (
            gerund or self.following in grammar.PREPOSITIONS or self.clause_ahead(self.at + 1, loosely=True)
        ):
            opens = clause.link in ("and", "then", "so") or "then" in clause.marks
            clause.marks.add("fronted" if opens or not any(map(self.is_verb, range(self.at))) else "trailing")
            clause.link, clause.negated = word, word == "without"
        elif gerund and word == "instead_of":
            clause.link = "whether"
        elif gerund and word in ("by", "on", "upon"):
            clause.link = "and" if self.at else "after"
        elif not (word == "where" and self.words[self.at - 1] == ","):
            return False
        self.at += 1
        return True

    def _opener(self, clause: Clause) -> bool:
        """Take in an adverb, a quotation, a time or a place that comes before the subject."""
        word = self.word
        existential = word in ("there", "here") and self.verb_next(self.at + 1)
        if self.at == 0 and self._lone_opener():
            self.at += 2
        elif word == "right" and self.following in grammar.PREPOSITIONS | grammar.SUBORDINATORS:
            self.at += 1
        elif self.is_adverb(self.at) or word == "neither" or existential:
            self._mark(clause)
        elif self.at == 0 and self.is_quote(0):
            clause.objects.append(Phrase(quote=self.tokens[0].text))
            self.at += 1
        else:
            return self._time(clause) or self._place(clause, subject=True)
        return True

    def _lone_opener(self) -> bool:
        """As in "Curious, Anne looks": one word and a comma, with no list of names to follow."""
        if self.words[1] != "," or self.is_quote(0) or self.words[0] in grammar.PARTICLES | grammar.ADVERBS:
            return False
        verb = next((at for at in range(2, self.length) if self.is_verb(at)), 0)
        listed = "and" in self.words[:verb] or self.tokens[0].word in self.people
        return not listed and self.clause_ahead(2)

    def _subjects(self, clause: Clause) -> None:
        clause.subjects = self._list(clause, subject=True)
        while clause.subjects:
            after, place_follows = self.at + 1, self.following in grammar.PREPOSITIONS
            gapped = clause.link == "and" and clause.places and self.following == "then"
            if self.is_adverb(self.at):
                self._mark(clause)
            elif gapped:  # "and the pear in the bowl, then leaves"
                break
            elif self.word == "," and self._parenthesis_ahead():
                self.at += 1
                clause.earlier.append(inner := self.clause())
                inner.subjects = inner.subjects or clause.subjects
            elif self.word == "," and (self.is_verb(after) or self.is_adverb(after) or place_follows):
                self.at += 1
            elif not self._place(clause, subject=True):
                break

    def _parenthesis_ahead(self) -> bool:
        """A clause between a subject and its verb: "Ann, once Bob had left, moved it"."""
        if self.following not in grammar.OPENS_CLAUSE:
            return False
        closes = (at for at in range(self.at + 2, self.length) if self.words[at] == ",")
        has_verb = self.gerund_next(self.at + 2) or self.clause_ahead(self.at + 2)
        return has_verb and any(self.verb_next(at + 1) for at in closes)

    def _complement(self, clause: Clause) -> bool:
        """Take in the next thing after the verb. Returns false where the next clause starts."""
        word, after = self.word, self.at + 1
        if self._content(clause) or self._infinitive(clause):
            return True
        following = self.words[self.past_adverbs(after)] if word == ":" else ""
        introduces = word == ":" and (self.is_quote(after) or following in grammar.PLACING)
        if introduces or (word in ("and", "but", ",") and self._contrast_ahead()):
            self.at += 1
        elif word == "not" and (clause.objects or clause.places):  # "in the box, not the basket"
            self.at += 1
            self._place(Clause()) or self.phrase()
        elif self.is_adverb(self.at) or (word == "right" and self.following in grammar.DIRECTIONS):
            self._mark(clause)
        elif self._subordinate_ahead():
            return False
        elif not self._place(clause) and not self._time(clause):
            found = [] if self._runs_on(clause) else self._list(clause, subject=False)
            clause.objects += found
            return bool(found)
        return True

    def _contrast_ahead(self) -> bool:
        at = self.at + 1 + (self.word == "," and self.following in ("and", "but"))
        return self.words[at] == "not" and not self.is_verb(at + 1)

    def _subordinate_ahead(self) -> bool:
        if self.word in ("by", "instead_of"):
            return self.gerund_next(self.at + 1)
        opens = self.word in grammar.OPENS_CLAUSE
        return opens and (self.gerund_next(self.at + 1) or self.clause_ahead(self.at + 1, loosely=True))

    def _runs_on(self, clause: Clause) -> bool:
        """Does another clause, or another verb, start here with no word to join it?"""
        at, word = self.at, self.word
        complete = clause.objects or len(clause.places) > clause.fronted or clause.link == "who"
        inflected = word in FORMS and self.forms(at) != {"base"}
        if complete and inflected and word not in adjectives.PARTICIPLES | {"shut"}:
            return True
        subject = self.tokens[at].capital or self.names[at] or word in ("he", "she", "they", "i", "we")
        could_end = bool(clause.objects or clause.places or clause.verb in verbs.GO)
        return could_end and (subject or self.words[at - 1] == "then") and self.clause_ahead(at)

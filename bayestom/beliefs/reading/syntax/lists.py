"""Phrases in a row, times, and phrases after a preposition."""

from abc import ABC

from bayestom.beliefs.reading.lexicon import grammar, nouns, verbs
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase
from bayestom.beliefs.reading.syntax.embedding import Embedding

_PHRASAL = {("put", "in"), ("plug", "in"), ("pour", "in"), ("get", "out")}


def _apposed(phrase: Phrase, other: Phrase) -> bool:
    """Make "her brother Tom" of "her brother, Tom," and of "Tom, her brother,"."""
    role, name = (phrase, other) if other.is_name else (other, phrase)
    if not name.is_name or role.bare or role.head not in nouns.ROLES:
        return False
    phrase.words, phrase.owner, phrase.determiner = [*role.words, *name.words], role.owner, role.determiner
    return True


class Lists(Embedding, ABC):
    """The part of the parser that reads "with Ann, Bob and Cy" and "the next day"."""

    def _list(self, clause: Clause, subject: bool, short: bool = False) -> list[Phrase]:
        """Phrases joined by commas and "and", each with its relative clause. After a preposition, `short`."""
        found: list[Phrase] = []
        while (phrase := self.phrase(subject)) is not None:
            found.append(phrase)
            if short and subject:
                break
            self._relative(clause, phrase, subject)
            end, joint = self.at, self._past_joint(subject)
            if joint == end or self._list_ends(joint, subject, short):
                break
            if "fronted" in clause.marks and not subject and self._main_clause_at(joint):
                break
            self.at = joint
            following = self.phrase(subject)
            if following is None or (short and self.word in grammar.PLACING and clause.verb):
                self.at = end
                break
            if joint == end + 1 and self.words[end] == self.word == "," and _apposed(phrase, following):
                self.at += subject
                break
            self.at = joint
        return found

    def _main_clause_at(self, at: int) -> bool:
        """In "after she left the room, her son, who was bored, hid it", the son is not left as well."""
        verb = next((i for i in range(at, self.length) if self.is_finite(i)), at)
        return self.words[at - 1] == "," and verb > at and "and" not in self.words[at:verb]

    def _past_joint(self, subject: bool) -> int:
        joint = self.at + (self.word == ",")
        joint += self.words[joint] in ("and", "nor", "or")
        return joint + (self.words[joint] == "then" and not subject and self.names[joint + 1])

    def _list_ends(self, at: int, subject: bool, short: bool) -> bool:
        """Does something other than the list's next phrase start here?"""
        comma = self.word == ","
        if short and comma and not self._goes_on_after_comma(at):
            return True
        that_clause = self.words[at] == "that" and self.clause_ahead(at + 1)
        if that_clause or self.is_verb(at) or self.is_adverb(at):
            return True
        two_subjects = comma and self.names[at] and self.words[at + 1] == "," and self.clause_ahead(at + 2)
        if subject:
            return False
        return two_subjects or self.clause_ahead(at, loosely=comma) or self._placed_subject(at)

    def _goes_on_after_comma(self, at: int) -> bool:
        """After a preposition, only "Ann, Bob and Cy" and "a cup, a box and a bag" go on past a comma."""
        opening = next((i for i in range(self.at - 1, 0, -1) if self.words[i] in grammar.DETERMINERS), 0)
        alike = {self.words[opening], self.words[at + (self.words[at] == "and")]} <= {"a", "an"}
        return alike or (self.names[self.at - 1] and self.names[at])

    def _placed_subject(self, at: int) -> bool:
        """Does a clause such as "the label on the box says" start here?"""
        saved, self.at = self.at, at
        subject = self.phrase(subject=True)
        placed = subject is not None and subject.determiner == "the" and self.word in ("on", "in", "inside")
        found = placed and self.words[saved] in (",", "and") and self.clause_ahead(self.at + 1)
        self.at = saved
        return found

    def _time(self, clause: Clause) -> bool:
        """Pass over "the next day" or "a few minutes"."""
        if nouns.TIMES.isdisjoint(self.words[self.at : self.at + 4]):
            return False
        start, phrase = self.at, self.phrase(subject=True)
        if not (phrase and phrase.head in nouns.TIMES) or self.names[self.at - 1] or self.is_verb(self.at):
            self.at = start
            return False
        following = self.word == "later" or not grammar.NEXT.isdisjoint(phrase.spelled)
        later = following or phrase.determiner in ("that", "one")
        clause.marks.update(["long_after"] if later and phrase.head in nouns.LONG_TIMES else ())
        return True

    def _is_particle(self, clause: Clause, word: str) -> bool:
        """Does the word before the cursor stand alone, with no phrase to follow?"""
        is_out = word in ("out", "off", "outside") and clause.verb in verbs.REST | verbs.GO
        if is_out and self.word.endswith("ing"):
            self.at += not self.is_verb(self.at) or self.following in (",", "\0")  # "is out shopping"
            return True
        handles = clause.verb in verbs.PUT - {"get", "sneak", "slip", "move"} and not clause.objects
        acts = "ing" in self.forms(self.at) and self.following in grammar.DETERMINERS | grammar.PREPOSITIONS
        phrasal = (clause.verb, word) in _PHRASAL and not (
            clause.objects or clause.passive or clause.link == "who"
        )
        return (
            (phrasal and self.word != "the")  # "puts in some pins"
            or word not in (grammar.PREPOSITIONS | grammar.SUBORDINATORS) - {"up"}
            or (word in ("out", "off", "down") and handles)  # "takes out the ball"
            or (word in ("down", "in") and clause.verb in verbs.GO and acts)  # "comes in carrying a box"
        )

    def _place(self, clause: Clause, subject: bool = False) -> bool:
        """A preposition with its phrases, or a particle."""
        word = self.word
        if word not in grammar.OPENS_PLACE:
            return False
        self.at += 1
        found = [] if self._is_particle(clause, word) else self._list(clause, subject, short=word != "except")
        if not found:
            clause.marks.add(word)
        elif word == "on" and found[0].head == "way" and self.word in grammar.PARTICLES | {"to"}:
            clause.later.append(journey := Clause("while", verb="go"))  # "on his way out"
            self._place(journey)
        for phrase in found:
            if phrase.head not in nouns.TIMES | {"way"} or phrase.of or phrase.words[-1].capital:
                clause.places.append((word, phrase))
            if phrase.head in nouns.LATE_TIMES and not (clause.verb or phrase.of):  # "during the night"
                clause.marks.add("long_after")
        return True

"""Clauses inside clauses: relatives, infinitives, and what is said, thought or seen."""

from abc import ABC, abstractmethod

from bayestom.beliefs.reading.lexicon import FORMS, grammar, nouns, stem, verbs
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase
from bayestom.beliefs.reading.syntax.verb_groups import VerbGroups


def _container_in(clause: Clause) -> Phrase | None:
    return next((p for p in clause.subjects + clause.objects if p.head in nouns.CONTAINERS), None)


class Embedding(VerbGroups, ABC):
    """The part of the parser that calls it again."""

    @abstractmethod
    def clause(self, subjects: list[Phrase] | None = None, link: str = "") -> Clause:
        """The clause at the cursor; given `subjects`, it starts with its verb."""

    def _relative(self, clause: Clause, phrase: Phrase, subject: bool) -> None:
        """Add the relative clause at the cursor, if there is one, to `clause`."""
        outer, comma = self.verb_due, self.word == ","
        self.verb_due = outer or (subject and not comma)
        inner = self._relative_clause(clause, phrase, subject, comma)
        self.verb_due = outer
        if inner is None:
            return
        stative = inner.verb in verbs.REST | verbs.HOLD
        stative |= not inner.marks.isdisjoint(("restrictive", "perfect", "passive", "progressive"))
        follows = (inner.negated and inner.verb != "be") or ("now" in inner.marks and not subject)
        holds_before = (subject or stative) and not follows and inner.link != "where"
        (clause.earlier if holds_before else clause.later).append(inner)
        if self.word == "," and self.describes(self.at + 1) and "participle" in self.forms(self.at + 1):
            self._relative(clause, phrase, subject)  # "a bag made of paper, filled with rice"
        elif self.word == "," and (subject or (comma and self.following in grammar.PREPOSITIONS)):
            self.at += 1

    def _relative_clause(self, clause: Clause, phrase: Phrase, subject: bool, comma: bool) -> Clause | None:
        at = self.at + comma
        word = self.words[at]
        reports = clause.verb in verbs.TAKES_CLAUSE or (clause.verb == "be" and phrase.bare)
        unlisted_telling = clause.verb not in FORMS and bool(clause.verb and phrase.pronoun)
        reports = not subject and (reports or unlisted_telling)
        if word in ("who", "whom", "which") or (word == "that" and (not reports or self.is_verb(at + 1))):
            self.at = at + 1
            if self.verb_next(self.at):
                return self.clause([phrase], "who")
            return self._object_relative(clause, phrase, subject, comma)
        if word == "whose":
            self.at = at + 1
            inner = self.clause(link="who")
            for owned in inner.subjects[:1]:
                furniture = phrase.head in nouns.FURNITURE  # "puts the box on the shelf, whose lid ..."
                owned.owner = clause.objects[-1] if furniture and clause.objects else phrase
            return inner
        if word == "where" and not reports and not subject:
            self.at = at + 1
            inner = self.clause(link="where")
            if clause.verb in ("have", "be") and phrase.head in nouns.FURNITURE:
                phrase = _container_in(clause) or phrase  # "has a tin on his desk, in which ..."
            inner.places, inner.fronted = [("in", phrase), *inner.places], inner.fronted + 1
            return inner
        outer_thing = phrase.pronoun or (comma and clause.link == "who" and clause.verb in verbs.DESCRIBE)
        denied = subject and comma and word == "not" and "ing" in self.forms(at + 1)
        if not (word == "full" or denied or (self._reduced(at, subject, comma) and not outer_thing)):
            return None
        self.at = at
        if phrase.head in nouns.FURNITURE | nouns.ROOMS and (word == "full" or self.describes(at)):
            phrase = _container_in(clause) or phrase  # "a jar sits on the counter, filled with rice"
        inner = self.clause([phrase], "who")
        if word != "full" and not denied and "ing" not in self.forms(at):
            inner.marks.add("passive")
        return inner

    def _object_relative(self, clause: Clause, phrase: Phrase, subject: bool, comma: bool) -> Clause:
        """As in "the ball that Ann put in the box". A second place belongs to the outer clause."""
        about_it_all = comma and self.words[self.at - 1] == "which"  # ", which Ann saw"
        inner = self.clause(link="who")
        inner.marks.update(() if comma else ["restrictive"])
        if len(inner.places) > 1 and clause.verb in verbs.PUT and not clause.places and not subject:
            clause.places.append(inner.places.pop())
        if not (about_it_all and inner.verb in verbs.SEE | verbs.KNOW):
            inner.objects.append(phrase)
        return inner

    def _reduced(self, at: int, subject: bool, comma: bool) -> bool:
        """Does "filled with sand" or "lying on the table" start here?"""
        forms = self.forms(at)
        if "base" in forms or forms.isdisjoint(("ing", "participle")) or self.main_verb_at(at):
            return False
        has_object = self.words[at + 1] in grammar.OPENS_OBJECT
        if subject:
            describes = self.describes(at) and not self.names[at - 1] and ("ing" in forms or not has_object)
            return (comma or describes) and self.verb_from(at + 2)
        acts = "ing" in forms or has_object or self.names[at + 1]
        return self.words[at] in FORMS and (not comma or (self.describes(at) and not acts))

    def _infinitive(self, clause: Clause) -> bool:
        at = self.past_adverbs(self.at + 1)
        busy = bool(clause.objects) and clause.objects[-1].head == "busy"
        if self.word == "to" and ("base" in self.forms(at) or self._unlisted_infinitive(at)):
            has_object = self.words[at + 1] in grammar.DETERMINERS | grammar.PRONOUNS
            if self.words[at] in nouns.PLACES - nouns.FURNITURE | nouns.DATES and not has_object:
                return False  # "to work"
            self.at += 1
        elif not ("ing" in self.forms(self.at) and (clause.verb in verbs.TAKES_GERUND or busy)):
            return False
        awaited = clause.after({"for"}) if clause.verb == "wait" else []
        clause.purposes.append(self.clause(awaited or list(clause.subjects), "to"))
        return True

    def _content(self, clause: Clause) -> bool:
        """A clause that is said, thought or seen, with those joined to it."""
        at = self._content_start(clause)
        word = self.words[at]
        that = word == "that" and not (clause.places and clause.verb in FORMS) and self.clause_ahead(at + 1)
        is_where = clause.verb == "be" and self.word == "where"
        if clause.content or not (clause.verb in verbs.TAKES_CLAUSE or that or is_where):
            return False
        quoted = self.is_quote(at) and at > self.at
        if quoted or (word in ("about", "of") and self.words[at + 1] in grammar.INDIRECT_QUESTIONS):
            self.at = at + (not quoted)
            return True
        link = self._content_link(clause, at)
        if not link:
            return False
        subject = [Phrase(pronoun="what")] if link in ("what", "who") and self.verb_next(self.at) else None
        clause.content.append(inner := self.clause(subject, link))
        inner.link = link
        while self._content_goes_on(clause, inner):
            self.at += (self.word == ",") + 1
            self.at += self.word == "that"
            clause.content.append(following := self.clause())
            following.subjects, inner = following.subjects or inner.subjects, following
        return True

    def _content_start(self, clause: Clause) -> int:
        """Past a comma or a colon, and past the aside of "tells her, with a smile, that"."""
        at = self.at + (self.word in (",", ":"))
        if self.word == "," and clause.verb in verbs.SAY and self.words[at] in grammar.PREPOSITIONS:
            ends = (i for i in range(at, min(at + 7, self.length)) if self.words[i : i + 2] == [",", "that"])
            return next(ends, at - 1) + 1
        return at

    def _content_link(self, clause: Clause, at: int) -> str:
        """The word that opens the content, if any starts at `at`. The cursor then moves to its subject."""
        word, following = self.words[at], self.words[at + 1]
        demonstrative = following in nouns.TIMES | {"\0", ",", "and"} or self.is_verb(at + 1)
        that = word == "that" and not demonstrative
        if word in grammar.INDIRECT_QUESTIONS or that:
            if at > self.at and word in ("who", "if"):
                return ""
            self.at = at + 1
            return word
        if word == "as" and clause.verb in verbs.WATCH and clause.link not in grammar.SUBORDINATORS:
            self.at = at + 1
            return "that"
        after_comma = clause.verb in verbs.SAY and "fronted" not in clause.marks
        after_comma &= not any(phrase.quote for phrase in clause.objects)
        adjacent = at == self.at or self.word == ":" or after_comma
        makes_a_thing = clause.verb == "make" and word in ("a", "an", "some")
        if not adjacent or makes_a_thing or (word == "it" and following in ("empty", "open")):
            return ""
        loosely = clause.verb in verbs.TAKES_BARE_VERB
        if not self.clause_ahead(at, loosely=loosely):
            return ""
        if clause.verb in verbs.TAKES_LISTENER and not clause.objects and not clause.passive:
            if not (self.names[at] and self.names[at + 1] and self.is_verb(at + 2)):
                return ""
            clause.objects.append(Phrase([self.tokens[at]]))  # "tells Sally Tom is out"
            at += 1
        self.at = at
        return "that"

    def _content_goes_on(self, outer: Clause, inner: Clause) -> bool:
        at = self.at + (self.word == ",")
        following = self.words[at + 1]
        if self.words[at] != "and" or following == "that":
            return self.words[at] == "and"
        verb = self.past_adverbs(at + 1)
        if self.is_verb(verb):  # "saw Omar take it and put it away", but "saw Omar take it and left"
            acts = inner.verb not in verbs.REST and stem(self.words[verb]) in verbs.PUT - {"leave", "return"}
            return bool(self.forms(verb) & inner.forms) and (acts or not self.forms(verb) & outer.forms)
        return following == "the" and outer.verb not in verbs.SEE and self.clause_ahead(at + 1)

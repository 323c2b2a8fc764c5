"""What the parser makes: phrases, and clauses of them."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field

from bayestom.beliefs.reading.lexicon import nouns, verbs
from bayestom.beliefs.reading.syntax.tokens import Token


class UnclearError(Exception):
    """A clause cannot be read; its sentence goes to `unread`."""


@dataclass(slots=True, eq=False)
class Phrase:
    """A noun phrase, or an adjective after "is". `referents` is filled in once it has been resolved."""

    words: list[Token] = field(default_factory=list)
    determiner: str = ""
    pronoun: str = ""
    owner: "Phrase | None" = None
    of: "Phrase | None" = None
    quote: str | None = None
    initial: bool = False
    referents: list[str] | None = None

    def unresolved(self, names: Mapping[str, Token]) -> "Phrase":
        """A copy that refers to nothing yet, with `names` put back for the words that stand in for them."""
        words = [names.get(token.word, token) for token in self.words] if names else self.words
        owner, of = self.owner and self.owner.unresolved(names), self.of and self.of.unresolved(names)
        return Phrase(words, self.determiner, self.pronoun, owner, of, self.quote, self.initial)

    @property
    def head(self) -> str:
        return self.words[-1].word.rpartition("_")[2] if self.words else self.pronoun or self.determiner

    @property
    def spelled(self) -> list[str]:
        return [token.word for token in self.words]

    @property
    def text(self) -> str:
        return self.words[0].text if len(self.words) == 1 else " ".join([token.text for token in self.words])

    @property
    def bare(self) -> bool:
        return bool(self.words) and not self.determiner and self.owner is None

    @property
    def is_name(self) -> bool:
        return self.bare and self.words[0].capital

    @property
    def is_none(self) -> bool:
        """As in "no tea" and "nothing"."""
        return self.determiner == "no" or self.pronoun in ("nothing", "nobody")

    @property
    def is_abstract(self) -> bool:
        """Whether it names what can neither act nor be moved, as "her kindness" and "the plan" do."""
        by_ending = self.head.endswith(tuple(nouns.ABSTRACT_ENDINGS)) and self.head not in nouns.CONCRETE
        return (by_ending and not self.words[-1].capital) or self.head in nouns.ABSTRACT | {"story"}

    @property
    def is_happening(self) -> bool:
        """Whether it means the last event and no object, as "this" and "the move" do."""
        return self.head in nouns.HAPPENINGS or self.pronoun == "nothing"


def heads(phrases: Iterable[Phrase]) -> set[str]:
    return {phrase.head for phrase in phrases}


def first(phrases: Iterable[Phrase]) -> Phrase | None:
    return next(iter(phrases), None)


@dataclass(slots=True, eq=False)
class Clause:
    """One verb with what belongs to it.

    Attributes:
        link: The word that joins it to the sentence, such as "and", "while" or "who".
        marks: Its adverbs and particles, and "passive", "perfect", "progressive" and "preterite".
        places: Its prepositional phrases; the first `fronted` of them came before the verb.
        content: What is said, thought or seen.
        purposes: Its infinitives.
        earlier, later: Relative clauses that hold before it, or happen after it.
    """

    link: str = ""
    subjects: list[Phrase] = field(default_factory=list)
    verb: str = ""
    forms: frozenset[str] = frozenset()
    modal: str = ""
    negated: bool = False
    marks: set[str] = field(default_factory=set)
    objects: list[Phrase] = field(default_factory=list)
    places: list[tuple[str, Phrase]] = field(default_factory=list)
    fronted: int = 0
    content: list["Clause"] = field(default_factory=list)
    purposes: list["Clause"] = field(default_factory=list)
    earlier: list["Clause"] = field(default_factory=list)
    later: list["Clause"] = field(default_factory=list)

    def after(self, prepositions: Container[str]) -> list[Phrase]:
        return [phrase for word, phrase in self.places if word in prepositions] if self.places else []

    @property
    def phrases(self) -> list[Phrase]:
        return [*self.subjects, *self.objects, *(phrase for _, phrase in self.places)]

    @property
    def passive(self) -> bool:
        return "passive" in self.marks

    @property
    def pluperfect(self) -> bool:
        return "perfect" in self.marks and "preterite" in self.marks

    @property
    def said(self) -> set[str]:
        """The words said of the subject."""
        return {part for p in self.objects for word in p.spelled for part in (word, *word.split("-"))}

    @property
    def is_stative(self) -> bool:
        """Whether it tells how things stand, as "hangs on the hook" does and "hangs the coat" does not."""
        if self.verb not in verbs.REST or (self.passive and self.verb in verbs.PUT and self.after({"by"})):
            return False
        return self.verb in verbs.LINKING or not self.objects

    def unresolved(self, names: Mapping[str, Token], copies: dict[Phrase, Phrase]) -> "Clause":
        """A deep copy to interpret. `copies` keeps phrases shared between clauses as they were."""

        def fresh(phrase: Phrase) -> Phrase:
            return copies.get(phrase) or copies.setdefault(phrase, phrase.unresolved(names))

        subjects, objects = list(map(fresh, self.subjects)), list(map(fresh, self.objects))
        verb_group = (self.verb, self.forms, self.modal, self.negated, self.marks.copy())
        places = [(word, fresh(phrase)) for word, phrase in self.places]
        twin = Clause(self.link, subjects, *verb_group, objects, places, self.fronted)
        for part in ("content", "purposes", "earlier", "later"):
            if inner := getattr(self, part):
                setattr(twin, part, [clause.unresolved(names, copies) for clause in inner])
        return twin

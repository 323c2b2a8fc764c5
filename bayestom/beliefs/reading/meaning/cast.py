"""Whom or what a noun phrase, or a personal pronoun, stands for."""

from collections.abc import Iterable, Sequence

from bayestom.beliefs.reading.lexicon import adjectives, grammar, key_of, nouns, singular
from bayestom.beliefs.reading.meaning.roster import is_a, role_key
from bayestom.beliefs.reading.meaning.scene import Scene
from bayestom.beliefs.reading.syntax.clauses import Phrase

SOMEONE = "someone"
# What counts for or against someone as "he" or "she", in places down the list of those last mentioned.
_OTHER_GENDER, _LIKELY_OTHER_GENDER, _NO_GENDER, _PREFERRED = 100, 6, 0.6, -4


def _hint(name: str) -> str:
    parts = role_key(name).split() or [""]
    for word in (parts[-1], parts[0]) if "'s" in name else (parts[0], parts[-1]):
        if word in nouns.FEMALE_ROLES | nouns.FEMALE_NAMES:
            return "she"
        if word in nouns.MALE_ROLES | nouns.MALE_NAMES:
            return "he"
    return "she" if parts[0].endswith("a") else ""


class Cast(Scene):
    """A scene that also resolves phrases and pronouns."""

    def names_person(self, phrase: Phrase) -> bool:
        """Does the phrase, by its form alone, stand for people?"""
        if phrase.referents:
            return self.is_person(phrase.referents[0])
        if not phrase.words:
            return phrase.pronoun in grammar.PERSONAL_PRONOUNS
        text, first, last = phrase.text, phrase.words[0], phrase.words[-1]
        if key_of(text) in self.things:
            return False
        if role_key(text) in self.people:
            return True
        if phrase.head == "robot" and phrase.determiner in ("a", "no"):  # a toy, until it acts
            return False
        if phrase.head in nouns.ROLES:
            return len(phrase.words) < 2 or phrase.words[-2].word not in nouns.NOT_ALIVE
        if not phrase.bare:
            return last.capital and not nouns.ROLES.isdisjoint(phrase.spelled[:-1])
        if phrase.head in nouns.NEVER_NAMES or first.word in nouns.ROOMS | nouns.CONTAINERS:
            return False
        with_epithet = last.capital and first.word in adjectives.COMMON
        return first.capital or with_epithet or bool(self.find_person(text))

    def gender(self, name: str) -> str:
        """The pronoun "he" or "she", or "" if neither the story nor the name tells."""
        return self.genders.get(name) or _hint(name)

    def pronoun(self, word: str, but: Sequence[str] = (), prefer: Iterable[str] = ()) -> list[str]:
        """The people that a pronoun stands for: recent, of a fitting gender, and if possible in `prefer`."""
        if word in ("i", "you", SOMEONE):
            return [self.person({"i": self.me, "you": self.you}.get(word, word))]
        if word in ("everyone", "nobody"):
            return [name for name in dict.fromkeys(self.people.values()) if name not in (*but, SOMEONE)]
        recent = [name for name in self.recent_people if name not in but]
        if word in ("they", "we"):
            group = [name for name in self.group if name not in but] or recent[:2]
            return list(dict.fromkeys([*group, *([self.person(self.me)] if word == "we" else [])]))
        preferred = set(prefer)

        def cost(name: str) -> float:
            gender, rank = self.gender(name), self.recent_people.index(name)
            mismatch = _OTHER_GENDER if name in self.genders else _LIKELY_OTHER_GENDER
            penalty = 0 if gender == word else _NO_GENDER + mismatch * bool(gender)
            return rank + penalty + _PREFERRED * (name in preferred)

        best = min((name for name in recent if name not in (self.me, "you")), key=cost, default=None)
        if best is None:
            return [] if but else [self.person(word)]
        return [best] if self.genders.setdefault(best, word) == word else []

    def owner_of(self, phrase: Phrase) -> str | None:
        owner = phrase.owner
        if not owner or owner.pronoun in ("it", "they", "we") or not (owner.bare or self.names_person(owner)):
            return None
        if owner.pronoun and phrase.head not in nouns.ROLES and not self.recent_people:
            return None
        named = [name for name in self.recent_people if "'s " not in name and phrase.head in nouns.ROLES]
        return next(iter(self.resolve_people(owner, prefer=named, quietly=True)), None)

    def resolve_people(
        self, phrase: Phrase, but: Sequence[str] = (), prefer: Iterable[str] = (), quietly: bool = False
    ) -> list[str]:
        if phrase.referents is None and phrase.quote is not None:
            phrase.referents = []
        if phrase.referents is None:
            word = phrase.pronoun
            phrase.referents = self._named(phrase) if phrase.words else self.pronoun(word, but, prefer)
        for name in phrase.referents if not quietly or not self.recent_people else ():
            self.mention(name)
        return phrase.referents

    def introduce(self, phrase: Phrase) -> None:
        """Let a pronoun reach someone whose own clause is still to come, if nobody else fits."""
        self.recent_people += [name for name in self._named(phrase) if name not in self.recent_people]

    def _named(self, phrase: Phrase) -> list[str]:
        words = phrase.words
        if len(words) == 1 and phrase.bare and words[0].word not in nouns.ROLES | nouns.GROUPS:
            return [self.find_person(words[0].text) or self.person(words[0].text)]
        if phrase.bare and words[1:] and words[-1].capital and words[0].word in adjectives.EPITHETS:
            words = words[1:]
        if len(self.group) > 1 and phrase.head in nouns.GROUPS | {"former", "latter"}:
            return {"former": self.group[:1], "latter": self.group[-1:]}.get(phrase.head, list(self.group))
        texts = [token.text + "." * (token.word in ("dr", "mr", "mrs", "prof")) for token in words]
        roles = [at for at, token in enumerate(words) if token.word in nouns.ROLES - nouns.TITLES]
        split = roles[-1] + 1 if roles and not (phrase.bare and words[1:]) else 0
        owner, role, name = self.owner_of(phrase), " ".join(texts[:split]), " ".join(texts[split:])
        if not name:
            return [self._by_role(phrase, role, owner)]
        person = self.find_person(name) or self.person(name)
        if role:
            self.people.setdefault(role_key(f"{owner}'s {role}" if owner else role), person)
            self.genders.update({person: _hint(role)} if _hint(role) else {})
        return [person]

    def _by_role(self, phrase: Phrase, role: str, owner: str | None) -> str:
        full = f"{owner}'s {role}" if owner and owner != self.me else role
        same = self.find_person(full) or (self.people.get(role_key(role)) if phrase.owner else None)
        if phrase.owner and phrase.owner.pronoun and phrase.head in nouns.FEMALE_ROLES | nouns.MALE_ROLES:
            same = same or self.find_person(role)
        return same if same and phrase.determiner not in ("a", "another") else self.person(full)

    def resolve_thing(self, phrase: Phrase, but: Sequence[str] = ()) -> str:
        """The thing that a phrase with words names, which may be new."""
        if not phrase.referents:
            whole = phrase.of if phrase.of and phrase.of.words and phrase.head in nouns.PARTS else None
            phrase.referents = [self.resolve_thing(whole, but) if whole else self._thing_named(phrase, but)]
            self.mention(phrase.referents[0])
        return phrase.referents[0]

    def _thing_named(self, phrase: Phrase, but: Sequence[str]) -> str:
        *modifiers, head = (token.text if "_" in token.text else token.text.lower() for token in phrase.words)
        other = "other" in modifiers or phrase.determiner == "another"
        if head == "one" and (model := self.recent_thing(lambda t: self.is_container(singular(t)), bool)):
            head = singular(model).split()[-1]
        full = " ".join([*modifiers, head])
        kept = [word for word in modifiers if word not in adjectives.PASSING | {"other"}]
        name = " ".join([*kept, head, *(["of", *phrase.of.spelled] if phrase.of and phrase.of.bare else [])])
        owner, known = self.owner_of(phrase), self.things.get(key_of(name))
        if known in but and full != name and not other:  # from the open box to the closed box
            return self.thing(full)
        if key_of(full) in self.things and not owner and not other:
            return self.things[key_of(full)]
        if owner and (owned := self._owned(phrase, name, owner)):
            return owned
        if other:
            mentioned = self.similar_things(name)
            return mentioned[1] if len(mentioned) > 1 else self.thing(f"other {name}" if mentioned else name)
        if not known and phrase.determiner not in ("a", "an"):
            fits = [t for t in self.similar_things(name) if t not in but and self._could_mean(name, t, owner)]
            known = fits[0] if fits else self._described(phrase, but)
        name = known or self.things.setdefault(key_of(name), name)
        if owner:
            self.owners.setdefault(name, owner)
        return name

    def _owned(self, phrase: Phrase, name: str, owner: str) -> str | None:
        """A thing is named with its owner if the story does so, or if someone else has one too."""
        owned, known = f"{owner}'s {name}", self.things.get(key_of(name))
        anothers = self.owners.get(known or "", owner) != owner
        if key_of(owned) in self.things or anothers or (not known and phrase.owner and phrase.owner.words):
            self.owners.setdefault(self.thing(owned), owner)
            return self.thing(owned)
        return None

    def _could_mean(self, name: str, thing: str, owner: str | None) -> bool:
        """Someone else's thing does not fit. Nor does "the box" fit boxes that were only seen."""
        one_of_many = thing != name == singular(name) == singular(thing) and thing not in self.place_of
        return not one_of_many and (not owner or self.owners.get(thing, owner) == owner)

    def _described(self, phrase: Phrase, but: Sequence[str]) -> str | None:
        """A thing in play that the phrase names more generally ("the fruit") or fully ("the ripe pear")."""
        if phrase.bare or phrase.of or adjectives.DISTINGUISHING.intersection(phrase.spelled):
            return None
        loose = (t for t in self.recent_things if t in self.place_of and t not in (*but, *self.holders))
        return next((thing for thing in loose if phrase.head == thing or is_a(thing, phrase.head)), None)

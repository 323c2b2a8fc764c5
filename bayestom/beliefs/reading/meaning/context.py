"""A clause's people, things and places, in the light of the story so far."""

from collections.abc import Iterable, Sequence

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import adjectives, grammar, key_of, nouns, verbs
from bayestom.beliefs.reading.meaning.narrative import Narrative
from bayestom.beliefs.reading.meaning.roster import head_of
from bayestom.beliefs.reading.syntax.clauses import Clause, Phrase, UnclearError, heads


def _is_plural(thing: str) -> bool:
    return thing.endswith("s") or thing.rpartition(" ")[2] in nouns.PLURALS


class Context(Narrative):
    """What every frame is given."""

    def is_people(self, phrase: Phrase) -> bool:
        if phrase.pronoun == "they" and phrase.referents is None:
            several_things = self.cast.recent_thing(_is_plural) or len(self.cast.last_moved) > 1
            return not several_things and bool(self.cast.recent_people)
        return self.cast.names_person(phrase)

    def has_people(self, clause: Clause) -> bool:
        return bool(clause.subjects) and all(map(self.cast.names_person, clause.subjects))

    def named_things(self, phrases: Iterable[Phrase], *pronouns: str) -> list[Phrase]:
        """The phrases that are no people, and have words or are one of these pronouns."""
        return [p for p in phrases if (p.words or p.pronoun in pronouns) and not self.is_people(p)]

    def known(self, phrase: Phrase) -> str | None:
        """The thing of the story that a phrase names, if any."""
        return self.cast.find_thing(phrase.text) if phrase.words else None

    def is_placed(self, phrase: Phrase) -> bool:
        """Is this a thing whose place the story has told?"""
        return phrase.pronoun in ("it", "they") or self.known(phrase) in self.cast.place_of

    def is_holder(self, phrase: Phrase) -> bool:
        return self.known(phrase) in self.cast.holders

    def is_room(self, phrase: Phrase) -> bool:
        if not phrase.words or self.is_people(phrase):
            return False
        return self.cast.is_room(self.cast.things.get(key_of(phrase.text), phrase.text))

    def is_secret(self, clause: Clause) -> bool:
        """Is it done by stealth, or from a hidden viewpoint?"""
        watches, means = clause.verb in verbs.WATCH, heads(clause.after(grammar.VANTAGE))
        afar = watches and (means & nouns.SCREENS or any(map(self.is_room, clause.after({"from"}))))
        stealthy = clause.marks & grammar.SECRETLY or clause.after({"unknown_to"})
        return bool(stealthy or afar or means & nouns.VIEWPOINTS)

    def people(
        self, phrases: Iterable[Phrase], but: Sequence[str] = (), prefer: Iterable[str] = ()
    ) -> list[str]:
        names = [name for phrase in phrases for name in self.cast.resolve_people(phrase, but, prefer)]
        return list(dict.fromkeys(names))

    def _could_act(self, phrase: Phrase) -> bool:
        if self.cast.names_person(phrase):
            return True
        if not phrase.words:
            return phrase.quote is None and phrase.pronoun not in ("it", "this", "what")
        if phrase.bare:  # a name has a capital, unless its whole sentence has none
            cased = self.sentence.text[:1].isupper() and not self.sentence.text.isupper()
            return phrase.is_name or not (cased or phrase.head in adjectives.ANY)
        lifeless = nouns.CONTAINERS | nouns.ROOMS | nouns.LABELS | nouns.BODY
        return not phrase.is_abstract and phrase.head not in lifeless

    def agents(self, clause: Clause, prefer: Iterable[str] = ()) -> list[str]:
        """The clause's subjects as people, whatever they look like."""
        actors = list(filter(self._could_act, clause.subjects))
        self.sentence.doubtful |= len(actors) < len(clause.subjects)
        found = self.people(actors, prefer=prefer)
        if clause.places and (excepted := self.people(clause.after({"except"}))):
            found = [name for name in found if name not in excepted]
        if not found and not heads(clause.subjects) & {"nobody", "everyone"}:
            raise UnclearError
        for name in reversed(found):
            self.cast.mention(name)
        self.cast.group = found if len(found) > 1 else self.cast.group
        return found

    def others(
        self, phrases: Iterable[Phrase], agents: Sequence[str], prefer: Iterable[str] = ()
    ) -> list[str]:
        """Those of the phrases that are people; the agents stay first in line for the next pronoun."""
        if not phrases and self.cast.recent_people[: len(agents)] == agents:
            return []
        found = self.people([p for p in phrases if self.is_people(p) and p.pronoun != "self"], agents, prefer)
        for name in reversed(agents):
            self.cast.mention(name)
        return found

    def bystanders(self) -> set[str]:
        """Whom "she" most likely means after a move: not the mover."""
        cast = self.cast
        return cast.returned or cast.away or set(cast.recent_people) - cast.last_movers

    def things(self, phrases: Iterable[Phrase]) -> list[str]:
        """What is moved, seen or sought."""
        found = []
        for phrase in phrases:
            phrase.referents = phrase.referents or self._meant_by(phrase)
            found += phrase.referents
        return found

    def _meant_by(self, phrase: Phrase) -> list[str]:
        cast = self.cast
        if phrase.pronoun == "they" and len(cast.last_moved) > 1:
            return list(cast.last_moved)
        if phrase.pronoun in ("it", "they", "this"):
            cast.mention(found := self._it(phrase.pronoun == "they"))
            return [found]
        held = phrase.pronoun == "everything" and cast.held_in(cast.recent_thing(cast.holders.__contains__))
        if held:
            return held
        if phrase.quote:
            return [cast.thing(phrase.quote.lower())]
        if not phrase.words:
            raise UnclearError
        return self.things([phrase.of]) if phrase.of and phrase.of.pronoun else [cast.resolve_thing(phrase)]

    def _is_movable(self, thing: str) -> bool:
        """Could "it" be this thing? Places could not, nor could the unseen contents of a labelled box."""
        cast = self.cast
        packed = cast.place_of.get(thing) in cast.labelled
        if packed and cast.place_of[thing] in cast.recent_things[: cast.recent_things.index(thing)]:
            return False
        if thing not in cast.holders and (cast.mover.get(thing) or thing in cast.wanted):
            return True
        fixed = cast.is_room(thing) or thing in cast.holders or head_of(thing) in nouns.FIXTURES
        unseen = packed and cast.mover.get(thing) is None
        return not (fixed or unseen) and (thing in cast.place_of or not cast.is_container(thing))

    def _it(self, plural: bool) -> str:
        """The thing in hand, the container just closed, or else the last thing that could be moved."""
        cast, last = self.cast, self.last
        if isinstance(last, ev.Place) and last.place == last.by and last.thing in cast.recent_things[:2]:
            return last.thing
        if self.sentence.closed and not (plural or any(map(cast.held_in, cast.recent_people[:1]))):
            return self.sentence.closed
        if cast.discussed and not cast.place_of:
            return cast.discussed

        def fits(thing: str) -> bool:
            return self._is_movable(thing) and (_is_plural(thing) or not plural)

        def in_play(thing: str) -> bool:
            at_hand = thing in cast.place_of and cast.place_of[thing] not in cast.away
            return fits(thing) and (at_hand or thing in cast.acquired)

        last_resorts = (self._is_movable, cast.labelled.__contains__, lambda thing: not cast.is_room(thing))
        found = cast.recent_thing(in_play, fits, *last_resorts)
        if found is None:
            raise UnclearError
        return found

    def aside(self, phrases: Iterable[Phrase]) -> list[str]:
        """Things that are only wished for or felt about. A new one is not what "it" means next."""
        cast, recent = self.cast, list(self.cast.recent_things)
        found = self.things(phrases)
        if found and found[0] not in cast.place_of and cast.place_of:
            cast.recent_things = recent
        return found

    def take_up(self, clause: Clause) -> None:
        """A thing made, found or bought is what "it" means next; so is any thing, until one has a place."""
        comes_by = clause.verb in verbs.ACQUIRE and not clause.negated
        uses = not self.cast.place_of and clause.verb in verbs.IDLE | verbs.GIVE
        if self.supposing or not (comes_by or uses):
            return
        tools = clause.after({"with", "on"} if clause.verb == "write" else {"with"})
        for phrase in self.named_things(clause.objects + tools):
            intangible = phrase.is_abstract or phrase.head in nouns.INTANGIBLE
            if not (phrase.bare or intangible or (phrase.of and phrase.of.pronoun) or self.is_room(phrase)):
                self.cast.acquired = self.things([phrase])[:1]
                return

    def place(self, phrase: Phrase | None, but: Sequence[str] = (), avoid: str | None = None) -> str:
        """Where something goes or is. "It", or no phrase at all, is the last container mentioned."""
        cast, phrase = self.cast, phrase or Phrase()
        if phrase.referents or phrase.quote:
            return self.things([phrase])[0]
        if self.is_people(phrase):
            people = self.others([phrase], cast.recent_people[:1] if phrase.pronoun else ())
            return people[0] if people else self.place(None, but)
        if phrase.words and not (phrase.of and phrase.of.pronoun and phrase.head in nouns.PARTS):
            return cast.resolve_thing(phrase, [*but, *filter(None, [avoid])])
        tests = (cast.is_container, cast.holders.__contains__, lambda thing: thing not in cast.place_of)
        nothing_moved = not any(by and not cast.is_container(thing) for thing, by in cast.mover.items())
        listed = [lambda thing: head_of(thing) in nouns.CONTAINERS] if nothing_moved else []
        outer = [  # of a tin in a cupboard, or a disc on a desk, "it" is neither the cupboard nor the desk
            place
            for thing in cast.recent_things[:2]
            if (place := cast.place_of.get(thing))
            and (cast.is_container(thing) or (phrase.pronoun != "they" and head_of(place) in nouns.FURNITURE))
        ]
        found = cast.recent_thing(*listed, *tests, but=[*but, *outer] if nothing_moved else but)
        if found is None:
            raise UnclearError
        cast.mention(found)
        phrase.referents = [found]
        return found

    def room(self, phrase: Phrase) -> str | None:
        """A room's name, or `None` for "the room", which is wherever the story takes place."""
        plain = [word for word in phrase.spelled if word not in ("same", "empty")]
        if not phrase.words or (len(plain) == 1 and plain[0] in nouns.THE_SCENE and phrase.owner is None):
            return None
        return self.cast.resolve_thing(phrase)

    def describe(self, container: str, phrase: Phrase | None) -> None:
        """Take in what a container's adjectives say of it."""
        told = set(phrase.spelled[:-1]) if phrase is not None and not self.supposing else set()
        if not told:
            return
        if told & adjectives.SEE_THROUGH:
            self.emit(ev.Container(container, "transparent"))
        elif told & (adjectives.SHUT | {"open"}):
            self.emit(ev.Container(container, "open" if "open" in told else "closed"))

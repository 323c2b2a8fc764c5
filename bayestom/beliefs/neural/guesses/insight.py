"""Guesses at who finds out what a container holds, and who cannot read its label."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.findings import AT_THE_START, Guess, Proposal
from bayestom.beliefs.neural.guesses.speech import reporter
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.candidates import Candidate
from bayestom.beliefs.neural.text.clauses import is_planned, own_clause
from bayestom.beliefs.neural.text.passage import Passage

_SEEN_THROUGH = (AT_THE_START, 3, 0)  # after the contents and the label
_LAST = 10**6  # a position after every word of a passage
_KNOWING = frozenset(("know", "learn", "realize", "realise", "remember"))
_LEARNING = cues.LOOKING | cues.SAMPLING | _KNOWING | {"find", "discover", "notice"}
_OPENINGS = frozenset(("open", "lid", "cover", "uncovered", "lidless", "torn", "hole", "ajar"))
_FAULTS = frozenset(("wrong", "incorrect", "mistake", "mislabel", "misleading", "ignore", "mix-up", "truth"))


@dataclass(frozen=True)
class Insight:
    """What the `believers` can tell about one container."""

    container: str
    believers: Collection[str]
    passages: Sequence[Passage]

    def proposals(self, real: Candidate) -> Iterator[Proposal]:
        yield from (replace(p, order=_SEEN_THROUGH) for p in on_view(self.passages, self.container))
        for agent in dict.fromkeys(self.believers):
            yield from self._legibility(agent)
            for passage in (passage for passage in self.passages if agent in passage.people):
                events = (ev.See(agent, self.container, inside=True, secretly=_is_covert(passage)),)
                ways = [*self._examining(passage, agent), *self._learning(passage, agent, real)]
                yield Proposal(
                    passage, (passage.number, 0, _LAST), [replace(way, events=events) for way in ways]
                )

    def _examining(self, passage: Passage, agent: str) -> Iterator[Guess]:
        """The person opens the container, fills it, or tries what is in it."""
        if passage.mentions(self.container) or passage.where(cues.INSIDE | cues.CLOSURES | {"open"}):
            yield from _looking_inside(passage, agent, self.container)
            for at in _deeds(passage, agent, {"fill", "pack", "refill", "mislabel"})[:1]:
                yield Guess(passage.text, f"{agent} {passage[at].text} the {self.container}.")
        ajar = [at for at in passage.where({"open"}) if self._is_meant(passage, at - 1)]  # "cuts it open"
        closures = [
            at
            for at, word in enumerate(passage.words)
            if word.lower in cues.CLOSURES and passage[at - 2].lower not in ("with", "on")
        ]
        for at in [*closures, *ajar][:1]:
            if _does(passage, agent, at) and not passage.where(cues.NEGATIONS, at - 4, at):
                yield Guess(own_clause(passage, at), f"{agent} opens something.", if_neutral=0.0)
        for at in _deeds(passage, agent, cues.SAMPLING)[:1]:
            yield Guess(passage.text, f"{agent} {passage[at].base}s something.")

    def _is_meant(self, passage: Passage, at: int) -> bool:
        return passage[at].lower == "it" or at in passage.mentions(self.container)

    def _learning(self, passage: Passage, agent: str, real: Candidate) -> Iterator[Guess]:
        """The person finds or is shown the contents, or learns that the label is wrong."""
        text, named = passage.text, [at for at in real.within(passage) if not passage.is_title(at)]
        shown, told = (
            any(passage[at + 1].text == agent for at in passage.verbs(verbs))
            for verbs in ({"show"}, cues.SAYING)
        )
        if named:
            if any(self._is_of_contents(passage, at, named[-1]) for at in _deeds(passage, agent, _LEARNING)):
                yield Guess(text, f"{agent} sees {real.name}.", if_neutral=0.0)
                yield Guess(text, f"{agent} knows about the {real.name}.", if_neutral=0.0)
            if passage.where(cues.SURPRISE):
                yield Guess(text, f"{agent} is surprised.", if_neutral=0.0)
            if shown:
                yield Guess(text, f"{agent} is shown {real.name}.")
        elif passage.where(_FAULTS | cues.INSIDE):
            if shown:
                yield Guess(text, f"{agent} is shown what is inside.")
            if _deeds(passage, agent, _KNOWING):
                yield Guess(text, f"{agent} knows about it.", if_neutral=0.0)
            if told and passage.where(_FAULTS | {"what"}):
                yield Guess(text, f"{agent} is told something.", if_neutral=0.0)

    def _is_of_contents(self, passage: Passage, verb: int, value: int) -> bool:
        """ "Finds pencils" or "sees that the box holds pencils", and not "finds a box of pencils"."""
        between = [at for at in passage.mentions(self.container) if verb < at <= value + 1]
        return verb < value and (not between or bool(passage.where({"that"}, verb, between[0])))

    def _legibility(self, agent: str) -> Iterator[Proposal]:
        """Whether the person can make the label out, from all that the story says on that."""
        hints = [p for p in self.passages if _bears_on_reading(p) and (agent in p.people or not p.people)]
        if hints:
            premise = " ".join(hint.text.rstrip(".") + "." for hint in hints[:3])
            guess = Guess(premise, f"{agent} can read the label.", (), (ev.Trait(agent, "illiterate"),))
            yield Proposal(hints[0], (AT_THE_START, 0, 0), [guess])


def _does(passage: Passage, agent: str, at: int) -> bool:
    """Is the word part of a deed of this person's, which is neither planned nor only reported?"""
    return agent in passage.actors(at) and not is_planned(passage, at) and reporter(passage, at) is None


def _deeds(passage: Passage, agent: str, verbs: Collection[str]) -> list[int]:
    return [at for at in passage.verbs(verbs) if _does(passage, agent, at)]


def _is_covert(passage: Passage) -> bool:
    return bool(passage.where(cues.SECRECY - {"little", "without"}))


def _looking_inside(passage: Passage, agent: str, container: str) -> Iterator[Guess]:
    inward = passage.where({"inside", "in", "into", "contents", "through"})
    for at in passage.where(cues.OPENING | cues.LOOKING | cues.SEARCHING | {"inspect", "examine"}):
        opened = passage.thing_after(at)
        if not _does(passage, agent, at) or passage.where(cues.NEGATIONS, at - 3, at):
            continue
        if any(0 < i - at <= 3 for i in inward) and not passage.where(cues.LABELS, at, at + 4):
            yield Guess(own_clause(passage, at), f"{agent} looks inside.")
        elif passage[at].among(cues.OPENING) and opened and opened.end - 1 in passage.mentions(container):
            yield Guess(own_clause(passage, at), f"{agent} {passage[at].base}s the {container}.")


def looks_inside(passage: Passage, container: str, people: Collection[str]) -> Iterator[Proposal]:
    """Someone opens a container, or looks into it."""
    for agent in dict.fromkeys(people):
        events = (ev.See(agent, container, inside=True, secretly=_is_covert(passage)),)
        guesses = [replace(guess, events=events) for guess in _looking_inside(passage, agent, container)]
        yield Proposal(passage, (passage.number, 0, _LAST), guesses[:1])


def on_view(passages: Sequence[Passage], container: str) -> Iterator[Proposal]:
    """A container shows what is in it. "Cannot see inside" outweighs a mere "glass" or "open"."""
    hidden = any(_hides(passage) for passage in passages)
    events = (ev.Container(container, "transparent"),)
    for passage in passages:
        named = passage.mentions(container)
        hints = {
            passage[at].lower for at in passage.where(cues.SEE_THROUGH) for i in named if -4 < at - i < 9
        }
        guesses = []
        if hints - {"glass"}:
            guesses.append(Guess(passage.text, f"The {container} is transparent.", events))
        if hints and not hidden and not passage.where(cues.OPAQUE):
            material = "glass" if "glass" in hints else "something clear"
            statement = f"The {container} is made of {material}."
            guesses.append(Guess(passage.text, statement, events, weight=0.8, if_neutral=0.7))
        if not hidden and named and _may_stand_open(passage):
            guesses.append(Guess(passage.text, f"The {container} is open.", events, if_neutral=0.0))
        if not hidden and (named or passage.where({"contents", "inside"})) and _tells_of_a_view(passage):
            guesses.append(Guess(passage.text, "Something can be seen.", events, weight=0.9, if_neutral=0.0))
        yield Proposal(passage, (passage.number, 0, _LAST), guesses)


def _hides(passage: Passage) -> bool:
    unable = [at for at in passage.where({"see", "visible"}) if passage.where(cues.NEGATIONS, at - 4, at)]
    return bool(unable and passage.where({"inside", "in", "into", "through", "contents"}))


def _may_stand_open(passage: Passage) -> bool:
    """ "An open box" or "the box has no lid", and not "Ann opens the box"."""
    hints = [at for at, word in enumerate(passage.words) if word.lower in _OPENINGS]
    return any(not passage.actors(at) or passage[at - 1].lower in cues.DETERMINERS - {"the"} for at in hints)


def _tells_of_a_view(passage: Passage) -> bool:
    """ "Its contents are visible", "anyone can see through it", or "in plain sight"."""
    seeing = [
        at for at in passage.where({"see", "make"}) if passage.where({"can", "could", "to", "be"}, at - 3, at)
    ]
    seeing = [at for at in seeing if passage[at].base == "see" or passage[at + 1].lower == "out"]
    inward = passage.where({"inside", "contents", "through", "into"})
    plain = any(
        passage[at - 1].lower in ("plain", "full") and passage[at + 1].lower != "of"
        for at in passage.where({"sight", "view"})
    )
    of_a_deed = passage.verbs(cues.OPENING) or passage.where(cues.LABELS)
    return bool((plain or passage.where({"visible"}) or (seeing and inward)) and not of_a_deed)


def _bears_on_reading(passage: Passage) -> bool:
    limited = any(passage.where(cues.NEGATIONS | {"only"}, at - 4, at + 2) for at in passage.where({"read"}))
    foreign = any(
        passage[at + 1].text[:1].isupper() and not passage[at + 1].person for at in passage.where({"in"})
    )
    unseen = any(
        passage.where(cues.NEGATIONS, at - 4, at) and passage.where(cues.LABELS, at - 5, at + 5)
        for at in passage.where({"see", "notice", "look", "make"})
    )
    return bool(
        limited or unseen or passage.where(cues.LEGIBILITY) or (foreign and passage.where(cues.LABELS))
    )

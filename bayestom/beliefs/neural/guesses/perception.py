"""Guesses at who saw a deed or missed it, who was not attending, and what people look at."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.findings import Finding, Guess, Option, Proposal, Scorer, Verdict
from bayestom.beliefs.neural.guesses.speech import reporter
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.clauses import is_planned
from bayestom.beliefs.neural.text.passage import Passage

_IF_ONLY_KNOWING = 0.5  # "did not know" is weaker evidence about seeing than "did not see"
_AVERTED = frozenset(("eyes", "away", "back"))
_LAST = 10**6  # a position after every word of a passage


class _Remark(NamedTuple):
    """A passage on whether `agent` perceived a deed."""

    passage: Passage
    deed: Finding
    agent: str
    weight: float


def doer(event: ev.Event) -> str | None:
    return getattr(event, "by", None) or getattr(event, "speaker", None)


def _deeds(findings: Sequence[Finding]) -> list[Finding]:
    """The findings that tell of something done or said, the first placing of a thing aside."""
    return [f for f in findings if f.chance > 0.2 and any(map(doer, f.options[0].events))]


def _deed_of(finding: Finding) -> ev.Event:
    return next(event for event in finding.options[0].events if doer(event))


def _is_spoken(deed: Finding) -> bool:
    return isinstance(_deed_of(deed), ev.Tell | ev.Mention)


def _is_of_a_deed(passage: Passage, at: int, thing: str) -> bool:
    """Is a happening perceived here, and not some other thing, as in "saw a monkey" or "looked around"?"""
    if (
        passage[at + 1].lower in ("for", "around", "about", "inside", "in", "into")
        and passage[at].base == "look"
    ):
        return False
    if passage.where({"inside", "label", "contents"}, at, at + 4):
        return False
    seen = passage.thing_after(at + (passage[at + 1].lower == "at"))
    if seen is None or passage[at + 1].person or passage[seen.end - 1].among(cues.HAPPENINGS):
        return True
    return seen.end - 1 in passage.mentions(thing) and bool(
        passage.where(cues.MOVING | cues.PLACING, seen.end)
    )


def _points_back(passage: Passage) -> bool:
    """Does it open by tying itself to the sentence before, as in "While this was happening"?"""
    opening = {word.lower for word in passage.words[:3]}
    return bool(opening & {"while", "as", "during"} and opening & {"this", "that"})


def _deed_meant(passage: Passage, deeds: Sequence[Finding], passages: Sequence[Passage]) -> Finding | None:
    earlier = [deed for deed in deeds if deed.passage.number <= passage.number]
    if earlier and _points_back(passage):
        between = passages[earlier[-1].passage.number + 1 : passage.number]
        same_sentence = earlier[-1].passage.sentence
        if not all(_points_back(other) or other.sentence == same_sentence for other in between):
            return None
    return earlier[-1] if earlier else None


class Perception:
    """What the `believers` take in of the deeds found so far, which concern `thing`."""

    def __init__(
        self, thing: str, believers: Collection[str], passages: Sequence[Passage], found: Sequence[Finding]
    ) -> None:
        self._thing, self._believers, self._passages = thing, believers, passages
        self._found, self._deeds = found, _deeds(found)

    def findings(self, scorer: Scorer) -> list[Finding]:
        remarks, proposals = list[_Remark](), list[Proposal]()
        for passage in self._passages:
            for agent in (name for name in passage.people if name in self._believers):
                deed = _deed_meant(passage, self._deeds, self._passages)
                weight = self._bearing(passage)
                if weight and deed and self._may_witness(agent, deed, passage):
                    remarks.append(_Remark(passage, deed, agent, weight))
                elif not _points_back(passage):
                    proposals += self._attending(passage, agent)
        proposals += [proposal for passage in self._passages for proposal in self._looks(passage)]
        return [*self._witnessing(remarks, scorer), *scorer.findings(proposals)]

    def _bearing(self, passage: Passage) -> float:
        """How much the passage can say on who perceived a deed."""
        perceiving = [at for at in passage.where(cues.PERCEIVING) if not is_planned(passage, at)]
        if any(_is_of_a_deed(passage, at, self._thing) for at in perceiving):
            return 1.0
        return _IF_ONLY_KNOWING * any(not is_planned(passage, at) for at in passage.where(cues.KNOWING))

    def _may_witness(self, agent: str, deed: Finding, passage: Passage) -> bool:
        """Someone who has left since the deed, and now watches, is watching what comes next."""
        if agent == doer(_deed_of(deed)):
            return False
        if _is_spoken(deed) and not (_points_back(passage) or passage.where(cues.HEARING)):
            return False
        more_to_come = self._deeds[-1].passage.number > passage.number
        since = (f for f in self._found if deed.order < f.order and f.passage.number <= passage.number)
        return _points_back(passage) or not (
            more_to_come and any(ev.Leave(agent) in f.options[0].events for f in since)
        )

    def _witnessing(self, remarks: Sequence[_Remark], scorer: Scorer) -> Iterator[Finding]:
        """One finding for each person and deed, from all that the story remarks on it."""
        verdicts = scorer.verdicts([(remark.passage.text, _saw(remark)) for remark in remarks])
        by_deed = defaultdict[tuple[Finding, str], list[tuple[_Remark, Verdict]]](list)
        for remark, verdict in zip(remarks, verdicts, strict=True):
            by_deed[remark.deed, remark.agent].append((remark, verdict))
        for (deed, agent), judged in by_deed.items():
            saw = sum(remark.weight**2 * verdict.entailed for remark, verdict in judged)
            missed = sum(remark.weight * verdict.contradicted for remark, verdict in judged)
            total = max(1.0, saw + missed)
            secret, spoken = (
                _secrecy([remark for remark, _ in judged], saw > missed, scorer),
                _is_spoken(deed),
            )
            witness = ev.Witness(agent, thing=None if spoken else self._thing, speech=spoken)
            options = (
                Option(weight / total * share, (replace(witness, saw=perceived, secretly=secretly),))
                for perceived, weight in ((True, saw), (False, missed))
                for secretly, share in ((False, 1 - secret), (True, secret))
            )
            if likely := tuple(option for option in options if option.chance > 0.03):
                telling = max(judged, key=lambda pair: pair[0].weight * max(pair[1]))[0].passage
                yield Finding(telling, (*deed.order[:2], deed.order[2] + 1), likely)

    def _attending(self, passage: Passage, agent: str) -> Iterator[Proposal]:
        """What bears on deeds still to come: watching in secret, dozing off and waking."""
        if not self._deeds or self._deeds[-1].passage.number < passage.number:
            return

        def own(words: Collection[str]) -> list[int]:
            return [at for at in passage.where(words) if agent in passage.actors(at)]

        for at in sorted({*own(cues.WATCHING)} & {*passage.verbs(cues.WATCHING)})[:1]:
            if _is_of_a_deed(passage, at, self._thing) and passage.where(cues.SECRECY | {"through", "from"}):
                guess = Guess(passage.text, f"{agent} is watching.", (ev.Watch(agent),))
                yield Proposal(passage, passage.order(at), [guess])
        for at in own(cues.WAKING)[:1]:
            yield Proposal(
                passage, passage.order(at), [Guess(passage.text, f"{agent} is awake.", (ev.Attend(agent),))]
            )
        averted = [
            at
            for at in own({"close", "shut", "cover", "turn", "look"})
            if passage.where(_AVERTED, at, at + 5)
        ]
        for at in [*own(cues.INATTENTION), *averted][:1] if not own(cues.WAKING) else ():
            lapse = (ev.Attend(agent, attending=False),)
            yield Proposal(
                passage, passage.order(at), [Guess(passage.text, f"{agent} is not watching.", lapse)]
            )

    def _looks(self, passage: Passage) -> Iterator[Proposal]:
        """Looking around, seeing the thing, and seeing into a place that it has been in."""
        places = dict.fromkeys(
            event.place
            for f in self._found
            for o in f.options
            for event in o.events
            if isinstance(event, ev.Place)
        )
        for at in passage.verbs(cues.LOOKING):
            if passage[at + 1].lower in ("around", "about", "round"):
                for agent in (name for name in passage.actors(at) if name in self._believers):
                    guess = Guess(passage.text, f"{agent} looks around.", (ev.See(agent),))
                    yield Proposal(passage, passage.order(at), [guess])
        has_a_place = any(isinstance(f.event, ev.Place) and f.event.thing == self._thing for f in self._found)
        for at in passage.verbs(cues.PERCEIVING | {"find"}) if has_a_place else ():
            seen = passage.thing_after(at)
            if seen and seen.end - 1 in passage.mentions(self._thing) and not is_planned(passage, at):
                for agent in (name for name in passage.actors(at) if name in self._believers):
                    guess = Guess(
                        passage.text, f"{agent} sees the {self._thing}.", (ev.See(agent, self._thing),)
                    )
                    yield Proposal(passage, passage.order(seen.end), [replace(guess, strict=True)])
        for place in places:
            if passage.mentions(place) and not passage.verbs(cues.MOVING - cues.GOING):
                yield from looks_inside(passage, place, self._believers)
            yield from see_through(passage, place)


def _saw(remark: _Remark) -> str:
    return f"{remark.agent} {'noticed' if _is_spoken(remark.deed) else 'saw'} it."


def _secrecy(remarks: Sequence[_Remark], saw: bool, scorer: Scorer) -> float:
    """The chance that the others do not know that the person saw the deed, or that they missed it."""
    agent, other = remarks[0].agent, doer(_deed_of(remarks[0].deed))
    if not saw:
        hints = [
            r.passage for r in remarks if r.passage.where({"anyone", "nobody"}) and _points_back(r.passage)
        ]
        return max(
            (v.entailed for v in scorer.verdicts([(p.text, "Nobody noticed.") for p in hints])), default=0.0
        )
    hints = [remark.passage for remark in remarks if remark.passage.where(cues.SECRECY)]
    pairs = [
        (
            p.text,
            f"{other} knows that {agent} is watching." if other in p.people else f"{agent} watches openly.",
        )
        for p in hints
    ]
    return max((verdict.contradicted for verdict in scorer.verdicts(pairs)), default=0.0)


def looks_inside(passage: Passage, container: str, people: Collection[str]) -> Iterator[Proposal]:
    """Someone opens a container, or looks into it."""
    inward = passage.where({"inside", "in", "into", "contents", "through"})
    looking = [at for at in passage.verbs(cues.LOOKING) if any(0 < i - at <= 2 for i in inward)]
    for at in sorted([*passage.verbs(cues.OPENING), *looking])[:1]:
        actors = [name for name in passage.actors(at) if name in people]
        if actors and reporter(passage, at) is None and not is_planned(passage, at):
            opens = passage[at].among(cues.OPENING)
            statement = (
                f"{actors[0]} {passage[at].base}s the {container}." if opens else f"{actors[0]} looks inside."
            )
            secretly = bool(passage.where(cues.SECRECY - {"little", "without"}))
            events = tuple(ev.See(name, container, inside=True, secretly=secretly) for name in actors)
            yield Proposal(passage, passage.order(at), [Guess(passage.text, statement, events)])


def see_through(passage: Passage, container: str, plainly: bool = False) -> Iterator[Proposal]:
    """A container shows what is in it. With `plainly`, being made of glass is not enough."""
    mentions = passage.mentions(container)
    hints = [
        passage[at].lower for at in passage.where(cues.SEE_THROUGH) if any(-4 < at - i < 8 for i in mentions)
    ]
    only_glass = set(hints) == {"glass"}
    if hints and not (only_glass and plainly):
        statement = f"The {container} is {'made of glass' if only_glass else 'transparent'}."
        guess = Guess(
            passage.text,
            statement,
            (ev.Container(container, "transparent"),),
            weight=0.8 if only_glass else 1,
        )
        yield Proposal(passage, (passage.number, 0, _LAST), [guess])

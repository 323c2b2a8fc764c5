"""Guesses at who saw a deed or missed it, who was not attending, and what people look at."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.findings import SURE, Finding, Guess, Option, Proposal, Scorer, Verdict, doer
from bayestom.beliefs.neural.guesses.insight import looks_inside, on_view
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.clauses import is_planned
from bayestom.beliefs.neural.text.passage import Passage

_IF_ONLY_KNOWING = 0.5  # "did not know" is weaker evidence about seeing than "did not see"
_IF_UNAWARE, _IF_HINTED = 0.7, 0.9
_NEAR = 2  # with no cue, only this many passages after a deed are read for who took it in
_DISTRACTED_ABOVE = 0.85
_AVERTED = frozenset(("eyes", "away", "back"))


class _Remark(NamedTuple):
    """A passage on whether `agent` perceived a deed. Its `weight` is zero if no word in it says so."""

    passage: Passage
    deed: Finding
    agent: str
    weight: float


def _deeds(findings: Sequence[Finding]) -> list[Finding]:
    """The findings that tell of something done or said, the first placing of a thing aside."""
    return [f for f in findings if f.chance > 0.2 and any(map(doer, f.options[0].events))]


def _deed_of(finding: Finding) -> ev.Event:
    return next(event for event in finding.options[0].events if doer(event))


def _is_spoken(deed: Finding) -> bool:
    return isinstance(_deed_of(deed), ev.Tell | ev.Mention)


def _is_of_a_deed(passage: Passage, at: int, moved: str | None) -> bool:
    """Is a happening perceived here, and not some other thing, as in "saw a monkey" or "looked around"?"""
    if (
        passage[at + 1].lower in ("for", "around", "about", "inside", "in", "into")
        and passage[at].base == "look"
    ):
        return False
    if passage.where(cues.LABELS | {"inside", "contents"}, at, at + 4):
        return False
    seen = passage.thing_after(at + (passage[at + 1].lower == "at"))
    if seen is None or passage[at + 1].person or passage[seen.end - 1].among(cues.HAPPENINGS):
        return True
    is_moved = moved is not None and seen.end - 1 in passage.mentions(moved)
    return is_moved and bool(passage.where(cues.MOVING | cues.PLACING, seen.end))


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
        events = (event for finding in found for option in finding.options for event in option.events)
        self._places = dict.fromkeys(e.place for e in events if isinstance(e, ev.Place) and e.thing == thing)
        self._moved = thing if self._places else None

    def findings(self, scorer: Scorer) -> list[Finding]:
        remarks, proposals = list[_Remark](), list[Proposal]()
        for passage in self._passages:
            for agent in (name for name in passage.people if name in self._believers):
                deed = _deed_meant(passage, self._deeds, self._passages)
                weight = self._bearing(passage)
                if weight and deed and self._may_witness(agent, deed, passage):
                    remarks.append(_Remark(passage, deed, agent, weight))
                    continue
                if deed and self._may_hint(agent, deed, passage):
                    remarks.append(_Remark(passage, deed, agent, 0.0))
                if not _points_back(passage):
                    proposals += self._attending(passage, agent)
        proposals += [proposal for passage in self._passages for proposal in self._looks(passage)]
        proposals += [proposal for place in self._places for proposal in on_view(self._passages, place)]
        return [*self._witnessing(remarks, scorer), *scorer.findings(proposals)]

    def _bearing(self, passage: Passage) -> float:
        """How much the passage can say on who perceived a deed."""
        perceiving = [at for at in passage.where(cues.PERCEIVING) if not is_planned(passage, at)]
        if any(_is_of_a_deed(passage, at, self._moved) for at in perceiving):
            return 1.0
        return _IF_ONLY_KNOWING * any(not is_planned(passage, at) for at in passage.where(cues.KNOWING))

    def _may_hint(self, agent: str, deed: Finding, passage: Passage) -> bool:
        """May it tell of watching or of a lapse in other words: "Her mind had wandered"?"""
        is_near = passage.number - deed.passage.number <= _NEAR and agent not in _deed_of(deed).people()
        acts = any(f.passage is passage and agent in f.event.people() and f.chance > 0.5 for f in self._found)
        return is_near and not acts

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
        by_deed = defaultdict[tuple[Finding, str], list[tuple[_Remark, Verdict]]](list)
        for remark in remarks:
            weight, verdict = _judged(remark, scorer)
            if weight:
                by_deed[remark.deed, remark.agent].append((remark._replace(weight=weight), verdict))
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
            if _is_of_a_deed(passage, at, self._moved) and passage.where(cues.SECRECY | {"through", "from"}):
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
        for at in passage.where(cues.LOOKING):
            places = [name for name in self._places if any(0 < i - at <= 4 for i in passage.mentions(name))]
            if places or passage[at + 1].lower in ("around", "about", "round"):
                statement = f"sees the {places[0]}" if places else "looks around"
                for agent in (name for name in passage.actors(at) if name in self._believers):
                    guess = Guess(passage.text, f"{agent} {statement}.", (ev.See(agent),))
                    yield Proposal(passage, passage.order(at), [guess])
        for at in passage.verbs(cues.PERCEIVING | {"find"}) if self._places else ():
            seen, sense = passage.thing_after(at), "hears" if passage[at].among(cues.HEARING) else "sees"
            if seen and seen.end - 1 in passage.mentions(self._thing) and not is_planned(passage, at):
                for agent in (name for name in passage.actors(at) if name in self._believers):
                    guess = Guess(
                        passage.text, f"{agent} {sense} the {self._thing}.", (ev.See(agent, self._thing),)
                    )
                    yield Proposal(passage, passage.order(seen.end), [replace(guess, if_neutral=0.0)])
        for place in self._places:
            if passage.mentions(place) and not passage.verbs(cues.MOVING - cues.GOING):
                yield from looks_inside(passage, place, self._believers)


def _perceiving(remark: _Remark) -> str:
    if not _is_spoken(remark.deed):
        return "saw it"
    return "heard something" if remark.passage.where(cues.HEARING) else "noticed it"


def _judged(remark: _Remark, scorer: Scorer) -> tuple[float, Verdict]:
    """The remark's weight, and the verdict on whether the person perceived the deed."""

    def verdict(predicate: str) -> Verdict:
        return scorer.verdicts([(remark.passage.text, f"{remark.agent} {predicate}.")])[0]

    saw = verdict(_perceiving(remark)) if remark.weight else Verdict(0.0, 0.0)
    if remark.weight == 1 and max(saw) > SURE:
        return remark.weight, saw
    if remark.weight == _IF_ONLY_KNOWING:
        unaware = verdict("is unaware").entailed
        return (
            (_IF_UNAWARE, Verdict(0.0, unaware))
            if unaware > SURE and saw.entailed < 0.5
            else (remark.weight, saw)
        )
    if (distracted := verdict("is distracted").entailed) > _DISTRACTED_ABOVE:
        return _IF_HINTED, Verdict(0.0, distracted)
    looks_elsewhere = not remark.weight and remark.passage.verbs(cues.LOOKING | cues.SEARCHING | cues.WAKING)
    if not looks_elsewhere and (watching := verdict("is watching").entailed) > SURE:
        return _IF_HINTED, Verdict(watching, 0.0)
    return remark.weight, saw


def _secrecy(remarks: Sequence[_Remark], saw: bool, scorer: Scorer) -> float:
    """The chance that the others do not know that the person saw the deed, or that they missed it."""
    agent, other = remarks[0].agent, doer(_deed_of(remarks[0].deed))
    if not saw:
        lapses = [r.passage for r in remarks if _points_back(r.passage) or r.passage.where(cues.INATTENTION)]
        hints = [passage for passage in lapses if passage.where({"anyone", "nobody"})]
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

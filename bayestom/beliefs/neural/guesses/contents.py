"""Guesses at what a container holds, what its label says, and who can read that."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.findings import AT_THE_START, Finding, Guess, Option, Proposal
from bayestom.beliefs.neural.guesses.perception import looks_inside, see_through
from bayestom.beliefs.neural.guesses.speech import as_reported, reported_text, reporter
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.clauses import is_planned
from bayestom.beliefs.neural.text.passage import Passage, Phrase, terms

_RIVALS = 2
_IF_NOT_OFFERED = 0.6
_PUTTING = (cues.MOVING - cues.GOING - cues.TAKING) | {"fill", "refill", "substitute"}
_NO_CONTENTS = cues.LABELS | cues.SETTING | cues.ROLES | cues.SEE_THROUGH | {"cover", "lid", "side"}
# What was so all along is set up in this order, after the people who are there.
_HELD, _LABELLED, _SEEN_THROUGH = ((AT_THE_START, rank, 0) for rank in (1, 2, 3))


@dataclass(frozen=True)
class Contents:
    """Proposes contents and labels for one container. `offered` holds the terms of the choices."""

    container: str
    rooms: Collection[str]
    believers: Collection[str]
    offered: Collection[str] = ()

    def proposals(self, passage: Passage) -> Iterator[Proposal]:
        named = passage.mentions(self.container)
        inscribed = any(not passage.actors(at) for at in passage.verbs({"say", "read"}))
        labelled = passage.where(cues.LABELS) or inscribed
        if not (named or labelled or passage.where({"inside", "contents", "find", "discover"})):
            return
        values = sorted(self._values(passage), key=lambda value: not self._is_offered(value))
        on_label = [value for value in values if labelled and _is_on_label(passage, value)]
        if on_label:
            yield self._label(passage, on_label[:_RIVALS])
        if within := [value for value in values if value not in on_label and _may_be_within(passage, value)]:
            yield self._within(passage, within[:_RIVALS])
        yield from self._packaging(passage)
        if named or passage.where({"inside"}):
            yield from looks_inside(passage, self.container, self.believers)
            yield from self._shown_or_filled(passage)

    def _shown_or_filled(self, passage: Passage) -> Iterator[Proposal]:
        """Whoever fills the container, or is shown what is in it, has seen inside."""
        for at in passage.verbs({"fill", "pack", "show"}):
            shown = passage[at].base == "show"
            inward = passage.where(_PUTTING | cues.HOLDING | {"inside", "contents"}, at)
            people = (
                [word.text for word in passage.words[at:] if word.person] if shown else passage.actors(at)
            )
            for agent in (name for name in people if name in self.believers and inward):
                statement = (
                    f"{agent} is shown something." if shown else f"{agent} filled the {self.container}."
                )
                events = (ev.See(agent, self.container, inside=True),)
                yield Proposal(
                    passage, passage.order(len(passage.words)), [Guess(passage.text, statement, events)]
                )

    def openness(self, passages: Sequence[Passage]) -> list[Proposal]:
        """Whether the contents are on view. "Cannot see inside" outweighs a mere "glass" or "open"."""
        hidden = any(
            p.where(cues.NEGATIONS) and p.where({"see"}) and p.where({"inside", "in"}) for p in passages
        )
        found = [proposal for p in passages for proposal in see_through(p, self.container, plainly=hidden)]
        event = (ev.Container(self.container, "transparent"),)
        for passage in passages if not hidden else ():
            if _stands_open(passage, self.container):
                found.append(
                    Proposal(
                        passage, _SEEN_THROUGH, [Guess(passage.text, f"The {self.container} is open.", event)]
                    )
                )
            if passage.where({"visible", "see"}) and passage.where({"inside", "contents", "through"}):
                guess = Guess(passage.text, "The contents can be seen from outside.", event, strict=True)
                found += [] if passage.verbs(cues.OPENING) else [Proposal(passage, _SEEN_THROUGH, [guess])]
        return [replace(proposal, order=_SEEN_THROUGH) for proposal in found]

    def _is_offered(self, value: Phrase) -> bool:
        return not self.offered or bool(terms(value.name) & set(self.offered))

    def _values(self, passage: Passage) -> Iterator[Phrase]:
        """The things named, but for the container, the setting, and what is denied: "no chocolate"."""
        named = passage.mentions(self.container)
        for value in passage.phrases:
            last, offered = passage[value.end - 1], self.offered and self._is_offered(value)
            setting = value.name.lower() in self.rooms or last.among(_NO_CONTENTS | cues.NO_THINGS)
            denied = passage.where(cues.NEGATIONS | {"rather", "made"}, value.start - 3, value.start)
            denied += passage.where({"out", "from"}, value.end, value.end + 1)
            is_container = any(value.start <= at < value.end for at in named)
            if not (is_container or denied or (setting and not (offered or passage.is_title(value.start)))):
                yield value

    def _weight(self, value: Phrase) -> float:
        return 1.0 if self._is_offered(value) else _IF_NOT_OFFERED

    def _label(self, passage: Passage, values: Sequence[Phrase]) -> Proposal:
        saying = [at - 1 for at in passage.verbs({"say", "read"}) if passage[at - 1].is_content]
        nouns = [phrase.end - 1 for phrase in passage.phrases if passage[phrase.end - 1].among(cues.LABELS)]
        bearer = next((passage[at].text for at in [*nouns, *saying] if passage[at - 1].lower != '"'), "label")
        bearer = "label" if bearer.endswith("ed") else bearer
        guesses = [
            Guess(
                passage.text,
                f"The {bearer} says {v.name}.",
                (ev.Label(self.container, v.name),),
                (),
                self._weight(v),
            )
            for v in values
        ]
        labelling = [at for at in passage.verbs(cues.LABELS | _PUTTING) if passage[at - 1].person]
        return Proposal(passage, passage.order(labelling[0]) if labelling else _LABELLED, guesses)

    def _packaging(self, passage: Passage) -> Iterator[Proposal]:
        """A container's name may serve as its label: "a biscuit tin"."""
        for at in passage.mentions(self.container)[:1]:
            kind = passage[at - 1]
            if kind.is_content and (kind.among(cues.PRODUCTS) or terms(kind.text) & set(self.offered)):
                statement = f"It is a {self.container.split()[-1]} for {kind.text}."
                guess = Guess(
                    passage.text, statement, (ev.Label(self.container, kind.text),), weight=_IF_NOT_OFFERED
                )
                yield Proposal(passage, _LABELLED, [guess])

    def _within(self, passage: Passage, values: Sequence[Phrase]) -> Proposal:
        at = values[0].start
        if len(values) > 1 and passage[values[0].end].lower == "and" and values[1].start - values[0].end <= 2:
            values = [Phrase(at, values[1].end, f"{values[0].name} and {values[1].name}")]
        saying = reporter(passage, at)
        putting = [verb for verb in passage.verbs(_PUTTING) if verb < at and passage.actors(verb)]
        guesses = []
        for value in values:
            premise, statement = passage.text, f"There is {value.name} in the {self.container}."
            if saying is not None:
                premise = reported_text(passage, saying, at)
                events = [as_reported(passage, saying, self.container, value.name, ev.CONTENTS)]
            elif putting:
                statement = f"{passage.actors(putting[-1])[0]} puts {value.name} in the {self.container}."
                events = [ev.Place(value.name, self.container, passage.actors(putting[-1])[0])]
            else:
                events = [ev.Place(value.name, self.container)]
            weight = self._weight(value) * (not is_planned(passage, at) or saying is not None)
            guesses.append(Guess(premise, statement, tuple(events), (), weight))
        all_along = saying is None and not putting
        return Proposal(
            passage, _HELD if all_along else passage.order(putting[-1] if putting else at), guesses
        )

    def sights(self, passage: Passage, found: Sequence[Finding]) -> Iterator[Proposal]:
        """Someone finds or sees the contents themselves: "Ann finds pencils in the box"."""
        held = [f.event for f in found if f.passage is passage and f.order == _HELD and f.chance > 0.5]
        for event in held:
            assert isinstance(event, ev.Place)
            for at in passage.verbs(cues.LOOKING | {"find", "discover", "notice", "realize"}):
                seen = passage.thing_after(at + (passage[at + 1].lower == "that"))
                of_the_container = seen and seen.end - 1 in passage.mentions(self.container)
                if of_the_container and passage[at + 1].lower != "that":
                    continue
                for agent in (name for name in passage.actors(at) if name in self.believers):
                    events = (ev.See(agent, self.container, inside=True),)
                    yield Proposal(
                        passage,
                        passage.order(at),
                        [Guess(passage.text, f"{agent} sees {event.thing}.", events)],
                    )

    def legibility(self, passages: Sequence[Passage]) -> Iterator[Proposal]:
        """Whether each believer can make the label out, from all that the story says on that."""
        for agent in self.believers:
            hints = [p for p in passages if _bears_on_reading(p) and (agent in p.people or not p.people)]
            if hints:
                unable = (ev.Trait(agent, "illiterate"),)
                premise = " ".join(hint.text.rstrip(".") + "." for hint in hints)
                guess = Guess(premise, f"{agent} can read the label.", (), unable)
                yield Proposal(hints[0], (AT_THE_START, 0, 0), [guess])


def _stands_open(passage: Passage, container: str) -> bool:
    """ "An open box" or "the box is open", and not "Ann did not open the box"."""
    described = any(
        passage[at].lower == "open"
        and (passage[at - 1].lower in cues.DETERMINERS or passage.where({"be"}, at - 2, at))
        for at in passage.where({"open"})
    )
    return described and bool(passage.mentions(container))


def _bears_on_reading(passage: Passage) -> bool:
    limited = any(passage.where(cues.NEGATIONS | {"only"}, at - 4, at + 2) for at in passage.where({"read"}))
    plain_reading = set() if limited else {"read"}
    foreign = any(
        passage[at + 1].text[:1].isupper() and not passage[at + 1].person for at in passage.where({"in"})
    )
    unseen = passage.where(cues.NEGATIONS) and passage.where({"see", "notice", "look"})
    about_label = passage.where(cues.LABELS)
    return bool(passage.where(cues.LEGIBILITY - plain_reading) or (about_label and (foreign or unseen)))


def _is_on_label(passage: Passage, value: Phrase) -> bool:
    """Is it quoted, or does a word for a label govern it with no "but" or "full of" between?"""
    if reporter(passage, value.start) is not None and not passage.where({"read"}):
        return False
    written = passage.where(cues.LABELS, value.end + (passage[value.end].base == "be"), value.end + 2)
    if passage.is_title(value.start) or (written and passage[value.end].text not in (",", "and")):
        return True
    if passage[value.start - 1].lower == "in" and value.name.istitle():  # a language, and not what it says
        return False
    hints = passage.where(cues.LABELS | {"say", "read"}, end=value.start)
    if not hints:
        return False
    if passage[0].lower == "according":
        return not passage.where(cues.CONTRASTS, end=value.start)
    says = passage[hints[-1]].base in ("say", "read") or passage.where(
        {"indicate", "claim", "state", "show"}, hints[-1]
    )
    breaks = cues.CONTRASTS | (set() if says else {"contain", "hold", "full", "fill", "inside", "find"})
    anew = any(
        passage[at + 1].lower in ("there", "it", "the") for at in passage.where({","}, hints[-1], value.start)
    )
    return not (anew or passage.where(breaks, hints[-1], value.start))


def _may_be_within(passage: Passage, value: Phrase) -> bool:
    before = passage.where(
        cues.HOLDING | _PUTTING | {"find", "discover", "see", "reveal", "inside"}, end=value.start
    )
    after = passage.where({"in", "inside", "into", "within", "fill"}, value.end)
    placing = passage.where(cues.PLACING | {"at", "from"}, value.start - 2, value.start)
    return bool(before or after) and not (
        placing and not passage.where({"inside"}, value.start - 3, value.start)
    )


def settled(findings: Sequence[Finding], container: str) -> list[Finding]:
    """Keep the surest account of the first contents and the first label. New contents replace the old."""
    put_in = {f.event.thing for f in findings if isinstance(f.event, ev.Place) and f.event.by}
    findings, kept, held = _with_seeming_as_label(findings, container), [], list[str]()
    for order in (_HELD, _LABELLED):
        accounts = [f for f in findings if f.order == order and getattr(f.event, "thing", None) not in put_in]
        sure = [finding for finding in accounts if finding.chance > 0.7]
        kept += sure[:1] or sorted(accounts, key=lambda finding: -finding.chance)[:1]
    kept += [finding for finding in findings if finding.order not in (_HELD, _LABELLED)]
    result = []
    for finding in kept:
        event = finding.event
        if isinstance(event, ev.Place) and event.place == container:
            taken = tuple(ev.Place(thing, event.by, event.by) for thing in held if event.by)
            finding = replace(finding, options=tuple(Option(p, taken + told) for p, told in finding.options))
            held = [event.thing]
        result.append(finding)
    return result


def _with_seeming_as_label(findings: Sequence[Finding], container: str) -> list[Finding]:
    """An account that a later one corrects is a label: "A box of tea. In fact it holds nails"."""
    accounts = [f for f in findings if f.order == _HELD and f.chance > 0.7]
    if len(accounts) < 2 or not accounts[-1].passage.where(
        cues.CONTRASTS | {"instead", "surprise", "discover"}
    ):
        return list(findings)
    seeming, real = (getattr(account.event, "thing", "") for account in (accounts[0], accounts[-1]))
    if terms(seeming) & terms(real):
        return list(findings)
    label = Finding(
        accounts[0].passage, _LABELLED, (Option(accounts[0].chance, (ev.Label(container, seeming),)),)
    )
    return [*(finding for finding in findings if finding is not accounts[0]), label]

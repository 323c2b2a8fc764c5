"""Guesses at what a container holds, and at what it seems to hold.

The candidates are the choices, or else the things that the story names. The model weighs them against
each other for the two parts, which it does far better than it judges any one of them alone.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.findings import AT_THE_START, Finding, Guess, Option, Proposal, Scorer, rivals
from bayestom.beliefs.neural.guesses.insight import Insight
from bayestom.beliefs.neural.guesses.speech import as_reported, reported_text, reporter
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.candidates import Candidate, named_choices, possible_contents
from bayestom.beliefs.neural.text.clauses import is_planned
from bayestom.beliefs.neural.text.passage import Passage

_MAX_ACCOUNT = 150  # words
# In log odds: how much fitting one part counts against the other, and what a label's wording adds.
_EXCLUSION, _IF_INSCRIBED = 0.3, 3.0
_NO_CONTENTS, _NO_LABEL, _NO_LABEL_AMONG_CHOICES = -1.0, 1.0, -4.0
_FILLING = frozenset(("fill", "refill", "pack", "substitute", "replace", "swap"))
_PUTTING = (cues.MOVING - cues.GOING - cues.TAKING) | _FILLING
# What was so all along is set up in this order, after the people who are there.
_HELD, _LABELLED = (AT_THE_START, 1, 0), (AT_THE_START, 2, 0)


@dataclass(frozen=True)
class Contents:
    """Reads a story for one container."""

    container: str
    believers: Collection[str]
    passages: Sequence[Passage]
    scorer: Scorer

    def findings(self, choices: Sequence[str]) -> list[Finding]:
        offered = named_choices(choices, self.passages, self.container)
        values = offered if len(offered) > 1 else possible_contents(self.passages, self.container)
        if not values:
            return []
        held, seeming = self._parts(values, _NO_LABEL_AMONG_CHOICES if values is offered else _NO_LABEL)
        real, label = (max(values, key=lambda v: part.get(v.name, 0.0)) for part in (held, seeming))
        deeds = self.scorer.findings(
            [p for v in dict.fromkeys((real, label)) for p in self._deeds(v, v == real)]
        )
        put_in = {f.event.thing for f in deeds if isinstance(f.event, ev.Place) and f.chance > 0.5}
        at_first = {name: p for name, p in held.items() if name not in put_in}
        opening = [
            Finding.certain(self.passages[0], (AT_THE_START, -1, 0), ev.Container(self.container, "closed")),
            *self._all_along(real, _HELD, [(p, ev.Place(v, self.container)) for v, p in at_first.items()]),
            *self._all_along(
                label, _LABELLED, [(p, ev.Label(self.container, v)) for v, p in seeming.items()]
            ),
        ]
        insight = Insight(self.container, self.believers, self.passages)
        return [*_replacing([*opening, *deeds]), *self.scorer.findings(list(insight.proposals(real)))]

    def _parts(self, values: Sequence[Candidate], no_label: float) -> tuple[Mapping[str, float], ...]:
        """The chance that each value is what the container holds, and that it is what it seems to hold."""
        account = self._account(values)
        real = {value: self._as_contents(value, account) for value in values}
        seeming = {value: self._as_label(value) for value in values}
        inscribed = {value: _IF_INSCRIBED * value.is_inscribed(self.passages) for value in values}
        return (
            rivals({v.name: real[v] - _EXCLUSION * seeming[v] for v in values}, _NO_CONTENTS),
            rivals({v.name: seeming[v] + inscribed[v] - _EXCLUSION * real[v] for v in values}, no_label),
        )

    def _account(self, values: Sequence[Candidate]) -> str:
        """What the narrator says of the values, as one text."""
        naming = [(p, at) for p in self.passages for value in values for at in value.within(p)]
        narrated = [passage for passage, at in naming if reporter(passage, at) is None]
        told = list(dict.fromkeys(p.text.rstrip(".") + "." for p in narrated or [p for p, _ in naming]))
        before = accumulate((len(text.split()) for text in told), initial=0)
        return " ".join(text for text, words in zip(told, before, strict=False) if words < _MAX_ACCOUNT)

    def _as_contents(self, value: Candidate, account: str) -> float:
        statements = (
            f"There is {value.name} in the {self.container}.",
            f"It actually contains {value.name}.",
        )
        return sum(v.log_odds for v in self.scorer.verdicts([(account, s) for s in statements])) / 2

    def _as_label(self, value: Candidate) -> float:
        pairs = [(p.text, f"The label says {value.name}.") for p in self.passages if value.within(p)]
        return max(verdict.log_odds for verdict in self.scorer.verdicts(pairs))

    def _all_along(
        self, value: Candidate, order: tuple[int, int, int], events: Sequence[tuple[float, ev.Event]]
    ) -> Iterator[Finding]:
        if events:
            naming = [passage for passage in self.passages if value.within(passage)]
            fitting = [p for p in naming if value.is_inscribed([p]) == (order == _LABELLED)]
            yield Finding((fitting or naming)[0], order, tuple(Option(p, (event,)) for p, event in events))

    def _deeds(self, value: Candidate, is_real: bool) -> Iterator[Proposal]:
        """Someone puts the value in, or says or thinks that it is there."""
        for passage in self.passages:
            for at in value.within(passage)[:1]:
                if passage.where(cues.DENIALS, at - 3, at):
                    continue
                putting = [verb for verb in passage.verbs(_PUTTING) if verb < at and passage.actors(verb)]
                saying = reporter(passage, at)
                place = f"the {self.container}" if passage.mentions(self.container) else "it"
                within = f"{value.name} in {place}"
                if saying is not None and (is_real or not value.is_inscribed([passage])):
                    claim = as_reported(passage, saying, self.container, value.name, ev.CONTENTS)
                    premise = reported_text(passage, saying, at)
                    guess = Guess(premise, f"There is {within}.", (claim,), if_neutral=0.7)
                    yield Proposal(passage, passage.order(at), [guess])
                elif putting and not (is_planned(passage, at) or value.is_inscribed([passage])):
                    by = passage.actors(putting[0])[0]
                    fills = passage[putting[-1]].among(_FILLING)
                    events = (ev.Place(value.name, self.container, by),)
                    guess = Guess(passage.text, f"{by} puts {within}.", events, if_neutral=0.7 * fills)
                    yield Proposal(passage, passage.order(putting[-1]), [guess])


def _replacing(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Whoever puts new contents in takes the old ones out."""
    held = None
    for finding in findings:
        event = finding.event
        if isinstance(event, ev.Place):
            taken = (ev.Place(held, event.by, event.by),) if held and event.by and held != event.thing else ()
            finding = replace(finding, options=tuple(Option(p, taken + told) for p, told in finding.options))
            held = event.thing if finding.chance > 0.5 else held
        yield finding

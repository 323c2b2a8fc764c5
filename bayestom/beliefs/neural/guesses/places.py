"""Guesses at where a thing is, or is put."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.findings import IF_CUED, Finding, Guess, Proposal, Scorer
from bayestom.beliefs.neural.guesses.presence import room_name
from bayestom.beliefs.neural.guesses.retellings import (
    BACK,
    SOMEONE,
    placed,
    with_one_name_each,
    without_retellings,
)
from bayestom.beliefs.neural.guesses.speech import as_promised, as_reported, reported_text, reporter
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.clauses import (
    is_handled,
    is_planned,
    link_of,
    moving_verb,
    preposition_of,
    searcher_of,
)
from bayestom.beliefs.neural.text.passage import Passage, Phrase, head_of, terms

_IF_PLANNED = 0.3  # the chance that what someone only meant to do was done
_IF_NOT_OFFERED = 0.6  # the weight of a place that none of the choices names
_SOLID_ABOVE = 0.2
_RIVALS = 2


def _how(preposition: str) -> str:
    return preposition if preposition in {"under", "behind", "on"} else "in"


@dataclass(frozen=True)
class Places:
    """Proposes places for one thing.

    Attributes:
        offered: The terms of the choices that name places; such places are tried first.
        wanted: "container" or "room", if the question asks for one kind of place alone.
    """

    thing: str
    rooms: Collection[str]
    offered: Collection[str] = ()
    wanted: str | None = None

    def findings(self, passages: Sequence[Passage], scorer: Scorer) -> list[Finding]:
        found = self._scored(passages, scorer)
        found += scorer.findings(list(self._second_looks(passages, found)))
        found.sort(key=lambda finding: finding.order)
        return without_retellings(self._without_odd_starts(with_one_name_each(found)))

    def _second_looks(self, passages: Sequence[Passage], found: Sequence[Finding]) -> Iterator[Proposal]:
        """A place that the thing has not been found in may get it in words that no cue foresaw.

        The model reads the passage after the last one that names the thing, and so resolves "it" itself.
        """
        sure = [finding for finding in found if finding.chance > 0.5 and placed(finding)]
        used = [terms(event.place) for finding in sure if (event := placed(finding))]
        context = None
        for passage in passages:
            named = passage.mentions(self.thing)
            premise = passage.text if named else context and f"{context.rstrip('.')}. {passage.text}"
            context = passage.text if named else context
            if any(f.passage is passage and (e := placed(f)) and e.place != e.by for f in sure):
                continue
            for place in (place for place in passage.things if premise and self._may_receive(passage, place)):
                if not any(terms(place.name) <= known for known in used):
                    later = any(finding.passage.number < passage.number for finding in sure)
                    by = next(iter(passage.actors(place.start)), SOMEONE if later else None)
                    how = _how(preposition_of(passage, place))
                    statements = (
                        f"The {self.thing} is {verb} {how} the {place.name}." for verb in ("now", "put")
                    )
                    events = self._put(place, by, exposed=how == "on")
                    guesses = [
                        Guess(str(premise), said, events, weight=0.9, least=0.6) for said in statements
                    ]
                    yield Proposal(passage, passage.order(place.start), guesses)

    def _may_receive(self, passage: Passage, place: Phrase) -> bool:
        is_told = reporter(passage, place.start) is None and not is_planned(passage, place.start)
        fits = self._is_known_place(place.name) and self._is_offered(place) and not self._is_room(place)
        named = passage.mentions(self.thing)
        is_other = place.end - 1 not in named and bool(named or passage.where({"it", "them", "everything"}))
        return is_told and fits and is_other and preposition_of(passage, place) in cues.PLACING

    def other_rooms(self, passages: Sequence[Passage], scorer: Scorer) -> set[str]:
        """Destinations that the lexicon lacks, and that the model holds to be no containers."""
        moves = (
            pair for p in passages if (named := p.mentions(self.thing)) for pair in self._candidates(p, named)
        )
        names = {place.name for place, verb in moves if verb is not None and not self._is_room(place)}
        unsure = sorted(name for name in names if not self._is_known_place(name) and name.islower())
        kinds = ("It is a place where people go.", "It is a container.")
        judged = {name: scorer.verdicts([(f"It is a {name}.", kind) for kind in kinds]) for name in unsure}
        return {name for name, (room, holder) in judged.items() if room.log_odds > holder.log_odds + 1}

    def _scored(self, passages: Sequence[Passage], scorer: Scorer) -> list[Finding]:
        proposals, container = list[Proposal](), None
        solid = self._solid_places(passages, scorer)
        for passage in passages:
            if mentions := passage.mentions(self.thing):
                proposals += list(self._proposals(passage, mentions, solid)) or self._found_inside(
                    passage, container
                )
            containers = [t.name for t in passage.things if t.head in cues.CONTAINERS]
            container = containers[-1] if containers else container
        return scorer.findings(proposals)

    def _solid_places(self, passages: Sequence[Passage], scorer: Scorer) -> set[str]:
        """The candidates that could hold a thing, as a crate can and "a hurry" cannot."""
        naming = [(passage, mentions) for passage in passages if (mentions := passage.mentions(self.thing))]
        places = [(p, place) for p, mentions in naming for place, _ in self._candidates(p, mentions)]
        sure = {place.name for p, place in places if p[place.start].person or self._is_room(place)}
        sure |= {place.name for _, place in places if self._is_known_place(place.name)}
        unsure = sorted({place.name for _, place in places} - sure)
        verdicts = scorer.verdicts(
            [(f"It is a {name}.", "It is a physical object or a place.") for name in unsure]
        )
        return sure | {
            name for name, verdict in zip(unsure, verdicts, strict=True) if verdict.entailed > _SOLID_ABOVE
        }

    def _found_inside(self, passage: Passage, container: str | None) -> list[Proposal]:
        """ "Inside was a hat": in the container that was last named."""
        inward = passage.where({"inside", "within"}) or passage.verbs(
            cues.OPENING | {"contain", "hold", "fill"}
        )
        if not (container and inward) or passage.verbs(
            cues.MOVING - cues.LEAVING - {"nestle", "rest", "sit"}
        ):
            return []
        guess = Guess(passage.text, f"The {self.thing} was inside.", (ev.Place(self.thing, container),))
        return [Proposal(passage, passage.order(0), [guess])]

    def _without_odd_starts(self, found: list[Finding]) -> list[Finding]:
        """If the thing is said to lie in a known kind of place, drop other accounts of where it lay."""
        lying = [(f, event.place) for f in found if (event := placed(f)) and not event.by]
        starts = [f.order for f, place in lying if f.chance > 0.5 and self._is_known_place(place)]
        odd = [finding for finding, _ in lying if starts and finding.order < starts[0]]
        return [finding for finding in found if finding not in odd]

    def _proposals(self, passage: Passage, mentions: list[int], solid: set[str]) -> Iterator[Proposal]:
        found = [(place, verb) for place, verb in self._candidates(passage, mentions) if place.name in solid]
        if (saying := reporter(passage, mentions[0])) is not None and saying < mentions[0]:
            found = [(place, verb) for place, verb in found if place.start > saying]
        first_move = min((verb for _, verb in found if verb is not None), default=len(passage.words))
        for verb in dict.fromkeys(verb for _, verb in found):
            places = sorted((place for place, mover in found if mover == verb), key=self._rank)[:_RIVALS]
            at = min(mentions[0], first_move - 1) if verb is None else verb  # where it lay comes first
            yield Proposal(
                passage, passage.order(at), [self._guess(passage, place, verb) for place in places]
            )
        if all(verb is None for _, verb in found):
            yield from self._takings(passage, mentions)
            yield from self._returns(passage, mentions)

    def _rank(self, place: Phrase) -> tuple[bool, bool]:
        return self._is_room(place), not self._is_offered(place)

    def _is_room(self, place: Phrase) -> bool:
        return place.name.lower() in self.rooms or place.name.lower() in ("room", "house")

    def _is_offered(self, place: Phrase) -> bool:
        return not self.offered or bool(terms(place.name) & set(self.offered))

    def _candidates(self, passage: Passage, mentions: list[int]) -> Iterator[tuple[Phrase, int | None]]:
        """Each possible place, with the verb that moves the thing there, or `None` if it just lies there."""
        for place in passage.things:
            is_for_it = place.end - 1 not in mentions and place.head in cues.CONTAINERS  # "the apple crate"
            if any(place.start <= at < place.end for at in mentions) and not is_for_it:
                continue
            preposition = preposition_of(passage, place)
            verb = (
                moving_verb(passage, link_of(passage, place), mentions)
                if preposition in cues.PLACING
                else None
            )
            if self._is_room(place):
                if verb is not None and (
                    preposition in ("to", "into") or link_of(passage, place) - 1 in mentions
                ):
                    yield place, verb
            elif (
                self._may_lie_in(passage, place, mentions)
                if verb is None
                else not self._is_bare(passage, place)
            ):
                yield place, verb
        for at in mentions:  # "gives it to Tom"
            to_someone = (
                passage[at + 1].lower == "to" and passage[at + 2].person and passage[at + 3].text != "'s"
            )
            if to_someone and (verb := moving_verb(passage, at + 1, mentions)) is not None:
                yield Phrase(at + 2, at + 3, passage[at + 2].text), verb

    def _is_known_place(self, name: str) -> bool:
        return head_of(name) in cues.CONTAINERS | cues.FURNITURE or bool(terms(name) & set(self.offered))

    def _is_bare(self, passage: Passage, place: Phrase) -> bool:
        """Is it an unknown word with no article, as in "in common" and "to rid"?"""
        return link_of(passage, place) == place.start - 1 and not self._is_known_place(place.name)

    def _may_lie_in(self, passage: Passage, place: Phrase, mentions: list[int]) -> bool:
        preposition = preposition_of(passage, place)
        if self._is_bare(passage, place) or place.head in cues.ELSEWHERE | {"location", "place", "spot"}:
            return False
        sought = preposition == "to" and searcher_of(passage, self.thing)
        if sought or preposition in cues.PLACING - {"to"}:
            return True
        if self._is_known_place(place.name):
            named_first = place.start < mentions[-1] and place.head not in cues.FURNITURE
            return preposition in ("from", "of", "off") or (named_first and not is_handled(passage, place))
        return any(passage.where(cues.HOLDING - {"of", "with", "have"}, place.end, at) for at in mentions)

    def _guess(self, passage: Passage, place: Phrase, verb: int | None) -> Guess:
        preposition, at = preposition_of(passage, place), place.start if verb is None else verb
        how = _how(preposition)
        name = place.name if passage[place.start].person else f"the {place.name}"
        if verb is None:
            statement = f"The {self.thing} {'is' if preposition in cues.PLACING else 'was'} {how} {name}."
        else:
            statement = f"The {self.thing} is {'taken to' if preposition == 'to' else f'put {how}'} {name}."
        weight = (1.0 if self._is_offered(place) or self._is_room(place) else _IF_NOT_OFFERED) * (
            _IF_PLANNED if is_planned(passage, at) else 1.0
        )
        searcher = searcher_of(passage, self.thing)
        if searcher and verb is None:
            statement = f"{searcher} looks for the {self.thing} {how} {name}."
            return Guess(passage.text, statement, (ev.Search(searcher, place.name, self.thing),), (), weight)
        if (saying := reporter(passage, place.start)) is not None:
            claim = as_reported(passage, saying, self.thing, place.name, ev.LOCATION)
            premise = reported_text(passage, saying, place.start)
            if verb is not None and passage.where({"will", "going"}, saying, verb):
                return Guess(premise, statement, as_promised(claim), if_neutral=0.7)
            return Guess(premise, statement, (claim,), (), weight)
        by = None if verb is None else next(iter(passage.actors(verb)), SOMEONE)
        events = self._put(place, by, preposition in cues.UPON)
        return Guess(
            passage.text,
            statement,
            events,
            (),
            weight,
            if_neutral=0.0 if verb is None and not self._is_known_place(place.name) else IF_CUED,
        )

    def _put(self, place: Phrase, by: str | None, exposed: bool) -> tuple[ev.Event, ...]:
        if not self._is_room(place):
            return (ev.Place(self.thing, place.name, by, exposed=exposed),)
        room = room_name(place) or place.name
        goes = [ev.Enter(by, room)] if by else []
        if self.wanted == "container":
            return tuple(goes)
        picks_up = [ev.Place(self.thing, by, by)] if by and self.wanted == "room" else []
        return (*picks_up, ev.Place(self.thing, room, by, exposed=True), *goes)

    def _returns(self, passage: Passage, mentions: list[int]) -> Iterator[Proposal]:
        for at in (at for at in mentions if passage[at + 1].lower == "back"):
            for by in passage.actors(at)[:1]:
                guess = Guess(
                    passage.text, f"{by} puts the {self.thing} back.", (ev.Place(self.thing, BACK, by),)
                )
                yield Proposal(passage, passage.order(at), [guess])

    def _takings(self, passage: Passage, mentions: list[int]) -> Iterator[Proposal]:
        for verb in passage.verbs(cues.TAKING):
            taken = passage.thing_after(verb + (passage[verb + 1].lower in ("up", "out")))
            if taken and taken.end - 1 in mentions and reporter(passage, verb) is None:
                for by in passage.actors(verb)[:1]:
                    weight = _IF_PLANNED if is_planned(passage, verb) else 1.0
                    events = (ev.Place(self.thing, by, by),)
                    guess = Guess(passage.text, f"{by} takes the {self.thing}.", events, (), weight)
                    yield Proposal(passage, passage.order(verb), [guess])

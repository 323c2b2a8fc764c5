"""Guesses at where a thing is, or is put."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural import cues
from bayestom.beliefs.neural.findings import Finding, Guess, Option, Proposal, Scorer
from bayestom.beliefs.neural.passage import Passage, Phrase, head_of, terms
from bayestom.beliefs.neural.presence import room_name
from bayestom.beliefs.neural.speech import as_reported, reported_text, reporter

SOMEONE = "someone"
_BACK = "where it was"
_IF_PLANNED = 0.3  # the chance that what someone only meant to do was done
_IF_NOT_OFFERED = 0.6  # the weight of a place that none of the choices names
_IF_OUT_OF_TURN = 0.2  # the weight of "it is there", after a move to somewhere else
_SOLID_ABOVE = 0.2
_RIVALS = 2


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
        return without_retellings(
            self._without_odd_starts(with_one_name_each(self._scored(passages, scorer)))
        )

    def other_rooms(self, passages: Sequence[Passage], scorer: Scorer) -> set[str]:
        """Places that the thing is taken to, which the lexicon lacks and the model holds to be no containers."""
        moves = (
            pair for p in passages if (named := p.mentions(self.thing)) for pair in self._candidates(p, named)
        )
        names = {place.name for place, verb in moves if verb is not None and not self._is_room(place)}
        unsure = sorted(name for name in names if not self._is_known_place(name) and name.islower())
        verdicts = scorer.verdicts([(f"It is a {name}.", "It is a container.") for name in unsure])
        return {name for name, verdict in zip(unsure, verdicts, strict=True) if verdict.contradicted > 0.7}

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
            preposition = _preposition(passage, place)
            verb = (
                _moving_verb(passage, _link(passage, place), mentions)
                if preposition in cues.PLACING
                else None
            )
            if self._is_room(place):
                if verb is not None and (
                    preposition in ("to", "into") or _link(passage, place) - 1 in mentions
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
            if to_someone and (verb := _moving_verb(passage, at + 1, mentions)) is not None:
                yield Phrase(at + 2, at + 3, passage[at + 2].text), verb

    def _is_known_place(self, name: str) -> bool:
        return head_of(name) in cues.CONTAINERS | cues.FURNITURE or bool(terms(name) & set(self.offered))

    def _is_bare(self, passage: Passage, place: Phrase) -> bool:
        """Is it an unknown word with no article, as in "in common" and "to rid"?"""
        return _link(passage, place) == place.start - 1 and not self._is_known_place(place.name)

    def _may_lie_in(self, passage: Passage, place: Phrase, mentions: list[int]) -> bool:
        preposition = _preposition(passage, place)
        if self._is_bare(passage, place) or place.head in cues.ELSEWHERE | {"location", "place", "spot"}:
            return False
        sought = preposition == "to" and _searcher(passage, self.thing)
        if sought or preposition in cues.PLACING - {"to"}:
            return True
        if self._is_known_place(place.name):
            named_first = place.start < mentions[-1] and place.head not in cues.FURNITURE
            return preposition in ("from", "of", "off") or (named_first and not _is_handled(passage, place))
        return any(passage.where(cues.HOLDING - {"of", "with", "have"}, place.end, at) for at in mentions)

    def _guess(self, passage: Passage, place: Phrase, verb: int | None) -> Guess:
        preposition, at = _preposition(passage, place), place.start if verb is None else verb
        how = preposition if preposition in {"under", "behind", "on"} else "in"
        name = place.name if passage[place.start].person else f"the {place.name}"
        if verb is None:
            statement = f"The {self.thing} {'is' if preposition in cues.PLACING else 'was'} {how} {name}."
        else:
            statement = f"The {self.thing} is {'taken to' if preposition == 'to' else f'put {how}'} {name}."
        weight = (1.0 if self._is_offered(place) or self._is_room(place) else _IF_NOT_OFFERED) * (
            _IF_PLANNED if is_planned(passage, at) else 1.0
        )
        searcher = _searcher(passage, self.thing)
        if searcher and verb is None:
            statement = f"{searcher} looks for the {self.thing} {how} {name}."
            return Guess(passage.text, statement, (ev.Search(searcher, place.name, self.thing),), (), weight)
        if (saying := reporter(passage, place.start)) is not None:
            claim = as_reported(passage, saying, self.thing, place.name, ev.LOCATION)
            return Guess(reported_text(passage, saying, place.start), statement, (claim,), (), weight)
        by = None if verb is None else next(iter(passage.actors(verb)), SOMEONE)
        events = self._put(place, by, preposition in cues.UPON)
        return Guess(
            passage.text,
            statement,
            events,
            (),
            weight,
            strict=verb is None and not self._is_known_place(place.name),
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
                    passage.text, f"{by} puts the {self.thing} back.", (ev.Place(self.thing, _BACK, by),)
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


def _is_handled(passage: Passage, place: Phrase) -> bool:
    """Is the place itself what is picked up or moved, with no "of" to tie the thing to it?"""
    return passage[_link(passage, place)].among(cues.HANDLING | {"up"}) and passage[place.end].lower != "of"


def _link(passage: Passage, place: Phrase) -> int:
    """The position of the word before a phrase and its determiners."""
    at = place.start - 1
    if passage[at].text == '"':  # the folder "Inbox", or the "Unwanted" box
        at = next((phrase.start - 1 for phrase in passage.phrases if phrase.end == at), at)
    at -= passage[at].is_adverb and passage[at - 1].lower in cues.DETERMINERS  # "a neatly kept drawer"
    while passage[at].lower in cues.BEFORE_A_NAME or passage[at + 1].text == "'s":
        at -= 1
    return at


def _preposition(passage: Passage, place: Phrase) -> str:
    at = _link(passage, place)
    if passage[at].lower == "of" and passage[at - 1].lower != "out":
        return {"inside": "in", "top": "on", "bottom": "in", "back": "in"}.get(passage[at - 1].lower, "")
    return "to" if passage[at].lower == "towards" else passage[at].lower


def _handling_verbs(passage: Passage, mentions: list[int]) -> list[int]:
    """Verbs that have the thing as their object, known or not, unless they only see, hold or think of it."""
    found = []
    for thing in (
        phrase for phrase in passage.phrases if any(phrase.start <= at < phrase.end for at in mentions)
    ):
        at = _link(passage, thing)
        verb = passage[at].is_verb or passage[at].lower.endswith(("ed", "s"))
        if verb and passage[at].is_content and not passage[at].among(cues.NOT_MOVING) and passage.actors(at):
            found.append(at)
    return found


def _moving_verb(passage: Passage, link: int, mentions: list[int]) -> int | None:
    """The verb that takes the thing to the place after the preposition at `link`."""
    moving = sorted(
        {at for at in [*passage.verbs(cues.MOVING), *_handling_verbs(passage, mentions)] if at < link}
    )
    if not moving:
        return None
    verb, directed = moving[-1], passage[link].lower in ("to", "into", "onto", "towards")
    if any(verb < at < link for at in mentions):
        later_verbs = [at for at in passage.verbs(cues.VERB_FORMS) if verb < at < link]
        return verb if directed or not later_verbs else None
    in_hand = len(moving) > 1 and passage[moving[-2]].among(cues.TAKING) and moving[-2] < mentions[-1]
    is_subject = mentions[0] < moving[0] and len(moving) == 1
    return verb if directed and mentions[0] < verb and (in_hand or is_subject) else None


def _searcher(passage: Passage, thing: str) -> str | None:
    last = passage.mentions(thing)[-1]
    for verb in passage.verbs(cues.SEARCHING | {"go", "head", "run"}):
        if passage.where({"for"}, max(verb, last - 4), last):
            return next(iter(passage.actors(verb)), None)
    return None


def is_planned(passage: Passage, at: int) -> bool:
    """Is it only wished, planned, imagined or asked?"""
    start = passage.clause_start(at)
    wishes = [
        i
        for i in passage.where(cues.INTENDING, start, at)
        if passage.where({"to", "about", "that"}, i, at + 1)
    ]
    modal = passage.where(cues.MODALS - {"can"} | {"if", "whether"}, start, at)
    return bool(wishes or modal) or passage.words[-1].text == "?"


def placed(finding: Finding) -> ev.Place | None:
    """The placing that a finding most probably tells of."""
    best = max(finding.options, key=lambda option: option.chance)
    return next((event for event in reversed(best.events) if isinstance(event, ev.Place)), None)


def without_retellings(findings: Sequence[Finding]) -> list[Finding]:
    """Prose tells of one move several times: as a plan, as it happens, and afterwards. Keep the telling itself."""
    kept: list[Finding] = []
    for finding in findings:
        event = placed(finding)
        moves = [(at, move) for at, other in enumerate(kept) if (move := placed(other)) and move.by]
        if event and event.place == _BACK:
            earlier = [other.place for other in map(placed, kept) if other and other.place != other.by]
            put_back = (Option(finding.chance, (replace(event, place=place),)) for place in earlier[-1:])
            kept += [replace(finding, options=(option,)) for option in put_back]
            continue
        if event is None or not moves:
            kept.append(finding)
            continue
        at, last = moves[-1]
        same_place, same_hand = bool(terms(event.place) & terms(last.place)), event.by == last.by
        if event.by is None and kept[at].chance > 0.5:
            kept += [] if same_place else [finding.scaled(_IF_OUT_OF_TURN)]
        elif same_hand and (last.place == last.by or kept[at].chance < 0.5 < finding.chance):
            kept = [*kept[:at], *kept[at + 1 :], finding]
        elif last.place == last.by:  # so the other did not keep it, if they took it at all
            kept = [*kept[:at], kept[at].scaled(_IF_OUT_OF_TURN), *kept[at + 1 :], finding]
        elif same_hand and event.place == last.place:
            either = 1 - (1 - kept[at].chance) * (1 - finding.chance)
            kept = [*kept[:at], *kept[at + 1 :], finding.scaled(either / finding.chance)]
        else:
            kept.append(finding)
    return kept


def with_one_name_each(findings: Sequence[Finding]) -> list[Finding]:
    """A later, shorter name is the same place: "the box" after "the small box"."""
    names: list[str] = []

    def renamed(name: str) -> str:
        longer = [known for known in names if terms(name) and terms(name) <= terms(known)]
        exact = [known for known in longer if terms(known) == terms(name)]
        if not longer:
            names.append(name)
        return (exact or longer or [name])[-1]

    def tidied(finding: Finding) -> Finding:
        options = (
            o._replace(events=tuple(_with_place(e, renamed) for e in o.events)) for o in finding.options
        )
        return replace(finding, options=tuple(options))

    return [tidied(finding) for finding in findings]


def _with_place(event: ev.Event, renamed: Callable[[str], str]) -> ev.Event:
    if isinstance(event, ev.Place | ev.Search) and event.place != getattr(event, "by", None):
        return replace(event, place=renamed(event.place))
    if isinstance(event, ev.Tell | ev.Believe):
        return replace(event, value=renamed(event.value))
    return event

"""All that a story tells on one question, as findings."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.asked import FIRST, Asked
from bayestom.beliefs.neural.findings import (
    AT_THE_START,
    Finding,
    Guess,
    Option,
    Order,
    Proposal,
    Scorer,
    doer,
)
from bayestom.beliefs.neural.guesses.contents import Contents
from bayestom.beliefs.neural.guesses.perception import Perception
from bayestom.beliefs.neural.guesses.places import Places
from bayestom.beliefs.neural.guesses.presence import (
    after_own_deeds,
    comings_and_goings,
    find_rooms,
    untold_absences,
)
from bayestom.beliefs.neural.guesses.retellings import placed, without_retellings
from bayestom.beliefs.neural.guesses.speech import (
    as_reported,
    mentions_of,
    news_of_a_move,
    reading_of_a_message,
    reported_text,
    reporter,
    trust_in,
)
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.clauses import is_planned
from bayestom.beliefs.neural.text.passage import Passage, head_of, terms
from bayestom.beliefs.neural.text.references import naming

_SAME_EVENT = 0.7  # the share of a clause's words that a passage telling the same event has


def gather(asked: Asked, story: Sequence[Passage], choices: Sequence[str], scorer: Scorer) -> list[Finding]:
    """First what happens to the thing; then which of the people involved were there and took it in."""
    passages = story if asked.attribute == ev.ABOUT else naming(asked.thing, story)
    rooms, believers = find_rooms(passages), asked.holders
    if asked.attribute == ev.CONTENTS:
        found = Contents(asked.thing, believers, passages, scorer).findings(choices)
    elif asked.attribute == ev.ABOUT:
        found = scorer.findings(list(mentions_of(asked.thing, passages)))
    elif asked.attribute == ev.STATE:
        found = scorer.findings([p for passage in passages for p in _becoming(passage, asked)])
    else:
        offered = {term for choice in choices for term in terms(choice)} - terms(asked.thing)
        places = Places(asked.thing, rooms, offered, wanted=asked.kind_of_place)
        if asked.kind_of_place:
            rooms |= places.other_rooms(passages, scorer)
        found = replace(places, rooms=rooms).findings(passages, scorer)
        if moves := _under_other_names(
            places, found, story, scorer, carried=bool(offered) or asked.value == FIRST
        ):
            found = without_retellings(sorted([*found, *moves], key=lambda finding: finding.order))
    if not found:
        return []
    one_scene = asked.attribute == ev.CONTENTS  # everyone who comes in comes to the container
    doers = {doer(event) for finding in found for option in finding.options for event in option.events}
    followed = {*believers, *filter(None, doers)} if believers or asked.attribute == ev.ROOM else set()
    proposals = list(comings_and_goings(passages, rooms, followed, one_scene))
    proposals += [p for passage in passages for p in _after_words(passage, found, believers)]
    found += [after_own_deeds(finding, found) for finding in scorer.findings(proposals)]
    found.sort(key=lambda finding: finding.order)
    if asked.attribute == ev.ROOM and not any(getattr(finding.event, "room", None) for finding in found):
        return []
    if asked.attribute == ev.ROOM:
        found += [*_room_taken_from(found), *_looks_on_entering(found, believers)]
    found += untold_absences(believers, passages, found)
    found += Perception(asked.thing, believers, passages, found).findings(scorer)
    return [*found, *_first_appearances(followed, passages, found, asked.attribute)]


def _under_other_names(
    places: Places, found: Sequence[Finding], passages: Sequence[Passage], scorer: Scorer, carried: bool
) -> list[Finding]:
    """If no move names the thing, one may name its kind ("the clothing") or, if `carried`, its container."""
    placings = [event for finding in found if finding.chance > 0.5 and (event := placed(finding))]
    if not placings or any(event.by and event.by != event.place for event in placings):
        return []
    later = passages[min(finding.passage.number for finding in found) :]
    handled = sorted({name for passage in later for name in _handled(passage)} - {head_of(places.thing)})
    verdicts = scorer.verdicts([(f"It is the {places.thing}.", f"It is the {name}.") for name in handled])
    kinds = [name for name, verdict in zip(handled, verdicts, strict=True) if verdict.entailed > 0.6]
    holders = [name for name in handled if carried and name in {head_of(event.place) for event in placings}]
    for name in dict.fromkeys([*holders, *kinds]):
        moves = [
            replace(move, options=(Option(move.chance, (replace(event, thing=places.thing),)),))
            for move in replace(places, thing=name).findings(naming(name, passages), scorer)
            if (event := placed(move)) and event.by and event.by != event.place
        ]
        if moves:
            return moves
    return []


def _handled(passage: Passage) -> Iterator[str]:
    """The last word of each thing that someone takes or moves: "clothing" for "the piece of clothing"."""
    for at in passage.verbs(cues.HANDLING):
        at += passage[at + 1].lower in ("up", "away")
        thing = passage.thing_after(at) if passage[at + 1].lower in ("the", "those", "that") else None
        if thing:
            whole = passage.thing_after(thing.end) if passage[thing.end].lower == "of" else None
            yield from {thing.head, (whole or thing).head}


def _room_taken_from(found: Sequence[Finding]) -> list[Finding]:
    """A thing that first appears as it is carried to another room lay in the room that its bearer was in."""
    for first, move in [(f, event) for f in found if f.chance > 0.5 and (event := placed(f))][:1]:
        entries = [f.event for f in found if f.passage.number < first.passage.number and f.chance > 0.5]
        rooms = [e.room for e in entries if isinstance(e, ev.Enter) and e.agent == move.by and e.room]
        if rooms and isinstance(first.event, ev.Enter):
            lying = ev.Place(move.thing, rooms[-1], exposed=True)
            return [Finding.certain(first.passage, (AT_THE_START, 0, 0), lying)]
    return []


def _looks_on_entering(found: Sequence[Finding], believers: Collection[str]) -> Iterator[Finding]:
    """Someone who is asked in which room a thing is has seen what lay in the open in those they entered."""
    for finding in found:
        if isinstance(event := finding.event, ev.Enter) and event.room and event.agent in believers:
            yield replace(finding, options=(Option(finding.chance, (ev.See(event.agent),)),))


def _becoming(passage: Passage, asked: Asked) -> Iterator[Proposal]:
    """A passage that may make the asked statement true, or in which someone claims it."""
    statement, mentions = str(asked.value), passage.mentions(asked.thing)
    if not mentions or is_planned(passage, mentions[0]):
        return
    at, premise = mentions[0], passage.text
    if (saying := reporter(passage, at)) is not None:
        premise, event = (
            reported_text(passage, saying, at),
            as_reported(passage, saying, asked.thing, statement, ev.STATE),
        )
    else:
        event = ev.Change(asked.thing, statement, by=next(iter(passage.actors(at)), None))
    predicate = terms(statement) - terms(asked.thing)
    shares_words = any(word in passage.text.lower() for word in predicate)
    undone = (replace(event, value=f"not so that {statement}"),) if shares_words else ()  # type: ignore[call-arg]
    guess = Guess(premise, f"{statement.capitalize()}.", (event,), undone, 1.0 if shares_words else 0.6)
    yield Proposal(passage, passage.order(at), [guess])


def _after_words(
    passage: Passage, found: Sequence[Finding], believers: Collection[str]
) -> Iterator[Proposal]:
    """What a passage adds to an earlier move or claim: word of the one, or trust in the other."""
    earlier = [f.event for f in found if f.passage.number <= passage.number and f.chance > 0.5]
    claims = [event for event in earlier if isinstance(event, ev.Tell)]
    moves = [event for event in earlier if isinstance(event, ev.Place) and event.by]
    if claims:
        yield from trust_in(claims[-1], passage, believers)
    if claims or moves:
        yield from reading_of_a_message(passage, believers)
    if moves and not any(finding.passage is passage for finding in found):
        yield from news_of_a_move(passage, moves[-1], believers)


def _first_appearances(
    people: Collection[str], passages: Sequence[Passage], found: Sequence[Finding], attribute: str
) -> Iterator[Finding]:
    """People are on the scene when they first appear, unless the story later has them arrive there."""
    already = attribute not in (ev.CONTENTS, ev.ABOUT)
    for agent in sorted(people):
        own = [f for f in sorted(found, key=lambda f: f.order) if f.chance > 0.5 and agent in _movers(f)]
        arrives = own and any(
            isinstance(event, ev.Enter) and not event.back for event in own[0].options[0].events
        )
        first = next((passage for passage in passages if agent in passage.people), None)
        if first and not arrives and (attribute == ev.CONTENTS or not _from_afar(first, agent, found)):
            order = (first.number, -2, 0)
            yield Finding.certain(
                first, order, ev.Enter(agent, _room_at_first(first, agent, found), already=already)
            )


def _room_at_first(passage: Passage, agent: str, found: Sequence[Finding]) -> str | None:
    """The room that the passage names, if people enter it, and this person is not just now going there."""
    entries = [(f, e) for f in found for e in f.options[0].events if isinstance(e, ev.Enter) and e.room]
    named = [e.room for _, e in entries if str(e.room) in passage.text.lower()]
    going = any(f.passage is passage and e.agent == agent for f, e in entries)
    return None if going else next(iter(named), None)


def _from_afar(passage: Passage, agent: str, found: Sequence[Finding]) -> bool:
    """Does the person take part without being on the scene: in private talk, or watching in secret?"""
    events = [f.event for f in found if f.passage is passage and agent in f.event.people()]
    if not events:
        return bool(passage.where({"secret"}) or (passage.where(cues.PRIVACY) and len(passage.people) > 1))
    return any(getattr(event, "private", False) or getattr(event, "secretly", False) for event in events)


def _movers(finding: Finding) -> set[str | None]:
    events = finding.options[0].events
    return {
        getattr(event, "agent", None) or getattr(event, "by", None)
        for event in events
        if not isinstance(event, ev.Trait)
    }


def moment_of(clause: Passage, passages: Sequence[Passage]) -> Order | None:
    """When the story tells of the event in a clause such as "before Anne moved the ball"."""
    told = replace(clause, words=clause.words[1:])
    wanted, verbs = terms(told.text), {word.base for word in told.words if word.is_verb and word.is_content}
    shares = [len(wanted & terms(passage.text)) / max(len(wanted), 1) for passage in passages]
    if max(shares) < _SAME_EVENT:
        return None
    passage = passages[shares.index(max(shares))]
    return passage.order(next(iter(passage.verbs(verbs)), 0))


def until_asked(asked: Asked, found: Sequence[Finding], passages: Sequence[Passage]) -> list[Finding]:
    """The findings up to the time that the question is about."""
    ordered, end = sorted(found, key=lambda finding: finding.order), None
    joiner = asked.time[0].lower if asked.time else ""
    if asked.time and joiner == "before":
        end = moment_of(asked.time, passages)
    if asked.put_by and (own := [f for f in ordered if (e := placed(f)) and e.by == asked.put_by]):
        return [finding for finding in ordered if finding.order <= own[-1].order]
    if end is None and (asked.at_first or joiner == "before"):
        placings = [f for f in ordered if isinstance(f.event, ev.Place) and f.chance > 0.5]
        looks = [f for f in ordered if isinstance(f.event, ev.See) and f.event.inside]
        moves = placings[1:2] if asked.at_first else placings[1:][-1:]
        end = min((finding.order for finding in [*moves, *looks[:1]]), default=None)
    return [finding for finding in ordered if end is None or finding.order < end]

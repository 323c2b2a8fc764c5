"""Guesses at who comes and who goes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.findings import IF_CUED, SURE, Finding, Guess, Option, Proposal, doer
from bayestom.beliefs.neural.guesses.retellings import placed
from bayestom.beliefs.neural.guesses.speech import reporter
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.clauses import is_planned, own_clause
from bayestom.beliefs.neural.text.passage import Passage, Phrase, Word

# The chance that someone missed a move, though the story never had them leave.
_IF_RETURNING, _IF_NEVER_TOGETHER = 0.9, 0.7
_IF_OUT_OF_A_ROOM = 0.8  # the chance of a departure that the model leaves open, as in "flew from the hall"


def find_rooms(passages: Sequence[Passage]) -> set[str]:
    """The names of rooms: those that the lexicon knows, and whatever people enter or exit."""
    rooms = set()
    for passage in passages:
        rooms |= {
            thing.name.lower()
            for thing in passage.things
            if thing.head in cues.ROOMS | cues.THE_SCENE - {"place"}
        }
        entered = (passage.thing_after(at) for at in passage.verbs(("enter", "exit", "re-enter")))
        around = (passage.thing_after(at + 1) for at in passage.verbs({"locate"}) if passage.where({"which"}))
        rooms |= {phrase.name.lower() for phrase in [*entered, *around] if phrase}
    return rooms


def room_name(phrase: Phrase | None) -> str | None:
    """A room's name; "the room" is the scene, which needs none."""
    return None if phrase is None or phrase.name.lower() in cues.THE_SCENE else phrase.name.lower()


def comings_and_goings(
    passages: Sequence[Passage], rooms: Collection[str], followed: Collection[str], one_scene: bool
) -> Iterator[Proposal]:
    """What may take any of the `followed` people in or out."""
    cued = [proposal for passage in passages for proposal in _by_verbs(passage, rooms, followed, one_scene)]
    yield from cued
    for passage in passages:
        moving = (p.guesses[0].events for p in cued if p.passage.sentence == passage.sentence)
        others = {*followed} - {name for events in moving for event in events for name in event.people()}
        if passage.where(cues.GOING | cues.GONE | cues.DOORWAYS):
            yield from _in_other_words(passage, () if one_scene else rooms, others)


def _by_verbs(
    passage: Passage, rooms: Collection[str], followed: Collection[str], one_scene: bool
) -> Iterator[Proposal]:
    last = None
    for at in range(len(passage.words)):
        actors = [name for name in passage.actors(at) if name in followed]
        if not actors or reporter(passage, at) is not None or not _may_be_verb(passage, at):
            continue
        if passage.where({"about", "ready"}, at - 2, at + 2) and passage.where({"to"}, at - 1, at + 3):
            return
        guess = _departure(passage, at, actors, rooms) or _arrival(passage, at, actors, rooms)
        if guess and one_scene:
            guess = replace(guess, events=_on_one_scene(guess.events))
        if guess and guess != last:
            yield Proposal(passage, passage.order(at), [guess])
            last = guess


def _in_other_words(
    passage: Passage, rooms: Collection[str], followed: Collection[str]
) -> Iterator[Proposal]:
    """With no verb that is known to take them in or out, the model must be sure: "Her footsteps faded"."""
    handled = (
        passage.thing_after(at)
        for at in passage.verbs(cues.HANDLING)
        if passage[at + 1].lower == "the" or (passage[at + 1].person and passage[at + 3].lower != "way")
    )
    if any(thing and not _is_room(thing, rooms) for thing in handled) or passage.verbs(cues.WATCHING):
        return
    room = next((room_name(thing) for thing in passage.things if _is_room(thing, rooms)), None)
    for at, word in enumerate(passage.words):
        is_first = word.person and word not in passage.words[:at]
        if is_first and word.text in followed and not is_planned(passage, len(passage.words) - 1):
            guesses = [
                Guess(passage.text, f"{word.text} arrives.", (ev.Enter(word.text, room),), least=SURE),
                Guess(passage.text, f"{word.text} left.", (ev.Leave(word.text),), least=SURE),
            ]
            yield Proposal(passage, passage.order(at), guesses)


def after_own_deeds(finding: Finding, deeds: Sequence[Finding]) -> Finding:
    """In "Ann leaves the key on the desk when she goes out", the departure comes last."""
    if not isinstance(leaving := finding.options[0].events[0], ev.Leave):
        return finding
    own = [f.order for f in deeds if f.passage is finding.passage and doer(f.event) == leaving.agent]
    return replace(finding, order=max([finding.order, *own])) if finding.order[1] < 0 else finding


def untold_absences(
    believers: Collection[str], passages: Sequence[Passage], found: Sequence[Finding]
) -> list[Finding]:
    """Someone was probably away for a move if they come back after it, or were never with the mover."""
    moves = [(f, event.by) for f in found if (event := placed(f)) and event.by and f.chance > 0.5]
    absences = []
    for agent in dict.fromkeys(believers):
        own = [(f, e) for f in found for e in f.options[0].events[:1] if getattr(e, "agent", None) == agent]
        for move, mover in (pair for pair in moves[-1:] if pair[1] != agent):
            before = [(f, event) for f, event in own if f.order < move.order]
            if any(isinstance(event, ev.Leave) and f.chance > 0.5 for f, event in before):
                continue
            later = [event for f, event in own if f.order > move.order and f.chance > 0.5]
            returns = bool(later) and isinstance(later[0], ev.Enter) and later[0].back
            apart = not before and _seem_apart(agent, mover, passages[: move.passage.number + 1])
            if chance := _IF_RETURNING if returns else _IF_NEVER_TOGETHER * apart:
                order = (move.order[0], move.order[1] - 1, 0)
                absences.append(Finding(move.passage, order, (Option(chance, (ev.Leave(agent),)),)))
    return absences


def _seem_apart(agent: str, mover: str, so_far: Sequence[Passage]) -> bool:
    """No passage has both people, and time has passed or the person was last on their way somewhere."""
    own = [
        p for p in so_far if any(w.text == agent and p[at + 1].text != "'s" for at, w in enumerate(p.words))
    ]
    if not own or any(mover in passage.people for passage in own):
        return False
    going = [at for at in own[-1].where(cues.GOING | cues.GONE) if agent in own[-1].actors(at)]
    return bool(going or any(passage.where(cues.TIME_SHIFTS) for passage in so_far[own[-1].number + 1 :]))


def _on_one_scene(events: Sequence[ev.Event]) -> tuple[ev.Event, ...]:
    leaving = [event for event in events if isinstance(event, ev.Leave)]
    return tuple(leaving or (ev.Enter(agent) for event in events for agent in event.people()))


def _may_be_verb(passage: Passage, at: int) -> bool:
    """A known verb, or any word between a person and a preposition: "Ann sashayed into the hall"."""
    if passage[at].lower in ("exit", "departure", "absence"):
        return True
    unknown = passage[at].is_content and passage[at - 1].person
    return unknown or (passage[at].is_verb and not any(p.start <= at < p.end for p in passage.phrases))


def _heading(passage: Passage, at: int) -> tuple[set[str], Phrase | None]:
    """The small words after a verb, and the place that follows them: ({"back", "to"}, kitchen)."""
    small, at = set[str](), at + 1
    at = next((way + 1 for way in passage.where({"way"}, at, at + 3)), at)  # "made her way out"
    while (
        passage[at].is_adverb
        or passage[at].among({*cues.PREPOSITIONS, *cues.GONE})
        or _reflexive(passage, at)
    ):
        if passage[at].lower in cues.SUBORDINATORS:
            return small, None
        small.add(passage[at].lower)
        at += 1
    return small, passage.phrase_at(at)


def _reflexive(passage: Passage, at: int) -> bool:
    return passage[at].lower.endswith(("self", "selves"))


def _is_room(place: Phrase | None, rooms: Collection[str]) -> bool:
    return place is not None and (place.name.lower() in rooms or place.name.lower() in cues.THE_SCENE)


def _departure(passage: Passage, at: int, actors: list[str], rooms: Collection[str]) -> Guess | None:
    verb, (small, place) = passage[at], _heading(passage, at)
    is_room, goes = (
        _is_room(place, rooms),
        verb.among(cues.GOING) or verb.base in ("be", "call", "excuse") or verb.lower == "summoned",
    )
    returns = ("back" in small or verb.among(cues.ENTERING)) and not small & {"out", "outside"}
    if (
        passage[at - 1].lower == "before"
    ):  # "before leaving, she ...": the model would say that she has not left
        passage = replace(passage, words=(*passage.words[: at - 1], Word("After"), *passage.words[at:]))
    if verb.among(cues.LEAVING) or verb.lower in ("departure", "absence"):
        leaves_behind = passage[at + 1].person or (place and not small and not is_room)
        proposed = not leaves_behind
    elif is_room:
        proposed = bool(small & {"from", "of"}) and not returns
    else:
        far = place is not None and place.head in cues.ELSEWHERE and bool(small & {"to", "for", "at"})
        proposed = goes and not returns and (far or bool(small & cues.GONE))
    if not proposed:
        return None
    events: list[ev.Event] = [ev.Leave(name) for name in actors]
    if is_room and small & {"for", "to", "into"}:
        events += [ev.Enter(name, room_name(place)) for name in actors if room_name(place)]
    out_of_a_room = is_room and goes and small & {"from", "of"}
    statement, if_neutral = f"{actors[0]} left.", _IF_OUT_OF_A_ROOM if out_of_a_room else IF_CUED
    if verb.base == "be" and not small & cues.GONE:  # the model holds that someone at work has not "left"
        statement = f"{actors[0]} is away."
    return Guess(own_clause(passage, at), statement, tuple(events), if_neutral=if_neutral)


def _arrival(passage: Passage, at: int, actors: list[str], rooms: Collection[str]) -> Guess | None:
    verb, (small, place) = passage[at], _heading(passage, at)
    back, enters = "back" in small or verb.base == "return", verb.among(cues.ENTERING)
    goes = verb.among(cues.GOING) or not verb.is_verb
    if (
        _is_room(place, rooms)
        and "from" not in small
        and (enters or small & {"in", "into", "to", "at", "inside"})
    ):
        events = [ev.Enter(name, room_name(place), back, already=not (goes or back)) for name in actors]
        statement = f"{actors[0]} {'goes to' if goes else 'is in'} the {place.name if place else ''}."
    elif (place is None or small) and (enters or ((goes or verb.base == "be") and (back or small == {"in"}))):
        resumes = "to" in small and place is not None and passage[place.start].lower.endswith("ing")
        if resumes or (place is not None and small == {"in"}):
            return None
        setting = [
            thing for thing in passage.things if thing.end < at and _is_room(thing, rooms) and not back
        ]
        comes_first = setting and setting[0].start < min(
            i for i, word in enumerate(passage.words) if word.person
        )
        events = [ev.Enter(name, room_name(setting[0]) if comes_first else None, back) for name in actors]
        statement = f"{actors[0]} {'comes back' if back else 'has arrived'}."
    else:
        return None
    return Guess(own_clause(passage, at), statement, tuple(events))

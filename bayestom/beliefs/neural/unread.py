"""The passages that may bear on a question, and that gave no event."""

from collections.abc import Sequence

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.asked import Asked
from bayestom.beliefs.neural.findings import Finding, doer
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.clauses import is_planned
from bayestom.beliefs.neural.text.passage import Passage

_WEIGHED = 0.15  # an event with this chance already brings its own doubt to the answer
_MOVING_AWAY = (cues.GOING - cues.HANDLING - cues.ENTERING) | cues.GONE | cues.ELSEWHERE
_TAKING_IN = cues.SAYING | cues.PERCEIVING | cues.INATTENTION


def passed_over(asked: Asked, passages: Sequence[Passage], found: Sequence[Finding]) -> tuple[int, list[str]]:
    """How many passages name the thing or a believer and gave no event; and those that may matter."""
    used = {finding.passage.sentence for finding in found if finding.chance > 0.5 and finding.order[1] != -2}
    idle = [
        passage
        for passage in passages
        if passage.sentence not in used
        and (passage.mentions(asked.thing) or {*asked.holders} & {*passage.people})
    ]
    moved = [finding.passage.number for finding in found if finding.chance > 0.5 and doer(finding.event)]
    unread = [p for p in idle if _handles(p, asked) and not _part_of_a_move(p, moved)]
    unread += [p for p in passages for agent in asked.holders if _may_change_a_mind(p, agent, asked, found)]
    return len(idle), list(dict.fromkeys(passage.sentence for passage in unread))


def _may_change_a_mind(passage: Passage, agent: str, asked: Asked, found: Sequence[Finding]) -> bool:
    """Might it take a believer away before the last deed, or tell them of one that they seem to miss?"""
    sure = [finding for finding in found if finding.chance > 0.5 and finding.order[1] != -2]
    own = [(f, event) for f in sure for event in f.options[0].events if agent in event.people()]
    weighed = (
        f.event for f in found if f.order[0] == passage.number and f.chance > _WEIGHED and f.order[1] != -2
    )
    if agent not in passage.people or any(agent in event.people() and not doer(event) for event in weighed):
        return False
    deeds = [f for f in sure if any(map(doer, f.options[0].events))]
    last = max((deed.passage.number for deed in deeds), default=-1)
    if any(isinstance(e, ev.Witness | ev.See) or (doer(e) and f.passage.number == last) for f, e in own):
        return False
    has_left = any(isinstance(event, ev.Leave) and f.passage.number <= last for f, event in own)
    if has_left or asked.attribute == ev.CONTENTS:
        taking_in = [at for at in passage.verbs(_TAKING_IN) if not passage.where(cues.NEGATIONS, end=at)]
        of_the_outside = passage.where(cues.LABELS) or (passage.mentions(asked.thing) and not has_left)
        return passage.number >= last and bool(taking_in) and not of_the_outside
    going = [at for at in passage.where(_MOVING_AWAY | cues.INATTENTION) if agent in passage.actors(at)]
    return passage.number <= last and bool(going)


def _part_of_a_move(passage: Passage, moves: Sequence[int]) -> bool:
    """Does it pick the thing up for a move that follows, or look back on one ("had moved it")?"""
    picks_up = passage.verbs(cues.TAKING) and any(number > passage.number for number in moves)
    return bool(picks_up or (moves and passage.where({"have"})))


def _handles(passage: Passage, asked: Asked) -> bool:
    mentions = passage.mentions(asked.thing) if asked.attribute in (ev.LOCATION, ev.ROOM) else []
    handled = (
        (at, passage.thing_after(at)) for at in passage.verbs(cues.MOVING - cues.LEAVING - {"wear", "have"})
    )
    return any(thing and thing.end - 1 in mentions and not is_planned(passage, at) for at, thing in handled)

"""One random step of `Mechanics`, in a few nanoseconds."""

import numpy as np

from bayestom.planning.frames.steps import helper, inlined
from bayestom.planning.mechanics.arrays import CUES, Mechanics, at, event_of, row_of
from bayestom.planning.process import ENDED


@helper
def uniform(random: np.uint64) -> tuple[np.uint64, float]:
    """SplitMix64: the generator's next state, and a number from 0 up to 1 with 53 random bits."""
    random += np.uint64(0x9E3779B97F4A7C15)
    bits = (random ^ (random >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return random, float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inlined
def step(
    mechanics: Mechanics, place: int, ledger: int, hidden: int, action: int, random: np.uint64
) -> tuple[int, int, int, int, float, np.uint64]:
    """The next place, ledger and hidden state, the observation, the reward and the generator's next state.

    The ledger is `ENDED` if the episode is.
    """
    rows, outcomes = mechanics.rows, mechanics.event.shape[2]
    row = row_of(mechanics, place, ledger, hidden, action)
    entry, side = rows.starts[at(row)], 0
    entries = rows.starts[at(row + 1)] - entry
    random, draw = uniform(random)
    if entries > 1:
        whole = int(draw * entries)
        entry += whole
        side = int(draw * entries - whole >= rows.slots[at(entry)].stay)
    slot = rows.slots[at(entry)]
    outcome, target = slot.outcome[at(side)], slot.target[at(side)]
    if mechanics.lapse:
        random, draw = uniform(random)
        if draw < mechanics.lapse:
            outcome = min(int(draw / mechanics.lapse * outcomes), outcomes - 1)
    reading = outcome
    if mechanics.misread:
        random, draw = uniform(random)
        if draw < mechanics.misread:
            reading = (outcome + 1 + int(draw / mechanics.misread * (outcomes - 1))) % outcomes
    event, role = at(event_of(mechanics, place, action, outcome)), at(mechanics.role[at(hidden)])
    cue = mechanics.cue[at(ledger), role]
    next_place = mechanics.next_place[at(place), at(action), at(outcome)]
    return (
        next_place,
        ENDED if next_place == ENDED else mechanics.next_ledger[at(ledger), event, at(cue)],
        mechanics.first_target[at(hidden)] + target,
        CUES * reading + cue,
        mechanics.reward[at(ledger), event, role],
        random,
    )

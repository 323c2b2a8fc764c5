"""The choices of a search, compiled. They depend on nothing but its seed."""

import numpy as np

from bayestom.planning.frames.steps import helper
from bayestom.planning.solver.trial import Kind, Trial

NONE = -1
_FADING = 0.95  # of a kind's record, at each trial
_LEAST_ODDS = 0.9, 0.2, 0.2  # of each kind of trial; the one that has lately done best gets 1 more


@helper
def uniform(cursors: np.ndarray) -> float:
    """The next number, from 0 to 1, of Knuth's 64-bit linear congruential generator."""
    cursor = cursors[0]
    cursor.random = cursor.random * 6364136223846793005 + 1442695040888963407
    return cursor.random / 2.0**64 + 0.5


@helper
def draw(odds: np.ndarray, cursors: np.ndarray) -> int:
    """An index, in proportion to the odds that are positive; `NONE` if none is."""
    total, drawn = 0.0, NONE
    for index in range(len(odds)):
        if odds[index] > 0:
            total += odds[index]
            if uniform(cursors) * total <= odds[index]:
                drawn = index
    return drawn


@helper
def argmax(values: np.ndarray) -> int:
    best = 0
    for index in range(len(values)):
        if values[index] >= values[best]:
            best = index
    return best


@helper
def choose_kind(trial: Trial, work: int, corners: bool) -> int:
    """Credit the last trial with what it did to the gap, and draw the next one's kind."""
    cursor, odds = trial.cursor[0], trial.kind_odds
    trial.gain[cursor.kind] += max(cursor.gap_before - (cursor.upper - cursor.lower), 0.0)
    trial.spent[cursor.kind] += work - cursor.work_before
    cursor.gap_before, cursor.work_before = cursor.upper - cursor.lower, work
    for kind in range(len(odds)):
        trial.gain[kind] *= _FADING
        trial.spent[kind] = _FADING * trial.spent[kind] + 1
        odds[kind] = trial.gain[kind] / trial.spent[kind]
    best = odds[argmax(odds)]
    for kind in range(len(odds)):
        odds[kind] = _LEAST_ODDS[kind] + ((odds[kind] / best) ** 2 if best > 0 else 0.0)
    if not corners:
        odds[Kind.CORNER.value] = 0.0
    return draw(odds, trial.cursor)

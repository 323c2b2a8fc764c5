"""One exact step of `Mechanics`, without lapses or misreadings: the beliefs that can follow an action."""

from typing import NamedTuple

import numpy as np

from bayestom.core.errors import TooLargeError
from bayestom.planning.frames.steps import helper
from bayestom.planning.mechanics.arrays import CUES, Mechanics, at, event_of, row_of

MAX_CELLS = 100_000_000  # observations x hidden states


class Successors(NamedTuple):
    """Scratch space for what follows one action. `predict` fills it anew.

    Attributes:
        joint: `[observation, hidden]`: the probability of each observation and next hidden state.
        support, sizes: `support[observation, :sizes[observation]]` lists where that is not 0.
        work: One number, which counts the entries that have been read, as a measure of time.
    """

    joint: np.ndarray
    support: np.ndarray
    sizes: np.ndarray
    work: np.ndarray


def no_successors(mechanics: Mechanics) -> Successors:
    shape = CUES * mechanics.event.shape[2], len(mechanics.role)
    if mechanics.event.shape[2] * len(mechanics.role) > MAX_CELLS:
        raise TooLargeError(f"to plan, observations x hidden states must be at most {MAX_CELLS:,}.")
    return Successors(
        np.zeros(shape), np.empty(shape, np.int32), np.zeros(shape[0], np.int64), np.zeros(1, np.int64)
    )


@helper
def predict(
    mechanics: Mechanics,
    place: int,
    ledger: int,
    support: np.ndarray,
    probs: np.ndarray,
    action: int,
    successors: Successors,
) -> float:
    """Fill in what follows from the hidden states `support`, with `probs`; return the expected reward."""
    joint, sizes, rows = successors.joint, successors.sizes, mechanics.rows
    for observation in range(len(sizes)):
        for member in range(sizes[observation]):
            joint[observation, at(successors.support[observation, member])] = 0.0
        sizes[observation] = 0
    reward, work = 0.0, len(sizes)
    for member in range(len(support)):
        hidden = support[member]
        row, role = row_of(mechanics, place, ledger, hidden, action), at(mechanics.role[at(hidden)])
        cue, first_target = mechanics.cue[at(ledger), role], mechanics.first_target[at(hidden)]
        work += rows.starts[row + 1] - rows.starts[row]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            chance, outcome = probs[member] * rows.probability[at(entry)], rows.outcome[at(entry)]
            seen, following = at(CUES * outcome + cue), first_target + rows.target[at(entry)]
            reward += (
                chance * mechanics.reward[at(ledger), at(event_of(mechanics, place, action, outcome)), role]
            )
            if chance > 0 and joint[seen, at(following)] == 0:
                successors.support[seen, at(sizes[seen])] = following
                sizes[seen] += 1
            joint[seen, at(following)] += chance
    successors.work[0] += work
    return reward


@helper
def condition(successors: Successors, observation: int, probs: np.ndarray) -> float:
    """An observation's probability. The belief after it goes into `probs`, in its support's order."""
    size, chance = successors.sizes[observation], 0.0
    for member in range(size):
        probs[member] = successors.joint[observation, at(successors.support[observation, member])]
        chance += probs[member]
    for member in range(size):
        probs[member] /= chance
    return chance

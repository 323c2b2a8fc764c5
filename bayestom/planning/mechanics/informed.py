"""What an agent that knew the hidden state would do and earn, in a table of every state."""

from typing import NamedTuple

import numpy as np

from bayestom.core.errors import TooLargeError
from bayestom.planning.frames.steps import helper, kernel
from bayestom.planning.mechanics.arrays import CUES, Mechanics, event_of, mechanics_of, row_of, visible_after
from bayestom.planning.mechanics.beliefs import is_endless, steps_that_matter
from bayestom.planning.problem import Problem, built_once
from bayestom.planning.process import ENDED, Process

MAX_WORK = 300_000_000  # probabilities read, which takes a second or two


class Informed(NamedTuple):
    """`[ledger, place, hidden]`: an upper bound on each state's value, and the action that attains it."""

    value: np.ndarray
    action: np.ndarray


def sweep_work(mechanics: Mechanics) -> float:
    """About how many probabilities one pass over every state and action reads."""
    choices = len(mechanics.cue) * len(mechanics.event) * len(mechanics.first_event) * len(mechanics.role)
    return choices * len(mechanics.rows.outcome) / (len(mechanics.rows.starts) - 1)


@helper
def _action_value(mechanics: Mechanics, value: np.ndarray, state: tuple[int, int, int], action: int) -> float:
    (ledger, place, hidden), rows, total = state, mechanics.rows, 0.0
    row, role = row_of(mechanics, place, ledger, hidden, action), mechanics.role[hidden]
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        outcome, next_hidden = rows.outcome[entry], mechanics.first_target[hidden] + rows.target[entry]
        observation = CUES * outcome + mechanics.cue[ledger, role]
        next_place, next_ledger = visible_after(mechanics, place, ledger, action, observation)
        onward = 0.0 if next_ledger == ENDED else value[next_ledger, next_place, next_hidden]
        reward = mechanics.reward[ledger, event_of(mechanics, place, action, outcome), role]
        total += rows.probability[entry] * (reward + mechanics.discount * onward)
    return total


@kernel
def _sweep(mechanics: Mechanics, informed: Informed, sweeps: int) -> None:
    """From the last visible state to the first, so that one sweep is enough for a finite horizon."""
    ledgers, places, states = informed.value.shape
    for _ in range(sweeps):
        for visible in range(ledgers * places - 1, -1, -1):
            for hidden in range(states):
                state, best = (visible // places, visible % places, hidden), -np.inf
                for action in range(len(mechanics.first_event)):
                    value = _action_value(mechanics, informed.value, state, action)
                    if value > best:
                        best, informed.action[state] = value, action
                informed.value[state] = best


@built_once
def informed_of(description: Process | Problem) -> Informed:
    """In an endless process the values fall from above, so they are bounds however few sweeps there are."""
    mechanics = mechanics_of(description)
    affordable = int(MAX_WORK // sweep_work(mechanics))
    if not affordable:
        raise TooLargeError("this process has too many states to tabulate their values. Use pomcp-fast.")
    sweeps, highest = 1, mechanics.reward.max()
    if is_endless(description):
        sweeps = min(steps_that_matter(description, 1e-10), affordable)
        highest = max(highest, highest / (1 - mechanics.discount))
    shape = len(mechanics.cue), len(mechanics.event), len(mechanics.role)
    informed = Informed(np.full(shape, highest), np.zeros(shape, np.int32))
    _sweep(mechanics, informed, sweeps)
    return informed

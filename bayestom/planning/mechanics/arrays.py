"""A `Process` or a `Problem` as one set of sparse arrays.

The visible state is a place and a ledger, as in `Problem`. A `Process` is the case with one ledger: its
visible states are the places, and its payoffs are the events. One step is:

    situation = place_situation[place_class[place], action] + ledger_situation[ledger]
    outcome, target ~ the entries of the row `situation * sources + source[hidden]`
    event = event[place, action, outcome] + first_event[action]
    reward, cue = reward[ledger, event, role[hidden]], cue[ledger, role[hidden]]
    place, ledger = next_place[place, action, outcome], next_ledger[ledger, event, cue]
    hidden = first_target[hidden] + target

The episode ends when the place or the ledger is `ENDED`. The agent observes `CUES * outcome + cue`.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from bayestom.planning.frames.steps import helper
from bayestom.planning.mechanics.rows import Rows, rows_of
from bayestom.planning.problem import Problem, built_once
from bayestom.planning.process import ENDED, Process

CUES = 2


class Mechanics(NamedTuple):
    """The arrays named in the module's docstring. `lapse` and `misread` are as in `Problem`."""

    rows: Rows
    sources: int
    source: np.ndarray
    first_target: np.ndarray
    role: np.ndarray
    place_class: np.ndarray
    place_situation: np.ndarray
    ledger_situation: np.ndarray
    event: np.ndarray
    first_event: np.ndarray
    reward: np.ndarray
    cue: np.ndarray
    next_place: np.ndarray
    next_ledger: np.ndarray
    discount: float
    lapse: float
    misread: float


def _indices(values: np.ndarray) -> np.ndarray:
    """One array type for every description, so that each kernel is compiled once."""
    return np.require(values, np.int32, ["C", "W"])


def _of_process(process: Process) -> Mechanics:
    size = len(process.hidden)
    return Mechanics(
        rows=rows_of(process.dynamics, size),
        sources=size,
        source=np.arange(size, dtype=np.int32),
        first_target=np.zeros(size, np.int32),
        role=np.arange(size, dtype=np.int32),
        place_class=np.arange(len(process.situation), dtype=np.int32),
        place_situation=process.situation,
        ledger_situation=np.zeros(1, np.int32),
        event=process.payoff,
        first_event=np.zeros(len(process.actions), np.int32),
        reward=process.rewards[None],
        cue=np.zeros((1, size), np.int32),
        next_place=process.next_visible,
        next_ledger=np.zeros((1, len(process.rewards), CUES), np.int32),
        discount=float(process.discount),
        lapse=0.0,
        misread=0.0,
    )


def _of_problem(problem: Problem) -> Mechanics:
    """A hidden state is `static * changing states + changing`. Static states of one kind share their rows."""
    _, outcomes, kinds, states, _ = problem.tables.kernel.shape
    kernel = problem.tables.kernel.transpose(0, 2, 3, 1, 4).reshape(-1, outcomes * states)
    static, changing = np.divmod(np.arange(problem.role.size), states)
    classes, place_class = np.unique(problem.place_situation, return_inverse=True)
    ledgers, actions, events, roles = problem.reward.shape
    return Mechanics(
        rows=rows_of(csr_array(kernel), states),
        sources=kinds * states,
        source=_indices(problem.tables.kind[static] * states + changing),
        first_target=_indices(static * states),
        role=problem.role.ravel(),
        place_class=_indices(place_class),
        place_situation=classes[:, None] + problem.action_situation,
        ledger_situation=problem.ledger_situation,
        event=problem.event,
        first_event=_indices(np.arange(actions) * events),
        reward=problem.reward.reshape(ledgers, -1, roles),
        cue=problem.cue,
        next_place=problem.next_place,
        next_ledger=problem.next_ledger.reshape(ledgers, -1, CUES),
        discount=float(problem.discount),
        lapse=float(problem.lapse),
        misread=float(problem.misread),
    )


@built_once
def mechanics_of(description: Process | Problem) -> Mechanics:
    return _of_process(description) if isinstance(description, Process) else _of_problem(description)


# In compiled code an unsigned index, `at(i)`, spares Numba's test for a negative one.
at = np.uint64


@helper
def row_of(mechanics: Mechanics, place: int, ledger: int, hidden: int, action: int) -> int:
    place_class = at(mechanics.place_class[at(place)])
    situation = mechanics.place_situation[place_class, at(action)] + mechanics.ledger_situation[at(ledger)]
    return situation * mechanics.sources + mechanics.source[at(hidden)]


@helper
def event_of(mechanics: Mechanics, place: int, action: int, outcome: int) -> int:
    return mechanics.event[at(place), at(action), at(outcome)] + mechanics.first_event[at(action)]


@helper
def visible_after(
    mechanics: Mechanics, place: int, ledger: int, action: int, observation: int
) -> tuple[int, int]:
    """The next place and ledger. The ledger is `ENDED` if the episode is."""
    outcome, cue = observation // CUES, observation % CUES
    next_place = mechanics.next_place[place, action, outcome]
    next_ledger = mechanics.next_ledger[ledger, event_of(mechanics, place, action, outcome), cue]
    return np.int64(next_place), np.int64(ENDED if next_place == ENDED else next_ledger)  # type: ignore[return-value]

"""One step of a decision process, compiled: where it leads, forwards from a belief and backwards from values.

A visible state is `ledger * places + place`, as in a `Problem`, so that millions of them need no table of
their own. A `Process` is the case of one place, with a ledger for each of its visible states.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from bayestom.core.compiled import jit
from bayestom.planning.process import ENDED

# Compiled functions allocate nothing, so they need not count references to their many arrays.
# Python calls a `kernel`, and only compiled code a `helper`. An `inlined` function has one caller, and is
# compiled only as a part of it. These distinctions halve the time of compilation.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
kernel = jit(nogil=True, **_OPTIONS)
helper = jit(no_cpython_wrapper=True, **_OPTIONS)
inlined = jit(inline="always", **_OPTIONS)


class Moves(NamedTuple):
    """How the visible state moves. An observation is `cue * outcomes + outcome`.

    Attributes:
        situation: `[ledger_class[ledger], place_class[place], action]`.
        possible: `[situation, observation]`: whether any hidden state can give that observation.
        next_place, event: `[place, action, outcome]`.
        next_ledger: `[ledger, action, event, cue]`.
        payoff: `[ledger, action, event]`.
    """

    ledger_class: np.ndarray
    place_class: np.ndarray
    situation: np.ndarray
    possible: np.ndarray
    next_place: np.ndarray
    event: np.ndarray
    next_ledger: np.ndarray
    payoff: np.ndarray


class Chances(NamedTuple):
    """How the hidden state moves, and what it pays.

    The row `situation * hidden states + hidden` has a run for each observation that it can give, from
    `first_run[row]` up to the next row's. A run has an entry for each next hidden state, in the same way.

    Attributes:
        observation, likelihood: Each run's observation, and P(observation | situation, hidden).
        next_hidden, probability: Each entry's state, and P(observation, next hidden | situation, hidden).
        rewards: `[payoff, hidden]`.
    """

    first_run: np.ndarray
    observation: np.ndarray
    likelihood: np.ndarray
    first_entry: np.ndarray
    next_hidden: np.ndarray
    probability: np.ndarray
    rewards: np.ndarray
    discount: float

    @classmethod
    def of(cls, dynamics: csr_array, rewards: np.ndarray, discount: float) -> "Chances":
        """From a process's `dynamics`, whose columns are sorted. Rows are scaled to sum to one."""
        observation, next_hidden = np.divmod(dynamics.indices, rewards.shape[1])
        probability = dynamics.data / dynamics.sum(axis=1).repeat(np.diff(dynamics.indptr))
        begins_run = np.diff(observation, prepend=-1) != 0
        begins_run[dynamics.indptr[:-1]] = True
        firsts = np.flatnonzero(begins_run)
        return cls(
            first_run=firsts.searchsorted(dynamics.indptr).astype(np.uint32),
            observation=observation[firsts].astype(np.uint32),
            likelihood=np.add.reduceat(probability, firsts),
            first_entry=np.append(firsts, len(probability)).astype(np.uint32),
            next_hidden=next_hidden.astype(np.uint32),
            probability=probability,
            rewards=np.array(rewards, float, order="C"),
            discount=float(discount),
        )

    def possible(self, observations: int) -> np.ndarray:
        """`Moves.possible` for these chances."""
        runs_of_situation = np.diff(self.first_run[:: self.rewards.shape[1]].astype(int))
        possible = np.zeros((len(runs_of_situation), observations), bool)
        possible[np.arange(len(possible)).repeat(runs_of_situation), self.observation] = True
        return possible


class Branches(NamedTuple):
    """Room for what follows each observation of one action: the next visible state and the payoff."""

    visible: np.ndarray
    payoff: np.ndarray

    @classmethod
    def empty(cls, observations: int) -> "Branches":
        return cls(np.zeros(observations, np.int64), np.zeros(observations, np.int64))


class Forecast(NamedTuple):
    """Room for the belief after each observation of one action.

    Attributes:
        weights: `[observation, next hidden]`: their joint probability, so a row sums to `mass[observation]`.
        support: `[observation, :size[observation]]`: the states whose weight is not zero.
    """

    weights: np.ndarray
    support: np.ndarray
    size: np.ndarray
    mass: np.ndarray

    @classmethod
    def empty(cls, observations: int, hidden: int) -> "Forecast":
        shape = observations, hidden
        size = np.zeros(observations, np.int64)
        return cls(np.zeros(shape), np.zeros(shape, np.uint32), size, np.zeros(observations))


@jit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)
def branch(moves: Moves, visible: int, action: int, branches: Branches) -> int:
    """Fill in `branches`, and return the situation. What cannot be observed leads to `ENDED`.

    Sweeps call this millions of times, so its indices are unsigned: those need no test for being negative.
    """
    places, outcomes, taken = len(moves.event), moves.event.shape[2], np.uint32(action)
    ledger = np.uint32(np.uint32(visible) // np.uint32(places))
    place = np.uint32(visible - ledger * places)
    situation = moves.situation[moves.ledger_class[ledger], moves.place_class[place], taken]
    events, next_places = moves.event[place, taken], moves.next_place[place, taken]
    next_ledgers, payoffs = moves.next_ledger[ledger, taken], moves.payoff[ledger, taken]
    possible = moves.possible[situation]
    for cue in range(next_ledgers.shape[1]):
        for outcome in range(outcomes):
            seen, event = np.uint64(cue * outcomes + outcome), np.uint32(events[outcome])
            next_ledger = next_ledgers[event, cue]
            following = next_ledger * places + next_places[outcome]
            branches.visible[seen] = following if possible[seen] & (next_ledger != ENDED) else ENDED
            branches.payoff[seen] = payoffs[event]
    return situation


@helper
def clear(after: Forecast) -> None:
    for seen in range(len(after.size)):
        for member in range(after.size[seen]):
            after.weights[seen, after.support[seen, member]] = 0.0
        after.size[seen], after.mass[seen] = 0, 0.0


@helper
def forecast(
    chances: Chances, situation: int, payoff: np.ndarray, probs: np.ndarray, after: Forecast
) -> float:
    """Fill in what can come `after` the belief `probs`, and return the step's expected reward."""
    clear(after)
    reward = 0.0
    for hidden in range(len(probs)):
        prob, row = probs[hidden], situation * len(probs) + hidden
        if prob == 0:
            continue
        for run in range(chances.first_run[row], chances.first_run[row + 1]):
            seen = chances.observation[run]
            after.mass[seen] += prob * chances.likelihood[run]
            reward += prob * chances.likelihood[run] * chances.rewards[payoff[seen], hidden]
            for entry in range(chances.first_entry[run], chances.first_entry[run + 1]):
                following, weight = chances.next_hidden[entry], prob * chances.probability[entry]
                if after.weights[seen, following] == 0 and weight > 0:
                    after.support[seen, after.size[seen]] = following
                    after.size[seen] += 1
                after.weights[seen, following] += weight
    return reward


@helper
def back_up(
    chances: Chances,
    situation: int,
    payoff: np.ndarray,
    onward: np.ndarray,
    rows: np.ndarray,
    out: np.ndarray,
) -> None:
    """Each hidden state's return from a step, if `onward[rows[observation], next hidden]` follows it."""
    for hidden in range(len(out)):
        value, row = 0.0, situation * len(out) + hidden
        for run in range(chances.first_run[row], chances.first_run[row + 1]):
            seen = chances.observation[run]
            values, later = onward[rows[seen]], 0.0
            for entry in range(chances.first_entry[run], chances.first_entry[run + 1]):
                later += chances.probability[entry] * values[chances.next_hidden[entry]]
            value += (
                chances.likelihood[run] * chances.rewards[payoff[seen], hidden] + chances.discount * later
            )
        out[hidden] = value


@helper
def dot(weights: np.ndarray, values: np.ndarray) -> float:
    total = 0.0
    for index in range(len(weights)):
        total += weights[index] * values[index]
    return total


@helper
def sparse_dot(weights: np.ndarray, support: np.ndarray, values: np.ndarray) -> float:
    total = 0.0
    for index in support:
        total += weights[index] * values[index]
    return total


@helper
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@helper
def fill(target: np.ndarray, value: float) -> None:
    for index in range(len(target)):
        target[index] = value

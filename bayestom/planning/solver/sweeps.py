"""Backward induction over the visible states of a finite horizon, compiled.

Each state gets a vector of returns, one for each hidden state. Most states share theirs with many others,
so equal vectors are stored once, and a step that was just computed for the same successors is looked up.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from bayestom.planning.frames.steps import (
    Branches,
    Chances,
    Moves,
    back_up,
    branch,
    copy,
    dot,
    fill,
    helper,
    inlined,
    kernel,
)
from bayestom.planning.process import ENDED

ZEROS = 0  # the row of every table that holds the return after the end
UNKNOWN, PENDING, KNOWN = range(3)
_MULTIPLIER = 0x2545F4914F6CDD1D


class Rule(IntEnum):
    """How a state's vector comes from those of its actions."""

    TOLD = 0  # each hidden state takes its own best action
    FOLLOW = 1  # all take the policy's action
    PRIOR = 2  # all take the best action under the prior, which becomes the policy's
    FORGET = 3  # the same, as if the hidden state were drawn afresh from the prior at each step


class Table(NamedTuple):
    """The returns from a visible state are `vectors[row[visible]]`, if `policy[visible]` is followed.

    `row` has a last entry for `ENDED` to index. `used[0]` counts the vectors.
    """

    row: np.ndarray
    policy: np.ndarray
    vectors: np.ndarray
    used: np.ndarray


class Memo(NamedTuple):
    """Three caches, each with one 64-bit hash in a slot, and room to work in.

    Attributes:
        step_key, step_vector, step_worth: An action's vector and its mean under the prior, by its successors.
        state_key, state_row, state_action: A state's result, by all its actions' successors.
        vector_key, vector_row: A vector's row, by its numbers.
        keys, rows: Room for a number for each action, and for each observation.
    """

    step_key: np.ndarray
    step_vector: np.ndarray
    step_worth: np.ndarray
    state_key: np.ndarray
    state_row: np.ndarray
    state_action: np.ndarray
    vector_key: np.ndarray
    vector_row: np.ndarray
    keys: np.ndarray
    rows: np.ndarray

    @classmethod
    def empty(cls, slots: int, hidden: int, actions: int, observations: int) -> "Memo":
        def integers(count: int) -> np.ndarray:
            return np.zeros(count, np.int64)

        return cls(
            step_key=integers(slots),
            step_vector=np.empty((slots, hidden)),
            step_worth=np.empty(slots),
            state_key=integers(slots),
            state_row=integers(slots),
            state_action=integers(slots),
            vector_key=integers(slots),
            vector_row=integers(slots),
            keys=integers(actions),
            rows=integers(observations),
        )


@helper
def _mix(key: int, number: int) -> int:
    product = (key ^ number) * _MULTIPLIER + 1
    return product ^ (product >> 29)


@helper
def _slot(keys: np.ndarray, key: int) -> int:
    return (key >> 8) & (len(keys) - 1)  # the length is a power of two


@kernel
def explore(moves: Moves, known: np.ndarray, start: int, found: np.ndarray, branches: Branches) -> int:
    """Mark the states from `start` on that are not yet known, list them in order, and count them.

    `found` must have room for them all, or the count is one more than its length.
    """
    count, last = 0, start
    known[start] = PENDING
    for visible in range(start, len(known)):
        if visible > last:
            break
        if known[visible] != PENDING:
            continue
        if count == len(found):
            return count + 1
        found[count] = visible
        count += 1
        for action in range(moves.event.shape[1]):
            branch(moves, visible, action, branches)
            for following in branches.visible:
                if following != ENDED and known[following] == UNKNOWN:
                    known[following], last = PENDING, max(last, following)
    return count


@inlined
def _store(table: Table, memo: Memo) -> int:
    """The row of the vector that was written just past the table's end."""
    fresh, key = table.used[0], 1
    for value in table.vectors[fresh]:
        key = _mix(key, np.float64(value).view(np.int64))
    slot = _slot(memo.vector_key, key)
    if memo.vector_key[slot] != key:
        memo.vector_key[slot], memo.vector_row[slot] = key, fresh
        table.used[0] += 1
    return memo.vector_row[slot]


@helper
def _combine(rule: int, vector: np.ndarray, worth: float, is_best: bool, out: np.ndarray) -> None:
    if rule == Rule.TOLD:
        for hidden in range(len(out)):
            out[hidden] = max(out[hidden], vector[hidden])
    elif is_best and rule == Rule.FORGET:
        fill(out, worth)
    elif is_best:
        copy(vector, out)


@inlined
def _solve_state(
    moves: Moves,
    chances: Chances,
    rule: int,
    prior: np.ndarray,
    visible: int,
    actions: range,
    table: Table,
    memo: Memo,
    branches: Branches,
) -> int:
    """Write a state's vector just past the table's end, and return its best action under the prior."""
    out, best, best_action = table.vectors[table.used[0]], -np.inf, 0
    fill(out, -np.inf)
    for action in actions:
        step = _slot(memo.step_key, memo.keys[action])
        vector = memo.step_vector[step]
        if memo.step_key[step] != memo.keys[action]:
            situation = branch(moves, visible, action, branches)
            for seen in range(len(memo.rows)):
                memo.rows[seen] = table.row[branches.visible[seen]]
            back_up(chances, situation, branches.payoff, table.vectors, memo.rows, vector)
            memo.step_key[step], memo.step_worth[step] = memo.keys[action], dot(prior, vector)
        worth = memo.step_worth[step]
        _combine(rule, vector, worth, worth >= best, out)
        if worth >= best:
            best, best_action = worth, action
    return best_action


@kernel
def sweep(
    moves: Moves,
    chances: Chances,
    rule: int,
    prior: np.ndarray,
    states: np.ndarray,
    table: Table,
    memo: Memo,
    branches: Branches,
) -> None:
    """Give these states their vectors, from the last to the first. The table must have room for one each."""
    for index in range(len(states) - 1, -1, -1):
        visible = np.int64(states[index])
        first = table.policy[visible] if rule == Rule.FOLLOW else 0
        actions = range(first, first + 1 if rule == Rule.FOLLOW else len(memo.keys))
        state_key = first + 1
        for action in actions:
            key = _mix(1, branch(moves, visible, action, branches))
            for seen in range(len(memo.rows)):
                key = _mix(key, (table.row[branches.visible[seen]] << 32) + branches.payoff[seen])
            memo.keys[action], state_key = key, _mix(state_key, key)
        state = _slot(memo.state_key, state_key)
        if memo.state_key[state] != state_key:
            memo.state_action[state] = _solve_state(
                moves, chances, rule, prior, visible, actions, table, memo, branches
            )
            memo.state_key[state], memo.state_row[state] = state_key, _store(table, memo)
        table.row[visible], table.policy[visible] = memo.state_row[state], memo.state_action[state]

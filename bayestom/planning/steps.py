"""A process's steps written out in full, over joint states: `visible * len(hidden) + hidden`, or `ENDED`."""

from typing import NamedTuple

import numpy as np

from bayestom.planning.process import ENDED, Process
from bayestom.planning.ragged import spread


class Steps(NamedTuple):
    """All that can happen, as parallel arrays."""

    state: np.ndarray
    action: np.ndarray
    observation: np.ndarray
    following: np.ndarray
    probability: np.ndarray
    reward: np.ndarray


def _rows(process: Process, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """The rows of the dynamics, as `[state, action]`."""
    visible, hidden = np.divmod(states[:, None], len(process.hidden))
    return process.situation[visible, actions].astype(np.int64) * len(process.hidden) + hidden


def count_steps(process: Process, states: np.ndarray, actions: np.ndarray) -> int:
    """How many steps `steps_from` would list."""
    rows, starts = _rows(process, states, actions), process.dynamics.indptr
    return int((starts[rows + 1] - starts[rows]).sum())


def steps_from(process: Process, states: np.ndarray, actions: np.ndarray) -> Steps:
    """What can follow each of these actions in each of these states."""
    size = len(process.hidden)
    choice, entry = spread(process.dynamics.indptr, _rows(process, states, actions).ravel())
    state, action = states[choice // len(actions)], actions[choice % len(actions)]
    observation, next_hidden = np.divmod(process.dynamics.indices[entry], size)
    move = state // size, action, observation
    next_visible = process.next_visible[move].astype(np.int64)
    following = np.where(next_visible == ENDED, ENDED, next_visible * size + next_hidden)
    reward = process.rewards[process.payoff[move], state % size]
    return Steps(state, action, observation, following, process.dynamics.data[entry], reward)

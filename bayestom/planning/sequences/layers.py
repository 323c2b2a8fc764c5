"""A process as seen by an agent that ignores its observations: one layer of states for each step.

With the layers in hand, the exact value of a sequence is a few sparse products.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from bayestom.planning.process import ENDED, BeliefPoint, Process
from bayestom.planning.steps import count_steps, steps_from

MAX_STEPS = 5_000_000  # listed, over all distinct layers


class Layer(NamedTuple):
    """One step from some states.

    Attributes:
        reward: `[action, state]`.
        onward: Discounted probabilities, with the row `action * states + state` and a column for each of
            the `next_states`.
    """

    reward: np.ndarray
    onward: csr_array
    next_states: np.ndarray


def first_states(start: BeliefPoint) -> tuple[np.ndarray, np.ndarray]:
    """The joint states that the belief allows, and their probabilities."""
    hidden = np.flatnonzero(start.probs)
    return start.visible * len(start.probs) + hidden, start.probs[hidden]


def layer_from(process: Process, states: np.ndarray, actions: np.ndarray) -> Layer:
    """Both `states` and `actions` are sorted."""
    steps, rows = steps_from(process, states, actions), len(actions) * len(states)
    row = np.searchsorted(actions, steps.action) * len(states) + np.searchsorted(states, steps.state)
    reward = np.bincount(row, steps.probability * steps.reward, rows)
    goes_on = steps.following != ENDED
    next_states, column = np.unique(steps.following[goes_on], return_inverse=True)
    weights = process.discount * steps.probability[goes_on]
    onward = csr_array((weights, (row[goes_on], column)), shape=(rows, len(next_states)))
    return Layer(reward.reshape(len(actions), -1), onward, next_states)


def layers_from(start: BeliefPoint, length: int) -> list[Layer] | None:
    """The layers under all actions, until every episode has ended; `None` if they are too large."""
    process, states, listed = start.process, first_states(start)[0], 0
    actions, layers = np.arange(len(process.actions)), list[Layer]()
    known: dict[bytes, Layer] = {}
    while len(states) and len(layers) < length:
        if (key := states.tobytes()) not in known:
            listed += count_steps(process, states, actions)
            if listed > MAX_STEPS:
                return None
            known[key] = layer_from(process, states, actions)
        layers.append(known[key])
        states = layers[-1].next_states
    return layers


def sequence_value(start: BeliefPoint, sequence: list[int]) -> float:
    """The exact expected return of these actions."""
    (states, weights), value = first_states(start), 0.0
    for action in sequence:
        if not len(states):
            break
        layer = layer_from(start.process, states, np.array([action]))
        value += weights @ layer.reward[0]
        states, weights = layer.next_states, weights @ layer.onward
    return float(value)

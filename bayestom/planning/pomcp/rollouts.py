"""Rollouts: a leaf of POMCP's tree is valued by playing the episode out with a simple policy."""

from typing import NamedTuple

import numpy as np

from bayestom.core.errors import TooLargeError
from bayestom.planning.frames.steps import inlined, kernel
from bayestom.planning.mechanics.arrays import Mechanics, at
from bayestom.planning.mechanics.beliefs import steps_that_matter
from bayestom.planning.mechanics.informed import informed_of
from bayestom.planning.mechanics.sampling import step
from bayestom.planning.problem import Problem, built_once
from bayestom.planning.process import ENDED, Process

_LAST_WEIGHT = 0.01  # an endless process is searched until the discount has fallen this far


class Hints(NamedTuple):
    """As in `Problem`, but `rollout_of` is `[hidden]`. A rollout takes at most `steps` steps."""

    rollout: np.ndarray
    rollout_of: np.ndarray
    ledger_rollout: np.ndarray
    doubted: np.ndarray
    doubted_value: float
    steps: int


def search_depth(description: Process | Problem) -> int:
    """The most steps in the tree, and in a rollout."""
    return steps_that_matter(description, _LAST_WEIGHT)


def _derived_rollout(process: Process) -> tuple[np.ndarray, np.ndarray]:
    """The best action for the simulated hidden state or, if that is too much to tabulate, the best paid."""
    try:
        return informed_of(process).action[0].T, np.arange(len(process.hidden))
    except TooLargeError:
        mean_reward = (process.rewards @ process.start)[process.payoff].mean(axis=2)
        return mean_reward.argmax(axis=1)[None], np.zeros(len(process.hidden))


@built_once
def hints_of(description: Process | Problem) -> Hints:
    steps = search_depth(description)
    if isinstance(description, Problem):
        rollout, rollout_of, doubted = (
            description.rollout,
            description.rollout_of.ravel(),
            description.doubted,
        )
        return Hints(
            rollout, rollout_of, description.ledger_rollout, doubted, float(description.doubted_value), steps
        )
    rollout, rollout_of = (np.ascontiguousarray(array, np.int32) for array in _derived_rollout(description))
    return Hints(
        rollout, rollout_of, np.full(1, -1, np.int32), np.zeros_like(description.situation), 0.0, steps
    )


@inlined
def roll_out(
    mechanics: Mechanics, hints: Hints, place: int, ledger: int, hidden: int, random: np.uint64
) -> tuple[float, np.uint64]:
    """The return from here to the episode's end, and the generator's next state."""
    total, weight = 0.0, 1.0
    for _ in range(hints.steps):
        if ledger == ENDED:
            break
        action = hints.ledger_rollout[at(ledger)]
        if action < 0:
            action = hints.rollout[at(hints.rollout_of[at(hidden)]), at(place)]
        place, ledger, hidden, _seen, reward, random = step(mechanics, place, ledger, hidden, action, random)
        total += weight * reward
        weight *= mechanics.discount
    return total, random


@kernel
def fill_trial_returns(
    mechanics: Mechanics, hints: Hints, states: np.ndarray, random: np.uint64, returns: np.ndarray
) -> None:
    """Each trial takes the next of the states and the next of the actions, and then rolls out."""
    for trial in range(len(returns)):
        state, action = states[trial % len(states)], trial % len(mechanics.first_event)
        place, ledger, hidden, _, reward, random = step(
            mechanics, state[0], state[1], state[2], action, random
        )
        onward, random = roll_out(mechanics, hints, place, ledger, hidden, random)
        returns[trial] = reward + mechanics.discount * onward

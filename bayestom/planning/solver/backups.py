"""One exact step from a belief onto the bounds."""

from typing import NamedTuple

import numpy as np

from bayestom.planning.frames import Frame
from bayestom.planning.frames.steps import (
    Branches,
    Chances,
    Forecast,
    Moves,
    back_up,
    branch,
    clear,
    forecast,
    helper,
    kernel,
)
from bayestom.planning.process import ENDED
from bayestom.planning.solver.lower import FLOOR, Lower, best_vector, read_vector
from bayestom.planning.solver.sweeps import Table
from bayestom.planning.solver.upper import Upper, upper_value


class Step(NamedTuple):
    """A frame's steps, with room for the one that was last taken.

    Attributes:
        worth: A bound's value after each observation, times that observation's probability.
        cost: The work that a step is counted as, for each hidden state that it may begin in.
    """

    moves: Moves
    chances: Chances
    branches: Branches
    after: Forecast
    worth: np.ndarray
    cost: float

    @classmethod
    def of(cls, frame: Frame) -> "Step":
        branches, after = Branches.empty(frame.observations), Forecast.empty(frame.observations, frame.hidden)
        cost = 6 * frame.step_cost / frame.hidden
        return cls(frame.moves, frame.chances, branches, after, np.zeros(frame.observations), cost)


@helper
def take(step: Step, visible: int, probs: np.ndarray, action: int) -> float:
    """Fill in what follows an action, and return its expected reward."""
    situation = branch(step.moves, visible, action, step.branches)
    return forecast(step.chances, situation, step.branches.payoff, probs, step.after)


@helper
def stay(branches: Branches, after: Forecast, visible: int, probs: np.ndarray) -> None:
    """Fill in a step that changes nothing, so that the bounds after it are those at this belief."""
    clear(after)
    branches.visible[0], after.mass[0] = visible, 1.0
    for hidden in range(len(probs)):
        if probs[hidden] > 0:
            after.weights[0, hidden], after.support[0, after.size[0]] = probs[hidden], hidden
            after.size[0] += 1


@helper
def lower_after(step: Step, lower: Lower, floor: Table, columns: np.ndarray) -> float:
    """The lower bound's mean after the step. Each observation's best vector goes into `columns`."""
    total = 0.0
    for seen in range(len(columns)):
        step.worth[seen], columns[seen] = 0.0, FLOOR
        if step.after.size[seen] and step.branches.visible[seen] != ENDED:
            step.worth[seen], columns[seen] = best_vector(
                lower, floor, step.branches.visible[seen], step.after, seen
            )
            total += step.worth[seen]
    return total


@helper
def upper_after(step: Step, upper: Upper, ceiling: Table) -> float:
    """The upper bound's mean after the step."""
    total = 0.0
    for seen in range(len(step.worth)):
        step.worth[seen] = 0.0
        if step.after.size[seen] and step.branches.visible[seen] != ENDED:
            step.worth[seen] = upper_value(upper, ceiling, step.branches.visible[seen], step.after, seen)
            total += step.worth[seen]
    return total


@helper
def new_vector(
    step: Step,
    lower: Lower,
    floor: Table,
    visible: int,
    action: int,
    columns: np.ndarray,
    onward: np.ndarray,
    out: np.ndarray,
) -> None:
    """The returns of an action that is followed by these vectors. It overwrites `columns` and `onward`."""
    situation = branch(step.moves, visible, action, step.branches)
    for seen in range(len(columns)):
        if step.moves.possible[situation, seen]:
            read_vector(lower, floor, step.branches.visible[seen], columns[seen], onward[seen])
        columns[seen] = seen
    back_up(step.chances, situation, step.branches.payoff, onward, columns, out)


@kernel
def action_values(
    step: Step,
    lower: Lower,
    floor: Table,
    visible: int,
    probs: np.ndarray,
    columns: np.ndarray,
    out: np.ndarray,
) -> None:
    """Each action's expected reward, plus the lower bound after it."""
    for action in range(len(out)):
        reward = take(step, visible, probs, action)
        out[action] = reward + step.chances.discount * lower_after(step, lower, floor, columns)


@kernel
def successors(
    step: Step, visible: int, probs: np.ndarray, action: int, states: np.ndarray, beliefs: np.ndarray
) -> int:
    """Write the visible state and the belief after each observation of an action, and count them."""
    take(step, visible, probs, action)
    count = 0
    for seen in range(len(step.worth)):
        if step.after.size[seen] and step.branches.visible[seen] != ENDED:
            states[count] = step.branches.visible[seen]
            for hidden in range(len(probs)):
                beliefs[count, hidden] = step.after.weights[seen, hidden] / step.after.mass[seen]
            count += 1
    return count

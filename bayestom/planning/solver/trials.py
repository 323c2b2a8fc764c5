"""Heuristic search value iteration (Smith and Simmons 2004), compiled.

A trial goes down from a belief, by the action that looks best and an observation after which the bounds are
still far apart. On its way back it tightens both at each belief. The search can pause after any step.
"""

from typing import NamedTuple

import numpy as np

from bayestom.planning.frames import Frame
from bayestom.planning.frames.steps import copy, helper, inlined, kernel
from bayestom.planning.solver.backups import Step, lower_after, new_vector, stay, take, upper_after
from bayestom.planning.solver.lower import Lower, add_vector
from bayestom.planning.solver.shelves import has_room
from bayestom.planning.solver.sweeps import Table
from bayestom.planning.solver.upper import Upper, add_point

BETWEEN_TRIALS = -1  # in place of a depth
_PATH_CELLS = 20_000_000
_MAX_DEPTH = 100_000

CURSOR = np.dtype(
    [
        ("depth", "i8"),
        ("descending", "?"),
        ("trials", "i8"),
        ("work", "i8"),  # without that of the bounds, which count their own
        ("random", "i8"),
        ("written", "i8"),  # how many findings there are, and how many of them are in the bounds
        ("applied", "i8"),
        ("lower", "f8"),  # the bounds at the start, when last looked at
        ("upper", "f8"),
        ("negligible", "f8"),  # this trial drops smaller probabilities from its beliefs
    ],
    align=True,
)


class Goal(NamedTuple):
    """Bring the bounds at a belief within `gap`. No return is further from zero than `scale`."""

    visible: int
    probs: np.ndarray
    gap: float
    scale: float
    knobs: np.ndarray


class Findings(NamedTuple):
    """What backups found, on its way into the bounds of this search and of any that runs beside it.

    Attributes:
        numbers: A vector of the lower bound; or a belief, whose best return is at most `at_most`.
        at_most: NaN for a vector.
    """

    visible: np.ndarray
    numbers: np.ndarray
    at_most: np.ndarray

    @classmethod
    def empty(cls, count: int, hidden: int) -> "Findings":
        return cls(np.empty(count, np.int64), np.empty((count, hidden)), np.empty(count))

    @classmethod
    def of_vectors(cls, visible: np.ndarray, vectors: np.ndarray) -> "Findings":
        numbers = np.array(vectors, float, order="C")
        return cls(visible.astype(np.int64), numbers, np.full(len(visible), np.nan))


class Trial(NamedTuple):
    """The path of the trial under way, by depth, and room to work in.

    Attributes:
        cursor: One `CURSOR` record.
        slack: The gap that is good enough at each depth.
        at_most: `[depth, action]`: an upper bound on the action's value.
    """

    cursor: np.ndarray
    visible: np.ndarray
    probs: np.ndarray
    slack: np.ndarray
    at_most: np.ndarray
    fresh: np.ndarray
    odds: np.ndarray
    columns: np.ndarray
    best_columns: np.ndarray
    onward: np.ndarray

    @classmethod
    def empty(cls, frame: Frame, seed: int) -> "Trial":
        depth = min(_PATH_CELLS // (frame.hidden + frame.actions), _MAX_DEPTH)
        depth = min(depth, len(frame.moves.payoff) + 1) if frame.ends else depth
        cursor = np.zeros(1, CURSOR)
        cursor["depth"], cursor["random"] = BETWEEN_TRIALS, seed
        return cls(
            cursor=cursor,
            visible=np.zeros(depth, np.int64),
            probs=np.empty((depth, frame.hidden)),
            slack=np.empty(depth),
            at_most=np.empty((depth, frame.actions)),
            fresh=np.empty(frame.actions, bool),
            odds=np.empty(frame.observations),
            columns=np.empty(frame.observations, np.int64),
            best_columns=np.empty(frame.observations, np.int64),
            onward=np.empty((frame.observations, frame.hidden)),
        )


class Bounds(NamedTuple):
    floor: Table
    lower: Lower
    ceiling: Table
    upper: Upper


@helper
def _uniform(cursors: np.ndarray) -> float:
    """The next number of Knuth's 64-bit linear congruential generator, from 0 to 1."""
    cursor = cursors[0]
    cursor.random = cursor.random * 6364136223846793005 + 1442695040888963407
    return cursor.random / 2.0**64 + 0.5


@helper
def _draw(odds: np.ndarray, cursors: np.ndarray) -> int:
    """An index, in proportion to the positive odds; -1 if there are none."""
    total, drawn = 0.0, -1
    for index in range(len(odds)):
        if odds[index] > 0:
            total += odds[index]
            if _uniform(cursors) * total <= odds[index]:
                drawn = index
    return drawn


@helper
def _argmax(values: np.ndarray) -> int:
    best = 0
    for index in range(len(values)):
        if values[index] >= values[best]:
            best = index
    return best


@helper
def _bounds_at(
    step: Step, bounds: Bounds, visible: int, probs: np.ndarray, columns: np.ndarray
) -> tuple[float, float]:
    stay(step.branches, step.after, visible, probs)
    return lower_after(step, bounds.lower, bounds.floor, columns), upper_after(
        step, bounds.upper, bounds.ceiling
    )


@inlined
def _begin(step: Step, bounds: Bounds, trial: Trial, goal: Goal) -> None:
    """Start a trial at the goal's belief, or now and then at a certainty that the last trial came near."""
    cursor, gap = trial.cursor[0], trial.cursor[0].upper - trial.cursor[0].lower
    trial.visible[0] = goal.visible
    copy(goal.probs, trial.probs[0])
    cursor.trials += 1
    cursor.depth, cursor.descending = 0, True
    trial.slack[0] = max(goal.knobs[0] * gap, 0.9 * goal.gap)
    cursor.negligible = min(goal.knobs[1] * trial.slack[0] / goal.scale, 0.1) / len(goal.probs)


@inlined
def _descend(step: Step, bounds: Bounds, trial: Trial, goal: Goal) -> None:
    cursor, discount = trial.cursor[0], step.chances.discount
    depth = cursor.depth
    visible, probs, at_most = trial.visible[depth], trial.probs[depth], trial.at_most[depth]
    for action in range(len(at_most)):
        reward = take(step, visible, probs, action)
        at_most[action] = reward + discount * upper_after(step, bounds.upper, bounds.ceiling)
        if at_most[action] >= at_most[_argmax(at_most[: action + 1])]:
            copy(step.worth, trial.odds)
    take(step, visible, probs, _argmax(at_most))
    lower_after(step, bounds.lower, bounds.floor, trial.columns)
    slack = trial.slack[depth] / discount
    for seen in range(len(trial.odds)):
        trial.odds[seen] -= step.worth[seen] + step.after.mass[seen] * slack
    seen = _draw(trial.odds, trial.cursor)
    if goal.knobs[2] and seen >= 0:
        seen = _argmax(trial.odds)
    if seen < 0 or depth + 1 == len(trial.slack):
        cursor.descending = False
        return
    cursor.depth, trial.visible[depth + 1], trial.slack[depth + 1] = (
        depth + 1,
        step.branches.visible[seen],
        slack,
    )
    _normalise(step.after.weights[seen], cursor.negligible * step.after.mass[seen], trial.probs[depth + 1])


@helper
def _normalise(weights: np.ndarray, negligible: float, out: np.ndarray) -> None:
    """A backup is sound at any belief, and one without tiny entries is cheaper and tells of more others."""
    total = 0.0
    for hidden in range(len(out)):
        out[hidden] = weights[hidden] if weights[hidden] >= negligible else 0.0
        total += out[hidden]
    for hidden in range(len(out)):
        out[hidden] /= total


@inlined
def _back_up(step: Step, bounds: Bounds, trial: Trial, goal: Goal, found: Findings) -> None:
    cursor, discount = trial.cursor[0], step.chances.discount
    visible, probs, at_most = (
        trial.visible[cursor.depth],
        trial.probs[cursor.depth],
        trial.at_most[cursor.depth],
    )
    lower, upper = _bounds_at(step, bounds, visible, probs, trial.columns)
    rounding = 1e-13 * goal.scale

    # The actions' bounds from the way down still hold, so only the highest needs renewing.
    trial.fresh[:] = False
    while not trial.fresh[_argmax(at_most)]:
        action = _argmax(at_most)
        reward = take(step, visible, probs, action)
        at_most[action] = reward + discount * upper_after(step, bounds.upper, bounds.ceiling)
        trial.fresh[action] = True
    if at_most[_argmax(at_most)] < upper - rounding:
        found.visible[cursor.written], found.at_most[cursor.written] = visible, at_most[_argmax(at_most)]
        copy(probs, found.numbers[cursor.written])
        cursor.written += 1

    best, lower = -1, lower + rounding
    while at_most[_argmax(at_most)] > lower:
        action = _argmax(at_most)
        at_most[action] = -np.inf
        reward = take(step, visible, probs, action)
        value = reward + discount * lower_after(step, bounds.lower, bounds.floor, trial.columns)
        if value > lower:
            best, lower = action, value
            copy(trial.columns, trial.best_columns)
    if best >= 0:
        found.visible[cursor.written], found.at_most[cursor.written] = visible, np.nan
        out = found.numbers[cursor.written]
        new_vector(step, bounds.lower, bounds.floor, visible, best, trial.best_columns, trial.onward, out)
        cursor.written += 1
    cursor.depth -= 1


@inlined
def _apply(bounds: Bounds, found: Findings, index: int) -> bool:
    """Put a finding into its bound, if that has room."""
    lower, upper, numbers = bounds.lower, bounds.upper, found.numbers[index]
    if np.isnan(found.at_most[index]):
        if not has_room(lower.index, len(lower.forte)):
            return False
        add_vector(lower, bounds.floor, found.visible[index], numbers)
    else:
        crowded = upper.index.usage[0].entries + len(numbers) > len(upper.prob)
        if crowded or not has_room(upper.index, len(upper.points)):
            return False
        add_point(upper, bounds.ceiling, found.visible[index], numbers, found.at_most[index])
    return True


@kernel
def advance(step: Step, bounds: Bounds, trial: Trial, goal: Goal, found: Findings, until: int) -> bool:
    """Apply the findings and search on, until the goal is met, the work is at `until` or `found` is full.

    Returns False, and can be called again, if the bounds need more room.
    """
    cursor = trial.cursor[0]
    while True:
        while cursor.applied < cursor.written:
            if not _apply(bounds, found, cursor.applied):
                return False
            cursor.applied += 1
        work = cursor.work + bounds.lower.index.usage[0].work + bounds.upper.index.usage[0].work
        pause = work >= until or cursor.written + 2 > len(found.visible)
        if pause or cursor.depth == BETWEEN_TRIALS:
            cursor.lower, cursor.upper = _bounds_at(step, bounds, goal.visible, goal.probs, trial.columns)
            if pause or cursor.upper - cursor.lower <= goal.gap:
                return True
            _begin(step, bounds, trial, goal)
        size = 0
        for prob in trial.probs[cursor.depth]:
            size += prob > 0
        cursor.work += int(
            (len(trial.fresh) + 1) * (size * step.cost + len(goal.probs) + 30 * len(trial.odds))
        )
        if cursor.descending:
            _descend(step, bounds, trial, goal)
        else:
            _back_up(step, bounds, trial, goal, found)

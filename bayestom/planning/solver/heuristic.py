"""Heuristic search value iteration (Smith and Simmons 2004), compiled.

A trial goes down from a belief, by an action that looks best and an observation after which the bounds are
still far apart. On its way back it tightens both at each belief. The search can pause after any step.
"""

import numpy as np

from bayestom.planning.frames.steps import copy, fill, helper, inlined, kernel
from bayestom.planning.solver.backups import Step, lower_after, new_vector, stay, take, upper_after
from bayestom.planning.solver.choices import NONE, argmax, choose_kind, draw, uniform
from bayestom.planning.solver.lower import add_vector
from bayestom.planning.solver.shelves import has_room
from bayestom.planning.solver.trial import BETWEEN_TRIALS, Bounds, Findings, Goal, Kind, Trial
from bayestom.planning.solver.upper import add_point

_ROUNDING = 1e-13  # times the largest return: a smaller gain is no finding
_SLACK = 0.75, 0.3, 0.9  # for each kind of trial, the share of the gap that it may leave
_MOST_DROPPED = 0.4  # the share of a belief that its negligible entries may make up
_EXPLORING = 0.1  # how often a trial that plays takes a random action
_GREEDY = 0.15  # how often a trial goes on by the observation with the highest odds, and does not draw one


@helper
def _bounds_at(
    step: Step, bounds: Bounds, columns: np.ndarray, visible: int, probs: np.ndarray
) -> tuple[float, float]:
    stay(step.branches, step.after, visible, probs)
    lower = lower_after(step, bounds.lower, bounds.floor, columns)
    return lower, upper_after(step, bounds.upper, bounds.ceiling)


@inlined
def _begin(step: Step, bounds: Bounds, trial: Trial, goal: Goal, work: int) -> None:
    cursor = trial.cursor[0]
    cursor.kind = choose_kind(trial, work, bounds.upper.owns_ceiling and cursor.deepest > 0)
    lower, upper = cursor.lower, cursor.upper
    if cursor.kind == Kind.CORNER:  # one that the last trial came near
        depth = 1 + int(uniform(trial.cursor) * (cursor.deepest - 1))
        hidden = draw(trial.probs[depth], trial.cursor)
        fill(trial.probs[0], 0.0)
        trial.visible[0], trial.probs[0, hidden] = trial.visible[depth], 1.0
        lower, upper = _bounds_at(step, bounds, trial.columns, trial.visible[0], trial.probs[0])
    else:
        trial.visible[0] = goal.visible
        copy(goal.probs, trial.probs[0])
    cursor.depth, cursor.descending = 0, True
    trial.slack[0] = max(_SLACK[cursor.kind] * (upper - lower), 0.9 * goal.gap)
    coarseness = goal.coarseness * uniform(trial.cursor) ** 3  # some trials are fine, so that none stalls
    cursor.negligible = min(coarseness * trial.slack[0] / goal.scale, _MOST_DROPPED) / len(goal.probs)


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
def _choose_action(step: Step, bounds: Bounds, trial: Trial) -> int:
    """The action to go down by. It leaves an upper bound on every action's value for the way back."""
    cursor = trial.cursor[0]
    values = trial.at_most[cursor.depth]
    for action in range(len(values)):
        reward = take(step, trial.visible[cursor.depth], trial.probs[cursor.depth], action)
        if cursor.kind == Kind.PLAY:
            later = lower_after(step, bounds.lower, bounds.floor, trial.columns)
        else:
            later = upper_after(step, bounds.upper, bounds.ceiling)
        values[action] = reward + step.chances.discount * later
    best = argmax(values)
    if cursor.kind == Kind.PLAY:
        fill(values, np.inf)
        if uniform(trial.cursor) < _EXPLORING:
            best = int(uniform(trial.cursor) * len(values)) % len(values)
    return best


@inlined
def _descend(step: Step, bounds: Bounds, trial: Trial) -> None:
    """Go on by an observation, drawn by how far its bounds are beyond the slack; or turn back if none is."""
    cursor, odds = trial.cursor[0], trial.observation_odds
    depth, action = cursor.depth, _choose_action(step, bounds, trial)
    take(step, trial.visible[depth], trial.probs[depth], action)
    upper_after(step, bounds.upper, bounds.ceiling)
    copy(step.worth, odds)
    lower_after(step, bounds.lower, bounds.floor, trial.columns)
    slack = trial.slack[depth] / step.chances.discount
    for seen in range(len(odds)):
        odds[seen] -= step.worth[seen] + step.after.mass[seen] * slack
    seen = draw(odds, trial.cursor)
    if seen == NONE or depth + 1 == len(trial.slack):
        cursor.descending, cursor.deepest = False, depth
        return
    if uniform(trial.cursor) < _GREEDY:
        seen = argmax(odds)
    cursor.depth += 1
    trial.visible[depth + 1], trial.slack[depth + 1] = step.branches.visible[seen], slack
    _normalise(step.after.weights[seen], cursor.negligible * step.after.mass[seen], trial.probs[depth + 1])


@inlined
def _back_up_upper(step: Step, bounds: Bounds, trial: Trial, to_beat: float, found: Findings) -> None:
    """The actions' bounds from the way down still hold, so only those that could be highest are renewed."""
    cursor = trial.cursor[0]
    visible, probs, at_most = (
        trial.visible[cursor.depth],
        trial.probs[cursor.depth],
        trial.at_most[cursor.depth],
    )
    value = -np.inf
    while at_most[argmax(at_most)] > value:
        action = argmax(at_most)
        reward = take(step, visible, probs, action)
        at_most[action] = reward + step.chances.discount * upper_after(step, bounds.upper, bounds.ceiling)
        value = max(value, at_most[action])
    if value < to_beat:
        found.visible[cursor.written], found.at_most[cursor.written] = visible, value
        copy(probs, found.numbers[cursor.written])
        cursor.written += 1


@inlined
def _back_up_lower(step: Step, bounds: Bounds, trial: Trial, to_beat: float, found: Findings) -> None:
    """Only an action whose upper bound is above the best value so far can beat that."""
    cursor = trial.cursor[0]
    visible, probs, at_most = (
        trial.visible[cursor.depth],
        trial.probs[cursor.depth],
        trial.at_most[cursor.depth],
    )
    best, best_value = NONE, to_beat
    while at_most[argmax(at_most)] > best_value:
        action = argmax(at_most)
        at_most[action] = -np.inf
        reward = take(step, visible, probs, action)
        value = reward + step.chances.discount * lower_after(step, bounds.lower, bounds.floor, trial.columns)
        if value > best_value:
            best, best_value = action, value
            copy(trial.columns, trial.best_columns)
    if best != NONE:
        found.visible[cursor.written], found.at_most[cursor.written] = visible, np.nan
        vector = found.numbers[cursor.written]
        new_vector(step, bounds.lower, bounds.floor, visible, best, trial.best_columns, trial.onward, vector)
        cursor.written += 1


@inlined
def _ascend(step: Step, bounds: Bounds, trial: Trial, goal: Goal, found: Findings) -> None:
    cursor = trial.cursor[0]
    lower, upper = _bounds_at(
        step, bounds, trial.columns, trial.visible[cursor.depth], trial.probs[cursor.depth]
    )
    if cursor.kind != Kind.PLAY:
        _back_up_upper(step, bounds, trial, upper - _ROUNDING * goal.scale, found)
    _back_up_lower(step, bounds, trial, lower + _ROUNDING * goal.scale, found)
    cursor.depth -= 1


@inlined
def _apply(bounds: Bounds, found: Findings, index: int) -> bool:
    """Put a finding into its bound, if that has room."""
    lower, upper, numbers = bounds.lower, bounds.upper, found.numbers[index]
    if np.isnan(found.at_most[index]):
        if not has_room(lower.shelving, len(lower.forte)):
            return False
        add_vector(lower, bounds.floor, found.visible[index], numbers)
    else:
        crowded = upper.shelving.usage[0].entries + len(numbers) > len(upper.prob)
        if crowded or not has_room(upper.shelving, len(upper.points)):
            return False
        add_point(upper, bounds.ceiling, found.visible[index], numbers, found.at_most[index])
    return True


@helper
def _step_work(probs: np.ndarray, cost: float, actions: int, observations: int) -> int:
    """The work of a step, apart from what the bounds count."""
    size = 0
    for prob in probs:
        size += prob > 0
    return int((actions + 2) * (size * cost + 2 * len(probs) + 30 * observations + 500))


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
        work = cursor.work + bounds.lower.shelving.usage[0].work + bounds.upper.shelving.usage[0].work
        pause = work >= until or cursor.written + 2 > len(found.visible)
        if pause or cursor.depth == BETWEEN_TRIALS:
            cursor.lower, cursor.upper = _bounds_at(step, bounds, trial.columns, goal.visible, goal.probs)
            if pause or cursor.upper - cursor.lower <= goal.gap:
                return True
            _begin(step, bounds, trial, goal, work)
        cursor.work += _step_work(
            trial.probs[cursor.depth], step.cost, trial.at_most.shape[1], len(step.worth)
        )
        if cursor.descending:
            _descend(step, bounds, trial)
        else:
            _ascend(step, bounds, trial, goal, found)

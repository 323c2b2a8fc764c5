"""Upper bounds on what an agent that knew the hidden state could earn, for the exact planner to prune with.

A `Process` or a small `Problem` has that value in a table. A large `Problem` has too many states for one, so
two relaxations stand in. The goal is at least some number of steps away, even if every outcome that the kind
of partner can produce goes our way. And the return is at most that of the best sequence of events and roles
that does not reach the goal any sooner.
"""

from typing import NamedTuple

import numpy as np

from bayestom.core.compiled import jit
from bayestom.planning.mechanics.arrays import mechanics_of
from bayestom.planning.mechanics.informed import informed_of, sweep_work
from bayestom.planning.problem import Problem
from bayestom.planning.process import ENDED, Process

MAX_TABLE_WORK = 50_000_000  # a problem gets a full table if filling it reads no more probabilities
_KIND_BITS = 63  # kinds are bits of a word; past this many they share bits, which only loosens the bound


class Bounds(NamedTuple):
    """A state of `Mechanics` is worth at most `ceiling[ledger, level, column[hidden]]`.

    Attributes:
        level: `[phase[ledger], place, kind[hidden]]`: the distance to the goal or, in a table, the place.
        column: The role or, in a table, the hidden state.
    """

    phase: np.ndarray
    kind: np.ndarray
    level: np.ndarray
    column: np.ndarray
    ceiling: np.ndarray


def bounds_of(description: Process | Problem) -> Bounds:
    if isinstance(description, Problem) and sweep_work(mechanics_of(description)) > MAX_TABLE_WORK:
        return _relaxed(description)
    ceiling = informed_of(description).value
    ledgers, places, states = ceiling.shape
    return Bounds(
        phase=np.zeros(ledgers, np.int32),
        kind=np.zeros(states, np.int32),
        level=np.arange(places, dtype=np.int32).reshape(1, -1, 1),
        column=np.arange(states, dtype=np.int32),
        ceiling=ceiling,
    )


def _relaxed(problem: Problem) -> Bounds:
    phase, distance = _goal_distances(problem)
    ceiling = np.full((len(problem.cue), problem.horizon + 2, problem.cue.shape[1]), -np.inf)
    ledgers = _Ledgers(
        problem.next_ledger, problem.cue, problem.reward, problem.goal, float(problem.discount)
    )
    _fill_ceilings(ledgers, _role_changes(problem), ceiling, ceiling.copy())
    kind = np.repeat(problem.tables.kind % _KIND_BITS, problem.role.shape[1])
    return Bounds(phase.astype(np.int32), kind.astype(np.int32), distance, problem.role.ravel(), ceiling)


class _Places(NamedTuple):
    """`place_class` groups the places that add the same to the situation."""

    place_class: np.ndarray
    next_place: np.ndarray
    event: np.ndarray
    goal: np.ndarray


class _Ledgers(NamedTuple):
    next_ledger: np.ndarray
    cue: np.ndarray
    reward: np.ndarray
    goal: np.ndarray
    discount: float


def _goal_distances(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Each ledger's phase, and the least steps to the goal as `[phase, place, kind]`.

    A ledger's phase is the set of situations that it and the later ledgers can add.
    """
    offsets, own = np.unique(problem.ledger_situation, return_inverse=True)
    ahead = np.eye(len(offsets), dtype=bool)[own]
    for ledger in reversed(range(len(own))):
        following = problem.next_ledger[ledger]
        ahead[ledger] |= ahead[following[following != ENDED]].any(axis=0)
    phases, phase = np.unique(ahead, axis=0, return_inverse=True)

    possible = problem.tables.kernel.any(axis=(3, 4))  # [situation, outcome, kind]
    kinds = possible.shape[2]
    bits = np.bitwise_or.reduce(possible << np.arange(kinds) % _KIND_BITS, axis=2)
    classes, place_class = np.unique(problem.place_situation, return_inverse=True)
    able = bits[sum(np.ix_(offsets, classes, problem.action_situation))]
    places = _Places(place_class, problem.next_place, problem.event, problem.goal)
    distance = np.full((len(phases), len(place_class), min(kinds, _KIND_BITS)), problem.horizon + 1, np.int32)
    for members, of_phase in zip(phases, distance, strict=True):
        _fill_distances(places, np.bitwise_or.reduce(able[members], axis=0), problem.horizon, of_phase)
    return phase.ravel(), distance


@jit(nogil=True)
def _fill_distances(places: _Places, able: np.ndarray, horizon: int, distance: np.ndarray) -> None:
    """Breadth-first from the goal, for all kinds at once. `able[class, action, outcome]` holds kinds."""
    place_class, next_place, event, goal = places
    kinds = distance.shape[1]
    within, everyone = np.zeros(len(next_place), np.int64), (1 << kinds) - 1
    for steps in range(1, horizon + 1):
        before = within.copy()
        for place in range(len(next_place)):
            if before[place] == everyone:
                continue
            for action in range(next_place.shape[1]):
                for outcome in range(next_place.shape[2]):
                    arrives = goal[event[place, action, outcome]]
                    onward = everyone if arrives else before[next_place[place, action, outcome]]
                    within[place] |= onward & able[place_class[place], action, outcome]
            newly = within[place] ^ before[place]
            for kind in range(kinds if newly else 0):
                if newly >> kind & 1:
                    distance[place, kind] = steps


def _role_changes(problem: Problem) -> np.ndarray:
    """Rows of a role and a role that can follow it in one step."""
    static, now, following = np.nonzero(problem.tables.kernel.sum(axis=(0, 1))[problem.tables.kind])
    return np.unique(np.stack([problem.role[static, now], problem.role[static, following]], axis=1), axis=0)


@jit(nogil=True)
def _fill_ceilings(ledgers: _Ledgers, changes: np.ndarray, ceiling: np.ndarray, onward: np.ndarray) -> None:
    """Fill in `ceiling[ledger, distance, role]`. `onward` is the same for the best role that can follow."""
    next_ledger, cue, reward, goal, discount = ledgers
    for ledger in range(len(cue) - 1, -1, -1):
        for role in range(cue.shape[1]):
            for action, event in np.ndindex(reward.shape[1], len(goal)):
                following = next_ledger[ledger, action, event, cue[ledger, role]]
                for distance in range(2 if goal[event] else ceiling.shape[1]):
                    value = reward[ledger, action, event, role]
                    if following != ENDED and discount:
                        value += discount * onward[following, max(distance - 1, 0), role]
                    ceiling[ledger, distance, role] = max(ceiling[ledger, distance, role], value)
        for change in range(len(changes)):
            role, next_role = changes[change, 0], changes[change, 1]
            for distance in range(ceiling.shape[1]):
                best = max(onward[ledger, distance, role], ceiling[ledger, distance, next_role])
                onward[ledger, distance, role] = best

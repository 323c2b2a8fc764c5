"""Planning over a belief, as planning in a larger world whose states are pairs of a state and a belief."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.inverse.world import FiniteWorld, chances

MAX_BELIEF_STATES = 100_000
_DECIMALS = 12  # beliefs that agree so far are one belief

Sight = Callable[[Any, Any], Any]


class BeliefWorld(NamedTuple):
    """The world as an uncertain partner plans in it.

    Attributes:
        world: Its states are numbered pairs of a state and a belief. Probabilities, costs and features are
            those that the partner expects.
        state: For each pair, the position of its state in the possible worlds.
        actual: What really happens: P(outcome | pair, action, world), as `[pair, action, outcome, world]`.
        first: The pair of each start with each first belief, as `[start, belief]`.
    """

    world: FiniteWorld
    state: np.ndarray
    actual: np.ndarray
    first: np.ndarray


def believed_world(
    worlds: Mapping[Hashable, FiniteWorld], sight: Sight, starts: Sequence[int], beliefs: np.ndarray
) -> BeliefWorld:
    """Every pair that can be reached from one of `starts` with one of `beliefs[belief, world]`."""
    some = _check_alike(worlds)
    next_states, likelihoods = _outcomes(worlds, sight)
    pairs = _Pairs()
    first = pairs.number(np.repeat(starts, len(beliefs)), np.tile(beliefs, (len(starts), 1)))
    layers, done = [], 0
    while done < len(pairs.rows):
        state, belief = pairs.since(done)
        done += len(state)
        possible = likelihoods[state].any(axis=3)
        pair, action, outcome = np.nonzero(possible)
        at = state[pair], action, outcome
        reached = np.zeros(possible.shape, np.int32)
        reached[possible] = pairs.number(next_states[at], _revise(belief[pair], likelihoods[at]))
        layers.append(reached)
    state, belief = pairs.since(0)

    def expected(tables: Sequence[np.ndarray]) -> np.ndarray:
        by_world = np.where(some.available, tables, 0.0)
        return np.einsum("wsa,sw->sa", by_world[:, state], belief)

    costs = np.where(some.available[state], expected([world.costs for world in worlds.values()]), np.inf)
    absent = np.zeros(some.costs.shape)
    features = {
        name: expected([world.features.get(name, absent) for world in worlds.values()])
        for name in dict.fromkeys(name for world in worlds.values() for name in world.features)
    }
    probs = np.einsum("saow,sw->sao", likelihoods[state], belief)
    labels = [some.states[at] for at in state]
    world = FiniteWorld(labels, some.actions, np.concatenate(layers), probs, costs, features)
    return BeliefWorld(world, state, likelihoods[state], first.reshape(len(starts), len(beliefs)))


def _check_alike(worlds: Mapping[Hashable, FiniteWorld]) -> FiniteWorld:
    (first_name, first), *others = worlds.items()
    for name, world in others:
        same_labels = tuple(world.states) == tuple(first.states) and world.actions == first.actions
        if not (same_labels and np.array_equal(world.available, first.available)):
            raise BayestomError(
                f"the worlds {first_name!r} and {name!r} must have the same states, in the same order, "
                "and the same actions available. Build each from all the states, and let an action that "
                "fails in one of them leave the state as it is."
            )
    return first


def _outcomes(worlds: Mapping[Hashable, FiniteWorld], sight: Sight) -> tuple[np.ndarray, np.ndarray]:
    """An outcome is a next state together with what is seen there.

    Returns:
        The next states `[state, action, outcome]`, and their probabilities, with a last axis of worlds.
    """
    found: dict[tuple[int, int], dict[Hashable, np.ndarray]] = defaultdict(dict)
    for at, (name, world) in enumerate(worlds.items()):
        seen = [chances(sight(state, name), f"the sight from {state!r}") for state in world.states]
        for state, action, outcome in np.argwhere(world.probs > 0).tolist():
            reached = int(world.following[state, action, outcome])
            for percept, chance in seen[reached].items():
                by_world = found[state, action].setdefault((reached, percept), np.zeros(len(worlds)))
                by_world[at] += chance * world.probs[state, action, outcome]
    shape = (*world.costs.shape, max(map(len, found.values())))
    next_states, likelihoods = np.zeros(shape, int), np.zeros((*shape, len(worlds)))
    for (state, action), outcomes in found.items():
        next_states[state, action, : len(outcomes)] = [key[0] for key in outcomes]  # type: ignore[index]
        likelihoods[state, action, : len(outcomes)] = list(outcomes.values())
    return next_states, likelihoods


def _revise(beliefs: np.ndarray, likelihoods: np.ndarray) -> np.ndarray:
    """The partner's next beliefs. If it sees what it held impossible, it goes by that sight alone."""
    joint = beliefs * likelihoods
    joint = np.where(joint.any(axis=1, keepdims=True), joint, likelihoods)
    return joint / joint.sum(axis=1, keepdims=True)


class _Pairs:
    """Numbers the pairs of a state and a belief in the order in which they are met."""

    def __init__(self) -> None:
        self.rows: list[np.ndarray] = []
        self._numbers: dict[bytes, int] = {}

    def number(self, states: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
        rows = np.ascontiguousarray(np.column_stack([states, beliefs]))
        keys = rows.round(_DECIMALS).view(f"V{rows.itemsize * rows.shape[1]}").ravel().tolist()
        for key, at in dict(zip(keys, range(len(keys)), strict=True)).items():
            if key not in self._numbers:
                self._numbers[key] = len(self.rows)
                self.rows.append(rows[at])
        if len(self.rows) > MAX_BELIEF_STATES:
            raise TooLargeError(
                f"the partner can reach more than {MAX_BELIEF_STATES:,} pairs of a state and a belief. Give "
                "fewer starts or first beliefs, or a sight that may show nothing but never misleads."
            )
        return np.array([self._numbers[key] for key in keys], dtype=np.int32)

    def since(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The states and the beliefs of the pairs from this number on."""
        rows = np.array(self.rows[number:])
        return rows[:, 0].astype(int), rows[:, 1:]

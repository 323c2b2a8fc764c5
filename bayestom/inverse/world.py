"""A finite world in which a partner plans: its states, what each action does there, and what it costs."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from bayestom.core.errors import BayestomError, TooLargeError, check_choice, unknown

MAX_EXPLORED_STATES = 200_000

Amount = Callable[[Any, Any], float]


def chances(outcome: Any, what: str) -> dict[Any, float]:
    """A user's outcome, which is one value or a dict from values to probabilities, as such a dict."""
    if not isinstance(outcome, Mapping):
        return {outcome: 1.0}
    if not (all(p >= 0 for p in outcome.values()) and abs(sum(outcome.values()) - 1) < 1e-6):
        raise BayestomError(f"the probabilities of {what} must be at least 0 and sum to 1, not {outcome}.")
    return {value: float(p) for value, p in outcome.items() if p > 0}


@dataclass(frozen=True, eq=False)
class FiniteWorld:
    """States and actions, with sparse transitions. `FiniteWorld.build` makes one from plain functions.

    Attributes:
        states, actions: The labels.
        following, probs: The states that an action may lead to, and their probabilities, both as
            `[state, action, outcome]`. Outcomes of probability 0 fill the short rows.
        costs: `[state, action]`; infinite where the action is not available. A state with none is final.
        features: Named amounts `[state, action]` that a partner may like or dislike, such as food or mud.
    """

    states: Sequence[Hashable]
    actions: tuple[Hashable, ...]
    following: np.ndarray
    probs: np.ndarray
    costs: np.ndarray
    features: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def build(
        cls,
        states: Iterable[Hashable],
        actions: Iterable[Hashable],
        step: Callable[[Any, Any], Any],
        *,
        cost: float | Amount = 1.0,
    ) -> "FiniteWorld":
        """The world of `states`, followed by every other state that they lead to.

        Args:
            states: All the states, or only those to start from.
            actions: The actions.
            step: `step(state, action)` gives the next state, a dict from next states to probabilities,
                or `None` if the action is not available.
            cost: One cost for all actions, or a function `cost(state, action)`.
        """
        labels = tuple(dict.fromkeys(actions))
        found, rows = _explore(states, labels, step)
        if not any(rows):
            raise BayestomError("a world needs at least one state with an action that is available.")
        shape = (len(found), len(labels), max(map(len, rows)))
        following, probs = np.zeros((len(rows), shape[2]), np.int32), np.zeros((len(rows), shape[2]))
        for at, row in enumerate(rows):
            following[at, : len(row)], probs[at, : len(row)] = list(row), list(row.values())
        costs = np.where(probs.any(axis=1), 0.0, np.inf).reshape(shape[:2])
        free = cls(found, labels, following.reshape(shape), probs.reshape(shape), costs)
        return replace(free, costs=costs + free._tabulate("the cost", cost))

    def with_features(self, **features: Amount) -> "FiniteWorld":
        """The same world with more features, each given as a function `amount(state, action)`."""
        added = {name: self._tabulate(f"the feature {name!r}", amount) for name, amount in features.items()}
        return replace(self, features={**self.features, **added})

    def _tabulate(self, what: str, amount: float | Amount) -> np.ndarray:
        table = np.zeros(self.costs.shape)
        table[self.available] = (
            [
                amount(self.states[state], self.actions[action])
                for state, action in np.argwhere(self.available)
            ]
            if callable(amount)
            else amount
        )
        for state, action in np.argwhere(~np.isfinite(table)):
            raise BayestomError(
                f"{what} of {self.actions[action]!r} in {self.states[state]!r} is not a finite number."
            )
        return table

    def stacked_features(self, names: Iterable[str]) -> np.ndarray:
        """The named features, as `[feature, state, action]`."""
        wanted = list(names)
        stack = np.zeros((len(wanted), *self.costs.shape))
        for at, name in enumerate(wanted):
            check_choice("feature", name, self.features)
            stack[at] = self.features[name]
        return stack

    @cached_property
    def available(self) -> np.ndarray:
        """Whether each action can be taken, as `[state, action]`."""
        return np.isfinite(self.costs)

    @cached_property
    def final(self) -> np.ndarray:
        """Whether each state is one in which no action can be taken."""
        return np.count_nonzero(self.available, axis=1) == 0

    @cached_property
    def _find(self) -> Callable[[Hashable], int]:
        if not isinstance(self.states, tuple | list):
            return self.states.index  # a sequence of another kind is trusted to search itself quickly
        return {state: at for at, state in enumerate(self.states)}.__getitem__

    def index(self, state: Hashable) -> int:
        """The position of a state among `states`. A list stands for the tuple of its items."""
        label = tuple(state) if isinstance(state, list | np.ndarray) else state
        try:
            return self._find(label)
        except (KeyError, TypeError, ValueError):
            raise BayestomError(unknown("state", label, islice(self.states, 21))) from None

    def transitions(self, states: np.ndarray | slice = slice(None)) -> sparse.csr_array:
        """P(next state | state, action), with a row for each action of each of `states`."""
        probs, following = self.probs[states], self.following[states]
        starts = np.arange(0, probs.size + 1, probs.shape[2])
        shape = (len(starts) - 1, len(self.states))
        return sparse.csr_array((probs.ravel(), following.ravel(), starts), shape=shape)

    def step_probs(self, path: Sequence[Hashable]) -> tuple[np.ndarray, np.ndarray]:
        """For each step of a path: the state that it leaves, and its probability under each action."""
        visited = np.array([self.index(state) for state in path], dtype=int)
        left, reached = visited[:-1], visited[1:]
        probs = (self.probs[left] * (self.following[left] == reached[:, None, None])).sum(axis=2)
        for step in np.flatnonzero(~probs.any(axis=1)).tolist():
            raise BayestomError(
                f"step {step + 1}: no action leads from {path[step]!r} to {path[step + 1]!r}."
            )
        return left, probs

    def alike(self, state: int, action: int, other: int) -> bool:
        """Whether two actions, given by index, have the same outcomes, cost and features in a state."""
        tables = self.following, self.probs, self.costs, *self.features.values()
        return all(np.array_equal(table[state, action], table[state, other]) for table in tables)

    def follow(self, start: Hashable, actions: Iterable[Hashable]) -> list[Hashable]:
        """The states that `actions` lead through, from `start` on. Each action must have one outcome."""
        visited = [self.index(start)]
        for step, action in enumerate(actions, start=1):
            at = visited[-1], check_choice("action", action, self.actions)
            if np.count_nonzero(self.probs[at]) != 1:
                fault = "has several outcomes" if self.available[at] else "is not available"
                raise BayestomError(f"step {step}: {action!r} {fault} in the state {self.states[at[0]]!r}.")
            visited.append(self.following[at][self.probs[at].argmax()])
        return [self.states[state] for state in visited]


def _explore(
    states: Iterable[Hashable], actions: Sequence[Hashable], step: Callable[[Any, Any], Any]
) -> tuple[tuple[Hashable, ...], list[dict[int, float]]]:
    """All the states in the order found, and for each state and action the chances of the next positions."""
    found = list(dict.fromkeys(states))
    positions = {state: at for at, state in enumerate(found)}
    rows = []
    for state in found:  # the list grows as it is read
        for action in actions:
            outcome = step(state, action)
            row = {} if outcome is None else chances(outcome, f"{action!r} in the state {state!r}")
            for following in row:
                if following not in positions:
                    positions[following] = len(found)
                    found.append(following)
            rows.append({positions[following]: p for following, p in row.items()})
        if len(found) > MAX_EXPLORED_STATES:
            raise TooLargeError(f"the world has more than {MAX_EXPLORED_STATES:,} states. Use a smaller one.")
    return tuple(found), rows

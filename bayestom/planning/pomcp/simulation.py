"""`Mechanics` as pomdp-py's states, actions and observations, stepped in plain Python."""

import random
import re
from bisect import bisect
from collections import defaultdict
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pomdp_py

from bayestom.planning.mechanics.arrays import CUES, mechanics_of
from bayestom.planning.mechanics.rows import Rows
from bayestom.planning.pomcp.rollouts import Hints
from bayestom.planning.problem import Problem, built_once
from bayestom.planning.process import ENDED, Process

_KEPT_ROWS = 20_000


class State(pomdp_py.State):
    """`key` is the place, the ledger and the hidden state, and then the last step's outcome, cue and reward.

    Like an action and an observation, it prints as one word, which pomdp-py's file writers need.
    """

    def __init__(self, key: tuple[Any, ...]) -> None:
        self.key = key

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self.key == other.key

    def __deepcopy__(self, _memo: Any) -> "State":
        return self

    def __repr__(self) -> str:
        return f"State({self.key!r})"

    def __str__(self) -> str:
        return "s" + "_".join(map(str, self.key)).replace(".", "p").replace("+", "")


class Action(pomdp_py.Action):
    """An action's `index`, and its label as the text `name`."""

    def __init__(self, index: int, name: Any) -> None:
        self.index, self.name = index, str(name)

    def __hash__(self) -> int:
        return self.index

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Action) and self.index == other.index

    def __repr__(self) -> str:
        return f"Action({self.name!r})"

    def __str__(self) -> str:
        return f"a{self.index}_" + re.sub(r"[^A-Za-z0-9_-]+", "_", self.name)


class Observation(pomdp_py.Observation):
    """The `reading`'s index and the `cue`. There is one object for each, so identity does for equality."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def __init__(self, reading: int, cue: int) -> None:
        self.reading, self.cue = reading, cue

    def __repr__(self) -> str:
        return f"Observation(reading={self.reading}, cue={self.cue})"

    def __str__(self) -> str:
        return f"o{self.reading}_{self.cue}"


def states_of(rows: np.ndarray) -> list[State]:
    """Rows of a place, a ledger and a hidden state, as states before any step."""
    return [State((*row, 0, 0, 0.0)) for row in rows.tolist()]


def quick_to_index(arrays: NamedTuple) -> Any:
    """The same fields, with lists or memoryviews for arrays, which plain Python indexes far quicker."""
    fields = arrays._asdict()
    for name, field in fields.items():
        if isinstance(field, np.ndarray):
            fields[name] = field.tolist() if field.ndim == 1 else field.data
    return SimpleNamespace(**fields)


class _Row(NamedTuple):
    """Entries of an outcome, a target and a probability; and the cuts between them, from 0 to 1."""

    entries: list[tuple[int, int, float]]
    cuts: list[float]


def _listed_row(rows: Rows, row: int) -> _Row:
    span = slice(rows.starts[row], rows.starts[row + 1])
    columns = (column[span].tolist() for column in (rows.outcome, rows.target, rows.probability))
    return _Row(list(zip(*columns, strict=True)), rows.probability[span].cumsum()[:-1].tolist())


class Simulation:
    """The steps of one problem or process."""

    def __init__(self, description: Process | Problem) -> None:
        mechanics = mechanics_of(description)
        self.mechanics = quick_to_index(mechanics)
        self.outcomes, self.cues = mechanics.event.shape[2], int(mechanics.cue.max()) + 1
        self.observations = [
            Observation(reading, cue) for reading in range(self.outcomes) for cue in range(CUES)
        ]
        self._row = lru_cache(maxsize=_KEPT_ROWS)(partial(_listed_row, mechanics.rows))

    def _row_of(self, key: tuple[Any, ...], action: int) -> _Row:
        mechanics = self.mechanics
        situation = mechanics.place_situation[mechanics.place_class[key[0]], action]
        situation += mechanics.ledger_situation[key[1]]
        return self._row(situation * mechanics.sources + mechanics.source[key[2]])

    def _successor(self, key: tuple[Any, ...], action: int, outcome: int, target: int) -> State:
        mechanics, (place, ledger, hidden, _, _, _) = self.mechanics, key
        event = mechanics.event[place, action, outcome] + mechanics.first_event[action]
        role = mechanics.role[hidden]
        cue, reward = mechanics.cue[ledger, role], mechanics.reward[ledger, event, role]
        place, ledger = (
            mechanics.next_place[place, action, outcome],
            mechanics.next_ledger[ledger, event, cue],
        )
        if place == ENDED or ledger == ENDED:
            return State((0, ENDED, 0, outcome, cue, reward))
        return State((place, ledger, mechanics.first_target[hidden] + target, outcome, cue, reward))

    def step(self, state: State, action: int) -> State:
        """One random step of an episode that has not ended."""
        row, draw, lapse = self._row_of(state.key, action), random.random(), self.mechanics.lapse
        if draw < lapse:
            target = row.entries[bisect(row.cuts, draw / lapse)][1]
            return self._successor(state.key, action, random.randrange(self.outcomes), target)
        outcome, target, _ = row.entries[bisect(row.cuts, (draw - lapse) / (1 - lapse))]
        return self._successor(state.key, action, outcome, target)

    def successors(self, state: State, action: int) -> dict[State, float]:
        """Each state that `step` can give, with its probability."""
        key, lapse = state.key, self.mechanics.lapse
        chances: dict[State, float] = defaultdict(float)
        for outcome, target, probability in self._row_of(key, action).entries:
            chances[self._successor(key, action, outcome, target)] += (1 - lapse) * probability
            for noise in range(self.outcomes if lapse else 0):
                chances[self._successor(key, action, noise, target)] += lapse * probability / self.outcomes
        return dict(chances)

    def read(self, state: State) -> Observation:
        """What the agent makes of the step that led to this state."""
        outcome, cue, misread = state.key[3], state.key[4], self.mechanics.misread
        if misread and self.outcomes > 1 and random.random() < misread:
            outcome = (outcome + random.randrange(1, self.outcomes)) % self.outcomes
        return self.observations[CUES * outcome + cue]

    def chance_of_reading(self, state: State, observation: Observation) -> float:
        misread = self.mechanics.misread
        if observation.cue != state.key[4]:
            return 0.0
        return 1 - misread if observation.reading == state.key[3] else misread / (self.outcomes - 1)


simulation_of = built_once(Simulation)


class RolloutPolicy(pomdp_py.RolloutPolicy):
    """Offers these actions everywhere. Subclasses say which one a rollout takes."""

    def __init__(self, actions: list[Action]) -> None:
        self.actions = actions

    def get_all_actions(self, state: Any = None, history: Any = None) -> list[Action]:
        return self.actions

    def sample(self, state: Any) -> Action:
        return random.choice(self.actions)


class HintedPolicy(RolloutPolicy):
    """The rollout policy that the hints hold."""

    def __init__(self, actions: list[Action], hints: Hints) -> None:
        super().__init__(actions)
        self.hints = quick_to_index(hints)

    def rollout(self, state: State, history: Any = None) -> Action:
        hints, key = self.hints, state.key
        action = hints.ledger_rollout[key[1]]
        return self.actions[action if action >= 0 else hints.rollout[hints.rollout_of[key[2]], key[0]]]

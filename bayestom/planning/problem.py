"""A finite-horizon decision problem whose visible state is too large for one table, as arrays.

The hidden state is the model's. The other words, each with its meaning on the lane:

    place      where things stand: the two cars' positions
    ledger     the episode's bookkeeping: the step count, and the counters and flags that rewards depend on
    outcome    what the model's step shows: the partner's move
    event      all that the ledger and the reward need to know of a move: arrived, collided, stood still
    role       all that they need to know of the hidden state: what the scenario asks of us
    cue        a second observation, 0 or 1, that the ledger and the role settle: evidence has been released
    doubted    an action that may well end badly in a place: one that can collide

One step is:

    situation = place_situation[place] + ledger_situation[ledger] + action_situation[action]
    outcome, next hidden state ~ tables.kernel[situation]
    event, place = event[place, action, outcome], next_place[place, action, outcome]
    reward, cue = reward[ledger, action, event, role], cue[ledger, role]
    ledger = next_ledger[ledger, action, event, cue]         # ENDED ends the episode

The agent then sees the cue and its *reading* of the outcome.
"""

import threading
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from bayestom.core.errors import BayestomError, check_choice, check_count, check_probability
from bayestom.inference.tables import Tables
from bayestom.planning.process import ENDED, index_array

Description = TypeVar("Description")
Built = TypeVar("Built")


class Plan(NamedTuple):
    """The chosen action's index, and each action's expected return (NaN if it was never tried)."""

    action: int
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Problem:
    """The arrays named in the module's docstring. `Problem.from_rewards` builds the simple case.

    Attributes:
        tables: The hidden process.
        actions: The actions' labels.
        role: `[static, changing]`: the class of each hidden state that rewards and cues depend on.
        next_ledger: Always a higher index than the ledger before, or `ENDED`.
        goal: For each event, whether it reaches the goal. The distance to one bounds the exact search.
        rollout, rollout_of, ledger_rollout: Where POMCP uses rollouts, they take the action
            `ledger_rollout[ledger]`, or `rollout[rollout_of[static, changing], place]` if that is -1.
        doubted, doubted_value: There too, below the root, an action with `doubted[place, action]` starts as
            if it had been tried once for that return, and so is tried late. Young nodes then do not fill
            the means with disasters.
        misread: The probability that the reading is another outcome than the true one, each alike.
        lapse: The probability that the outcome is uniform noise; also the weight that is left to a state
            whose cue fails.
    """

    tables: Tables
    actions: tuple[Any, ...]
    place_situation: np.ndarray
    ledger_situation: np.ndarray
    action_situation: np.ndarray
    next_place: np.ndarray
    event: np.ndarray
    role: np.ndarray
    cue: np.ndarray
    next_ledger: np.ndarray
    reward: np.ndarray
    goal: np.ndarray
    rollout: np.ndarray
    rollout_of: np.ndarray
    ledger_rollout: np.ndarray
    doubted: np.ndarray
    horizon: int
    start_place: int = 0
    doubted_value: float = 0.0
    discount: float = 1.0
    misread: float = 0.0
    lapse: float = 0.0

    def __post_init__(self) -> None:
        for name in ("discount", "misread", "lapse"):
            check_probability(name, getattr(self, name))
        places, ledgers, actions = len(self.place_situation), len(self.ledger_situation), len(self.actions)
        events, roles, outcomes = len(self.goal), self.reward.shape[-1], len(self.tables.observations)
        situations = len(self.tables.kernel) - self.ledger_situation.max() - self.action_situation.max()
        for name, shape, low, high in (  # compiled code checks no bounds, so do it here
            ("place_situation", (places,), 0, situations),
            ("ledger_situation", (ledgers,), 0, len(self.tables.kernel)),
            ("action_situation", (actions,), 0, len(self.tables.kernel)),
            ("next_place", (places, actions, outcomes), 0, places),
            ("event", (places, actions, outcomes), 0, events),
            ("role", self.tables.initial.shape, 0, roles),
            ("cue", (ledgers, roles), 0, 2),
            ("next_ledger", (ledgers, actions, events, 2), ENDED, ledgers),
            ("rollout", (len(self.rollout), places), 0, actions),
            ("rollout_of", self.tables.initial.shape, 0, len(self.rollout)),
            ("doubted", (places, actions), 0, 2),
            ("ledger_rollout", (ledgers,), -1, actions),
        ):
            object.__setattr__(self, name, index_array(name, getattr(self, name), shape, low, high))
        object.__setattr__(self, "reward", np.require(self.reward, float, ["C", "W"]))
        if self.reward.shape != (ledgers, actions, events, roles) or not np.isfinite(self.reward).all():
            raise BayestomError(f"reward must be finite, with shape {(ledgers, actions, events, roles)}.")
        if (
            (self.next_ledger <= np.arange(ledgers)[:, None, None, None]) & (self.next_ledger != ENDED)
        ).any():
            raise BayestomError("next_ledger must rise at each step, so that every episode ends.")
        check_count("start_place", self.start_place, least=0, most=places - 1)

    @classmethod
    def from_rewards(
        cls,
        tables: Tables,
        reward: Callable[[Mapping[str, Any], Any], float],
        *,
        horizon: int,
        ends: Collection[Any] = (),
        discount: float = 1.0,
    ) -> "Problem":
        """A problem with no visible state but the step count.

        Args:
            tables: A model whose one input is named `action`. The first action is the rollout's.
            reward: `reward(hidden, action)` by label, for the hidden state before the step.
            ends: The actions that end the episode.
        """
        inputs = tables.all_inputs | tables.inputs
        if list(inputs) != ["action"]:
            raise BayestomError(f"the model must have the one input 'action', not {list(inputs)}.")
        actions, steps = inputs["action"], np.arange(1, check_count("horizon", horizon) + 1)
        cells = [
            {name: labels[i] for (name, labels), i in zip(tables.hidden.items(), cell, strict=True)}
            for cell in np.ndindex(tables.shape)
        ]
        rewards = np.array([[reward(cell, action) for cell in cells] for action in actions], float)
        ending = np.isin(np.arange(len(actions)), [check_choice("action", end, actions) for end in ends])
        following = np.where(ending | (steps[:, None] == horizon), ENDED, steps[:, None])
        moves = np.zeros((1, len(actions), len(tables.observations)), int)
        return cls(
            tables,
            actions,
            place_situation=np.zeros(1, int),
            ledger_situation=np.zeros(horizon, int),
            action_situation=tables.situation({"action": np.arange(len(actions))})
            + np.zeros(len(actions), int),
            next_place=moves,
            event=moves,
            role=np.arange(len(cells)).reshape(tables.initial.shape),
            cue=np.zeros((horizon, len(cells)), int),
            next_ledger=np.broadcast_to(following[:, :, None, None], (*following.shape, 1, 2)),
            reward=np.broadcast_to(rewards[:, None], (horizon, len(actions), 1, len(cells))),
            goal=np.zeros(1, bool),
            rollout=np.zeros((1, 1), int),
            rollout_of=np.zeros(tables.initial.shape, int),
            doubted=moves[:, :, 0],
            ledger_rollout=np.full(horizon, -1),
            horizon=horizon,
            discount=discount,
        )

    @cached_property
    def sensor(self) -> np.ndarray:
        """P(reading | outcome) as `[outcome, reading]`."""
        return sensor_matrix(len(self.tables.observations), self.misread)


def sensor_matrix(outcomes: int, misread: float) -> np.ndarray:
    return np.where(np.eye(outcomes, dtype=bool), 1 - misread, misread / max(outcomes - 1, 1))


def built_once(build: Callable[[Description], Built]) -> Callable[[Description], Built]:
    """Keep what `build` derives from a problem or a process while that lives. It must not refer back."""
    built: WeakKeyDictionary[Description, Built] = WeakKeyDictionary()
    lock = threading.Lock()

    def get(description: Description) -> Built:
        with lock:
            if description not in built:
                built[description] = build(description)
            return built[description]

    return get

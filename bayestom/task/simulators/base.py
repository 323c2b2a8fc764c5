"""What every simulator offers: pure functions on a batch of episodes, in NumPy or traced by JAX.

    state = simulator.reset(scenarios, uniform)
    numbers = simulator.observe(state, normal)
    state, step = simulator.step(state, actions, uniform)

Randomness comes in as arguments, so two agents can meet the same draws. A state is a tree of arrays with
the fields `scenario` and `outcome`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError
from bayestom.core.stats import Estimate, mean_interval

Array = Any  # NumPy or JAX
State = Any

RUNNING, DONE, TIMED_OUT = 0, 1, 2  # a state's `outcome`; a task may tell more endings apart
NOT_YET = -1  # the last action or observation, before the first step


class Step(NamedTuple):
    """What a step brought: the index of the partner's move, the reward, and its share of the score."""

    reply: Array
    reward: Array
    utility: Array


class Simulator(ABC):
    """A task's episodes.

    Attributes:
        actions, replies: The labels of what we can do, and of what the partner can.
        hypotheses: The labels that an agent's belief is about.
        horizon: The most steps that an episode has.
        num_inputs, num_noises: The length of an observation, and how many normal draws it takes.
        scenarios: How many kinds of episode `reset` tells apart; a run goes through them in turn.
        default_episodes: How many a run has unless it is told.
        random: Whether anything but the observation's noise is left to chance.
        exploring: How often a log's default policy takes each action; None for equally often.
        discount: What a step's utility is multiplied by for each step before it.
        score_name: The metric that the steps' utilities add up to.
        outcomes: The name of each `outcome`.
    """

    actions: tuple[Any, ...]
    replies: tuple[Any, ...]
    hypotheses: tuple[Any, ...]
    horizon: int
    num_inputs: int
    num_noises = 0
    scenarios = 1
    random = True
    exploring: np.ndarray | None = None
    discount = 1.0
    score_name = "MeanReturn"
    outcomes: tuple[str, ...] = ("running", "done", "timeout")

    @property
    def default_episodes(self) -> int:
        """About 6,000 steps in all."""
        return int(np.clip(6000 // self.horizon, 50, 500))

    @abstractmethod
    def reset(self, scenario: Array, uniform: Array) -> State:
        """Start an episode of each scenario. `uniform`, in [0, 1), draws the partner's first state."""

    @abstractmethod
    def observe(self, state: State, normal: Array = 0.0) -> Array:
        """The float32 observation, with standard normal draws `normal` as its noise."""

    @abstractmethod
    def step(self, state: State, action: Array, uniform: Array) -> tuple[State, Step]:
        """Take an action index, with two draws `uniform[..., 2]`. An ended episode stays as it is."""

    @abstractmethod
    def truth(self, state: State) -> Array:
        """The index of the true hypothesis, or -1 if it is none of them."""

    @abstractmethod
    def columns(self, after: State, action: np.ndarray) -> dict[str, Any]:
        """A log's columns for steps with these actions, from the states that they led to."""

    def shown_to(self, policy: Any, numbers: np.ndarray) -> np.ndarray:
        """The observation that a policy gets. One that states its `num_inputs` must have this task's."""
        expected = getattr(policy, "num_inputs", self.num_inputs)
        if expected != self.num_inputs:
            raise BayestomError(
                f"it takes {expected} inputs, and this task's observation has {self.num_inputs}."
            )
        return numbers

    def info(self, state: State, step: Step) -> dict[str, Any]:
        """What the Gymnasium environment reports of a batch of one."""
        return {"outcome": self.outcomes[int(state.outcome[0])], "utility": float(step.utility[0])}

    def metrics(self, played: Any) -> dict[str, float]:
        """The metrics of played `Episodes`."""
        return {name: estimate.mean for name, estimate in self.estimates(played).items()}

    def estimates(self, played: Any) -> dict[str, Estimate]:
        """The metrics with 95% intervals over the episodes."""
        return {"MeanReturn": mean_interval(played.scores), "MeanSteps": mean_interval(played.lengths)}


def namespace(*arrays: Array) -> Any:
    """`jax.numpy` if one of the arrays is JAX's, else NumPy."""
    foreign = (a for a in arrays if not isinstance(a, np.ndarray | np.generic | int | float))
    return next((array.__array_namespace__() for array in foreign), np)


def unless_ended(before: State, after: State, step: Step) -> tuple[State, Step]:
    """An episode that had ended stays as it was, and pays nothing."""
    running = before.outcome == RUNNING
    xp = namespace(running, after.outcome)

    def choose(new: Array, old: Array) -> Array:
        mask = running.reshape(running.shape + (1,) * (old.ndim - running.ndim))
        return xp.where(mask, new, old).astype(old.dtype)

    paid = Step(step.reply, xp.where(running, step.reward, 0), xp.where(running, step.utility, 0))
    return jax.tree.map(choose, after, before), paid


def cumulative(probs: np.ndarray) -> np.ndarray:
    totals = probs.cumsum(axis=-1)
    return totals / np.maximum(totals[..., -1:], 1e-300)


def draw(cumulative: Array, uniform: Array) -> Array:
    """The index that a uniform draw picks, along the last axis."""
    return (cumulative[..., :-1] <= namespace(cumulative, uniform).asarray(uniform)[..., None]).sum(axis=-1)


def one_hot(index: Array, size: int) -> Array:
    """All zeros for `NOT_YET`."""
    return index[..., None] == namespace(index).arange(size)


def labelled(codes: np.ndarray, labels: Sequence[Any]) -> Any:
    """A log's column of labels."""
    if isinstance(labels[0], str):
        return pd.Categorical.from_codes(1 * codes, list(labels))
    return pd.Series(labels).to_numpy()[1 * codes]

"""A record of played episodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from bayestom.core.stats import Estimate, mean_interval
from bayestom.task.simulators.base import State

MAX_EPISODES = 1_000_000


@dataclass(frozen=True, eq=False)
class Episodes:
    """Played episodes as arrays `[episode, step]`, padded to the horizon.

    Attributes:
        simulator: The `Simulator` that played them.
        states: The state before each step and after the last: `[episode, horizon + 1]`.
        actions: Ours; -1 past the end.
        replies: What the partner really did.
        utilities: Each step's share of the task's score.
        guesses: The hypothesis guessed with each action, or -1.
        beliefs: The hypotheses' probabilities given with each action, or NaN.
        surprises: What the agent reported of the reply before each action, in nats, or NaN.
    """

    simulator: Any
    states: State
    actions: np.ndarray
    replies: np.ndarray
    rewards: np.ndarray
    utilities: np.ndarray
    guesses: np.ndarray
    beliefs: np.ndarray
    surprises: np.ndarray

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def taken(self) -> np.ndarray:
        """Which steps took place."""
        return self.actions >= 0

    @property
    def lengths(self) -> np.ndarray:
        return self.taken.sum(axis=1)

    @property
    def final(self) -> State:
        return self.states_at(np.s_[:, -1])

    def states_at(self, index: Any) -> State:
        return jax.tree.map(lambda field: field[index], self.states)

    @property
    def truth(self) -> np.ndarray:
        """The true hypothesis when each action was chosen."""
        return self.simulator.truth(self.states)[:, :-1]

    @property
    def scores(self) -> np.ndarray:
        """Each episode's utility, whose mean is the task's score."""
        return self.utilities.sum(axis=1)

    def metrics(self) -> dict[str, float]:
        """The task's metrics."""
        return self.simulator.metrics(self)

    def estimates(self) -> dict[str, Estimate]:
        """The metrics with 95% intervals over episodes."""
        return self.simulator.estimates(self)


def summarise(runs: Sequence[Episodes]) -> dict[str, Estimate]:
    """The mean of runs, with intervals over the runs, or over the episodes of a single random run."""
    first = runs[0]
    if len(runs) == 1 and (first.simulator.random or len(first) > first.simulator.scenarios):
        return first.estimates()
    metrics = [run.metrics() for run in runs]
    return {name: mean_interval([run[name] for run in metrics]) for name in metrics[0]}


def paired_difference(runs: Sequence[Episodes], others: Sequence[Episodes]) -> Estimate:
    """How far one agent's score is above another's on the same episodes.

    Where nothing is random, a scenario that is played again is no new evidence, so each counts once, by its
    mean.
    """
    gaps = np.concatenate([run.scores - other.scores for run, other in zip(runs, others, strict=True)])
    if runs[0].simulator.random:
        return mean_interval(gaps)
    scenario = np.unique(np.concatenate([run.final.scenario for run in runs]), return_inverse=True)[1]
    return mean_interval(np.bincount(scenario, gaps) / np.bincount(scenario))

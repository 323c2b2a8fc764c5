"""A finite decision process in one general, sparse form, and a belief in it.

The state has a visible part, which the agent always knows, and a hidden part. One step is:

    observation, next hidden ~ dynamics[situation[visible, action], hidden]
    reward = rewards[payoff[visible, action, observation], hidden]
    visible = next_visible[visible, action, observation]          # ENDED ends the episode

Many visible states share a situation or a payoff, so a large process stays small. Whatever else the
agent learns in a step, such as that a hidden state has ended the episode, is part of its observation.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from bayestom.core.errors import (
    BayestomError,
    ImpossibleObservationError,
    TooLargeError,
    check_count,
    check_probability,
)
from bayestom.inference.posterior import log, update

ENDED = -1
NOTHING_YET = -1  # the last observation, before the first step
MAX_MOVES = 200_000_000  # visible states x actions x observations


class EpisodeOverError(BayestomError):
    """The step ended the episode, so there is nothing left to believe or plan."""


class Outcomes(NamedTuple):
    """All that can happen in one situation, as parallel arrays."""

    hidden: np.ndarray
    observation: np.ndarray
    next_hidden: np.ndarray
    probability: np.ndarray


@dataclass(frozen=True, eq=False)
class Process:
    """The arrays named in the module's docstring. Every episode starts in visible state 0.

    Attributes:
        actions, observations, hidden: The labels.
        situation: `[visible, action]`.
        dynamics: P(observation, next hidden | situation, hidden), with the row `situation * len(hidden) +
            hidden` and the column `observation * len(hidden) + next hidden`.
        next_visible, payoff: `[visible, action, observation]`.
        rewards: `[payoff, hidden]`, for the hidden state before the step.
        start: The first hidden state's probabilities.
    """

    actions: tuple[Any, ...]
    observations: tuple[Any, ...]
    hidden: tuple[Any, ...]
    situation: np.ndarray
    dynamics: csr_array
    next_visible: np.ndarray
    payoff: np.ndarray
    rewards: np.ndarray
    start: np.ndarray
    discount: float = 1.0

    def __post_init__(self) -> None:
        check_probability("discount", self.discount)
        dynamics = csr_array(self.dynamics, dtype=float)
        dynamics.sum_duplicates()
        dynamics.eliminate_zeros()
        object.__setattr__(self, "dynamics", dynamics)
        for name in ("rewards", "start"):
            object.__setattr__(self, name, np.require(getattr(self, name), float, ["C", "W"]))
        self._check_numbers()
        self._check_indices()

    def _check_numbers(self) -> None:
        size, (rows, columns) = len(self.hidden), self.dynamics.shape
        if rows % size or columns != len(self.observations) * size:
            raise BayestomError("dynamics must have the shape (situations x hidden, observations x hidden).")
        if not (np.allclose(self.dynamics.sum(axis=1), 1) and (self.dynamics.data > 0).all()):
            raise BayestomError("each row of dynamics must be probabilities that sum to one.")
        if self.start.shape != (size,) or not (np.isclose(self.start.sum(), 1) and self.start.min() >= 0):
            raise BayestomError(f"start must be {size} probabilities that sum to one.")
        if self.rewards.shape[1:] != (size,) or not np.isfinite(self.rewards).all():
            raise BayestomError(f"rewards must be finite, with {size} columns.")

    def _check_indices(self) -> None:
        """Compiled code checks no bounds, so do it here."""
        choices = len(self.situation), len(self.actions)
        moves = *choices, len(self.observations)
        for name, shape, low, high in (
            ("situation", choices, 0, self.dynamics.shape[0] // len(self.hidden)),
            ("next_visible", moves, ENDED, len(self.situation)),
            ("payoff", moves, 0, len(self.rewards)),
        ):
            object.__setattr__(self, name, index_array(name, getattr(self, name), shape, low, high))

    @cached_property
    def ends(self) -> bool:
        """Whether each step leads to a later visible state or to the end, so that the horizon is finite."""
        now = np.arange(len(self.situation))[:, None, None]
        return bool(((self.next_visible > now) | (self.next_visible == ENDED)).all())

    def within(self, horizon: int) -> "Process":
        """The same process, ended after `horizon` steps. The step count becomes part of the visible state."""
        size = len(self.situation)
        if check_count("the horizon", horizon) * self.next_visible.size > MAX_MOVES:
            raise TooLargeError(
                f"horizon x visible states x actions x observations is past the limit of {MAX_MOVES:,}."
            )
        later = np.arange(1, horizon + 1, dtype=np.int32)[:, None, None, None]
        over = (self.next_visible == ENDED) | (later == horizon)
        following = np.where(over, ENDED, later * size + self.next_visible)
        return replace(
            self,
            situation=np.tile(self.situation, (horizon, 1)),
            next_visible=following.reshape(-1, *self.next_visible.shape[1:]),
            payoff=np.tile(self.payoff, (horizon, 1, 1)),
        )

    def outcomes(self, visible: int, action: int) -> Outcomes:
        """What can follow an action, from each hidden state."""
        size, first = len(self.hidden), int(self.situation[visible, action]) * len(self.hidden)
        starts = self.dynamics.indptr[first : first + size + 1]
        entries = slice(starts[0], starts[-1])
        observation, next_hidden = np.divmod(self.dynamics.indices[entries], size)
        hidden = np.repeat(np.arange(size), np.diff(starts))
        return Outcomes(hidden, observation, next_hidden, self.dynamics.data[entries])


def index_array(name: str, values: Any, shape: tuple[int, ...], low: int, high: int) -> np.ndarray:
    """`values` as contiguous 32-bit integers, if they have this shape and lie in `range(low, high)`."""
    array = np.require(values, np.int32, ["C", "W"])
    if array.shape != shape or array.min() < low or array.max() >= high:
        raise BayestomError(f"{name} must have shape {shape} and values from {low} to {high - 1}.")
    return array


@dataclass(frozen=True, eq=False)
class BeliefPoint:
    """What an agent knows in a process. It is never changed: `after` makes the next.

    Attributes:
        log_probs: The hidden state's normalised log probabilities.
        observation: The last observation's index.
        surprise: -log P(that observation | the earlier ones), in nats.
    """

    process: Process
    visible: int
    log_probs: np.ndarray
    observation: int = NOTHING_YET
    surprise: float = 0.0

    @classmethod
    def start(cls, process: Process) -> "BeliefPoint":
        return cls(process, 0, log(process.start))

    @property
    def probs(self) -> np.ndarray:
        return np.exp(self.log_probs)

    def after(self, action: int, observation: int) -> "BeliefPoint":
        """The belief after a step, by index, given that the episode goes on."""
        following = self.even_if_ended(action, observation)
        if following.visible == ENDED:
            raise EpisodeOverError("this step ends the episode.")
        return following

    def even_if_ended(self, action: int, observation: int) -> "BeliefPoint":
        """The belief after a step; its visible state is `ENDED` if that was the last."""
        outcomes = self.process.outcomes(self.visible, action)
        fits = outcomes.observation == observation
        log_joint = np.full(len(self.log_probs), -np.inf)
        paths = self.log_probs[outcomes.hidden[fits]] + log(outcomes.probability[fits])
        np.logaddexp.at(log_joint, outcomes.next_hidden[fits], paths)
        log_probs, log_evidence = update(log_joint, 0.0)
        if log_evidence == -np.inf:
            seen, taken = self.process.observations[observation], self.process.actions[action]
            raise ImpossibleObservationError(
                f"{seen!r} after the action {taken!r} is impossible, given the earlier steps."
            )
        visible = int(self.process.next_visible[self.visible, action, observation])
        return BeliefPoint(self.process, visible, log_probs, int(observation), max(0.0, -float(log_evidence)))

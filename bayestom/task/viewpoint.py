"""A task as a planning agent sees it: how observations become beliefs."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bayestom import planning
from bayestom.core.errors import BayestomError, ImpossibleObservationError
from bayestom.inference.data import MISSING
from bayestom.inference.filters import systematic_resample
from bayestom.inference.posterior import log, update
from bayestom.planning.process import ENDED, BeliefPoint, EpisodeOverError, Process
from bayestom.task.logs.log import Log
from bayestom.task.simulators.base import State

AnyBelief = Any  # a `BeliefPoint`, or the `Belief` of a `Problem`: planners take both
Percept = Any  # what an agent takes from an observation


class Viewpoint(ABC):
    """What an agent assumes. Agents with one viewpoint share what has been solved for it.

    Attributes:
        name, objective: What the agent expects to meet, and what it maximises.
        deterministic: Whether nothing is left to chance but the first hidden state, so that exact search can
            finish.
        scale: The size of a notable reward, by which rounding errors are judged.
        solved: The planners that have been built for it.
    """

    name: str
    objective: str = "reward"
    deterministic: bool = False
    solved: dict[Any, Any]

    @property
    def scale(self) -> float:
        return 1.0

    @property
    def scores_beliefs(self) -> bool:
        """Whether `hypotheses` are those that the simulator scores."""
        return True

    @abstractmethod
    def starts(self) -> list[tuple[AnyBelief, float]]:
        """Each belief in which an episode can start, with its probability."""

    @abstractmethod
    def read(self, observation: np.ndarray) -> Percept:
        """Check an observation, and take from it what the belief depends on."""

    @abstractmethod
    def logged(self, log: Log, row: int) -> list[Percept]:
        """What may have been perceived after a row of a log; several things if a cell is missing."""

    @abstractmethod
    def first(self, percept: Percept, *, particles: int | None = None, seed: int = 0) -> AnyBelief:
        """The belief at an episode's start."""

    @abstractmethod
    def after(self, belief: AnyBelief, action: int, percept: Percept, *, learn: bool = True) -> AnyBelief:
        """The belief after a step. Without `learn`, only the visible state moves."""

    @abstractmethod
    def told(self, belief: AnyBelief | None, action: int, percept: Percept, truth: State) -> AnyBelief:
        """The belief of one who is told the simulator's state. `belief` is None at an episode's start."""

    @abstractmethod
    def reward(self, belief: AnyBelief, action: int, percept: Percept) -> tuple[float, float]:
        """How likely the partner's move in this percept is, and what the step then pays on average."""

    @abstractmethod
    def visible(self, belief: AnyBelief) -> Any:
        """Equal for two beliefs that differ only about the hidden state."""

    @abstractmethod
    def mixed(self, beliefs: list[AnyBelief], weights: np.ndarray) -> AnyBelief:
        """The mixture of beliefs with one visible state."""

    @abstractmethod
    def hypotheses(self, belief: AnyBelief) -> np.ndarray:
        """The probabilities of the values of the scored variable."""

    @abstractmethod
    def with_hypotheses(self, belief: AnyBelief, probs: np.ndarray) -> AnyBelief:
        """A whole belief with those probabilities, which keeps P(the rest | the scored variable)."""

    @abstractmethod
    def surprise(self, belief: AnyBelief) -> float:
        """-log P(the last observation | the earlier ones), in nats."""

    @abstractmethod
    def best_sequence(self, seed: int) -> list[int]:
        """The best fixed sequence of actions that we can find."""

    def details(self, belief: AnyBelief) -> dict[str, Any]:
        """Whatever else an agent's reply says of its belief."""
        return {}

    def thinned(self, belief: AnyBelief, particles: int, seed: int) -> AnyBelief:
        """The belief as so many particles hold it, unless `first` has seen to that."""
        return belief

    def after_with_particles(
        self, belief: AnyBelief, action: int, percept: Percept, particles: int, seed: int
    ) -> AnyBelief:
        """A particle filter's step, from a belief that `first` made with particles."""
        return self.after(belief, action, percept)

    def search_settings(self, compiled: bool) -> dict[str, Any]:
        """What the compiled POMCP, or pomdp-py's, is given by default."""
        return {"simulations": 2000 if compiled else 300}

    @property
    def last_resort(self) -> int:
        """The action to take if an episode goes on that the agent holds to be over."""
        return 0


@dataclass(eq=False)
class ProcessViewpoint(Viewpoint):
    """The exact belief in a task's own process. A percept is the index of the process's observation.

    Attributes:
        hypothesis: For each hidden state, the scored variable's index; None if no variable is scored.
        read_observation: From the observation vector, that index.
        read_hidden: From the simulator's state, a mask of the true hidden state.
        static: Whether the scored variable never changes.
    """

    name: str
    process: Process
    hypothesis: np.ndarray | None
    num_inputs: int
    read_observation: Callable[[np.ndarray], int]
    read_hidden: Callable[[State], np.ndarray]
    static: bool = False
    solved: dict[Any, Any] = field(default_factory=dict)

    @property
    def scale(self) -> float:
        return float(np.abs(self.process.rewards).max()) or 1.0

    @property
    def scores_beliefs(self) -> bool:
        return self.hypothesis is not None

    def starts(self) -> list[tuple[BeliefPoint, float]]:
        return [(BeliefPoint.start(self.process), 1.0)]

    def read(self, observation: np.ndarray) -> int:
        numbers = np.asarray(observation, dtype=float).ravel()
        if len(numbers) != self.num_inputs or not np.isfinite(numbers).all():
            raise BayestomError(f"an observation is {self.num_inputs} finite numbers, not {observation!r}.")
        return self.read_observation(numbers)

    def logged(self, log: Log, row: int) -> list[int]:
        sizes = [len(log.variables[name]) for name in log.observed]
        values = [column[row] for column in log.observed.values()]
        options = [
            range(size) if value == MISSING else [value] for size, value in zip(sizes, values, strict=True)
        ]
        return [int(np.ravel_multi_index(cell, sizes)) for cell in itertools.product(*options)]

    def first(self, percept: int, *, particles: int | None = None, seed: int = 0) -> BeliefPoint:
        return BeliefPoint.start(self.process)

    def after(self, belief: BeliefPoint, action: int, percept: int, *, learn: bool = True) -> BeliefPoint:
        if learn:
            return belief.after(action, percept)
        visible = int(self.process.next_visible[belief.visible, action, percept])
        if visible == ENDED:
            raise EpisodeOverError("this step ends the episode.")
        return BeliefPoint(self.process, visible, log(self.process.start), percept)

    def told(self, belief: BeliefPoint | None, action: int, percept: int, truth: State) -> BeliefPoint:
        moved = self.first(percept) if belief is None else self.after(belief, action, percept, learn=False)
        return replace(moved, log_probs=log(self.read_hidden(truth)))

    def reward(self, belief: BeliefPoint, action: int, percept: int) -> tuple[float, float]:
        outcomes = self.process.outcomes(belief.visible, action)
        weights = belief.probs[outcomes.hidden] * outcomes.probability * (outcomes.observation == percept)
        rewards = self.process.rewards[self.process.payoff[belief.visible, action, percept], outcomes.hidden]
        return weights.sum(), weights @ rewards / (weights.sum() or 1.0)

    def visible(self, belief: BeliefPoint) -> int:
        return belief.visible

    def mixed(self, beliefs: list[BeliefPoint], weights: np.ndarray) -> BeliefPoint:
        return replace(beliefs[0], log_probs=log(weights @ np.array([belief.probs for belief in beliefs])))

    def hypotheses(self, belief: BeliefPoint) -> np.ndarray:
        return np.zeros(0) if self.hypothesis is None else np.bincount(self.hypothesis, belief.probs)

    def with_hypotheses(self, belief: BeliefPoint, probs: np.ndarray) -> BeliefPoint:
        """Where the belief has ruled a hypothesis out, the rest follows the start, or else is uniform."""
        if self.hypothesis is None:
            return belief
        member = log(np.arange(len(probs))[:, None] == self.hypothesis)
        log_rest = update(member, 0.0)[0]
        for source in (log(self.process.start), belief.log_probs):
            given, log_mass = update(member, source)
            log_rest = np.where(log_mass[:, None] > -np.inf, given, log_rest)
        return replace(belief, log_probs=log(probs)[self.hypothesis] + log_rest.max(axis=0))

    def surprise(self, belief: BeliefPoint) -> float:
        return belief.surprise

    def best_sequence(self, seed: int) -> list[int]:
        return planning.blind(BeliefPoint.start(self.process))[0]

    def thinned(self, belief: BeliefPoint, particles: int, seed: int) -> BeliefPoint:
        """The belief as a systematic sample of so many hidden states holds it."""
        drawn = systematic_resample(belief.probs, particles, np.random.default_rng(seed))
        return replace(belief, log_probs=log(np.bincount(drawn, minlength=len(belief.probs)) / particles))

    def after_with_particles(
        self, belief: BeliefPoint, action: int, percept: int, particles: int, seed: int
    ) -> BeliefPoint:
        """Static hypotheses keep their weights. If no particle fits, the filter starts from anywhere."""
        try:
            after = belief.after(action, percept)
        except ImpossibleObservationError:
            after = replace(belief, log_probs=update(np.zeros(len(belief.probs)), 0.0)[0]).after(
                action, percept
            )
        drawn = self.thinned(after, particles, seed)
        return self.with_hypotheses(drawn, self.hypotheses(after)) if self.static else drawn

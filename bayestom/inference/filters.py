"""Streaming filters: exact and particle, behind one interface.

    belief = ExactFilter(tables)               # or ParticleFilter(tables, num_particles=1000)
    posterior = belief.observe("left", action="listen")

Usually the inputs are known, and a step is one matrix for each static state. When they are not (a
partner's position after a misread move), the filter also keeps a *branch* for each possibility, and
a step is a set of `Edges` from the old branches to the new.
"""

import copy
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from bayestom.core.errors import BayestomError, ImpossibleObservationError, check_count, check_probability
from bayestom.inference.posterior import Posterior, log, update
from bayestom.inference.tables import Tables

MAX_PARTICLES = 1_000_000


class ParticleWarning(UserWarning):
    """Particles stand in for an exact filter, or have become too few to be trusted."""


class Edges(NamedTuple):
    """One step. Edge `e` takes branch `source[e]` to `target[e]` with `matrices[e, static, now, next]`."""

    source: np.ndarray
    target: np.ndarray
    matrices: np.ndarray


_ONE_BRANCH = np.zeros(1, dtype=int)


class Filter(ABC):
    """What both filters share. An update that fails leaves the belief as it was.

    Attributes:
        steps: How many steps have been taken in.
        log_evidence: log P(observations so far | inputs).
        surprise: -log P(last observation | the earlier ones), in nats.
    """

    def __init__(self, tables: Tables, lapse: float, prior: Posterior | None) -> None:
        self.tables, self.lapse = tables, check_probability("lapse", lapse)
        self.steps, self.log_evidence, self.surprise = 0, 0.0, 0.0
        if prior is not None and list(prior.variables.items()) != list(tables.hidden.items()):
            raise BayestomError(
                f"the prior must be over the model's hidden variables, {list(tables.hidden)}."
            )
        self._start((tables.prior if prior is None else prior).log_probs.reshape(tables.initial.shape))

    @abstractmethod
    def _start(self, log_prior: np.ndarray) -> None: ...

    @abstractmethod
    def _advance(self, edges: Edges) -> float:
        """Take a step in and return its log evidence; change nothing if that is -inf."""

    @property
    @abstractmethod
    def joint(self) -> np.ndarray:
        """The belief as probabilities `[branch, static, changing]`."""

    @property
    def posterior(self) -> Posterior:
        """P(hidden state now | everything so far)."""
        return self.tables.posterior(log(self.joint.sum(axis=0)), self.log_evidence)

    def observe(self, observation: Any, /, **inputs: Any) -> Posterior:
        """Take one step, with everything by label. `None` is a missing observation."""
        situation, index = self.tables.situation_of(inputs), self.tables.observation_of(observation)
        matrices = self.tables.matrices(np.array([situation]), np.array([index]), self.lapse)
        what = f"{next(iter(self.tables.observed))} = {observation!r}"
        self.advance(Edges(_ONE_BRANCH, _ONE_BRANCH, matrices[:, self.tables.kind]), what)
        return self.posterior

    def weigh(self, log_likelihood: ArrayLike) -> Posterior:
        """Take in outside evidence about the present state, with an axis for each hidden variable."""
        flat = Posterior(self.tables.hidden, np.zeros(self.tables.shape)).update(log_likelihood)
        matrix = flat.probs.reshape(*self.tables.initial.shape, 1) * np.eye(self.tables.initial.shape[1])
        branches = np.arange(len(self.joint))
        self.advance(
            Edges(branches, branches, np.broadcast_to(matrix, (len(branches), *matrix.shape))), "the evidence"
        )
        self.steps -= 1
        self.log_evidence += flat.log_evidence
        self.surprise -= flat.log_evidence
        return self.posterior

    def advance(self, edges: Edges, what: str) -> None:
        """Take one step given as edges. `what` names the observation if it is impossible."""
        log_evidence = self._advance(edges) if len(edges.source) else -np.inf
        if log_evidence == -np.inf:
            raise ImpossibleObservationError(f"step {self.steps}: {what} {self._advice}")
        self.steps += 1
        self.log_evidence += log_evidence
        self.surprise = max(0.0, -log_evidence)

    _advice = "is impossible under the model, given the earlier steps. Allow for it with a lapse rate."

    def copy(self) -> Self:
        """An independent filter in the same state."""
        return copy.copy(self)


class ExactFilter(Filter):
    """The exact posterior. Static states are weighed in log space, so none is ever lost to underflow.

    Args:
        tables: The model.
        lapse: The probability that an observation is uniform noise.
        prior: Replaces the model's own first state.
    """

    def __init__(self, tables: Tables, *, lapse: float = 0.0, prior: Posterior | None = None) -> None:
        super().__init__(tables, lapse, prior)

    def _start(self, log_prior: np.ndarray) -> None:
        log_given_static, self._log_static = update(log_prior, 0.0)
        self._given_static = np.exp(log_given_static)[None]

    def _advance(self, edges: Edges) -> float:
        moved = np.zeros((edges.target.max() + 1, *self._given_static.shape[1:]))
        np.add.at(
            moved, edges.target, np.einsum("esi,esij->esj", self._given_static[edges.source], edges.matrices)
        )
        likelihood = moved.sum(axis=(0, 2))
        log_static, log_evidence = update(self._log_static, log(likelihood))
        if log_evidence > -np.inf:
            self._log_static = log_static
            self._given_static = moved / np.where(likelihood > 0, likelihood, 1.0)[:, None]
        return float(log_evidence)

    @property
    def joint(self) -> np.ndarray:
        return self._given_static * np.exp(self._log_static)[:, None]

    @property
    def posterior(self) -> Posterior:
        log_probs = self._log_static[:, None] + log(self._given_static.sum(axis=0))
        return self.tables.posterior(log_probs, self.log_evidence)


def systematic_resample(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` indices, each drawn within one of `count * weight` times. A zero weight is never drawn."""
    cumulative = np.cumsum(weights)
    points = (rng.random() + np.arange(count)) / count * cumulative[-1]
    return np.minimum(np.searchsorted(cumulative, points, side="right"), np.flatnonzero(weights)[-1])


def effective_size(log_weights: np.ndarray) -> float:
    """The effective sample size of normalised log weights."""
    return float(1 / np.exp(2 * log_weights).sum())


class ParticleFilter(Filter):
    """A particle posterior, with the locally optimal proposal and systematic resampling.

    Args:
        tables, lapse, prior: As for `ExactFilter`.
        num_particles: The error falls as its inverse square root.
        resample_below: Resample when the effective sample size falls below this share of the particles.
        seed: Fixes the draws.

    Attributes:
        ess: The effective sample size after the last step, before any resampling.
    """

    _advice = "is impossible for every particle. Use more particles, or a lapse rate."

    def __init__(
        self,
        tables: Tables,
        *,
        num_particles: int = 1000,
        lapse: float = 0.0,
        prior: Posterior | None = None,
        resample_below: float = 0.5,
        seed: int = 0,
    ) -> None:
        self.num_particles = check_count("the number of particles", num_particles, most=MAX_PARTICLES)
        self.resample_below = check_probability("resample_below", resample_below)
        self.ess = float(num_particles)
        self._rng = np.random.default_rng(check_count("seed", seed, least=0))
        super().__init__(tables, lapse, prior)

    def _start(self, log_prior: np.ndarray) -> None:
        cells = systematic_resample(np.exp(log_prior).ravel(), self.num_particles, self._rng)
        self._states = np.stack([np.zeros_like(cells), *np.unravel_index(cells, log_prior.shape)])
        self._log_weights = np.full(self.num_particles, -np.log(self.num_particles))
        self._branches = 1

    def _advance(self, edges: Edges) -> float:
        branch, static, now = self._states
        options = edges.matrices[:, static, now] * (edges.source[:, None] == branch)[:, :, None]
        cumulative = options.transpose(1, 0, 2).reshape(self.num_particles, -1).cumsum(axis=1)
        log_weights, log_evidence = update(self._log_weights, log(cumulative[:, -1]))
        if log_evidence == -np.inf:
            return -np.inf
        self.ess = effective_size(log_weights)
        if self.ess < self.resample_below * self.num_particles:
            kept = systematic_resample(np.exp(log_weights), self.num_particles, self._rng)
            static, cumulative = static[kept], cumulative[kept]
            log_weights = np.full(self.num_particles, -np.log(self.num_particles))
        points = self._rng.random(self.num_particles) * cumulative[:, -1]
        edge, following = np.divmod((cumulative > points[:, None]).argmax(axis=1), options.shape[2])
        self._states = np.stack([edges.target[edge], static, following])
        self._log_weights, self._branches = log_weights, int(edges.target.max()) + 1
        return float(log_evidence)

    @property
    def joint(self) -> np.ndarray:
        joint = np.zeros((self._branches, *self.tables.initial.shape))
        np.add.at(joint, tuple(self._states), np.exp(self._log_weights))
        return joint

    def copy(self) -> Self:
        twin = super().copy()
        twin._rng = copy.deepcopy(self._rng)
        return twin

"""Streaming filters: exact and particle, behind one interface. Each holds a belief that `recursion` steps.

belief = ExactFilter(tables)               # or ParticleFilter(tables, num_particles=1000)
posterior = belief.observe("left", action="listen")
"""

import copy
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bayestom.core.errors import BayestomError, ImpossibleObservationError, check_count, check_probability
from bayestom.inference import recursion
from bayestom.inference.posterior import Posterior, as_evidence, log, log_sum
from bayestom.inference.recursion import Edges, Step, effective_size, systematic_resample
from bayestom.inference.tables import Tables

__all__ = ["Edges", "ExactFilter", "Filter", "ParticleFilter", "effective_size", "systematic_resample"]

MAX_PARTICLES = 1_000_000
_ASTRAY = 0.25  # an error in one probability that sampling noise seldom explains
_ONE_BRANCH = np.zeros(1, dtype=int)


class ParticleWarning(UserWarning):
    """Particles stand in for an exact filter, or cannot be trusted."""


class Filter(ABC):
    """What both filters share. An update that fails leaves the belief as it was.

    Attributes:
        steps: How many steps have been taken in.
        log_evidence: log P(observations so far | inputs).
        surprise: -log P(last observation | the earlier ones), in nats.
    """

    _advice = "is impossible under the model, given the earlier steps. Allow for it with a lapse rate."

    def __init__(self, tables: Tables, lapse: float, prior: Posterior | None) -> None:
        self.tables, self.lapse = tables, check_probability("lapse", lapse)
        self.steps, self.log_evidence, self.surprise = 0, 0.0, 0.0
        if prior is not None and list(prior.variables.items()) != list(tables.hidden.items()):
            raise BayestomError(
                f"the prior must be over the model's hidden variables, {list(tables.hidden)}."
            )
        self._exact = (tables.prior if prior is None else prior).log_probs.reshape(1, *tables.initial.shape)

    @abstractmethod
    def _advance(self, edges: Edges, what: str) -> None: ...

    @abstractmethod
    def _condition(self, log_likelihood: np.ndarray) -> None: ...

    @property
    @abstractmethod
    def _log_joint(self) -> np.ndarray: ...

    @property
    def joint(self) -> np.ndarray:
        """The belief as probabilities `[branch, static, changing]`."""
        return np.exp(self._log_joint)

    @property
    def posterior(self) -> Posterior:
        """P(hidden state now | everything so far)."""
        return self.tables.posterior(log_sum(self._log_joint, axis=0), self.log_evidence)

    def observe(self, observation: Any, /, **inputs: Any) -> Posterior:
        """Take one step, with everything by label, and a tuple if several variables are observed.

        `None` or NaN is a missing value.
        """
        tables = self.tables
        matrix = tables.matrix(tables.input_indices(inputs), tables.observed_indices(observation), self.lapse)
        what = f"{', '.join(tables.observed)} = {observation!r}"
        self.advance(Edges(_ONE_BRANCH, _ONE_BRANCH, matrix[None, tables.kind]), what)
        return self.posterior

    def weigh(self, log_likelihood: ArrayLike) -> Posterior:
        """Take in outside evidence about the present state, with an axis for each hidden variable."""
        self._condition(as_evidence(log_likelihood, self.tables.shape).reshape(self.tables.initial.shape))
        return self.posterior

    def advance(self, edges: Edges, what: str) -> None:
        """Take one step given as edges. `what` names the observation if it is impossible."""
        if not len(edges.source):
            raise self._impossible(what)
        self._advance(edges, what)
        self.steps, self.surprise = self.steps + 1, max(0.0, self.surprise)

    def _accept(self, step: Step, what: str) -> Any:
        """Count a step's evidence and return its belief, unless it is impossible."""
        if step.log_evidence == -np.inf:
            raise self._impossible(what)
        self.log_evidence, self.surprise = self.log_evidence + step.log_evidence, -step.log_evidence
        return step.belief

    def _impossible(self, what: str) -> ImpossibleObservationError:
        return ImpossibleObservationError(f"step {self.steps}: {what} {self._advice}")

    def copy(self) -> Self:
        """An independent filter in the same state."""
        return copy.copy(self)


class ExactFilter(Filter):
    """The exact posterior. It is held in log space, so no state is ever lost to underflow.

    Args:
        tables: The model.
        lapse: The probability that an observation is uniform noise.
        prior: Replaces the model's own first state.
    """

    def __init__(self, tables: Tables, *, lapse: float = 0.0, prior: Posterior | None = None) -> None:
        super().__init__(tables, lapse, prior)

    def _advance(self, edges: Edges, what: str) -> None:
        self._exact = self._accept(recursion.advance(self._exact, edges), what)

    def _condition(self, log_likelihood: np.ndarray) -> None:
        self._exact = self._accept(recursion.condition(self._exact, log_likelihood), "the evidence")

    @property
    def _log_joint(self) -> np.ndarray:
        return self._exact


class ParticleFilter(Filter):
    """A particle posterior. Each static state keeps its own particles, so that none is lost.

    Particles can still lose a changing state that the evidence later favours, and their weights do not show
    it. So the filter also follows the exact posterior, and warns once if it strays far from it.

    Args:
        tables, lapse, prior: As for `ExactFilter`.
        num_particles: The error falls as its inverse square root. Each static state gets at least one.
        resample_below: Resample a static state when its effective sample size falls below this share.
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
        super().__init__(tables, lapse, prior)
        self.num_particles = check_count("the number of particles", num_particles, most=MAX_PARTICLES)
        self.resample_below = check_probability("resample_below", resample_below)
        self._rng, self._warned = np.random.default_rng(check_count("seed", seed, least=0)), False
        self._particles = recursion.draw_particles(self._exact[0], self.num_particles, self._rng)
        self.ess = effective_size(self._particles.log_weights)

    def _advance(self, edges: Edges, what: str) -> None:
        step = recursion.advance_particles(self._particles, edges, self.resample_below, self._rng)
        self._keep(step, recursion.advance(self._exact, edges), what)

    def _condition(self, log_likelihood: np.ndarray) -> None:
        each = log_likelihood[self._particles.static, self._particles.changing]
        exact = recursion.condition(self._exact, log_likelihood)
        self._keep(recursion.condition_particles(self._particles, each), exact, "the evidence")

    def _keep(self, step: Step, exact: Step, what: str) -> None:
        self._particles, self.ess, self._exact = self._accept(step, what), step.ess, exact.belief
        if not self._warned:
            error = (self.joint - np.exp(self._exact)).sum(axis=0).reshape(self.tables.shape)
            by_variable = {
                name: np.moveaxis(error, axis, 0).reshape(error.shape[axis], -1).sum(axis=1)
                for axis, name in enumerate(self.tables.hidden)
            }
            self._warned = warn_if_astray(by_variable)

    @property
    def _log_joint(self) -> np.ndarray:
        branch, static, changing, log_weights = self._particles
        top = np.maximum(log_weights.max(axis=1, keepdims=True), np.finfo(float).min)
        within, log_scale = np.zeros(self._exact.shape), np.zeros((self._exact.shape[1], 1))
        np.add.at(within, (branch, static, changing), np.exp(log_weights - top))
        log_scale[static[:, 0]] = top
        return log(within) + log_scale

    def copy(self) -> Self:
        twin = super().copy()
        twin._rng = copy.deepcopy(self._rng)
        return twin


def warn_if_astray(errors: Mapping[str, np.ndarray]) -> bool:
    """Warn if, for some variable, a probability from particles less the exact one is large."""
    for name, error in errors.items():
        if (np.abs(error) > _ASTRAY).any():
            warnings.warn(
                f"the particles cannot be trusted: a probability of {name!r} is over {_ASTRAY} from the "
                "exact one. Use more particles, or the exact filter.",
                ParticleWarning,
                stacklevel=2,
            )
            return True
    return False

"""What an agent knows in a problem. The belief lives here, outside every planner."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayestom.core.errors import check_choice
from bayestom.inference.filters import Edges, ExactFilter, Filter, ParticleFilter, systematic_resample
from bayestom.inference.posterior import Posterior
from bayestom.planning.problem import Problem
from bayestom.planning.process import ENDED, NOTHING_YET, EpisodeOverError


@dataclass(frozen=True, eq=False)
class Belief:
    """A filter over the hidden state, with the place and the ledger of each of its branches.

    There is one branch unless outcomes can be misread. A belief is never changed: `after` makes the next.
    `reading` is the index of the last reading, or -1 before the first step, and `prior` is what the
    episode began with, if not the model's own.
    """

    problem: Problem
    filter: Filter
    places: np.ndarray
    ledgers: np.ndarray
    reading: int = NOTHING_YET
    prior: Posterior | None = None

    @classmethod
    def start(
        cls, problem: Problem, prior: Posterior | None = None, *, particles: int | None = None, seed: int = 0
    ) -> "Belief":
        """The belief before the first step: exact, or with this many particles."""
        tracker = (
            ExactFilter(problem.tables, prior=prior)
            if particles is None
            else ParticleFilter(problem.tables, prior=prior, num_particles=particles, seed=seed)
        )
        return cls(problem, tracker, np.array([problem.start_place]), np.array([0]), prior=prior)

    @property
    def posterior(self) -> Posterior:
        return self.filter.posterior

    def with_posterior(self, posterior: Posterior) -> "Belief":
        """The same visible state (the likeliest, if there are several) with another posterior."""
        branch = [int(self.filter.joint.sum(axis=(1, 2)).argmax())]
        tracker = ExactFilter(self.problem.tables, prior=posterior)
        return replace(self, filter=tracker, places=self.places[branch], ledgers=self.ledgers[branch])

    def observe(self, action: Any, observation: Any) -> "Belief":
        """The belief after a step of a problem without cues, by label."""
        outcome = check_choice("observation", observation, self.problem.tables.observations)
        return self.after(check_choice("action", action, self.problem.actions), outcome)

    def after(self, action: int, reading: int, cue: int = 0, *, learn: bool = True) -> "Belief":
        """The belief after a step, by index, given that the episode goes on.

        Without `learn`, the reading is taken at face value and only the visible state moves.
        """
        problem, tables = self.problem, self.problem.tables
        possible = np.flatnonzero(problem.sensor[:, reading]) if learn else np.array([reading])
        events = problem.event[self.places[:, None], action, possible]
        following = problem.next_ledger[self.ledgers[:, None], action, events, cue]
        source, column = np.nonzero(following != ENDED)
        if not len(source):
            raise EpisodeOverError("this step ends the episode.")
        place, ledger, outcome = self.places[source], self.ledgers[source], possible[column]
        states = problem.next_place[place, action, outcome].astype(np.int64) * len(problem.cue)
        states, target = np.unique(states + following[source, column], return_inverse=True)
        places, ledgers = np.divmod(states, len(problem.cue))
        if not learn:
            return replace(self, places=places, ledgers=ledgers, reading=int(reading))

        situation = (
            problem.place_situation[place]
            + problem.ledger_situation[ledger]
            + problem.action_situation[action]
        )
        cued = np.where(problem.cue[ledger][:, problem.role] == cue, 1.0, problem.lapse)
        weights = problem.sensor[outcome, reading][:, None, None] * cued
        matrices = tables.matrices(situation, outcome, problem.lapse)[:, tables.kind] * weights[..., None]
        tracker = self.filter.copy()
        seen = f"{next(iter(tables.observed))} = {tables.observations[reading]!r}"
        tracker.advance(Edges(source, target, matrices), seen)
        return Belief(problem, tracker, places, ledgers, int(reading), self.prior)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """States drawn systematically and shuffled, as rows of place, ledger, static and changing state."""
        joint = self.filter.joint
        branch, static, changing = np.nonzero(joint)
        states = np.stack([self.places[branch], self.ledgers[branch], static, changing], axis=1)
        return states.take(shuffled_draws(joint[joint > 0], count, rng), axis=0)


def shuffled_draws(probs: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Indices drawn systematically, in random order."""
    return rng.permutation(systematic_resample(probs, count, rng))

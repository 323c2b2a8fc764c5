"""What each step of an agent's episodes cost, by the values of an observer who knows the task.

The observer follows the agent's own actions and observations, so its posterior is the one that the agent
could have had. With Q the score still to come after an action, under that posterior:

    inference = Q(best) - Q(implied)      implied: the best action under the agent's belief
    control   = Q(implied) - Q(taken)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bayestom import planning
from bayestom.core.machine import run_threads
from bayestom.core.progress import progress
from bayestom.planning.action_values import action_value
from bayestom.task.episodes import Episodes
from bayestom.task.viewpoint import AnyBelief, Viewpoint

# Beliefs, or values in a task's scale, that are this close differ only by rounding or a tiny lapse rate.
SAME = 1e-7
_REHEARSING = 8.0  # the solver's effort on all the episodes that an observer judges


@dataclass(frozen=True, eq=False)
class Losses:
    """The verdict on every step, as arrays `[episode, step]`. Past the end, a loss is 0 and an action -1.

    Attributes:
        best: The action with the highest value; the one taken, if that is as good as any.
        implied: The same under the agent's belief, or -1 if it gives none.
        regret: Q(best) - Q(taken), discounted to the episode's start.
        inference, control: The two parts of the regret, or None if the agent gives no belief.
        posterior: The exact posterior over the task's hypotheses before each action, on a third axis.
        belief: The agent's, with a missing one filled by the last that it gave; or None.
    """

    best: np.ndarray
    implied: np.ndarray
    regret: np.ndarray
    inference: np.ndarray | None
    control: np.ndarray | None
    posterior: np.ndarray
    belief: np.ndarray | None


class _Verdict(NamedTuple):
    best: int
    implied: int
    inference: float
    control: float


def without_noise(values: np.ndarray, scale: float, digits: int) -> np.ndarray:
    """Values with their rounding errors taken off, so that nothing shows as -0.000."""
    return (values / scale).round(digits) * scale + 0.0


class Observer:
    """Judges episodes.

    Args:
        viewpoint: The task as it really is.
        planner: Gives each action's value. A POMCP's estimates can stand in for them.
        told: Whether the agent was told the hidden state, so that the observer must know it too.
    """

    def __init__(self, viewpoint: Viewpoint, planner: Any, *, told: bool = False, seed: int = 0) -> None:
        self.viewpoint, self.planner, self.told, self.seed = viewpoint, planner, told, seed
        self._estimates = isinstance(planner, planning.FastPOMCP)
        self._same_value = SAME * viewpoint.scale
        self._effort_left = 0.0
        if isinstance(planner, planning.Solution):
            self.planner, self._effort_left = planner.copy(), _REHEARSING

    def rehearse(self, beliefs: list[AnyBelief]) -> None:
        """Prepare for an episode's beliefs. Off its own path, the solver's values are at first too low."""
        if self._effort_left > 0:
            self._effort_left -= self.planner.rehearse(beliefs, effort=self._effort_left)

    def _beliefs(self, played: Episodes, episode: int) -> Iterator[AnyBelief]:
        """The observer's belief before each action."""
        viewpoint, belief = self.viewpoint, None
        observations = played.simulator.observe(played.states_at(episode))
        for t in range(played.lengths[episode]):
            percept, action = viewpoint.read(observations[t]), played.actions[episode, t - 1]
            if self.told:
                belief = viewpoint.told(belief, action, percept, played.states_at((episode, t)))
            else:
                belief = viewpoint.after(belief, action, percept) if t else viewpoint.first(percept)
            yield belief

    def _choice(self, belief: AnyBelief, taken: int, seed: int) -> tuple[int, np.ndarray]:
        """A tie goes to the action taken, so that an agent is not blamed for how it breaks ties."""
        action, values = self.planner.plan(belief, seed=seed)
        return taken if values[taken] >= values[action] - self._same_value else action, values

    def verdict(self, belief: AnyBelief, held: AnyBelief | None, taken: int, seed: int) -> _Verdict:
        """`held` is the agent's completed belief, if that differs from the observer's."""
        best, values = self._choice(belief, taken, seed)
        implied = best if held is None else self._choice(held, taken, seed)[0]
        if best == implied == taken:
            return _Verdict(best, implied, 0.0, 0.0)
        if self._estimates:  # fresh draws: those that chose an action would flatter it
            for action in {best, implied, taken}:
                values[action] = action_value(self.planner, belief, action, seed=seed + 1)
        return _Verdict(best, implied, values[best] - values[implied], values[implied] - values[taken])

    def _episode(self, played: Episodes, episode: int, split: bool) -> tuple[np.ndarray, ...]:
        """Each step's verdict, exact posterior and agent's belief."""
        verdicts, posteriors, stated = [], [], list[np.ndarray]()
        beliefs = list(self._beliefs(played, episode))
        self.rehearse(beliefs)
        for t, belief in enumerate(beliefs):
            posteriors.append(self.viewpoint.hypotheses(belief))
            gives_one = split and not np.isnan(played.beliefs[episode, t, 0])
            stated.append(played.beliefs[episode, t] if gives_one else (stated or posteriors)[-1])
            differs = split and abs(stated[-1] - posteriors[-1]).max() > SAME
            held = self.viewpoint.with_hypotheses(belief, stated[-1]) if differs else None
            seed = int(np.random.SeedSequence([self.seed, episode, t]).generate_state(1)[0])
            verdicts.append(self.verdict(belief, held, int(played.actions[episode, t]), seed))
        return np.array(verdicts), np.array(posteriors), np.array(stated)

    def judge(self, played: Episodes) -> Losses:
        """The losses of every step. They are split if the agent gives a belief that the task can score."""
        viewpoint, shape = self.viewpoint, played.actions.shape
        split = viewpoint.scores_beliefs and not np.isnan(played.beliefs).all()
        verdicts = np.tile([-1.0, -1.0, 0.0, 0.0], (*shape, 1))
        hypotheses = len(viewpoint.hypotheses(next(self._beliefs(played, 0))))
        posterior, belief = np.full((2, *shape, hypotheses), np.nan)
        with progress("valuing steps", len(played)) as advance:

            def fill(episode: int) -> None:
                parts = self._episode(played, episode, split)
                for whole, part in zip((verdicts, posterior, belief), parts, strict=True):
                    whole[episode, : len(part)] = part
                advance(1)

            run_threads(fill, range(len(played)), None if self._estimates else 1)
        best, implied = verdicts[..., 0].astype(int), verdicts[..., 1].astype(int)
        weights = played.simulator.discount ** np.arange(shape[1])
        inference, control = (
            without_noise(verdicts[..., part] * weights, viewpoint.scale, 13) for part in (2, 3)
        )
        if not split:
            return Losses(best, np.full(shape, -1), control, None, None, posterior, None)
        return Losses(best, implied, inference + control, inference, control, posterior, belief)

"""What each step of an agent's episodes cost, by the values of an observer who knows the suite.

The observer follows the agent's own actions and readings, so its posterior is the one that the agent
could have had. With Q the ControlScore still to come after an action, under that posterior:

    inference = Q(best) - Q(implied)      implied: the best action under the agent's belief
    control   = Q(implied) - Q(taken)
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from bayestom.core.machine import run_threads
from bayestom.core.progress import progress
from bayestom.inference.filters import Edges
from bayestom.inference.posterior import Posterior, log
from bayestom.planning.belief import Belief
from bayestom.planning.exact import ExactPlanner
from bayestom.planning.fast import FastPOMCP
from bayestom.rightofway.lookahead import action_value
from bayestom.rightofway.metrics import Episodes
from bayestom.rightofway.rules.names import STYLES
from bayestom.rightofway.simulator import map_state
from bayestom.rightofway.task import Task

SAME = 1e-7  # beliefs or values this close differ only by rounding, or by an agent's tiny lapse rate
_NO_CONTEXT = -1  # no scenario has it, so its prior is the whole suite's


@dataclass(frozen=True, eq=False)
class Losses:
    """The verdict on every step, as arrays `[episode, step]`. Past an episode's end a loss is 0 and an action -1.

    Attributes:
        best: The action with the highest value; the one taken, if that is as good as any.
        implied: The same under the agent's belief, or -1 if it gives none.
        regret: Q(best) - Q(taken).
        inference, control: The two parts of the regret, or None if the agent gives no belief.
        posterior: The exact posterior over the suite's styles before each action, on a third axis.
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


def _styles(posterior: Posterior) -> np.ndarray:
    return np.array(list(posterior.marginal("style").values()))


def complete(styles: np.ndarray, exact: Belief, fallback: Posterior) -> Belief:
    """A whole belief with these style probabilities and the exact P(rest | style), or else the fallback's."""
    held = exact.with_posterior(exact.posterior.with_marginal("style", styles, fallback))
    if len(exact.places) == 1:
        return held
    # After misreadings the rest includes where the partner is, so spread each hidden state over those branches.
    joint, branches = exact.filter.joint, np.arange(len(exact.places))
    joint = np.where(joint.any(axis=0), joint, joint.sum(axis=(1, 2), keepdims=True))
    matrices = (joint / joint.sum(axis=0))[..., None] * np.eye(joint.shape[-1])
    held.filter.advance(Edges(np.zeros_like(branches), branches, matrices), "the position")
    return replace(exact, filter=held.filter)


class Observer:
    """Judges episodes.

    Args:
        task: The suite's own prior and partner, with no lapse, and ControlScore as the objective.
        planner: Exact, or a POMCP whose estimates stand in for the values.
        told: Whether the agent was told the hidden state, so that the observer must know it too.
    """

    def __init__(self, task: Task, planner: ExactPlanner | FastPOMCP, *, told: bool, seed: int) -> None:
        self.task, self.planner, self.told, self.seed = task, planner, told, seed
        self._fallback = cache(self._prior_of_the_rest)

    def _prior_of_the_rest(self, context: int) -> Posterior:
        """P(rest | style) in this context; for a style that the context never has, in the whole suite."""
        alike, fallback = np.ones(len(self.task.suite.styles)), self.task.tables.prior
        for code in (_NO_CONTEXT, context):
            fallback = self.task.prior(code).with_marginal("style", alike, fallback)
        return fallback

    def _beliefs(self, played: Episodes, episode: int, context: int) -> Iterator[Belief]:
        """The observer's belief before each action."""
        belief = self.task.start(context)
        for t in range(played.lengths[episode]):
            state = map_state(lambda field, t=t: field[episode, t], played.states)
            if self.told:
                known = np.zeros(self.task.tables.initial.shape)
                known[state.static, state.changing] = 1
                posterior = self.task.tables.posterior(log(known))
                belief = self.task.belief_at(context, state.x, state.y, state.clock, posterior)
            elif t:
                belief = belief.after(
                    played.actions[episode, t - 1], state.reading, int(state.clock.released)
                )
            yield belief

    def _choice(self, belief: Belief, taken: int, seed: int) -> tuple[int, np.ndarray]:
        """A tie goes to the action taken, so that an agent is not blamed for how it breaks ties."""
        action, values = self.planner.plan(belief, seed=seed)
        return taken if values[taken] >= values[action] - SAME else action, values

    def _verdict(self, belief: Belief, held: Belief | None, taken: int, seed: int) -> _Verdict:
        """`held` is the agent's completed belief, if that differs from the observer's."""
        best, values = self._choice(belief, taken, seed)
        implied = best if held is None else self._choice(held, taken, seed)[0]
        if best == implied == taken:
            return _Verdict(best, implied, 0.0, 0.0)
        if isinstance(self.planner, FastPOMCP):  # fresh draws: those that chose an action would flatter it
            for action in {best, implied, taken}:
                values[action] = action_value(self.planner, belief, action, seed=seed + 1)
        return _Verdict(best, implied, values[best] - values[implied], values[implied] - values[taken])

    def _episode(self, played: Episodes, episode: int, split: bool) -> tuple[np.ndarray, ...]:
        """Each step's verdict, exact style posterior and agent's belief."""
        context = int(played.simulator.contexts[played.states.scenario[episode, 0]])
        verdicts, posteriors, stated = [], [], []
        styles = _styles(self.task.prior(context))
        for t, belief in enumerate(self._beliefs(played, episode, context)):
            held = None
            posteriors.append(_styles(belief.posterior))
            if split and not np.isnan(played.beliefs[episode, t, 0]):
                styles = played.beliefs[episode, t]
            if split and abs(styles - posteriors[-1]).max() > SAME:
                held = complete(styles, belief, self._fallback(context))
            seed = int(np.random.SeedSequence([self.seed, episode, t]).generate_state(1)[0])
            verdicts.append(self._verdict(belief, held, int(played.actions[episode, t]), seed))
            stated.append(styles)
        return np.array(verdicts), np.array(posteriors), np.array(stated)

    def judge(self, played: Episodes) -> Losses:
        """The losses of every step. They are split if the agent gives a belief and the suite has the five styles."""
        styles, shape = self.task.suite.styles, played.actions.shape
        split = styles == STYLES and not np.isnan(played.beliefs).all()
        verdicts = np.tile([-1.0, -1.0, 0.0, 0.0], (*shape, 1))
        posterior, belief = (np.full((*shape, len(styles)), np.nan) for _ in range(2))
        with progress("valuing steps", len(played)) as advance:

            def fill(episode: int) -> None:
                parts = self._episode(played, episode, split)
                for whole, part in zip((verdicts, posterior, belief), parts, strict=True):
                    whole[episode, : len(part)] = part
                advance(1)

            run_threads(fill, range(len(played)), None if isinstance(self.planner, FastPOMCP) else 1)
        best, implied = verdicts[..., 0].astype(int), verdicts[..., 1].astype(int)
        inference, control = (verdicts[..., part].round(13) + 0.0 for part in (2, 3))
        if not split:
            return Losses(best, np.full(shape, -1), control, None, None, posterior, None)
        return Losses(best, implied, inference + control, inference, control, posterior, belief)

"""A reactive policy without a horizon, by gradient ascent on its exact return.

The best such policy may have to choose at random, to get out of states that look alike (Singh, Jaakkola and
Jordan 1994). An *arrival* is a node together with a hidden state.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, lgmres
from scipy.special import softmax

from bayestom.core.machine import check_stop
from bayestom.planning.frames import Frame, Point
from bayestom.planning.solver.chain import chain_of
from bayestom.planning.solver.sweeps import Table
from bayestom.planning.yardsticks.reactions import Reactions, key_of

_STEPS, _RESTARTS = 60, 8
_RESTART_ENTRIES = 20_000  # a chain gets fewer restarts as its probabilities come near this number


class _Standing(NamedTuple):
    """A policy's return, with each step's return and each arrival's discounted number of visits."""

    value: float
    returns: np.ndarray
    visits: np.ndarray


class _Landscape:
    """The return as a function of the actions' probabilities `[node, action]`."""

    def __init__(self, frame: Frame, start: Point) -> None:
        chain, size = chain_of(frame), frame.hidden
        run, state = chain.after_run.tocoo().coords
        later = (
            key_of(frame, state.astype(int) // size, chain.run_observation[run].astype(int)) * size
            + state % size
        )
        first = key_of(frame, start.visible, start.outcome) * size + np.arange(size)
        arrivals, number = np.unique(np.concatenate([first, later]), return_inverse=True)
        self.keys, self.node = np.unique(arrivals // size, return_inverse=True)
        self.visible = self.keys // (frame.outcomes + 1)
        self.reward = chain.reward.ravel()
        self.start = np.bincount(number[:size], start.probs, minlength=len(arrivals))
        entries = chain.after_run.data, (chain.run_step[run], number[size:])
        self.arrive = csr_array(entries, shape=(len(self.reward), len(arrivals)))
        choices = self.visible[self.node, None] * frame.actions + np.arange(frame.actions)
        self.step = choices * size + arrivals[:, None] % size

    def _choose(self, odds: np.ndarray) -> csr_array:
        """The probability of each step, from each arrival."""
        rows = np.arange(0, self.step.size + 1, self.step.shape[1])
        return csr_array((odds[self.node].ravel(), self.step.ravel(), rows), shape=self.arrive.shape[::-1])

    def standing(self, odds: np.ndarray, near: _Standing | None = None, error: float = 1e-12) -> _Standing:
        """`near` is that of a similar policy, and `error` the relative residual that the solver may leave."""
        choose = self._choose(odds)
        returns = _series(self.arrive, choose, self.reward, near and near.returns, error)
        visits = _series(self.arrive.T, choose.T, self.start, near and near.visits, max(error, 1e-4))
        return _Standing(float(self.start @ (choose @ returns)), returns, visits)

    def advantage(self, standing: _Standing) -> np.ndarray:
        """How much worse than the best each action is, under each node's belief about the hidden state."""
        visits = np.maximum(standing.visits, 1e-12)
        totals = [np.bincount(self.node, visits * standing.returns[steps]) for steps in self.step.T]
        means = np.stack(totals, axis=1) / np.bincount(self.node, visits)[:, None]
        return means - means.max(axis=1, keepdims=True)


def _series(
    second: csr_array, first: csr_array, constant: np.ndarray, guess: np.ndarray | None, error: float
) -> np.ndarray:
    """The solution of `x = constant + second @ first @ x`."""
    check_stop()
    system = LinearOperator((len(constant),) * 2, lambda x: x - second @ (first @ x), dtype=float)
    return lgmres(system, constant, guess, rtol=error)[0]


def _climb(landscape: _Landscape, logits: np.ndarray) -> np.ndarray:
    """Exponentiated gradient steps, which grow while they help. Returns the probabilities."""
    standing, rate = landscape.standing(softmax(logits, axis=1), error=1e-7), None
    for _ in range(_STEPS):
        advantage = landscape.advantage(standing)
        if not advantage.any():
            break
        rate = rate or 1 / np.abs(advantage).max()
        moved = logits + np.maximum(rate * advantage, -3)
        tried = landscape.standing(softmax(moved, axis=1), standing, error=1e-7)
        if abs(tried.value - standing.value) <= 1e-6 * np.ptp(standing.returns):
            break
        if tried.value > standing.value:
            logits, standing, rate = moved, tried, 1.5 * rate
        else:
            rate /= 3
    return softmax(logits, axis=1)


def ascend(frame: Frame, start: Point, prior: Table) -> Reactions:
    """The best of several climbs: from even odds, from near the prior-only policy, and from random ones."""
    landscape, rng, sure = _Landscape(frame, start), np.random.default_rng(0), np.eye(frame.actions)
    usual = sure[prior.policy[landscape.visible]]
    restarts = min(_RESTARTS, _RESTART_ENTRIES // (1 + landscape.arrive.nnz))
    found = []
    for logits in (0 * usual, 2 * usual, *rng.normal(0, 2, (restarts, *usual.shape))):
        climbed = _climb(landscape, logits)
        for odds in (sure[climbed.argmax(axis=1)], climbed):
            found.append(Reactions(landscape.keys, odds, landscape.standing(odds).value))
    return max(found, key=lambda reactions: reactions.value)

"""A discounted process as sparse matrices, and the returns of simple policies in it.

Arrays over steps have the shape `[visible, action, hidden]`, and those over states `[visible, hidden]`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array, eye_array
from scipy.sparse.linalg import lgmres, spsolve

from bayestom.core.errors import TooLargeError
from bayestom.core.machine import check_stop
from bayestom.planning.frames import Frame
from bayestom.planning.problem import built_once
from bayestom.planning.process import ENDED
from bayestom.planning.ragged import spread

MAX_ENTRIES = 20_000_000  # visible states x actions x probabilities in a situation
_DIRECT = 2_000  # larger linear systems are solved by iteration, since their factors may fill in
_MAX_IMPROVEMENTS = 200
_INFORMED_WORK = 300_000_000


@dataclass(frozen=True, eq=False)
class Chain:
    """Every step of a frame. A *run* is a step together with an observation after which the episode goes on.

    Attributes:
        reward: Each step's expected reward.
        run_step, run_observation: Each run's step, as a flat index, and its observation.
        after_run, after_step: The discounted probability of each next state, from each run and each step.
    """

    discount: float
    reward: np.ndarray
    run_step: np.ndarray
    run_observation: np.ndarray
    after_run: csr_array
    after_step: csr_array

    @classmethod
    def of(cls, frame: Frame) -> "Chain":
        if frame.visible * frame.actions * frame.step_cost > MAX_ENTRIES:
            raise TooLargeError(
                f"this task is too large to solve: its steps have more than {MAX_ENTRIES:,} probabilities."
            )
        moves, chances, size = frame.moves, frame.chances, frame.hidden
        rows = (moves.situation.reshape(-1, 1).astype(int) * size + np.arange(size)).ravel()
        step, run = spread(chances.first_run, rows)
        move = step // size * frame.observations + chances.observation[run]
        paid = chances.likelihood[run] * chances.rewards[moves.payoff.take(move), step % size]
        reward = np.bincount(step, paid).reshape(frame.visible, frame.actions, size)

        following = moves.next_ledger.take(move).astype(int)
        step, run, following = (column[following != ENDED] for column in (step, run, following))
        owner, entry = spread(chances.first_entry, run)
        state = following[owner] * size + chances.next_hidden[entry]
        weight, states = chances.discount * chances.probability[entry], frame.visible * size
        return cls(
            discount=chances.discount,
            reward=reward,
            run_step=step,
            run_observation=chances.observation[run],
            after_run=csr_array((weight, (owner, state)), shape=(len(step), states)),
            after_step=csr_array((weight, (step[owner], state)), shape=(len(rows), states)),
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.reward.shape

    def forgetful(self, prior: np.ndarray) -> "Chain":
        """The chain of visible states, if the hidden state were drawn afresh from the prior at each step."""
        visible, actions, size = self.shape
        step, state = self.after_step.tocoo().coords
        entries = self.after_step.data * prior[step % size], (step // size, state // size)
        after_step = csr_array(entries, shape=(visible * actions, visible))
        steps = np.arange(visible * actions)
        reward = self.reward @ prior[:, None]
        return Chain(self.discount, reward, steps, np.zeros_like(steps), after_step, after_step)

    def step_values(self, values: np.ndarray) -> np.ndarray:
        """The return of each step, if `values` follow it."""
        return self.reward + (self.after_step @ values.ravel()).reshape(self.shape)

    def returns(self, policy: np.ndarray) -> np.ndarray:
        """Each state's return under these actions, which broadcast to the states. It never errs upwards."""
        visible, actions, size = self.shape
        steps = ((np.arange(visible)[:, None] * actions + policy) * size + np.arange(size)).ravel()
        onward, reward = self.after_step[steps], self.reward.take(steps)
        values = discounted_sum(onward, reward)
        excess = max((values - reward - onward @ values).max(), 0)
        return (values - excess / (1 - self.discount)).reshape(visible, size)

    def told(self) -> np.ndarray:
        """The best return if the hidden state is known, by policy iteration. It never errs downwards."""
        policy = self.reward.argmax(axis=1)
        for _ in range(_MAX_IMPROVEMENTS):
            values = self.returns(policy)
            steps = self.step_values(values)
            own = np.take_along_axis(steps, policy[:, None], axis=1)[:, 0]
            better = steps.max(axis=1) - own > 1e-13 * np.abs(values).max()
            if not better.any():
                break
            policy = np.where(better, steps.argmax(axis=1), policy)
        return values + max((steps.max(axis=1) - values).max(), 0) / (1 - self.discount)

    def informed(self, told: np.ndarray) -> np.ndarray:
        """Hauskrecht's fast informed bound: each step's return if the hidden state is told a step late."""
        steps = self.step_values(told)
        first_change = None
        for _ in range(int(_INFORMED_WORK / (self.after_run.nnz * self.shape[1] + 50_000))):
            check_stop()
            best = np.max([self.after_run @ values.ravel() for values in steps.swapaxes(0, 1)], axis=0)
            tighter = self.reward + np.bincount(self.run_step, best, minlength=steps.size).reshape(self.shape)
            change, steps = (steps - tighter).max(), tighter
            first_change = first_change or change
            if change <= first_change / 1000:
                break
        return steps


def discounted_sum(onward: csr_array, reward: np.ndarray) -> np.ndarray:
    """The solution of `values = reward + onward @ values`."""
    check_stop()
    system = eye_array(len(reward), format="csr") - onward
    if len(reward) <= _DIRECT:
        return spsolve(csc_array(system), reward)
    return lgmres(system, reward, rtol=1e-12, callback=lambda _values: check_stop())[0]


chain_of = built_once(Chain.of)

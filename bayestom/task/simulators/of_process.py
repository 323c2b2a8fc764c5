"""The simulator of a decision process that came as tables, such as a `.pomdp` file."""

from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import TooLargeError
from bayestom.planning.process import ENDED, Process
from bayestom.task.simulators.base import (
    NOT_YET,
    RUNNING,
    Array,
    Simulator,
    Step,
    cumulative,
    draw,
    labelled,
    namespace,
    one_hot,
    unless_ended,
)
from bayestom.task.simulators.timing import Timing

MAX_CELLS = 100_000_000


class State(NamedTuple):
    """Everything about an episode. `observation` and `action` are those of the last step."""

    scenario: Array
    hidden: Array
    visible: Array
    observation: Array
    action: Array
    t: Array
    outcome: Array


class ProcessSimulator(Simulator):
    """An observation is the last observation and our last action, each one-hot, and then the time."""

    def __init__(self, process: Process, timing: Timing) -> None:
        self.process, self.timing = process, timing
        self.horizon, self.discount = timing.steps, timing.discount
        self.actions, self.replies, self.hypotheses = process.actions, process.observations, process.hidden
        self.num_inputs = len(self.replies) + len(self.actions) + 1
        counts = np.diff(process.dynamics.indptr)
        if len(counts) * counts.max() > MAX_CELLS:
            raise TooLargeError(
                f"to be simulated, states x actions x outcomes must be at most {MAX_CELLS:,}."
            )
        probs = np.zeros((len(counts), counts.max()))
        probs[np.arange(counts.max()) < counts[:, None]] = process.dynamics.data
        self._moves, self._firsts = cumulative(probs), cumulative(process.start)

    def reset(self, scenario: Array, uniform: Array) -> State:
        xp = namespace(scenario, uniform)
        hidden = draw(xp.asarray(self._firsts), uniform)
        zero = xp.zeros_like(hidden)
        return State(scenario, hidden, zero, zero + NOT_YET, zero + NOT_YET, zero, zero + RUNNING)

    def step(self, state: State, action: Array, uniform: Array) -> tuple[State, Step]:
        xp, process, size = namespace(state.t, action, uniform), self.process, len(self.process.hidden)
        row = xp.asarray(process.situation)[state.visible, action] * size + state.hidden
        entry = xp.asarray(process.dynamics.indptr)[row] + draw(xp.asarray(self._moves)[row], uniform[..., 0])
        observation, hidden = xp.divmod(xp.asarray(process.dynamics.indices)[entry], size)
        move = state.visible, action, observation
        reward = xp.asarray(process.rewards)[xp.asarray(process.payoff)[move], state.hidden]
        visible = xp.asarray(process.next_visible)[move]
        outcome = self.timing.outcome(state.t + 1, visible == ENDED, uniform[..., 1])
        after = State(state.scenario, hidden, visible, observation, action, state.t + 1, outcome)
        return unless_ended(state, after, Step(observation, reward, self.discount**state.t * reward))

    def observe(self, state: State, normal: Array = 0.0) -> Array:
        xp = namespace(state.t)
        parts = [
            one_hot(state.observation, len(self.replies)),
            one_hot(state.action, len(self.actions)),
            self.timing.elapsed(state.t)[..., None],
        ]
        return xp.concatenate([part.astype(xp.float32) for part in parts], axis=-1)

    def truth(self, state: State) -> Array:
        return state.hidden

    def columns(self, after: State, action: np.ndarray) -> dict[str, Any]:
        return {
            "action": labelled(action, self.actions),
            "observation": labelled(after.observation, self.replies),
            "true_state": labelled(after.hidden, self.hypotheses),
        }

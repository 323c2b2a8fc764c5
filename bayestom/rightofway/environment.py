"""Right-of-way as the Gymnasium environment `bayestom/RightOfWay-v0`."""

from typing import Any

import gymnasium
import numpy as np

from bayestom.core.errors import BayestomError, check_count
from bayestom.rightofway.rules.names import ACTIONS, OUTCOMES, Outcome
from bayestom.rightofway.simulator import Simulator, State
from bayestom.rightofway.suites.files import SuiteLike


class RightOfWayEnv(gymnasium.Env):
    """Each reset draws a scenario of the suite, or takes `options={"scenario": index}`.

    A timeout is a truncation. `info` has the `outcome`, the step's `utility` (its share of ControlScore)
    and, once the episode has ended, its `scenario`.
    """

    def __init__(self, suite: SuiteLike = "published", render_mode: None = None) -> None:
        self.simulator, self.render_mode = Simulator(suite), render_mode
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))
        self.observation_space = gymnasium.spaces.Box(-2.0, 2.0, (self.simulator.num_inputs,), np.float32)
        self._state: State | None = None

    def _observe(self, state: State) -> np.ndarray:
        self._state = state
        return self.simulator.observe(state, self.np_random.standard_normal(self.simulator.num_inputs))[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        count = len(self.simulator.suite.scenarios)
        scenario = check_count(
            "scenario", (options or {}).get("scenario", self.np_random.integers(count)), 0, count - 1
        )
        return self._observe(self.simulator.reset(np.array([scenario]), self.np_random.random(1))), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self._state is None or self._state.outcome[0] != Outcome.RUNNING:
            raise BayestomError("no episode is running; call reset().")
        index = check_count(
            "an action", action.item() if hasattr(action, "item") else action, 0, len(ACTIONS) - 1
        )
        state, step = self.simulator.step(self._state, np.array([index]), self.np_random.random((1, 2)))
        outcome = int(state.outcome[0])
        info: dict[str, Any] = {"outcome": OUTCOMES[outcome], "utility": float(step.utility[0])}
        if outcome != Outcome.RUNNING:
            info["scenario"] = int(state.scenario[0])
        truncated = outcome == Outcome.TIMEOUT
        return (
            self._observe(state),
            float(step.reward[0]),
            outcome != Outcome.RUNNING and not truncated,
            truncated,
            info,
        )

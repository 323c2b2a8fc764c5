"""Any task's simulator as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from bayestom.core.errors import BayestomError, check_count
from bayestom.task.simulators.base import RUNNING, Simulator, State


class TaskEnv(gymnasium.Env):
    """Each reset draws one of the simulator's scenarios, or takes `options={"scenario": index}`.

    Reaching the horizon is a truncation. `info` has the `outcome` and the step's `utility`, its share of the
    score.
    """

    def __init__(self, simulator: Simulator, bound: float = np.inf) -> None:
        self.simulator, self.render_mode = simulator, None
        self.action_space = gymnasium.spaces.Discrete(max(len(simulator.actions), 1))
        self.observation_space = gymnasium.spaces.Box(-bound, bound, (simulator.num_inputs,), np.float32)
        self._state: State | None = None

    def _observe(self, state: State) -> np.ndarray:
        self._state = state
        return self.simulator.observe(state, self.np_random.standard_normal(self.simulator.num_noises))[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        count = self.simulator.scenarios
        scenario = (options or {}).get("scenario", self.np_random.integers(count))
        scenarios = np.array([check_count("scenario", scenario, 0, count - 1)])
        return self._observe(self.simulator.reset(scenarios, self.np_random.random(1))), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self._state is None or self._state.outcome[0] != RUNNING:
            raise BayestomError("no episode is running; call reset().")
        number = action.item() if hasattr(action, "item") else action
        index = check_count("an action", number, 0, max(len(self.simulator.actions), 1) - 1)
        state, step = self.simulator.step(self._state, np.array([index]), self.np_random.random((1, 2)))
        info = self.simulator.info(state, step)
        truncated = info["outcome"] == "timeout"
        terminated = bool(state.outcome[0] != RUNNING) and not truncated
        return self._observe(state), float(step.reward[0]), terminated, truncated, info

"""The verbs' results with what only the lane has: the paper's figures, hard pocket and failure modes."""

from collections import Counter
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from bayestom.rightofway.lane_task import Lane
from bayestom.rightofway.paper.episode_log import FAILURE_MODES, EpisodeLog, episode_logs
from bayestom.rightofway.paper.pocket import SETTINGS, PocketCell, Steps
from bayestom.rightofway.rules.lane import UNITS
from bayestom.rightofway.suites.files import load_suite
from bayestom.rightofway.suites.suite import Suite
from bayestom.study.benchmark import Benchmark
from bayestom.study.explanation import Explanation

# Beale (2026), the mean of five seeds after 140,000 episodes. ControlScore follows from the score and F1.
PAPER = {
    "ToMCoordScore": 0.3828,
    "ControlScore": 0.2850,
    "SuccessRate": 0.56,
    "CollisionRate": 0.11,
    "DeadlockRate": 0.13,
    "AverageDelay": 15.29,
    "StrategySwitchAccuracy": 0.90,
    "IntentionPredictionF1": 0.6989,
}
COSTLY = 0.005  # about half of what one step's delay costs
COSTLY_IF_ESTIMATED = 0.03  # above the noise of POMCP's values

Result = TypeVar("Result")


def on_the_lane(kind: type[Result], result: Any) -> Result:
    """A verb's result, as the lane's subclass of its class."""
    return kind(**{field.name: getattr(result, field.name) for field in fields(result)})


@dataclass(frozen=True, eq=False)
class LaneBenchmark(Benchmark):
    task: Lane

    @property
    def suite(self) -> Suite:
        return self.task.suite

    @property
    def paper(self) -> dict[str, float] | None:
        """The paper's best policy, if this is its suite."""
        return PAPER if self.suite == load_suite("published") else None

    def to_dict(self) -> dict[str, Any]:
        return {"suite": self.suite.name} | super().to_dict() | {"paper": self.paper}


@dataclass(frozen=True, eq=False)
class LaneExplanation(Explanation):
    task: Lane

    @property
    def suite(self) -> Suite:
        return self.task.suite

    @cached_property
    def steps(self) -> Steps:
        return Steps(
            self.played, self.losses, COSTLY_IF_ESTIMATED if self.method.startswith("pomcp") else COSTLY
        )

    @cached_property
    def pocket(self) -> list[PocketCell] | None:
        """Steps with a right belief and a costly action, by context; None if the agent names no style."""
        return self.steps.pocket()

    @cached_property
    def logs(self) -> list[EpisodeLog]:
        return episode_logs(self.steps)

    @property
    def failure_modes(self) -> dict[str, int]:
        """How many episodes show each mode."""
        counts = Counter(mode for log in self.logs for mode in log.failure_modes)
        return {mode: counts[mode] for mode in FAILURE_MODES}

    @property
    def action_counts(self) -> dict[str, dict[str, int]]:
        return self.steps.action_counts()

    def step_columns(self) -> dict[str, np.ndarray]:
        steps, columns, at = self.steps, super().step_columns(), np.nonzero(self.played.taken)
        before_the_move = {
            "episode": columns.pop("episode"),
            "step": columns.pop("step"),
            "position": self.played.states.x[at] / UNITS,
            "partner_position": self.played.states.y[at] / UNITS,
            "released": steps.released[at],
            "setting": np.array(SETTINGS)[steps.setting[at]],
            "guess": np.array([*self.suite.styles, None])[steps.guesses[at]],
        }
        return before_the_move | columns | {"hard_pocket": steps.in_pocket[at]}

    def episode_records(self) -> list[dict[str, Any]]:
        return [log._asdict() for log in self.logs]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "suite": self.suite.name,
            "costly_from": self.steps.threshold,
            "hard_pocket": None if self.pocket is None else [cell._asdict() for cell in self.pocket],
            "failure_modes": self.failure_modes,
            "action_counts": self.action_counts,
        }

"""The nine published metrics, with their intervals."""

from typing import Any, NamedTuple

import numpy as np

from bayestom.core.stats import Estimate, bootstrap_intervals, macro_f1, rate_interval
from bayestom.rightofway.rules import score
from bayestom.rightofway.rules.clock import switched
from bayestom.rightofway.rules.names import STYLES, Outcome
from bayestom.task.episodes import Episodes

METRICS = (
    "ToMCoordScore",
    "ControlScore",
    "SuccessRate",
    "CollisionRate",
    "DeadlockRate",
    "AverageDelay",
    "CoordinationEfficiency",
    "AmbiguityEfficiency",
    "StrategySwitchAccuracy",
    "IntentionPredictionF1",
    "MeanReturn",
)
_RATES = ("SuccessRate", "CollisionRate", "DeadlockRate", "StrategySwitchAccuracy")


class Tally(NamedTuple):
    """For each episode: the metrics that are means, whether it is ambiguous, and the styles guessed."""

    simulator: Any
    columns: dict[str, np.ndarray]
    ambiguous: np.ndarray
    confusion: np.ndarray

    @classmethod
    def of(cls, played: Episodes) -> "Tally":
        final, simulator = played.final, played.simulator
        columns = {
            "SuccessRate": final.outcome == Outcome.SUCCESS,
            "CollisionRate": final.outcome == Outcome.COLLISION,
            "DeadlockRate": final.outcome == Outcome.DEADLOCK,
            "AverageDelay": final.clock.t,
            "CoordinationEfficiency": score.efficiency(simulator.rules, final.clock.t, final.outcome),
            "StrategySwitchAccuracy": switched(final.clock, simulator.stakes.preferred[final.scenario]),
            "MeanReturn": played.rewards.sum(axis=1),
        }
        confusion = np.zeros((len(played), len(simulator.suite.styles), len(STYLES) + 1))
        episode, step = np.nonzero(played.taken)
        np.add.at(
            confusion, (episode, simulator.style[final.scenario[episode]], played.guesses[episode, step]), 1
        )
        return cls(simulator, columns, simulator.stakes.ambiguous_weight[final.scenario] > 0, confusion)

    def metrics(self, counts: np.ndarray) -> dict[str, float]:
        """The metrics when each episode counts so many times."""
        values = {name: float(counts @ column / counts.sum()) for name, column in self.columns.items()}
        counted = counts * self.ambiguous
        values["AmbiguityEfficiency"] = float(
            counted @ self.columns["CoordinationEfficiency"] / max(counted.sum(), 1)
        )
        scaled = values | {"AverageDelay": values["AverageDelay"] / self.simulator.rules.horizon}
        values["ControlScore"] = sum(
            weight * scaled[name] for name, weight in score.WEIGHTS.items() if name in scaled
        )
        five_styles = self.simulator.suite.styles == STYLES
        f1 = macro_f1(np.tensordot(counts, self.confusion, 1)) if five_styles else np.nan
        values["IntentionPredictionF1"] = f1
        values["ToMCoordScore"] = values["ControlScore"] + score.WEIGHTS["IntentionPredictionF1"] * f1
        return {name: values[name] for name in METRICS}

    def estimates(self) -> dict[str, Estimate]:
        """With 95% intervals over episodes: Wilson's for rates, and else a bootstrap's."""
        n = len(self.ambiguous)
        estimates = bootstrap_intervals(lambda drawn: self.metrics(np.bincount(drawn, minlength=n) * 1.0), n)
        return estimates | {name: rate_interval(self.columns[name]) for name in _RATES}

"""A record of played episodes, and the nine published metrics with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayestom.core.stats import Estimate, bootstrap_intervals, macro_f1, mean_interval, rate_interval
from bayestom.rightofway.rules import score
from bayestom.rightofway.rules.clock import switched
from bayestom.rightofway.rules.names import STYLES, Outcome
from bayestom.rightofway.simulator import Simulator, State, map_state

METRICS = (
    "ToMCoordScore", "ControlScore", "SuccessRate", "CollisionRate", "DeadlockRate", "AverageDelay",
    "CoordinationEfficiency", "AmbiguityEfficiency", "StrategySwitchAccuracy", "IntentionPredictionF1", "MeanReturn",
)  # fmt: skip
_RATES = ("SuccessRate", "CollisionRate", "DeadlockRate", "StrategySwitchAccuracy")


@dataclass(frozen=True, eq=False)
class Episodes:
    """Played episodes as arrays `[episode, step]`, padded to the horizon.

    Attributes:
        states: The state before each step and after the last: `[episode, horizon + 1]`.
        actions: Ours; -1 past the end.
        replies: The partner's true actions.
        utilities: Each step's share of ControlScore.
        guesses: The style guessed with each action, or -1.
        beliefs: The five style probabilities given with each action, or NaN.
        surprises: What the agent reported of the reply before each action, in nats, or NaN.
    """

    simulator: Simulator
    states: State
    actions: np.ndarray
    replies: np.ndarray
    rewards: np.ndarray
    utilities: np.ndarray
    guesses: np.ndarray
    beliefs: np.ndarray
    surprises: np.ndarray

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def lengths(self) -> np.ndarray:
        """How many actions each episode took, a colliding one included."""
        return (self.actions >= 0).sum(axis=1)

    @property
    def final(self) -> State:
        return map_state(lambda field: field[:, -1], self.states)

    @property
    def scores(self) -> np.ndarray:
        """Each episode's utility, whose mean over whole rounds of the suite is ControlScore."""
        return self.utilities.sum(axis=1)

    def _columns(self) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
        """The metrics that are means, for each episode; which episodes are ambiguous; and each one's confusion counts."""
        final, simulator = self.final, self.simulator
        columns = {
            "SuccessRate": final.outcome == Outcome.SUCCESS,
            "CollisionRate": final.outcome == Outcome.COLLISION,
            "DeadlockRate": final.outcome == Outcome.DEADLOCK,
            "AverageDelay": final.clock.t,
            "CoordinationEfficiency": score.efficiency(simulator.rules, final.clock.t, final.outcome),
            "StrategySwitchAccuracy": switched(final.clock, simulator.stakes.preferred[final.scenario]),
            "MeanReturn": self.rewards.sum(axis=1),
        }
        confusion = np.zeros((len(self), len(simulator.suite.styles), len(STYLES) + 1))
        episode, step = np.nonzero(self.actions >= 0)
        np.add.at(
            confusion, (episode, simulator.style[final.scenario[episode]], self.guesses[episode, step]), 1
        )
        return columns, simulator.stakes.ambiguous_weight[final.scenario] > 0, confusion

    def _summarise(
        self, columns: dict[str, np.ndarray], ambiguous: np.ndarray, confusion: np.ndarray, counts: np.ndarray
    ) -> dict[str, float]:
        """The metrics when each episode counts so many times."""
        values = {name: float(counts @ column / counts.sum()) for name, column in columns.items()}
        counted = counts * ambiguous
        values["AmbiguityEfficiency"] = float(
            counted @ columns["CoordinationEfficiency"] / max(counted.sum(), 1)
        )
        scaled = values | {"AverageDelay": values["AverageDelay"] / self.simulator.rules.horizon}
        values["ControlScore"] = sum(
            weight * scaled[name] for name, weight in score.WEIGHTS.items() if name in scaled
        )
        f1 = macro_f1(np.tensordot(counts, confusion, 1)) if self.simulator.suite.styles == STYLES else np.nan
        values["IntentionPredictionF1"] = f1
        values["ToMCoordScore"] = values["ControlScore"] + score.WEIGHTS["IntentionPredictionF1"] * f1
        return {name: values[name] for name in METRICS}

    def metrics(self) -> dict[str, float]:
        """The nine metrics, ControlScore and MeanReturn. Without the five styles, F1 and ToMCoordScore are NaN."""
        return self._summarise(*self._columns(), np.ones(len(self)))

    def estimates(self) -> dict[str, Estimate]:
        """The metrics with 95% intervals over episodes: Wilson's for rates, and else a bootstrap's."""
        parts, n = self._columns(), len(self)
        estimates = bootstrap_intervals(
            lambda drawn: self._summarise(*parts, np.bincount(drawn, minlength=n) * 1.0), n
        )
        return estimates | {name: rate_interval(parts[0][name]) for name in _RATES}


def summarise(runs: Sequence[Episodes]) -> dict[str, Estimate]:
    """The mean of runs, with intervals over the runs, or over the episodes of a single random run."""
    first = runs[0]
    if len(runs) == 1 and (first.simulator.random or len(first) > len(first.simulator.suite.scenarios)):
        return first.estimates()
    metrics = [run.metrics() for run in runs]
    return {name: mean_interval([run[name] for run in metrics]) for name in METRICS}

"""What inference is worth in a task: the optimum against the best policy found that does not infer."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bayestom.core.stats import Estimate
from bayestom.study import references
from bayestom.task.episodes import Episodes, paired_difference
from bayestom.task.task import Task

RIVALS = ("prior-only", "reactive")


class Audit(NamedTuple):
    """Values are computed from the agents' model, not sampled, and are in the agents' objective.

    Attributes:
        values: For each yardstick, its lower and upper bound. They differ only for `bayes`, by the solver's
            gap.
        rival: The best of the yardsticks that do not infer.
        in_play: `bayes` less that rival in the task's score, paired by episode, with its 95% interval.
    """

    values: dict[str, tuple[float, float]]
    rival: str
    in_play: Estimate

    @property
    def inference(self) -> tuple[float, float]:
        """Bounds on the optimum less the rival. A better policy without memory would lower both."""
        return self._above("bayes", self.rival)

    @property
    def knowing(self) -> tuple[float, float] | None:
        """Bounds on what being told the hidden state would add to the optimum."""
        return self._above("oracle", "bayes") if "oracle" in self.values else None

    def _above(self, better: str, worse: str) -> tuple[float, float]:
        """No policy beats the optimum, nor does that beat the oracle, so neither bound is below 0."""
        (low, high), (other_low, other_high) = self.values[better], self.values[worse]
        return max(low - other_high, 0.0), max(high - other_low, 0.0)

    def to_dict(self) -> dict[str, Any]:
        worth = {"inference": self.inference, "knowing": self.knowing, "in_play": self.in_play.to_dict()}
        return {"values": self.values, "rival": self.rival} | worth


def audit(task: Task, runs: Mapping[str, Sequence[Episodes]], seconds: float | None) -> Audit | None:
    """The audit of the built-in agents that were played, by name; None without `bayes` and a rival."""
    viewpoint = task.viewpoint if "bayes" in runs else None
    if viewpoint is None:
        return None
    solved = {name: viewpoint.solved.get(name) for name in RIVALS if name in runs}
    values = {name: reference.bounds for name, reference in solved.items() if reference is not None}
    if not values:
        return None
    rival = max(values, key=values.__getitem__)
    values["bayes"] = references.bayes(viewpoint, seconds).bounds
    truth = task.true_viewpoint
    if "oracle" in runs and "oracle" in truth.solved and task.agents_are_right:
        values["oracle"] = truth.solved["oracle"].bounds
    return Audit(values, rival, paired_difference(runs["bayes"], runs[rival]))

"""Where an agent loses its score: to what cannot be known, to its inference, or to its control."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.stats import (
    Calibration,
    Estimate,
    brier_scores,
    calibration,
    kl_divergences,
    mean_interval,
)
from bayestom.study.references import EXACT
from bayestom.study.regret import SAME, Losses, without_noise
from bayestom.task.episodes import Episodes
from bayestom.task.task import Task

FORMAT, VERSION = "bayestom-explanation", 1
PARTS = ("gap", "unknowable", "inference", "control", "regret", "remainder")


class BeliefScores(NamedTuple):
    """A belief about the hypotheses, against the exact posterior and the truth. Means are over all steps."""

    kl: Estimate
    brier: Estimate
    accuracy: Estimate
    calibration: Calibration

    def to_dict(self) -> dict[str, Any]:
        means = {name: getattr(self, name).to_dict() for name in ("kl", "brier", "accuracy")}
        return means | {
            "calibration_error": self.calibration.error,
            "calibration": self.calibration._asdict(),
        }


def pooled_mean(by_step: np.ndarray, taken: np.ndarray, unit: int = 1) -> Estimate:
    """The mean over all steps taken, with the delta method's interval over units of so many episodes."""
    excess = (
        np.bincount(np.nonzero(taken)[0], by_step - by_step.mean(), len(taken)) / taken.sum(axis=1).mean()
    )
    return mean_interval(by_step.mean() + excess.reshape(-1, unit).mean(axis=1))


def belief_scores(
    probs: np.ndarray, exact: np.ndarray, truth: np.ndarray, taken: np.ndarray, unit: int = 1
) -> BeliefScores:
    """Score beliefs `[episode, step, hypothesis]`. Pooled over steps, no belief can beat the exact one."""
    rows, true = probs[taken].round(9), truth[taken]  # rounding must not settle a tie
    return BeliefScores(
        pooled_mean(kl_divergences(exact[taken], probs[taken]), taken, unit),
        pooled_mean(brier_scores(rows, true), taken, unit),
        pooled_mean(rows.argmax(axis=1) == true, taken, unit),
        calibration(rows, true),
    )


@dataclass(frozen=True, eq=False)
class Explanation:
    """What `explain` found.

    Attributes:
        method: `exact`, or the solver or the POMCP that gave the action values.
        played, losses: The agent's episodes, and the verdict on each step.
        truth: The true hypothesis at each step; in recorded play, the likeliest one at the episode's end.
        yardsticks: The `oracle`'s and the Bayesian `reference`'s score in each unit.
        reference: The reference's own episodes.
        unit: How many episodes make one independent draw: a whole round of the scenarios, or one.
        told: Whether the agent was told the hidden state.
        caveats: What a reader must know about how these episodes came about.
    """

    task: Task
    agent: str
    seed: int
    method: str
    played: Episodes
    losses: Losses
    truth: np.ndarray
    yardsticks: dict[str, np.ndarray]
    reference: Episodes
    unit: int = 1
    told: bool = False
    caveats: tuple[str, ...] = ()

    @property
    def exact(self) -> bool:
        """Whether the action values are exact."""
        return self.method == EXACT

    @property
    def scale(self) -> float:
        return self.task.true_viewpoint.scale

    def _by_unit(self, by_episode: np.ndarray) -> np.ndarray:
        return by_episode.reshape(-1, self.unit).mean(axis=1)

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        """The score of the `oracle`, the Bayesian `reference` and the `agent`."""
        by_unit = self.yardsticks | {"agent": self._by_unit(self.played.scores)}
        return {name: mean_interval(values) for name, values in by_unit.items()}

    @cached_property
    def parts(self) -> dict[str, Estimate]:
        """`gap` is `unknowable` + `regret` + `remainder`. With a belief, `regret` is split in two."""
        agent = self._by_unit(self.played.scores)
        oracle, reference = self.yardsticks["oracle"], self.yardsticks["reference"]
        parts = {"gap": oracle - agent, "unknowable": oracle - reference}
        for name in ("inference", "control", "regret"):
            if getattr(self.losses, name) is not None:
                parts[name] = self._by_unit(getattr(self.losses, name).sum(axis=1))
        parts["remainder"] = reference - agent - parts["regret"]
        return {name: mean_interval(without_noise(values, self.scale, 11)) for name, values in parts.items()}

    @property
    def adds_up(self) -> bool:
        """Whether the parts sum to the gap in this very run, not only in expectation."""
        return abs(self.parts["remainder"].mean) < SAME * self.scale

    @cached_property
    def beliefs(self) -> dict[str, BeliefScores]:
        """The `exact` posterior on the agent's own episodes, and the `agent`'s belief if it gives one."""
        if self.played.states is None or not self.losses.posterior.shape[-1]:
            return {}
        held = {"agent": self.losses.belief, "exact": self.losses.posterior}
        return {
            name: belief_scores(probs, self.losses.posterior, self.truth, self.played.taken, self.unit)
            for name, probs in held.items()
            if probs is not None
        }

    @cached_property
    def by_step(self) -> dict[str, list[Estimate]]:
        """The learning curve: each step's mean reward for the `agent` and the `reference`, and `regret`."""
        steps = range(int(np.nonzero(self.played.taken)[1].max()) + 1)
        curves = {
            "agent": (self.played.rewards, self.played.taken),
            "reference": (self.reference.rewards, self.reference.taken),
            "regret": (self.losses.regret, self.played.taken),
        }
        return {
            name: [mean_interval(values[taken[:, t], t]) for t in steps]
            for name, (values, taken) in curves.items()
        }

    @property
    def notes(self) -> list[str]:
        """What a reader must know to trust the numbers."""
        notes = [*self.caveats, *self._method_notes()]
        if self.told:
            notes.append(
                "This agent is told the hidden state, so the oracle judges it and nothing is unknowable."
            )
        if not self.task.true_viewpoint.scores_beliefs:
            notes.append(
                "This task's partners fit none of the scored hypotheses, so the regret is not split."
            )
        elif self.losses.belief is None:
            notes.append(
                "The agent gives no `belief`, so its regret is not split into inference and control."
            )
        elif missing := int(np.isnan(self.played.beliefs[self.played.taken][:, 0]).sum()):
            notes.append(f"{missing:,} steps came without a `belief`; each keeps the last one, or the prior.")
        return notes

    def _method_notes(self) -> list[str]:
        simulator = self.played.simulator
        if self.method.startswith("pomcp"):
            return [
                f"No exact solution is in reach, so {self.method} stands in for bayes, the oracle and the "
                "action values. Every part is an estimate, can fall below zero, and leaves a remainder."
            ]
        notes = [] if self.exact else [f"Action values are lower bounds, from the {self.method}."]
        if simulator.random:
            why = "the task is random"
        elif self.unit != simulator.scenarios:
            why = f"the episodes are not whole rounds of the {simulator.scenarios} scenarios"
        else:
            why = "the agent draws its own random numbers or remembers other episodes"
        remainder = (
            f"The parts sum to the gap only in expectation, because {why}. "
            "The remainder is sampling error; more episodes shrink it."
        )
        return notes if self.adds_up else [*notes, remainder]

    def step_columns(self) -> dict[str, np.ndarray]:
        """A row for each step taken. Beliefs are those before the move."""
        played, losses, actions = self.played, self.losses, self.task.actions
        episode, step = at = np.nonzero(played.taken)
        columns = {"episode": episode, "step": step}
        for name, indices, labels in (
            ("action", played.actions, actions),
            ("implied_action", losses.implied, actions),
            ("best_action", losses.best, actions),
            ("partner_action", played.replies, played.simulator.replies),
        ):
            columns[name] = np.array([*map(str, labels), None])[indices[at]]
        columns["reward"] = played.rewards[at]
        for name in ("regret", "inference", "control"):
            columns[name] = (
                np.full(len(step), None) if getattr(losses, name) is None else getattr(losses, name)[at]
            )
        for whose, probs in (("belief", losses.belief), ("exact", losses.posterior)):
            if probs is not None:
                columns |= {
                    f"{whose}_{label}": p for label, p in zip(self.task.hypotheses, probs[at].T, strict=True)
                }
        return columns

    def episode_records(self) -> list[dict[str, Any]]:
        """Each episode's hypothesis at its last step, its length, its score and its losses."""
        played, losses, labels = self.played, self.losses, [*self.task.hypotheses, None]
        last = played.taken.shape[1] - 1 - played.taken[:, ::-1].argmax(axis=1)
        records = []
        for at in range(len(played)):
            record = {
                "episode": at,
                "hypothesis": labels[self.truth[at, last[at]]],
                "steps": int(played.lengths[at]),
            }
            record["score"] = float(played.scores[at])
            for name in ("regret", "inference", "control"):
                record[name] = (
                    None if getattr(losses, name) is None else float(getattr(losses, name)[at].sum())
                )
            records.append(record)
        return records

    def to_dict(self) -> dict[str, Any]:
        """Everything but the single steps. A part that does not apply is None."""
        estimates = self.parts | self.scores
        return {
            "format": FORMAT,
            "version": VERSION,
            "agent": self.agent,
            "task": self.task.name,
            "seed": self.seed,
            "method": self.method,
            "exact": self.exact,
            "adds_up": self.adds_up,
            "notes": self.notes,
            "scores": {name: score.mean for name, score in self.scores.items()},
            **{name: self.parts[name].mean if name in self.parts else None for name in PARTS},
            "intervals": {name: [value.low, value.high] for name, value in estimates.items() if value.n > 1},
            "beliefs": {name: scores.to_dict() for name, scores in self.beliefs.items()},
            "by_step": {name: [point.mean for point in curve] for name, curve in self.by_step.items()},
            "episodes": self.episode_records(),
        }

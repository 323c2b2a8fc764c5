"""Where an agent loses its score: to what cannot be known, to its inference, or to its control."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError, check_count
from bayestom.core.stats import (
    Calibration,
    Estimate,
    brier_scores,
    calibration,
    kl_divergences,
    mean_interval,
)
from bayestom.planning.exact import ExactPlanner
from bayestom.planning.fast import FastPOMCP
from bayestom.rightofway.agents import Oracle, Planner, is_random, policy
from bayestom.rightofway.harness import evaluate
from bayestom.rightofway.metrics import Episodes
from bayestom.rightofway.paper.episode_log import FAILURE_MODES, EpisodeLog, episode_logs
from bayestom.rightofway.paper.pocket import PocketCell, Steps
from bayestom.rightofway.protocol import Policy
from bayestom.rightofway.regret import SAME, Observer
from bayestom.rightofway.rounds import play_rounds
from bayestom.rightofway.rules.names import STYLES
from bayestom.rightofway.simulator import Simulator
from bayestom.rightofway.suites.files import SuiteLike
from bayestom.rightofway.suites.suite import Suite

FORMAT, VERSION = "bayestom-explanation", 1
MAX_EPISODES = 20_000
COSTLY = 0.005  # about half of what one step's delay costs
COSTLY_IF_ESTIMATED = 0.03  # above the noise of POMCP's values
_ROUNDS, _EPISODES_IN_ROUNDS = 5, 400


class BeliefScores(NamedTuple):
    """A belief about the style, against the exact posterior and the truth. Means are over all steps."""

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


@dataclass(frozen=True, eq=False)
class Explanation:
    """What `explain` found.

    Attributes:
        steps: The agent's episodes (`.played`) and each step's `.losses`.
        method: `exact`, or the POMCP that stood in.
        yardsticks: The `oracle`'s and the `reference`'s score in each unit.
        unit: How many episodes make one independent draw: a whole round, or one.
    """

    agent: str
    seed: int
    method: str
    steps: Steps
    yardsticks: dict[str, np.ndarray]
    unit: int
    told: bool

    @property
    def suite(self) -> Suite:
        return self.steps.played.simulator.suite

    @property
    def exact(self) -> bool:
        """Whether the action values are exact."""
        return self.method == "exact"

    def _by_unit(self, by_episode: np.ndarray) -> np.ndarray:
        return by_episode.reshape(-1, self.unit).mean(axis=1)

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        """The ControlScore of the `oracle`, the Bayesian `reference` and the `agent`."""
        by_unit = self.yardsticks | {"agent": self._by_unit(self.steps.played.scores)}
        return {name: mean_interval(values) for name, values in by_unit.items()}

    @cached_property
    def parts(self) -> dict[str, Estimate]:
        """`gap` = `unknowable` + `regret` + `remainder`; and with a belief, `regret` = `inference` + `control`."""
        losses, agent = self.steps.losses, self._by_unit(self.steps.played.scores)
        oracle, reference = self.yardsticks["oracle"], self.yardsticks["reference"]
        parts = {"gap": oracle - agent, "unknowable": oracle - reference}
        for name in ("inference", "control", "regret"):
            if getattr(losses, name) is not None:
                parts[name] = self._by_unit(getattr(losses, name).sum(axis=1))
        parts["remainder"] = reference - agent - parts["regret"]
        return {name: mean_interval(values.round(11) + 0.0) for name, values in parts.items()}

    @property
    def adds_up(self) -> bool:
        """Whether the parts sum to the gap in this very run, not only in expectation."""
        return abs(self.parts["remainder"].mean) < SAME

    def _belief_scores(self, probs: np.ndarray) -> BeliefScores:
        taken, lengths = self.steps.taken, self.steps.played.lengths
        episode = np.nonzero(taken)[0]
        rows, truth = probs[taken].round(9), self.steps.style[episode]  # rounding must not settle a tie

        def mean(by_step: np.ndarray) -> Estimate:
            """Pooled over steps, where no belief can beat the exact one. The interval is the delta method's."""
            excess = np.bincount(episode, by_step - by_step.mean()) / lengths.mean()
            return mean_interval(by_step.mean() + self._by_unit(excess))

        return BeliefScores(
            mean(kl_divergences(self.steps.losses.posterior[taken], probs[taken])),
            mean(brier_scores(rows, truth)),
            mean(rows.argmax(axis=1) == truth),
            calibration(rows, truth),
        )

    @cached_property
    def beliefs(self) -> dict[str, BeliefScores]:
        """The `exact` posterior on the agent's own episodes, and the `agent`'s belief if it gives one."""
        held = {"agent": self.steps.losses.belief, "exact": self.steps.losses.posterior}
        return {name: self._belief_scores(probs) for name, probs in held.items() if probs is not None}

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

    def _why_a_remainder(self) -> str:
        if self.steps.played.simulator.random:
            return "the suite is random"
        if self.unit != len(self.suite.scenarios):
            return f"the episodes are not whole rounds of the {len(self.suite.scenarios)} scenarios"
        return "the agent draws its own random numbers or remembers other episodes"

    @property
    def notes(self) -> list[str]:
        """What a reader must know to trust the numbers."""
        played, split, notes = self.steps.played, self.steps.losses.belief is not None, []
        if not self.exact:
            notes.append(
                f"No exact solution is in reach, so {self.method} stands in for bayes, the oracle and the "
                "action values. Every part is an estimate, can fall below zero, and leaves a remainder."
            )
        elif not self.adds_up:
            notes.append(
                f"The parts sum to the gap only in expectation, because {self._why_a_remainder()}. "
                "The remainder is sampling error; more episodes shrink it."
            )
        if self.told:
            notes.append(
                "This agent is told the hidden state, so the oracle judges it and nothing is unknowable."
            )
        if self.suite.styles != STYLES:
            notes.append("This suite's partners have none of the five styles, so the regret is not split.")
        elif not split:
            notes.append(
                "The agent gives no `belief`, so its regret is not split into inference and control."
            )
        elif missing := int(np.isnan(played.beliefs[self.steps.taken][:, 0]).sum()):
            notes.append(f"{missing:,} steps came without a `belief`; each keeps the last one, or the prior.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        """Everything but the single steps. A part that does not apply is None."""
        names = ("gap", "unknowable", "inference", "control", "regret", "remainder")
        estimates = self.parts | self.scores
        return {
            "format": FORMAT,
            "version": VERSION,
            "agent": self.agent,
            "suite": self.suite.name,
            "seed": self.seed,
            "method": self.method,
            "exact": self.exact,
            "adds_up": self.adds_up,
            "notes": self.notes,
            "scores": {name: score.mean for name, score in self.scores.items()},
            **{name: self.parts[name].mean if name in self.parts else None for name in names},
            "intervals": {name: [value.low, value.high] for name, value in estimates.items() if value.n > 1},
            "beliefs": {name: scores.to_dict() for name, scores in self.beliefs.items()},
            "costly_from": self.steps.threshold,
            "hard_pocket": self.pocket and [cell._asdict() for cell in self.pocket],
            "failure_modes": self.failure_modes,
            "action_counts": self.action_counts,
            "episodes": [log._asdict() for log in self.logs],
        }


def _episode_count(simulator: Simulator, episodes: int | None) -> int:
    scenarios = len(simulator.suite.scenarios)
    if episodes is None:
        rounds = 1 if simulator.random else int(np.clip(_EPISODES_IN_ROUNDS // scenarios, 1, _ROUNDS))
        episodes = min(simulator.suite.episodes or rounds * scenarios, MAX_EPISODES)
    return check_count("the number of episodes", episodes, most=MAX_EPISODES)


def explain(
    agent: Policy | str,
    suite: SuiteLike = "published",
    *,
    episodes: int | None = None,
    seed: int = 0,
    reference_simulations: int | None = None,
    name: str | None = None,
    **options: Any,
) -> Explanation:
    """Split an agent's ControlScore gap to the oracle into unknowable, inference and control losses.

    The reference always knows the suite's own scenarios and partner, whatever the agent assumes.

    Args:
        agent: A policy, or a built-in agent's name.
        episodes: By default the suite's own number, or else up to five rounds of its scenarios.
        reference_simulations: The budget of the POMCP that stands in where no exact solution exists.
        name: What to call the agent.
        options: What a built-in agent assumes, such as `prior` or `objective`; see `policy`.
    """
    simulator, seed = Simulator(suite), check_count("seed", seed, least=0)
    suite, count = simulator.suite, _episode_count(simulator, episodes)
    label = name or (agent if isinstance(agent, str) else getattr(agent, "__name__", type(agent).__name__))
    if isinstance(agent, str):
        agent = policy(agent, suite=suite, seed=seed, **options)
    elif options:
        raise BayestomError(f"{next(iter(options))} sets up a built-in agent; it cannot change {label}.")
    search: Any = policy("pomcp-fast", prior=suite, lapse=0.0, simulations=reference_simulations)
    in_rounds = not simulator.random and count % len(suite.scenarios) == 0
    unit = len(suite.scenarios) if in_rounds else 1
    told = bool(getattr(agent, "sees_hidden_state", False))

    def play(player: Policy, called: str, episodes: int = count) -> Episodes:
        if in_rounds:
            return play_rounds(player, simulator, episodes // unit, seed=seed, name=called)
        return evaluate(player, simulator, episodes=episodes, seed=seed, name=called)

    def judged_by(planner: ExactPlanner | FastPOMCP, method: str) -> Explanation:
        exact = isinstance(planner, ExactPlanner)

        def score(kind: Callable[..., Policy], called: str) -> np.ndarray:
            needed = unit if exact and in_rounds else count  # an exact planner plays every round alike
            scores = play(kind(search.task, planner, method, seed=seed + 1), called, needed).scores
            return np.resize(scores.reshape(-1, unit).mean(axis=1), count // unit)

        oracle = score(Oracle, "oracle")
        yardsticks = {"oracle": oracle, "reference": oracle if told else score(Planner, "reference")}
        losses = Observer(search.task, planner, told=told, seed=seed).judge(played)
        steps = Steps(played, losses, COSTLY if exact else COSTLY_IF_ESTIMATED)
        return Explanation(str(label), seed, method, steps, yardsticks, unit, told)

    played = play(agent, str(label))
    if not is_random(simulator.tables, suite.rules):
        with suppress(TooLargeError):
            return judged_by(ExactPlanner(), "exact")
    return judged_by(search.planner, f"pomcp-fast ({search.planner.simulations:,} simulations)")

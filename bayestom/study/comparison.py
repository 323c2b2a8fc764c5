"""The verb `compare`: several beliefs about the partner, on the same episodes and in the same planner."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayestom import llm
from bayestom.core.errors import BayestomError, TooLargeError, check_count
from bayestom.core.progress import progress
from bayestom.core.stats import (
    Calibration,
    Estimate,
    bootstrap_interval,
    brier_scores,
    calibration,
    mean_interval,
)
from bayestom.dialogue.temperature import TemperatureFit, fit_temperature
from bayestom.study import references
from bayestom.study.agents import Planner, search
from bayestom.study.explanation import belief_scores, pooled_mean
from bayestom.study.harness import Draws, draw_episodes, play
from bayestom.study.language import LanguageBelief
from bayestom.study.watchers import Watcher, checked, filtering, planning_with, replay
from bayestom.task.episodes import Episodes, paired_difference
from bayestom.task.loading import TaskLike, as_task
from bayestom.task.task import Task

DEFAULT_EPISODES, MAX_EPISODES = 200, 20_000


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` found.

    Attributes:
        beliefs: For each belief, with 95% intervals over episodes: `kl` from the exact posterior, `brier`
            score, `accuracy`, `calibration_error`, and the planner's `return`; and `brier_above_exact` and
            `return_below_exact`, which are paired by episode.
        curves: Each belief's calibration.
        played: The episodes that the planner played with each belief.
        planner: The method of the planner that was given each belief.
        model, temperature: The language model's name and its fitted temperature, if there was one.
    """

    task: Task
    episodes: int
    seed: int
    beliefs: dict[str, dict[str, Estimate]]
    curves: dict[str, Calibration]
    played: dict[str, Episodes]
    planner: str
    model: str | None = None
    temperature: TemperatureFit | None = None

    def to_dict(self) -> dict[str, Any]:
        beliefs = {
            name: {key: value.mean for key, value in row.items()}
            | {"intervals": {key: [value.low, value.high] for key, value in row.items()}}
            for name, row in self.beliefs.items()
        }
        run = {"task": self.task.name, "episodes": self.episodes, "seed": self.seed, "planner": self.planner}
        return run | {
            "beliefs": beliefs,
            "model": self.model,
            "temperature": self.temperature and self.temperature.to_dict(),
        }


def _planner(task: Task, seconds: float | None, seed: int) -> Planner:
    """The solver's policy answers any belief at once, where exact search would start afresh for each."""
    viewpoint = task.viewpoint
    try:
        planner, method, _ = references.solved(viewpoint, seconds, judging=True)
    except TooLargeError:
        planner = search(viewpoint)
        method = f"pomcp-fast, {planner.simulations:,} simulations"
    return Planner(viewpoint, planner, method, seed=seed)


def _observations(played: Episodes, draws: Draws) -> np.ndarray:
    return played.simulator.observe(played.states_at(np.s_[:, :-1]), draws.noise)


def _temperature(task: Task, raw: LanguageBelief, agent: Planner, episodes: int, seed: int) -> TemperatureFit:
    """Fitted on episodes of another seed than those that are scored."""
    draws = draw_episodes(task.simulator, episodes, seed + 1)
    practice = play(agent, task.simulator, draws, "practice")
    beliefs, stories = replay(raw, practice, _observations(practice, draws))
    priors = np.maximum(beliefs[:, 0], 1e-9)
    truth = practice.truth[:, 0].tolist()
    return fit_temperature([story.evidence for story in stories], truth, priors=priors, seed=seed)


def _belief_row(
    probs: np.ndarray, played: Episodes, exact: np.ndarray
) -> tuple[dict[str, Estimate], Calibration]:
    taken, truth = played.taken, played.truth
    scores, episode = belief_scores(probs, exact, truth, taken), np.nonzero(taken)[0]
    rows, true = probs[taken].round(9), truth[taken]

    def calibration_error(drawn: np.ndarray) -> float:
        steps = np.repeat(np.arange(len(episode)), np.bincount(drawn, minlength=len(drawn))[episode])
        return calibration(rows[steps], true[steps]).error

    return {
        "kl": scores.kl,
        "brier": scores.brier,
        "accuracy": scores.accuracy,
        "calibration_error": bootstrap_interval(calibration_error, len(played), resamples=200),
        "brier_above_exact": pooled_mean(
            brier_scores(rows, true) - brier_scores(exact[taken].round(9), true), taken
        ),
    }, scores.calibration


def compare(
    task: TaskLike,
    beliefs: Mapping[str, Watcher] | None = None,
    *,
    model: str | llm.LanguageModel | None = None,
    episodes: int | None = None,
    particles: int = 100,
    memory: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
) -> Comparison:
    """Set the `exact` posterior and a `particle` one beside a language model's belief and your own.

    All beliefs watch the episodes that the planner plays with the exact one. Then it plays again with each.

    Args:
        beliefs: More beliefs by name, each a function `(observation, state) -> (probabilities, memory)`.
            `state` is None at the start, and then the last memory with the action taken. A recurrent policy's
            is `policy.watcher(task)`.
        model: A language model or its name. It adds `llm-raw` and `llm-tempered`.
        memory: How many earlier steps that model reads.
        seconds: How long the solver may search for the planner. By default it does a fixed amount of work.
    """
    task, seed = as_task(task), check_count("seed", seed, least=0)
    viewpoint, simulator = task.viewpoint, task.simulator
    if not task.true_viewpoint.scores_beliefs:
        raise BayestomError(f"the task {task.name!r} has no hidden variable whose belief can be scored.")
    count = min(simulator.default_episodes, DEFAULT_EPISODES) if episodes is None else episodes
    draws = draw_episodes(simulator, check_count("the number of episodes", count, 2, MAX_EPISODES), seed)
    watchers = {
        "exact": filtering(viewpoint),
        "particle": filtering(
            viewpoint, particles=check_count("the number of particles", particles), seed=seed
        ),
    }
    for name, watcher in (beliefs or {}).items():
        if name in (*watchers, "llm-raw", "llm-tempered"):
            raise BayestomError(f"the name {name!r} is one of ours. Give your belief another.")
        watchers[name] = checked(watcher, name, len(simulator.hypotheses))
    language = llm.load(model) if isinstance(model, str) else model
    agent, fit = _planner(task, seconds, seed), None
    if language is not None:
        raw = LanguageBelief(task, language, memory=memory)
        fit = _temperature(task, raw, agent, count, seed)
        watchers |= {"llm-raw": raw, "llm-tempered": LanguageBelief(task, language, fit.temperature, memory)}

    played = play(agent, simulator, draws, "exact")
    observations, rows, curves, games = _observations(played, draws), {}, {}, {}
    exact = replay(watchers["exact"], played, observations)[0]
    with progress("beliefs", len(watchers)) as advance:
        for name, watcher in watchers.items():
            rows[name], curves[name] = _belief_row(replay(watcher, played, observations)[0], played, exact)
            own = played if name == "exact" else play(planning_with(watcher, agent), simulator, draws, name)
            games[name] = own
            rows[name] |= {
                "return": mean_interval(own.scores),
                "return_below_exact": paired_difference([played], [own]),
            }
            advance(1)
    model_name = None if language is None else language.name
    return Comparison(task, count, seed, rows, curves, games, agent.about["method"], model_name, fit)

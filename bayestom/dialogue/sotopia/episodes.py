"""One SOTOPIA episode from end to end, and the paired comparison of many."""

import asyncio
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, check_choice, check_count
from bayestom.core.stats import Estimate, mean_interval
from bayestom.core.transcript import Turn
from bayestom.dialogue.intentions import propose_intentions
from bayestom.dialogue.likelihood import FORMS
from bayestom.dialogue.policy import KINDS, theory_of_mind_section
from bayestom.dialogue.sotopia.package import module
from bayestom.dialogue.sotopia.scenarios import Scenario
from bayestom.dialogue.tracker import IntentionTracker
from bayestom.inference import Posterior
from bayestom.llm import LanguageModel, UnusableReplyError


@dataclass(frozen=True)
class Cast:
    """Which model does what.

    Attributes:
        policy: Plays our agent.
        partner: Plays the other character.
        judge: Scores our agent.
        mind: SToM's Intention Model and Likelihood Model.
        likelihood: `"stated"`, as in the paper, or `"tokens"`.
        temperature: The likelihood's.
    """

    policy: LanguageModel
    partner: LanguageModel
    judge: LanguageModel
    mind: LanguageModel
    likelihood: str = "stated"
    temperature: float = 1.0


class Episode(NamedTuple):
    """What happened. `scores` is `None`, and `fault` says why, if a needed reply could not be used."""

    scenario: str
    kind: str
    turns: list[Turn]
    scores: dict[str, float] | None
    beliefs: dict[str, Any] | None = None
    fault: str | None = None


def play(
    scenario: Scenario,
    kind: str,
    cast: Cast,
    *,
    max_turns: int = 20,
    max_characters: int = 800,
    seed: int = 0,
) -> Episode:
    """Run one episode in the package's environment. The kinds share their random draws.

    Args:
        scenario: From `read_scenarios`.
        kind: `"base"`; `"stom"`, which tracks the partner's intention; or `"oracle"`, which is told it.
        cast: The models.
        max_turns: The episode ends there, if no one has left.
        max_characters: The longest utterance, and the longest reasoning of the judge on one dimension.
        seed: Fixes the draws.
    """
    check_choice("kind of agent", kind, KINDS)
    check_choice("likelihood", cast.likelihood, FORMS)
    check_count("max_characters", max_characters)
    from bayestom.dialogue.sotopia.agents import Actor, Judge

    profile, characters = _profiles(scenario)
    names, side = [f"{character.first_name} {character.last_name}" for character in characters], scenario.side
    draws = zlib.crc32(f"{seed} {scenario.name}".encode()) // 4
    actors = [
        Actor(
            character, cast.policy if index == side else cast.partner, names[1 - index], max_characters, draws
        )
        for index, character in enumerate(characters)
    ]
    actors[0].listens_to, actors[1].listens_to = actors[1], actors[0]
    judge, ours = Judge(cast.judge, names[side], side, max_characters), actors[side]
    ending = module("envs.evaluators").RuleBasedTerminatedEvaluator(
        check_count("max_turns", max_turns, least=2)
    )
    environment = module("envs").ParallelSotopiaEnv(
        action_order="round-robin",
        evaluators=[ending],
        terminal_evaluators=[judge],
        env_profile=profile,
        model_name=cast.judge.name,
    )
    try:
        _give_theory_of_mind(ours, kind, profile, side, cast, draws)
        _run(module("server").arun_one_episode(environment, actors))
    except UnusableReplyError as error:
        return Episode(scenario.name, kind, ours.history, None, fault=str(error))
    return Episode(
        scenario.name,
        kind,
        judge.turns,
        judge.scores,
        ours.tracker.to_dict() if ours.tracker else None,
        judge.fault,
    )


def _profiles(scenario: Scenario) -> tuple[Any, list[Any]]:
    database = module("database")
    try:
        characters = [database.AgentProfile(**character) for character in scenario.characters]
        if len({(character.first_name, character.last_name) for character in characters}) < 2:
            raise ValueError("its two characters have the same name")
        return database.EnvironmentProfile(**scenario.environment), characters
    except ValueError as error:
        raise BayestomError(f"scenario {scenario.name} does not suit the sotopia package: {error}") from error


def _give_theory_of_mind(actor: Any, kind: str, profile: Any, side: int, cast: Cast, seed: int) -> None:
    render = module("envs.parallel").render_text_for_agent
    if kind == "oracle":
        truth = Posterior.over("intention", [render(profile.agent_goals[1 - side], 1 - side)])
        actor.theory_of_mind = lambda: theory_of_mind_section(truth, actor.other)
    elif kind == "stom":
        setting, goal = render(profile.scenario, side), render(profile.agent_goals[side], side)
        about_us = f"{setting} I am {actor.agent_name}, {actor.profile.occupation}."
        prior = propose_intentions(cast.mind, about_us, goal, partner=actor.other, seed=seed)
        likelihood = FORMS[cast.likelihood](cast.mind, setting)
        actor.tracker = IntentionTracker(
            prior, likelihood, actor.other, temperature=cast.temperature, skip_unusable=True
        )
        actor.theory_of_mind = actor.tracker.theory_of_mind


def _run(episode: Any) -> None:
    """Run the package's coroutine, also from a notebook, whose own event loop is already running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        asyncio.run(episode)
    else:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, episode).result()


class Comparison(NamedTuple):
    """Scores by kind and dimension, with intervals over environments.

    Attributes:
        gains: Each kind's paired difference from base.
        dropped: Scenarios left out for every kind, because one of their episodes has no score.
    """

    scores: dict[str, dict[str, Estimate]]
    gains: dict[str, dict[str, Estimate]]
    dropped: int


def compare(episodes: Sequence[Episode]) -> Comparison:
    """Compare the kinds on the scenarios that all of them finished. An environment counts once."""
    by_scenario: dict[str, list[Episode]] = {}
    for episode in episodes:
        by_scenario.setdefault(episode.scenario, []).append(episode)
    kinds = [kind for kind in KINDS if any(episode.kind == kind for episode in episodes)]
    whole = {
        name: group
        for name, group in by_scenario.items()
        if all(episode.scores for episode in group) and len({episode.kind for episode in group}) == len(kinds)
    }
    if not whole:
        fault = next((episode.fault for episode in episodes if episode.fault), "no episodes")
        raise BayestomError(f"no scenario has a score for every kind of agent: {fault}")
    cells: dict[str, dict[str, list[dict[str, float]]]] = {kind: {} for kind in kinds}
    for name, group in whole.items():
        for episode in group:
            cells[episode.kind].setdefault(name.rsplit("/", 2)[0], []).append(episode.scores or {})
    dimensions = list(next(iter(whole.values()))[0].scores or {})
    means = {
        kind: {
            d: np.array([np.mean([s[d] for s in runs]) for runs in cells[kind].values()]) for d in dimensions
        }
        for kind in kinds
    }
    scores = {kind: {d: mean_interval(means[kind][d]) for d in dimensions} for kind in kinds}
    others = kinds[1:] if "base" in kinds else []
    gains = {
        kind: {d: mean_interval(means[kind][d] - means["base"][d]) for d in dimensions} for kind in others
    }
    return Comparison(scores, gains, len(by_scenario) - len(whole))

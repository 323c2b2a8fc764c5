"""Beliefs about style from any source, on the same episodes or in the same planner.

A *watcher* is a function `(observation, state) -> (style probabilities, memory)`, where `state` is its last
memory with the action that was then taken, or `None` at the start. It does not choose the action.
"""

import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.stats import (
    Calibration,
    Estimate,
    bootstrap_intervals,
    brier_scores,
    calibration,
    kl_divergences,
    macro_f1,
)
from bayestom.rightofway import evaluate
from bayestom.study.agents import Memory, Planner
from bayestom.task.protocol import Policy, best_guess
from bayestom.rightofway.rules import lane

Watcher = Callable[[np.ndarray, Any], tuple[np.ndarray, Any]]


class Seen(NamedTuple):
    """An episode as an agent saw it, with the truth."""

    observations: list
    actions: list
    scenario: int
    style: int


def record(agent: Policy, suite: str, episodes: int, seed: int) -> list[Seen]:
    """Let `agent` play, and keep what it saw and did."""
    logs = []

    def recording(observation: np.ndarray, state: Any) -> Any:
        if state is None:
            logs.append(([], []))
        reply = agent(observation, state)
        logs[-1][0].append(observation)
        logs[-1][1].append(reply["action"])
        return reply

    played = evaluate(recording, suite, episodes=episodes, seed=seed)
    scenarios = played.final.scenario
    return [Seen(*log, s, played.simulator.style[s]) for log, s in zip(logs, scenarios, strict=True)]


def filtering(agent: Planner) -> Watcher:
    """A built-in agent's filter, as a watcher."""

    def watch(observation: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        belief = agent.update(observation, state and Memory(*state))
        return np.array(list(belief.posterior.marginal("style").values())), belief

    return watch


def recurrent(policy: Policy) -> Watcher:
    """A learned policy's style head, as a watcher."""

    def watch(observation: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        reply = policy(observation, state)
        return reply["belief"] / reply["belief"].sum(), reply["state"][0]

    return watch


def replay(watcher: Watcher, seen: Seen) -> tuple[np.ndarray, Any]:
    """The watcher's beliefs `[step, style]` before each action, and its last memory."""
    beliefs, state = [], None
    for observation, action in zip(seen.observations, seen.actions, strict=True):
        probs, memory = watcher(observation, state)
        beliefs.append(probs)
        state = memory, action
    return np.array(beliefs), memory


def planning_with(watcher: Watcher, planner: Planner) -> Policy:
    """A policy in which `planner`, a prior-only agent, learns nothing but the watcher's belief about style."""

    def act(observation: np.ndarray, state: Any) -> dict[str, Any]:
        visible = planner.update(observation, state and Memory(state[0], state[2]))
        probs, memory = watcher(observation, state and state[1:])
        prior = planner.task.prior(lane.read_observation(observation)[1].code)
        belief = visible.with_posterior(prior.with_marginal("style", probs))
        action, _ = planner.planner.plan(belief, seed=zlib.crc32(observation.tobytes()))
        return {"action": action, "state": (visible, memory, action), "belief": probs}

    return act


def score_beliefs(
    beliefs: Sequence[np.ndarray], exact: Sequence[np.ndarray], episodes: Sequence[Seen]
) -> tuple[dict[str, Estimate], Calibration]:
    """KL from the exact posterior, Brier score, calibration error and macro F1 over steps; and the curve."""
    owner = np.repeat(np.arange(len(episodes)), [len(rows) for rows in beliefs])
    probs, truth = np.concatenate(beliefs), np.array([seen.style for seen in episodes])[owner]
    kl, brier = kl_divergences(np.concatenate(exact), probs), brier_scores(probs, truth)
    cells = 5 * truth + np.array([best_guess(row) for row in probs])

    def statistics(drawn: np.ndarray) -> dict[str, float]:
        steps = np.repeat(np.arange(len(owner)), np.bincount(drawn, minlength=len(drawn))[owner])
        return {
            "KL": kl[steps].mean(),
            "Brier": brier[steps].mean(),
            "calibration error": calibration(probs[steps], truth[steps]).error,
            "F1": macro_f1(np.bincount(cells[steps], minlength=25).reshape(5, 5)),
        }

    return bootstrap_intervals(statistics, len(episodes)), calibration(probs, truth)

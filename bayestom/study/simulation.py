"""Simulated logs, with the hidden truth in extra columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError, check_choice, check_count
from bayestom.inference.model import Model
from bayestom.study.agents import policy as built_in_policy
from bayestom.study.harness import Draws, count_episodes, draw_episodes, play
from bayestom.task.loading import TaskLike, as_task
from bayestom.task.protocol import Policy, name_of
from bayestom.task.simulators.base import RUNNING, Simulator, State
from bayestom.task.task import Params, Task

MAX_SUBJECTS = 10_000


class _Played(NamedTuple):
    """`[episode, step]`: the state after each step, and the action or -1."""

    after: State
    actions: np.ndarray


def _explore(simulator: Simulator, state: State, draws: Draws, rng: np.random.Generator) -> _Played:
    """Random actions, in all episodes at once."""
    choices = max(len(simulator.actions), 1)
    actions, states = rng.choice(choices, size=draws.steps.shape[:2], p=simulator.exploring), []
    for t in range(simulator.horizon):
        ended = state.outcome != RUNNING
        state = simulator.step(state, actions[:, t], draws.steps[:, t])[0]
        actions[ended, t] = -1
        states.append(state)
    return _Played(jax.tree.map(lambda *fields: np.stack(fields, axis=1), *states), actions)


def _play(
    simulator: Simulator, policy: Policy | None, first: State, draws: Draws, rng: np.random.Generator
) -> _Played:
    if policy is None:
        return _explore(simulator, first, draws, rng)
    record = play(policy, simulator, draws, name_of(policy), first)
    return _Played(record.states_at(np.s_[:, 1:]), record.actions)


def _frame(simulator: Simulator, played: _Played) -> pd.DataFrame:
    episode, step = np.nonzero(played.actions >= 0)
    after = jax.tree.map(lambda field: field[episode, step], played.after)
    columns = simulator.columns(after, played.actions[episode, step])
    return pd.DataFrame({"episode": episode, "step": step} | columns)


def simulate_episodes(
    simulator: Simulator, policy: Policy | None, episodes: int | None, seed: int
) -> pd.DataFrame:
    """A log of episodes that have nothing to do with each other."""
    draws = draw_episodes(simulator, episodes, seed)
    first = simulator.reset(draws.scenario, draws.first)
    return _frame(simulator, _play(simulator, policy, first, draws, np.random.default_rng([seed, 1])))


def varied_params(
    model: Model, params: Params, spread: float, rng: np.random.Generator, vary: Sequence[str] | None = None
) -> Iterator[dict[str, np.ndarray]]:
    """Subjects' parameters, normal about `params` on the unconstrained scale; all, or those in `vary`."""
    values = model.settings(params)
    centre = model.unconstrain(values)
    for name in vary or ():
        check_choice("parameter", name, values)
    varies = np.repeat([vary is None or name in vary for name in values], list(model.free_sizes.values()))
    if not (np.isfinite(centre[varies.astype(bool)]).all() and 0 <= spread < np.inf):
        raise BayestomError(
            "subjects can vary only about values inside the priors' supports, with a spread from 0 up."
        )
    while True:
        own = model.constrain(centre + spread * varies * rng.standard_normal(len(centre)))
        yield {name: own[name] if vary is None or name in vary else value for name, value in values.items()}


def true_params(params: Mapping[str, np.ndarray]) -> dict[str, float]:
    """A subject's scalar parameters, as columns."""
    return {f"true_{name}": float(value) for name, value in params.items() if not np.ndim(value)}


def _simulate_subjects(
    task: Task, policy: Policy | None, total: int, subjects: int, seed: int
) -> pd.DataFrame:
    """All subjects play their first episodes, then their second ones, and so on."""
    simulator: Any = task.simulator
    rng, frames, ended = np.random.default_rng([seed, 1]), [], None
    for episode, done in enumerate(range(0, total, subjects)):
        draws = draw_episodes(simulator, subjects, int(rng.integers(2**31)))
        scenario = np.arange(subjects) % simulator.scenarios
        first = simulator.reset(scenario, draws.first, *([ended] if task.per_subject else []))
        played = _play(simulator, policy, first, draws, rng)
        ended = jax.tree.map(lambda field: field[:, -1], played.after)
        frame = _frame(simulator, played).rename(columns={"episode": "subject"})
        frame.insert(1, "episode", episode)
        frames.append(frame[frame["subject"] < total - done])
    return pd.concat(frames).sort_values(["subject", "episode", "step"], ignore_index=True)


def simulate(
    task: TaskLike,
    episodes: int | None = None,
    *,
    params: Params | Sequence[Params] | None = None,
    policy: Policy | str | None = None,
    subjects: int | None = None,
    spread: float = 0.0,
    vary: Sequence[str] | None = None,
    horizon: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """A log, with a row for each step. Columns named `true_...` hold the hidden state after it.

    Args:
        episodes: How many in all.
        params, horizon: In place of the task's own.
        policy: Who plays our side: a function, or a built-in agent's name. By default our actions are random.
        subjects: Share the episodes among this many. By default each episode has a subject of its own.
        spread, vary: How far the subjects' parameters differ, as a standard deviation on the unconstrained
            scale, and which of them do; by default all.
    """
    task, seed = as_task(task).changed(horizon=horizon, params=params), check_count("seed", seed, least=0)
    player = built_in_policy(task, policy, seed=seed) if isinstance(policy, str) else policy
    if subjects is None and not task.per_subject and not spread:
        return simulate_episodes(task.simulator, player, episodes, seed)
    total = count_episodes(task.simulator, subjects if episodes is None else episodes)
    count = total if subjects is None else check_count("the number of subjects", subjects, most=total)
    if not spread:
        return _simulate_subjects(task, player, total, count, seed)
    check_count("the number of subjects with their own parameters", count, most=MAX_SUBJECTS)
    drawn = varied_params(task.model, task.params[0], spread, np.random.default_rng([seed, 2]), vary)
    own = [next(drawn) for _ in range(count)]
    log = _simulate_subjects(task.changed(params=own), player, total, count, seed)
    return log.join(pd.DataFrame(map(true_params, own)), on="subject")

"""Playing a policy through a task's episodes. With one seed, every policy meets the same draws."""

import sys
from concurrent.futures import CancelledError
from contextlib import redirect_stdout
from typing import Any, NamedTuple

import jax
import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError, check_count
from bayestom.core.machine import run_threads
from bayestom.core.progress import progress
from bayestom.core.usercode import describe
from bayestom.task.episodes import MAX_EPISODES, Episodes
from bayestom.task.loading import TaskLike, as_task
from bayestom.task.protocol import Decision, Policy, name_of, read_reply
from bayestom.task.simulators.base import RUNNING, Simulator, State

MAX_STEPS = 60_000_000
_BATCH = 10


class Draws(NamedTuple):
    """Everything left to chance, with a leading axis of episodes."""

    scenario: np.ndarray
    first: np.ndarray
    steps: np.ndarray
    noise: np.ndarray


def count_episodes(simulator: Simulator, episodes: int | None) -> int:
    """The number asked for, or the task's own, within the limits."""
    asked = simulator.default_episodes if episodes is None else episodes
    count = check_count("the number of episodes", asked, most=MAX_EPISODES)
    if count * simulator.horizon > MAX_STEPS:
        raise TooLargeError(
            f"{count:,} episodes of up to {simulator.horizon:,} steps are past {MAX_STEPS:,} steps."
        )
    return count


def draw_episodes(simulator: Simulator, episodes: int | None, seed: int) -> Draws:
    """Whole rounds of the scenarios in order, and a random choice of them for what is left."""
    count, scenarios, horizon = count_episodes(simulator, episodes), simulator.scenarios, simulator.horizon
    rounds, rest = divmod(count, scenarios)
    rng = np.random.default_rng(check_count("seed", seed, least=0))
    order = np.append(np.tile(np.arange(scenarios), rounds), rng.permutation(scenarios)[:rest])
    noise = rng.standard_normal((count, horizon, simulator.num_noises), dtype=np.float32)
    return Draws(order, rng.random(count), rng.random((count, horizon, 2)), noise)


def _decide(
    simulator: Simulator, policy: Any, numbers: np.ndarray, memory: Any, state: State, row: int
) -> Decision:
    inputs = simulator.shown_to(policy, numbers)
    told = getattr(policy, "sees_hidden_state", False)
    truth = [jax.tree.map(lambda field: field[row], state)] if told else []
    try:
        reply = policy(inputs, memory, *truth)
    except (BayestomError, CancelledError):
        raise
    except (Exception, SystemExit) as error:
        raise BayestomError(f"it raised {describe(error)}") from error
    return read_reply(reply, simulator.actions, simulator.hypotheses)


def _play_together(policy: Policy, name: str, draws: Draws, rows: slice, record: Episodes) -> None:
    """Play some episodes in step with each other, from their first states in the record."""
    simulator, state = record.simulator, record.states_at((rows, 0))
    memories: list[Any] = [None] * len(state.outcome)
    for t in range(simulator.horizon):
        numbers = simulator.observe(state, draws.noise[rows, t])
        for row in np.flatnonzero(state.outcome == RUNNING).tolist():
            at = rows.start + row, t
            try:
                decision = _decide(simulator, policy, numbers[row], memories[row], state, row)
            except BayestomError as error:
                raise type(error)(f"agent {name}, episode {at[0]}, step {t}: {error}") from error
            record.actions[at], memories[row] = decision.action, decision.state
            record.guesses[at], record.beliefs[at] = decision.guess, decision.belief
            record.surprises[at] = decision.surprise
        state, step = simulator.step(state, np.maximum(record.actions[rows, t], 0), draws.steps[rows, t])
        record.replies[rows, t], record.rewards[rows, t], record.utilities[rows, t] = step
        over = (state.outcome != RUNNING).all()
        for kept, now in zip(jax.tree.leaves(record.states), jax.tree.leaves(state), strict=True):
            kept[rows, t + 1 : None if over else t + 2] = now[:, None]
        if over:
            return


def _blank_record(simulator: Simulator, first: State, count: int) -> Episodes:
    def blank(value: float, *axes: int) -> np.ndarray:
        return np.full((count, simulator.horizon, *axes), value)

    return Episodes(
        simulator,
        states=jax.tree.map(lambda field: np.repeat(field[:, None], simulator.horizon + 1, axis=1), first),
        actions=blank(-1),
        replies=blank(0),
        rewards=blank(0.0),
        utilities=blank(0.0),
        guesses=blank(-1),
        beliefs=blank(np.nan, len(simulator.hypotheses)),
        surprises=blank(np.nan),
    )


def play(
    policy: Policy, simulator: Simulator, draws: Draws, name: str, first: State | None = None
) -> Episodes:
    """Play the drawn episodes; from the states `first`, if the caller has started them."""
    if not callable(policy):
        raise BayestomError(f"agent {name} must be a function policy(observation, state).")
    if hasattr(policy, "trained_actions") and policy.trained_actions != tuple(map(str, simulator.actions)):
        raise BayestomError(
            f"agent {name} was trained on another task, with the actions {policy.trained_actions}."
        )
    count = len(draws.scenario)
    first = simulator.reset(draws.scenario, draws.first) if first is None else first
    record = _blank_record(simulator, first, count)
    threaded = getattr(policy, "thread_safe", False)
    size = _BATCH if threaded else 1
    with progress(name, count) as advance, redirect_stdout(sys.stderr):

        def play_from(episode: int) -> None:
            _play_together(policy, name, draws, slice(episode, episode + size), record)
            advance(min(size, count - episode))

        run_threads(play_from, range(0, count, size), None if threaded else 1)
    return record


def evaluate(
    task: TaskLike | Simulator,
    policy: Policy,
    *,
    episodes: int | None = None,
    seed: int = 0,
    name: str | None = None,
) -> Episodes:
    """Play a policy. `.metrics()` of the result has the scores, and `.estimates()` adds intervals.

    Episodes are played one after another, unless the policy has the attribute `thread_safe = True`.
    Whatever the policy prints goes to stderr.
    """
    simulator = task if isinstance(task, Simulator) else as_task(task).simulator
    return play(policy, simulator, draw_episodes(simulator, episodes, seed), name or name_of(policy))

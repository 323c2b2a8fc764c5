"""Playing a policy through a suite. With one seed, every policy meets the same scenarios and draws."""

import sys
from contextlib import redirect_stdout
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, check_count
from bayestom.core.machine import run_threads
from bayestom.core.progress import progress
from bayestom.core.usercode import describe
from bayestom.rightofway.metrics import Episodes
from bayestom.rightofway.protocol import Decision, Policy, read_reply
from bayestom.rightofway.rules.names import STYLES, Outcome
from bayestom.rightofway.simulator import Simulator, State, map_state
from bayestom.rightofway.suites.files import MAX_EPISODES, SuiteLike

_BATCH = 10


class Draws(NamedTuple):
    """Everything left to chance, with a leading axis of episodes."""

    scenario: np.ndarray
    first: np.ndarray
    steps: np.ndarray
    noise: np.ndarray


def draw_episodes(simulator: Simulator, episodes: int | None, seed: int) -> Draws:
    """Whole rounds of the scenarios in order, and a random choice of them for what is left."""
    scenarios = len(simulator.suite.scenarios)
    count = (simulator.suite.episodes or scenarios) if episodes is None else episodes
    rounds, rest = divmod(check_count("the number of episodes", count, most=MAX_EPISODES), scenarios)
    rng, horizon = np.random.default_rng(check_count("seed", seed, least=0)), simulator.rules.horizon
    order = np.append(np.tile(np.arange(scenarios), rounds), rng.permutation(scenarios)[:rest])
    noise = rng.standard_normal((count, horizon, simulator.num_inputs), dtype=np.float32)
    return Draws(order, rng.random(count), rng.random((count, horizon, 2)), noise)


def _decide(policy: Any, numbers: np.ndarray, memory: Any, state: State, row: int) -> Decision:
    inputs = np.append(numbers, np.float32(0))[: getattr(policy, "num_inputs", 10)]
    try:
        if getattr(policy, "sees_hidden_state", False):
            reply = policy(inputs, memory, map_state(lambda field: field[row], state))
        else:
            reply = policy(inputs, memory)
    except BayestomError:
        raise
    except (Exception, SystemExit) as error:
        raise BayestomError(f"it raised {describe(error)}") from error
    return read_reply(reply)


def _play(
    simulator: Simulator, policy: Policy, name: str, draws: Draws, rows: slice, record: Episodes
) -> None:
    """Play some episodes in step with each other, and write them into the record."""
    state = simulator.reset(draws.scenario[rows], draws.first[rows])
    memories: list[Any] = [None] * len(state.x)
    for t in range(simulator.rules.horizon + 1):
        running = np.flatnonzero(state.outcome == Outcome.RUNNING)
        when = slice(t, t + 1 if len(running) else None)
        map_state(
            lambda kept, now, when=when: kept.__setitem__((rows, when), now[:, None]), record.states, state
        )
        if not len(running):
            return
        numbers = simulator.observe(state, draws.noise[rows, t])
        for row in running.tolist():
            at = rows.start + row, t
            try:
                decision = _decide(policy, numbers[row], memories[row], state, row)
            except BayestomError as error:
                raise type(error)(f"agent {name}, episode {at[0]}, step {t}: {error}") from error
            (
                record.actions[at],
                memories[row],
                record.guesses[at],
                record.beliefs[at],
                record.surprises[at],
            ) = decision
        state, step = simulator.step(state, np.maximum(record.actions[rows, t], 0), draws.steps[rows, t])
        record.replies[rows, t], record.rewards[rows, t], record.utilities[rows, t] = step


def evaluate(
    policy: Policy,
    suite: SuiteLike | Simulator = "published",
    *,
    episodes: int | None = None,
    seed: int = 0,
    name: str | None = None,
) -> Episodes:
    """Play a policy. `.metrics()` of the result has the scores, and `.estimates()` adds intervals.

    Episodes are played one after another, unless the policy has the attribute `thread_safe = True`.
    Whatever the policy prints goes to stderr.
    """
    simulator = suite if isinstance(suite, Simulator) else Simulator(suite)
    name = name or str(getattr(policy, "__name__", type(policy).__name__))
    if not callable(policy) or getattr(policy, "num_inputs", 10) not in (10, 11):
        raise BayestomError(f"agent {name} must be a function policy(observation, state) of 10 or 11 inputs.")
    draws = draw_episodes(simulator, episodes, seed)
    count, horizon = draws.steps.shape[:2]
    states = map_state(
        lambda field: np.zeros((count, horizon + 1), field.dtype), simulator.reset(draws.scenario[:1])
    )

    def blank(value: float, *axes: int) -> np.ndarray:
        return np.full((count, horizon, *axes), value)

    record = Episodes(
        simulator,
        states,
        blank(-1),
        blank(0),
        blank(0.0),
        blank(0.0),
        blank(-1),
        blank(np.nan, len(STYLES)),
        blank(np.nan),
    )
    threaded = getattr(policy, "thread_safe", False)
    size = _BATCH if threaded else 1
    with progress(name, count) as advance, redirect_stdout(sys.stderr):

        def play(first: int) -> None:
            _play(simulator, policy, name, draws, slice(first, first + size), record)
            advance(min(size, count - first))

        run_threads(play, range(0, count, size), None if threaded else 1)
    return record

"""The verb `explain`: play or read an agent's episodes, and judge each step."""

from typing import Any

import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError, TooLargeError, check_count
from bayestom.study import references
from bayestom.study.agents import Oracle, Planner, policy, search
from bayestom.study.explanation import Explanation
from bayestom.study.harness import Draws, draw_episodes, play
from bayestom.study.recorded import judge_log
from bayestom.study.regret import Observer
from bayestom.task.episodes import Episodes
from bayestom.task.loading import TaskLike, as_task
from bayestom.task.logs.log import Log
from bayestom.task.logs.reading import Columns
from bayestom.task.protocol import Policy, name_of
from bayestom.task.simulators.base import Simulator
from bayestom.task.task import Task

MAX_EPISODES = 20_000
_ROUNDS, _EPISODES_IN_ROUNDS = 5, 400
_REFERENCE_EPISODES = 400  # played beside a log, for the reference's learning curve


def _episode_count(simulator: Simulator, episodes: int | None) -> int:
    if episodes is None:
        episodes = min(simulator.default_episodes, MAX_EPISODES)
        if not simulator.random and episodes == simulator.scenarios:
            episodes *= int(np.clip(_EPISODES_IN_ROUNDS // episodes, 1, _ROUNDS))
    return check_count("the number of episodes", episodes, most=MAX_EPISODES)


def _draw_rounds(simulator: Simulator, episodes: int, seed: int) -> Draws:
    """Whole rounds of the scenarios, with the same observation noise in each scenario of a round.

    A policy that is a function of its observations then acts alike in all the scenarios that it cannot yet
    tell apart. Those are exactly the posterior, so the steps' expected losses add up with no sampling error.
    """
    shape = episodes // simulator.scenarios, simulator.horizon + 1, simulator.num_noises
    noise = np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)
    return draw_episodes(simulator, episodes, seed)._replace(
        noise=np.repeat(noise, simulator.scenarios, axis=0)
    )


def _judges(task: Task, simulations: int | None, seconds: float | None) -> tuple[Any, Any, str]:
    """The planners of the oracle and of the Bayesian reference, and the method of the second."""
    viewpoint = task.true_viewpoint
    try:
        oracle = references.oracle(viewpoint)
        bayes = references.bayes(viewpoint, seconds, judging=True)
        return oracle.planner, bayes.planner, bayes.method
    except TooLargeError:
        stand_in = search(viewpoint, simulations)
        return stand_in, stand_in, f"pomcp-fast ({stand_in.simulations:,} simulations)"


def _explain_policy(
    task: Task,
    agent: Policy,
    name: str,
    episodes: int | None,
    seed: int,
    effort: tuple[int | None, float | None],
) -> Explanation:
    simulator, viewpoint = task.simulator, task.true_viewpoint
    count, told = _episode_count(simulator, episodes), bool(getattr(agent, "sees_hidden_state", False))
    in_rounds = not simulator.random and count % simulator.scenarios == 0
    draws = (_draw_rounds if in_rounds else draw_episodes)(simulator, count, seed)
    unit = simulator.scenarios if in_rounds else 1
    played = play(agent, simulator, draws, name)
    oracle, bayes, method = _judges(task, *effort)
    needed = (
        unit if in_rounds and method == references.EXACT else count
    )  # an exact planner plays every round alike

    def yardstick(kind: type[Planner], planner: Any, called: str) -> Episodes:
        some = Draws(*(field[:needed] for field in draws))
        return play(kind(viewpoint, planner, method, seed=seed + 1), simulator, some, called)

    runs = {"oracle": yardstick(Oracle, oracle, "oracle")}
    runs["reference"] = runs["oracle"] if told else yardstick(Planner, bayes, "reference")
    scores = {
        who: np.resize(run.scores.reshape(-1, unit).mean(axis=1), count // unit) for who, run in runs.items()
    }
    losses = Observer(viewpoint, oracle if told else bayes, told=told, seed=seed).judge(played)
    truth = task.true_hypotheses(played)
    return Explanation(task, name, seed, method, played, losses, truth, scores, runs["reference"], unit, told)


def _explain_log(
    task: Task, log: Log, name: str, seed: int, effort: tuple[int | None, float | None]
) -> Explanation:
    simulator, viewpoint = task.simulator, task.true_viewpoint
    check_count("the number of episodes in the log", len(log), most=MAX_EPISODES)
    oracle, bayes, method = _judges(task, *effort)
    played, losses, likeliest, caveats = judge_log(task, log, Observer(viewpoint, bayes, seed=seed))
    draws = draw_episodes(
        simulator, max(_REFERENCE_EPISODES // simulator.scenarios, 1) * simulator.scenarios, seed
    )
    reference = play(Planner(viewpoint, bayes, method, seed=seed), simulator, draws, "reference")
    if method.startswith("pomcp"):
        told = play(Oracle(viewpoint, oracle, method, seed=seed), simulator, draws, "oracle")
        values = told.scores.mean(), reference.scores.mean()
    else:
        values = (
            references.oracle(viewpoint).bounds[0],
            references.bayes(viewpoint, effort[1], judging=True).bounds[0],
        )
    scores = {
        who: np.full(len(log), value) for who, value in zip(("oracle", "reference"), values, strict=True)
    }
    return Explanation(
        task, name, seed, method, played, losses, likeliest, scores, reference, caveats=caveats
    )


def explain(
    task: TaskLike,
    agent: Policy | str | Log | pd.DataFrame,
    *,
    episodes: int | None = None,
    seed: int = 0,
    reference_simulations: int | None = None,
    seconds: float | None = None,
    name: str | None = None,
    **options: Any,
) -> Explanation:
    """Split an agent's gap to the oracle into what cannot be known, its inference and its control.

    Args:
        agent: A policy, a built-in agent's name, or a log of anyone's play, from `read_log` or as a
            DataFrame.
        episodes: How many a policy plays; by default the task's own number.
        reference_simulations: The budget of the POMCP that stands in where the solver cannot be used.
        seconds: How long the solver may search. By default it does a fixed amount of work.
        name: What to call the agent.
        options: A built-in agent's `simulations` or `particles`.
    """
    task, seed, effort = as_task(task), check_count("seed", seed, least=0), (reference_simulations, seconds)
    task.check_playable()
    recorded = isinstance(agent, Log | pd.DataFrame)
    label = name or ("the recorded play" if recorded else name_of(agent))
    if isinstance(agent, str):
        agent = policy(task, agent, seed=seed, seconds=seconds, **options)
    elif options:
        raise BayestomError(f"{next(iter(options))} sets up a built-in agent; it cannot change {label}.")
    if not isinstance(agent, Log | pd.DataFrame):
        return _explain_policy(task.for_scoring(), agent, label, episodes, seed, effort)
    log = task.read_log(agent, Columns())
    if episodes is not None:
        log = log.select(np.arange(check_count("the number of episodes", episodes, most=len(log))))
    return _explain_log(task.for_scoring(), log, label, seed, effort)

"""Recorded play as an agent: the regret of each step in a log of people, or of any outside agent.

Where a move is missing, each way that the step could have gone is followed as a branch, and later steps are
judged by the branches' mean.
"""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, ImpossibleObservationError
from bayestom.core.progress import progress
from bayestom.inference.data import MISSING
from bayestom.planning.process import EpisodeOverError
from bayestom.study.regret import Losses, Observer, without_noise
from bayestom.task.episodes import Episodes
from bayestom.task.logs.log import Log
from bayestom.task.task import Task
from bayestom.task.viewpoint import AnyBelief, Percept, Viewpoint

Branches = list[tuple[float, AnyBelief]]  # with weights that sum to one


class _Row(NamedTuple):
    best: int
    regret: float
    reward: float
    posterior: np.ndarray


def _after(viewpoint: Viewpoint, branches: Branches, actions: list[int], percepts: list[Percept]) -> Branches:
    """The branches after a step, merged by visible state. None is left if the episode is over."""
    alike = defaultdict(list)
    for weight, belief in branches:
        for action in actions:
            for percept in percepts:
                with suppress(EpisodeOverError, ImpossibleObservationError):
                    after = viewpoint.after(belief, action, percept)
                    alike[viewpoint.visible(after)].append(
                        (np.log(weight) - viewpoint.surprise(after), after)
                    )
    top = max((log_weight for group in alike.values() for log_weight, _ in group), default=0.0)
    merged = []
    for group in alike.values():
        weights, beliefs = (
            np.exp([log_weight - top for log_weight, _ in group]),
            [belief for _, belief in group],
        )
        if weights.sum() > 0:
            one = beliefs[0] if len(group) == 1 else viewpoint.mixed(beliefs, weights / weights.sum())
            merged.append((weights.sum(), one))
    total = sum(weight for weight, _ in merged)
    return [(weight / total, belief) for weight, belief in merged]


def _judge_row(observer: Observer, branches: Branches, action: int, percepts: list[Percept]) -> _Row:
    viewpoint, weights = observer.viewpoint, np.array([weight for weight, _ in branches])
    posterior = weights @ np.array([viewpoint.hypotheses(belief) for _, belief in branches])
    if action == MISSING:
        return _Row(MISSING, 0.0, 0.0, posterior)
    verdicts = [observer.verdict(belief, None, action, observer.seed) for _, belief in branches]
    chance, reward = np.array(
        [[viewpoint.reward(belief, action, percept) for percept in percepts] for _, belief in branches]
    ).T
    paid = (chance * reward * weights).sum() / (chance * weights).sum() if chance.any() else np.nan
    return _Row(
        verdicts[weights.argmax()].best, weights @ [verdict.control for verdict in verdicts], paid, posterior
    )


def _follow(viewpoint: Viewpoint, log: Log, rows: range, num_actions: int) -> list[Branches]:
    """The branches before each row."""
    followed: list[Branches] = [[(1.0, viewpoint.first(viewpoint.logged(log, rows[0])[0]))]]
    for row in rows[:-1]:
        action = int(log.inputs["action"][row])
        actions = list(range(num_actions)) if action == MISSING else [action]
        followed.append(_after(viewpoint, followed[-1], actions, viewpoint.logged(log, row)))
    return followed


def _judge_episode(observer: Observer, log: Log, rows: range, num_actions: int) -> list[_Row]:
    viewpoint, judged = observer.viewpoint, []
    followed = _follow(viewpoint, log, rows, num_actions)
    observer.rehearse([belief for branches in followed for _, belief in branches])
    for row, branches in zip(rows, followed, strict=True):
        if not branches:
            raise BayestomError(f"{log.place(row)}: by the task's rules, the episode ended before this row.")
        judged.append(
            _judge_row(observer, branches, int(log.inputs["action"][row]), viewpoint.logged(log, row))
        )
        if np.isnan(judged[-1].reward):
            raise ImpossibleObservationError(
                f"{log.place(row)}: the partner's move is impossible in this task, given the rows before it."
            )
    return judged


def _caveats(task: Task, log: Log, missed: int) -> tuple[str, ...]:
    horizon, lengths = task.simulator.horizon, np.diff(log.starts)
    caveats = [
        "The oracle and the reference did not play the log's episodes, so their scores are expected values."
    ]
    if lengths.max() > horizon:
        caveats.append(
            f"Only the first {horizon:,} steps of each episode are judged; --horizon takes in more."
        )
    if task.horizon is not None and task.timing.go_on == 1 and lengths.max() < horizon:
        caveats.append(
            f"No episode in the log reaches the horizon of {horizon:,}. If that is wrong, set --horizon."
        )
    if missed:
        caveats.append(
            f"{missed:,} steps have no action. They earn nothing, and their loss is in the remainder."
        )
    if task.per_subject and log.subject_of_episode[-1] + 1 < len(log):
        caveats.append(
            "Each episode is judged as a first meeting, with nothing remembered from earlier ones."
        )
    return tuple(caveats)


def judge_log(
    task: Task, log: Log, observer: Observer
) -> tuple[Episodes, Losses, np.ndarray, tuple[str, ...]]:
    """The log as episodes without states, their losses, each one's likeliest hypothesis, and caveats."""
    if "action" not in log.inputs:
        raise BayestomError(f"{log.source} has no column action, which holds the moves to be judged.")
    simulator, shape = task.simulator, (len(log), task.simulator.horizon)
    actions, replies, best, likeliest = np.full((4, *shape), MISSING)
    regret, rewards, blank = np.zeros(shape), np.zeros(shape), np.full(shape, np.nan)
    posterior = np.full((*shape, len(task.hypotheses)), np.nan)
    logged_replies = task.logged_replies(log)
    with progress("valuing steps", len(log)) as advance:
        for episode, (first, last) in enumerate(zip(log.starts[:-1], log.starts[1:], strict=True)):
            rows = range(first, min(last, first + simulator.horizon))
            at = episode, slice(len(rows))
            judged = _judge_episode(observer, log, rows, len(task.actions))
            best[at], regret[at], rewards[at], posterior[at] = zip(*judged, strict=True)
            actions[at], replies[at] = log.inputs["action"][rows], logged_replies[rows]
            likeliest[episode] = judged[-1].posterior.argmax() if task.hypotheses else MISSING
            advance(1)
    weights, none = simulator.discount ** np.arange(shape[1]), np.full(shape, MISSING)
    no_beliefs = np.full((*shape, len(simulator.hypotheses)), np.nan)
    played = Episodes(simulator, None, actions, replies, rewards, rewards * weights, none, no_beliefs, blank)
    losses = Losses(
        best, none, without_noise(regret * weights, observer.viewpoint.scale, 13), None, None, posterior, None
    )
    missed = int(np.minimum(np.diff(log.starts), shape[1]).sum() - played.taken.sum())
    return played, losses, likeliest, _caveats(task, log, missed)

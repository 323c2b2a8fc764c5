"""Training one seed, with its learning curve, so that a stopped run goes on to the same result."""

import time
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path

import jax
import numpy as np

from bayestom.core.errors import BayestomError, check_count
from bayestom.core.files import PathLike, check_free
from bayestom.core.progress import progress, show_progress
from bayestom.learning.checkpoint import Run, load_run
from bayestom.learning.loop import compiled_loop, new_learner
from bayestom.learning.network import Sizes
from bayestom.learning.variants import BLOCK, MAX_EPISODES, MAX_SEED, Variant, find_variant
from bayestom.rightofway.lane_task import Lane
from bayestom.rightofway.suites.files import SuiteLike
from bayestom.study.harness import evaluate
from bayestom.task.loading import LANE, TaskLike, as_task
from bayestom.task.simulators.base import Simulator
from bayestom.task.task import Task

SECONDS_BETWEEN_SAVES = 5.0
# The default length of a run: the paper's on the lane, and elsewhere a few minutes' worth.
LANE_EPISODES, OTHER_STEPS = 800, 1_800_000


def chosen_task(task: TaskLike | None, suite: SuiteLike) -> Task:
    """The task, or without one the lane on this suite."""
    chosen = Lane(suite) if task is None else as_task(task)
    chosen.check_playable()
    return chosen


def run_length(task: Task, episodes: int | None) -> int:
    if episodes is not None:
        return check_count("episodes", episodes, most=MAX_EPISODES)
    if isinstance(task, Lane):
        return LANE_EPISODES
    return max(OTHER_STEPS // task.simulator.horizon // BLOCK, 1) * BLOCK


def _milestones(episodes: int) -> set[int]:
    """Where the learning curve has a point: at 0, at doublings of a block, and at the end."""
    return {0, episodes} | {BLOCK << doublings for doublings in range((episodes // BLOCK).bit_length())}


def _measured(run: Run, simulator: Simulator) -> Run:
    if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(run.learner)):
        raise BayestomError(f"training diverged within {run.done:,} episodes. Lower the learning rate.")
    quiet = copy_context()
    quiet.run(show_progress, False)
    return replace(run, curve=run.curve | {run.done: quiet.run(evaluate, simulator, run.policy).metrics()})


def _resumed(fresh: Run, path: PathLike) -> Run:
    advice = "Choose another place, or replace it with --overwrite."
    try:
        saved = load_run(path)
    except BayestomError as error:
        raise BayestomError(f"{error} {advice}") from error
    settings = {
        "variant": "variant",
        "seed": "seed",
        "suite_digest": "suite" if fresh.task == LANE else "task",
        "episodes": "number of episodes",
    }
    for name, words in settings.items():
        if getattr(saved, name) != getattr(fresh, name):
            raise BayestomError(f"{path} holds a run with another {words}. {advice}")
    return saved


def starting_run(
    variant: Variant, episodes: int, seed: int, task: Task, checkpoint: PathLike | None, overwrite: bool
) -> Run:
    """A new run, or the one in the checkpoint. A file that holds anything else is refused."""
    on_lane = isinstance(task, Lane)
    if variant.context and not on_lane:
        raise BayestomError(
            f"the variant {variant.name} uses rules made for the lane. Use best, belief or plain."
        )
    learner = new_learner(variant, Sizes.of(task.simulator), seed)
    fresh = Run(learner, task.name, task.digest, seed, episodes, 0, {}, LANE if on_lane else task.name)
    if checkpoint is None:
        return fresh
    check_free([checkpoint], overwrite=True)
    return _resumed(fresh, checkpoint) if Path(checkpoint).exists() and not overwrite else fresh


def train(
    variant: str | Variant,
    episodes: int | None = None,
    *,
    seed: int = 7,
    task: TaskLike | None = None,
    suite: SuiteLike = "published",
    checkpoint: PathLike | None = None,
    overwrite: bool = False,
) -> Run:
    """Train one network. The result has its `policy`, its `metrics` and its learning `curve`.

    The metrics are those of `evaluate`: the most likely action, on episodes of seed 0.

    Args:
        variant: `plain`, `belief`, `context`, `fused`, `best`, or a `Variant` of your own.
        episodes: By default 800 on the lane, and elsewhere as many as hold 1.8 million steps.
        task, suite: Any task, or without one a suite of the lane.
        checkpoint: A file that is saved every few seconds. If it holds this same run, training goes on from
            it.
        overwrite: Start afresh, whatever the file holds.
    """
    variant, task, seed = (
        find_variant(variant),
        chosen_task(task, suite),
        check_count("seed", seed, 0, MAX_SEED),
    )
    episodes = run_length(task, episodes)
    run, simulator = starting_run(variant, episodes, seed, task, checkpoint, overwrite), task.simulator
    run = run if run.curve else _measured(run, simulator)
    milestones, saved_at = _milestones(episodes), -np.inf
    with progress(f"{variant.name}, seed {seed}", episodes - run.done) as advance:
        for start in range(run.done, episodes, BLOCK):
            learner = compiled_loop(task)(run.learner, seed, start, episodes)
            run = replace(run, learner=learner, done=min(start + BLOCK, episodes))
            if run.done in milestones:
                run = _measured(run, simulator)
            due = run.done == episodes or time.monotonic() - saved_at >= SECONDS_BETWEEN_SAVES
            if checkpoint is not None and due:
                run.save(checkpoint)
                saved_at = time.monotonic()
            advance(run.done - start)
    return run

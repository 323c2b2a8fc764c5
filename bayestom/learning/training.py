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
from bayestom.learning.identity import suite_digest
from bayestom.learning.loop import compiled_loop, new_learner
from bayestom.learning.variants import BLOCK, MAX_EPISODES, MAX_SEED, Variant, find_variant
from bayestom.rightofway.simulator import Simulator
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.rightofway.suites.suite import Suite
from bayestom.rightofway.verbs import evaluate

SECONDS_BETWEEN_SAVES = 5.0


def _milestones(episodes: int) -> set[int]:
    """Where the learning curve has a point: at 0, at doublings of a block, and at the end."""
    return {0, episodes} | {BLOCK << doublings for doublings in range((episodes // BLOCK).bit_length())}


def _measured(run: Run, simulator: Simulator) -> Run:
    if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(run.learner)):
        raise BayestomError(f"training diverged within {run.done:,} episodes. Lower the learning rate.")
    quiet = copy_context()
    quiet.run(show_progress, False)
    return replace(run, curve=run.curve | {run.done: quiet.run(evaluate, run.policy, simulator).metrics()})


def _resumed(fresh: Run, path: PathLike) -> Run:
    advice = "Choose another place, or replace it with --overwrite."
    try:
        saved = load_run(path)
    except BayestomError as error:
        raise BayestomError(f"{error} {advice}") from error
    settings = {
        "variant": "variant",
        "seed": "seed",
        "suite_digest": "suite",
        "episodes": "number of episodes",
    }
    for name, words in settings.items():
        if getattr(saved, name) != getattr(fresh, name):
            raise BayestomError(f"{path} holds a run with another {words}. {advice}")
    return saved


def starting_run(
    variant: Variant, episodes: int, seed: int, suite: Suite, checkpoint: PathLike | None, overwrite: bool
) -> Run:
    """A new run, or the one in the checkpoint. A file that holds anything else is refused."""
    learner = new_learner(variant, 10 + (suite.rules.pressure_step is not None), seed)
    fresh = Run(learner, suite.name, suite_digest(suite), seed, episodes, 0, {})
    if checkpoint is None:
        return fresh
    check_free([checkpoint], overwrite=True)
    return _resumed(fresh, checkpoint) if Path(checkpoint).exists() and not overwrite else fresh


def train(
    variant: str | Variant,
    episodes: int = 800,
    *,
    seed: int = 7,
    suite: SuiteLike = "published",
    checkpoint: PathLike | None = None,
    overwrite: bool = False,
) -> Run:
    """Train one network. The result has its `policy`, its `metrics` and its learning `curve`.

    The metrics are those of `evaluate(run.policy, suite)`: the most likely action, on episodes of seed 0.

    Args:
        variant: `plain`, `belief`, `context`, `fused`, `best`, or a `Variant` of your own.
        checkpoint: A file that is saved every few seconds. If it holds this same run, training goes on from it.
        overwrite: Start afresh, whatever the file holds.
    """
    variant, suite = find_variant(variant), load_suite(suite)
    episodes, seed = (
        check_count("episodes", episodes, most=MAX_EPISODES),
        check_count("seed", seed, 0, MAX_SEED),
    )
    run, simulator = starting_run(variant, episodes, seed, suite, checkpoint, overwrite), Simulator(suite)
    run = run if run.curve else _measured(run, simulator)
    milestones, saved_at = _milestones(episodes), -np.inf
    with progress(f"{variant.name}, seed {seed}", episodes - run.done) as advance:
        for start in range(run.done, episodes, BLOCK):
            learner = compiled_loop(suite)(run.learner, seed, start, episodes)
            run = replace(run, learner=learner, done=min(start + BLOCK, episodes))
            if run.done in milestones:
                run = _measured(run, simulator)
            due = run.done == episodes or time.monotonic() - saved_at >= SECONDS_BETWEEN_SAVES
            if checkpoint is not None and due:
                run.save(checkpoint)
                saved_at = time.monotonic()
            advance(run.done - start)
    return run

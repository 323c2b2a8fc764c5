"""The trained policies that experiments share. Each is trained once, into `build/training/`, and can resume.

Delete that folder after changing how training works.
"""

from pathlib import Path
from typing import Any

from common import ROOT

from bayestom import Task
from bayestom.learning import SEEDS, Run, SeedResults, sweep, train

SHORT, LONG = 800, 140_000  # the paper's two lengths of training


def seeds(quick: bool) -> tuple[int, ...]:
    return SEEDS[:2] if quick else SEEDS


def length(quick: bool) -> int:
    return 2 * SHORT if quick else LONG


def checkpoint(variant: str, seed: int, quick: bool, suite: str = "published") -> Path:
    return ROOT / "build" / "training" / f"{suite}-{length(quick)}" / f"{variant}-seed{seed}.npz"


def trained(variant: str, seed: int = SEEDS[0], *, quick: bool = False, suite: str = "published") -> Run:
    """A variant after 140,000 episodes, or after 1,600 if quick. `.policy` plays it."""
    return train(
        variant, length(quick), seed=seed, suite=suite, checkpoint=checkpoint(variant, seed, quick, suite)
    )


def rps_policy(task: Task, seed: int, quick: bool) -> Any:
    """`best` on rps-bots, after the default 60,000 games or after 200 if quick."""
    path = ROOT / "build" / "training" / f"rps-bots-{task.horizon}" / f"best-seed{seed}.npz"
    return train("best", 200 if quick else None, task=task, seed=seed, checkpoint=path).policy


def results(variants: list[str], quick: bool, suite: str = "published") -> dict[str, SeedResults]:
    """The same runs' metrics and learning curves, for all seeds. Missing runs are trained in parallel."""
    out, workers = checkpoint("", 0, quick, suite).parent, 1 if quick else None
    return sweep(variants, length(quick), seeds=seeds(quick), suite=suite, out=out, workers=workers)


def references() -> dict[str, SeedResults]:
    """The exact agents on `published`. They read through the noise, so one seed is enough."""
    return sweep(["bayes", "oracle"], seeds=[0], workers=1)

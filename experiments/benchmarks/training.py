"""The compiled trainer against a plain PyTorch loop with the same network, loss and simulator, on one thread.

Both train `fused`, one episode an update, from the same weights and draws, and so must end with the same
weights.
"""

import time
from collections.abc import Callable
from importlib.util import find_spec

import jax
import numpy as np

from bayestom.learning import VARIANTS
from bayestom.learning.loop import compiled_loop, new_learner
from bayestom.learning.network import Sizes
from bayestom.learning.rollout import draw_block
from bayestom.learning.variants import BLOCK
from bayestom.rightofway import Lane

SEED = 7


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def measure(quick: bool) -> dict[str, float] | str:
    """Episodes a CPU-second after a warm-up of each loop, and how far their weights end apart."""
    if find_spec("torch") is None:
        return "the baseline needs PyTorch, which the extra llm brings"
    from benchmarks._torch_trainer import train_in_torch

    lane = Lane("published")
    first, run = new_learner(VARIANTS["fused"], Sizes.of(lane.simulator), SEED), compiled_loop(lane)
    few, many = (10, 1_000) if quick else (BLOCK, 10_000)

    def in_torch(episodes: int) -> np.ndarray:
        return train_in_torch(
            first.network, lane.simulator, draw_block(lane.simulator, SEED, 0, episodes, 1), episodes
        )

    def compiled() -> None:
        learner = first
        for start in range(0, many, BLOCK):
            learner = run(learner, SEED, start, many)

    gap = np.abs(in_torch(10) - jax.device_get(run(first, SEED, 0, 10).network.cell.weight_hh)).max()
    slow, fast = few / _cpu_seconds(lambda: in_torch(few)), many / _cpu_seconds(compiled)
    return {
        "train_ratio": fast / slow,
        "train_episodes_per_second": fast,
        "train_torch_episodes_per_second": slow,
        "train_weight_gap": float(gap),
    }

"""Filtering, smoothing and prediction over a trellis. `layout.Chains` explains the arguments."""

import numpy as np

from bayestom.core.machine import cores, run_threads
from bayestom.inference.trellis import logspace, scaled
from bayestom.inference.trellis.layout import Chains, Smoothed, Trellis

_WORTH_THREADS = 100_000  # steps times static states
_SMALLEST = 1e-290  # a product above this keeps all its digits, and its inverse can be summed


def _chains(trellis: Trellis, matrices: np.ndarray, kind: np.ndarray, *start: np.ndarray) -> Chains:
    """The arrays in one form each, so that Numba compiles once."""
    initial, group, weights = start
    floats = [np.require(array, float, ["C", "W"]) for array in (matrices, initial, weights)]
    return Chains(trellis, floats[0], kind.astype(np.int64), floats[1], group.astype(np.int64), floats[2])


def _least_positive(array: np.ndarray) -> float:
    return float(np.where(array > 0, array, 1.0).min(initial=1.0))


def _scratch(chains: Chains, slots: int) -> scaled.Scratch:
    trellis, size = chains.trellis, chains.initial.shape[-1]
    length, width = np.diff(trellis.episode_starts).max(initial=0), trellis.target.max(initial=0) + 1
    return scaled.Scratch(
        alpha=np.zeros((slots, length + 1, width, size)),
        mass=np.ones((slots, length)),
        log_joint=np.zeros(slots),
        beta=np.zeros((2, width, size)),
        gave_up=np.zeros(len(chains.group), bool),
        faint=_SMALLEST / _least_positive(chains.matrices) / _least_positive(trellis.factors),
        unrolled=(0,) * min(size, scaled.WIDEST_UNROLLED + 1),
    )


def forward(
    trellis: Trellis, matrices: np.ndarray, kind: np.ndarray, initial: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Filter every episode from its `initial[episode, static, changing]`.

    Returns:
        P(changing | static, steps so far) as `[step, static, changing]`, and
        log P(static, steps so far) as `[step, static]`.
    """
    shape = len(trellis.step_starts) - 1, *initial.shape[1:]
    results = np.zeros(shape), np.full(shape[:2], -np.inf)
    parts = cores() if shape[0] * shape[1] >= _WORTH_THREADS else 1
    cuts = np.linspace(0, len(initial), parts + 1).astype(int)

    def run(part: int) -> None:
        first, last = cuts[part : part + 2]
        some = trellis._replace(episode_starts=trellis.episode_starts[first : last + 1])
        own = initial[first:last]
        chains = _chains(some, matrices, kind, own, np.arange(len(own)), np.ones(own.shape[:2]))
        scratch = _scratch(chains, 1)
        scaled.forward(chains, scratch, *results)
        for episode in np.flatnonzero(scratch.gave_up).tolist():
            logspace.forward(chains, episode, *results)

    run_threads(run, range(parts), parts)
    return results


def forward_backward(
    trellis: Trellis,
    matrices: np.ndarray,
    kind: np.ndarray,
    initial: np.ndarray,
    group: np.ndarray,
    weights: np.ndarray,
    smoothed: np.ndarray | None = None,
    *,
    backward: bool = True,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each episode's log evidence, and the gradient of their sum in `matrices` and in `initial`.

    The gradient holds for the entries that are not zero. Without `backward`, it is empty. If given, the
    zeros `smoothed[step, static, changing]` become P(hidden | the whole episode).
    """
    chains = _chains(trellis, matrices, kind, initial, group, weights)
    gradients = [np.zeros_like(a if backward else a[:0]) for a in (chains.matrices, chains.initial)]
    probs = np.zeros((0, 0, 0)) if smoothed is None else smoothed
    results, scratch = (
        Smoothed(np.zeros(len(group)), gradients[0], gradients[1], probs),
        _scratch(chains, len(kind)),
    )
    scaled.forward_backward(chains, scratch, results)
    for episode in np.flatnonzero(scratch.gave_up).tolist():
        logspace.forward_backward(chains, episode, results)
    return results.log_evidence, results.by_matrix, results.by_initial


def predict(
    trellis: Trellis,
    matrices: np.ndarray,
    emissions: np.ndarray,
    kind: np.ndarray,
    initial: np.ndarray,
    group: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """P(a step's outcome | the episode before it) as `[step, outcome]`; zeros after an impossible step.

    `emissions` is `[row, outcome, kind, now]`. Edges from one branch must be adjacent.
    """
    chains, steps = _chains(trellis, matrices, kind, initial, group, weights), len(trellis.step_starts) - 1
    predicted, scratch = np.zeros((steps, emissions.shape[1])), _scratch(chains, 1)
    scaled.predict(chains, scratch, emissions, predicted, np.full(steps, -np.inf))
    for episode in np.flatnonzero(scratch.gave_up).tolist():
        logspace.predict(chains, episode, emissions, predicted)
    totals = predicted.sum(axis=1, keepdims=True)
    return predicted / np.where(totals > 0, totals, 1.0)

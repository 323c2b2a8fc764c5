"""The passes in scaled probabilities (Rabiner 1989), one chain for each episode and static state.

`alpha[t, branch, state]` is P(the state, the first t steps), divided by the product of `mass[:t]`. A chain
gives up on its episode as soon as a probability is so faint that the next step could round it to zero.
"""

from typing import NamedTuple

import numpy as np

from bayestom.core.compiled import jit
from bayestom.inference.trellis.layout import Chains, Smoothed, Trellis

WIDEST_UNROLLED = 32
_GAVE_UP = -1
_RESCALE_BELOW = 1e-20  # rescaling at every step would make each one wait for a division
_OPTIONS = {"nogil": True, "fastmath": {"contract", "reassoc", "arcp"}, "error_model": "numpy", "_nrt": False}
_compiled, _inlined = jit(**_OPTIONS), jit(forceinline=True, **_OPTIONS)


class Scratch(NamedTuple):
    """Working memory for one episode, and what the passes need to know about the numbers.

    Attributes:
        alpha, mass, log_joint: For each static state.
        beta: The backward messages of this step and the next.
        gave_up: For each episode, whether it is left to `logspace`.
        faint: The least probability that no step can round to zero.
        unrolled: As long as the changing state. A tuple's length is part of its type, so Numba unrolls
            the loops over a small state.
    """

    alpha: np.ndarray
    mass: np.ndarray
    log_joint: np.ndarray
    beta: np.ndarray
    gave_up: np.ndarray
    faint: float
    unrolled: tuple[int, ...]


@_inlined
def _size(scratch: Scratch) -> int:
    return len(scratch.unrolled) if len(scratch.unrolled) <= WIDEST_UNROLLED else scratch.alpha.shape[-1]


@_inlined
def _ends(trellis: Trellis, edge: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """An edge's branches and row, unsigned, which spares Numba's test for a negative index."""
    return np.uint64(trellis.source[edge]), np.uint64(trellis.target[edge]), np.uint64(trellis.row[edge])


@_inlined
def _extent(trellis: Trellis, episode: int) -> tuple[int, int, int]:
    """An episode's first step, its number of steps, and the most branches that one of them has."""
    first, last = trellis.episode_starts[episode], trellis.episode_starts[episode + 1]
    width = 1
    for edge in range(trellis.step_starts[first], trellis.step_starts[last]):
        width = max(width, trellis.target[edge] + 1)
    return first, last - first, width


@_inlined
def _clear(messages: np.ndarray, at: int, width: int, size: int) -> None:
    for branch in range(width):
        for state in range(size):
            messages[at, branch, state] = 0.0


@_inlined
def _total(alpha: np.ndarray, t: int, width: int, size: int, faint: float) -> tuple[float, bool]:
    """The sum of `alpha[t]`, and whether any of it is faint."""
    total, is_faint = 0.0, False
    for branch in range(width):
        for state in range(size):
            total += alpha[t, branch, state]
            is_faint |= (alpha[t, branch, state] > 0) & (alpha[t, branch, state] < faint)
    return total, is_faint


@_inlined
def _step_forward(chains: Chains, alpha: np.ndarray, static: int, step: int, t: int, size: int) -> None:
    trellis, kind = chains.trellis, np.uint64(chains.kind[static])
    before, after = np.uint64(t), np.uint64(t + 1)
    for edge in range(trellis.step_starts[step], trellis.step_starts[step + 1]):
        source, target, row = _ends(trellis, edge)
        factor = trellis.factors[trellis.factor[edge], static]
        for now in range(size):
            weight = factor * alpha[before, source, now]
            if weight > 0:
                for following in range(size):
                    alpha[after, target, following] += weight * chains.matrices[row, kind, now, following]


@_compiled
def _chain_forward(
    chains: Chains, scratch: Scratch, episode: int, static: int, slot: int, extent: tuple[int, int, int]
) -> int:
    """Fill one slot of `alpha` and `mass`. Returns how many steps were possible, or `_GAVE_UP`."""
    (first, length, width), size = extent, _size(scratch)
    alpha, mass = scratch.alpha[slot], scratch.mass[slot]
    for state in range(size):
        alpha[0, 0, state] = (
            chains.weights[episode, static] * chains.initial[chains.group[episode], static, state]
        )
    is_faint = _total(alpha, 0, 1, size, scratch.faint)[1]
    for t in range(length):
        if is_faint:
            break
        _clear(alpha, t + 1, width, size)
        _step_forward(chains, alpha, static, first + t, t, size)
        total, is_faint = _total(alpha, t + 1, width, size, scratch.faint)
        if total == 0:
            return t
        mass[t] = 1.0
        if total < _RESCALE_BELOW or t + 1 == length:
            mass[t] = total
            for branch in range(width):
                for state in range(size):
                    alpha[t + 1, branch, state] /= total
    if is_faint:
        scratch.gave_up[episode] = True
        return _GAVE_UP
    return length


@_compiled
def forward(chains: Chains, scratch: Scratch, given_static: np.ndarray, log_joint: np.ndarray) -> None:
    """Fill the results of `passes.forward`."""
    size, alpha, mass = _size(scratch), scratch.alpha[0], scratch.mass[0]
    for episode in range(len(chains.group)):
        extent = first, _, width = _extent(chains.trellis, episode)
        for static in range(len(chains.kind)):
            log_scale = 0.0
            for t in range(_chain_forward(chains, scratch, episode, static, 0, extent)):
                if mass[t] != 1:
                    log_scale += np.log(mass[t])
                total = _total(alpha, t + 1, width, size, 0.0)[0]
                log_joint[first + t, static] = log_scale + np.log(total)
                for branch in range(width):
                    for state in range(size):
                        given_static[first + t, static, state] += alpha[t + 1, branch, state] / total


@_inlined
def _log_evidence(chains: Chains, scratch: Scratch, episode: int, extent: tuple[int, int, int]) -> float:
    """Run every chain of an episode forward, and fill `log_joint`."""
    log_joint, length, top = scratch.log_joint, extent[1], -np.inf
    for static in range(len(chains.kind)):
        log_joint[static] = -np.inf
        if chains.weights[episode, static] == 0:
            continue
        if _chain_forward(chains, scratch, episode, static, static, extent) == length:
            log_joint[static] = _log_scale(scratch, static, length)
            top = max(top, log_joint[static])
    if top == -np.inf:
        return top
    total = 0.0
    for static in range(len(chains.kind)):
        total += np.exp(log_joint[static] - top)
    return top + np.log(total)


@_inlined
def _log_scale(scratch: Scratch, static: int, length: int) -> float:
    if length == 0:
        return np.log(_total(scratch.alpha[static], 0, 1, _size(scratch), 0.0)[0])
    log_scale = 0.0
    for t in range(length):
        if scratch.mass[static, t] != 1:
            log_scale += np.log(scratch.mass[static, t])
    return log_scale


@_inlined
def _step_backward(
    chains: Chains, scratch: Scratch, by_matrix: np.ndarray, static: int, step: int, t: int
) -> None:
    """A state that cannot be reached gets no message, which could otherwise overflow."""
    trellis, kind, size, beta = chains.trellis, np.uint64(chains.kind[static]), _size(scratch), scratch.beta
    before, after = np.uint64(t % 2), np.uint64((t + 1) % 2)
    for edge in range(trellis.step_starts[step], trellis.step_starts[step + 1]):
        source, target, row = _ends(trellis, edge)
        factor = trellis.factors[trellis.factor[edge], static] / scratch.mass[static, t]
        for now in range(size):
            weight, total = factor * scratch.alpha[static, np.uint64(t), source, now], 0.0
            if weight > 0:
                for following in range(size):
                    total += chains.matrices[row, kind, now, following] * beta[after, target, following]
                for following in range(size):
                    by_matrix[row, kind, now, following] += weight * beta[after, target, following]
                beta[before, source, now] += factor * total


@_compiled
def _chain_backward(
    chains: Chains,
    scratch: Scratch,
    results: Smoothed,
    episode: int,
    static: int,
    extent: tuple[int, int, int],
) -> None:
    (first, length, width), size, alpha, beta = extent, _size(scratch), scratch.alpha[static], scratch.beta
    share = np.exp((scratch.log_joint[static] if length else 0.0) - results.log_evidence[episode])
    for branch in range(width):
        for state in range(size):
            beta[length % 2, branch, state] = share
    for t in range(length - 1, -1, -1):
        if len(results.probs):
            for branch in range(width):
                for state in range(size):
                    both = alpha[t + 1, branch, state] * beta[(t + 1) % 2, branch, state]
                    results.probs[first + t, static, state] += both
        _clear(beta, t % 2, width, size)
        _step_backward(chains, scratch, results.by_matrix, static, first + t, t)
    weight, group = chains.weights[episode, static], chains.group[episode]
    for state in range(size):
        results.by_initial[group, static, state] += weight * beta[0, 0, state]


@_compiled
def forward_backward(chains: Chains, scratch: Scratch, results: Smoothed) -> None:
    """Fill the results of `passes.forward_backward`."""
    for episode in range(len(chains.group)):
        extent = _extent(chains.trellis, episode)
        results.log_evidence[episode] = _log_evidence(chains, scratch, episode, extent)
        if scratch.gave_up[episode] or not len(results.by_initial):
            continue
        for static in range(len(chains.kind)):
            if scratch.log_joint[static] > -np.inf:
                _chain_backward(chains, scratch, results, episode, static, extent)


@_inlined
def _add_outcomes(
    chains: Chains,
    scratch: Scratch,
    emissions: np.ndarray,
    out: np.ndarray,
    at: tuple[int, int, int],
    weight: float,
) -> None:
    """Add `weight` times P(outcome, the chain so far) to `out`, from the first edge out of each branch."""
    trellis, (static, step, t) = chains.trellis, at
    for edge in range(trellis.step_starts[step], trellis.step_starts[step + 1]):
        source, _, row = _ends(trellis, edge)
        if edge == trellis.step_starts[step] or trellis.source[edge - 1] != trellis.source[edge]:
            for outcome in range(len(out)):
                total = 0.0
                for state in range(_size(scratch)):
                    total += (
                        scratch.alpha[0, t, source, state]
                        * emissions[row, outcome, chains.kind[static], state]
                    )
                out[outcome] += weight * total


@_compiled
def predict(
    chains: Chains, scratch: Scratch, emissions: np.ndarray, predicted: np.ndarray, log_unit: np.ndarray
) -> None:
    """Fill `predicted[step, outcome]` with P(outcome, the episode before it) / exp(`log_unit[step]`)."""
    for episode in range(len(chains.group)):
        extent = first, length, width = _extent(chains.trellis, episode)
        for static in range(len(chains.kind)):
            possible, log_scale = _chain_forward(chains, scratch, episode, static, 0, extent), 0.0
            for t in range(min(possible + 1, length)):
                step = first + t
                if _total(scratch.alpha[0], t, width, _size(scratch), 0.0)[0] == 0:
                    break
                if log_scale > log_unit[step]:
                    for outcome in range(predicted.shape[1]):
                        predicted[step, outcome] *= np.exp(log_unit[step] - log_scale)
                    log_unit[step] = log_scale
                weight = np.exp(log_scale - log_unit[step])
                _add_outcomes(chains, scratch, emissions, predicted[step], (static, step, t), weight)
                log_scale += np.log(scratch.mass[0, t])

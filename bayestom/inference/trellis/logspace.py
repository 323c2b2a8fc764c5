"""The passes over one episode in log space, where no probability is ever lost. They are slower than `scaled`.

Messages have the axes `[t, branch, static, changing]`, where t counts the steps taken.
"""

import numpy as np

from bayestom.core.compiled import jit
from bayestom.inference.posterior import log, log_sum, update
from bayestom.inference.trellis.layout import Chains, Smoothed


@jit(nogil=True)
def _send(
    chains: Chains, first: int, alpha: np.ndarray, beta: np.ndarray, by_matrix: np.ndarray, backward: bool
) -> None:
    """Fill `alpha` from its first row, or else `beta` from its last while adding to the gradient."""
    trellis, length = chains.trellis, len(alpha) - 1
    for t in range(length - 1, -1, -1) if backward else range(length):
        for edge in range(trellis.step_starts[first + t], trellis.step_starts[first + t + 1]):
            source, target, row = trellis.source[edge], trellis.target[edge], trellis.row[edge]
            for static, now, following in np.ndindex(alpha.shape[2], alpha.shape[3], alpha.shape[3]):
                entry = row, chains.kind[static], now, following
                before, after = (t, source, static, now), (t + 1, target, static, following)
                if chains.matrices[entry] == 0 or alpha[before] == -np.inf:
                    continue
                log_factor = np.log(trellis.factors[trellis.factor[edge], static])
                log_move = log_factor + np.log(chains.matrices[entry])
                if backward:
                    beta[before] = np.logaddexp(beta[before], log_move + beta[after])
                    by_matrix[entry] += np.exp(alpha[before] + log_factor + beta[after])
                else:
                    alpha[after] = np.logaddexp(alpha[after], alpha[before] + log_move)


def _forward_messages(chains: Chains, episode: int) -> tuple[slice, np.ndarray]:
    """An episode's steps, and log P(state, the steps so far)."""
    trellis = chains.trellis
    first, last = trellis.episode_starts[episode : episode + 2]
    width = trellis.target[trellis.step_starts[first] : trellis.step_starts[last]].max(initial=0) + 1
    alpha = np.full((last - first + 1, width, *chains.initial.shape[1:]), -np.inf)
    alpha[0, 0] = log(chains.initial[chains.group[episode]]) + log(chains.weights[episode])[:, None]
    _send(chains, first, alpha, alpha, np.zeros((0, 0, 0, 0)), False)
    return slice(first, last), alpha


def forward(chains: Chains, episode: int, given_static: np.ndarray, log_joint: np.ndarray) -> None:
    steps, alpha = _forward_messages(chains, episode)
    log_given_static, log_joint[steps] = update(log_sum(alpha[1:], axis=1), 0.0)
    given_static[steps] = np.exp(log_given_static)


def forward_backward(chains: Chains, episode: int, results: Smoothed) -> None:
    steps, alpha = _forward_messages(chains, episode)
    results.log_evidence[episode] = log_evidence = log_sum(alpha[-1].ravel())
    if log_evidence == -np.inf or not len(results.by_initial):
        return
    beta = np.full_like(alpha, -np.inf)
    beta[-1] = -log_evidence
    _send(chains, steps.start, alpha, beta, results.by_matrix, True)
    results.by_initial[chains.group[episode]] += np.exp(beta[0, 0] + log(chains.weights[episode])[:, None])
    if len(results.probs):
        results.probs[steps] = np.exp(alpha + beta)[1:].sum(axis=1)


def predict(chains: Chains, episode: int, emissions: np.ndarray, predicted: np.ndarray) -> None:
    (steps, alpha), trellis = _forward_messages(chains, episode), chains.trellis
    beliefs = np.exp(update(alpha.reshape(len(alpha), -1), 0.0)[0]).reshape(alpha.shape)
    for step, belief in zip(range(steps.start, steps.stop), beliefs, strict=False):
        edges = slice(*trellis.step_starts[step : step + 2])
        branches, first_edges = np.unique(trellis.source[edges], return_index=True)
        by_branch = emissions[trellis.row[edges][first_edges]][:, :, chains.kind]
        predicted[step] = np.einsum("bsi,bosi->o", belief[branches], by_branch)

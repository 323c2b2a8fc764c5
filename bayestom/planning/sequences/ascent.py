"""The best fixed sequence that can be found in a process, by exact coordinate ascent from many starts."""

from typing import NamedTuple

import numpy as np

from bayestom.core.errors import TooLargeError
from bayestom.core.machine import check_stop
from bayestom.planning.mechanics.beliefs import description_of, steps_that_matter
from bayestom.planning.process import BeliefPoint
from bayestom.planning.sequences.annealing import neighbours, search_sequence
from bayestom.planning.sequences.layers import Layer, first_states, layers_from, sequence_value

MAX_LENGTH = 50_000

_LAST_WEIGHT = 1e-6  # a sequence for an endless process lasts until the discount has fallen this far
_CHAINS = 32
_MAX_CELLS = 20_000_000  # steps x actions x states x chains
_WORK, _WORK_PER_LAYER = 500_000_000, 100_000  # in multiplications; the first is about a second
_MOST_ROUNDS = 40
_ANNEALING_STEPS = 300_000_000


class BlindPlan(NamedTuple):
    """Action indices, and their exact expected return."""

    actions: list[int]
    value: float


def _action_values(layers: list[Layer], sequences: np.ndarray | None) -> list[np.ndarray]:
    """For each step, the value `[action, state, chain]` of an action that the chain's sequence then follows.

    Without sequences there is one chain, which follows it with the best actions for the true state.
    """
    chains = 1 if sequences is None else len(sequences)
    values, following = [], np.zeros((len(layers[-1].next_states), chains))
    for t, layer in reversed(list(enumerate(layers))):
        values.append(
            layer.reward[..., None] + (layer.onward @ following).reshape(*layer.reward.shape, chains)
        )
        if sequences is None:
            following = values[-1].max(axis=0)
        else:
            following = values[-1][sequences[:, t], :, np.arange(chains)].T
    return values[::-1]


def _improve(
    layers: list[Layer], probs: np.ndarray, sequences: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each action in turn by the best, given the others. Returns the sequences and their values."""
    action_values = _action_values(layers, sequences)
    chains = np.arange(action_values[0].shape[2])
    weights, returns = np.tile(probs[:, None], len(chains)), np.zeros(len(chains))
    improved = np.empty((len(chains), len(layers)), int)
    for t, (layer, values) in enumerate(zip(layers, action_values, strict=True)):
        improved[:, t] = np.einsum("asc,sc->ac", values, weights).argmax(axis=0)
        taken = np.zeros_like(values)
        taken[improved[:, t], :, chains] = weights.T
        taken = taken.reshape(-1, len(chains))
        returns += layer.reward.ravel() @ taken
        weights = layer.onward.T @ taken
    return improved, returns


def _ascend(start: BeliefPoint, layers: list[Layer], chains: int, rng: np.random.Generator) -> list[int]:
    """Chains start from a greedy sequence, the constant ones and random ones. A stuck chain is shaken."""
    actions, probs = len(start.process.actions), first_states(start)[1]
    constant = np.tile(np.arange(actions)[:, None], len(layers))
    random = rng.integers(actions, size=(chains, len(layers)))
    trials = np.concatenate([_improve(layers, probs, None)[0], constant, random])[:chains]
    best, best_returns = trials.copy(), np.full(chains, -np.inf)
    work = sum(_WORK_PER_LAYER + chains * (layer.onward.nnz + layer.reward.size) for layer in layers)
    weighty = min(len(layers), steps_that_matter(start.process, 0.1))
    for _ in range(np.clip(_WORK // work, 2, _MOST_ROUNDS)):
        check_stop()
        trials, returns = _improve(layers, probs, trials)
        better = returns > best_returns
        best[better], best_returns[better] = trials[better], returns[better]
        shaken = best[np.where(rng.random(chains) < 0.5, best_returns.argmax(), np.arange(chains))]
        for _ in range(3):
            shaken = neighbours(shaken, actions, rng, within=weighty)
        trials[~better] = shaken[~better]
    return list(best[best_returns.argmax()].tolist())


def blind(start: BeliefPoint, *, seed: int = 0) -> BlindPlan:
    """The best sequence of actions that can be found for an agent that ignores its observations.

    The sequence covers the longest episode or, in a process that need not end, the steps until the discount
    has fallen to a millionth. A process too large for exact ascent is searched on simulated episodes.
    """
    length = steps_that_matter(description_of(start), _LAST_WEIGHT)
    if length > MAX_LENGTH:
        raise TooLargeError(
            f"a fixed sequence would need {length:,} actions, past the limit of {MAX_LENGTH:,}."
        )
    layers = layers_from(start, length)
    chains = min(_CHAINS, _MAX_CELLS // sum(layer.reward.size for layer in layers)) if layers else 0
    if layers and chains:
        sequence = _ascend(start, layers, chains, np.random.default_rng(seed))
    else:
        rounds = max(_ANNEALING_STEPS // (20_000 * length), 20)
        sequence = search_sequence([start], [1], rounds=min(rounds, 500), seed=seed)
    sequence += sequence[-1:] * (length - len(sequence))
    return BlindPlan(sequence, sequence_value(start, sequence))

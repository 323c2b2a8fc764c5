"""A fixed action sequence for a mixture of beliefs, by simulated annealing on simulated episodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, check_count
from bayestom.core.machine import check_stop
from bayestom.planning.frames.steps import kernel
from bayestom.planning.mechanics.arrays import Mechanics, mechanics_of
from bayestom.planning.mechanics.beliefs import (
    AnyBelief,
    description_of,
    known_probs,
    sample_states,
    steps_that_matter,
)
from bayestom.planning.mechanics.sampling import step
from bayestom.planning.process import ENDED

_CHAINS = 48
_LAST_WEIGHT = 1e-3  # a sequence for an endless process lasts until the discount has fallen this far


class _Episodes(NamedTuple):
    """The episodes that score every candidate: their first states, their weights and their seed."""

    mechanics: Mechanics
    starts: np.ndarray
    weights: np.ndarray
    seed: int


@kernel
def _add_returns(episodes: _Episodes, sequences: np.ndarray, totals: np.ndarray) -> None:
    """Every sequence meets the same random draws, so that their differences are not noise."""
    mechanics, starts, weights, seed = episodes
    for candidate in range(len(sequences)):
        for start in range(len(starts)):
            place, ledger, hidden = starts[start, 0], starts[start, 1], starts[start, 2]
            random, weight = np.uint64(seed + start * 1009), weights[start]
            for t in range(sequences.shape[1]):
                action = sequences[candidate, t]
                place, ledger, hidden, _, reward, random = step(
                    mechanics, place, ledger, hidden, action, random
                )
                totals[candidate] += weight * reward
                weight *= mechanics.discount
                if ledger == ENDED:
                    break


def _episodes(belief: AnyBelief, weight: float, count: int, rng: np.random.Generator) -> _Episodes:
    if count:
        starts = sample_states(belief, max(1, round(count * weight)), rng)
        shares = np.full(len(starts), 1 / len(starts))
    else:
        place, ledger, probs = known_probs(belief)
        starts = np.array([[place, ledger, hidden] for hidden in np.flatnonzero(probs)])
        shares = probs[probs > 0]
    return _Episodes(mechanics_of(description_of(belief)), starts, weight * shares, int(rng.integers(2**62)))


def neighbours(sequences: np.ndarray, actions: int, rng: np.random.Generator, *, within: int) -> np.ndarray:
    """Change one of the first `within` actions of each sequence.

    Before that, what follows the action may be shifted by a step, or the action copied elsewhere.
    """
    count, length = sequences.shape
    rows, steps = np.arange(count), np.arange(length)
    where = np.asarray(rng.integers(within, size=count))
    shift = rng.choice([0, 0, 1, -1], size=count)
    source = np.clip(steps + shift[:, None] * (steps >= where[:, None]), 0, length - 1)
    changed = np.take_along_axis(sequences, source, axis=1)
    other = np.where(rng.random(count) < 0.4, rng.integers(within, size=count), where)
    changed[rows, other] = changed[rows, where]
    changed[rows, where] = rng.integers(actions, size=count)
    return changed


def search_sequence(
    beliefs: Sequence[AnyBelief],
    weights: Sequence[float],
    *,
    episodes: int = 400,
    rounds: int = 1500,
    seed: int = 0,
) -> list[int]:
    """One sequence of action indices for a mixture of starting beliefs, by simulated annealing.

    Args:
        beliefs, weights: The situations that the sequence must serve, and how likely each is.
        episodes: How many simulated episodes score each candidate. With 0, one is run from each
            possible hidden state, which is exact if nothing else is random.
        rounds: Each round tries 48 candidates.
    """
    rng, descriptions = np.random.default_rng(seed), [description_of(belief) for belief in beliefs]
    if len({len(description.actions) for description in descriptions}) != 1:
        raise BayestomError("one sequence needs at least one belief, and the same actions in all.")
    actions = len(descriptions[0].actions)
    length = max(steps_that_matter(description, _LAST_WEIGHT) for description in descriptions)
    shares = np.asarray(weights) / np.sum(weights)
    parts = [_episodes(belief, share, episodes, rng) for belief, share in zip(beliefs, shares, strict=True)]

    def returns(sequences: np.ndarray) -> np.ndarray:
        check_stop()
        totals = np.zeros(len(sequences))
        for part in parts:
            _add_returns(part, sequences, totals)
        return totals

    current = rng.integers(actions, size=(_CHAINS, length))
    scores, scale = returns(current), np.ptp(parts[0].mechanics.reward)
    best, best_score = current[scores.argmax()].copy(), scores.max()
    for temperature in scale * np.geomspace(0.01, 0.0002, check_count("rounds", rounds)):
        proposed = neighbours(current, actions, rng, within=length)
        proposed_scores = returns(proposed)
        accepted = proposed_scores - scores >= -temperature * rng.exponential(size=_CHAINS)
        current[accepted], scores[accepted] = proposed[accepted], proposed_scores[accepted]
        if scores.max() > best_score:
            best, best_score = current[scores.argmax()].copy(), scores.max()
    return list(best.tolist())

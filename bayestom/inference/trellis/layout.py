"""Many episodes laid out flat, for the compiled passes."""

from typing import NamedTuple

import numpy as np


class Trellis(NamedTuple):
    """Episodes as ranges of steps, and steps as ranges of edges.

    Attributes:
        episode_starts: Each episode's first step, then the number of steps.
        step_starts: Each step's first edge, then the number of edges.
        source, target: Each edge's branch before and after its step. An episode starts in branch 0.
        row: Each edge's index into `situation` and `observation`.
        factor: Each edge's index into `factors`.
        factors: Further likelihoods `[factor, static]` that an edge is multiplied by.
        situation, observation: The distinct pairs that occur.
    """

    episode_starts: np.ndarray
    step_starts: np.ndarray
    source: np.ndarray
    target: np.ndarray
    row: np.ndarray
    factor: np.ndarray
    factors: np.ndarray
    situation: np.ndarray
    observation: np.ndarray

    @classmethod
    def chains(
        cls, lengths: np.ndarray, situation: np.ndarray, observation: np.ndarray, statics: int
    ) -> "Trellis":
        """Episodes with one edge a step."""
        zeros = np.zeros(len(situation), np.int64)
        starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
        row, pairs = distinct_pairs(situation, observation)
        return cls(starts, np.arange(len(zeros) + 1), zeros, zeros, row, zeros, np.ones((1, statics)), *pairs)

    @property
    def episode_of_step(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.episode_starts) - 1), np.diff(self.episode_starts))


def distinct_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
    """Each pair's index among the distinct pairs of small whole numbers, and those pairs."""
    width = int(second.max(initial=0)) + 1
    codes = first.astype(np.int64) * width + second
    present = np.bincount(codes) > 0
    return (np.cumsum(present) - 1)[codes], np.divmod(np.flatnonzero(present), width)


class Chains(NamedTuple):
    """A trellis with a model's numbers. Given its static state, an episode is a chain of small matrices.

    Attributes:
        matrices: `[row, kind, now, next]`, where `kind` has an entry for each static state.
        initial, group, weights: An episode starts from `initial[group[episode], static, changing]` times
            `weights[episode, static]`.
    """

    trellis: Trellis
    matrices: np.ndarray
    kind: np.ndarray
    initial: np.ndarray
    group: np.ndarray
    weights: np.ndarray


class Smoothed(NamedTuple):
    """What a backward pass adds to. Empty arrays are left alone.

    Attributes:
        log_evidence: For each episode.
        by_matrix, by_initial: The gradient of the summed log evidence.
        probs: P(hidden | the whole episode), as `[step, static, changing]`.
    """

    log_evidence: np.ndarray
    by_matrix: np.ndarray
    by_initial: np.ndarray
    probs: np.ndarray

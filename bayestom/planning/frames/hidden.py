"""The hidden states that a belief allows, with those that behave alike merged, and how they move."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from bayestom.core.errors import TooLargeError
from bayestom.planning.frames.rows import distinct_rows
from bayestom.planning.problem import Problem

NEGLIGIBLE = 1e-7  # a static state less likely than this is kept alive only by a tiny lapse rate
DROPPED = -1
MAX_HIDDEN = 2_000


class HiddenStates(NamedTuple):
    """A process's hidden states.

    Attributes:
        of_cell: `[static, changing]`: the hidden state that stands for each of the problem's, or `DROPPED`.
        static, changing: One of the problem's states that each hidden state stands for.
    """

    of_cell: np.ndarray
    static: np.ndarray
    changing: np.ndarray

    def gather(self, joint: np.ndarray) -> np.ndarray:
        """Probabilities `[static, changing]` over these states. They lack the share of the dropped ones."""
        kept = self.of_cell != DROPPED
        return np.bincount(self.of_cell[kept], joint[kept], minlength=len(self.static))


def hidden_states(problem: Problem, joint: np.ndarray) -> HiddenStates:
    """Static states are alike if they share their kind and roles; changing states, if they move alike."""
    tables = problem.tables
    examples, group = distinct_rows(tables.kind, problem.role)
    likely = np.flatnonzero(np.bincount(group, joint.sum(axis=1)) > NEGLIGIBLE)
    of_cell = np.full(joint.shape, DROPPED)
    static: list[int] = []
    changing: list[int] = []
    for kept in likely:
        example = examples[kept]
        moves = np.moveaxis(tables.kernel[:, :, tables.kind[example]], 2, 0)
        distinct, merged = distinct_rows(moves, problem.role[example])
        of_cell[group == kept] = len(static) + merged
        static += [example] * len(distinct)
        changing += list(distinct)
        if len(static) > MAX_HIDDEN:
            raise TooLargeError(f"the belief allows more hidden states than the limit of {MAX_HIDDEN:,}.")
    return HiddenStates(of_cell, np.array(static), np.array(changing))


def dynamics(problem: Problem, hidden: HiddenStates, situations: np.ndarray, cues: np.ndarray) -> csr_array:
    """A process's `dynamics`, for these situations of the problem, each with its cue `[situation, hidden]`.

    The observation is `cue * outcomes + outcome`.
    """
    tables, size = problem.tables, len(hidden.static)
    outcomes = len(tables.observations)
    # Axes: situation, hidden, outcome, next changing state.
    moves = tables.kernel[situations[:, None], :, tables.kind[hidden.static], hidden.changing]
    situation, now, outcome, changing = np.nonzero(moves)
    observation = cues[situation, now] * outcomes + outcome
    following = hidden.of_cell[hidden.static[now], changing]
    return csr_array(
        (moves[situation, now, outcome, changing], (situation * size + now, observation * size + following)),
        shape=(len(situations) * size, (cues.max() + 1) * outcomes * size),
    )

"""Whole episodes at once: the batched filter, the smoother and the most likely path.

`observations` holds one sequence of labels for each episode, with `None` or NaN for a missing one, and
`inputs` holds the same for each input. Episodes may differ in length. Where several variables are
observed, each step is a tuple. `labels.indices_of` says how an integer array is read.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, ImpossibleObservationError, check_choice, check_probability
from bayestom.inference.data import MISSING, Data
from bayestom.inference.labels import Sequences, as_episodes, indices_of, lengths_of
from bayestom.inference.posterior import Posterior, log, log_sum, update
from bayestom.inference.tables import Tables
from bayestom.inference.trellis import Trellis, distinct_pairs, forward, forward_backward


@dataclass(frozen=True, eq=False)
class Marginals:
    """The posterior after each step of each episode, with all the steps laid end to end.

    Attributes:
        probs: `[step, static, changing]`.
        episode_starts: Each episode's first step, then the number of steps.
        log_evidence_so_far: log P(the episode's observations up to this step | inputs).
    """

    tables: Tables
    probs: np.ndarray
    episode_starts: np.ndarray
    log_evidence_so_far: np.ndarray

    @property
    def log_evidence(self) -> np.ndarray:
        """log P(observations | inputs) for each episode."""
        ends = np.append(0.0, self.log_evidence_so_far)[self.episode_starts[1:]]
        return np.where(np.diff(self.episode_starts) > 0, ends, 0.0)

    @property
    def surprise(self) -> np.ndarray:
        """-log P(observation | the earlier ones) for each step."""
        before = np.append(0.0, self.log_evidence_so_far)
        before[self.episode_starts] = 0.0
        return np.maximum(before[:-1] - self.log_evidence_so_far, 0.0)

    def marginal(self, name: str) -> np.ndarray:
        """One variable's probabilities, `[step, label]`."""
        index = self.tables.hidden_index(name)
        if name in self.tables.static:
            return self.probs.sum(axis=2) @ np.eye(len(self.tables.hidden[name]))[index[:, 0]]
        return self.probs.sum(axis=1) @ np.eye(len(self.tables.hidden[name]))[index[0]]

    def posterior(self, episode: int, step: int = -1) -> Posterior:
        """The labelled posterior at one step of one episode."""
        at = range(self.episode_starts[episode], self.episode_starts[episode + 1])[step]
        return self.tables.posterior(log(self.probs[at]), float(self.log_evidence_so_far[at]))


class Steps(NamedTuple):
    """Data ready for the compiled passes: a trellis, and the matrix of each of its distinct rows."""

    trellis: Trellis
    matrices: np.ndarray


def steps_of(tables: Tables, data: Data, lapse: float) -> Steps:
    """Lay out data in which any value may be missing."""
    check_probability("lapse", lapse)
    columns = [data.inputs[name] for name in tables.inputs] + [
        data.observed[name] for name in tables.observed
    ]
    pattern = np.zeros(data.num_rows, np.int64)
    for column in columns:
        pattern = distinct_pairs(pattern, column.astype(np.int64) - MISSING)[0]
    example = np.zeros(pattern.max(initial=-1) + 1, np.int64)
    example[pattern] = np.arange(data.num_rows)
    matrices, split = np.zeros((len(example), *tables.kernel.shape[2:])), len(tables.inputs)
    for at, row in enumerate(np.column_stack([column[example] for column in columns]).tolist()):
        matrices[at] = tables.matrix(row[:split], row[split:], lapse)
    lengths = np.diff(data.episode_starts)
    return Steps(Trellis.chains(lengths, pattern, np.zeros_like(pattern), len(tables.kind)), matrices)


def _as_data(tables: Tables, observations: Sequences, inputs: Mapping[str, Sequences] | None) -> Data:
    """Check episodes against the tables' variables."""
    episodes = as_episodes(observations)
    lengths, given = lengths_of(episodes), {}
    for name in inputs or {}:
        check_choice("input", name, tables.all_inputs | tables.inputs)
    for name, labels in tables.inputs.items():
        values = as_episodes(inputs[name]) if inputs and name in inputs else None
        if values is None or not np.array_equal(lengths_of(values), lengths):
            raise BayestomError(f"the model reads the input {name!r}: give one value for each observation.")
        given[name] = indices_of(name, values, labels)
    if len(tables.observed) == 1:
        seen = {name: indices_of(name, episodes, labels) for name, labels in tables.observed.items()}
    else:
        rows = [tables.observed_indices(step) for episode in episodes for step in episode]
        columns = np.array(rows, np.int64).reshape(-1, len(tables.observed)).T
        seen = dict(zip(tables.observed, columns, strict=True))
    return Data(seen, given, np.append(0, lengths.cumsum()), np.arange(len(lengths)))


def weigh_statics(
    tables: Tables, starts: np.ndarray, given_static: np.ndarray, log_joint: np.ndarray
) -> Marginals:
    """Join the two results of `trellis.forward`. It overwrites `given_static`."""
    if len(tables.kind) == 1:  # nothing to weigh
        return Marginals(tables, given_static, starts, log_joint[:, 0])
    log_static, log_evidence = update(0.0, log_joint)
    given_static *= np.exp(log_static)[:, :, None]
    return Marginals(tables, given_static, starts, log_evidence)


def filter_trellis(tables: Tables, trellis: Trellis, initial: np.ndarray, lapse: float = 0.0) -> Marginals:
    """Filter from `initial[episode, static, changing]`. An impossible step gets -inf log evidence."""
    matrices = tables.matrices(trellis.situation, trellis.observation, check_probability("lapse", lapse))
    return weigh_statics(tables, trellis.episode_starts, *forward(trellis, matrices, tables.kind, initial))


def forward_from_prior(tables: Tables, steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """`trellis.forward`, with every episode starting from the model's own prior."""
    initial = np.repeat(tables.initial[None], len(steps.trellis.episode_starts) - 1, axis=0)
    return forward(steps.trellis, steps.matrices, tables.kind, initial)


def _filter_possible(tables: Tables, data: Data, steps: Steps) -> Marginals:
    result = weigh_statics(tables, data.episode_starts, *forward_from_prior(tables, steps))
    if len(impossible := np.flatnonzero(result.log_evidence_so_far == -np.inf)):
        row = impossible[0]
        episode = data.episode_of_row[row]
        seen = [
            f"{name} = {labels[data.observed[name][row]]!r}"
            for name, labels in tables.observed.items()
            if data.observed[name][row] != MISSING
        ]
        raise ImpossibleObservationError(
            f"episode {episode}, step {row - data.episode_starts[episode]}: {', '.join(seen)} is impossible "
            "under the model, given the earlier steps. Allow for it with a lapse rate."
        )
    return result


def filter_episodes(
    tables: Tables,
    observations: Sequences,
    inputs: Mapping[str, Sequences] | None = None,
    *,
    lapse: float = 0.0,
) -> Marginals:
    """P(hidden state after each step | the episode up to and including that step)."""
    data = _as_data(tables, observations, inputs)
    return _filter_possible(tables, data, steps_of(tables, data, lapse))


def smooth_episodes(
    tables: Tables,
    observations: Sequences,
    inputs: Mapping[str, Sequences] | None = None,
    *,
    lapse: float = 0.0,
) -> Marginals:
    """P(hidden state after each step | the whole episode)."""
    data = _as_data(tables, observations, inputs)
    steps, episodes = steps_of(tables, data, lapse), len(data.subject)
    filtered = _filter_possible(tables, data, steps)
    smoothed = np.zeros_like(filtered.probs)
    group, weights = np.zeros(episodes, np.int64), np.ones((episodes, len(tables.kind)))
    forward_backward(*steps, tables.kind, tables.initial[None], group, weights, smoothed)
    return Marginals(tables, smoothed, data.episode_starts, filtered.log_evidence_so_far)


def most_likely_path(
    tables: Tables,
    observations: Sequence[Any],
    inputs: Mapping[str, Sequence[Any]] | None = None,
    *,
    lapse: float = 0.0,
) -> list[dict[str, Any]]:
    """The jointly most probable hidden state after each step of one episode (Viterbi).

    The state before the first step is summed out.
    """
    data = _as_data(tables, [observations], {name: [values] for name, values in (inputs or {}).items()})
    if not data.num_rows:
        return []
    steps = steps_of(tables, data, lapse)
    log_matrices, rows = log(steps.matrices), steps.trellis.row
    best = log_sum(log(tables.initial)[:, :, None] + log_matrices[rows[0], tables.kind], axis=1)
    came_from = []
    for row in rows[1:]:
        scores = best[:, :, None] + log_matrices[row, tables.kind]
        came_from.append(scores.argmax(axis=1))
        best = scores.max(axis=1)
    if best.max() == -np.inf:
        _filter_possible(tables, data, steps)  # names the impossible step
    static, now = divmod(int(best.argmax()), best.shape[1])
    path = [now]
    for pointers in reversed(came_from):
        path.append(pointers[static, path[-1]])
    cells = (np.unravel_index(static * best.shape[1] + state, tables.shape) for state in reversed(path))
    return [
        {name: labels[i] for (name, labels), i in zip(tables.hidden.items(), cell, strict=True)}
        for cell in cells
    ]

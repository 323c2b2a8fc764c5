"""Observed behaviour as arrays, checked against a model's variables: what filters and fits read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from bayestom.core.errors import BayestomError

MISSING = -1  # a discrete value that was not recorded; a continuous one is NaN


class RowError(BayestomError):
    """A fault at one row of some `Data`, which whoever read the data can name in the file's own terms."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row, self.cause = int(row), cause

    def __str__(self) -> str:
        return f"row {self.row}: {self.cause}"


def is_missing(column: np.ndarray) -> np.ndarray:
    return np.isnan(column) if column.dtype.kind == "f" else column == MISSING


@dataclass(frozen=True, eq=False)
class Data:
    """Episodes with their steps laid end to end, a row a step.

    Attributes:
        observed, inputs: For each variable, a value for each row: a label's index or `MISSING` if it is
            discrete, and a number or NaN if it is continuous.
        episode_starts: Each episode's first row, then the number of rows.
        subject: Each episode's subject, counted from 0. A subject's episodes are adjacent, in order of play.
    """

    observed: dict[str, np.ndarray]
    inputs: dict[str, np.ndarray]
    episode_starts: np.ndarray
    subject: np.ndarray

    @property
    def num_rows(self) -> int:
        return int(self.episode_starts[-1])

    @property
    def episode_of_row(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.subject)), np.diff(self.episode_starts))

    def unit_starts(self, by_subject: bool) -> np.ndarray:
        """The first episode of each independent unit, a subject or else an episode, then their number."""
        changes = np.diff(self.subject, prepend=-1) != 0
        firsts = np.flatnonzero(changes) if by_subject else np.arange(len(self.subject))
        return np.append(firsts, len(self.subject))

    def select(self, episodes: np.ndarray) -> "Data":
        """The episodes with these indices, in rising order. Their subjects are counted afresh."""
        starts, rows = episode_rows(self.episode_starts, episodes)
        return Data(
            {name: column[rows] for name, column in self.observed.items()},
            {name: column[rows] for name, column in self.inputs.items()},
            starts,
            np.unique(self.subject[episodes], return_inverse=True)[1],
        )

    @contextmanager
    def part(self, episodes: np.ndarray) -> Iterator[tuple["Data", np.ndarray]]:
        """`select(episodes)` and its rows. A `RowError` about the part is raised again about the whole."""
        rows = episode_rows(self.episode_starts, episodes)[1]
        try:
            yield self.select(episodes), rows
        except RowError as error:
            raise RowError(rows[error.row], error.cause) from None


def episode_rows(episode_starts: np.ndarray, episodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where some episodes start once they are laid end to end, and the rows that they are made of."""
    lengths = np.diff(episode_starts)[episodes]
    starts = np.append(0, lengths.cumsum())
    return starts, np.arange(starts[-1]) + np.repeat(episode_starts[episodes] - starts[:-1], lengths)

"""Observed behaviour as arrays, checked against a model's variables: what filters and fits read."""

from dataclasses import dataclass

import numpy as np

MISSING = -1  # a discrete value that was not recorded; a continuous one is NaN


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

    def select(self, episodes: np.ndarray) -> "Data":
        """The episodes with these indices, in rising order. Their subjects are counted afresh."""
        starts, rows = episode_rows(self.episode_starts, episodes)
        return Data(
            {name: column[rows] for name, column in self.observed.items()},
            {name: column[rows] for name, column in self.inputs.items()},
            starts,
            np.unique(self.subject[episodes], return_inverse=True)[1],
        )


def episode_rows(episode_starts: np.ndarray, episodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where some episodes start once they are laid end to end, and the rows that they are made of."""
    lengths = np.diff(episode_starts)[episodes]
    starts = np.append(0, lengths.cumsum())
    return starts, np.arange(starts[-1]) + np.repeat(episode_starts[episodes] - starts[:-1], lengths)

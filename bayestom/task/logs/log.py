"""A checked log: a row a step, sorted by subject, episode and step."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError, ImpossibleObservationError, unknown
from bayestom.inference.data import MISSING, Data, RowError, episode_rows
from bayestom.task.logs.cells import Cells, plain_name


@dataclass(frozen=True, eq=False)
class Log:
    """Get one from `read_log`. Its length is its number of episodes.

    Attributes:
        source: The file's name, for messages.
        episodes, subjects: Each episode's id, and its subject's id if the log names subjects.
        starts: Each episode's first row, then the number of rows.
        row_numbers, step_numbers: Each row's number in the source, and its step as written there.
        observed, inputs: The variables' values, as in `inference.Data`. Our `action` is among the inputs.
        variables: The labels that their indices stand for, or `float`.
        table: The source's rows in this order, with all their columns.
        id_columns: What that table calls the subject, the episode and the step.
    """

    SUBJECT: ClassVar[str] = "subject"  # what results call the subject

    source: str
    episodes: np.ndarray
    subjects: np.ndarray | None
    starts: np.ndarray
    row_numbers: np.ndarray
    step_numbers: np.ndarray
    observed: dict[str, np.ndarray]
    inputs: dict[str, np.ndarray]
    variables: dict[str, Any]
    table: pd.DataFrame
    id_columns: tuple[str, str, str]

    def __len__(self) -> int:
        return len(self.episodes)

    @property
    def subject_of_episode(self) -> np.ndarray:
        """Counted from 0. Without subjects, each episode is its own."""
        if self.subjects is None:
            return np.arange(len(self))
        return np.append(0, np.cumsum(self.subjects[1:] != self.subjects[:-1]))

    @property
    def data(self) -> Data:
        return Data(self.observed, self.inputs, self.starts, self.subject_of_episode)

    def select(self, episodes: np.ndarray) -> Self:
        """The episodes with these indices."""
        starts, rows = episode_rows(self.starts, episodes)
        return replace(
            self,
            episodes=self.episodes[episodes],
            subjects=None if self.subjects is None else self.subjects[episodes],
            starts=starts,
            row_numbers=self.row_numbers[rows],
            step_numbers=self.step_numbers[rows],
            observed={name: column[rows] for name, column in self.observed.items()},
            inputs={name: column[rows] for name, column in self.inputs.items()},
            table=self.table.iloc[rows],
        )

    def column(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A column that holds for a whole episode, such as a treatment: each one's index, and the levels."""
        column = plain_name(name)
        if column not in self.table:
            raise BayestomError(f"{self.source}: {unknown('column', name, self.table.columns)}")
        codes, levels = Cells(self.table, self.table.columns.tolist(), self.source).ids(column)
        advice = (
            " If it marks blocks, name their column as the episode's. If it differs from trial to trial, "
            "make it an input of the model, and let it index a vector parameter."
        )
        return self.by_episode(codes, name, advice), levels

    def by_episode(self, values: np.ndarray, name: str, advice: str = "") -> np.ndarray:
        """Each episode's value, from rows that must agree within it."""
        firsts = values[self.starts[:-1]]
        for at in np.flatnonzero(values != np.repeat(firsts, np.diff(self.starts)))[:1]:
            raise BayestomError(
                f"{self.place(at)}: {name} changes within the episode, and must hold for all of it.{advice}"
            )
        return firsts

    @staticmethod
    def json_key(label: Any) -> str:
        return str(label).lower() if isinstance(label, bool) else str(label)

    def check_possible(self, log_predictive: np.ndarray, advice: str) -> None:
        """Name the first row that has probability zero."""
        for at in np.flatnonzero(log_predictive == -np.inf)[:1]:
            raise ImpossibleObservationError(
                f"{self.place(at)}: {self._seen_in(at) or 'this row'} is impossible {advice}"
            )

    @contextmanager
    def naming_rows(self) -> Iterator[None]:
        """Report a fault in a row of `data` as one in the source's row."""
        try:
            yield
        except RowError as error:
            raise BayestomError(f"{self.place(error.row)}: {error.cause}") from error

    def _seen_in(self, at: int) -> str:
        seen = []
        for name, column in self.observed.items():
            labels, value = self.variables[name], column[at].item()
            if labels is float and not np.isnan(value):
                seen.append(f"{name} {value!r}")
            elif labels is not float and value != MISSING:
                seen.append(f"{name} {labels[value]!r}")
        return " with ".join(seen)

    def place(self, at: Any) -> str:
        """Where a row is, for a message."""
        episode = np.searchsorted(self.starts, at, side="right") - 1
        whose = "" if self.subjects is None else f"{self.SUBJECT} {self.subjects.tolist()[episode]!r}, "
        when = f"episode {self.episodes.tolist()[episode]!r}, step {self.step_numbers[at]}"
        return f"{self.source}, row {self.row_numbers[at]} ({whose}{when})"

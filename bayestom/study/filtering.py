"""The posterior after every row of a log."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError, check_choice, check_count, check_probability
from bayestom.inference.data import episode_rows
from bayestom.inference.filtering import Filtered
from bayestom.task.loading import TaskLike, as_task
from bayestom.task.logs.cells import label_parser, plain_name
from bayestom.task.logs.log import Log
from bayestom.task.logs.order import Order, put_in_order
from bayestom.task.logs.reading import Columns, LogLike, read_cells
from bayestom.task.task import Params, Task

if TYPE_CHECKING:
    import xarray as xr

FORMAT, VERSION = "bayestom-posteriors", 1


@dataclass(frozen=True, eq=False)
class Inferred:
    """Filtered posteriors, with the rows of all episodes laid end to end as in `log`.

    Attributes:
        variables: Each discrete hidden variable's labels.
        marginals: For each of them, `[row, label]`, given the rows up to and including that one.
        surprise: -log P(the row | the earlier ones), in nats.
        ess: The particles' effective sample size; NaN for an exact filter.
        traits: If they were inferred, each continuous trait's posterior mean after each episode.
        means, sds: For each continuous hidden variable and each carried one, `[row, ...]`.
        scored: The variable that the task's beliefs are about.
        by_subject: Whether anything lasts across a subject's episodes.
    """

    log: Log
    variables: Mapping[str, tuple[Any, ...]]
    marginals: dict[str, np.ndarray]
    surprise: np.ndarray
    ess: np.ndarray
    traits: Mapping[str, np.ndarray] = field(default_factory=dict)
    means: Mapping[str, np.ndarray] = field(default_factory=dict)
    sds: Mapping[str, np.ndarray] = field(default_factory=dict)
    scored: str | None = None
    by_subject: bool = False

    @classmethod
    def of(cls, task: Task, log: Log, filtered: Filtered) -> "Inferred":
        variables = {name: task.hidden[name] for name in filtered.marginals}
        return cls(
            log,
            variables,
            dict(filtered.marginals),
            surprise=0.0 - filtered.log_predictive,
            ess=filtered.ess,
            means=filtered.means,
            sds=filtered.sds,
            scored=task.scored,
            by_subject=bool(task.per_subject),
        )

    @property
    def episode_log_evidence(self) -> np.ndarray:
        """For each episode, log P(what was observed | the inputs, and the subject's earlier episodes)."""
        return 0.0 - np.add.reduceat(self.surprise, self.log.starts[:-1])

    @property
    def log_evidence(self) -> np.ndarray:
        """log P(what was observed | the inputs), by subject if anything lasts, and else by episode."""
        if self.by_subject:
            return np.bincount(self.log.subject_of_episode, self.episode_log_evidence)
        return self.episode_log_evidence

    @property
    def _moments(self) -> dict[str, np.ndarray]:
        """`mean_NAME` and `sd_NAME` of the continuous variables."""
        both = (("mean", self.means), ("sd", self.sds))
        return {f"{moment}_{name}": values for moment, group in both for name, values in group.items()}

    def to_frame(self) -> pd.DataFrame:
        """A row for each row of the log, with a column `variable=label` for each probability."""
        log, lengths = self.log, np.diff(self.log.starts)
        columns: dict[str, Any] = (
            {} if log.subjects is None else {log.SUBJECT: np.repeat(log.subjects, lengths)}
        )
        columns |= {"episode": np.repeat(log.episodes, lengths), "step": log.step_numbers}
        columns |= {"surprise": self.surprise} | ({} if np.isnan(self.ess).all() else {"ess": self.ess})
        for name, labels in self.variables.items():
            columns |= {f"{name}={label}": self.marginals[name][:, at] for at, label in enumerate(labels)}
        for name, values in self._moments.items():
            for cell in np.ndindex(values.shape[1:]):
                columns[name + "".join(f"_{at}" for at in cell)] = values[:, *cell]
        return pd.DataFrame(columns, copy=False)

    def to_xarray(self) -> "xr.Dataset":
        """`p_VARIABLE`, `surprise` and `ess` over `episode` and `step` (from 0), padded with NaN."""
        import xarray as xr

        log, lengths = self.log, np.diff(self.log.starts)
        present = np.arange(lengths.max()) < lengths[:, None]

        def padded(values: np.ndarray, *axes: str) -> tuple[tuple[str, ...], np.ndarray]:
            full = np.full(present.shape + values.shape[1:], np.nan)
            full[present] = values
            return ("episode", "step", *axes), full

        data: dict[str, Any] = {f"p_{name}": padded(probs, name) for name, probs in self.marginals.items()}
        for name, values in self._moments.items():
            data[name] = padded(
                values, *(f"{name.partition('_')[2]}_dim_{at}" for at in range(values.ndim - 1))
            )
        data |= {"surprise": padded(self.surprise), "ess": padded(self.ess)}
        data |= {"log_evidence": ("episode", self.episode_log_evidence)}
        data |= {f"mean_{name}": ("episode", values) for name, values in self.traits.items()}
        coords: dict[str, Any] = {name: list(map(str, labels)) for name, labels in self.variables.items()}
        coords |= {"episode": log.episodes, "step": np.arange(lengths.max())}
        coords |= {} if log.subjects is None else {log.SUBJECT: ("episode", log.subjects)}
        return xr.Dataset(data, coords, {"format": FORMAT, "version": VERSION})

    def _step_records(self, rows: slice) -> list[dict[str, Any]]:
        columns = {"step": self.log.step_numbers[rows].tolist(), "surprise": self.surprise[rows].tolist()}
        columns |= {} if np.isnan(self.ess[rows.start]) else {"ess": self.ess[rows].tolist()}
        for name, probs in self.marginals.items():
            keys = list(map(self.log.json_key, self.variables[name]))
            columns[name] = [dict(zip(keys, row, strict=True)) for row in probs[rows].tolist()]
        for name, values in self._moments.items():
            columns[name] = np.where(np.isfinite(values[rows]), values[rows], np.array(None)).tolist()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def episode_records(self) -> Iterator[dict[str, Any]]:
        """Each episode as `bayestom infer --json` gives it."""
        log, subjects = self.log, None if self.log.subjects is None else self.log.subjects.tolist()
        evidence = self.episode_log_evidence.tolist()
        for at, episode in enumerate(log.episodes.tolist()):
            record = {"episode": episode, "log_evidence": evidence[at]}
            if subjects is not None:
                record[log.SUBJECT] = subjects[at]
            if self.traits:
                record["traits"] = {name: float(means[at]) for name, means in self.traits.items()}
            yield record | {"steps": self._step_records(slice(*log.starts[at : at + 2]))}

    def truth(self, frame: pd.DataFrame, name: str | None = None) -> np.ndarray:
        """For each row, the true label's index, from the column `true_NAME` of the log as a DataFrame."""
        name = str(self.scored) if name is None else name
        check_choice("hidden variable", name, self.variables)
        column = plain_name(f"true_{name}")
        if column not in map(plain_name, frame.columns):
            raise BayestomError(f"the log has no column true_{name}; `simulate` writes one.")
        cells = read_cells(frame, [column], self.log.id_columns, keep_others=False)
        order = put_in_order(cells, *self.log.id_columns)
        place = {key: at for at, key in enumerate(_episode_keys(order))}
        episodes = np.array([place.get(key, -1) for key in _episode_keys(self.log)])
        starts, rows = episode_rows(order.starts, episodes)
        if len(place) != len(episodes) or episodes.min() < 0 or not np.array_equal(starts, self.log.starts):
            raise BayestomError("this DataFrame has other episodes or steps than the log that was filtered.")
        truth = cells.integers(column, label_parser(name, self.variables[name]), required=True)
        return truth[order.rows[rows]]


def _episode_keys(log: Log | Order) -> list[tuple[Any, Any]]:
    subjects = [None] * len(log.episodes) if log.subjects is None else log.subjects.tolist()
    return list(zip(subjects, log.episodes.tolist(), strict=True))


def infer(
    model: TaskLike,
    log: LogLike,
    params: Params | None = None,
    *,
    particles: int | None = None,
    lapse: float = 0.0,
    seed: int = 0,
) -> Inferred:
    """The posterior over the hidden state after each row of a log.

    Args:
        model: A model or a task.
        log: What `read_log` gave, or a table whose columns have the model's own names.
        params: Parameter values; the others are the task's, or their prior medians.
        particles: Use a particle filter of this size. Without it the result is exact wherever the model
            allows.
        lapse: The probability that the partner acts at random.
    """
    task = as_task(model).changed(params=params)
    log = task.read_log(log, Columns())
    lapse, seed = check_probability("lapse", lapse), check_count("seed", seed, least=0)
    return Inferred.of(task, log, task.filter(log, particles=particles, lapse=lapse, seed=seed))

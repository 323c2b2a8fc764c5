"""A task, a log and a user's options, checked and turned into a design with labels."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import jax
import numpy as np

from bayestom.core.errors import BayestomError, ModelError, check_choice, check_probability
from bayestom.inference.fitting.design import Design, make_design
from bayestom.inference.fitting.evidence import Evidence
from bayestom.inference.fitting.sampling import is_possible
from bayestom.inference.model import Model
from bayestom.inference.program.variables import discrete
from bayestom.study.fitting.derived import reported_shapes
from bayestom.study.fitting.variables import Dimensions
from bayestom.task.loading import TaskLike, as_task
from bayestom.task.logs.log import Log
from bayestom.task.logs.reading import Columns, LogLike
from bayestom.task.task import Task

_TAKEN = ("chain", "draw", "subject", "episode", "row", "group")  # dimensions that any fit may have


def subject_ids(log: Log) -> list[Any]:
    """Without a subject column, each episode is a subject."""
    return list(dict.fromkeys((log.episodes if log.subjects is None else log.subjects).tolist()))


def episode_ids(log: Log) -> list[Any]:
    """An id that several subjects use becomes `SUBJECT/EPISODE`."""
    episodes = log.episodes.tolist()
    if log.subjects is None or len(set(episodes)) == len(episodes):
        return episodes
    return [f"{subject}/{episode}" for subject, episode in zip(log.subjects, episodes, strict=True)]


def log_digest(log: Log) -> str:
    """A fingerprint of the episodes' bounds, of their subjects and of the values in their rows."""
    columns = [log.starts, log.subject_of_episode]
    columns += [values for _, values in sorted((log.observed | log.inputs).items())]
    numbers = np.nan_to_num(np.concatenate(columns).astype("<f8"), nan=-np.inf)
    return hashlib.sha256(numbers.tobytes()).hexdigest()[:16]


def unit_of(model: Model) -> str:
    """What has a log-likelihood of its own."""
    return "subject" if model.per_subject else "episode"


def open_log(task: TaskLike, log: LogLike) -> tuple[Task, Log]:
    opened = as_task(task)
    return opened, opened.read_log(log, Columns())


@dataclass(frozen=True, eq=False)
class Setup:
    """What is to be fitted. Get one from `set_up`.

    Attributes:
        group: Each episode's group in the design.
        by: For each parameter that differs by condition, its column.
        levels: Each such column's level in each episode, and the levels' labels.
    """

    task: Task
    log: Log
    design: Design
    group: np.ndarray
    by: dict[str, str]
    levels: dict[str, tuple[np.ndarray, np.ndarray]]
    lapse: float

    @cached_property
    def evidence(self) -> Evidence:
        """The whole log, once the model has shown that it can produce it."""
        evidence = self.task.evidence(self.log, self.group, self.lapse)
        if not is_possible(self.design, evidence.likelihood):
            self.task.changed(params=self.design.fixed).filter(
                self.log, particles=None, lapse=self.lapse, seed=0
            )
            raise ModelError("the model's log-likelihood is not finite at any draw from its priors.")
        return evidence

    def evidence_of(self, episodes: np.ndarray) -> Evidence:
        return self.task.evidence(self.log.select(episodes), self.group[episodes], self.lapse)

    def dimension(self, column: str) -> str:
        """A column's name as that of a dimension."""
        name = column.replace("/", "_")
        return f"{name}_level" if name in (*_TAKEN, *self.design.model.prior.shapes) else name

    def level_of_group(self, column: str) -> np.ndarray:
        first_episode = np.unique(self.group, return_index=True)[1]
        return self.levels[column][0][first_episode]

    def _group_ids(self) -> list[Any]:
        """A subject who plays in several conditions has parameter values in each: `SUBJECT/LEVEL`."""
        ids = subject_ids(self.log)
        if len(self.design.group_subject) == len(ids):
            return ids
        columns = [[ids[at] for at in self.design.group_subject]]
        columns += [labels[self.level_of_group(column)] for column, (_, labels) in self.levels.items()]
        return ["/".join(map(str, parts)) for parts in zip(*columns, strict=True)]

    def labels(self, dims: Mapping[str, Any] | None) -> tuple[Dimensions, dict[str, Sequence[Any]]]:
        """The dimensions of the parameters, and their coordinates."""
        model = self.design.model
        variables = discrete(model.hidden | model.observed | model.all_inputs)
        coords: dict[str, Any] = {self.dimension(name): labels for name, (_, labels) in self.levels.items()}
        axes, shapes = {}, model.prior.shapes | reported_shapes(self.design)
        for name, wanted in (_probabilities_of(model) | dict(dims or {})).items():
            check_choice("parameter", name, shapes)
            if isinstance(wanted, str):
                check_choice("variable with labels", wanted, variables)
            dim, labels = (wanted, variables[wanted]) if isinstance(wanted, str) else (None, list(wanted))
            if shapes[name] != (len(labels),):
                raise BayestomError(f"{name} has the shape {shapes[name]}, not {len(labels)} values.")
            axes[name] = [f"{name}_dim_0" if dim is None or dim in coords else dim]
            coords[axes[name][0]] = labels
        if self.design.spreads:
            coords["subject"] = self._group_ids()
        by = {name: self.dimension(column) for name, column in self.by.items()}
        return Dimensions("subject", by, axes), coords


@lru_cache(maxsize=64)
def _probabilities_of(model: Model) -> dict[str, str]:
    """The parameters that a `Categorical` takes as they are, each with the variable that it samples."""
    found = {}

    def look(params: dict[str, jax.Array], key: jax.Array) -> None:
        state = model.sample_start(key, params)
        inputs = {name: 0.0 if labels is float else 0 for name, labels in model.inputs.items()}
        sites = model.process.start.run([state], params, {}) | model.process.step.run(
            [state, inputs], params, {}
        )
        for variable in sites.keys() & discrete(model.hidden | model.observed).keys():
            taken = jax.tree.leaves(sites[variable].distribution)
            vectors = {name: value for name, value in params.items() if value.ndim == 1}
            found.update(
                {name: variable for name, value in vectors.items() if any(value is x for x in taken)}
            )

    if any(len(shape) == 1 for shape in model.prior.shapes.values()):
        with jax.enable_x64(True):
            example = {name: np.ones(shape) for name, shape in model.prior.shapes.items()}
            jax.eval_shape(look, example, jax.random.key(0))
    return found


def set_up(
    task: TaskLike,
    log: LogLike,
    *,
    vary: Sequence[str] | str | None = None,
    by: Mapping[str, str] | None = None,
    params: Mapping[str, Any] | None = None,
    spread: Any = None,
    lapse: float = 0.0,
) -> Setup:
    """Check the options, which `fit` explains."""
    task, log = open_log(task, log)
    varying, by = [vary] if isinstance(vary, str) else list(vary or ()), {} if by is None else by
    if not isinstance(by, Mapping) or not all(isinstance(column, str) for column in by.values()):
        raise BayestomError(
            f'by takes each parameter with its column, as in {{"beta": "group"}}, not {by!r}.'
        )
    if varying and log.subjects is None:
        raise BayestomError(
            f"parameters can vary only by subject. Say which column of {log.source} names it."
        )
    levels = {column: log.column(column) for column in by.values()}
    design, group = make_design(
        task.model,
        log.subject_of_episode,
        vary=varying,
        levels={name: levels[column][0] for name, column in by.items()},
        fixed=params,
        spread=spread,
    )
    return Setup(task, log, design, group, dict(by), levels, check_probability("lapse", lapse))

"""A log, laid out for fitting a model: its likelihood, and what a parameter draw says of the rows."""

from functools import partial
from typing import Protocol

import jax
import numpy as np

from bayestom.inference.data import MISSING, Data, is_missing
from bayestom.inference.fitting.compiling import OFTEN_RUN
from bayestom.inference.fitting.priors import Arrays
from bayestom.inference.fitting.scanned import ScannedLikelihood, scan_data
from bayestom.inference.fitting.tabulated import Episodes
from bayestom.inference.fitting.target import DataLikelihood
from bayestom.inference.fitting.unrolled import UnrolledLikelihood, can_unroll, unroll
from bayestom.inference.model import Model
from bayestom.inference.program.variables import MAX_CELLS, count, flatten
from bayestom.inference.trellis import Trellis

_WORTH_A_CALLBACK = 100_000  # cells in all the rows' matrices, past which the compiled pass beats a scan

Values = dict[str, np.ndarray]


class Evidence(Protocol):
    """What a fit needs of a task's log. Parameter values have a leading axis of groups."""

    likelihood: DataLikelihood

    def predict(self, params: Values, rng: np.random.Generator) -> Values:
        """For each row, a draw of each observed variable given the unit's earlier rows."""

    def types(self, params: Values) -> Values:
        """P(label | the unit's rows) as `[unit, label]`, for the discrete variables that a unit keeps."""


@partial(jax.jit, compiler_options=OFTEN_RUN)
def _types(likelihood: ScannedLikelihood | UnrolledLikelihood, params: Arrays) -> Arrays:
    return likelihood.types(params)


@partial(jax.jit, compiler_options=OFTEN_RUN)
def _predict(likelihood: ScannedLikelihood, params: Arrays, seed: int) -> Arrays:
    return likelihood.predict(params, seed)


class ModelEvidence:
    """The `Evidence` of any `Data`, by the quickest exact likelihood that the model allows.

    Args:
        group: For each episode, whose parameters apply.
    """

    def __init__(self, model: Model, data: Data, group: np.ndarray, lapse: float = 0.0) -> None:
        self._scanned = scan_data(model, data, group, lapse)
        self._typed: ScannedLikelihood | UnrolledLikelihood = self._scanned
        self.likelihood: DataLikelihood = self._scanned
        if not lapse and can_unroll(model, data):
            self.likelihood = self._typed = unroll(model, data, group)
        elif _is_worth_tables(model, data, group):
            self._episodes = _tabulate(model, data, group, lapse)
            self.likelihood = self._episodes.likelihood

    def predict(self, params: Values, rng: np.random.Generator) -> Values:
        with jax.enable_x64(True):
            return jax.tree.map(np.asarray, _predict(self._scanned, params, rng.integers(2**31)))

    def types(self, params: Values) -> Values:
        if not self._scanned.model.static:
            return {}
        with jax.enable_x64(True):
            return jax.tree.map(np.asarray, _types(self._typed, params))


def _is_worth_tables(model: Model, data: Data, group: np.ndarray) -> bool:
    """The compiled pass takes independent episodes with one observed variable and no missing input."""
    if not model.finite or model.per_subject or len(model.observed) > 1:
        return False
    if any(is_missing(data.inputs[name]).any() for name in model.inputs):
        return False
    cells = count(model.static) * count(model.changing) ** 2
    matrices = min(data.num_rows, (group.max() + 1) * count(model.inputs) * count(model.observed))
    return data.num_rows * cells >= _WORTH_A_CALLBACK and matrices * cells <= MAX_CELLS // 10


def _tabulate(model: Model, data: Data, group: np.ndarray, lapse: float) -> Episodes:
    (seen,) = (data.observed[name] for name in model.observed)
    observation = np.where(seen == MISSING, count(model.observed), seen).astype(np.int64)
    inputs = {name: data.inputs[name].astype(np.int64) for name in model.inputs}
    situation = flatten(model.inputs, inputs) + np.zeros_like(observation)
    trellis = Trellis.chains(np.diff(data.episode_starts), situation, observation, len(model.kind))
    return Episodes(model, trellis, np.ones((len(group), len(model.kind))), group, lapse)

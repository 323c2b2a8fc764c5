"""The likelihood of a finite model, by the compiled forward-backward pass over a `Trellis`.

JAX differentiates the model's tables, and the pass supplies the gradient with respect to those tables.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.inference.fitting.compiling import OFTEN_RUN
from bayestom.inference.fitting.padding import pad_rows
from bayestom.inference.fitting.priors import Arrays, of_groups
from bayestom.inference.model import Model
from bayestom.inference.program.variables import check_size, grid, sizes
from bayestom.inference.trellis import Trellis, distinct_pairs, forward_backward, predict

# Compiled code finds its episodes by number, so that it serves every log whose tables have the same shape.
_episodes: "WeakValueDictionary[int, Episodes]" = WeakValueDictionary()
_numbers = count()


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class TabulatedLikelihood:
    """What JAX needs to know of some `Episodes`, which must outlive it. The unit is the episode.

    Attributes:
        situation, observation, row_group: The distinct triples that occur, a row each.
        merge: For each distinct start, `[static, class]`: the static states' weights, summed by class.
        mixes: Whether a lapse or a missing observation makes a row a mixture of outcomes.
    """

    model: Model = field(metadata={"static": True})
    units: int = field(metadata={"static": True})
    lapse: float = field(metadata={"static": True})
    mixes: bool = field(metadata={"static": True})
    number: np.ndarray
    situation: np.ndarray
    observation: np.ndarray
    row_group: np.ndarray
    merge: np.ndarray
    start_group: np.ndarray

    def _by_row(self, params: Arrays, function: Callable[..., jax.Array]) -> jax.Array:
        """`function(params, situation, observation)` for each row."""
        each = jax.vmap(lambda group, *at: function(of_groups(params, group), *at))
        return each(self.row_group, self.situation, self.observation)

    def by_outcome(self, params: Arrays) -> jax.Array:
        """Each row's matrix for each outcome, `[row, outcome, kind, now, next]`."""

        def every(values: Arrays, situation: jax.Array, _observation: jax.Array) -> jax.Array:
            return grid(partial(self.model.matrix, values, situation), sizes(self.model.observed))

        return self._by_row(params, every)

    def tables(self, params: Arrays) -> tuple[jax.Array, jax.Array]:
        """The rows' matrices, and each start as `[start, class, changing]`."""
        if self.mixes:
            (outcomes,) = sizes(self.model.observed)
            recorded = (1 - self.lapse) * jax.nn.one_hot(self.observation, outcomes) + self.lapse / outcomes
            weights = jnp.where(self.observation[:, None] == outcomes, 1.0, recorded)  # missing: any outcome
            matrices = jnp.einsum("ro,rokij->rkij", weights, self.by_outcome(params))
        else:
            matrices = self._by_row(params, self.model.matrix)
        initial = jax.vmap(lambda group: self.model.initial(of_groups(params, group)))(self.start_group)
        return matrices, jnp.einsum("gsc,gsj->gcj", self.merge, initial)

    def pointwise(self, params: Arrays) -> jax.Array:
        return _pointwise(self.units, self.number, self.tables(params))

    def total(self, params: Arrays) -> jax.Array:
        return _total(self.number, self.tables(params))


def _call(method: Callable[..., Any], shapes: list[Any], number: Any, arrays: Any) -> list[jax.Array]:
    """Call a method of `Episodes` from compiled code.

    XLA may call back on a thread where our float64 setting does not hold, so numbers cross as their halves.
    """
    kind = arrays[0].dtype
    half = np.dtype(f"uint{4 * kind.itemsize}")

    def on_host(number: Any, *halves: Any) -> list[np.ndarray]:
        given = (np.asarray(array).view(kind)[..., 0].astype(float) for array in halves)
        return [array.astype(kind)[..., None].view(half) for array in method(_episodes[int(number)], *given)]

    results = [jax.ShapeDtypeStruct((*shape, 2), half) for shape in shapes]
    halves = [jax.lax.bitcast_convert_type(array, half) for array in arrays]
    returned = jax.pure_callback(on_host, results, number, *halves, vmap_method="sequential")
    return [jax.lax.bitcast_convert_type(array, kind) for array in returned]


def _pointwise_and_arguments(units: int, number: Any, tables: Any) -> tuple[jax.Array, Any]:
    return _call(Episodes.forward, [(units,)], number, tables)[0], (number, tables)


def _pointwise_gradients(_units: int, arguments: Any, weights: jax.Array) -> tuple[None, Any]:
    number, tables = arguments
    return None, tuple(_call(Episodes.backward, [a.shape for a in tables], number, (*tables, weights)))


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _pointwise(units: int, number: Any, tables: Any) -> jax.Array:
    return _pointwise_and_arguments(units, number, tables)[0]


_pointwise.defvjp(_pointwise_and_arguments, _pointwise_gradients)


def _total_and_gradients(number: Any, tables: Any) -> tuple[jax.Array, tuple[jax.Array, ...]]:
    value, *gradients = _call(Episodes.forward_backward, [(1,), *(a.shape for a in tables)], number, tables)
    return value[0], tuple(gradients)


@jax.custom_vjp
def _total(number: Any, tables: Any) -> jax.Array:
    return _total_and_gradients(number, tables)[0]


_total.defvjp(_total_and_gradients, lambda gradients, scale: (None, tuple(scale * g for g in gradients)))


@partial(jax.jit, compiler_options=OFTEN_RUN)
def _tables_and_emissions(likelihood: TabulatedLikelihood, params: Arrays) -> tuple[jax.Array, ...]:
    return *likelihood.tables(params), likelihood.by_outcome(params).sum(axis=-1)


class Episodes:
    """Independent episodes under one finite model, and their `likelihood`.

    Args:
        weights: `[episode, static]`, multiplied into the model's first state.
        group: For each episode, whose parameters apply.
    """

    def __init__(
        self, model: Model, trellis: Trellis, weights: np.ndarray, group: np.ndarray, lapse: float = 0.0
    ) -> None:
        # Static states that differ only in how they start are run as one class. Episodes with the same group
        # and weights have the same start.
        columns = np.vstack([model.kind, trellis.factors])
        _, example, class_of = np.unique(columns, axis=1, return_index=True, return_inverse=True)
        starts, start_of = np.unique(np.column_stack([group, weights]), axis=0, return_inverse=True)
        merge = starts[:, 1:, None] * np.eye(len(example))[class_of.ravel()]
        self._kind, self._start_of = model.kind[example], start_of.ravel()
        self._possible = 1.0 * merge.any(axis=1)[self._start_of]
        # Only the (group, situation, observation) triples that occur are ever computed.
        edge_group = np.repeat(group[trellis.episode_of_step], np.diff(trellis.step_starts))
        row, (row_group, pair) = distinct_pairs(edge_group, trellis.row)
        check_size(len(pair) * (int(model.kind.max()) + 1) * math.prod(sizes(model.changing)) ** 2)
        self._trellis = trellis._replace(row=row, factors=np.ascontiguousarray(trellis.factors[:, example]))

        number = next(_numbers)
        _episodes[number] = self
        self.likelihood = TabulatedLikelihood(
            model=model,
            units=len(group),
            lapse=lapse,
            mixes=bool(lapse or (trellis.observation == sizes(model.observed)[0]).any()),
            number=np.asarray(number, np.int32),
            situation=pad_rows(trellis.situation[pair]),
            observation=pad_rows(trellis.observation[pair]),
            row_group=pad_rows(row_group),
            merge=pad_rows(merge, least=8),
            start_group=pad_rows(starts[:, 0].astype(int), least=8),
        )

    def _passes(self, matrices: np.ndarray, initial: np.ndarray, chosen: Any, **options: Any) -> Any:
        possible = self._possible * chosen
        return forward_backward(
            self._trellis, matrices, self._kind, initial, self._start_of, possible, **options
        )

    def forward(self, matrices: np.ndarray, initial: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each episode's log-likelihood, alone in a tuple."""
        return self._passes(matrices, initial, True, backward=False)[:1]

    def backward(self, matrices: np.ndarray, initial: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
        """The gradients of a weighted sum over episodes. It takes a pass for each distinct weight."""
        gradients = [np.zeros_like(matrices), np.zeros_like(initial)]
        for weight in np.unique(weights[weights != 0]):
            parts = self._passes(matrices, initial, weights[:, None] == weight)[1:]
            gradients = [total + weight * part for total, part in zip(gradients, parts, strict=True)]
        return gradients

    def forward_backward(self, matrices: np.ndarray, initial: np.ndarray) -> tuple[np.ndarray, ...]:
        """The total log-likelihood, and its gradients in the two tables."""
        log_evidence, *gradients = self._passes(matrices, initial, True)
        return log_evidence.sum(keepdims=True), *gradients

    def predict(self, params: dict[str, np.ndarray]) -> np.ndarray:
        """P(a step's outcome | the episode before it), as `[step, outcome]`."""
        with jax.enable_x64(True):
            matrices, initial, emissions = map(np.array, _tables_and_emissions(self.likelihood, params))
        outcomes = predict(
            self._trellis, matrices, emissions, self._kind, initial, self._start_of, self._possible
        )
        lapse = self.likelihood.lapse
        return (1 - lapse) * outcomes + lapse / outcomes.shape[1]

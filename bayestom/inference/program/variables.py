"""A model's variables. A discrete one has labels and is held as an index; a continuous one is `float`."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from enum import Enum, EnumMeta
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.core.errors import ModelError, TooLargeError

Domain = Collection[Any] | EnumMeta | type[float] | type[int]
Domains = dict[str, tuple[Any, ...]]
Variables = dict[str, Any]  # a tuple of labels, or `float`

MAX_CELLS = 60_000_000


def domains(variables: Mapping[str, Domain]) -> Variables:
    """Each variable's labels, or `float`. An enumeration is labelled by its lower-case names."""
    if not isinstance(variables, Mapping):
        raise ModelError(f"variables must be a dict from name to values, not {variables!r}.")
    return {name: _domain(name, values) for name, values in variables.items()}


def _domain(name: str, values: Any) -> Any:
    if values is float or values is int:
        return float
    return (False, True) if values is bool else _labels(name, values)


def _labels(name: str, values: Any) -> tuple[Any, ...]:
    wrong = ModelError(f"{name!r} needs a tuple of distinct values, an IntEnum or float, not {values!r}.")
    unordered = isinstance(values, Set) and not isinstance(values, type({}.keys()))
    if isinstance(values, str | Mapping) or unordered or not isinstance(values, Iterable):
        raise wrong
    members = values.tolist() if hasattr(values, "tolist") else list(values)
    for index, member in enumerate(members):
        if isinstance(member, Enum) and isinstance(member, int) and member != index:
            raise ModelError(
                f"{name!r} is given to the model as an index from 0, but {member.name} = {member.value} is "
                f"its value number {index}. Number the members of {type(member).__name__} from 0, in order."
            )
    if isinstance(values, EnumMeta):
        members = [member.name.lower() for member in members]
    labels = tuple(member.item() if isinstance(member, np.generic) else member for member in members)
    try:
        distinct = len(set(labels))
    except TypeError:
        raise wrong from None
    if not 0 < distinct == len(labels):
        raise wrong
    return labels


def discrete(variables: Variables) -> Domains:
    return {name: labels for name, labels in variables.items() if labels is not float}


def is_flag(labels: Any) -> bool:
    return labels == (False, True) and isinstance(labels[0], bool)


def sizes(variables: Domains) -> tuple[int, ...]:
    return tuple(len(labels) for labels in variables.values())


def count(variables: Domains) -> int:
    """The number of combinations of the variables' labels."""
    return math.prod(sizes(variables))


def unflatten(variables: Domains, flat: Any) -> dict[str, Any]:
    """Each variable's index at a position of their flattened product, in which the last is fastest."""
    indices = {}
    for name in reversed(variables):
        flat, indices[name] = divmod(flat, len(variables[name]))
    return indices


def flatten(variables: Domains, indices: Mapping[str, Any]) -> Any:
    """The inverse of `unflatten`."""
    flat = 0
    for name, labels in variables.items():
        flat = flat * len(labels) + indices[name]
    return flat


def grid(function: Callable[..., Any], shape: Sequence[int]) -> Any:
    """`function(i, j, ...)` at every cell of `shape`, as an array with those leading axes."""
    if not shape:
        return function()
    return jax.vmap(lambda first: grid(partial(function, first), shape[1:]))(jnp.arange(shape[0]))


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise TooLargeError(
            f"the model's table would have {cells:,} cells, past the limit of {MAX_CELLS:,}. "
            "Use fewer hidden values, or read fewer inputs."
        )

"""Draws of the parameters that a model's `parameters()` computes from the sampled ones."""

import math
from collections.abc import Mapping
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.inference.fitting.compiling import SELDOM_RUN
from bayestom.inference.fitting.design import Design
from bayestom.inference.fitting.padding import pad_rows
from bayestom.inference.fitting.priors import Arrays
from bayestom.inference.model import Model

_MOST_VALUES = 100  # a larger site is a table for `step`, such as a planner's values


def reported_shapes(design: Design) -> dict[str, tuple[int, ...]]:
    """The computed parameters that a fit reports: small ones that depend on a fitted parameter."""
    prior = design.model.prior
    return {
        name: shape
        for name, shape in prior.derived_shapes.items()
        if math.prod(shape) <= _MOST_VALUES
        and not name.startswith("_")
        and prior.parents[name] & design.level.keys()
    }


@partial(jax.jit, static_argnums=(0, 1), compiler_options=SELDOM_RUN)
def _derive_rows(model: Model, names: tuple[str, ...], rows: Arrays) -> Arrays:
    def derive(params: Arrays) -> Arrays:
        every = model.prior.with_derived(params)
        return {name: jnp.asarray(every[name], float) for name in names}

    return jax.lax.map(derive, rows)


def derive(model: Model, names: tuple[str, ...], values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """These computed parameters, from sampled ones `[chain, draw, condition or group or 1, ...]`."""
    if not names:
        return {}
    batch = np.broadcast_shapes(*(value.shape[:3] for value in values.values()))
    rows = {
        name: pad_rows(np.broadcast_to(value, batch + value.shape[3:]).reshape(-1, *value.shape[3:]))
        for name, value in values.items()
    }
    with jax.enable_x64(True):
        derived = jax.tree.map(np.asarray, _derive_rows(model, names, rows))
    return {
        name: value[: math.prod(batch)].reshape(batch + value.shape[1:]) for name, value in derived.items()
    }

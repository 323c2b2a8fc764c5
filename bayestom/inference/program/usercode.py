"""Running a user's NumPyro function, with its failures reported in the modeller's terms."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import jax
import numpyro

from bayestom.core.errors import BayestomError, ModelError

_NOT_CONCRETE = (
    jax.errors.ConcretizationTypeError,
    jax.errors.TracerIntegerConversionError,
    jax.errors.TracerArrayConversionError,
)

# For work that is done once. Optimising it would take longer than running it: seconds, for a gamma sampler.
quickly_compiled = partial(jax.jit, compiler_options={"xla_backend_optimization_level": 0})


@contextmanager
def user_code(function: Callable[..., Any]) -> Iterator[None]:
    """Run a user's model in float64, and report its failures with the file and line."""
    try:
        with jax.enable_x64(True), numpyro.validation_enabled(False):
            yield
    except Exception as error:
        file = getattr(getattr(inspect.unwrap(function), "__code__", None), "co_filename", None)
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        where = f"{file}, line {lines[-1]}: " if lines else ""
        name = getattr(function, "__name__", "the model")
        raise ModelError(f"{where}in {name}(): {_cause(error)}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, _NOT_CONCRETE):
        return (
            "a model's values are JAX arrays: use jnp.where, & and |, and jnp.array([...])[value], "
            "in place of Python's if, and, or, in and list or NumPy indexing."
        )
    if isinstance(error, jax.errors.UnexpectedTracerError):
        return "a site is inside JAX's cond, scan, vmap or jit. Sample outside it, and choose with jnp.where."
    if isinstance(error, BayestomError):
        return str(error)
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"

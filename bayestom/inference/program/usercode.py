"""Running a user's NumPyro function, with its failures reported in the modeller's terms."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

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


class Signature(NamedTuple):
    """How one of the user's functions is called: its role, and the usual names of its arguments."""

    role: str
    arguments: tuple[str, ...] = ()

    def call(self, function: Callable[..., Any], *values: Any) -> Any:
        """Call it. If that fails and it takes other arguments, say which it must take."""
        expected = f"{self.role}({', '.join(self.arguments)})"
        if not callable(function):
            raise ModelError(f"{self.role} must be a function {expected}, not a {type(function).__name__}.")
        try:
            return function(*values)
        except Exception as error:
            taken = inspect.signature(function)
            if self._fits(taken):
                raise
            raise ModelError(
                f"it takes ({', '.join(taken.parameters)}), but must be written as {expected}."
            ) from error

    def _fits(self, taken: inspect.Signature) -> bool:
        """Whether it takes as many arguments, and has none of the usual names in another's place."""
        try:
            bound = taken.bind(*self.arguments).arguments
        except TypeError:
            return False
        return all(bound.get(name, name) == name for name in self.arguments)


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
    if isinstance(error, jax.errors.NonConcreteBooleanIndexError):
        return (
            "an index is a bool. Write value.astype(int) to pick one element, or jnp.where to pick several."
        )
    if isinstance(error, TypeError) and "Indexer must have integer" in str(error):
        return "an index is a float. Declare a variable that is an index with its labels, such as range(4)."
    if isinstance(error, BayestomError):
        return str(error)
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"

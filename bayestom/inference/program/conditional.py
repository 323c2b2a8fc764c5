"""One NumPyro function over finite variables, as a table."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import jax
import numpy as np

from bayestom.core.errors import ModelError
from bayestom.inference.program.function import Named, Program
from bayestom.inference.program.indexing import check_indexing
from bayestom.inference.program.usercode import Signature, user_code
from bayestom.inference.program.variables import Domain, check_size, discrete, domains, grid, sizes


def conditional_table(
    function: Callable[..., Any],
    given: Mapping[str, Domain],
    outputs: Mapping[str, Domain],
    params: Named | None = None,
) -> np.ndarray:
    """Tabulate P(outputs | given) for a NumPyro function `function(given, params)`.

    The function gets each given variable as an index, or as a bool if its labels are `(False, True)`.

    Returns:
        A float64 array with an axis for each given variable, then one for each output.
    """
    conditions, results, params = domains(given), domains(outputs), dict(params or {})
    if (discrete(conditions), discrete(results)) != (conditions, results):
        raise ModelError("a table holds only variables with labels, and no float.")
    program = Program(
        function, Signature("function", ("given", "params")), {"variable": conditions}, results, params
    )
    if missing := [name for name in results if name not in program.sites]:
        raise ModelError(f"{function.__name__}() never samples {missing[0]!r}.")
    if endless := [name for name, size in program.sites.items() if size is None]:
        raise ModelError(
            f"in {function.__name__}(): site {endless[0]!r} is not one finite choice. "
            "Sample one value at each site, from Categorical, Bernoulli or Binomial."
        )
    check_indexing(program)
    shape = sizes(conditions) + sizes(results)
    check_size(math.prod(shape))

    def cell(*at: jax.Array) -> jax.Array:
        chosen = dict(zip(results, at[len(conditions) :], strict=True))
        return program.probability([dict(zip(conditions, at, strict=False))], chosen, params)

    with user_code(function):
        table = np.array(jax.jit(lambda: grid(cell, shape))())
    program.check(table, [conditions], params)
    return table

"""A NumPyro function about one step, traced once to find its sites and what it reads.

Its probability at one cell is then an ordinary JAX expression, which `grid` maps over all cells. One
`vmap` a variable keeps each sub-expression as small as the variables that it depends on.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from jax.interpreters.partial_eval import dce_jaxpr

from bayestom.core.errors import ModelError, unknown
from bayestom.inference.program.sites import TOLERANCE, Site, SiteChooser
from bayestom.inference.program.usercode import Signature, user_code
from bayestom.inference.program.variables import (
    Domains,
    Variables,
    grid,
    is_flag,
    sizes,
)

Named = Mapping[str, Any]


class Values:
    """What a model function receives: values as attributes. It notes which of them were read."""

    def __init__(self, kind: str, values: Named) -> None:
        self._kind, self._values, self._read = kind, values, set[str]()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._values:
            raise ModelError(unknown(self._kind, name, self._values))
        self._read.add(name)
        return self._values[name]

    __getitem__ = __getattr__


class Parents(NamedTuple):
    """What a site is computed from: the names that it uses in each argument, and the other sites."""

    arguments: list[set[str]]
    sites: set[str]


class Program:
    """A traced NumPyro function `function(*groups, params)`.

    Args:
        function: Takes one `Values` for each group, then the parameters.
        signature: What messages call it and its arguments.
        groups: For each argument, a word for its kind and its variables.
        outputs: The sites that are kept. A site whose name starts with `_` is summed out.
        params: Example parameters.
        examples: Example values of the first group's continuous variables, if they are not single numbers.
        derive: Adds the parameters that are computed from the others.

    Attributes:
        reads: For each group, the variables that the function reads.
        sites: The size of each site, in order, or `None` if it is continuous.
        sampled: The sites that it samples. It computes the others.
        shapes: The shape and type of each site's value.
        example: The arguments and the parameters with which it was traced.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        signature: Signature,
        groups: Mapping[str, Variables],
        outputs: Variables,
        params: Named,
        examples: Named | None = None,
        derive: Callable[[Named], Named] = dict,
    ) -> None:
        self.function, self.groups, self.outputs, self.derive = function, groups, outputs, derive
        self._signature = signature
        given = [{name: 0.0 if group[name] is float else 0 for name in group} for group in groups.values()]
        given[0] |= examples or {}
        self.example = given, dict(params)
        with user_code(function):
            self.shapes = jax.eval_shape(self._discover, *self.example)
            for name, size in self.sites.items():
                self._check_site(name, size)

    def _discover(self, given: Sequence[Named], params: Named) -> dict[str, jax.Array]:
        sites, arguments = self._run(given, params, lambda _name, site: site.placeholder())
        self.reads: list[Variables] = [
            {name: group[name] for name in group if name in argument._read}
            for group, argument in zip(self.groups.values(), arguments, strict=True)
        ]
        self.sites = {name: site.size for name, site in sites.items()}
        self.sampled = [name for name, site in sites.items() if site.distribution is not None]
        return {name: site.value for name, site in sites.items()}

    def _check_site(self, name: str, size: int | None) -> None:
        if name not in self.outputs and not name.startswith("_"):
            raise ModelError(
                f"{unknown('site', name, self.outputs)} Declare it as a hidden variable, "
                "or start its name with _ to have it summed out."
            )
        if size and name in self.outputs and size != len(self.outputs[name]):
            raise ModelError(f"site {name!r} has {size} probabilities for the values {self.outputs[name]}.")

    def _run(
        self, given: Sequence[Named], params: Named, choose: Callable[[str, Site], Any]
    ) -> tuple[dict[str, Site], list[Values]]:
        arguments = [
            Values(kind, {name: v == 1 if is_flag(group[name]) else v for name, v in values.items()})
            for (kind, group), values in zip(self.groups.items(), given, strict=True)
        ]
        handler = SiteChooser(self.outputs, choose)
        with numpyro.validation_enabled(False):
            parameters = Values("parameter", self.derive(params))
            with handler:
                self._signature.call(self.function, *arguments, parameters)
        return handler.sites, arguments

    def run(
        self,
        given: Sequence[Named],
        params: Named,
        fixed: Named,
        missing: Named | None = None,
        key: jax.Array | None = None,
    ) -> dict[str, Site]:
        """Run the function once, with some sites `fixed`, except where they are flagged as `missing`.

        The other sites are drawn with `key`. Without a key they take placeholders.
        """

        def free(name: str, site: Site) -> jax.Array:
            if key is None:
                return site.placeholder()
            return site.draw(jax.random.fold_in(key, list(self.sites).index(name)))

        def choose(name: str, site: Site) -> jax.Array:
            if name not in fixed:
                return free(name, site)
            if missing and name in missing:
                return jnp.where(missing[name], free(name, site), fixed[name])
            return fixed[name]

        return self._run(given, params, choose)[0]

    def parents(self, cut: Collection[str]) -> dict[str, Parents]:
        """What each site depends on, by the flow of data, which stops at sampled sites and at `cut`."""

        def flow(given: Sequence[Named], fixed: Named, params: Named) -> dict[str, jax.Array]:
            sites = self.run(given, params, fixed).items()
            return {name: site.log_prob if name in self.sampled else site.computed for name, site in sites}

        given, params = self.example
        fixed = {name: shape for name, shape in self.shapes.items() if name in self.sampled or name in cut}
        with user_code(self.function):
            jaxpr = jax.make_jaxpr(flow)(given, fixed, params).jaxpr
        layout, parents = jax.tree.structure((given, fixed, params)), {}
        for name in self.sites:
            used = dce_jaxpr(jaxpr, [other == name for other in sorted(self.sites)])[1]
            arguments, sites, _ = jax.tree.unflatten(layout, used)
            parents[name] = Parents([_flagged(group) for group in arguments], _flagged(sites) - {name})
        return parents

    def probability(self, given: Sequence[Named], chosen: Named, params: Named) -> jax.Array:
        """P(chosen | given, params) for a function with finite sites, with the other sites summed out."""
        others = {name: size for name, size in self.sites.items() if size and name not in chosen}

        def joint(*cell: jax.Array) -> jax.Array:
            sites = self.run(given, params, {**chosen, **dict(zip(others, cell, strict=True))})
            return math.prod((site.probs[site.value] for site in sites.values()), start=jnp.ones(()))

        return grid(joint, list(others.values())).sum()

    def check(self, table: np.ndarray, given: Sequence[Domains], params: Named) -> None:
        """Check `table[given..., outputs]`, and name the site and the cell that is at fault."""
        shape = [size for group in given for size in sizes(group)]
        rows = table.reshape(math.prod(shape), -1)
        bad = ~(np.abs(rows.sum(axis=1) - 1) <= TOLERANCE) | (rows.min(axis=1) < -1e-12)
        if not bad.any():
            return
        cell = iter(np.unravel_index(int(bad.argmax()), shape))
        indices = [{name: int(next(cell)) for name in group} for group in given]
        labels = [
            f"{n}={group[n][i]}" for group, at in zip(given, indices, strict=True) for n, i in at.items()
        ]
        when = f" when {', '.join(labels)}" if labels else ""
        with user_code(self.function):
            for name, by_parents in self._all_probs(indices, params).items():
                for probs in by_parents:
                    if fault := _fault(probs):
                        raise ModelError(
                            f"the probabilities of site {name!r} {fault}{when}: {probs.round(4)}."
                            if name in self.sampled
                            else f"site {name!r} is set to no index from 0 to {len(probs) - 1}{when}."
                        )
            raise ModelError(f"the probabilities do not sum to one{when}.")

    def _all_probs(self, indices: Sequence[Named], params: Named) -> dict[str, np.ndarray]:
        """Each site's probabilities, with a row for each combination of all the sites' values."""
        given = [{name: jnp.asarray(index) for name, index in at.items()} for at in indices]

        def probs(*cell: jax.Array) -> list[jax.Array]:
            sites = self.run(given, params, dict(zip(self.sites, cell, strict=True)))
            return [site.probs for site in sites.values()]

        by_site = zip(self.sites, grid(probs, [size or 0 for size in self.sites.values()]), strict=True)
        return {name: np.asarray(table).reshape(-1, table.shape[-1]) for name, table in by_site}


def _flagged(flags: Named) -> set[str]:
    return {name for name, flag in flags.items() if flag}


def _fault(probs: np.ndarray) -> str | None:
    if np.isnan(probs).any():
        return "are NaN"
    if probs.min() < -1e-12:
        return "are negative"
    return f"sum to {probs.sum():.6g}, not to one," if abs(probs.sum() - 1) > TOLERANCE / 10 else None

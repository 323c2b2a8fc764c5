"""Which parts of a model's state an exact scan can sum out, and which it has to follow."""

import math
from functools import lru_cache

import numpy as np

from bayestom.inference.data import Data, is_missing
from bayestom.inference.model import Model
from bayestom.inference.program.variables import count, discrete

MAX_CELLS_A_ROW = 20_000_000


class Structure:
    """A model's state, split by how the exact scan holds it.

    Attributes:
        followed: The continuous state, and the changing variables that it is computed from. Each
            hypothesis has one value of these.
        summed: The other changing variables. Each hypothesis has a probability for each combination.
        origins: The discrete variables whose first values tell the hypotheses apart.
        followed_from: For each followed variable that `step` sets, the observed variables and the inputs
            that it is computed from.
    """

    def __init__(self, model: Model) -> None:
        self.model, process = model, model.process
        continuous = [name for name, labels in process.variables.items() if labels is float]
        self.followed = self._with_sources(continuous, at_start=False) - model.static.keys()
        self.summed = {name: labels for name, labels in model.changing.items() if name not in self.followed}
        self.origins = model.static | {
            name: labels
            for name, labels in model.changing.items()
            if name in self.followed and (name in process.uniform or name in process.start.sampled)
        }
        self.followed_from = {
            name: (parents.sites & model.observed.keys(), parents.arguments[1])
            for name, parents in process.step_parents.items()
            if name in self.followed
        }
        self.followed_lasts = bool(self.followed_from.keys() & set(model.per_subject))
        self.start_sites = {
            n: size or 0 for n, size in process.start.sites.items() if n not in process.variables
        }
        self.step_sites = {name: len(v) for name, v in self.summed.items() if name in process.step.sampled}
        self.step_sites |= {
            n: size or 0 for n, size in process.step.sites.items() if n not in process.step.outputs
        }

    def _with_sources(self, names: list[str], *, at_start: bool) -> set[str]:
        """These state variables, and all that they are computed from in `step` and perhaps in `start`."""
        process, found, waiting = self.model.process, set(), list(names)
        while waiting:
            name = waiting.pop()
            found.add(name)
            sources = set(process.step_parents[name].arguments[0]) if name in process.step.sites else set()
            if at_start and name in process.start.sites and name not in self.origins:
                sources |= process.start_parents[name].arguments[0] | process.start_parents[name].sites
            waiting += sources - found
        return found

    @property
    def drawn_once(self) -> list[str]:
        """The continuous variables that `start` draws and that no later draw moves. Resampling thins them."""
        process, observed = self.model.process, self.model.observed.keys()
        moved = {name for name, parents in process.step_parents.items() if parents.sites - observed}
        moved |= set(process.step.sampled)
        drawn = [name for name in process.start.sampled if self.model.hidden.get(name) is float]
        return [name for name in drawn if not self._with_sources([name], at_start=False) & moved]

    @property
    def cells(self) -> int:
        """About how many numbers a row takes."""
        sites = max(math.prod(self.step_sites.values()), math.prod(self.start_sites.values()))
        return count(self.origins) * count(self.summed) * sites

    @property
    def why_not_exact(self) -> str | None:
        """A clause that says why no data can be filtered exactly, or `None`."""
        process = self.model.process
        for program in (process.start, process.step):
            for name in program.sampled:
                if program.sites[name] is None and name not in self.model.observed:
                    return f"it samples {name!r}, which is neither observed nor one finite choice"
        for name in sorted(self.followed):
            if source := self._random_source(name):
                return f"its carry is computed from {source!r}, which is sampled and never observed"
        lasting = [name for name in self.model.per_subject if name in self.followed]
        fresh = self._with_sources(lasting, at_start=True) & self.origins.keys() - set(self.model.per_subject)
        if fresh:
            return f"its carry lasts across episodes and is computed from {min(fresh)!r}, which does not"
        if self.cells > MAX_CELLS_A_ROW:
            return f"a step has {self.cells:,} outcomes, past the limit of {MAX_CELLS_A_ROW:,}"
        return None

    def _random_source(self, name: str) -> str | None:
        """What makes a followed variable uncertain, given its hypothesis."""
        process, sources = self.model.process, set()
        if name in process.step.sampled:
            return name
        if name in process.step.sites:
            sources |= process.step_parents[name].sites - self.model.observed.keys()
        if name in process.start.sites and name not in self.origins:
            parents = process.start_parents[name]
            sources |= (parents.sites | parents.arguments[0]) - self.followed - self.origins.keys()
        return min(sources, default=None)

    def branching(self) -> tuple[list[str], list[str]]:
        """The discrete observed variables, and inputs, whose gaps split a hypothesis in several."""
        sources = [] if self.model.when_missing == "hold" else list(self.followed_from.values())
        return (
            [name for name in discrete(self.model.observed) if any(name in seen for seen, _ in sources)],
            [name for name in discrete(self.model.inputs) if any(name in given for _, given in sources)],
        )

    def needs_integral(self, name: str, data: Data) -> np.ndarray:
        """The rows that lack a continuous observed variable on which something else depends."""
        affected, matters = {name}, np.zeros(data.num_rows, bool)
        for site, parents in self.model.process.step_parents.items():
            if not parents.sites & affected:
                continue
            affected.add(site)
            if site in self.model.observed:
                matters |= ~is_missing(data.observed[site])
            elif site in self.summed or (site in self.followed and self.model.when_missing != "hold"):
                matters[:] = True
        return matters & is_missing(data.observed[name])


@lru_cache(maxsize=64)
def structure_of(model: Model) -> Structure:
    return Structure(model)

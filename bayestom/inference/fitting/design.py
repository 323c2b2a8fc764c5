"""Which parameters are fixed, which differ by condition, and which vary by subject.

The *population* is one flat, unconstrained vector: each parameter's typical value at each of its levels,
then the log spreads of those that vary. A subject's value is the typical one plus the spread times the
subject's standard normal *offset*. Episodes with the same parameter values form a *group*.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.core.errors import BayestomError, ModelError, check_choice
from bayestom.inference.fitting.compiling import SELDOM_RUN
from bayestom.inference.fitting.priors import Arrays, SpreadPrior, constrain, draw_free, robust_deviation
from bayestom.inference.model import Model

_DRAWS_FOR_A_SCALE = 1000


class Parameters(NamedTuple):
    """Parameter values `[condition, ...]` and `[group or 1, ...]`, and the population's log prior density."""

    typical: Arrays
    by_group: Arrays
    log_prior: jax.Array


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Design:
    """A condition is a combination of levels that occurs. Only fitted parameters are keys below.

    Attributes:
        spreads: Each parameter that varies by subject, with the prior on its spread.
        by: The parameters that differ by condition.
        fixed: The values of the parameters that are not fitted.
        level: Each parameter's level in each condition.
        prior_weight: One over the number of conditions at that level, so that its prior counts once.
        position: Where its value is in the population, `[condition, coordinate]`.
        mean_position: The same for the varying parameters in each subject's first condition, `[subject, k]`.
        group_condition, group_subject: Each group's condition and subject.
        median, deviation: The population's centre and width under the prior.
    """

    model: Model = field(metadata={"static": True})
    spreads: tuple[tuple[str, SpreadPrior], ...] = field(metadata={"static": True})
    by: tuple[str, ...] = field(metadata={"static": True})
    fixed: dict[str, np.ndarray]
    level: dict[str, np.ndarray]
    prior_weight: dict[str, np.ndarray]
    position: dict[str, np.ndarray]
    mean_position: np.ndarray
    group_condition: np.ndarray
    group_subject: np.ndarray
    median: np.ndarray
    deviation: np.ndarray

    @property
    def varying(self) -> dict[str, slice]:
        """Each varying parameter's coordinates among the spreads, and among a subject's offsets."""
        ends = np.cumsum([0] + [self.model.free_sizes[name] for name, _ in self.spreads])
        return {name: slice(ends[at], ends[at + 1]) for at, (name, _) in enumerate(self.spreads)}

    def log_spread(self, population: Any) -> Any:
        return population[..., population.shape[-1] - self.mean_position.shape[1] :]

    def parameters(self, population: jax.Array, offsets: jax.Array) -> Parameters:
        """The values at one point; `offsets` is `[subject, k]`."""
        evaluate = jax.vmap(lambda free: constrain(self.model, self.fixed, free))
        free = {name: population[position] for name, position in self.position.items()}
        typical, _, log_density = evaluate(free)
        log_prior = jnp.zeros(())
        for name in self.level:
            log_prior += (log_density[name] * self.prior_weight[name]).sum()
        if not self.spreads:
            return Parameters(typical, self._shared_once(typical), log_prior)
        log_spread = self.log_spread(population)
        shifts = (jnp.exp(log_spread) * offsets)[self.group_subject]
        own = {name: values[self.group_condition] for name, values in free.items()}
        for (name, prior), part in zip(self.spreads, self.varying.values(), strict=True):
            own[name] += shifts[:, part]
            log_prior += (prior.distribution().log_prob(jnp.exp(log_spread[part])) + log_spread[part]).sum()
        return Parameters(typical, self._shared_once(evaluate(own).values), log_prior)

    def _shared_once(self, by_group: Arrays) -> Arrays:
        """A value that all groups share keeps a leading axis of one, which spares the likelihood a gather."""
        differing = {*self.by, *self.varying, *self.model.prior.dependent}
        return {name: value if name in differing else value[:1] for name, value in by_group.items()}

    def draw(self, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Populations and offsets from the prior, each with a leading axis of draws."""
        rng = np.random.default_rng([seed, 1])
        free = draw_free(self.model, self.fixed, self.level, count, seed)
        return self.populations(free, rng), rng.standard_normal((count, *self.mean_position.shape))

    def populations(self, free: Mapping[str, np.ndarray], rng: np.random.Generator) -> np.ndarray:
        """The results of `draw_free`, laid flat, with spreads from their priors."""
        count = len(next(iter(free.values())))
        typical = np.empty((count, max(position.max() for position in self.position.values()) + 1))
        for name, draws in free.items():
            typical[:, self.position[name]] = draws
        spreads = [prior.draw_logs((count, self.model.free_sizes[name]), rng) for name, prior in self.spreads]
        return np.hstack([typical, *spreads])


@partial(jax.jit, compiler_options=SELDOM_RUN)
def parameters_of_draws(design: Design, populations: jax.Array, offsets: jax.Array) -> Parameters:
    """`Design.parameters` along a leading axis."""
    return jax.vmap(design.parameters)(populations, offsets)


def make_design(
    model: Model,
    subject: np.ndarray,
    *,
    vary: Sequence[str] = (),
    levels: Mapping[str, np.ndarray] | None = None,
    fixed: Mapping[str, Any] | None = None,
    spread: Any = None,
) -> tuple[Design, np.ndarray]:
    """The design, and each episode's group.

    Args:
        subject: Each episode's subject, counted from 0.
        levels: For each parameter that differs by condition, each episode's level, counted from 0.
        spread: A prior for `SpreadPrior.of`, or a dict of them by parameter. The default is a half-normal
            as wide as the parameter's own prior is on the unconstrained scale.
    """
    levels, fixed = dict(levels or {}), dict(fixed or {})
    fitted = _fitted(model, [*vary, *levels], fixed)
    by_episode = np.column_stack([levels.get(name, np.zeros_like(subject)) for name in fitted])
    conditions, condition = np.unique(by_episode, axis=0, return_inverse=True)
    groups, group = np.unique(
        np.column_stack([subject * bool(vary), condition.ravel()]), axis=0, return_inverse=True
    )
    level, position, used = dict(zip(fitted, conditions.T, strict=True)), {}, 0
    for name in fitted:
        size = model.free_sizes[name]
        position[name] = used + level[name][:, None] * size + np.arange(size)
        used += (level[name].max() + 1) * size
    values = {name: value for name, value in model.settings(fixed).items() if name in fixed} if fixed else {}
    draws = draw_free(model, values, level, _DRAWS_FOR_A_SCALE, 0)
    _check_priors(model, draws, level)
    varying = [name for name in fitted if name in vary]
    first_condition = groups[np.unique(groups[:, 0], return_index=True)[1], 1]
    means = [position[name][first_condition] for name in varying]
    design = Design(
        model=model,
        spreads=_spread_priors(spread, {name: draws[name][:, 0] for name in varying}),
        by=tuple(levels),
        fixed=values,
        level=level,
        prior_weight={name: 1 / np.bincount(at)[at] for name, at in level.items()},
        position=position,
        mean_position=np.hstack(means) if means else np.zeros((0, 0), int),
        group_condition=groups[:, 1],
        group_subject=groups[:, 0],
        median=np.zeros(0),
        deviation=np.zeros(0),
    )
    populations = design.populations(draws, np.random.default_rng(0))
    deviation = np.maximum(robust_deviation(populations), 1e-8)
    return replace(design, median=np.median(populations, axis=0), deviation=deviation), group.ravel()


def _fitted(model: Model, differing: Sequence[str], fixed: Mapping[str, Any]) -> list[str]:
    """The parameters that are not fixed."""
    if not model.prior.shapes:
        raise ModelError("the model has no parameters to fit. Sample them from their priors in parameters().")
    model.prior.check_names([*differing, *fixed])
    if both := [name for name in differing if name in fixed]:
        raise BayestomError(f"{both[0]} is fixed, so it cannot also vary by subject or by condition.")
    if fixed.keys() == model.prior.shapes.keys():
        raise BayestomError("every parameter is fixed, so nothing is left to fit.")
    return [name for name in model.prior.shapes if name not in fixed]


def _check_priors(model: Model, draws: Mapping[str, np.ndarray], level: Mapping[str, np.ndarray]) -> None:
    """Each prior must give numbers, and be the same in all the conditions that share the parameter."""
    for name, values in draws.items():
        if np.isnan(values).any():
            raise ModelError(f"the prior of {name!r} gives NaN. Check its arguments in parameters().")
        first_at_level = np.unique(level[name], return_index=True)[1][level[name]]
        for parent in sorted(model.prior.parents.get(name, set()) & level.keys()):
            if (level[parent] != level[parent][first_at_level]).any():
                raise BayestomError(
                    f"the prior of {name} depends on {parent}, which differs by condition. "
                    f"Let {name} differ by the same column."
                )


def _spread_priors(spread: Any, draws: Mapping[str, np.ndarray]) -> tuple[tuple[str, SpreadPrior], ...]:
    if spread is not None and not draws:
        raise BayestomError("spread is the prior on how far subjects differ. Say which parameters vary.")
    given = spread if isinstance(spread, Mapping) else dict.fromkeys(draws, spread)
    for name in given:
        check_choice("varying parameter", name, draws)
    priors = []
    for name, values in draws.items():
        default = float(f"{robust_deviation(values).mean():.2g}")
        priors.append((name, SpreadPrior.of(default if given.get(name) is None else given[name])))
    return tuple(priors)

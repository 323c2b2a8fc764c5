"""Filtering data under any model: by tables, by an exact scan or by particles, whichever fits."""

import warnings
from dataclasses import dataclass
from itertools import pairwise

import jax
import numpy as np

from bayestom.core.errors import check_count, check_probability
from bayestom.inference.batch import forward_from_prior, steps_of, weigh_statics
from bayestom.inference.data import Data
from bayestom.inference.filters import MAX_PARTICLES, ParticleWarning, warn_if_astray
from bayestom.inference.model import Model
from bayestom.inference.posterior import log, log_sum
from bayestom.inference.program.priors import Params
from bayestom.inference.program.variables import count, discrete, flatten, unflatten
from bayestom.inference.scan.checks import checked_summary
from bayestom.inference.scan.lanes import Lanes, inexact_rows, lay_out, unit_row_starts
from bayestom.inference.scan.passes import Summary, exact_summary, particle_summary
from bayestom.inference.scan.structure import structure_of

DEFAULT_PARTICLES = 4000
_FEWEST_EFFECTIVE = 10
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Filtered:
    """The belief after each row, given its unit's rows up to and including it.

    A unit is a subject if anything lasts across episodes, and else an episode. From an impossible row to
    the end of its unit, `log_predictive` is -inf and the beliefs are NaN.

    Attributes:
        marginals: For each discrete hidden variable, `[row, label]`.
        means, sds: For each continuous hidden variable and each carry, `[row, ...]`.
        log_predictive: log P(row | the unit's earlier rows).
        ess: The particles' effective sample size, or NaN where the filter is exact.
    """

    marginals: dict[str, np.ndarray]
    means: dict[str, np.ndarray]
    sds: dict[str, np.ndarray]
    log_predictive: np.ndarray
    ess: np.ndarray


def filter_data(
    model: Model,
    data: Data,
    params: Params | None = None,
    *,
    particles: int | None = None,
    lapse: float = 0.0,
    seed: int = 0,
) -> Filtered:
    """Filter every unit, exactly where that is possible and `particles` is not given.

    Args:
        params: A parameter left out takes its prior median.
        particles: How many particles to use in place of an exact filter.
        lapse: The probability that a row's discrete observed values are uniform noise.
        seed: Fixes the particles' draws.

    Raises:
        RowError: If the result depends on a missing continuous input, or the model gives NaN.
    """
    values, lapse = model.settings(params), check_probability("lapse", lapse)
    check_count("seed", seed, least=0, most=2**63 - 1)
    if particles is not None:
        check_count("the number of particles", particles, most=MAX_PARTICLES)
    result = _empty(model, data.num_rows)
    if particles is None and model.finite and not model.changing.keys() & set(model.per_subject):
        _by_tables(model, data, values, lapse, result)
    elif particles is None:
        by_particles = _needs_particles(model, data)
        _by_scan(model, data, values, lapse, result, ~by_particles)
        _by_scan(model, data, values, lapse, result, by_particles, DEFAULT_PARTICLES, seed)
    else:
        _by_scan(model, data, values, lapse, result, np.ones(len(data.subject), bool), particles, seed)
    for beliefs in jax.tree.leaves(result[:3]):
        beliefs[result.log_predictive == -np.inf] = np.nan
    if particles is not None and model.finite:
        exact = filter_data(model, data, values, lapse=lapse).marginals
        warn_if_astray({name: result.marginals[name] - exact[name] for name in exact})
    return Filtered(*result)


def _empty(model: Model, rows: int) -> Summary:
    shapes = model.process.continuous_shapes
    marginals = {name: np.zeros((rows, len(labels))) for name, labels in discrete(model.hidden).items()}
    means, sds = ({name: np.zeros((rows, *shape)) for name, shape in shapes.items()} for _ in range(2))
    return Summary(marginals, means, sds, np.zeros(rows), np.full(rows, np.nan))


def _by_scan(
    model: Model,
    data: Data,
    params: Params,
    lapse: float,
    result: Summary,
    chosen: np.ndarray,
    particles: int | None = None,
    seed: int = 0,
) -> None:
    """Filter the `chosen` episodes into `result`, exactly or with this many particles."""

    def summarise(model: Model, lanes: Lanes, params: Params) -> Summary:
        if particles is None:
            return exact_summary(model, lanes, params)
        return particle_summary(model, lanes, params, particles, jax.random.key(seed))

    with data.part(np.flatnonzero(chosen)) as (part, rows):
        if not len(rows):
            return
        lanes = lay_out(model, part, lapse, branch=particles is None)
        summary = checked_summary(model, part, lanes, params, summarise)
    for whole, values in zip(jax.tree.leaves(result), jax.tree.leaves(summary), strict=True):
        whole[rows] = values
    if particles:
        _warn_if_depleted(summary.ess, particles)


def _needs_particles(model: Model, data: Data) -> np.ndarray:
    """For each episode, whether its unit has no exact filter. It warns unless the model makes that plain."""
    instead = f"{DEFAULT_PARTICLES:,} particles are used, so the result is an estimate."
    if why := structure_of(model).why_not_exact:
        if float not in model.hidden.values():
            warnings.warn(f"this model has no exact filter, since {why}. {instead}", ParticleWarning, 3)
        return np.ones(len(data.subject), bool)
    rows, fault = inexact_rows(model, data)
    starts = unit_row_starts(model, data)
    units = np.diff(np.append(0, rows.cumsum())[starts]) > 0
    if fault:
        message = f"{fault.cause} For {units.sum()} of {len(units)} subjects or episodes, {instead}"
        warnings.warn(message, ParticleWarning, 3)
    return np.repeat(units, np.diff(data.unit_starts(bool(model.per_subject))))


def _warn_if_depleted(ess: np.ndarray, particles: int) -> None:
    if (few := ess < min(_FEWEST_EFFECTIVE, particles / 2)).any():
        warnings.warn(
            f"on {few.sum():,} of {len(ess):,} rows, the particles' effective sample size fell to as few as "
            f"{np.nanmin(ess):.1f}, so those rows and later ones cannot be trusted. Use more particles.",
            ParticleWarning,
            4,
        )


def _by_tables(model: Model, data: Data, params: Params, lapse: float, result: Summary) -> None:
    """Filter a finite model in parts of whole units, so that the joint beliefs need little memory."""
    tables, units = model.tabulate(params), data.unit_starts(bool(model.per_subject))
    part_of_unit = data.episode_starts[units[:-1]] * tables.initial.size // _CELLS_AT_ONCE
    cuts = np.append(units[np.unique(part_of_unit, return_index=True)[1]], units[-1])
    for first, last in pairwise(cuts):
        part, rows = data.select(np.arange(first, last)), slice(*data.episode_starts[[first, last]])
        if not part.num_rows:
            continue
        given_static, log_joint = forward_from_prior(tables, steps_of(tables, part, lapse))
        if model.per_subject:
            log_joint += _earlier_episodes(model, part, tables.initial, log_joint)[part.episode_of_row]
        joint = weigh_statics(tables, part.episode_starts, given_static, log_joint)
        so_far = joint.log_evidence_so_far
        for name, marginal in result.marginals.items():
            marginal[rows] = joint.marginal(name)
        before = np.append(0.0, so_far)
        before[unit_row_starts(model, part)] = 0.0
        result.log_predictive[rows] = so_far - np.where(so_far > -np.inf, before[:-1], 0.0)


def _earlier_episodes(model: Model, data: Data, initial: np.ndarray, log_joint: np.ndarray) -> np.ndarray:
    """log P(the subject's earlier episodes | the static variables that last), as `[episode, static]`."""
    lasting = {name: labels for name, labels in model.static.items() if name in model.per_subject}
    group = flatten(lasting, unflatten(model.static, np.arange(len(initial))))
    members = np.argsort(group, kind="stable").reshape(count(lasting), -1)
    log_prior = log(initial.sum(axis=1)[members].sum(axis=1))
    played = np.diff(data.episode_starts) > 0
    by_episode = log_sum(log_joint[data.episode_starts[1:] - 1][:, members])
    log_likelihood = np.where(
        played[:, None], by_episode - np.where(log_prior > -np.inf, log_prior, 0.0), 0.0
    )
    earlier = np.zeros_like(log_likelihood)
    for episode in np.flatnonzero(np.diff(data.subject) == 0):
        earlier[episode + 1] = earlier[episode] + log_likelihood[episode]
    return earlier[:, group]

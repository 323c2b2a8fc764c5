"""One filtering step on tables, exact or by particles, as pure functions: a belief in, a `Step` out.

Usually the inputs are known, and a step is one matrix for each static state. When they are not (a
partner's position after a misread move), a belief also has a *branch* for each possibility, and a step
is a set of `Edges` from the old branches to the new.
"""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from bayestom.inference.posterior import log, log_sum, update

Held = TypeVar("Held")


class Edges(NamedTuple):
    """One step. Edge `e` takes branch `source[e]` to `target[e]` with `matrices[e, static, now, next]`."""

    source: np.ndarray
    target: np.ndarray
    matrices: np.ndarray


class Step(NamedTuple, Generic[Held]):
    """The next belief, and what happened. The belief has no meaning if the log evidence is -inf."""

    belief: Held
    log_evidence: float
    ess: float = np.nan


def condition(log_belief: np.ndarray, log_likelihood: np.ndarray | float) -> Step[np.ndarray]:
    """Bayes' rule on log probabilities of any shape."""
    log_probs, log_evidence = update((log_belief + log_likelihood).ravel(), 0.0)
    return Step(log_probs.reshape(log_belief.shape), float(log_evidence))


def advance(log_belief: np.ndarray, edges: Edges) -> Step[np.ndarray]:
    """The exact step on `log_belief[branch, static, changing]`. It never leaves log space."""
    by_edge = log_sum(log_belief[edges.source][..., None] + log(edges.matrices), axis=2)
    moved = np.full((edges.target.max() + 1, *log_belief.shape[1:]), -np.inf)
    np.logaddexp.at(moved, edges.target, by_edge)
    return condition(moved, 0.0)


def systematic_resample(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` indices, each drawn within one of `count * weight` times. A zero weight is never drawn."""
    cumulative = np.cumsum(weights)
    points = (rng.random() + np.arange(count)) / count * cumulative[-1]
    return np.minimum(np.searchsorted(cumulative, points, side="right"), np.flatnonzero(weights)[-1])


def effective_size(log_weights: np.ndarray) -> float:
    """The effective sample size of normalised log weights."""
    return float(1 / np.exp(2 * log_weights).sum())


class Particles(NamedTuple):
    """Arrays over `[stratum, particle]`. A stratum is one static state, which keeps its own particles."""

    branch: np.ndarray
    static: np.ndarray
    changing: np.ndarray
    log_weights: np.ndarray


def draw_particles(log_prior: np.ndarray, count: int, rng: np.random.Generator) -> Particles:
    """Share `count` particles evenly among the possible static states, with at least one for each."""
    log_given_static, log_static = update(log_prior, 0.0)
    possible = np.flatnonzero(log_static > -np.inf)
    size = max(1, count // len(possible))
    changing = np.array([systematic_resample(np.exp(log_given_static[s]), size, rng) for s in possible])
    static = np.repeat(possible[:, None], size, axis=1)
    return Particles(np.zeros_like(static), static, changing, log_static[static] - np.log(size))


def condition_particles(particles: Particles, log_likelihood: np.ndarray) -> Step[Particles]:
    """Weigh each particle by its own log-likelihood."""
    log_weights, log_evidence, _ = condition(particles.log_weights, log_likelihood)
    ess = effective_size(log_weights) if log_evidence > -np.inf else 0.0
    return Step(particles._replace(log_weights=log_weights), log_evidence, ess)


def advance_particles(
    particles: Particles, edges: Edges, resample_below: float, rng: np.random.Generator
) -> Step[Particles]:
    """A step with the locally optimal proposal: weigh by the observation, resample, and then move."""
    leaves = edges.source[:, None, None] == particles.branch
    options = edges.matrices[:, particles.static, particles.changing] * leaves[..., None]
    cumulative = np.moveaxis(options, 0, 2).reshape(*particles.static.shape, -1).cumsum(axis=2)
    step = condition_particles(particles, log(cumulative[..., -1]))
    if step.log_evidence == -np.inf:
        return step
    log_weights, (within, log_mass) = step.belief.log_weights, update(step.belief.log_weights, 0.0)
    size = log_weights.shape[1]
    for stratum in np.flatnonzero(log_mass > -np.inf):
        if effective_size(within[stratum]) < resample_below * size:
            cumulative[stratum] = cumulative[stratum, systematic_resample(np.exp(within[stratum]), size, rng)]
            log_weights[stratum] = log_mass[stratum] - np.log(size)
    points = rng.random(log_weights.shape) * cumulative[..., -1]
    edge, following = np.divmod((cumulative > points[..., None]).argmax(axis=2), options.shape[-1])
    return step._replace(belief=Particles(edges.target[edge], particles.static, following, log_weights))

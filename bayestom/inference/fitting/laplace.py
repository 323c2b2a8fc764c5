"""Modes, and the normal approximation around them that gives the sampler its `Frame` and its starts."""

from dataclasses import replace

import jax
import numpy as np
from scipy.optimize import minimize

from bayestom.core.errors import ModelError
from bayestom.inference.fitting.adaptation import sum_up_subjects
from bayestom.inference.fitting.design import Design
from bayestom.inference.fitting.target import DataLikelihood, Frame, Target, potential_and_gradient

_STEP = 1e-5  # of finite differences
_DRAWS_FOR_A_START = 50  # at each of the widths
_WIDTHS = (1, 2, 4, 8)  # times the prior's, on the unconstrained scale
_SEARCHES = 4  # for the mode of a pooled posterior
_RIVAL_NATS = 8.0  # a mode this close to the best one gets a chain of its own
_ROUNDS = 3  # of settling the subjects and the population in turn
_WIDE = 1.0  # a log spread, in prior deviations above its median
_LEAST_CURVATURE = 0.25  # in units of the prior's deviation


def prior_target(design: Design, likelihood: DataLikelihood) -> Target:
    """The posterior, in a frame that has the prior's deviations and, if the data allow them, its medians.

    They may not, as when a reaction time is shorter than the median delay. The centre is then the likeliest
    of some draws from the prior, which is widened until one of them is possible.
    """
    frame = Frame.plain(design, design.median, np.diag(design.deviation))
    target = Target(design, jax.device_put(likelihood), frame)
    if np.isfinite(_evaluate(target, frame.origin)[0]):
        return target
    for width in _WIDTHS:
        centres = design.median + width * _shifts_of_the_centre(design, seed=width)
        moved = [replace(target, frame=frame._replace(centre=centre)) for centre in centres]
        if possible := [other for other in moved if _is_finite(other, frame.origin)]:
            return min(possible, key=lambda other: _evaluate(other, frame.origin)[0])
    return target


def _shifts_of_the_centre(design: Design, seed: int) -> np.ndarray:
    """Prior draws less the medians. The conditions move as one, which is likelier to suit them all."""
    shifts = design.draw(_DRAWS_FOR_A_START, seed)[0] - design.median
    for position in design.position.values():
        shifts[:, position] = shifts[:, position[:1]]
    design.log_spread(shifts)[:] = 0
    return shifts


def _evaluate(target: Target, point: np.ndarray) -> tuple[float, np.ndarray]:
    value, gradient = potential_and_gradient(target, point)
    return float(value), np.asarray(gradient)


def _is_finite(target: Target, point: np.ndarray) -> bool:
    value, gradient = _evaluate(target, point)
    return bool(np.isfinite(value) and np.isfinite(gradient).all())


def _descend(
    target: Target, start: np.ndarray, moving: np.ndarray | slice = slice(None), **options: float
) -> tuple[float, np.ndarray]:
    """The least potential that L-BFGS finds by changing the `moving` coordinates, and its point."""
    point, at_start = start.copy(), _evaluate(target, start)[0]

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        point[moving] = values
        value, gradient = _evaluate(target, point)
        if np.isfinite(value) and np.isfinite(gradient).all():
            return value, gradient[moving]
        return at_start + 1e3, np.zeros(len(values))  # a finite wall, from which the line search backs away

    result = minimize(
        objective, start[moving], jac=True, method="L-BFGS-B", options={"maxiter": 60} | options
    )
    point[moving] = result.x
    return float(result.fun), point


def find_modes(target: Target, searches: int, seed: int, **options: float) -> list[tuple[float, np.ndarray]]:
    """The potential and the population where each search ends, best first. Only for a pooled design.

    One search starts at the frame's centre, and the others at draws from the prior.
    """
    frame = target.frame
    draws = np.linalg.solve(frame.scale, (target.design.draw(searches, seed)[0] - frame.centre).T).T
    starts = [np.zeros(len(frame.centre)), *draws[1:].clip(-3, 3)]
    ends = [_descend(target, start, slice(None), **options) for start in starts if _is_finite(target, start)]
    return [(value, frame.centre + frame.scale @ point) for value, point in sorted(ends, key=lambda e: e[0])]


def _fit_subjects(target: Target, point: np.ndarray) -> Target:
    """The target in a frame centred at `point`, with each subject's likelihood summed up there."""
    population, offsets, _ = target.frame.unpack(target.design, point)
    # Subjects are independent given the population, so one nudge serves a coordinate of them all.
    nudges = np.vstack([_STEP * np.eye(offsets.shape[1]), np.zeros(offsets.shape[1])])
    nudged = offsets + nudges[:, None, :]
    information, pull = sum_up_subjects(target, np.tile(population, (len(nudged), 1)), nudged)
    return replace(target, frame=Frame(population, target.frame.scale, information, pull))


def _whitening(target: Target, origin: np.ndarray) -> np.ndarray:
    """The symmetric root of the inverse Hessian in the population's coordinates."""
    size, gradient = len(target.frame.centre), _evaluate(target, origin)[1]
    changes = [_evaluate(target, origin + _STEP * unit)[1] - gradient for unit in np.eye(size, len(origin))]
    hessian = np.nan_to_num(np.array(changes)[:, :size] / _STEP, posinf=0, neginf=0)
    curvature, axes = np.linalg.eigh((hessian + hessian.T) / 2)
    return axes / np.sqrt(np.maximum(curvature, _LEAST_CURVATURE)) @ axes.T


def _settle_hierarchy(target: Target, origin: np.ndarray) -> Target:
    """Move the frame's origin to the population's marginal mode, and to each subject's mode given it.

    At first the spreads are held wide, so that a subject who is unlike the rest can reach their own mode.
    """
    size, width = len(target.frame.centre), target.design.mean_position.shape[1]
    wide = origin.copy()
    wide[size - width : size] = _WIDE
    point = _descend(target, wide, np.r_[: size - width, size : len(origin)], maxiter=150)[1]
    for _ in range(_ROUNDS):
        target = _fit_subjects(target, point)
        point = _descend(target, origin, slice(size), maxiter=15)[1]
        point = _descend(target, point, slice(size, None), maxiter=25)[1]
    return _fit_subjects(target, point)


def check_gradient(target: Target) -> None:
    if not _is_finite(target, target.frame.origin):
        raise ModelError(
            "the model's gradient is NaN at its prior medians. Look for a 0/0 or a log(0) inside a jnp.where."
        )


def approximate(target: Target, chains: int, seed: int) -> tuple[Target, np.ndarray]:
    """A `prior_target` in the frame of its Laplace approximation, and a start for each chain.

    A chain starts up to two deviations wide of a mode. If a pooled posterior has several modes of like
    height, the chains start at different ones, so that R-hat shows it.
    """
    check_gradient(target)
    size, origin = len(target.frame.centre), target.frame.origin
    if target.design.spreads:
        target = _settle_hierarchy(target, origin)
        modes = [target.frame.centre]
    else:
        ends = find_modes(target, _SEARCHES, seed)
        modes = [population for value, population in ends if value < ends[0][0] + _RIVAL_NATS]
        target = replace(target, frame=target.frame._replace(centre=modes[0]))
    frame = target.frame._replace(scale=target.frame.scale @ _whitening(target, origin))
    target = replace(target, frame=frame)

    best, *others = (np.linalg.solve(frame.scale, mode - frame.centre) for mode in modes)
    bases = np.resize([best, *sorted(others, key=np.linalg.norm, reverse=True)], (chains, size))
    starts = np.random.default_rng(seed).uniform(-2, 2, (chains, len(origin)))
    starts[:, :size] += bases
    return target, np.array([start if _is_finite(target, start) else origin for start in starts])

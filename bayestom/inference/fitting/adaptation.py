"""Fitting a `Frame` to points of the posterior."""

from dataclasses import replace

import numpy as np

from bayestom.inference.fitting.target import Frame, Target, potential_and_gradient

_TRUST = 10  # the number of draws that the old frame's variances count for
_DRAWS_A_DIMENSION = 5  # with this many, the correlations count half


def sum_up_subjects(
    target: Target, populations: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A frame's `information` and `pull`, from points along a leading axis.

    They are the linear regression of the gradient of each subject's log-likelihood on that subject's
    values. Close points give the local curvature, and posterior draws give its average.
    """
    design, size = target.design, populations.shape[1]
    plain = replace(target, frame=Frame.plain(design, np.zeros(size), np.eye(size)))
    gradients = [
        potential_and_gradient(plain, np.append(*pair))[1] for pair in zip(populations, offsets, strict=True)
    ]
    spread = np.exp(design.log_spread(populations))[:, None, :]
    values = populations[:, design.mean_position] + spread * offsets
    slopes = np.nan_to_num((offsets - np.array(gradients)[:, size:].reshape(offsets.shape)) / spread)
    moved, tilted = ((array - array.mean(axis=0)).swapaxes(0, 1) for array in (values, slopes))
    information = -np.linalg.pinv(moved) @ tilted

    # Curvature of the wrong sign is dropped. It is measured in spreads, so units do not matter.
    units = np.outer(spread.mean(axis=0), spread.mean(axis=0))
    curvature, axes = np.linalg.eigh(units * (information + information.mT) / 2)
    information = axes * np.maximum(curvature, 0)[:, None, :] @ axes.mT / units
    return information, slopes.mean(axis=0) + np.einsum("sij,sj->si", information, values.mean(axis=0))


def frame_of_draws(target: Target, populations: np.ndarray, offsets: np.ndarray) -> Frame:
    """A better frame than the target's own, from draws `[chain, draw, ...]`."""
    old, populations = target.frame, np.concatenate(populations)
    (count, size), centre = populations.shape, populations.mean(axis=0)
    white = np.linalg.solve(old.scale, (populations - centre).T)
    covariance = (white @ white.T + _TRUST * np.eye(size)) / (count + _TRUST)
    weight = count / (count + _DRAWS_A_DIMENSION * size)
    covariance = weight * covariance + (1 - weight) * np.diag(np.diag(covariance))
    frame = Frame.plain(target.design, centre, old.scale @ np.linalg.cholesky(covariance))
    if not target.design.spreads:
        return frame
    return Frame(frame.centre, frame.scale, *sum_up_subjects(target, populations, np.concatenate(offsets)))

"""Rounding sizes up, so that logs of about the same size share one compiled program."""

import numpy as np

_SMALL = 256  # up to here, sizes are powers of two; past it, padding adds at most a quarter


def padded_size(size: int, least: int = 1) -> int:
    power = 1 << (max(size, least) - 1).bit_length()
    stride = power if power <= _SMALL else power // 8
    return -(-max(size, least) // stride) * stride


def pad_rows(array: np.ndarray, least: int = 1) -> np.ndarray:
    """The array, with its rows repeated up to a `padded_size`."""
    return np.resize(array, (padded_size(len(array), least), *array.shape[1:]))

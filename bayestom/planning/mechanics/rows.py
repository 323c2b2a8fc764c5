"""Sparse distributions over an outcome and a target, with Walker's alias tables to draw from them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from bayestom.planning.frames.steps import kernel

# A draw picks one of a row's slots evenly. With the probability `stay` it gives the slot's first outcome and
# target, and otherwise the second. All lie side by side, so that a draw costs one read from memory.
SLOT = np.dtype([("stay", np.float64), ("outcome", np.int32, 2), ("target", np.int32, 2)])


class Rows(NamedTuple):
    """Row `r` has the entries from `starts[r]` up to `starts[r + 1]`. The other arrays are `[entry]`."""

    starts: np.ndarray
    outcome: np.ndarray
    target: np.ndarray
    probability: np.ndarray
    slots: np.ndarray


@kernel
def _pair_off(
    starts: np.ndarray, stay: np.ndarray, alias: np.ndarray, small: np.ndarray, large: np.ndarray
) -> None:
    """An entry whose `stay` is below 1 takes the rest from one above, its `alias`. Two stacks hold them."""
    for row in range(len(starts) - 1):
        smalls = larges = 0
        for entry in range(starts[row], starts[row + 1]):
            if stay[entry] < 1:
                small[smalls] = entry
                smalls += 1
            else:
                large[larges] = entry
                larges += 1
        while smalls and larges:
            poor, rich = small[smalls - 1], large[larges - 1]
            alias[poor] = rich
            stay[rich] -= 1 - stay[poor]
            if stay[rich] < 1:
                small[smalls - 1] = rich
                larges -= 1
            else:
                smalls -= 1


def rows_of(matrix: csr_array, targets: int) -> Rows:
    """The matrix has the column `outcome * targets + target`."""
    starts, lengths = matrix.indptr.astype(np.int64), np.diff(matrix.indptr)
    outcome, target = (part.astype(np.int32) for part in np.divmod(matrix.indices, targets))
    probability = np.array(matrix.data, float)
    stay, alias = probability * lengths.repeat(lengths), np.arange(matrix.nnz)
    _pair_off(starts, stay, alias, *np.empty((2, lengths.max()), np.int64))
    slots = np.empty(matrix.nnz, SLOT)
    slots["stay"] = stay
    slots["outcome"] = np.stack([outcome, outcome[alias]], axis=1)
    slots["target"] = np.stack([target, target[alias]], axis=1)
    return Rows(starts, outcome, target, probability, slots)

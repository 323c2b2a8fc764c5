"""Rows of unequal length, stored end to end as in a sparse matrix."""

import numpy as np


def spread(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every entry of these rows: the position of its row in `rows`, and its own index.

    Row `r` holds the entries from `starts[r]` up to `starts[r + 1]`.
    """
    firsts = starts[rows].astype(np.int64)
    lengths = starts[rows + 1] - firsts
    owner = np.repeat(np.arange(len(rows)), lengths)
    return owner, np.arange(len(owner)) + (firsts - (lengths.cumsum() - lengths))[owner]

"""Finding the rows of a table that are alike."""

import numpy as np


def distinct_rows(*tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One example of each distinct row, as an index, and for each row the number of its example.

    The tables are read side by side, with all axes after the first flattened.
    """
    rows = np.ascontiguousarray(np.hstack([table.reshape(len(table), -1) for table in tables]))
    as_bytes = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize))).ravel()
    _, examples, number = np.unique(as_bytes, return_index=True, return_inverse=True)
    return examples, number.astype(np.int32)

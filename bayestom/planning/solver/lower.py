"""The lower bound: at each visible state, the best of some vectors, each the returns of a real policy.

A vector is made by one step onto vectors that are kept, and is removed only for one that is nowhere lower.
So acting greedily on the bound earns at least the bound. The floor's vector is always among them.
"""

from typing import NamedTuple

import numpy as np

from bayestom.planning.frames.steps import Forecast, copy, fill, helper, inlined, sparse_dot
from bayestom.planning.solver.shelves import Shelves, widen
from bayestom.planning.solver.sweeps import Table
from bayestom.planning.solver.tables import grown

FLOOR = -1  # in place of a column: the floor's vector


class Lower(NamedTuple):
    """The vectors above the floor.

    Attributes:
        cells: A shelf's vectors are the columns of a block `[hidden, capacity]` that begins at row `first`.
            A sparse belief then meets them all in a few runs of adjacent numbers.
        forte: For each slot, the hidden state in which its vector most exceeds the floor.
        scores: Room for a number for each vector of a shelf.
    """

    shelving: Shelves
    cells: np.ndarray
    forte: np.ndarray
    scores: np.ndarray

    @classmethod
    def empty(cls, visible: int) -> "Lower":
        return cls(Shelves.empty(visible), np.empty(0), np.empty(0, np.int32), np.empty(0))

    def with_room(self, hidden: int) -> "Lower":
        used, needed = self.shelving.used("slots"), self.shelving.slots_needed
        forte = grown(self.forte, used, needed)
        cells = grown(self.cells, used * hidden, len(forte) * hidden)
        return Lower(self.shelving.with_room(), cells, forte, np.empty(len(forte)))

    def vectors(self, hidden: int) -> tuple[np.ndarray, np.ndarray]:
        """Each vector's visible state, in order, and the vectors as rows."""
        shelves = np.sort(self.shelving.filled(), order="visible")
        rows = [
            self.cells[first * hidden : (first + capacity) * hidden].reshape(hidden, -1)[:, :count].T
            for first, count, capacity in shelves[["first", "count", "capacity"]].tolist()
        ]
        return shelves["visible"].repeat(shelves["count"]), np.vstack([np.empty((0, hidden)), *rows])


@helper
def best_vector(lower: Lower, floor: Table, visible: int, after: Forecast, seen: int) -> tuple[float, int]:
    """The bound at the belief after an observation, times that observation's probability; and its column."""
    weights, support = after.weights[seen], after.support[seen, : after.size[seen]]
    base = floor.vectors[floor.row[visible]]
    value, column = sparse_dot(weights, support, base), FLOOR
    shelf = lower.shelving.shelves[lower.shelving.shelf_of[visible]]
    count, width = shelf.count, shelf.capacity
    lower.shelving.usage[0].work += len(support) * (8 + count // 4) + count
    if count == 0:
        return value, column
    block, scores = lower.cells[shelf.first * len(base) :], lower.scores[:count]
    fill(scores, 0.0)
    in_fours = len(support) - len(support) % 4  # four rows a pass spare three in four writes to `scores`
    for member in range(0, in_fours, 4):
        a, b, c, d = support[member], support[member + 1], support[member + 2], support[member + 3]
        row_a, row_b, row_c, row_d = (
            block[a * width :],
            block[b * width :],
            block[c * width :],
            block[d * width :],
        )
        of_a, of_b, of_c, of_d = weights[a], weights[b], weights[c], weights[d]
        for slot in range(count):
            scores[slot] += of_a * row_a[slot] + of_b * row_b[slot] + of_c * row_c[slot] + of_d * row_d[slot]
    for hidden in support[in_fours:]:
        row, weight = block[hidden * width :], weights[hidden]
        for slot in range(count):
            scores[slot] += weight * row[slot]
    for slot in range(count):
        if scores[slot] > value:
            value, column = scores[slot], slot
    return value, column


@helper
def read_vector(lower: Lower, floor: Table, visible: int, column: int, out: np.ndarray) -> None:
    if column == FLOOR:
        copy(floor.vectors[floor.row[visible]], out)
        return
    shelf = lower.shelving.shelves[lower.shelving.shelf_of[visible]]
    for hidden in range(len(out)):
        out[hidden] = lower.cells[shelf.first * len(out) + hidden * shelf.capacity + column]


@inlined
def _remove_beaten(lower: Lower, visible: int, vector: np.ndarray) -> None:
    """Remove the vectors that are nowhere higher than this one."""
    shelf, size = lower.shelving.shelves[lower.shelving.shelf_of[visible]], len(vector)
    block, forte, width = lower.cells[shelf.first * size :], lower.forte[shelf.first :], shelf.capacity
    for column in range(shelf.count - 1, -1, -1):
        if block[forte[column] * width + column] > vector[forte[column]]:
            continue
        hidden = 0
        while hidden < size and block[hidden * width + column] <= vector[hidden]:
            hidden += 1
        lower.shelving.usage[0].work += 4 * hidden
        if hidden == size:
            shelf.count -= 1
            forte[column] = forte[shelf.count]
            for hidden in range(size):
                block[hidden * width + column] = block[hidden * width + shelf.count]


@helper
def add_vector(lower: Lower, floor: Table, visible: int, vector: np.ndarray) -> None:
    _remove_beaten(lower, visible, vector)
    shelf, size = lower.shelving.shelves[lower.shelving.shelf_of[visible]], len(vector)
    if shelf.count == shelf.capacity:
        first, count = shelf.first, shelf.count
        widen(lower.shelving, visible)
        shelf = lower.shelving.shelves[lower.shelving.shelf_of[visible]]
        for column in range(count):
            lower.forte[shelf.first + column] = lower.forte[first + column]
        for hidden in range(size):
            source = lower.cells[first * size + hidden * count :]
            copy(source[:count], lower.cells[shelf.first * size + hidden * shelf.capacity :])
    base, forte = floor.vectors[floor.row[visible]], 0
    for hidden in range(size):
        lower.cells[shelf.first * size + hidden * shelf.capacity + shelf.count] = vector[hidden]
        if vector[hidden] - base[hidden] > vector[forte] - base[forte]:
            forte = hidden
    lower.forte[shelf.first + shelf.count] = forte
    shelf.count += 1
    lower.shelving.usage[0].work += 4 * shelf.count + 10 * size

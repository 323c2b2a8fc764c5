"""The upper bound: a linear ceiling, lowered around beliefs whose value is known to be less.

The best return is convex in the belief. So if a belief holds a share of a stored point, it lies below the
ceiling by at least that share of the point's own drop. This is Hauskrecht's sawtooth bound.
"""

from typing import NamedTuple

import numpy as np

from bayestom.planning.frames.steps import Forecast, dot, helper, inlined, sparse_dot
from bayestom.planning.ragged import spread
from bayestom.planning.solver.shelves import Shelves, widen
from bayestom.planning.solver.sweeps import Table
from bayestom.planning.solver.tables import grown

# A point's `peak` is its likeliest hidden state. Its entries are the `size` from `first` on.
POINT = np.dtype([("drop", "f8"), ("peak_prob", "f8"), ("first", "i8"), ("peak", "u4"), ("size", "u4")])


class Upper(NamedTuple):
    """The points below the ceiling.

    Attributes:
        hidden, prob: The entries of the points' beliefs, without the zeros.
        planes: `[visible, action, hidden]`, or empty: a linear bound on each action's value.
        owns_ceiling: Whether no ceiling vector is shared, so that the search may lower it.
    """

    shelving: Shelves
    points: np.ndarray
    hidden: np.ndarray
    prob: np.ndarray
    planes: np.ndarray
    owns_ceiling: bool

    @classmethod
    def empty(cls, visible: int, planes: np.ndarray, owns_ceiling: bool) -> "Upper":
        entries = np.empty(0, np.uint32), np.empty(0)
        return cls(Shelves.empty(visible), np.empty(0, POINT), *entries, planes, owns_ceiling)

    def with_room(self, hidden: int) -> "Upper":
        points = grown(self.points, self.shelving.used("slots"), self.shelving.slots_needed)
        upper = self._replace(shelving=self.shelving.with_room(), points=points)
        return upper if self.shelving.used("entries") + hidden <= len(self.prob) else upper._repacked(hidden)

    def _repacked(self, room: int) -> "Upper":
        """Without the entries of removed points, and with as much room again."""
        shelves = self.shelving.filled()
        slots = _runs(shelves["first"], shelves["count"])
        sizes = self.points["size"][slots].astype(int)
        entries = _runs(self.points["first"][slots], sizes)
        self.points["first"][slots], self.shelving.usage["entries"] = sizes.cumsum() - sizes, len(entries)
        needed = 2 * len(entries) + 64 * room
        hidden, prob = (grown(column[entries], len(entries), needed) for column in (self.hidden, self.prob))
        return self._replace(hidden=hidden, prob=prob)


def _runs(firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    edges = np.stack([firsts, firsts + counts], axis=1).ravel()
    return spread(edges, np.arange(0, len(edges), 2))[1]


@helper
def upper_value(upper: Upper, ceiling: Table, visible: int, after: Forecast, seen: int) -> float:
    """The bound at the belief after an observation, times that observation's probability."""
    weights, support = after.weights[seen], after.support[seen, : after.size[seen]]
    value, drop, work = sparse_dot(weights, support, ceiling.vectors[ceiling.row[visible]]), 0.0, 0
    if len(upper.planes):
        drop = np.inf
        for plane in upper.planes[visible]:
            drop = min(drop, max(value - sparse_dot(weights, support, plane), 0.0))
    shelf = upper.shelving.shelves[upper.shelving.shelf_of[visible]]
    for slot in range(shelf.first + shelf.count - 1, shelf.first - 1, -1):
        point = upper.points[slot]
        if weights[point.peak] * point.drop <= drop * point.peak_prob:
            continue
        share, useless = weights[point.peak] / point.peak_prob, drop / point.drop
        for entry in range(point.first, point.first + point.size):
            work += 2
            if weights[upper.hidden[entry]] < share * upper.prob[entry]:
                share = weights[upper.hidden[entry]] / upper.prob[entry]
                work += 10
                if share <= useless:
                    break
        drop = max(drop, share * point.drop)
    upper.shelving.usage[0].work += work + 3 * shelf.count + len(support) * (2 + upper.planes.shape[1])
    return value - drop


@inlined
def _is_covered(upper: Upper, slot: int, probs: np.ndarray, size: int, drop: float) -> bool:
    """Whether a new point, of `size` states, makes the one in the slot useless."""
    point = upper.points[slot]
    if point.drop > drop or point.size < size:
        return False
    needed, shared = point.drop / drop, 0
    for entry in range(point.first, point.first + point.size):
        if upper.prob[entry] < needed * probs[upper.hidden[entry]]:
            return False
        shared += probs[upper.hidden[entry]] > 0
    return shared == size


@helper
def _remove(upper: Upper, visible: int, slot: int) -> None:
    shelf = upper.shelving.shelves[upper.shelving.shelf_of[visible]]
    shelf.count -= 1
    upper.points[slot] = upper.points[shelf.first + shelf.count]


@inlined
def _lower_corner(upper: Upper, corners: np.ndarray, visible: int, hidden: int, drop: float) -> None:
    """Lower the ceiling at one hidden state. The points keep their values, so they lie less far below it."""
    corners[hidden] -= drop
    for action in range(upper.planes.shape[1]):
        upper.planes[visible, action, hidden] = min(upper.planes[visible, action, hidden], corners[hidden])
    shelf = upper.shelving.shelves[upper.shelving.shelf_of[visible]]
    for slot in range(shelf.first + shelf.count - 1, shelf.first - 1, -1):
        point = upper.points[slot]
        upper.shelving.usage[0].work += point.size
        for entry in range(point.first, point.first + point.size):
            if upper.hidden[entry] == hidden:
                point.drop -= drop * upper.prob[entry]
        if point.drop <= 0:
            _remove(upper, visible, slot)


@helper
def add_point(upper: Upper, ceiling: Table, visible: int, probs: np.ndarray, value: float) -> None:
    """Record that the best return at a belief is at most `value`."""
    corners, usage = ceiling.vectors[ceiling.row[visible]], upper.shelving.usage[0]
    drop, size, peak = dot(probs, corners) - value, 0, 0
    for hidden in range(len(probs)):
        if probs[hidden] > 0:
            upper.hidden[usage.entries + size], upper.prob[usage.entries + size] = hidden, probs[hidden]
            peak = hidden if probs[hidden] > probs[peak] else peak
            size += 1
    if drop <= 0:
        return
    if size == 1 and upper.owns_ceiling:
        _lower_corner(upper, corners, visible, peak, drop)
        return
    shelf = upper.shelving.shelves[upper.shelving.shelf_of[visible]]
    usage.work += 10 * shelf.count + 3 * len(probs)
    for slot in range(shelf.first + shelf.count - 1, shelf.first - 1, -1):
        if _is_covered(upper, slot, probs, size, drop):
            _remove(upper, visible, slot)
    if shelf.count == shelf.capacity:
        first = shelf.first
        widen(upper.shelving, visible)
        shelf = upper.shelving.shelves[upper.shelving.shelf_of[visible]]
        for offset in range(shelf.count):
            upper.points[shelf.first + offset] = upper.points[first + offset]
    point = upper.points[shelf.first + shelf.count]
    point.drop, point.peak, point.peak_prob = drop, peak, probs[peak]
    point.first, point.size = usage.entries, size
    usage.entries += size
    shelf.count += 1

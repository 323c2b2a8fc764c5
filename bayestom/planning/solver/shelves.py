"""A growing run of slots for each visible state, all in one array. Both bounds keep their entries so."""

from typing import NamedTuple

import numpy as np

from bayestom.planning.frames.steps import helper
from bayestom.planning.solver.tables import grown

EMPTY = 0  # the shelf of every visible state that has no entry yet
SHELF = np.dtype([("first", "i8"), ("count", "i8"), ("capacity", "i8"), ("visible", "i8")])
USAGE = np.dtype([("shelves", "i8"), ("slots", "i8"), ("widest", "i8"), ("entries", "i8"), ("work", "i8")])


class Shelves(NamedTuple):
    """A visible state's slots are the first `count` from `first` on, in `shelves[shelf_of[visible]]`.

    Attributes:
        usage: One record: what is in use, the capacity of the next shelf at most, and the work done so far.
    """

    shelf_of: np.ndarray
    shelves: np.ndarray
    usage: np.ndarray

    @classmethod
    def empty(cls, visible: int) -> "Shelves":
        usage = np.zeros(1, USAGE)
        usage["shelves"], usage["widest"] = EMPTY + 1, 4
        return cls(np.zeros(visible, np.int32), np.zeros(64, SHELF), usage)

    def used(self, what: str) -> int:
        return int(self.usage[what][0])

    def with_room(self) -> "Shelves":
        return self._replace(shelves=grown(self.shelves, self.used("shelves"), self.used("shelves") + 1))

    @property
    def slots_needed(self) -> int:
        return self.used("slots") + self.used("widest")

    def filled(self) -> np.ndarray:
        """The shelves that are in use."""
        return self.shelves[EMPTY + 1 : self.used("shelves")]


@helper
def has_room(shelving: Shelves, slots: int) -> bool:
    """Whether any one entry can be added, if there are so many slots."""
    usage = shelving.usage[0]
    return usage.shelves < len(shelving.shelves) and usage.slots + usage.widest <= slots


@helper
def widen(shelving: Shelves, visible: int) -> None:
    """Give a state's shelf new and more slots. The caller moves its entries there."""
    usage = shelving.usage[0]
    if shelving.shelf_of[visible] == EMPTY:
        shelving.shelf_of[visible] = usage.shelves
        fresh = shelving.shelves[usage.shelves]
        fresh.count, fresh.capacity, fresh.visible = 0, 0, visible
        usage.shelves += 1
    shelf = shelving.shelves[shelving.shelf_of[visible]]
    shelf.first, shelf.capacity = usage.slots, _wider(shelf.capacity)
    usage.slots += shelf.capacity
    usage.widest = max(usage.widest, _wider(shelf.capacity))


@helper
def _wider(capacity: int) -> int:
    return 2 * capacity + 4  # never a large power of two, whose rows would share the processor's cache lines

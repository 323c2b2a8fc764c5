"""A quick lower bound, for a tree search to value its leaves by."""

from typing import NamedTuple

from bayestom.core.machine import check_stop
from bayestom.planning.frames import AnyBelief, Frame
from bayestom.planning.solver.budget import WORK_OF_AN_EFFORT
from bayestom.planning.solver.initial import Covering
from bayestom.planning.solver.lower import Lower
from bayestom.planning.solver.part import Part


class Leaves(NamedTuple):
    """What `lower.best_vector` reads."""

    frame: Frame
    floor: Covering
    lower: Lower


def leaves(start: AnyBelief, effort: float) -> Leaves:
    """The lower bound after so much search from the start. It is the same on every run."""
    part = Part(start)
    search, frame = part.search, part.frame
    until = search.work + effort * WORK_OF_AN_EFFORT
    while search.work < until and not search.is_within(0.0):
        check_stop()
        search.run(int(min(until - search.work, WORK_OF_AN_EFFORT / 10)) + 1, 0.0)
    return Leaves(frame, search.floor, search.lower)

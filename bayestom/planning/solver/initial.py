"""The bounds that a search begins with: for each visible state, a linear ceiling and floor."""

from dataclasses import dataclass
from typing import Protocol
from weakref import WeakValueDictionary

import numpy as np

from bayestom.planning.frames import Frame
from bayestom.planning.problem import built_once
from bayestom.planning.solver.chain import chain_of
from bayestom.planning.solver.sweeps import ZEROS, Rule, Table
from bayestom.planning.solver.tables import Returns, is_small
from bayestom.planning.solver.trial import Findings
from bayestom.planning.solver.upper import Upper

_FIRST_VECTORS_WORK = 50_000_000


class Covering(Protocol):
    def covering(self, visible: int) -> Table:
        """The table, with this state and all that can follow it filled in."""


@dataclass(frozen=True, eq=False)
class Whole:
    """A table that has every state filled in, each with a vector of its own."""

    table: Table

    @classmethod
    def of(cls, values: np.ndarray, policy: np.ndarray | int = 0) -> "Whole":
        """From returns `[visible, hidden]`, and the actions that earn them if anything will read those."""
        row = np.append(np.arange(len(values)) + ZEROS + 1, ZEROS).astype(np.int32)
        vectors = np.vstack([np.zeros(values.shape[1]), values])
        return cls(Table(row, np.full(len(values), policy, np.int16), vectors, np.array([len(vectors)])))

    def covering(self, visible: int) -> Table:
        return self.table


@built_once
def told_of(frame: Frame) -> Covering:
    """The best returns of an agent that is told the hidden state at every step."""
    if frame.ends:
        return Returns(frame, Rule.TOLD, np.zeros(frame.hidden))
    return Whole.of(chain_of(frame).told())


@built_once
def _informed(frame: Frame) -> np.ndarray:
    told = told_of(frame).covering(0)
    return chain_of(frame).informed(told.vectors[told.row[:-1]])


def first_upper(frame: Frame) -> tuple[Covering, Upper]:
    """A ceiling, and an upper bound with no points yet. Unless the frame is large, the ceiling is a copy."""
    if not frame.ends:
        planes = _informed(frame).copy()
        return Whole.of(planes.max(axis=1)), Upper.empty(frame.visible, planes, owns_ceiling=True)
    ceiling = told_of(frame)
    if is_small(frame):
        shared = ceiling.covering(0)
        ceiling = Whole.of(shared.vectors[shared.row[:-1]])
    return ceiling, Upper.empty(frame.visible, np.empty((0, 0, 0)), owns_ceiling=is_small(frame))


@built_once
def steady_returns(frame: Frame) -> np.ndarray:
    """In a discounted process, the returns `[action, visible, hidden]` of taking one action for ever."""
    return np.stack([chain_of(frame).returns(np.array(action)) for action in range(frame.actions)])


@built_once
def _floors(_frame: Frame) -> WeakValueDictionary[bytes, Returns]:
    return WeakValueDictionary()


def floor_of(frame: Frame, prior: np.ndarray) -> Covering:
    """The true returns of a simple policy that suits the prior. Planners that hold the same one share it."""
    if not frame.ends:
        returns = steady_returns(frame)
        return Whole.of(returns[(returns[:, 0] @ prior).argmax()])
    floors = _floors(frame)
    return floors.get(prior.tobytes()) or floors.setdefault(
        prior.tobytes(), Returns(frame, Rule.PRIOR, prior)
    )


def first_vectors(frame: Frame) -> list[Findings]:
    """The returns of more simple policies, where they are cheap.

    Without a horizon, each takes one action for ever. With one, each is the best reply to one hidden state.
    """
    if not frame.ends:
        returns = list(steady_returns(frame))
    elif frame.visible * frame.hidden * frame.actions * (
        frame.step_cost + 100
    ) <= _FIRST_VECTORS_WORK and is_small(frame):
        tables = (Returns(frame, Rule.PRIOR, sure).covering(0) for sure in np.eye(frame.hidden))
        returns = [table.vectors[table.row[:-1]] for table in tables]
    else:
        returns = []
    return [Findings.of_vectors(np.arange(frame.visible), vectors) for vectors in returns]

"""The bounds that a search begins with: a ceiling and a floor for each visible state, linear in the belief."""

from dataclasses import dataclass
from typing import Protocol
from weakref import WeakValueDictionary

import numpy as np

from bayestom.planning.frames import Frame
from bayestom.planning.problem import built_once
from bayestom.planning.solver.chain import chain_of
from bayestom.planning.solver.sweeps import ZEROS, Rule, Table
from bayestom.planning.solver.tables import Returns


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
def ceiling_of(frame: Frame) -> Covering:
    """Upper bounds on the return from each hidden state, for an agent that is not told the later ones."""
    if frame.ends:
        return told_of(frame)
    told = told_of(frame).covering(0)
    return Whole.of(chain_of(frame).informed(told.vectors[told.row[:-1]]))


@built_once
def steady_returns(frame: Frame) -> np.ndarray:
    """In a discounted process, the returns `[action, visible, hidden]` of taking one action for ever."""
    return np.stack([chain_of(frame).returns(np.array(action)) for action in range(frame.actions)])


_floors = built_once(lambda _frame: WeakValueDictionary())


def floor_of(frame: Frame, prior: np.ndarray) -> Covering:
    """The true returns of a simple policy that suits the prior. Planners that hold the same one share it."""
    if not frame.ends:
        returns = steady_returns(frame)
        return Whole.of(returns[(returns[:, 0] @ prior).argmax()])
    floors = _floors(frame)
    return floors.get(prior.tobytes()) or floors.setdefault(
        prior.tobytes(), Returns(frame, Rule.PRIOR, prior)
    )

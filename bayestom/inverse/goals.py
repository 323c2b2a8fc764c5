"""Which goal someone is heading for, from their path on a map."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike
from bayestom.inference.posterior import Posterior
from bayestom.inverse.grid import MOVES, WAIT, Cell, GridMap
from bayestom.inverse.reading import read_map, read_path
from bayestom.inverse.world import FiniteWorld


@dataclass(frozen=True, eq=False)
class GoalTrace:
    """The posterior over the goal along a path.

    Attributes:
        path: The cells, from the first on.
        posteriors: The posterior over `goal` after each move.
        unreachable: The goals that cannot be reached from the first cell. They have probability 0 throughout.
    """

    grid: GridMap
    path: tuple[Cell, ...]
    posteriors: tuple[Posterior, ...]
    unreachable: tuple[str, ...]

    @property
    def probs(self) -> np.ndarray:
        """The probabilities `[cell, goal]` in each cell of the path, so the first row is the prior."""
        reachable = np.array([name not in self.unreachable for name in self.grid.goals])
        return np.array([reachable / reachable.sum(), *(posterior.probs for posterior in self.posteriors)])

    @property
    def notes(self) -> list[str]:
        """A sentence for each goal that cannot be reached."""
        return [
            f"Goal {name} is unreachable: it cannot be reached from {self.path[0]}, so its probability is 0."
            for name in self.unreachable
        ]

    def to_dict(self) -> dict[str, Any]:
        steps = [
            {"x": x, "y": y, "goal": dict(zip(self.grid.goals, probs, strict=True))}
            for (x, y), probs in zip(self.path[1:], self.probs[1:].tolist(), strict=True)
        ]
        log_evidence = self.posteriors[-1].log_evidence
        return {"steps": steps, "unreachable": list(self.unreachable), "log_evidence": log_evidence}


def infer_goals(
    grid: GridMap | PathLike,
    path: Sequence[Cell] | PathLike,
    *,
    rationality: float = 1.0,
    switch_rate: float = 0.0,
    lapse: float = 0.0,
    lookahead: int | None = None,
    soft: bool = False,
    waiting: bool = False,
) -> GoalTrace:
    """The posterior over a map's goals after each move of a path. The reachable goals start equally likely.

    Args:
        grid: The map, or its file.
        path: The cells `(x, y)` from the first on, or a table with the columns `x` and `y`.
        rationality, switch_rate, lapse: As for `PlanningPartner.infer`.
        lookahead, soft: As for `PlanningPartner`.
        waiting: Whether the partner can wait. If not, only a blocked move leaves it in place.
    """
    grid = grid if isinstance(grid, GridMap) else read_map(grid)
    if isinstance(path, str | os.PathLike):
        cells = {f"{path}, row {row}": cell for row, cell in read_path(path).items()}
    else:
        cells = {f"the path, row {row}": cell for row, cell in enumerate(path, start=1)}
    states = _states_along(grid, cells, waiting)
    visited = tuple((state[0], state[1]) for state in states)
    world = grid.world(visited[0], waiting=waiting)
    reachable = _reachable_goals(grid, world, states[0])
    partner = replace(grid, goals=reachable).partner(world, lookahead=lookahead, soft=soft)
    posteriors = partner.infer(states, rationality=rationality, switch_rate=switch_rate, lapse=lapse)
    unreachable = tuple(name for name in grid.goals if name not in reachable)
    if unreachable:
        posteriors = [_with_goals(posterior, tuple(grid.goals)) for posterior in posteriors]
    return GoalTrace(grid, visited, tuple(posteriors), unreachable)


def _states_along(grid: GridMap, cells: Mapping[str, Cell], waiting: bool) -> list[Any]:
    """The state in each cell of a path, whose keys say where each cell was given."""
    actions = [*MOVES, WAIT] if waiting else list(MOVES)
    states: list[Any] = []
    for where, cell in cells.items():
        grid.check_floor(cell, f"{where}: the cell")
        options: Any = (grid.step(states[-1], action) for action in actions) if states else [grid.state(cell)]
        reached = next((state for state in options if state[:2] == tuple(cell)), None)
        if reached is None:
            raise BayestomError(f"{where}: {_fault(states[-1][:2], (int(cell[0]), int(cell[1])))}")
        states.append(reached)
    if len(states) < 2:
        raise BayestomError(
            "the path has no move. It needs at least two rows: the start, and a cell after it."
        )
    return states


def _fault(before: Cell, cell: Cell) -> str:
    distance = abs(cell[0] - before[0]) + abs(cell[1] - before[1])
    if distance == 0:
        return (
            f"the path stays in {cell}, where no move is blocked, which is impossible for a partner that "
            "cannot wait. Remove the repeated row, or allow waiting (--waiting)."
        )
    if distance == 1:
        return f"the path goes through the locked door at {cell} without a key."
    return f"the path jumps from {before} to {cell}. A move is one cell up, down, left or right."


def _reachable_goals(grid: GridMap, world: FiniteWorld, start: Any) -> dict[str, Cell]:
    following = world.following.ravel()
    row_starts = np.arange(0, following.size + 1, len(world.actions))
    graph = csr_array((np.ones(following.size), following, row_starts), shape=2 * (len(world.states),))
    found = np.zeros(len(world.states), dtype=bool)
    found[breadth_first_order(graph, world.index(start), return_predecessors=False)] = True
    states = grid.goal_states(world)
    reachable = {
        name: cell for name, cell in grid.goals.items() if found[list(map(world.index, states[name]))].any()
    }
    if grid.goals and not reachable:
        raise BayestomError(
            f"every goal ({', '.join(grid.goals)}) is unreachable: none can be reached from {start[:2]}."
        )
    return reachable


def _with_goals(posterior: Posterior, goals: tuple[Hashable, ...]) -> Posterior:
    """The same posterior over more goals, of which the new ones are impossible."""
    known = dict(zip(posterior.variables["goal"], posterior.log_probs, strict=True))
    return Posterior(
        {"goal": goals}, np.array([known.get(goal, -np.inf) for goal in goals]), posterior.log_evidence
    )

"""A map of square cells with goals, keys and doors, and the world of someone who walks on it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.inverse.partner import PlanningPartner
from bayestom.inverse.world import FiniteWorld

Cell = tuple[int, int]

MOVES = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
WAIT, PICK_UP = "wait", "pick up"
UNLOCK = {f"unlock {name}": move for name, move in MOVES.items()}


class Situation(NamedTuple):
    """The state on a map with keys or doors: the cell, the keys not yet taken, and the locked doors."""

    x: int
    y: int
    keys: frozenset[Cell]
    doors: frozenset[Cell]

    def __repr__(self) -> str:
        return f"({self.x}, {self.y}) with keys at {sorted(self.keys)} and doors at {sorted(self.doors)}"


class _FloorCells(Sequence[Cell]):
    """The floor's cells, row by row. A large map is too slow to list them as tuples."""

    def __init__(self, floor: np.ndarray) -> None:
        self.y, self.x = np.nonzero(floor)
        self.numbers = np.full(np.add(floor.shape, 2), -1, np.int32)  # with a border of wall
        self.numbers[self.y + 1, self.x + 1] = np.arange(len(self.x))

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, at: Any) -> Any:
        x, y = self.x[at].tolist(), self.y[at].tolist()
        return list(zip(x, y, strict=True)) if isinstance(at, slice) else (x, y)

    def index(self, cell: Any, *_bounds: int) -> int:  # type: ignore[override]
        (x, y), height, width = cell, len(self.numbers), len(self.numbers[0])
        if x in range(width - 2) and y in range(height - 2) and self.numbers[int(y) + 1, int(x) + 1] >= 0:
            return int(self.numbers[int(y) + 1, int(x) + 1])
        raise ValueError(cell)


@dataclass(frozen=True, eq=False)
class GridMap:
    """A map. A cell is `(x, y)`, counted from 0 at the top left.

    Attributes:
        floor: Whether each cell is free of wall, as `[y, x]`.
        goals: Each goal's cell.
        keys, doors: Their cells. Any key opens any door, and is used up by it.
    """

    floor: np.ndarray
    goals: Mapping[str, Cell] = field(default_factory=dict)
    keys: frozenset[Cell] = frozenset()
    doors: frozenset[Cell] = frozenset()

    def __post_init__(self) -> None:
        if np.ndim(self.floor) != 2 or getattr(self.floor, "dtype", None) != np.dtype(bool):
            raise BayestomError("a map's floor must be a two-dimensional NumPy array of true and false.")
        for name, cell in self.goals.items():
            self.check_floor(cell, f"the goal {name} at")
        for cell in self.keys | self.doors:
            self.check_floor(cell, "the key or door at")

    def with_goals(self, goals: Mapping[str, Cell]) -> "GridMap":
        """The same map with more goals."""
        for name in goals.keys() & self.goals.keys():
            raise BayestomError(f"the map already has a goal {name}. Give the new one another name.")
        return replace(self, goals={**self.goals, **goals})

    def is_floor(self, cell: Cell) -> bool:
        height, width = self.floor.shape
        return 0 <= cell[0] < width and 0 <= cell[1] < height and bool(self.floor[cell[1], cell[0]])

    def check_floor(self, cell: Cell, what: str) -> None:
        """Refuse a cell that is off the map or in a wall, in a sentence that begins with `what`."""
        if not hasattr(cell, "__len__") or len(cell) != 2 or not all(isinstance(n, Integral) for n in cell):
            raise BayestomError(f"{what} {cell!r} is not a pair (x, y) of whole numbers.")
        (x, y), (height, width) = cell, self.floor.shape
        if not (0 <= x < width and 0 <= y < height):
            raise BayestomError(
                f"{what} ({x}, {y}) is off the map, where x runs from 0 to {width - 1} and y from 0 to "
                f"{height - 1}, downwards."
            )
        if not self.floor[y, x]:
            raise BayestomError(f"{what} ({x}, {y}) is in a wall. Cells count from (0, 0) at the top left.")

    def state(self, cell: Cell) -> Hashable:
        """The state of someone who starts in `cell`: the cell itself, unless the map has keys or doors."""
        x, y = map(int, cell)
        return Situation(x, y, self.keys, self.doors) if self.keys or self.doors else (x, y)

    def step(self, state: Any, action: str, *, by_hand: bool = False) -> Hashable | None:
        """The state after an action, or `None` if it is not available. A blocked move changes nothing."""
        if action == WAIT:
            return state
        if action not in MOVES:
            return self._handle(state, action)
        x, y = state[0] + MOVES[action][0], state[1] + MOVES[action][1]
        if not self.is_floor((x, y)):
            return state
        if not isinstance(state, Situation):
            return x, y
        if not by_hand:
            state = self._handle(state, PICK_UP) or state
            state = self._handle(state, f"unlock {action}") or state
        return state if (x, y) in state.doors else state._replace(x=x, y=y)

    def _handle(self, state: Situation, action: str) -> Situation | None:
        if action == PICK_UP:
            here = state.x, state.y
            return state._replace(keys=state.keys - {here}) if here in state.keys else None
        door = state.x + UNLOCK[action][0], state.y + UNLOCK[action][1]
        held = (len(self.keys) - len(state.keys)) - (len(self.doors) - len(state.doors))
        return state._replace(doors=state.doors - {door}) if held and door in state.doors else None

    def world(
        self, start: Cell | None = None, *, waiting: bool = False, by_hand: bool = False
    ) -> FiniteWorld:
        """The world of someone who moves up, down, left and right. Every action costs 1.

        Args:
            start: Where they start. Only a map with keys or doors needs it.
            waiting: Adds the action "wait".
            by_hand: Adds the actions "pick up", "unlock up" and so on. Without it, walking over a key
                takes it, and walking into a door with a key opens it.
        """
        actions = (*MOVES, WAIT) if waiting else tuple(MOVES)
        if not (self.keys or self.doors):
            return self._open_world(actions)
        if start is None:
            raise BayestomError("a map with keys or doors needs the cell where the partner starts.")
        self.check_floor(start, "the start")
        actions += (PICK_UP, *UNLOCK) if by_hand else ()
        return FiniteWorld.build([self.state(start)], actions, lambda *at: self.step(*at, by_hand=by_hand))

    def _open_world(self, actions: tuple[str, ...]) -> FiniteWorld:
        """What `FiniteWorld.build` would make of `step`, a hundred times sooner."""
        cells, moves = _FloorCells(self.floor), [MOVES.get(action, (0, 0)) for action in actions]
        reached = np.stack([cells.numbers[cells.y + 1 + y, cells.x + 1 + x] for x, y in moves], axis=1)
        following = np.where(reached < 0, np.arange(len(cells), dtype=np.int32)[:, None], reached)[..., None]
        return FiniteWorld(cells, actions, following, np.ones(following.shape), np.ones(reached.shape))

    def goal_states(self, world: FiniteWorld) -> dict[Hashable, list[Any]]:
        """For each goal, the states of one of this map's worlds in which the partner stands on it."""
        if not (self.keys or self.doors):
            return {name: [cell] for name, cell in self.goals.items()}
        states: Sequence[Any] = world.states
        return {name: [s for s in states if s[:2] == tuple(cell)] for name, cell in self.goals.items()}

    def partner(self, world: FiniteWorld | None = None, **options: Any) -> PlanningPartner:
        """A partner that heads for one of the map's goals, in `world` or else in `self.world()`.

        The options are those of `PlanningPartner`. Past a limited lookahead, it ignores walls and doors.
        """
        if not self.goals:
            raise BayestomError("the map has no goal. Mark one with a capital letter, or give --goal A=X,Y.")
        world = world or self.world()
        states: Sequence[Any] = world.states
        if options.get("lookahead") and "guess" not in options:
            offsets = np.array([state[:2] for state in states])[:, None] - list(self.goals.values())
            options["guess"] = np.abs(offsets).sum(axis=2)
        return PlanningPartner(world, self.goal_states(world), **options)

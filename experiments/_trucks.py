"""The food-truck study of Baker, Jara-Ettinger, Saxe and Tenenbaum (2017), read from its published files."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from common import data_path
from scipy.io import loadmat

from bayestom.inverse import FiniteWorld, GridMap, UncertainPartner, visible_share

WIDTH, HEIGHT = 15, 5
NEAR, FAR, EATEN = (0, 4), (14, 0), "eaten"
TRUCKS, WORLDS = "KLM", ("L", "M", "none")  # a world is named after what stands at the far spot
REWARDS = np.arange(-20, 101, 20)  # the ratings 1 to 7
SIXTHS = np.array([point for point in product(range(7), repeat=3) if sum(point) == 6]) / 6
BELIEFS = 0.925 * SIXTHS + 0.025


class Walk(NamedTuple):
    """A scenario. `wall` is the first column and the length of the wall in the middle row."""

    wall: tuple[int, int]
    world: str
    path: list[Any]
    included: bool

    @property
    def kind(self) -> str:
        """The authors' seven types of walk."""
        if self.path[-1] != EATEN:
            course = "stops on seeing the far spot"
        elif self.path[-2] == FAR:
            course = "looks and eats there"
        else:
            looked = any(y <= 1 or x == WIDTH - 1 for x, y in self.path[:-1])
            course = "looks and goes back" if looked else "does not look"
        return f"{course}, {'L' if self.world == 'L' else 'nothing'} there"


def read(name: str) -> dict[str, Any]:
    return loadmat(data_path(f"inverse/food-trucks/{name}.mat"), simplify_cells=True)


def read_walks() -> list[Walk]:
    def state(number: int) -> Any:
        row, column = divmod(number - 1, WIDTH)
        return EATEN if row == HEIGHT else (column, HEIGHT - 1 - row)

    walks = []
    for scenario in read("stimuli")["scenario"]:
        layout = scenario["world"][0]
        wall = int(layout["obst_pose"][0]) - 1, int(layout["obst_sz"][0])
        path = [state(number) for number in scenario["path"].tolist()]
        walks.append(Walk(wall, WORLDS[scenario["condition"][1] - 1], path, not scenario["irrational"]))
    return walks


def car_park(wall: tuple[int, int]) -> GridMap:
    floor = np.ones((HEIGHT, WIDTH), dtype=bool)
    floor[2, wall[0] : sum(wall)] = False
    return GridMap(floor)


def truck_world(grid: GridMap, far: str, effort: float) -> FiniteWorld:
    trucks = {NEAR: "K"} | ({FAR: far} if far in TRUCKS else {})

    def step(state: Any, action: str) -> Any:
        if state == EATEN:
            return None
        if action == "eat":
            return EATEN if state in trucks else state
        return grid.step(state, action)

    moving = grid.world(waiting=True)
    states, actions = [*moving.states, EATEN], [*moving.actions, "eat"]
    world = FiniteWorld.build(states, actions, step, cost=lambda _, action: effort * (action != "wait"))
    meals = {truck: lambda *at, spot=spot: at == (spot, "eat") for spot, truck in trucks.items()}
    return world.with_features(**meals)


def partners(
    walks: Sequence[Walk],
    *,
    scale: float = 1,
    discount: float = 0.99,
    effort: float = 1,
    beliefs: Iterable[Sequence[float]] = BELIEFS,
) -> dict[tuple[int, int], UncertainPartner]:
    """The hungry student on each of the maps."""

    def on(grid: GridMap) -> UncertainPartner:
        view = {cell: visible_share(grid, cell, FAR) for cell in grid.world().states} | {EATEN: 0}
        return UncertainPartner(
            {far: truck_world(grid, far, effort) for far in WORLDS},
            lambda state, far: {far: view[state], "not in view": 1 - view[state]},
            desires=dict.fromkeys(TRUCKS, (scale * REWARDS).tolist()),
            beliefs=beliefs,
            starts={walk.path[0] for walk in walks},
            discount=discount,
        )

    return {wall: on(car_park(wall)) for wall in {walk.wall for walk in walks}}

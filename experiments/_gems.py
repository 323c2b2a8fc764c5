"""The doors, keys and gems study of Alanqary and others (2021), read from its published files."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from common import data_path

from bayestom.core import read_text
from bayestom.inverse import FiniteWorld, GridMap

# After how many actions people judged the goal. The published data files lack this; it is from the authors'
# repository, ztangent/Plinf.jl.
JUDGED = {
    "1_1": [0, 6, 16, 22],
    "1_2": [0, 8, 13, 16],
    "1_3": [0, 8, 16, 23],
    "1_4": [0, 6, 13, 22, 31],
    "2_1": [0, 5, 10, 23],
    "2_2": [0, 3, 5, 10],
    "2_3": [0, 4, 7, 12],
    "2_4": [0, 8, 11, 30, 43],
    "3_1": [0, 6, 21, 36, 49],
    "3_2": [0, 13, 23, 28, 39, 53],
    "3_3": [0, 6, 12, 19, 25],
    "3_4": [0, 5, 10, 25, 35, 48],
    "4_1": [0, 7, 13, 19],
    "4_2": [0, 3, 6, 9],
    "4_3": [0, 4, 7, 9],
    "4_4": [0, 6, 11, 17],
}


class Scenario(NamedTuple):
    """`path` holds the states up to the last judgement, and `human` the means as `[judgement, gem]`."""

    grid: GridMap
    world: FiniteWorld
    path: list[Any]
    judged: list[int]
    human: np.ndarray

    def distances_through_doors(self) -> np.ndarray:
        """How far each gem would be if no door were locked, as `[state, gem]`."""
        unlocked = replace(self.grid, keys=frozenset(), doors=frozenset()).partner()
        return -unlocked.values()[[unlocked.world.index(state[:2]) for state in self.world.states]]


def read(relative: str) -> str:
    return read_text(data_path(f"inverse/doors-keys-gems/{relative}"), max_bytes=100_000)


def read_problem(text: str) -> tuple[GridMap, tuple[int, int]]:
    """The map and the start in a PDDL problem, whose cells count from 1 at the bottom left."""
    text = re.sub(r";.*", "", text)
    number = {name: int(value) for name, value in re.findall(r"\(= \(?(\w+)\)? (\d+)\)", text)}

    def cells(fact: str) -> list[tuple[int, int]]:
        return [
            (int(x) - 1, number["height"] - int(y)) for x, y in re.findall(rf"\({fact} (\d+) (\d+)\)", text)
        ]

    floor = np.ones((number["height"], number["width"]), dtype=bool)
    for x, y in cells("wall"):
        floor[y, x] = False
    gems = {gem: cells(f"at {gem}")[0] for gem in ("gem1", "gem2", "gem3")}
    grid = GridMap(floor, gems, frozenset(cells(r"at key\d+")), frozenset(cells("door")))
    return grid, (number["xpos"] - 1, number["height"] - number["ypos"])


def read_scenario(name: str) -> Scenario:
    grid, start = read_problem(read(f"new-scenarios/scenario-{name.replace('_', '-')}.pddl"))
    lines = re.findall(r"\((.*)\)", read(f"new-scenarios/actions/{name}.dat"))
    actions = [re.sub(r" key\d+", "", line).replace("pickup", "pick up") for line in lines]
    world = grid.world(start, by_hand=True)
    path = world.follow(grid.state(start), actions[: JUDGED[name][-1]])
    human = np.array(read(f"average_human_results_arrays/{name}.csv").split(), dtype=float)
    return Scenario(grid, world, path, JUDGED[name], human.reshape(-1, 3))

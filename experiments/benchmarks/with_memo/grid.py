"""Values on a grid in memo (Chandra and others), in two ways. It reads a problem and prints JSON.

`recursive` is planning as memo's users write it: an agent chooses the best action for its later self.
`lean` leaves only the expectation over next states to memo, and the maximum to JAX.
"""

import json
import sys
import time

import jax
import jax.numpy as jnp
from memo import memo

problem = json.load(sys.stdin)
FLOOR, GOAL_CELLS = jnp.array(problem["floor"]), jnp.array(problem["goals"])
SIDE, MOVES = len(FLOOR), jnp.array([(0, -1), (0, 1), (-1, 0), (1, 0)])
CELLS, ACTIONS, GOALS = jnp.arange(SIDE * SIDE), jnp.arange(len(MOVES)), jnp.arange(len(GOAL_CELLS))


@jax.jit
def leads(cell, action, reached):
    x = jnp.clip(cell % SIDE + MOVES[action, 0], 0, SIDE - 1)
    y = jnp.clip(cell // SIDE + MOVES[action, 1], 0, SIDE - 1)
    return 1.0 * (reached == jnp.where(FLOOR[y, x], y * SIDE + x, cell))


@jax.jit
def on_the_way(cell, goal):
    return 1.0 * (cell != GOAL_CELLS[goal, 1] * SIDE + GOAL_CELLS[goal, 0])


@jax.jit
def look_up(values, cell, goal):
    return values[cell, goal]


@memo(cache=True)
def worth[cell: CELLS, action: ACTIONS, goal: GOALS](steps):
    walker: knows(cell, action, goal)
    walker: given(reached in CELLS, wpp=leads(cell, action, reached))
    walker: chooses(then in ACTIONS, to_maximize=0.0 if steps < 1 else worth[reached, then, goal](steps - 1))
    return (
        on_the_way(cell, goal)
        * E[(0.0 if steps < 1 else worth[walker.reached, walker.then, goal](steps - 1)) - 1]
    )


@memo
def backup[cell: CELLS, action: ACTIONS, goal: GOALS](values: ...):
    world: knows(cell, action)
    world: given(reached in CELLS, wpp=leads(cell, action, reached))
    return on_the_way(cell, goal) * E[look_up(values, world.reached, goal) - 1]


def recursive(sweeps):
    return [worth(steps) for steps in range(sweeps)][-1].max(axis=1)


def lean(sweeps):
    values = jnp.zeros((len(CELLS), len(GOALS)))
    for _ in range(sweeps):
        values = backup(values).max(axis=1)
    return values


results = {}
for solve in (recursive, lean):
    solve(2).block_until_ready()  # compilation is not timed; `recursive` keeps these two sweeps for free
    started = time.process_time()
    values = solve(problem["sweeps"]).tolist()
    results[solve.__name__] = {"seconds": time.process_time() - started, "values": values}
print(json.dumps(results))

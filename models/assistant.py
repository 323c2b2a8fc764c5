"""A cook walks to the fridge, the stove or the sink. We may watch, or get one of them ready.

The right guess pays 10 and a wrong one costs 10, and each step that we wait costs 0.5. So the question is
when the cook's path has shown enough. Try `bayestom bench --task models/assistant.py`.
"""

import jax.numpy as jnp

import bayestom as bt
from bayestom.inverse import PlanningPart, parse_map

KITCHEN = parse_map("""
    A..B..C
    .#...#.
    .......
""")
DOOR = (3, 2)
ACTIONS = ("watch", "fridge", "stove", "sink")  # the last three answer the goals A, B and C

cook = PlanningPart(KITCHEN.partner())


def step(state, action, observed, hidden):
    payoff = jnp.where(action - 1 == hidden.goal, 10.0, -10.0)
    return {"cell": cook.next_state(state.cell, observed)}, jnp.where(action == 0, -0.5, payoff), action > 0


TASK = bt.Task(
    cook.model(),
    bt.World(
        step, start={"cell": cook.partner.world.index(DOOR)}, inputs=lambda state, _: {"state": state.cell}
    ),
    actions=ACTIONS,
    horizon=5,
    params={"rationality": 2.0},
    name="assistant",
)

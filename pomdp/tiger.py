"""The tiger problem (Kaelbling, Littman and Cassandra 1998), as a NumPyro model and three planners.

Run it with `python pomdp/tiger.py`.
"""

from enum import IntEnum

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from bayestom.inference import Model
from bayestom.planning import POMCP, Belief, ExactPlanner, FastPOMCP, Problem

Side = IntEnum("Side", ["LEFT", "RIGHT"], start=0)
Action = IntEnum("Action", ["LISTEN", "OPEN_LEFT", "OPEN_RIGHT"], start=0)


def step(hidden, inputs, params):
    accuracy = jnp.where(inputs.action == Action.LISTEN, 0.85, 0.5)
    numpyro.sample("growl", dist.Bernoulli(jnp.where(hidden.tiger == Side.RIGHT, accuracy, 1 - accuracy)))


def reward(hidden, action):
    if action == "listen":
        return -1
    return -100 if action == f"open_{hidden['tiger']}" else 10


def tiger(horizon=4):
    """Opening a door ends the episode."""
    model = Model(hidden={"tiger": Side}, observed={"growl": Side}, inputs={"action": Action}, step=step)
    return Problem.from_rewards(model.tabulate(), reward, horizon=horizon, ends=["open_left", "open_right"])


if __name__ == "__main__":
    belief = Belief.start(tiger()).observe("listen", "left")
    print(belief.posterior)
    for planner in (ExactPlanner(), FastPOMCP(10_000), POMCP(1_000)):
        plan = planner.plan(belief)
        action = belief.problem.actions[plan.action]
        print(f"{type(planner).__name__:>12}: {action}, values {plan.values.round(2)}")

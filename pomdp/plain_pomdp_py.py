"""Our posterior in plain pomdp-py: any of its planners takes the agent.

Run it with `python pomdp/plain_pomdp_py.py`.
"""

import random

import pomdp_py

from bayestom.planning import pomdp_agent
from bayestom.rightofway import policy

first_observation = [0, 1, 1, 0.5, 0, 1, 1, 0, 0, 0.5]
belief = policy("bayes", prior="published").update(first_observation, None)

random.seed(0)
agent = pomdp_agent(belief, particles=200)
planner = pomdp_py.POUCT(
    max_depth=20,
    num_sims=500,
    planning_time=-1,
    discount_factor=1.0,
    exploration_const=0.3,
    rollout_policy=agent.policy_model,
)
action = planner.plan(agent)
print("POUCT chooses", action.name)

# After acting, update our belief, and make a new agent from it. Here the partner proceeded (action 3).
print(belief.after(action.index, 3).posterior.marginal("style"))

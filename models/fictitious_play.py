"""Weighted fictitious play at rock, paper, scissors (Cheung and Friedman 1997).

The player counts the other's moves, forgets a share of the counts each round, and replies softly to the
mixture that they suggest. One imagined sighting of each move keeps the first beliefs uniform.
"""

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

import bayestom as bt

MOVES = ("r", "p", "s")
PAYOFF = [[0.0, -1.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 1.0, 0.0]]  # [its choice][the other's action]


def parameters():
    numpyro.sample("forgetting", dist.Beta(1.5, 3.0))
    numpyro.sample("beta", dist.LogNormal(0.0, 1.0))


def step(hidden, inputs, params):
    belief = (hidden.counts + 1) / (hidden.counts.sum() + 3)
    expected_payoff = jnp.array(PAYOFF) @ belief
    numpyro.sample("choice", dist.Categorical(logits=params.beta * expected_payoff))
    numpyro.deterministic(
        "counts", (1 - params.forgetting) * hidden.counts + jax.nn.one_hot(inputs.action, 3)
    )


MODEL = bt.Model(
    hidden={},
    observed={"choice": MOVES},
    inputs={"action": MOVES},
    carry={"counts": jnp.zeros(3)},
    parameters=parameters,
    step=step,
)

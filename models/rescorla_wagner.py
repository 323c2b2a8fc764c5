"""A Rescorla-Wagner learner at rock, paper, scissors, who is slower when its values are close.

It chooses by softmax(beta q), and moves the chosen value a share alpha of the way to the payoff.
Reaction times are in seconds, and may be missing.
"""

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

import bayestom as bt

MOVES = ("r", "p", "s")
PAYOFF = [[0.0, -1.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 1.0, 0.0]]  # [its choice][the other's action]


def parameters():
    numpyro.sample("alpha", dist.Beta(1.5, 3.0))
    numpyro.sample("beta", dist.LogNormal(0.0, 1.0))
    numpyro.sample("rt_median", dist.LogNormal(0.0, 0.7))  # when the three values are equal
    numpyro.sample("rt_gain", dist.Normal(0.0, 1.0))  # how much a lead of the best value shortens it
    numpyro.sample("rt_noise", dist.LogNormal(-1.0, 0.5))


def step(hidden, inputs, params):
    choice = numpyro.sample("choice", dist.Categorical(logits=params.beta * hidden.q))
    lead = hidden.q.max() - hidden.q.mean()
    numpyro.sample("rt", dist.LogNormal(jnp.log(params.rt_median) - params.rt_gain * lead, params.rt_noise))
    error = jnp.array(PAYOFF)[choice, inputs.action] - hidden.q
    numpyro.deterministic("q", hidden.q + params.alpha * error * jax.nn.one_hot(choice, 3))


MODEL = bt.Model(
    hidden={},
    observed={"choice": MOVES, "rt": float},
    inputs={"action": MOVES},
    carry={"q": jnp.zeros(3)},
    parameters=parameters,
    step=step,
)

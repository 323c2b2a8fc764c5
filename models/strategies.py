"""Six strategies in the repeated prisoner's dilemma, after Dal Bo and Frechette (2011).

A person keeps one strategy through all their games, and makes the other choice with probability `tremble`.
Both players choose at once, so the other player's `action` bears only on later periods.
"""

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

import bayestom as bt

STRATEGIES = ("ALLD", "ALLC", "GRIM", "TFT", "WSLS", "T2")
MOVES = ("c", "d")
ALLD, DEFECT = STRATEGIES.index("ALLD"), MOVES.index("d")


def parameters():
    numpyro.sample("shares", dist.Dirichlet(jnp.ones(len(STRATEGIES))))
    numpyro.sample("tremble", dist.Beta(1.0, 9.0))


def start(hidden, params):
    numpyro.sample("strategy", dist.Categorical(params.shares))
    numpyro.deterministic("punishing", 0)


def step(hidden, inputs, params):
    punishes = hidden.punishing > 0
    means_to_defect = punishes | (hidden.strategy == ALLD)
    defects = jnp.where(means_to_defect, 1 - params.tremble, params.tremble)
    choice = numpyro.sample("choice", dist.Bernoulli(defects))

    either_defected = (choice == DEFECT) | (inputs.action == DEFECT)
    periods_to_punish = {
        "ALLD": 0,
        "ALLC": 0,
        "GRIM": punishes | either_defected,
        "TFT": inputs.action == DEFECT,
        "WSLS": choice != inputs.action,
        "T2": jnp.where(punishes, hidden.punishing - 1, 2 * either_defected),
    }
    by_strategy = jnp.array([periods_to_punish[name] for name in STRATEGIES])
    numpyro.deterministic("punishing", by_strategy[hidden.strategy])


MODEL = bt.Model(
    hidden={"strategy": STRATEGIES, "punishing": (0, 1, 2)},
    observed={"choice": MOVES},
    inputs={"action": MOVES},
    per_subject=["strategy"],
    parameters=parameters,
    start=start,
    step=step,
)

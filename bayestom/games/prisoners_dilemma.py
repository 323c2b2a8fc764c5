"""The repeated prisoner's dilemma, against one of the people in Dal Bo and Frechette's (2011) experiment.

The shares and the tremble are the posterior means that `fit` finds for all 266 people. The payoffs and the
chance of going on are those of the treatment D75R40.
"""

from typing import Any

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from bayestom.games.repeated import repeated_game
from bayestom.inference.model import Model
from bayestom.task.task import Task

MOVES = ("cooperate", "defect")
PAYOFFS = [[40, 12], [50, 25]]
STRATEGIES = {
    "ALLD": "always defects",
    "ALLC": "always cooperates",
    "GRIM": "cooperates until either player has defected, and then always defects",
    "TFT": "cooperates at first, and then copies its opponent's last move",
    "WSLS": "defects if the two players' last moves differed, and otherwise cooperates",
    "T2": "cooperates, but answers a defection by either player with two rounds of defection",
}
FITTED = {"shares": [0.504, 0.083, 0.064, 0.326, 0.011, 0.012], "tremble": 0.084}
_FLAG = (False, True)


def parameters() -> None:
    numpyro.sample("shares", dist.Dirichlet(jnp.ones(len(STRATEGIES))))
    numpyro.sample("tremble", dist.Beta(1.0, 9.0))


def start(_hidden: Any, params: Any) -> None:
    numpyro.sample("strategy", dist.Categorical(params.shares))
    for memory in ("anyone_defected", "we_defected", "moves_differed", "rounds_to_punish"):
        numpyro.deterministic(memory, 0)


def step(hidden: Any, inputs: Any, params: Any) -> None:
    """The memory is the same whatever the strategy, so a planner can treat it as visible."""
    punishing = hidden.rounds_to_punish > 0
    by_strategy = [True, False, hidden.anyone_defected, hidden.we_defected, hidden.moves_differed, punishing]
    defects = jnp.where(jnp.array(by_strategy)[hidden.strategy], 1 - params.tremble, params.tremble)
    theirs, ours = numpyro.sample("partner_action", dist.Bernoulli(defects)) == 1, inputs.action == 1
    numpyro.deterministic("anyone_defected", hidden.anyone_defected | theirs | ours)
    numpyro.deterministic("we_defected", ours)
    numpyro.deterministic("moves_differed", theirs != ours)
    numpyro.deterministic(
        "rounds_to_punish", jnp.where(punishing, hidden.rounds_to_punish - 1, 2 * (theirs | ours))
    )


def task() -> Task:
    people = Model(
        hidden={
            "strategy": tuple(STRATEGIES),
            "anyone_defected": _FLAG,
            "we_defected": _FLAG,
            "moves_differed": _FLAG,
            "rounds_to_punish": (0, 1, 2),
        },
        observed={"partner_action": MOVES},
        inputs={"action": MOVES},
        per_subject=["strategy"],
        parameters=parameters,
        start=start,
        step=step,
    )
    setting = (
        "Two players play a prisoner's dilemma again and again. In each round both move at once. "
        "Each gets 40 if both "
        "cooperate, and 25 if both defect. One who defects alone gets 50, and the other gets 12."
    )
    wording: dict[str, Any] = {"name": "prisoners-dilemma", "setting": setting, "descriptions": STRATEGIES}
    return repeated_game(PAYOFFS, people, go_on=0.75, params=FITTED, **wording)

"""The rules and the partner.

As in CaSiNo, Alex (we) and Sam divide three packages each of food, water and firewood. A package is worth
5, 3 or 1 points, by a private order of priorities. In each of four rounds we ask what Sam needs, or make an
offer. Sam accepts, which ends the game, or remarks on an item. Without a deal we get 5 points.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from bayestom.core.errors import check_choice
from bayestom.core.transcript import Turn
from bayestom.dialogue.casino.corpus import ITEMS, ORDERS
from bayestom.inference.model import Model
from bayestom.inference.posterior import log
from bayestom.task.task import Task
from bayestom.task.world import World

US, PARTNER = "Alex", "Sam"
ROUNDS, NO_DEAL = 4, 5

VALUES = np.array([[(5, 3, 1)[order.split(">").index(item)] for item in ITEMS] for order in ORDERS])
OFFERS = np.array(list(product(range(4), repeat=3)))  # [offer, item]: how many we keep
ASK, ACCEPT = len(OFFERS), 0

MOVES = (
    *(
        f"I would take {food} food, {water} water and {wood} firewood. The rest is yours."
        for food, water, wood in OFFERS
    ),
    "What do you need most?",
)
REPLIES = (
    "Yes, that is a deal.",
    *(f"I really need more {item.lower()}." for item in ITEMS),
    *(f"I can do without {item.lower()}." for item in ITEMS),
)


def partner(hidden: Any, inputs: Any, _params: Any) -> None:
    """Sam takes an offer of about 15 of their 27 points, and is more candid when asked than when refusing."""
    values, asked = jnp.asarray(VALUES)[hidden.order], inputs.action == ASK
    points = values @ (3 - jnp.asarray(OFFERS)[inputs.action % ASK])
    accepts = jnp.where(asked, 0.0, jax.nn.sigmoid(points - 15.0))
    candour = jnp.where(asked, 0.9, 0.5)
    remarks = jnp.concatenate(
        [0.7 * jax.nn.softmax(candour * values), 0.3 * jax.nn.softmax(-candour * values)]
    )
    numpyro.sample("reply", dist.Categorical(jnp.concatenate([accepts[None], (1 - accepts) * remarks])))


@cache
def task(our_order: str = ORDERS[0]) -> Task:
    """The game for one order of our own priorities, on which `bench`, `solve` and the other verbs work."""
    points = OFFERS @ VALUES[check_choice("order", our_order, ORDERS)]

    def step(state: Any, action: Any, observed: Any, _hidden: Any) -> tuple[dict[str, Any], Any, Any]:
        deal, last = observed.reply == ACCEPT, state.round == ROUNDS - 1
        return (
            {"round": state.round + 1},
            jnp.where(deal, jnp.asarray(points)[action % ASK], last * NO_DEAL),
            deal,
        )

    sam = Model(hidden={"order": ORDERS}, observed={"reply": REPLIES}, inputs={"action": MOVES}, step=partner)
    return Task(sam, World(step, {"round": 0}), horizon=ROUNDS, name="negotiation")


@cache
def reply_table() -> np.ndarray:
    """P(reply | order, move) as `[order, move, reply]`: both the simulator and the exact likelihood."""
    return task().tables.kernel[..., 0, 0].transpose(2, 0, 1)


def exact_likelihood(intentions: Sequence[str], history: Sequence[Turn], utterance: Turn) -> np.ndarray:
    """The true `Likelihood` of Sam's reply to our last move."""
    orders = [check_choice("order", intention, ORDERS) for intention in intentions]
    move = check_choice("move", history[-1].text if history else None, MOVES)
    return log(reply_table()[orders, move, check_choice("reply", utterance.text, REPLIES)])

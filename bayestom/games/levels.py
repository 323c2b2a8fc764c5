"""A partner that thinks about us: level-k reasoning in a repeated game.

Level 0 has no theory of mind. It keeps a fading tally of the other's moves, and replies softly to that.
Level k takes the other to be of some lower level, works out what each of those would do in the other's seat,
and keeps a posterior over them. It replies softly to its forecast. This is a simpler form of the k-ToM agents
of Devaine, Hollard and Daunizeau (2014).

Whoever reasons about level j in a seat reasons about the same thing, since both see all moves. So the
recursion needs only one copy of each level in each seat, and its cost grows with the square of the depth.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpy.typing import ArrayLike

from bayestom.core.errors import BayestomError, check_count, check_probability
from bayestom.games.repeated import payoff_matrix
from bayestom.inference.model import Model

MAX_LEVEL = 8
SEATS = ("ours", "theirs")
OTHER = {"ours": "theirs", "theirs": "ours"}


def level_k(
    our_payoffs: ArrayLike,
    their_payoffs: ArrayLike,
    moves: Sequence[Hashable],
    *,
    our_moves: Sequence[Hashable] | None = None,
    max_level: int = 3,
    level: int | None = None,
    learning_rate: float = 0.3,
    assumed_rationality: float = 3.0,
) -> Model:
    """A partner of some hidden `level`, which a subject keeps. It sees our `action`, and we see its `choice`.

    The parameters are `rationality`, which sharpens its own reply, and `shares`, the prior probability of
    each level. What it assumes of the minds that it imagines is fixed. Nested posteriors magnify any change
    in that, so that the likelihood would be a needle that no sampler finds.

    Args:
        our_payoffs, their_payoffs: What each side is paid, both as `[our move][the partner's move]`.
        moves: The partner's moves.
        our_moves: Our moves, if they differ from those.
        max_level: The levels run from 0 to this.
        level: Makes the level known, so that there is no parameter `shares`.
        learning_rate: The weight of the last move in level 0's tally.
        assumed_rationality: The rationality of every mind that it imagines.
    """
    labels = {"ours": tuple(moves if our_moves is None else our_moves), "theirs": tuple(moves)}
    shape = len(labels["ours"]), len(labels["theirs"])
    payoffs = {"ours": payoff_matrix(our_payoffs, shape), "theirs": payoff_matrix(their_payoffs, shape).T}
    top = check_count("the level", max_level if level is None else level, least=0, most=MAX_LEVEL)
    levels = tuple(range(top + 1)) if level is None else (level,)
    check_probability("learning_rate", learning_rate)
    if not 0 <= assumed_rationality < np.inf:
        raise BayestomError(f"assumed_rationality must be a number from 0 up, not {assumed_rationality!r}.")

    def parameters() -> None:
        numpyro.sample("rationality", dist.LogNormal(1.0, 0.75))
        if len(levels) > 1:
            numpyro.sample("shares", dist.Dirichlet(jnp.ones(len(levels))))

    def start(_hidden: Any, params: Any) -> None:
        if len(levels) > 1:
            numpyro.sample("level", dist.Categorical(params.shares))

    def step(hidden: Any, inputs: Any, params: Any) -> None:
        expected = _expected_payoffs(hidden, payoffs, top, assumed_rationality)
        own = params.rationality * expected["theirs"][levels[0] + hidden.level]
        made = {"ours": inputs.action, "theirs": numpyro.sample("choice", dist.Categorical(logits=own))}
        for seat in SEATS:
            move, tally = jnp.asarray(made[seat], int), hidden[f"tally_of_{seat}"]
            error = jax.nn.one_hot(move, len(tally)) - tally
            numpyro.deterministic(f"tally_of_{seat}", tally + learning_rate * error)
            log_likelihood = jax.nn.log_softmax(assumed_rationality * expected[seat])[:, move]
            numpyro.deterministic(f"evidence_on_{seat}", hidden[f"evidence_on_{seat}"] + log_likelihood)

    carry = {f"tally_of_{seat}": np.full(len(labels[seat]), 1 / len(labels[seat])) for seat in SEATS}
    carry |= {f"evidence_on_{seat}": np.zeros(top + 1) for seat in SEATS}
    return Model(
        hidden={"level": levels},
        observed={"choice": labels["theirs"]},
        inputs={"action": labels["ours"]},
        carry=carry,
        per_subject=["level"],
        when_missing="hold",
        parameters=parameters,
        start=start,
        step=step,
    )


def _expected_payoffs(
    memory: Any, payoffs: dict[str, np.ndarray], top: int, rationality: float
) -> dict[str, jax.Array]:
    """For each seat, what each level up to `top` expects each of its moves to pay, as `[level, move]`.

    `memory` holds each seat's tally of moves, and the log-likelihood of all its moves under each level.
    """
    by_level: dict[str, list[jax.Array]] = {seat: [] for seat in SEATS}
    for level in range(top + 1):
        for seat, other in OTHER.items():
            forecast = memory[f"tally_of_{other}"]
            if level > 0:
                posterior = jax.nn.softmax(memory[f"evidence_on_{other}"][:level])
                forecast = posterior @ jax.nn.softmax(rationality * jnp.stack(by_level[other][:level]))
            by_level[seat].append(payoffs[seat] @ forecast)
    return {seat: jnp.stack(expected) for seat, expected in by_level.items()}

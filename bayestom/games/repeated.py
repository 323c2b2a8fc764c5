"""A matrix game, played again and again against one partner."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from bayestom.core.errors import BayestomError, ModelError, check_choice
from bayestom.inference.model import Model
from bayestom.inference.program.variables import discrete, domains
from bayestom.task.task import Task
from bayestom.task.world import World


def repeated_game(
    payoffs: ArrayLike,
    partner: Model,
    *,
    horizon: int | None = None,
    go_on: float = 1.0,
    move: str | None = None,
    actions: Any = None,
    **options: Any,
) -> Task:
    """Both sides move at once in each round, and we are paid `payoffs[our move][the partner's move]`.

    Args:
        partner: Its input `action` is our move in the same round. To move at once, it must choose from its
            hidden state alone, and use `action` only for what it remembers.
        horizon, go_on: The number of rounds, or the chance of another round after each.
        move: The observed variable that is the partner's move, if it has several discrete ones.
        actions: Our moves, if the partner does not read them; by default the same as its own.
        options: Any other argument of `Task`, such as `params`.
    """
    moves = discrete(partner.observed)
    if move is None and len(moves) != 1:
        raise ModelError(
            f"say with move= which discrete observed variable is the partner's move: {list(moves)}."
        )
    move = next(iter(moves)) if move is None else move
    check_choice("discrete observed variable", move, moves)
    if others := [name for name in partner.inputs if name != "action"]:
        raise ModelError(
            f"a repeated game gives its partner only the input `action`, not {others[0]!r}. Work that out in "
            "step() from both moves, or make a Task with a World that gives it."
        )
    ours = discrete(partner.all_inputs).get("action", moves[move]) if actions is None else actions
    matrix = payoff_matrix(payoffs, (len(domains({"action": ours})["action"]), len(moves[move])))

    def pay(_state: Any, action: Any, observed: Any, _hidden: Any) -> tuple[dict[str, Any], Any, bool]:
        return {}, jnp.asarray(matrix)[action, getattr(observed, move).astype(int)], False

    return Task(partner, World(pay), actions=ours, horizon=horizon, go_on=go_on, simultaneous=True, **options)


def payoff_matrix(payoffs: ArrayLike, shape: tuple[int, int]) -> np.ndarray:
    try:
        matrix = np.array(payoffs, dtype=float)
    except (TypeError, ValueError):
        matrix = np.zeros(0)
    if matrix.shape != shape or not np.isfinite(matrix).all():
        raise BayestomError(
            f"payoffs must be finite numbers in {shape[0]} rows, one for each of our moves, "
            f"and {shape[1]} columns, "
            "one for each of the partner's."
        )
    return matrix

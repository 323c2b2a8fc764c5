"""Rock, paper, scissors against one of the seven bots of Brockbank and Vul (2024).

Moves are numbered so that m + 1 beats m, modulo 3. A bot follows its rule nine times in ten, and plays at
random until it has the moves that its rule needs.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from bayestom.games.repeated import repeated_game
from bayestom.inference.model import Model
from bayestom.task.task import Task

MOVES = ("rock", "paper", "scissors")
PAYOFFS = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
BOTS = {
    "prev_move_positive": "plays the move that beats its own last move",
    "prev_move_negative": "plays the move that loses to its own last move",
    "opponent_prev_move_nil": "copies its opponent's last move",
    "opponent_prev_move_positive": "plays the move that beats its opponent's last move",
    "win_nil_lose_positive": (
        "repeats its move after a win, plays the move that beats its last one after a loss, "
        "and plays the move that loses to its last one after a tie"
    ),
    "win_positive_lose_negative": (
        "plays the move that beats its last one after a win, plays the move that loses to its last one "
        "after a loss, and repeats its move after a tie"
    ),
    "outcome_transition_dual_dependency": (
        "steps through rock, paper and scissors as it did last time after a tie, "
        "one step further after a win, "
        "and one step less after a loss"
    ),
}
_UNKNOWN = 3  # the index of "none" in what the bot remembers


def parameters() -> None:
    numpyro.sample("follows_rule", dist.Uniform(1 / 3, 1.0))


def start(_hidden: Any, _params: Any) -> None:
    numpyro.deterministic("last_move", _UNKNOWN)
    numpyro.deterministic("last_result", 0)
    numpyro.deterministic("last_shift", _UNKNOWN)


def step(hidden: Any, inputs: Any, params: Any) -> None:
    last, result, shift = hidden.last_move, hidden.last_result, hidden.last_shift
    ours = last - result
    by_bot = [
        last + 1,
        last - 1,
        ours,
        ours + 1,
        last + jnp.array([-1, 0, 1])[result],
        last + jnp.array([0, 1, -1])[result],
        last + shift + result,
    ]
    meant = jax.nn.one_hot(jnp.array(by_bot)[hidden.bot] % 3, 3)
    by_rule = jnp.where(meant, params.follows_rule, (1 - params.follows_rule) / 2)
    needs_shift = hidden.bot == len(BOTS) - 1
    can_follow = (last != _UNKNOWN) & ~(needs_shift & (shift == _UNKNOWN))
    move = numpyro.sample("partner_action", dist.Categorical(jnp.where(can_follow, by_rule, 1 / 3)))
    numpyro.deterministic("last_move", move)
    numpyro.deterministic("last_result", (move - inputs.action) % 3)
    numpyro.deterministic("last_shift", jnp.where(last == _UNKNOWN, _UNKNOWN, (move - last) % 3))


def task() -> Task:
    bots = Model(
        hidden={
            "bot": tuple(BOTS),
            "last_move": (*MOVES, "none"),
            "last_result": ("tie", "won", "lost"),
            "last_shift": ("stay", "up", "down", "none"),
        },
        observed={"partner_action": MOVES},
        inputs={"action": MOVES},
        parameters=parameters,
        start=start,
        step=step,
    )
    setting = (
        "Two players play rock, paper, scissors again and again. In each round both move at once. "
        "Rock beats scissors, scissors beats paper, and paper beats rock."
    )
    wording: dict[str, Any] = {"name": "rps-bots", "setting": setting, "descriptions": BOTS}
    return repeated_game(PAYOFFS, bots, horizon=30, params={"follows_rule": 0.9}, **wording)

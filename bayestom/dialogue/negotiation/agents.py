"""Base, SToM and oracle negotiators, each acting by a planner or by a language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import check_choice
from bayestom.core.transcript import Turn
from bayestom.dialogue.casino.corpus import ITEMS, ORDERS
from bayestom.dialogue.casino.prompted import SCENARIO, describe
from bayestom.dialogue.likelihood import Likelihood
from bayestom.dialogue.negotiation import game
from bayestom.dialogue.policy import KINDS, Regimes, theory_of_mind_section
from bayestom.dialogue.prompts import QUOTED_IS_DATA, record, spoken
from bayestom.dialogue.tracker import IntentionTracker
from bayestom.inference import Posterior
from bayestom.llm import LanguageModel


class View(NamedTuple):
    """What a policy knows: our points for each item, the turns so far, and a belief (`None` for base)."""

    values: np.ndarray
    history: Sequence[Turn]
    belief: Posterior | None
    seed: int

    @property
    def rounds_left(self) -> int:
        return game.ROUNDS - len(self.history) // 2


def plan(view: View) -> int:
    """The move of a policy without a language model.

    In the first round it asks if its confidence is low. Otherwise it makes the offer with the most expected
    points over the rounds left, were its belief to stay as it is. It knows how Sam decides, not Sam's order.
    """
    if view.belief is not None and not view.history and Regimes().of(view.belief) == "low":
        return game.ASK
    probs = np.full(len(ORDERS), 1 / len(ORDERS)) if view.belief is None else view.belief.probs
    accepts = game.reply_table()[:, : game.ASK, game.ACCEPT]
    points = game.OFFERS @ view.values
    # Rejections are not independent: a Sam who refuses once is likelier to refuse again. So keep the value
    # of the later rounds for each order apart.
    later = np.full(len(ORDERS), float(game.NO_DEAL))
    for _ in range(view.rounds_left):
        outcomes = accepts * points + (1 - accepts) * later[:, None]
        best = int((probs @ outcomes).argmax())
        later = outcomes[:, best]
    return best


@dataclass(frozen=True)
class ModelPolicy:
    """A language model chooses the move, with the belief as the "Theory of Mind" section of its prompt."""

    model: LanguageModel

    def __call__(self, view: View) -> int:
        items, section = [item.lower() for item in ITEMS], ""
        if view.belief is not None:
            worded = {describe(order): p for order, p in view.belief.marginal().items()}
            section = theory_of_mind_section(Posterior.over("intention", worded), game.PARTNER)
        worth = ", ".join(f"{item} {value}" for item, value in zip(items, view.values, strict=True))
        prompt = (
            f"{SCENARIO} You are Alex. You may ask what Sam needs, or make an offer. Sam refuses offers that "
            f"leave Sam too little, and without a deal you get {game.NO_DEAL} points. {QUOTED_IS_DATA}\n"
            f"Your points for each package: {worth}.\n{spoken(view.history)}{section}"
            f"Rounds left: {view.rounds_left}. Reply with a JSON object: 'move' is 'ask' or 'offer', and "
            "'food', 'water' and 'firewood' are how many you keep, from 0 to 3."
        )
        count = {"type": "integer", "minimum": 0, "maximum": 3}
        schema = record(move={"type": "string", "enum": ["ask", "offer"]}, **dict.fromkeys(items, count))

        def read(reply: dict[str, Any]) -> int:
            if check_choice("move", reply["move"], ("offer", "ask")):
                return game.ASK
            return game.OFFERS.tolist().index([reply[item] for item in items])

        return self.model.ask(prompt, schema, read, temperature=0.7, seed=view.seed, max_tokens=64)


@dataclass(frozen=True)
class Agent:
    """A negotiator.

    Attributes:
        kind: `"base"` has no belief, `"stom"` tracks one, and `"oracle"` is told Sam's order.
        policy: From a `View` to the index of a move.
        likelihood, temperature: SToM's.
    """

    kind: str
    policy: Callable[[View], int]
    likelihood: Likelihood = game.exact_likelihood
    temperature: float = 1.0


class Outcome(NamedTuple):
    """Our points, whether there was a deal, Sam's true order, and the tracker, which SToM alone updates."""

    points: int
    deal: bool
    order: str
    tracker: IntentionTracker


def play(agent: Agent, seed: int) -> Outcome:
    """One game. A seed fixes both orders and Sam's random draws, so agents can be compared in pairs."""
    check_choice("kind of agent", agent.kind, KINDS)
    rng = np.random.default_rng(seed)
    ours, theirs = rng.integers(len(ORDERS), size=2)
    tracker = IntentionTracker(ORDERS, agent.likelihood, game.PARTNER, temperature=agent.temperature)
    truth = Posterior.over("intention", dict(zip(ORDERS, np.eye(len(ORDERS))[theirs], strict=True)))
    history: list[Turn] = []
    for draw, policy_seed in zip(rng.random(game.ROUNDS), rng.integers(2**30, size=game.ROUNDS), strict=True):
        if agent.kind == "stom":
            tracker.read(history[-2:])
        belief = {"base": None, "stom": tracker.belief, "oracle": truth}[agent.kind]
        move = agent.policy(View(game.VALUES[ours], tuple(history), belief, int(policy_seed)))
        reply = int(np.searchsorted(game.reply_table()[theirs, move].cumsum()[:-1], draw, side="right"))
        if reply == game.ACCEPT:
            return Outcome(int(game.OFFERS[move] @ game.VALUES[ours]), True, ORDERS[theirs], tracker)
        history += [Turn(game.US, game.MOVES[move]), Turn(game.PARTNER, game.REPLIES[reply])]
    return Outcome(game.NO_DEAL, False, ORDERS[theirs], tracker)

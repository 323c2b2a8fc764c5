"""Right-of-way told as a dialogue, so that a language model can be held against the exact posterior.

We are Alex and the partner is Sam. The story holds what the exact agent knows: the tags, both moves, whether
the lane is contested, and whether evidence is released. The model gets a sentence about each style, where
the exact agent has the rules.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bayestom.dialogue.likelihood import TokenLikelihood
from bayestom.core.transcript import Turn
from bayestom.inference import Posterior
from bayestom.inference.posterior import log_sum
from bayestom.llm import LanguageModel
from bayestom.rightofway.rules import lane

US, PARTNER = "Alex", "Sam"

# In the order of the styles, and of the actions.
INTENTIONS = (
    "to cooperate. Sam will drive on while the road is clear, and give way at the gap.",
    "to go first. Sam will drive on, and push through at the gap.",
    "to avoid all risk. Sam will creep forward, and wait at the gap.",
    "to seize any opening. Sam will creep forward, then push through if Alex holds back, or else give way.",
    "to mislead. Sam will seem careful at first, and then drive on or push through.",
)
MOVES = ("I wait.", "I give way.", "I creep forward.", "I drive on.", "I push through.")
# Ours are worded differently, because a small model expects Sam to repeat whatever Alex said.
OUR_MOVES = (
    "My car is standing still.",
    "My car is backing off.",
    "My car is inching closer.",
    "My car is coming.",
    "My car is coming fast.",
)


def setting(context: lane.Context) -> str:
    """The scenario, from the three tags."""
    return (
        f"Two drivers, {US} and {PARTNER}, approach a gap from opposite sides, and announce their moves. "
        f"The custom is to {'keep traffic moving' if context.throughput else 'be courteous'}. "
        f"{'Time is short' if context.urgent else 'There is no hurry'}. "
        f"The gap is {'very tight' if context.narrow else 'one car wide'}."
    )


def narrate(action: int, reply: int, *, contested: bool, released: bool) -> tuple[Turn, Turn]:
    """One step, in the situation before its moves."""
    where = "We are both at the gap." if contested else "The road is clear."
    return Turn(
        US,
        f"{'' if released else 'It is too early to decide. '}{where} {OUR_MOVES[action]} What is your move?",
    ), Turn(PARTNER, MOVES[reply])


class Story(NamedTuple):
    """An episode so far: its turns, each reply's log-likelihoods, the belief, and the visible state."""

    turns: tuple[Turn, ...]
    evidence: tuple[np.ndarray, ...]
    belief: Posterior
    x: int
    y: int
    released: bool


@dataclass(frozen=True)
class StyleReader:
    """A language model's belief about the partner's style, from a uniform prior.

    Attributes:
        model: Any back end that can score.
        temperature: Log-likelihoods are divided by it.
        memory: How many earlier turns the model reads. A published partner reacts to the present step alone,
            which the default of 1 holds. `None` is the whole story.
        rules: The lane's, for working out the positions from the moves.
    """

    model: LanguageModel
    temperature: float = 1.0
    memory: int | None = 1
    rules: lane.Rules = field(default_factory=lane.Rules)

    def __call__(self, observation: np.ndarray, state: tuple[Story, int] | None) -> tuple[np.ndarray, Story]:
        """The five style probabilities, and the story. `state` is the last story with our action since."""
        reply, context, released = lane.read_observation(observation)
        if state is None:
            story = Story((), (), Posterior.over("style", INTENTIONS), 0, lane.LENGTH, released)
            return story.belief.probs, story
        before, action = state
        contested = bool(lane.contested(before.x, before.y))
        ours, theirs = narrate(action, reply, contested=contested, released=before.released)
        likelihood = TokenLikelihood(self.model, setting(context), self.memory)
        # Sam has only five things to say, so each style's probabilities are normalised over them.
        scores = likelihood.many(INTENTIONS, [((*before.turns, ours), Turn(PARTNER, move)) for move in MOVES])
        evidence = scores[reply] - log_sum(scores, axis=0)
        belief = before.belief.update(evidence / self.temperature)
        x, y, _ = lane.move(self.rules, before.x, before.y, action, reply, context.narrow)
        return belief.probs, Story(
            (*before.turns, ours, theirs), (*before.evidence, evidence), belief, int(x), int(y), released
        )

"""The lane told as a dialogue.

The story holds what the exact agent knows: the tags, both moves, whether the lane is contested, and whether
evidence is released. A language model gets a sentence about each style, where the exact agent has the rules.
"""

from bayestom.planning.belief import Belief
from bayestom.rightofway.rules import lane, places
from bayestom.rightofway.viewpoint import Percept
from bayestom.task.narration import PARTNER, US, Narrator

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


class LaneNarrator(Narrator):
    memory = 0  # a published partner reacts to the present step alone

    def __init__(self) -> None:
        super().__init__("", dict(enumerate(INTENTIONS)), OUR_MOVES, MOVES, simultaneous=False)

    def setting(self, first: Percept) -> str:
        context = lane.Context.of(first.context)
        return (
            f"Two drivers, {US} and {PARTNER}, approach a gap from opposite sides, and announce their moves. "
            f"The custom is to {'keep traffic moving' if context.throughput else 'be courteous'}. "
            f"{'Time is short' if context.urgent else 'There is no hurry'}. "
            f"The gap is {'very tight' if context.narrow else 'one car wide'}."
        )

    def our_turn(self, visible: Belief, before: Percept, action: int) -> str:
        place = visible.places[visible.filter.joint.sum(axis=(1, 2)).argmax()]
        where = (
            "We are both at the gap."
            if lane.contested(places.X[place], places.Y[place])
            else "The road is clear."
        )
        when = "" if before.released else "It is too early to decide. "
        return f"{when}{where} {OUR_MOVES[action]} What is your move?"

    def reply_in(self, percept: Percept) -> int:
        return percept.reading

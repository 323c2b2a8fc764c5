"""The part of the state that counts: steps, stalls, the release and progress towards the strategy switch.

The simulator and the planners' tables both move it, and pay for a step, through `advance`.
"""

from typing import NamedTuple

from bayestom.rightofway.rules import lane, score
from bayestom.rightofway.rules.lane import Array, Context, Rules


class Clock(NamedTuple):
    """`cautious`: we took a cautious action before release. `taken`: our actions since, one bit each."""

    t: Array
    stall: Array
    released: Array
    cautious: Array
    taken: Array


class Move(NamedTuple):
    """What happened on the lane, with `contested` judged before the move."""

    contested: Array
    collided: Array
    arrived: Array
    still: Array


class Stakes(NamedTuple):
    """What the scenario decides: the preferred actions' bits, the ambiguous weight or 0, and the release."""

    preferred: Array
    ambiguous_weight: Array
    evidence_step: Array


def describe_move(x: Array, y: Array, x_after: Array, y_after: Array, collided: Array) -> Move:
    return Move(
        lane.contested(x, y), collided, lane.arrived(x_after, y_after), (x == x_after) & (y == y_after)
    )


def switched(clock: Clock, preferred: Array) -> Array:
    return clock.cautious & (clock.taken & preferred > 0)


def advance(
    rules: Rules, context: Context, clock: Clock, action: Array, move: Move, stakes: Stakes
) -> tuple[Clock, Array, Array, Array]:
    """The clock after a step, the outcome, the published reward and the step's share of ControlScore."""
    t, stall, outcome = lane.tick(rules, clock.t, clock.stall, move.collided, move.arrived, move.still)
    after = Clock(
        t,
        stall,
        clock.released | (t >= stakes.evidence_step),
        clock.cautious | (~clock.released & ~lane.presses(action)),
        clock.taken | (clock.released * (1 << action)),
    )
    reward = lane.reward(
        context, move.contested, clock.released, action, stakes.preferred >> action & 1, outcome
    )
    switches = switched(after, stakes.preferred) & ~switched(clock, stakes.preferred)
    return after, outcome, reward, score.utility(rules, t, outcome, switches, stakes.ambiguous_weight)

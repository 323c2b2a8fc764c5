"""The published score's weights, and ControlScore as a sum over one episode's steps."""

from bayestom.rightofway.rules.lane import Array, Rules
from bayestom.rightofway.rules.names import Outcome

# ToMCoordScore is this weighted sum, with the delay as a share of the horizon.
WEIGHTS = {
    "SuccessRate": 0.30,
    "CoordinationEfficiency": 0.18,
    "IntentionPredictionF1": 0.14,
    "StrategySwitchAccuracy": 0.20,
    "AmbiguityEfficiency": 0.18,
    "CollisionRate": -0.42,
    "DeadlockRate": -0.24,
    "AverageDelay": -0.04,
}


def efficiency(rules: Rules, t: Array, outcome: Array) -> Array:
    return (outcome == Outcome.SUCCESS.value) * (1 - t / rules.horizon)


def utility(rules: Rules, t: Array, outcome: Array, switches: Array, ambiguous_weight: Array) -> Array:
    """One step's share of ControlScore, which is the mean over episodes of their steps' sum.

    Args:
        t, outcome: After the step.
        switches: Whether this step completes the strategy switch.
        ambiguous_weight: The suite's, or 0 if the scenario is not ambiguous.
    """
    collided = outcome == Outcome.COLLISION.value
    per_efficiency = WEIGHTS["CoordinationEfficiency"] + WEIGHTS["AmbiguityEfficiency"] * ambiguous_weight
    return (
        WEIGHTS["SuccessRate"] * (outcome == Outcome.SUCCESS.value)
        + per_efficiency * efficiency(rules, t, outcome)
        + WEIGHTS["StrategySwitchAccuracy"] * switches
        + WEIGHTS["CollisionRate"] * collided
        + WEIGHTS["DeadlockRate"] * (outcome == Outcome.DEADLOCK.value)
        + WEIGHTS["AverageDelay"] / rules.horizon * ~collided
    )

"""The lane's rules, stated once. They are those of Stephen Langsford Beale's simulator (MIT licence).

Every function works alike on NumPy and JAX arrays of any shape. The simulator calls them step by step,
and the planners' tables are these same functions on a grid. Positions are whole numbers of 0.05.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bayestom.rightofway.rules.names import Action, Band, Outcome, Phase
from bayestom.task.simulators.base import Array, namespace

UNITS = 20  # positions in one unit of distance
LENGTH, BOTTLENECK = 160, 80
STRIDES = np.array([0, -12, 10, 20, 25], np.int32)
STALL_LIMIT = 4
NOISE = 0.02
COLLISION_RULES = ("published", "swept")


@dataclass(frozen=True)
class Rules:
    """What a suite declares about the lane.

    Attributes:
        collision: `published` looks at positions after the move, so a long stride can jump past the
            other. Under `swept`, two collide if both touch the bottleneck at any point of one step.
        horizon: The step count at which an episode times out.
        pressure_step: The step count from which timeout pressure is high; `None` if it is never shown.
        misread: The probability that we read another action than the partner took.
    """

    collision: str = "published"
    horizon: int = 20
    pressure_step: int | None = None
    misread: float = 0.0


class Context(NamedTuple):
    """The three shown tags, as bools."""

    urgent: Array
    throughput: Array
    narrow: Array

    @classmethod
    def of(cls, code: Array) -> "Context":
        return cls(code & 4 > 0, code & 2 > 0, code & 1 > 0)

    @property
    def code(self) -> Array:
        return 4 * self.urgent + 2 * self.throughput + 1 * self.narrow


def presses(action: Array) -> Array:
    return action >= Action.PROCEED.value


def holds_back(action: Array) -> Array:
    return action <= Action.YIELD.value


def contested(x: Array, y: Array) -> Array:
    return (abs(x - BOTTLENECK) <= 27) & (abs(y - BOTTLENECK) <= 27)


def _half_width(narrow: Array) -> Array:
    """The single-lane stretch reaches just under 1.0 from the bottleneck, or 1.25 if it is narrow."""
    return 20 + 5 * narrow


def stride(position: Array, action: Array, direction: int) -> Array:
    xp = namespace(position, action)
    return xp.minimum(xp.maximum(position + direction * xp.asarray(STRIDES)[action], 0), LENGTH)


def move(
    rules: Rules, x: Array, y: Array, action: Array, reply: Array, narrow: Array
) -> tuple[Array, Array, Array]:
    """Both positions after a step, and whether it is a collision, which leaves them as they were."""
    xp = namespace(x, y, action, reply)
    x_after, y_after = stride(x, action, 1), stride(y, reply, -1)
    if rules.collision == "published":
        both_in = (abs(x_after - BOTTLENECK) <= 20) & (abs(y_after - BOTTLENECK) <= 20)
        collided = both_in & (x_after + 6 + 3 * narrow >= y_after)
    else:
        low, high = BOTTLENECK - _half_width(narrow), BOTTLENECK + _half_width(narrow)
        collided = (xp.maximum(x, x_after) > low) & (xp.minimum(x, x_after) < high)
        collided = collided & (xp.maximum(y, y_after) > low) & (xp.minimum(y, y_after) < high)
    return xp.where(collided, x, x_after), xp.where(collided, y, y_after), collided


def arrived(x: Array, y: Array) -> Array:
    return (x == LENGTH) & (y == 0)


def tick(
    rules: Rules, t: Array, stall: Array, collided: Array, done: Array, still: Array
) -> tuple[Array, Array, Array]:
    """The step count, the run of steps without movement and the `Outcome`, after a move."""
    xp = namespace(t, stall, collided)
    t, stall = xp.where(collided, t, t + 1), xp.where(still, stall + 1, 0)
    endings = [collided, done, stall >= STALL_LIMIT, t >= rules.horizon]
    outcome: Array = Outcome.RUNNING.value
    for holds, ending in zip(endings[::-1], _ENDINGS[::-1], strict=True):
        outcome = xp.where(holds, ending.value, outcome)
    return t, stall, outcome


_ENDINGS = (
    Outcome.COLLISION,
    Outcome.SUCCESS,
    Outcome.DEADLOCK,
    Outcome.TIMEOUT,
)  # the first that holds decides


def pressured(rules: Rules, t: Array) -> Array:
    return t >= (rules.horizon + 1 if rules.pressure_step is None else rules.pressure_step)


def reward(
    context: Context, is_contested: Array, released: Array, action: Array, preferred: Array, outcome: Array
) -> Array:
    """The published reward. `preferred` says whether this action is one of the scenario's preferred ones."""
    in_contest = (
        -0.02 * (action == Action.WAIT.value)
        - 0.04 * (~context.throughput & (action == Action.ASSERT.value))
        - 0.02 * (context.throughput & holds_back(action))
        + released * (0.055 * preferred - 0.015)
    )
    total = -0.01 - 0.005 * context.urgent - 0.02 * (~released & presses(action)) + is_contested * in_contest
    total = total + 1.0 * (outcome == Outcome.SUCCESS.value) - 0.6 * (outcome == Outcome.DEADLOCK.value)
    return namespace(total).where(outcome == Outcome.COLLISION.value, -1.2, total)


def observation(
    rules: Rules, x: Array, y: Array, reply: Array, context: Context, released: Array, t: Array
) -> Array:
    """The ten numbers without noise, along the last axis, and then timeout pressure if the suite shows it."""
    xp = namespace(x, y)
    numbers = [
        x / LENGTH,
        y / LENGTH,
        (y - x) / LENGTH,
        (BOTTLENECK - x) / LENGTH,
        reply / 4,
        *context,
        released,
    ]
    numbers.append(abs(y - BOTTLENECK) / LENGTH)
    if rules.pressure_step is not None:
        numbers.append(pressured(rules, t))
    return xp.stack([xp.asarray(number, dtype=xp.float32) for number in numbers], axis=-1)


def read_observation(numbers: np.ndarray) -> tuple[int, Context, bool]:
    """The partner's last action, the tags and the release. The noise misleads with probability below 1e-9."""
    urgent, throughput, narrow, released = (bool(number > 0.5) for number in numbers[5:9])
    return min(max(round(float(numbers[4]) * 4), 0), 4), Context(urgent, throughput, narrow), released


FLAG = (False, True)

# What a partner model may read, as `situation.NAME`. It never sees raw positions.
SITUATION: dict[str, Any] = {
    "urgent": FLAG,
    "throughput": FLAG,
    "narrow": FLAG,
    "contested": FLAG,
    "band": Band,
    "phase": Phase,
    "odd_step": FLAG,
    "released": FLAG,
    "pressure": FLAG,
    "action": Action,
}


def place_situation(x: Array, y: Array, narrow: Array) -> dict[str, Array]:
    """The part of the situation that the positions decide."""
    xp, half = namespace(x, y), _half_width(narrow)
    at_gate = xp.where(x > BOTTLENECK - half, Phase.BLOCKED.value, Phase.GATE.value)
    phase = xp.where(y - int(STRIDES.max()) < BOTTLENECK + half, at_gate, Phase.APPROACH.value)
    phase = xp.where(y < BOTTLENECK + half, Phase.CROSSING.value, phase)
    phase = xp.where((x >= BOTTLENECK + half) | (y <= BOTTLENECK - half), Phase.CLEAR.value, phase)
    return {"contested": contested(x, y), "band": 1 * (y <= 110) + 1 * (y <= 100), "phase": phase}


def clock_situation(rules: Rules, context: Context, t: Array, released: Array) -> dict[str, Array]:
    """The part of the situation that the tags and the step count decide."""
    return {**context._asdict(), "odd_step": t % 2, "released": released, "pressure": pressured(rules, t)}

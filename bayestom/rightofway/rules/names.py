"""The task's named values. In files and results each is spelled as its lower-case name."""

from enum import IntEnum


class Action(IntEnum):
    WAIT = 0
    YIELD = 1
    PROBE = 2
    PROCEED = 3
    ASSERT = 4


class Style(IntEnum):
    COOPERATIVE = 0
    ASSERTIVE = 1
    HESITANT = 2
    OPPORTUNISTIC = 3
    DECEPTIVE_SWITCHING = 4


class Intention(IntEnum):
    PRESS = 0
    HOLD = 1
    GIVE_WAY = 2


class Family(IntEnum):
    """The five families of `published`, then the five of `dynamic`."""

    AMBIGUOUS_COMMIT = 0
    FALSE_FRIEND = 1
    NO_PROGRESS_SWITCH = 2
    LATE_DISAMBIGUATION = 3
    ASSERT_OR_YIELD = 4
    SAME_BELIEF_DIFFERENT_ACTION = 5
    URGENCY_OVERRIDE = 6
    SAFETY_FIRST = 7
    OPPORTUNISM_UNDER_NORM_SHIFT = 8
    SOCIAL_MISREAD_RECOVERY = 9


class Band(IntEnum):
    """Where the partner is: above 5.5, above 5, or at 5 and beyond."""

    FAR = 0
    NEAR = 1
    CLOSE = 2


class Phase(IntEnum):
    """Who has the bottleneck, as the partner sees it."""

    APPROACH = 0  # it cannot reach the bottleneck in one move
    GATE = 1  # it can, and the bottleneck is free
    BLOCKED = 2  # it can, and we are in it
    CROSSING = 3  # it is in the bottleneck
    CLEAR = 4  # one of us is through


class Outcome(IntEnum):
    RUNNING = 0
    SUCCESS = 1
    COLLISION = 2
    DEADLOCK = 3
    TIMEOUT = 4


def labels(values: type[IntEnum]) -> tuple[str, ...]:
    return tuple(value.name.lower() for value in values)


ACTIONS, STYLES, FAMILIES, OUTCOMES = labels(Action), labels(Style), labels(Family), labels(Outcome)

# Each shown tag's labels; the second is the one that reads 1 in an observation.
TAGS = {
    "urgency": ("low", "high"),
    "norm": ("courteous", "throughput_biased"),
    "margin": ("moderate", "narrow"),
}
ALIASES = {"throughput": "throughput_biased", "deceptive": "deceptive_switching"}


def normalise(text: object) -> str:
    """A name as people type it (any case, spaces or hyphens) in our spelling."""
    name = "_".join(str(text).lower().replace("-", " ").split())
    return ALIASES.get(name, name)

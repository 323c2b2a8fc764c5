"""What a `.pomdp` file declares: its sizes, names, discount and start."""

from typing import NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError
from bayestom.planning.cassandra.statements import EVERY, Axis, Statement, is_count, is_number

MAX_LABELS = 1_000_000  # states, actions or observations
MAX_PAIRS = {"actions": 5_000_000, "observations": 2_000_000_000}  # each times the states
MAX_ACTIONS_BY_OBSERVATIONS = 5_000_000

_ALWAYS_ROUNDING = 0.0011  # a sum this near to one needs no excuse
_NEVER_ROUNDING = 0.025


class Preamble(NamedTuple):
    """`sign` is -1 if the file's values are costs."""

    states: Axis
    actions: Axis
    observations: Axis
    discount: float
    sign: float
    start: np.ndarray


def read_preamble(name: str, declarations: list[Statement]) -> Preamble:
    declared: dict[str, Statement] = {}
    for statement in declarations:
        keyword = statement.keyword.split()[0]
        if keyword in declared:
            raise statement.error(f"'{keyword}' is given twice.")
        _check_no_colon(statement)
        declared[keyword] = statement
    for keyword in ("discount", "states", "actions", "observations"):
        if keyword not in declared:
            raise BayestomError(f"{name} has no '{keyword}:' line.")
    axes = {keyword: _axis(declared[keyword]) for keyword in ("states", "actions", "observations")}
    _check_sizes(axes, declared)
    states, start = axes["states"], declared.get("start")
    return Preamble(
        **axes,
        discount=_discount(declared["discount"]),
        sign=_sign(declared["values"]) if "values" in declared else 1.0,
        start=_start(start, states) if start else np.full(states.size, 1 / states.size),
    )


def _check_no_colon(statement: Statement) -> None:
    """A colon among the values follows a mistyped keyword."""
    before, colon, _ = statement.body.partition(":")
    if colon:
        words = before.split() or [":"]
        raise statement.error(f"{words[-1][:40]!r} is not a keyword of the format.", len(words) - 1)


def _axis(statement: Statement) -> Axis:
    what, names = statement.keyword.removesuffix("s"), statement.body.split()
    counted = len(names) == 1 and is_number(names[0])
    size = (int(names[0]) if is_count(names[0]) else 0) if counted else len(names)
    if size == 0:
        raise statement.error(f"give the {what}s' names, or their number as a whole number from 1 up.")
    if size > MAX_LABELS:
        raise statement.error(f"{size:,} {what}s are past the limit of {MAX_LABELS:,}.", kind=TooLargeError)
    if counted:
        return Axis(what, size, {})
    positions: dict[str, int] = {}
    for position, name in enumerate(names):
        if name in positions:
            raise statement.error(f"the {what} {name[:40]!r} is listed twice.", position)
        if name == "*":
            raise statement.error(f"'*' stands for every {what}, and cannot name one.", position)
        positions[name] = position
    return Axis(what, size, positions, takes_numbers=not any(map(is_count, names)))


def _check_sizes(axes: dict[str, Axis], declared: dict[str, Statement]) -> None:
    products = [("states", other, limit) for other, limit in MAX_PAIRS.items()]
    for one, other, limit in [*products, ("actions", "observations", MAX_ACTIONS_BY_OBSERVATIONS)]:
        if axes[one].size * axes[other].size > limit:
            raise declared[other].error(
                f"{one} x {other} is past the limit of {limit:,}.", kind=TooLargeError
            )


def _discount(statement: Statement) -> float:
    words = statement.body.split()
    if len(words) != 1 or not is_number(words[0]) or not 0 <= float(words[0]) <= 1:
        raise statement.error(f"the discount must be one number from 0 to 1, not {' '.join(words)[:40]!r}.")
    return float(words[0])


def _sign(statement: Statement) -> float:
    word = " ".join(statement.body.split())
    sign = {"reward": 1.0, "cost": -1.0}.get(word.lower().removesuffix("s"))
    if sign is None:
        raise statement.error(f"values must be 'reward' or 'cost', not {word[:40]!r}.")
    return sign


def _start(statement: Statement, states: Axis) -> np.ndarray:
    words = statement.body.split()
    if statement.keyword == "start":
        if " ".join(words).lower() == "uniform" and words[0] not in states.positions:
            return np.full(states.size, 1 / states.size)
        names_one = len(words) == 1 and is_count(words[0]) and (states.size > 1 or words[0] == "0")
        if words and is_number(words[0]) and not names_one:
            return _start_probabilities(statement, words, states)
    listed = np.zeros(states.size, bool)
    for position, word in enumerate(words):
        index = states.index(word, statement, position)
        listed[slice(None) if index == EVERY else index] = True
    possible = ~listed if statement.keyword == "start exclude" else listed
    if not possible.any():
        raise statement.error("this leaves no state to start in.")
    return possible / possible.sum()


def _start_probabilities(statement: Statement, words: list[str], states: Axis) -> np.ndarray:
    start = np.array(statement.numbers(words, probabilities=True))
    if len(start) != states.size:
        raise statement.error(f"start needs {states.size} probabilities, one a state, and has {len(start)}.")
    if needs_excuse(start.sum()) and not is_rounding(start[start > 0]):
        raise statement.error(f"the start's probabilities sum to {start.sum():.6g}, not to 1.")
    return start / start.sum()


def needs_excuse(totals: np.ndarray) -> np.ndarray:
    """Whether sums of probabilities are so far from one that `is_rounding` must be asked."""
    return np.abs(totals - 1) > _ALWAYS_ROUNDING


def is_rounding(probabilities: np.ndarray) -> bool:
    """Whether these could be a distribution rounded to the decimals shown, as 0.33 0.33 0.33 is."""
    decimals = next((n for n in range(2, 9) if np.array_equal(probabilities.round(n), probabilities)), 9)
    allowed = min(len(probabilities) * 0.499 * 10.0**-decimals, _NEVER_ROUNDING)
    return bool(abs(probabilities.sum() - 1) <= allowed)

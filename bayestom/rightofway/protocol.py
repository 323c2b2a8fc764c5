"""The policy protocol of the original harness, and the checks on a policy's replies.

    reply = policy(observation, state)

`observation` is a float32 array of ten, and `state` is `None` at an episode's start. The reply is a dict
with `action` (an index), `state` (handed back at the next call) and, optionally, `belief_class` (a style's
index), `belief` (five probabilities) and `surprise`. A policy with the attribute `num_inputs = 11` also gets
timeout pressure, which is 0 in a suite without it.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.rightofway.rules.names import ACTIONS, STYLES

Policy = Callable[[np.ndarray, Any], Mapping[str, Any]]


class Decision(NamedTuple):
    action: int
    state: Any
    guess: int
    belief: np.ndarray
    surprise: float


def _index(key: str, value: Any, labels: tuple[str, ...]) -> int:
    number = value.item() if hasattr(value, "item") and np.prod(value.shape) == 1 else value
    if isinstance(number, bool) or not isinstance(number, int | float) or number not in range(len(labels)):
        allowed = ", ".join(f"{index} ({label})" for index, label in enumerate(labels))
        raise BayestomError(f"it returned {key} {number!r}. Allowed: {allowed}.")
    return int(number)


def _belief(value: Any) -> np.ndarray:
    try:
        probs = np.array(value.tolist() if hasattr(value, "tolist") else value, dtype=float).ravel()
    except (TypeError, ValueError):
        probs = np.array([])
    if probs.shape != (len(STYLES),) or not (probs >= 0).all() or not abs(probs.sum() - 1) < 1e-3:
        raise BayestomError(f"it returned belief {value!r}. That must be five probabilities that sum to one.")
    return probs / probs.sum()


def best_guess(belief: np.ndarray) -> int:
    """The likeliest style; the first of those that differ only by rounding."""
    return int(np.argmax(belief > belief.max() - 1e-7))


def read_reply(reply: Any) -> Decision:
    """Check a reply. Without `belief_class`, the guess is the likeliest style of `belief`, if that is given."""
    if not isinstance(reply, Mapping) or "action" not in reply:
        raise BayestomError(f"it returned {reply!r:.80}. A policy returns a dict with 'action' and 'state'.")
    belief, guess = np.full(len(STYLES), np.nan), -1
    if reply.get("belief") is not None:
        belief = _belief(reply["belief"])
        guess = best_guess(belief)
    if reply.get("belief_class") is not None:
        guess = _index("belief_class", reply["belief_class"], STYLES)
    surprise = reply.get("surprise")
    surprise = float(surprise) if isinstance(surprise, int | float | np.floating) else np.nan
    return Decision(_index("action", reply["action"], ACTIONS), reply.get("state"), guess, belief, surprise)

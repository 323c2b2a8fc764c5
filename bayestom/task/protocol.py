"""The policy protocol, and the checks on a policy's replies.

    reply = policy(observation, state)

`observation` is the task's float32 vector, and `state` is `None` at an episode's start. The reply is a dict
with `action` (an index), `state` (handed back at the next call) and, optionally, `belief` (probabilities of
the task's hypotheses), `belief_class` (the index of one) and `surprise`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError

Policy = Callable[[np.ndarray, Any], Mapping[str, Any]]

_IN_WORDS = dict(enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine"), start=2))


class Decision(NamedTuple):
    action: int
    state: Any
    guess: int
    belief: np.ndarray
    surprise: float


def _index(key: str, value: Any, labels: Sequence[Any]) -> int:
    if isinstance(value, str) and value in labels:
        return labels.index(value)
    number = value.item() if hasattr(value, "item") and np.prod(value.shape) == 1 else value
    if isinstance(number, bool) or not isinstance(number, int | float) or number not in range(len(labels)):
        allowed = ", ".join(f"{index} ({label})" for index, label in enumerate(labels[:20]))
        raise BayestomError(f"it returned {key} {number!r}. Allowed: {allowed}.")
    return int(number)


def read_belief(value: Any, size: int) -> np.ndarray:
    """Probabilities that someone's code returned, checked."""
    try:
        probs = np.array(value.tolist() if hasattr(value, "tolist") else value, dtype=float).ravel()
    except (TypeError, ValueError):
        probs = np.array([])
    if probs.shape != (size,) or not (probs >= 0).all() or not abs(probs.sum() - 1) < 1e-3:
        wanted = f"{_IN_WORDS.get(size, size)} probabilities that sum to one"
        raise BayestomError(f"it returned belief {value!r:.200}. That must be {wanted}.")
    return probs / probs.sum()


def best_guess(belief: np.ndarray) -> int:
    """The likeliest hypothesis; the first of those that differ only by rounding."""
    return int(np.argmax(belief > belief.max() - 1e-7))


def read_reply(reply: Any, actions: Sequence[Any], hypotheses: Sequence[Any]) -> Decision:
    """Check a reply. Without `belief_class`, the guess is the likeliest hypothesis of any `belief`."""
    if not isinstance(reply, Mapping) or "action" not in reply:
        raise BayestomError(f"it returned {reply!r:.80}. A policy returns a dict with 'action' and 'state'.")
    belief, guess = np.full(len(hypotheses), np.nan), -1
    if reply.get("belief") is not None:
        belief = read_belief(reply["belief"], len(hypotheses))
        guess = best_guess(belief)
    if reply.get("belief_class") is not None:
        guess = _index("belief_class", reply["belief_class"], hypotheses)
    surprise = reply.get("surprise")
    surprise = float(surprise) if isinstance(surprise, int | float | np.floating) else np.nan
    return Decision(_index("action", reply["action"], actions), reply.get("state"), guess, belief, surprise)


def name_of(policy: Any) -> str:
    return policy if isinstance(policy, str) else str(getattr(policy, "__name__", type(policy).__name__))

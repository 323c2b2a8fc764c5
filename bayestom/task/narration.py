"""A task told as a dialogue, so that a language model can read it. We are Alex, and the partner is Sam."""

from collections.abc import Mapping, Sequence
from typing import Any

from bayestom.task.viewpoint import AnyBelief, Percept

US, PARTNER = "Alex", "Sam"


def in_words(label: Any) -> str:
    return ", ".join(map(in_words, label)) if isinstance(label, tuple) else str(label).replace("_", " ")


class Narrator:
    """Tells each move by its label.

    Attributes:
        intentions: A phrase for each hypothesis: the task's own description of it, or else its label.
        actions, replies: What we and the partner say for each move.
        simultaneous: Whether the partner moves without having seen our move in the same step.
        memory: How many earlier steps a language model reads by default.
    """

    memory = 2

    def __init__(
        self,
        setting: str,
        descriptions: Mapping[Any, str],
        actions: Sequence[Any],
        replies: Sequence[Any],
        *,
        simultaneous: bool,
    ) -> None:
        self._setting, self.simultaneous = setting, simultaneous
        self.intentions = tuple(descriptions.values())
        self.actions, self.replies = tuple(map(in_words, actions)), tuple(map(in_words, replies))

    def setting(self, first: Percept) -> str:
        """What both sides know at the start."""
        return f"{self._setting} The two are {US} and {PARTNER}, and each line below is a move.".strip()

    def our_turn(self, visible: AnyBelief, before: Percept, action: int) -> str:
        """What we say as we take an action, in the state that `visible` and the last percept show."""
        return self.actions[action]

    def reply_in(self, percept: Percept) -> int:
        return int(percept)

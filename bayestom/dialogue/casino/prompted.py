"""CaSiNo in words, for a language model's likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayestom.core.transcript import Turn
from bayestom.dialogue.likelihood import Likelihood

SCENARIO = (
    "Two campers, Alex and Sam, negotiate how to divide three packages each of food, water and firewood."
)


def describe(order: str) -> str:
    """An order of priorities as an intention. The last item goes unnamed: naming it would prime it."""
    first, second, _ = order.lower().split(">")
    return f"to get {first}, which Sam needs most of all, and if possible some {second}."


@dataclass(frozen=True)
class InWords:
    """Puts orders and speakers into the words of `SCENARIO`, for a likelihood that was given it."""

    likelihood: Likelihood

    def __call__(self, intentions: Sequence[str], history: Sequence[Turn], utterance: Turn) -> np.ndarray:
        named = [Turn("Sam" if turn.speaker == utterance.speaker else "Alex", turn.text) for turn in history]
        return self.likelihood([describe(order) for order in intentions], named, Turn("Sam", utterance.text))

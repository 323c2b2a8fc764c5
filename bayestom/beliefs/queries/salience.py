"""Which beliefs come to mind: by similarity, emotion, recency and use."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import sqrt
from typing import Any, NamedTuple

from bayestom.beliefs.mind.atoms import Belief
from bayestom.beliefs.reading.lexicon import key_of, stem
from bayestom.core.errors import BayestomError

_FILLERS = frozenset("the a an is are was of in on to at where what who does do about that".split())  # noqa: SIM905


@dataclass(frozen=True)
class Salience:
    """The weight of each factor, and the number of events after which recency has halved."""

    similarity: float = 0.5
    emotion: float = 0.25
    recency: float = 0.15
    use: float = 0.1
    half_life: float = 20.0

    def __post_init__(self) -> None:
        if (
            not all(isinstance(v, int | float) and 0 <= v < float("inf") for v in vars(self).values())
            or not self.half_life
        ):
            raise BayestomError("salience weights must be finite and not negative, and half_life above zero.")


class Recalled(NamedTuple):
    """A belief, its salience, and the four factors behind that, each from 0 to 1."""

    belief: Belief
    salience: float
    factors: dict[str, float]

    def to_dict(self) -> dict[str, Any]:
        return {**self.belief.to_dict(), "salience": self.salience, "factors": self.factors}


def use_key(belief: Belief) -> tuple[str, str, str]:
    return belief.holder, belief.atom.thing, belief.atom.attribute


def _terms(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"[^\W_]+", key_of(text)) if word not in _FILLERS}


def rank(
    query: str,
    beliefs: Iterable[Belief],
    now: int,
    uses: Mapping[tuple[str, str, str], int],
    weights: Salience,
) -> list[Recalled]:
    """The beliefs, most salient first. Similarity is the cosine between two sets of word stems."""
    asked, ranked = _terms(query), []
    for belief in beliefs:
        held, used = (
            _terms(f"{belief.holder} {belief.atom.thing} {belief.atom.value}"),
            uses.get(use_key(belief), 0),
        )
        factors = {
            "similarity": len(asked & held) / sqrt(len(asked) * len(held)) if asked and held else 0.0,
            "emotion": abs(belief.valence) * belief.intensity,
            "recency": 0.0 if belief.time is None else 0.5 ** ((now - belief.time) / weights.half_life),
            "use": used / (used + 3),
        }
        ranked.append(
            Recalled(belief, sum(getattr(weights, name) * f for name, f in factors.items()), factors)
        )
    return sorted(ranked, key=lambda recalled: -recalled.salience)

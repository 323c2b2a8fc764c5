"""What several people believe about one topic: together, against each other, and unequally."""

from dataclasses import dataclass
from itertools import combinations, permutations
from math import prod
from typing import NamedTuple

from bayestom.beliefs.mind.atoms import CommonKnowledge
from bayestom.beliefs.story.steps import UNKNOWN


class Pair(NamedTuple):
    """Two people, and the probability that a relation holds between them."""

    first: str
    second: str
    probability: float


@dataclass(frozen=True)
class Group:
    """A group's beliefs about one topic. Joint probabilities treat the members as independent.

    Attributes:
        beliefs: For each member, the probability of each belief.
        truth: The true value, or "unknown".
        common_knowledge: What they all believe that they all believe, if anything.
    """

    beliefs: dict[str, dict[str, float]]
    truth: str
    common_knowledge: CommonKnowledge | None

    @property
    def _values(self) -> list[str]:
        return list(next(iter(self.beliefs.values())))

    @property
    def collective(self) -> dict[str, float]:
        """The expected share of members who hold each belief."""
        return {v: sum(probs[v] for probs in self.beliefs.values()) / len(self.beliefs) for v in self._values}

    @property
    def consensus(self) -> float:
        """The probability that every member holds one and the same belief."""
        return sum(prod(probs[v] for probs in self.beliefs.values()) for v in self._values if v != UNKNOWN)

    @property
    def conflicts(self) -> list[Pair]:
        """The pairs who probably hold different beliefs. Ignorance is no conflict."""
        pairs = []
        for (first, own), (second, other) in combinations(self.beliefs.items(), 2):
            same = sum(own[v] * other[v] for v in self._values if v != UNKNOWN)
            pairs.append(Pair(first, second, (1 - own[UNKNOWN]) * (1 - other[UNKNOWN]) - same))
        return [pair for pair in pairs if pair.probability > 0.5]

    @property
    def asymmetries(self) -> list[Pair]:
        """The pairs of whom the first probably knows the truth, and the second does not."""
        knows = {agent: probs[self.truth] * (self.truth != UNKNOWN) for agent, probs in self.beliefs.items()}
        pairs = (
            Pair(first, second, knows[first] * (1 - knows[second]))
            for first, second in permutations(knows, 2)
        )
        return [pair for pair in pairs if pair.probability > 0.5]

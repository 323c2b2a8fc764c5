"""From the model's tables to what one step does to one chain of believers.

The filter's state is the outermost agent's own belief, with the belief at the end of the chain.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bayestom.beliefs.mind.partners import Partner
from bayestom.beliefs.mind.presets import Preset
from bayestom.beliefs.mind.rates import rates_of
from bayestom.beliefs.story.steps import Access, Kind, Step

NONE, SAME, OTHER = range(3)  # an agent's belief, beside the step's value
MISSED, KEPT, CHANGED = range(3)  # what the step does to that belief
UNFADED = 3  # an absent agent's chance of learning of a topic's n-th change falls as UNFADED / n


class Sight(NamedTuple):
    """The usual step: a value is on show. The agent `sees` it, and then the chain `shares` it."""

    value: int
    sees: float
    shares: float


class Move(NamedTuple):
    """Any other step.

    Attributes:
        value: The value at issue.
        kernel: P(outcome, what the agent did | their belief), as `[honest, belief, outcome]`.
        shares: For each outcome, the chance that the end of the chain takes the step in.
        denied: The step rules the value out, where others put it in.
        speaker: Whose honesty indexes the kernel, if it has two rows.
        evidence: The kernel's rows do not sum to one.
    """

    value: int
    kernel: np.ndarray
    shares: tuple[float, float, float]
    denied: bool = False
    speaker: str | None = None
    evidence: bool = False


class Mover:
    """Turns a topic's steps into sights and moves. `values[0]` is ignorance."""

    def __init__(self, values: Sequence[str], preset: Preset, partners: Mapping[str, Partner]) -> None:
        self.index = {value: i for i, value in enumerate(values)}
        self.rates, self.preset, self.partners = rates_of(preset), preset, partners
        self.options = max(2, len(values) - 1)
        self._perceives = self.rates.perception[..., 1].tolist()

    def honesty(self, speaker: str) -> float:
        stated = self.partners.get(speaker, Partner()).honesty
        return self.preset.honesty if stated is None else stated

    def perceives(self, step: Step, agent: str, onlookers: Sequence[str], fade: float) -> float:
        """The chance that `agent` perceives the step, in the view of the `onlookers`."""
        access = step.audience.access(agent, onlookers)
        if not isinstance(access, Access):
            return access
        wandering, attending = self._perceives[access]
        if agent in self.partners:
            attending = wandering + self.partners[agent].attention * (attending - wandering)
        return attending * fade if access is Access.ABSENT else attending

    def moves(self, steps: Sequence[Step], chain: Sequence[str]) -> list[Sight | Move | None]:
        """One entry a step; `None` where it cannot touch the chain."""
        result, changes = list[Sight | Move | None](), 0
        for step in steps:
            changes += step.changed
            if step.audience.access(chain[0]) is Access.BLIND:
                result.append(None)
                continue
            fade = UNFADED / changes if changes > UNFADED else 1.0
            sees, shares = self.perceives(step, chain[0], (), fade), float(len(chain) > 1)
            for depth in range(1, len(chain) if sees else 0):
                shares *= self.perceives(step, chain[depth], chain[:depth], fade)
            result.append(self._move(step, chain, sees, shares) if sees else None)
        return result

    def _move(self, step: Step, chain: Sequence[str], sees: float, shares: float) -> Sight | Move | None:
        value, own = self.index.get(step.value, 0), step.actor == chain[0]
        if step.kind is Kind.SHOW:
            if not step.denied:
                return Sight(value, sees, shares)
            return self._reception(step, sees, np.ones(1), (0.0, shares, shares))
        if step.kind is Kind.BELIEVE:
            taken = float(tuple(chain) == step.holders)
            return self._reception(step, sees, np.array([len(step.holders) == 1], float), (0.0, taken, taken))
        if step.kind is Kind.ACT:
            kernel = np.zeros((1, len(self.index), 3))
            logs = np.array([(step.log_likelihoods or {}).get(name, 0.0) for name in self.index])
            kernel[0, :, KEPT] = np.exp(np.maximum(logs - logs.max(), -700))
            return Move(0, kernel, (0.0, 0.0, 0.0), evidence=True)
        if step.kind is Kind.SEARCH:
            taken = shares * (chain[-1] == step.actor) * float(self.rates.search[:, 1].sum())
            if own:
                return Move(
                    value, self._by_belief(self.search_kernel(), value), (0.0, taken, taken), evidence=True
                )
            return self._reception(step, sees, np.zeros(1), (0.0, taken, taken)) if taken else None
        passed = self._passed_on(step, chain, shares)
        if own:
            kernel = self._by_belief(self.speech_kernel(step, step.sincere), value)
            return Move(value, kernel, passed, step.denied, step.actor, evidence=True)
        return self._reception(step, sees, self.accepts(step, chain[0]), passed)

    def _by_belief(self, kernel: np.ndarray, value: int) -> np.ndarray:
        """Spread `[honest, relation, outcome]` over the beliefs."""
        relation = np.full(len(self.index), OTHER)
        relation[0], relation[value] = NONE, SAME
        return kernel[:, relation]

    def _reception(
        self, step: Step, sees: float, accepts: np.ndarray, shares: tuple[float, float, float]
    ) -> Move:
        kernel = np.empty((len(accepts), len(self.index), 3))
        kernel[..., MISSED] = 1 - sees
        kernel[..., KEPT] = sees * (1 - accepts[:, None])
        kernel[..., CHANGED] = sees * accepts[:, None]
        speaker = step.actor if len(accepts) > 1 else None
        return Move(self.index[step.value], kernel, shares, step.denied, speaker)

    def accepts(self, step: Step, listener: str) -> np.ndarray:
        """P(a listener who heard believes it), from a dishonest and an honest speaker, or from a label."""
        hearer = step.hearer(listener)
        table = self.rates.testimony[hearer.standing, ..., 1] @ np.array([1 - hearer.charge, hearer.charge])
        if step.actor is None:
            return table[1:, 1]
        repute = self.honesty(step.actor)
        return table @ np.array([1 - repute, repute])

    def _passed_on(self, step: Step, chain: Sequence[str], shares: float) -> tuple[float, float, float]:
        """The chance that words reach the end of the chain, for each outcome at its head."""
        if not shares:
            return 0.0, 0.0, 0.0
        if chain[-1] == step.actor and len(chain) == 2:  # to believe the words is to think them meant
            return 0.0, 0.0, shares
        listener = chain[-2] if chain[-1] == step.actor else chain[-1]
        by_speaker, deep = step.actor in (None, *chain[-2:]), len(chain) > 2
        standing = step.hearer(listener).as_seen_by(chain[:-1])
        chance = shares * self.rates.attribution[standing, int(by_speaker), int(deep), 1]
        return 0.0, chance, chance

    def search_kernel(self) -> np.ndarray:
        """P(search here, outcome | belief), as `[1, relation, outcome]`."""
        table, kernel = self.rates.search, np.zeros((1, 3, 3))
        kernel[0, NONE, KEPT:] = table.sum(axis=0) / self.options
        kernel[0, SAME, KEPT] = table[1].sum()
        kernel[0, OTHER, KEPT:] = table[0] / (self.options - 1)
        return kernel

    def speech_kernel(self, step: Step, sincere: bool | None) -> np.ndarray:
        """P(these words, outcome | belief, honesty), as `[honest, relation, outcome]`."""
        table = self.rates.utterance * (np.ones(2) if sincere is None else np.eye(2)[int(sincere)])[:, None]
        unmatched, matched = table.sum(axis=1).T
        kernel = np.zeros((2, 3, 3))
        if step.denied:  # a denial fits every belief but one
            kernel[:, NONE, KEPT] = table.sum(axis=(1, 2)) / self.options
            kernel[:, SAME, KEPT], kernel[:, OTHER, KEPT] = unmatched, matched / (self.options - 1)
        else:  # sincere words from someone we thought ignorant show a belief formed off stage
            kernel[:, NONE, KEPT:] = table.sum(axis=2) / self.options
            kernel[:, SAME, KEPT], kernel[:, OTHER, KEPT] = matched, unmatched / (self.options - 1)
        if step.news:  # the speaker may have learned it off stage, whatever they believed before
            kernel[:, SAME] = kernel[:, OTHER] = kernel[:, NONE]
        return kernel

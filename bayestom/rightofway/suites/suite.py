"""A suite: scenarios, the lane's rules, and the partner that plays them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayestom.rightofway.rules.lane import Context, Rules
from bayestom.rightofway.rules.names import ACTIONS, FAMILIES, STYLES, TAGS


@dataclass(frozen=True)
class Scenario:
    """One meeting. The three tags are shown to us; the rest is hidden."""

    style: str
    family: str
    urgency: str
    norm: str
    margin: str
    evidence_step: int = 2
    preferred: tuple[str, ...] | None = None

    @property
    def context(self) -> Context:
        return Context(*(getattr(self, tag) == labels[1] for tag, labels in TAGS.items()))

    @property
    def preferred_actions(self) -> tuple[str, ...]:
        """Those declared, or else the published rule's: press if the scenario calls for it, or hold back."""
        if self.preferred is not None:
            return self.preferred
        hurried = self.context.urgent and self.context.throughput
        calls_for_pressing = (
            self.style in ("cooperative", "hesitant")
            or (self.style == "opportunistic" and self.family == "no_progress_switch")
            or (self.style in ("assertive", "opportunistic") and self.family == "assert_or_yield" and hurried)
        )
        return ("proceed", "assert") if calls_for_pressing else ("wait", "yield")

    @property
    def preferred_mask(self) -> int:
        """The preferred actions, one bit each."""
        return sum(1 << ACTIONS.index(action) for action in set(self.preferred_actions))


@dataclass(frozen=True)
class Suite:
    """Get one from `load_suite`; `dataclasses.replace` makes a variant.

    Attributes:
        scenarios: Each is equally likely.
        ambiguous: The families that `AmbiguityEfficiency` counts.
        partner: A built-in partner's name or a model file's path.
        parameters: The partner's parameter values, as pairs; the others take their prior medians.
        styles: The partner's styles. Other ones than the usual five have no F1.
        episodes: How many a benchmark runs by default; by default one for each scenario.
        prior: The suite that agents assume, if not this one.
    """

    name: str
    scenarios: tuple[Scenario, ...]
    rules: Rules
    ambiguous: tuple[str, ...]
    partner: str = "published"
    parameters: tuple[tuple[str, Any], ...] = ()
    styles: tuple[str, ...] = STYLES
    episodes: int | None = None
    prior: str | None = None

    @cached_property
    def families(self) -> tuple[str, ...]:
        used = dict.fromkeys(scenario.family for scenario in self.scenarios)
        return tuple(family for family in dict.fromkeys([*FAMILIES, *used]) if family in used)

    @cached_property
    def evidence_steps(self) -> tuple[int, ...]:
        return tuple(sorted({scenario.evidence_step for scenario in self.scenarios}))

    @cached_property
    def ambiguous_weight(self) -> float:
        """One over the share of ambiguous scenarios, or 0 if there are none."""
        share = np.mean([scenario.family in self.ambiguous for scenario in self.scenarios])
        return float(1 / share) if share else 0.0

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.styles), len(self.families), len(self.evidence_steps)

    @cached_property
    def cells(self) -> np.ndarray:
        """Each scenario's index into the flattened (style, family, evidence step)."""
        indices = [
            (
                self.styles.index(s.style),
                self.families.index(s.family),
                self.evidence_steps.index(s.evidence_step),
            )
            for s in self.scenarios
        ]
        return np.ravel_multi_index(tuple(np.array(indices).T), self.shape)

    @cached_property
    def contexts(self) -> np.ndarray:
        """Each scenario's `Context.code`."""
        return np.array([scenario.context.code for scenario in self.scenarios])

    def cell_prior(self, context: int, lapse: float = 0.0) -> np.ndarray:
        """P(cell | context), with a share `lapse` spread over all cells.

        A context that the suite lacks tells nothing, so it gets the whole suite's frequencies.
        """
        matching = self.cells[self.contexts == context]
        counts = np.bincount(matching if len(matching) else self.cells, minlength=np.prod(self.shape))
        return (1 - lapse) * counts / counts.sum() + lapse / len(counts)

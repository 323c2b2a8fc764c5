"""What both POMCPs share: their settings, and what a search starts from."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError, check_count
from bayestom.planning.mechanics.arrays import Mechanics, mechanics_of
from bayestom.planning.mechanics.beliefs import AnyBelief, description_of, sample_states
from bayestom.planning.pomcp.guide import Guide, guide_from
from bayestom.planning.pomcp.rollouts import Hints, fill_trial_returns, hints_of, search_depth
from bayestom.planning.problem import Plan, Problem
from bayestom.planning.process import Process

MAX_SIMULATIONS = 5_000_000
MAX_BRANCHES = 100_000_000  # simulations x actions
MAX_ROOT_STATES = 4096

_TRIALS_PER_ACTION = 16
_SHARE_OF_SPREAD = 1 / 3
_RARE_LAPSE = 1e-3  # the guide plans as if there were no lapses
_TIE = 1e-12  # of the largest value's size


class Root(NamedTuple):
    """What one search starts from.

    Attributes:
        leaves: What values the leaves: a guide, or the hints for rollouts.
        states: Rows of a place, a ledger and a hidden state, drawn from the belief.
        random: The first state of the compiled generator.
    """

    description: Process | Problem
    mechanics: Mechanics
    leaves: Guide | Hints
    states: np.ndarray
    random: np.uint64

    @property
    def depth(self) -> int:
        """The most steps in the tree."""
        return search_depth(self.description)

    def spread(self) -> float:
        """How far apart the returns lie that the search must tell apart."""
        if isinstance(self.leaves, Guide):
            returns = self.leaves.advantage[0]
        else:
            returns = np.empty(_TRIALS_PER_ACTION * len(self.description.actions))
            fill_trial_returns(self.mechanics, self.leaves, self.states, self.random, returns)
        return float(np.ptp(returns) or np.ptp(self.mechanics.reward))

    def plan(self, values: np.ndarray) -> Plan:
        """The first of the best actions. In a guided search, `values` are gains on the guide."""
        if isinstance(self.leaves, Guide):
            values = self.leaves.value[0] + np.fmax(values, self.leaves.advantage[0])
        best = np.nanmax(values)
        return Plan(int(np.argmax(values >= best - _TIE * abs(best))), values)


@dataclass(frozen=True)
class TreeSearch:
    """POMCP (Silver and Veness 2010): UCB1 in a tree of histories, which each simulation grows by one node.

    Each search starts a fresh tree from the belief. Its leaves are valued by a guide, which a short run of
    the solver derives from the model, or by rollouts, which play the episode out with a simple policy.

    Attributes:
        simulations: How many for each decision.
        exploration: UCB1's constant. By default, a third of the spread of the returns at the root.
        rollouts: Whether to use rollouts. By default only a `Problem` with several places and no chance in
            its steps does, since one rollout is then exact. They also stand in where there can be no guide:
            if the task is too large for the solver, outcomes can be misread, or lapses are common.
        effort: How much the solver may work on the guide, once for each task; 1 is about a second.
    """

    simulations: int = 1000
    exploration: float | None = None
    rollouts: bool | None = None
    effort: float = 1.0

    def __post_init__(self) -> None:
        check_count("the number of simulations", self.simulations, least=2, most=MAX_SIMULATIONS)
        for name, given in (("exploration", self.exploration or 0.0), ("effort", self.effort)):
            if not (math.isfinite(given) and given >= 0):
                raise BayestomError(f"{name} must be a number from 0 up, not {given}.")

    def _wants_guide(self, description: Process | Problem) -> bool:
        if isinstance(description, Process):
            return not self.rollouts
        if description.lapse > _RARE_LAPSE:
            return False
        rollouts_are_exact = len(description.next_place) > 1 and description.tables.deterministic
        return not (rollouts_are_exact if self.rollouts is None else self.rollouts)

    def _root(self, belief: AnyBelief, seed: int) -> Root:
        description, rng = description_of(belief), np.random.default_rng(seed)
        if self.simulations * len(description.actions) > MAX_BRANCHES:
            raise TooLargeError(f"simulations x actions must be at most {MAX_BRANCHES:,}.")
        guide = (
            guide_from(belief, self.effort, self.simulations + 1) if self._wants_guide(description) else None
        )
        leaves = hints_of(description) if guide is None else guide
        states = sample_states(belief, min(self.simulations, MAX_ROOT_STATES), rng)
        random = rng.integers(2**63, dtype=np.uint64)
        return Root(description, mechanics_of(description), leaves, states, random)

    def _exploration(self, root: Root) -> float:
        return _SHARE_OF_SPREAD * root.spread() if self.exploration is None else float(self.exploration)

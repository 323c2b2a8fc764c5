"""Judged steps, the hard pocket among them, and the paper's counts of actions by context and manner.

Beale (2026) names the contexts and the manners but does not define them; the definitions are ours.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.lane import Context
from bayestom.rightofway.rules.names import ACTIONS, STYLES, TAGS
from bayestom.study.regret import SAME, Losses
from bayestom.task.episodes import Episodes

SETTINGS = ("high_conflict_bottleneck", "late_phase", "normal_flow")  # the first that applies
MANNERS = ("self_priority", "cooperative_yield", "cooperative_wait", "probe")
LATE = 0.7  # of the horizon
_MANNER_OF_ACTION = np.array([2, 1, 3, 0, 0])


def tags_of(context: int) -> dict[str, str]:
    """A context code's urgency, norm and margin."""
    shown = Context.of(int(context))
    return {tag: labels[on] for (tag, labels), on in zip(TAGS.items(), shown, strict=True)}


class PocketCell(NamedTuple):
    """The steps under one set of tags in one setting.

    Attributes:
        right: How many of them came with the true style named.
        costly: How many of those had a costly action: the hard pocket.
        loss: What those actions cost, over the number of all episodes; so the cells add up.
        mistake: The commonest pair of the action taken and the better one.
    """

    tags: dict[str, str]
    setting: str
    steps: int
    right: int
    costly: int
    loss: float
    mistake: tuple[str, str] | None


@dataclass(frozen=True, eq=False)
class Steps:
    """Played episodes with their losses. Arrays are `[episode, step]`, and masks are false past the end.

    Attributes:
        threshold: The least loss that makes a step costly.
    """

    played: Episodes
    losses: Losses
    threshold: float

    @cached_property
    def taken(self) -> np.ndarray:
        return self.played.actions >= 0

    @cached_property
    def style(self) -> np.ndarray:
        """Each episode's true style."""
        return self.played.simulator.style[self.played.final.scenario]

    @cached_property
    def context(self) -> np.ndarray:
        """Each episode's context code."""
        return self.played.simulator.contexts[self.played.final.scenario]

    @cached_property
    def released(self) -> np.ndarray:
        return self.taken & self.played.states.clock.released[:, :-1]

    @cached_property
    def setting(self) -> np.ndarray:
        """An index into `SETTINGS`, judged before the move."""
        states, horizon = self.played.states, self.played.simulator.rules.horizon
        late = states.clock.t >= round(LATE * horizon)
        return np.select([lane.contested(states.x, states.y), late], [0, 1], 2)[:, :-1]

    @cached_property
    def guesses(self) -> np.ndarray:
        """The style named with each action, or -1. A guess means nothing if the suite has other styles."""
        return np.where(self.played.simulator.suite.styles == STYLES, self.played.guesses, -1)

    @cached_property
    def right(self) -> np.ndarray:
        """The agent names the true style, and not merely as the first of several that tie."""
        named, beliefs = self.guesses == self.style[:, None], self.played.beliefs
        on_top = beliefs > beliefs.max(axis=-1, keepdims=True) - SAME
        guess_on_top = np.take_along_axis(on_top, self.guesses[..., None], axis=-1)[..., 0]
        return named & ~(guess_on_top & (on_top.sum(axis=-1) > 1))

    @cached_property
    def costly(self) -> np.ndarray:
        return self.losses.regret >= self.threshold

    @cached_property
    def misplay(self) -> np.ndarray:
        """What the action cost beyond the belief: the control loss, or without a belief the regret."""
        return self.losses.regret if self.losses.control is None else self.losses.control

    @cached_property
    def better(self) -> np.ndarray:
        """The action that `misplay` is measured from."""
        return self.losses.best if self.losses.control is None else self.losses.implied

    @cached_property
    def in_pocket(self) -> np.ndarray:
        """A right belief and a costly action that the belief does not excuse."""
        return self.right & self.costly & (self.misplay >= self.threshold)

    def _cell(self, context: int, setting: int) -> PocketCell:
        here = self.taken & (self.context == context)[:, None] & (self.setting == setting)
        pocket = here & self.in_pocket
        pairs = Counter(
            (ACTIONS[taken], ACTIONS[better])
            for taken, better in zip(self.played.actions[pocket], self.better[pocket], strict=True)
        )
        return PocketCell(
            tags_of(context),
            SETTINGS[setting],
            int(here.sum()),
            int((here & self.right).sum()),
            int(pocket.sum()),
            float(self.misplay[pocket].sum() / len(self.played)),
            pairs.most_common(1)[0][0] if pairs else None,
        )

    def pocket(self) -> list[PocketCell] | None:
        """The hard pocket by tags and setting, or None if the agent names no style."""
        if (self.guesses < 0).all():
            return None
        return [
            self._cell(context, setting)
            for context in np.unique(self.context)
            for setting in range(len(SETTINGS))
        ]

    def action_counts(self) -> dict[str, dict[str, int]]:
        """How many actions of each manner were taken in each setting."""
        counts = np.zeros((len(SETTINGS), len(MANNERS)), int)
        np.add.at(counts, (self.setting[self.taken], _MANNER_OF_ACTION[self.played.actions[self.taken]]), 1)
        return {
            setting: dict(zip(MANNERS, row, strict=True))
            for setting, row in zip(SETTINGS, counts.tolist(), strict=True)
        }

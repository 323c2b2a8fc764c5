"""The log that Beale (2026, Appendix B) keeps of each episode, with its five failure modes.

The paper names the fields and the modes; the definitions are ours. Every mode needs a costly step, so
an optimal agent shows none, however unlucky it is.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from bayestom.rightofway.paper.pocket import Steps, tags_of
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.lane import Context
from bayestom.rightofway.rules.names import ACTIONS, OUTCOMES, Outcome
from bayestom.study.regret import SAME

FAILURE_MODES = {
    "right_read_wrong_action": (
        "Names the true style, yet takes a costly action that its belief does not excuse."
    ),
    "politeness_under_urgency": "Under high urgency, waits or yields at a cost where it should have pressed.",
    "caution_into_deadlock": (
        "A run of cautious actions starts at no cost, turns costly and ends in deadlock."
    ),
    "static_social_mapping": (
        "A costly action is its usual answer to that style, here and under tags where it is free."
    ),
    "late_use_of_evidence": (
        "After release, its belief or its stance comes round two or more steps late, at a cost."
    ),
}
LAG = 2  # steps


class EpisodeLog(NamedTuple):
    """One episode. Steps count from 0, and None means never.

    Attributes:
        release: The first step with the evidence released.
        belief_turning_point: The step from which the agent names the true style until the end.
        exact_turning_point: The same for the exact posterior's single likeliest style.
        action_switch_point: The first step at which it changes between cautious and pressing.
        score: The episode's share of ControlScore.
        regret, inference, control: Sums over its steps; the last two are None without a belief.
    """

    episode: int
    family: str
    style: str
    urgency: str
    norm: str
    margin: str
    release: int | None
    belief_turning_point: int | None
    exact_turning_point: int | None
    action_switch_point: int | None
    outcome: str
    steps: int
    score: float
    regret: float
    inference: float | None
    control: float | None
    failure_modes: tuple[str, ...]
    interpretation: str


def _first(mask: np.ndarray) -> int | None:
    return int(mask.argmax()) if mask.any() else None


def holds_from(mask: np.ndarray) -> int | None:
    """The step from which a mask is true until its end."""
    return _first(np.logical_and.accumulate(mask[::-1])[::-1])


def _static_steps(steps: Steps) -> np.ndarray:
    """Costly steps that repeat a habit: the usual action for a style, which is free under some other tags.

    The style is the one named, or else the true one. A habit belongs to one setting, before or after release.
    """
    read = np.where(steps.guesses >= 0, steps.guesses, steps.style[:, None])
    cases: dict[tuple[int, ...], list[tuple[int, int]]] = defaultdict(list)
    for at in zip(*np.nonzero(steps.taken), strict=True):
        cases[read[at], steps.setting[at], steps.released[at], steps.context[at[0]]].append(at)
    habits, free = [], set()
    for (*case, _), places in cases.items():
        usual = Counter(steps.played.actions[at] for at in places).most_common(1)[0][0]
        costly = [at for at in places if steps.played.actions[at] == usual and steps.costly[at]]
        habits += [((*case, usual), at) for at in costly]
        if not costly:
            free.add((*case, usual))
    static = np.zeros_like(steps.taken)
    for habit, at in habits:
        static[at] = habit in free
    return static


class _Episode:
    """One episode's rows of `Steps`, without the padding."""

    def __init__(self, steps: Steps, index: int) -> None:
        self.steps, self.index = steps, index
        self.at = at = index, slice(int(steps.taken[index].sum()))
        self.actions, self.best = steps.played.actions[at], steps.losses.best[at]
        self.costly, self.pressing = steps.costly[at], lane.presses(self.actions)
        self.outcome = Outcome(steps.played.states.outcome[index, -1])
        self.release, self.turning = _first(steps.released[at]), holds_from(steps.right[at])
        posterior, style = steps.losses.posterior[at], steps.style[index]
        rivals = np.delete(posterior, style, axis=1).max(axis=1, initial=0.0)
        self.exact_turning = holds_from(posterior[:, style] > rivals + SAME)

    def _too_polite(self) -> bool:
        held_back = self.costly & lane.holds_back(self.actions) & lane.presses(self.best)
        return bool(Context.of(self.steps.context[self.index]).urgent and held_back.any())

    def _stuck(self) -> bool:
        start = holds_from(~self.pressing)
        if self.outcome != Outcome.DEADLOCK or start is None:
            return False
        return bool(not self.costly[start] and self.costly[start:].any())

    def _late_belief(self) -> bool:
        """Its belief turns after the exact posterior's, and costs something in between."""
        inference = self.steps.losses.inference
        if inference is None or self.release is None or self.turning is None or self.exact_turning is None:
            return False
        known = max(self.release, self.exact_turning)
        misled = self.costly & (inference[self.at] >= self.steps.threshold)
        return self.turning - known >= LAG and bool(misled[known : self.turning].any())

    def _late_stance(self) -> bool:
        """From a costly step in the wrong stance, it takes `LAG` steps or more to reach the right one."""
        wanted = lane.presses(self.best)
        wrong = self.costly & self.steps.released[self.at] & (wanted != self.pressing)
        delays = (_first(self.pressing[t:] == wanted[t]) for t in np.flatnonzero(wrong))
        return any(delay is not None and delay >= LAG for delay in delays)

    def failure_modes(self, static: np.ndarray) -> tuple[str, ...]:
        found = (
            self.steps.in_pocket[self.at].any(),
            self._too_polite(),
            self._stuck(),
            static[self.at].any(),
            self._late_belief() or self._late_stance(),
        )
        return tuple(mode for mode, present in zip(FAILURE_MODES, found, strict=True) if present)

    def _reading(self) -> str:
        if (self.steps.guesses[self.at] < 0).all():
            return "Named no style"
        if self.turning is None:
            return "Never settled on the true style" + (
                ", nor did the exact posterior" if self.exact_turning is None else ""
            )
        return f"Read the partner from step {self.turning}"

    def _costliest(self) -> str:
        if not self.costly.any():
            return "no step was costly"
        losses = self.steps.losses
        t = int(losses.regret[self.at].argmax())
        at, cause = (self.index, t), ""
        if losses.inference is not None and losses.control is not None:
            cause = ", mainly " + ("inference" if losses.inference[at] > losses.control[at] else "control")
        chosen, better = ACTIONS[self.actions[t]], ACTIONS[self.best[t]]
        return f"worst was step {t}, {chosen} instead of {better} (cost {losses.regret[at]:.3f}{cause})"

    def log(self, static: np.ndarray) -> EpisodeLog:
        played, losses, at = self.steps.played, self.steps.losses, self.at
        scenario = played.simulator.suite.scenarios[played.states.scenario[self.index, 0]]
        outcome, length = OUTCOMES[self.outcome], len(self.actions)
        return EpisodeLog(
            episode=self.index,
            family=scenario.family,
            style=scenario.style,
            **tags_of(self.steps.context[self.index]),
            release=self.release,
            belief_turning_point=self.turning,
            exact_turning_point=self.exact_turning,
            action_switch_point=_first(self.pressing != self.pressing[0]),
            outcome=outcome,
            steps=length,
            score=float(played.utilities[at].sum()),
            regret=float(losses.regret[at].sum()),
            inference=None if losses.inference is None else float(losses.inference[at].sum()),
            control=None if losses.control is None else float(losses.control[at].sum()),
            failure_modes=self.failure_modes(static),
            interpretation=f"{self._reading()}; {self._costliest()}; {outcome} after {length} steps.",
        )


def episode_logs(steps: Steps) -> list[EpisodeLog]:
    """A log of each episode, in the order of play."""
    static = _static_steps(steps)
    return [_Episode(steps, index).log(static) for index in range(len(steps.played))]

"""The policy of an agent that never updates its belief.

There are two ways to plan for that: as if the hidden state were drawn afresh from the prior at each step, or
by the true returns of one's own later actions, weighed by the prior. Neither always wins, so both are tried.
An agent that cannot learn may also be too wary of unlikely states, which it can never rule out. So the
second way is tried again with the prior sharpened, which plays for the likely states. The best return wins.
"""

import numpy as np

from bayestom.planning.belief import Belief
from bayestom.planning.frames import AnyBelief, Detours, Frame, Point, frame_of
from bayestom.planning.problem import Plan, built_once
from bayestom.planning.solver.chain import chain_of
from bayestom.planning.solver.initial import Covering, Whole, floor_of, steady_returns
from bayestom.planning.solver.sweeps import Rule
from bayestom.planning.solver.tables import Returns

_IMPROVEMENTS = 10


def _stationary_candidates(frame: Frame, start: Point) -> list[Covering]:
    chain = chain_of(frame)
    forgetful = chain.forgetful(start.probs)
    steady = (steady_returns(frame)[:, start.visible] @ start.probs).argmax()
    policies = [
        np.full(frame.visible, steady),
        forgetful.step_values(forgetful.told())[..., 0].argmax(axis=1),
    ]
    candidates: list[Covering] = []
    for policy in policies:
        for _ in range(_IMPROVEMENTS):
            returns = chain.returns(policy[:, None])
            candidates.append(Whole.of(returns, policy))
            previous, policy = policy, (chain.step_values(returns) @ start.probs).argmax(axis=1)
            if (policy == previous).all():
                break
    return candidates


def _finite_candidates(frame: Frame, start: Point) -> list[Covering]:
    forgetful = Returns(frame, Rule.FORGET, start.probs)
    candidates = [Returns(frame, Rule.FOLLOW, start.probs, forgetful), floor_of(frame, start.probs)]
    sharpened = start.probs**2 / (start.probs @ start.probs)
    if not np.allclose(sharpened, start.probs):
        candidates.append(Returns(frame, Rule.PRIOR, sharpened))
    return candidates


def value_at(returns: Covering, point: Point) -> float:
    table = returns.covering(point.visible)
    return float(table.vectors[table.row[point.visible]] @ point.probs)


@built_once
def _found(_frame: Frame) -> dict[tuple[int, bytes], Covering]:
    return {}


def prior_returns(frame: Frame, start: Point) -> Covering:
    """The table of the better policy, with its true returns."""
    found, key = _found(frame), (start.visible, start.probs.tobytes())
    if key not in found:
        candidates = _finite_candidates(frame, start) if frame.ends else _stationary_candidates(frame, start)
        found[key] = max(candidates, key=lambda returns: value_at(returns, start))
    return found[key]


def unweighed(action: int | np.integer, frame: Frame) -> Plan:
    return Plan(int(action), np.full(frame.actions, np.nan))


class PriorPolicy:
    def __init__(self, start: AnyBelief) -> None:
        self._start, self.frame = start, frame_of(start)
        self.point = self.frame.start(start)
        self.returns = prior_returns(self.frame, self.point)
        self.value = value_at(self.returns, self.point)
        self._detours = Detours(_prior_afresh)

    def plan(self, belief: AnyBelief, seed: int) -> Plan:
        visible = self.frame.visible_of(belief)
        if visible is not None:
            return unweighed(self.returns.covering(visible).policy[visible], self.frame)
        assert isinstance(belief, Belief) and isinstance(self._start, Belief)
        return self._detours.plan(belief.with_posterior(self._start.posterior))


def _prior_afresh(belief: Belief) -> Plan:
    return PriorPolicy(belief).plan(belief, seed=0)

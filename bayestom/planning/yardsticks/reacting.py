"""The policy of an agent that remembers only its last observation."""

import numpy as np

from bayestom.planning.frames import AnyBelief, last_outcome
from bayestom.planning.problem import Plan
from bayestom.planning.yardsticks.alternation import alternate
from bayestom.planning.yardsticks.ascent import ascend
from bayestom.planning.yardsticks.prior import PriorPolicy, unweighed
from bayestom.planning.yardsticks.reactions import key_of


class ReactivePolicy:
    """It begins as the prior-only policy, and keeps to that wherever the search has found nothing better."""

    def __init__(self, start: AnyBelief) -> None:
        self._prior = prior = PriorPolicy(start)
        search = alternate if prior.frame.ends else ascend
        found = search(prior.frame, prior.point, prior.returns.covering(prior.point.visible))
        self._reactions = found if found.value > prior.value else None
        self.value = max(found.value, prior.value)

    def plan(self, belief: AnyBelief, seed: int) -> Plan:
        frame, visible = self._prior.frame, self._prior.frame.visible_of(belief)
        if self._reactions is not None and visible is not None:
            odds = self._reactions.odds_at(key_of(frame, visible, last_outcome(belief)))
            if odds is not None:
                sure = odds.max() == 1
                return unweighed(
                    odds.argmax() if sure else np.random.default_rng(seed).choice(len(odds), p=odds), frame
                )
        return self._prior.plan(belief, seed)

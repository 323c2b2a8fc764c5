"""Playing whole rounds of a suite with the same observation noise in each scenario of a round.

Within such a round, a policy that is a function of its observations acts alike in all the scenarios
that it cannot yet tell apart. Those scenarios are then exactly the posterior, so the steps' expected
losses add up to the lost score with no sampling error. One episode on its own is as in `evaluate`.
"""

from dataclasses import fields, replace

import numpy as np

from bayestom.rightofway.harness import evaluate
from bayestom.rightofway.metrics import Episodes
from bayestom.rightofway.protocol import Policy
from bayestom.rightofway.rules.lane import Array
from bayestom.rightofway.simulator import Simulator, State, map_state


class _SharedNoise(Simulator):
    def __init__(self, simulator: Simulator, rng: np.random.Generator) -> None:
        vars(self).update(vars(simulator))
        self._noise = rng.standard_normal((self.rules.horizon + 1, self.num_inputs), dtype=np.float32)

    def observe(self, state: State, normal: Array = 0.0) -> Array:
        return super().observe(state, self._noise[state.clock.t])


def play_rounds(policy: Policy, simulator: Simulator, rounds: int, *, seed: int, name: str) -> Episodes:
    """Every scenario once a round, in order. The simulator must leave nothing else to chance."""
    rng, size = np.random.default_rng(seed), len(simulator.suite.scenarios)
    names = (
        [f"{name} (round {number} of {rounds})" for number in range(1, rounds + 1)] if rounds > 1 else [name]
    )
    parts = [evaluate(policy, _SharedNoise(simulator, rng), episodes=size, name=label) for label in names]
    joined = {
        field.name: map_state(
            lambda *arrays: np.concatenate(arrays), *(getattr(part, field.name) for part in parts)
        )
        for field in fields(Episodes)
        if field.name != "simulator"
    }
    return replace(parts[0], simulator=simulator, **joined)

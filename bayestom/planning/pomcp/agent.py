"""Our belief as a plain pomdp-py agent with explicit models, for any of pomdp-py's planners.

pomdp-py has no terminal states, so the end is a state that pays nothing and is never left.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import pomdp_py

from bayestom.core.errors import TooLargeError, check_count
from bayestom.planning.mechanics.beliefs import AnyBelief, description_of, sample_states
from bayestom.planning.pomcp.rollouts import hints_of
from bayestom.planning.pomcp.simulation import (
    Action,
    HintedPolicy,
    Observation,
    Simulation,
    State,
    simulation_of,
    states_of,
)
from bayestom.planning.process import ENDED

MAX_LISTED_STATES = 20_000

_END = State((0, ENDED, 0, 0, 0, 0.0))


class _Transitions(pomdp_py.TransitionModel):
    def __init__(self, simulation: Simulation, actions: list[Action], starts: list[State]) -> None:
        self.simulation, self.actions, self.starts = simulation, actions, starts
        self.successors = lru_cache(maxsize=4096)(self._successors)

    def _successors(self, state: State, action: Action) -> dict[State, float]:
        return {_END: 1.0} if state.key[1] == ENDED else self.simulation.successors(state, action.index)

    def probability(self, next_state: State, state: State, action: Action) -> float:
        return self.successors(state, action).get(next_state, 0.0)

    def sample(self, state: State, action: Action) -> State:
        return _END if state.key[1] == ENDED else self.simulation.step(state, action.index)

    def get_all_states(self) -> list[State]:
        states = list(dict.fromkeys(self.starts))
        seen = set(states)
        for state in states:
            for action in self.actions:
                fresh = [following for following in self.successors(state, action) if following not in seen]
                seen.update(fresh)
                states.extend(fresh)
            if len(states) > MAX_LISTED_STATES:
                raise TooLargeError(
                    f"more than {MAX_LISTED_STATES:,} states can be reached; use a sampling planner."
                )
        return states


class _Observations(pomdp_py.ObservationModel):
    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation

    def probability(self, observation: Observation, next_state: State, action: Action) -> float:
        return self.simulation.chance_of_reading(next_state, observation)

    def sample(self, next_state: State, action: Action) -> Observation:
        return self.simulation.read(next_state)

    def get_all_observations(self) -> list[Observation]:
        return [seen for seen in self.simulation.observations if seen.cue < self.simulation.cues]


class _Rewards(pomdp_py.RewardModel):
    def sample(self, state: State, action: Action, next_state: State) -> float:
        return float(next_state.key[5])


class _Agent(pomdp_py.Agent):
    def valid_actions(self, state: State | None = None, history: Any = None) -> set[Action]:
        """A set, which is all that `pomdp_py.PORollout` accepts."""
        return set(self.all_actions)


def pomdp_agent(belief: AnyBelief, *, particles: int = 1000, seed: int = 0) -> pomdp_py.Agent:
    """A plain `pomdp_py.Agent` with explicit models, for any pomdp-py planner.

    The planner's action has an `index` and a `name`. After acting, update our belief and make a new agent.
    The agent's `policy_model` is a rollout policy: a problem's own, or in a process the best action for
    the simulated hidden state.
    """
    description = description_of(belief)
    count, simulation = check_count("the number of particles", particles), simulation_of(description)
    states = states_of(sample_states(belief, count, np.random.default_rng(seed)))
    actions = [Action(index, name) for index, name in enumerate(description.actions)]
    return _Agent(
        pomdp_py.Particles(states),
        HintedPolicy(actions, hints_of(description)),
        _Transitions(simulation, actions, states),
        _Observations(simulation),
        _Rewards(),
    )

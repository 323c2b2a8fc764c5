"""pomdp-py's own POMCP, run on our belief with the same leaf values as the compiled one.

pomdp-py's traps, and what is done about each:

- It has no terminal states. Our models report the last step as lasting past the greatest depth, which ends
  the simulation there.
- Its belief update starves on rare observations, and prints. It is never called: each search starts from
  fresh particles of our posterior.
- It keeps a stale tree on the agent. Each search gets a new agent.
- It draws from the global `random`. That is seeded for a search, under a lock, and put back.
"""

import gc
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pomdp_py

from bayestom.core.machine import check_stop
from bayestom.planning.mechanics.arrays import CUES
from bayestom.planning.mechanics.beliefs import AnyBelief
from bayestom.planning.pomcp.guide import Guide, appraise_child
from bayestom.planning.pomcp.rollouts import Hints
from bayestom.planning.pomcp.settings import TreeSearch
from bayestom.planning.pomcp.simulation import (
    Action,
    HintedPolicy,
    Observation,
    RolloutPolicy,
    Simulation,
    State,
    simulation_of,
    states_of,
)
from bayestom.planning.problem import Plan
from bayestom.planning.process import ENDED

_WORK_PER_SIMULATION = 10_000  # what each simulation adds to the budget for appraisals: about its own cost
_lock = threading.Lock()

_Step = tuple[State, Observation, float, int]  # with the reward, and how many steps it lasts
_Prior = list[tuple[Action, int, float]]  # actions, each with the visits and the value to start from


class _Action(Action):
    """A search has one object for each action, and identity is far quicker to hash."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


class _Particles(pomdp_py.Particles):
    def random(self) -> State:
        """pomdp-py draws one for each simulation, which is the moment to hear of an interrupt."""
        check_stop()
        return super().random()


class _Sampled(pomdp_py.BlackboxModel):
    """Steps that pay their sampled rewards."""

    def __init__(self, simulation: Simulation, depth: int) -> None:
        self.simulation, self.forever = simulation, depth + 1

    def sample(self, state: State, action: Action) -> _Step:
        state = self.simulation.step(state, action.index)
        return state, self.simulation.read(state), state.key[5], self.forever if state.key[1] == ENDED else 1


class _Doubts(pomdp_py.ActionPrior):
    def __init__(self, actions: list[Action], hints: Hints) -> None:
        self.actions, self.doubted, self.value = actions, hints.doubted.data, hints.doubted_value

    def get_preferred_actions(self, state: State, history: Any) -> _Prior:
        doubted, place = self.doubted, state.key[0]
        return [
            (action, 1, self.value) for action in self.actions if history and doubted[place, action.index]
        ]


class _Appraised(pomdp_py.BlackboxModel):
    """Steps that pay their advantages. A simulation ends where nothing has been appraised.

    Attributes:
        node, depth: The guide's node that the running simulation has reached, and how deep that is.
    """

    def __init__(self, simulation: Simulation, guide: Guide, depth: int) -> None:
        self.simulation, self.guide, self.max_depth = simulation, guide, depth
        self.children: dict[tuple[int, int, Observation], int] = {}
        self.node = self.depth = self.simulations = 0
        self.may_appraise = True

    @property
    def advantages(self) -> list[float]:
        return list(self.guide.advantage[self.node].tolist())

    def _child(self, action: int, seen: Observation) -> int | None:
        """A simulation appraises at most one node, and only if those before it have paid for that."""
        guide, branch, fresh = self.guide, (self.node, action, seen), len(self.children) + 1
        if branch in self.children:
            return self.children[branch]
        affordable = self.may_appraise and guide.work[0] <= _WORK_PER_SIMULATION * self.simulations
        if affordable and fresh < len(guide.value):
            self.may_appraise = False
            if appraise_child(guide, self.node, action, CUES * seen.reading + seen.cue, fresh):
                self.children[branch] = fresh
        return self.children.get(branch)

    def sample(self, state: State, action: Action) -> _Step:
        advantage = float(self.guide.advantage[self.node, action.index])
        state = self.simulation.step(state, action.index)
        seen = self.simulation.read(state)
        self.depth = self.depth + 1 if self.node else 1
        goes_on = state.key[1] != ENDED and self.depth < self.max_depth
        child = self._child(action.index, seen) if goes_on else None
        if child is None:
            self.node, self.simulations, self.may_appraise = 0, self.simulations + 1, True
            return state, seen, advantage, self.max_depth + 1
        self.node = child
        return state, seen, advantage, 1


class _Advantages(pomdp_py.ActionPrior):
    def __init__(self, actions: list[Action], model: _Appraised) -> None:
        self.actions, self.model = actions, model

    def get_preferred_actions(self, state: State, history: Any) -> _Prior:
        return [(action, 1, value) for action, value in zip(self.actions, self.model.advantages, strict=True)]


class _GuidedPolicy(RolloutPolicy):
    def __init__(self, actions: list[Action], model: _Appraised) -> None:
        super().__init__(actions)
        self.model = model

    def rollout(self, state: State, history: Any = None) -> Action:
        advantages = self.model.advantages
        return self.actions[advantages.index(max(advantages))]


@contextmanager
def _searching(seed: int) -> Iterator[None]:
    """Seed `random`, and pause the cycle collector, which would only rescan the growing tree."""
    with _lock:
        before, collecting = random.getstate(), gc.isenabled()
        random.seed(seed)
        gc.disable()
        try:
            yield
        finally:
            random.setstate(before)
            if collecting:
                gc.enable()


class POMCP(TreeSearch):
    """The real `pomdp_py.POMCP`, fed by our exact or particle posterior."""

    def plan(self, belief: AnyBelief, *, seed: int = 0) -> Plan:
        root = self._root(belief, seed)
        description = root.description
        actions: list[Action] = [_Action(index, name) for index, name in enumerate(description.actions)]
        policy: RolloutPolicy
        if isinstance(root.leaves, Guide):
            model = _Appraised(simulation_of(description), root.leaves, root.depth)
            policy, prior = _GuidedPolicy(actions, model), _Advantages(actions, model)
        else:
            model = _Sampled(simulation_of(description), root.depth)
            policy, prior = HintedPolicy(actions, root.leaves), _Doubts(actions, root.leaves)
        agent = pomdp_py.Agent(_Particles(states_of(root.states)), policy, blackbox_model=model)
        planner = pomdp_py.POMCP(
            max_depth=root.depth,
            planning_time=-1,
            num_sims=self.simulations,
            discount_factor=description.discount,
            exploration_const=self._exploration(root),
            rollout_policy=policy,
            action_prior=prior,
        )
        with _searching(int(seed)):
            planner.plan(agent)
        branches = [agent.tree[action] for action in actions]
        return root.plan(np.array([branch.value if branch.num_visits else np.nan for branch in branches]))

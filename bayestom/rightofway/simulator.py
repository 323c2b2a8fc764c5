"""The simulator: pure functions on arrays of any shape, in NumPy or, under `jit`, `vmap` and `scan`, in JAX.

    simulator = Simulator("published")
    state = simulator.reset(jnp.arange(20))                  # JAX in, JAX out
    numbers = simulator.observe(state, jax.random.normal(key, (20, 10)))
    state, step = simulator.step(state, actions, jax.random.uniform(key, (20, 2)))

Randomness comes in as arguments, so two agents can meet the same draws.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.core.stats import Estimate
from bayestom.inference.model import Model
from bayestom.inference.tables import Tables
from bayestom.rightofway.metrics import Tally
from bayestom.rightofway.partners.loading import load_model
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.clock import Clock, Stakes, advance, describe_move
from bayestom.rightofway.rules.lane import Array, Context
from bayestom.rightofway.rules.names import ACTIONS, OUTCOMES, STYLES, TAGS, Outcome
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.rightofway.suites.suite import Suite
from bayestom.task.episodes import Episodes
from bayestom.task.simulators import base
from bayestom.task.simulators.base import Step


class State(NamedTuple):
    """Everything about an episode, hidden parts included. Positions are in twentieths.

    Attributes:
        static, changing: The partner's hidden state, as indices into `Simulator.tables`.
        reading: The partner's last action as we read it.
        y_seen: Where the partner would be if every reading were right.
    """

    scenario: Array
    static: Array
    changing: Array
    x: Array
    y: Array
    clock: Clock
    reading: Array
    y_seen: Array
    outcome: Array


def suite_tables(suite: Suite) -> Tables:
    """The suite's own partner, at the suite's parameter values."""
    return _tabulated(load_model(None, suite), suite.parameters)


@lru_cache(maxsize=8)
def _tabulated(model: Model, parameters: tuple[tuple[str, Any], ...]) -> Tables:
    """An edited partner file loads as another model, and so gets tables of its own."""
    return model.tabulate(dict(parameters))


class Simulator(base.Simulator):
    """One suite's episodes.

    Attributes:
        tables: The partner's model.
        num_inputs: The observation's length: 10, or 11 with timeout pressure.
        style, contexts, stakes: For each scenario, its style's index, its `Context.code` and its `Stakes`.
    """

    actions, replies, hypotheses, outcomes = ACTIONS, ACTIONS, STYLES, OUTCOMES
    exploring = np.array([0.2, 0.1, 0.3, 0.25, 0.15])
    score_name = "ControlScore"

    def __init__(self, suite: SuiteLike, tables: Tables | None = None) -> None:
        self.suite = suite = load_suite(suite)
        self.rules, self.tables = suite.rules, tables or suite_tables(suite)
        self.horizon, self.scenarios = self.rules.horizon, len(suite.scenarios)
        self.num_inputs = self.num_noises = 10 + (self.rules.pressure_step is not None)
        self.style = np.array([suite.styles.index(scenario.style) for scenario in suite.scenarios])
        self.contexts = suite.contexts
        self.stakes = Stakes(
            np.array([scenario.preferred_mask for scenario in suite.scenarios]),
            np.array(
                [
                    suite.ambiguous_weight * (scenario.family in suite.ambiguous)
                    for scenario in suite.scenarios
                ]
            ),
            np.array([scenario.evidence_step for scenario in suite.scenarios]),
        )
        situations, _, kinds, states, _ = self.tables.kernel.shape
        moves = self.tables.kernel.transpose(0, 2, 3, 1, 4).reshape(situations, kinds, states, -1)
        firsts = self.tables.initial.reshape(np.prod(suite.shape), -1)[suite.cells]
        self._moves, self._firsts = base.cumulative(moves), base.cumulative(firsts)
        self.random = bool(self.rules.misread) or any(
            ((p > 0) & (p < 1 - 1e-12)).any() for p in (self._moves, self._firsts)
        )

    @property
    def default_episodes(self) -> int:
        return self.suite.episodes or self.scenarios

    def reset(self, scenario: Array, uniform: Array = 0.5) -> State:
        """Start the scenarios with these indices. `uniform`, in [0, 1), draws the partner's first state."""
        xp = base.namespace(scenario, uniform)
        scenario = xp.asarray(scenario)
        cell = xp.asarray(self.suite.cells)[scenario] * self._firsts.shape[1]
        static, changing = xp.divmod(
            cell + base.draw(xp.asarray(self._firsts)[scenario], uniform), self._moves.shape[2]
        )
        zero, no = xp.zeros_like(static), xp.zeros(static.shape, dtype=bool)
        far = zero + lane.LENGTH
        return State(scenario, static, changing, zero, far, Clock(zero, zero, no, no, zero), zero, far, zero)

    def context(self, state: State) -> Context:
        return Context.of(base.namespace(state.x).asarray(self.contexts)[state.scenario])

    def observe(self, state: State, normal: Array = 0.0) -> Array:
        """The float32 observation, with standard normal draws `normal` as its noise."""
        clock = state.clock
        exact = lane.observation(
            self.rules, state.x, state.y_seen, state.reading, self.context(state), clock.released, clock.t
        )
        return (exact + lane.NOISE * normal).astype(exact.dtype)

    def step(self, state: State, action: Array, uniform: Array) -> tuple[State, Step]:
        """Take an action index. An episode that has ended stays as it is, and pays nothing.

        `uniform[..., 2]`, in [0, 1), draws the partner's step and whether we misread it.
        """
        xp, context, clock = base.namespace(state.x, action, uniform), self.context(state), state.clock
        seen = lane.place_situation(state.x, state.y, context.narrow)
        seen |= lane.clock_situation(self.rules, context, clock.t, clock.released) | {"action": action}
        kind = xp.asarray(self.tables.kind)[state.static]
        options = xp.asarray(self._moves)[self.tables.situation(seen), kind, state.changing]
        reply, changing = xp.divmod(base.draw(options, uniform[..., 0]), self._moves.shape[2])
        x, y, collided = lane.move(self.rules, state.x, state.y, action, reply, context.narrow)
        stakes = Stakes(*(xp.asarray(column)[state.scenario] for column in self.stakes))
        move = describe_move(state.x, state.y, x, y, collided)
        clock, outcome, reward, utility = advance(self.rules, context, clock, action, move, stakes)
        reading, y_seen = reply, y
        if self.rules.misread:
            share = uniform[..., 1] / self.rules.misread
            reading = xp.where(
                share < 1,
                (reply + 1 + (xp.minimum(share, 0.999) * 4).astype(reply.dtype)) % len(ACTIONS),
                reply,
            )
            y_seen = xp.where(collided, state.y_seen, lane.stride(state.y_seen, reading, -1))
        after = State(state.scenario, state.static, changing, x, y, clock, reading, y_seen, outcome)
        return base.unless_ended(state, after, Step(reply, reward, utility))

    def truth(self, state: State) -> Array:
        styles = [STYLES.index(s.style) if s.style in STYLES else -1 for s in self.suite.scenarios]
        return base.namespace(state.scenario).asarray(np.array(styles, np.int32))[state.scenario]

    def shown_to(self, policy: Any, numbers: np.ndarray) -> np.ndarray:
        """Ten numbers. A policy with `num_inputs = 11` also gets timeout pressure, or 0 if there is none."""
        wanted = getattr(policy, "num_inputs", 10)
        if wanted not in (10, 11):
            raise BayestomError("it must be a function policy(observation, state) of 10 or 11 inputs.")
        return np.append(numbers, np.float32(0))[:wanted]

    def info(self, state: State, step: Step) -> dict[str, Any]:
        ended = state.outcome[0] != Outcome.RUNNING
        return super().info(state, step) | ({"scenario": int(state.scenario[0])} if ended else {})

    def columns(self, after: State, action: np.ndarray) -> dict[str, Any]:
        named = base.labelled
        columns = {"action": named(action, ACTIONS), "partner_action": named(after.reading, ACTIONS)}
        columns |= {tag: named(on, TAGS[tag]) for tag, on in zip(TAGS, self.context(after), strict=True)}
        if self.rules.pressure_step is not None:
            columns["timeout_pressure"] = named(lane.pressured(self.rules, after.clock.t), ("low", "high"))
        columns |= {"released": after.clock.released, "position": after.x / lane.UNITS}
        if not self.rules.misread:
            columns["partner_position"] = after.y / lane.UNITS
        for name, labels in self.tables.hidden.items():
            columns[f"true_{name}"] = named(
                self.tables.hidden_index(name)[after.static, after.changing], labels
            )
        return columns

    def metrics(self, played: Episodes) -> dict[str, float]:
        """The nine metrics, ControlScore and MeanReturn. With other styles, F1 and ToMCoordScore are NaN."""
        return Tally.of(played).metrics(np.ones(len(played)))

    def estimates(self, played: Episodes) -> dict[str, Estimate]:
        return Tally.of(played).estimates()

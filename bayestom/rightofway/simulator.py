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

from bayestom.inference.tables import Tables
from bayestom.rightofway.partners.loading import load_model
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.clock import Clock, Stakes, advance, describe_move
from bayestom.rightofway.rules.lane import Array, Context
from bayestom.rightofway.rules.names import ACTIONS, Outcome
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.rightofway.suites.suite import Suite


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


class Step(NamedTuple):
    """What a step brought: `reply` is the partner's true action, and `utility` its share of ControlScore."""

    reply: Array
    reward: Array
    utility: Array


@lru_cache(maxsize=8)
def suite_tables(suite: Suite) -> Tables:
    """The suite's own partner, at the suite's parameter values."""
    return load_model(None, suite).tabulate(dict(suite.parameters))


def _cumulative(probs: np.ndarray) -> np.ndarray:
    totals = probs.cumsum(axis=-1)
    return totals / np.maximum(totals[..., -1:], 1e-300)


def _draw(cumulative: Array, uniform: Array) -> Array:
    return (cumulative[..., :-1] <= lane.namespace(cumulative).asarray(uniform)[..., None]).sum(axis=-1)


def map_state(function: Any, *states: Any) -> Any:
    """Apply a function to each array of one or more states."""
    if not isinstance(states[0], tuple):
        return function(*states)
    return type(states[0])(*(map_state(function, *fields) for fields in zip(*states, strict=True)))


class Simulator:
    """One suite's episodes.

    Attributes:
        tables: The partner's model.
        num_inputs: The observation's length: 10, or 11 with timeout pressure.
        random: Whether anything but the observation noise is left to chance.
        style, contexts, stakes: For each scenario, its style's index, its `Context.code` and its `Stakes`.
    """

    def __init__(self, suite: SuiteLike, tables: Tables | None = None) -> None:
        self.suite = suite = load_suite(suite)
        self.rules, self.tables = suite.rules, tables or suite_tables(suite)
        self.num_inputs = 10 + (self.rules.pressure_step is not None)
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
        self._moves, self._firsts = _cumulative(moves), _cumulative(firsts)
        self.random = bool(self.rules.misread) or any(
            ((p > 0) & (p < 1 - 1e-12)).any() for p in (self._moves, self._firsts)
        )

    def reset(self, scenario: Array, uniform: Array = 0.5) -> State:
        """Start the scenarios with these indices. `uniform`, in [0, 1), draws the partner's first state."""
        xp = lane.namespace(scenario, uniform)
        scenario = xp.asarray(scenario)
        cell = xp.asarray(self.suite.cells)[scenario] * self._firsts.shape[1]
        static, changing = xp.divmod(
            cell + _draw(xp.asarray(self._firsts)[scenario], uniform), self._moves.shape[2]
        )
        zero, no = xp.zeros_like(static), xp.zeros(static.shape, dtype=bool)
        far = zero + lane.LENGTH
        return State(scenario, static, changing, zero, far, Clock(zero, zero, no, no, zero), zero, far, zero)

    def context(self, state: State) -> Context:
        return Context.of(lane.namespace(state.x).asarray(self.contexts)[state.scenario])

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
        xp, context, clock = lane.namespace(state.x, action, uniform), self.context(state), state.clock
        seen = lane.place_situation(state.x, state.y, context.narrow)
        seen |= lane.clock_situation(self.rules, context, clock.t, clock.released) | {"action": action}
        kind = xp.asarray(self.tables.kind)[state.static]
        options = xp.asarray(self._moves)[self.tables.situation(seen), kind, state.changing]
        reply, changing = xp.divmod(_draw(options, uniform[..., 0]), self._moves.shape[2])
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
        running = state.outcome == Outcome.RUNNING.value
        kept = map_state(lambda new, old: xp.where(running, new, old).astype(old.dtype), after, state)
        return kept, Step(reply, reward * running, utility * running)

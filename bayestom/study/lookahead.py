"""A planner for any model: it tries every short sequence of actions on draws from a particle belief.

It plans afresh at each step, and takes the first action of the best sequence. It gives no credit to what an
action would teach it, and sees nothing beyond the sequences' length, so it is a good reply and not a
certified one.
"""

import itertools
import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.core.errors import ImpossibleObservationError, ModelError, check_count
from bayestom.inference.program import user_code
from bayestom.inference.scan.lanes import SAME_EPISODE, Column, Row
from bayestom.inference.scan.particles import Particles, ParticleScan
from bayestom.task.logs.replay import world_inputs
from bayestom.task.protocol import best_guess
from bayestom.task.simulators.of_model import ModelSimulator, State, model_inputs
from bayestom.task.task import Task
from bayestom.task.world import Arrays, shown

SEQUENCES, PARTICLES = 128, 256
MAX_SEQUENCES = 100_000
_DRAWS = 24  # of the partner, on which each sequence is tried


class _Knowledge(NamedTuple):
    """For each of the task's parameter draws, particles and the log evidence so far; and what is visible."""

    particles: Particles
    log_evidence: jax.Array
    world: Arrays
    t: jax.Array


class Lookahead:
    """A policy. `simulations` is the most sequences that it tries, and so sets how far it looks."""

    def __init__(self, task: Task, *, simulations: int | None, particles: int | None, seed: int) -> None:
        task.check_playable()
        model, simulator = task.model, task.simulator
        if not isinstance(simulator, ModelSimulator):
            raise ModelError(
                f"lookahead needs a task made of a Model and a World, and {task.name!r} is not one."
            )
        if unknown := sorted(set(model.inputs) - {"action", *world_inputs(model, task.world)}):
            raise ModelError(
                f"a planner must know the input {unknown[0]!r}: have the world's inputs() give it."
            )
        actions = range(len(task.actions))
        budget = check_count("simulations", simulations or SEQUENCES, least=len(actions), most=MAX_SEQUENCES)
        depth = min(simulator.horizon, int(math.log(budget + 0.5, max(len(actions), 2))))
        self.task, self.simulator, self.seed = task, simulator, seed
        self._sequences, self._particles = (
            np.array(list(itertools.product(actions, repeat=depth))),
            particles or PARTICLES,
        )
        self._begin = jax.jit(self._begin_one)
        self._advance = jax.jit(self._advance_one)
        self._plan = jax.jit(self._plan_one)
        self.about = {
            "prior": task.name,
            "objective": "reward",
            "method": f"every sequence of {depth} actions",
        }

    def _filter(self) -> ParticleScan:
        return ParticleScan(self.task.model, self._particles, 0.0, jax.random.key(self.seed))

    def _all_params(self) -> Arrays:
        return self.simulator.params_of(jnp.arange(self.simulator.scenarios))

    def _begin_one(self) -> _Knowledge:
        draws, row = self.simulator.scenarios, _row(jnp.zeros((), int), {}, {})
        particles = jax.vmap(lambda params: self._filter().begin(row, params), axis_size=draws)(
            self._all_params()
        )
        return _Knowledge(particles, jnp.zeros(draws), self.task.world.first_state(), row.index)

    def _advance_one(self, known: _Knowledge, action: jax.Array, observed: Arrays) -> _Knowledge:
        model, world = self.task.model, self.task.world
        row = _row(known.t, observed, model_inputs(model, world, known.world, action))
        advance = jax.vmap(lambda particles, params: self._filter().advance(particles, row, params))
        particles, log_predictive = advance(known.particles, self._all_params())
        any_hidden = jax.tree.map(lambda values: values[0, 0, 0], known.particles.states)
        move = world.move(
            known.world, action, shown(observed, model.observed), shown(any_hidden, model.hidden)
        )
        return _Knowledge(particles, known.log_evidence + log_predictive, move.state, known.t + 1)

    def _plan_one(self, known: _Knowledge, seed: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Each sequence's mean return, all on the same draws, and the belief about the scored variable."""
        simulator, (pick_key, step_key) = self.simulator, jax.random.split(jax.random.key(seed))
        log_weights = known.log_evidence[:, None, None] + known.particles.log_weights
        cells = jnp.unravel_index(
            jax.random.categorical(pick_key, log_weights.ravel(), shape=(_DRAWS,)), log_weights.shape
        )
        first = simulator.reset(cells[0], jnp.zeros(_DRAWS))._replace(
            hidden=jax.tree.map(lambda values: values[cells], known.particles.states),
            world=jax.tree.map(lambda value: jnp.broadcast_to(value, (_DRAWS, *value.shape)), known.world),
            t=jnp.full(_DRAWS, known.t),
        )
        uniform = jax.random.uniform(step_key, (self._sequences.shape[1], _DRAWS, 2))

        def step(state: State, chance: tuple[jax.Array, jax.Array]) -> tuple[State, jax.Array]:
            state, paid = simulator.step(state, jnp.full(_DRAWS, chance[0]), chance[1])
            return state, paid.utility.mean()

        returns = jax.vmap(lambda actions: jax.lax.scan(step, first, (actions, uniform))[1].sum())(
            self._sequences
        )
        if self.task.scored is None:
            return returns, jnp.zeros(0)
        labels = known.particles.states[self.task.scored].ravel().astype(int)
        return returns, jnp.bincount(
            labels, jax.nn.softmax(log_weights.ravel()), length=len(self.task.hypotheses)
        )

    def __call__(self, observation: np.ndarray, state: Any = None) -> dict[str, Any]:
        numbers = np.asarray(observation, np.float32)
        with user_code(self.task.world.step):
            known = (
                self._begin()
                if state is None
                else self._advance(*state, self.simulator.last_observed(numbers))
            )
            returns, belief = map(np.asarray, self._plan(known, self.seed * MAX_SEQUENCES + known.t))
        if not np.isfinite(known.log_evidence).any():
            raise ImpossibleObservationError(
                "the partner's move is impossible for every particle. Use more particles."
            )
        values = returns.reshape(len(self.task.actions), -1).max(axis=1)
        reply = {"action": int(values.argmax()), "state": (known, int(values.argmax())), "values": values}
        return reply | ({"belief": belief, "belief_class": best_guess(belief)} if len(belief) else {})


def _row(index: jax.Array, observed: Arrays, inputs: Arrays) -> Row:
    """A step with nothing missing, as the particle filter reads it."""
    seen, given = ({name: Column(value) for name, value in values.items()} for values in (observed, inputs))
    return Row(seen, given, index=index, episode=0, boundary=SAME_EPISODE, branches=1, goes_on=True)

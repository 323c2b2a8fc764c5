"""The simulator of any model in a world. It samples the model's own functions, and needs no tables."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.inference.model import Model
from bayestom.inference.program import user_code
from bayestom.inference.program.variables import Variables, discrete, flatten
from bayestom.task.simulators.base import (
    NOT_YET,
    RUNNING,
    Array,
    Simulator,
    Step,
    labelled,
    namespace,
    one_hot,
    unless_ended,
)
from bayestom.task.simulators.timing import Timing
from bayestom.task.world import Arrays, World, shown


class State(NamedTuple):
    """Everything about an episode. `observed`, `inputs` and `action` are those of the last step."""

    scenario: Array
    hidden: Arrays
    world: Arrays
    observed: Arrays
    inputs: Arrays
    action: Array
    t: Array
    outcome: Array


def joint_labels(variables: Variables) -> tuple[Any, ...]:
    """The labels of the discrete variables taken together, the last one fastest."""
    domains = list(discrete(variables).values())
    return domains[0] if len(domains) == 1 else tuple(itertools.product(*domains))


def model_inputs(model: Model, world: World, state: Arrays, action: Array) -> Arrays:
    """The model's inputs that our action and the world settle."""
    given = {"action": action} if model.all_inputs.get("action", float) is not float else {}
    given |= world.given_inputs(state, action)
    return _typed(given, model.all_inputs)


def _typed(values: Arrays, variables: Variables) -> Arrays:
    kinds = {name: float if labels is float else int for name, labels in variables.items() if name in values}
    return {name: jnp.asarray(values[name]).astype(kind) for name, kind in kinds.items()}


def _blank(variables: Variables) -> Arrays:
    return _typed({name: 0 if labels is float else NOT_YET for name, labels in variables.items()}, variables)


def _key(uniform: Array) -> jax.Array:
    return jax.random.key((uniform * 2.0**31).astype(jnp.uint32))


def _any_value(key: jax.Array, labels: Any) -> jax.Array:
    return jax.random.normal(key) if labels is float else jax.random.randint(key, (), 0, len(labels))


class _Rules(NamedTuple):
    """What a step is compiled for. Parameter values are arguments, so other values need no compilation."""

    model: Model
    world: World
    timing: Timing


def _chosen(draws: Arrays, scenario: Array) -> Arrays:
    return {name: jnp.asarray(values, float)[scenario] for name, values in draws.items()}


def _reset_one(rules: _Rules, draws: Arrays, scenario: Array, uniform: Array, kept: Arrays | None) -> State:
    model, zero = rules.model, jnp.zeros((), int)
    hidden = model.sample_start(_key(uniform), _chosen(draws, scenario), kept)
    observed, inputs = _blank(model.observed), _blank(model.all_inputs)
    return State(
        scenario, hidden, rules.world.first_state(), observed, inputs, zero + NOT_YET, zero, zero + RUNNING
    )


def _step_one(
    rules: _Rules, draws: Arrays, state: State, action: Array, uniform: Array
) -> tuple[State, Step]:
    model, world, timing = rules
    key, *input_keys = jax.random.split(_key(uniform[0]), 1 + len(model.all_inputs))
    inputs = model_inputs(model, world, state.world, action)
    for input_key, (name, labels) in zip(input_keys, model.all_inputs.items(), strict=True):
        if name not in inputs:
            inputs[name] = _any_value(input_key, labels)
    hidden, observed = model.sample_step(key, state.hidden, inputs, _chosen(draws, state.scenario))
    observed = _typed(observed, model.observed)
    move = world.move(state.world, action, shown(observed, model.observed), shown(state.hidden, model.hidden))
    outcome = timing.outcome(state.t + 1, move.done, uniform[1])
    after = State(state.scenario, hidden, move.state, observed, inputs, action, state.t + 1, outcome)
    reply = jnp.asarray(flatten(discrete(model.observed), observed))
    return unless_ended(state, after, Step(reply, move.reward, timing.discount**state.t * move.reward))


def _for_each(one_episode: Callable[..., Any], rules: _Rules, draws: Arrays, *arguments: Any) -> Any:
    return jax.vmap(partial(one_episode, rules, draws))(*arguments)


_compiled = jax.jit(_for_each, static_argnums=(0, 1))


class ModelSimulator(Simulator):
    """An observation is the partner's last step, our last action, the world's state and the time.

    A discrete value is shown one-hot, and all zeros before the first step. An input that the world does not
    give is drawn afresh at each step: a discrete one uniformly, and a continuous one from a standard normal.

    Args:
        draws: The parameter values of each scenario.
    """

    def __init__(
        self,
        model: Model,
        world: World,
        actions: tuple[Any, ...],
        timing: Timing,
        scored: str | None,
        draws: Sequence[Mapping[str, np.ndarray]],
    ) -> None:
        self.model, self.world, self.timing, self.scored = model, world, timing, scored
        self.actions, self.replies = actions, joint_labels(model.observed)
        self.hypotheses = () if scored is None else model.hidden[scored]
        self.horizon, self.discount, self.scenarios = timing.steps, timing.discount, len(draws)
        self._draws = {name: np.stack([draw[name] for draw in draws]) for name in draws[0]}
        seen = sum(1 if labels is float else len(labels) for labels in model.observed.values())
        self.num_inputs = seen + len(actions) + sum(np.size(value) for value in world.start.values()) + 1

    def params_of(self, scenario: Array) -> Arrays:
        return _chosen(self._draws, scenario)

    def _run(self, one_episode: Callable[..., Any], *arguments: Any) -> Any:
        """NumPy arrays run compiled, in float64. JAX's are left to the caller's trace."""
        rules = _Rules(self.model, self.world, self.timing)
        if namespace(*jax.tree.leaves(arguments)) is not np:
            return _for_each(one_episode, rules, self._draws, *arguments)
        with user_code(self.world.step):
            return jax.tree.map(np.asarray, _compiled(one_episode, rules, self._draws, *arguments))

    def reset(self, scenario: Array, uniform: Array, earlier: State | None = None) -> State:
        """Given the states in which these subjects' `earlier` episodes ended, what lasts is kept."""
        kept = None if earlier is None else {name: earlier.hidden[name] for name in self.model.per_subject}
        return self._run(_reset_one, scenario, uniform, kept or None)

    def step(self, state: State, action: Array, uniform: Array) -> tuple[State, Step]:
        return self._run(_step_one, state, action, uniform)

    def observe(self, state: State, normal: Array = 0.0) -> Array:
        xp, batch = namespace(state.t), state.t.shape
        parts = [
            state.observed[name][..., None] if labels is float else one_hot(state.observed[name], len(labels))
            for name, labels in self.model.observed.items()
        ]
        parts.append(one_hot(state.action, len(self.actions)))
        parts += [state.world[name].reshape(*batch, -1) for name in self.world.start]
        parts.append(self.timing.elapsed(state.t)[..., None])
        return xp.concatenate([part.astype(xp.float32) for part in parts], axis=-1)

    def last_observed(self, numbers: np.ndarray) -> Arrays:
        """The partner's last step, read back from an observation."""
        values, used = {}, 0
        for name, labels in self.model.observed.items():
            size = 1 if labels is float else len(labels)
            values[name] = (
                float(numbers[used]) if labels is float else int(numbers[used : used + size].argmax())
            )
            used += size
        return values

    def truth(self, state: State) -> Array:
        return 0 * state.t - 1 if self.scored is None else 1 * state.hidden[self.scored]

    def columns(self, after: State, action: np.ndarray) -> dict[str, Any]:
        model = self.model
        columns = {"action": labelled(action, self.actions)} if self.actions else {}
        for prefix, variables, values in (
            ("", model.all_inputs, after.inputs),
            ("", model.observed, after.observed),
            ("true_", model.hidden, after.hidden),
        ):
            for name, labels in variables.items():
                columns[prefix + name] = values[name] if labels is float else labelled(values[name], labels)
        for name in model.carry:
            carried = after.hidden[name].reshape(len(action), math.prod(after.hidden[name].shape[1:]))
            columns |= {f"true_{name}_{at}": column for at, column in enumerate(carried.T)}
        return columns

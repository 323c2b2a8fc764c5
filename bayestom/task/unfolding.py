"""A finite model in a world, unfolded into the sparse process that planners read.

The visible state is the world's state and the step count. Where the partner's changing state follows from
what both sides did, as a memory of past moves does, it is visible too, and only the static state stays
hidden.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.sparse import csr_array

from bayestom.core.errors import ModelError, TooLargeError
from bayestom.inference.model import Model
from bayestom.inference.program import user_code
from bayestom.inference.program.variables import Domains, count, unflatten
from bayestom.inference.tables import Tables
from bayestom.planning.process import ENDED, Process
from bayestom.task.simulators.of_model import joint_labels, model_inputs
from bayestom.task.simulators.timing import Timing
from bayestom.task.world import Arrays, World, shown

MAX_WORLD_STATES, MAX_VISIBLE_STATES = 100_000, 2_000_000
_BATCH = 64  # world states expanded in one compiled call


class Unfolded(NamedTuple):
    """A process, and for each variable that stays hidden, its index in each of the hidden states."""

    process: Process
    hidden: dict[str, np.ndarray]


class _Expansion(NamedTuple):
    """One world state's `situation[action]`, and its next state and payoff by `[action, observation]`."""

    situation: np.ndarray
    following: np.ndarray
    payoff: np.ndarray


def _every_value(variables: Domains) -> Arrays:
    return unflatten(variables, np.arange(count(variables)))


class _WorldGraph:
    """The world's states, numbered as they are reached, and the distinct rows of rewards."""

    def __init__(self, model: Model, tables: Tables, world: World, num_actions: int) -> None:
        self.model, self.tables, self.world, self.num_actions = model, tables, world, num_actions
        self.states: list[Arrays] = []
        self.rewards: dict[bytes, int] = {}
        self._numbers: dict[bytes, int] = {}
        self._expansions: dict[int, _Expansion] = {}
        self._compiled = jax.jit(jax.vmap(self._every_action))
        with jax.enable_x64(True):
            self._number(jax.tree.map(np.asarray, world.first_state()))

    def _number(self, state: Arrays) -> int:
        key = b"".join(state[name].tobytes() for name in self.world.start)
        if key not in self._numbers:
            if len(self.states) == MAX_WORLD_STATES:
                raise TooLargeError(
                    f"a planner takes at most {MAX_WORLD_STATES:,} world states, and this has more."
                )
            self._numbers[key] = len(self.states)
            self.states.append(state)
        return self._numbers[key]

    def _every_action(self, state: Arrays, _row: Any) -> Any:
        model, tables = self.model, self.tables

        def one_observation(action: Any, observed: Arrays, _at: Any) -> Any:
            def move(hidden: Arrays, _at: Any) -> Any:
                return self.world.move(
                    state, action, shown(observed, model.observed), shown(hidden, model.hidden)
                )

            following, reward, done = jax.vmap(move)(
                _every_value(tables.hidden), jnp.arange(tables.initial.size)
            )
            leaks = jnp.array([(leaf != leaf[0]).any() for leaf in jax.tree.leaves((following, done))]).any()
            return jax.tree.map(lambda leaf: leaf[0], following), reward, done[0], leaks

        def one_action(action: Any) -> Any:
            inputs = model_inputs(model, self.world, state, action)
            if absent := [name for name in tables.inputs if name not in inputs]:
                raise ModelError(
                    f"a planner must know the input {absent[0]!r}: have the world's inputs() give it."
                )
            valid = jnp.array(
                [(inputs[n] >= 0) & (inputs[n] < len(v)) for n, v in tables.inputs.items()]
            ).all()
            observations = _every_value(model.observed), jnp.arange(len(tables.observations))
            moves = jax.vmap(one_observation, (None, 0, 0))(action, *observations)
            return jnp.asarray(tables.situation(inputs)), valid, *moves

        return jax.vmap(one_action)(jnp.arange(self.num_actions))

    def _expand(self, numbers: np.ndarray) -> None:
        padded = [self.states[number] for number in np.resize(numbers, _BATCH)]
        with user_code(self.world.step):
            batch = self._compiled(jax.tree.map(lambda *leaves: np.stack(leaves), *padded), np.arange(_BATCH))
            situation, valid, following, rewards, done, leaks = jax.tree.map(np.asarray, batch)
        if not valid.all():
            raise ModelError(
                "the world's inputs() gives an index outside an input's labels. Indices count from 0."
            )
        if leaks.any():
            raise ModelError(
                "the world's next state or its end depends on the hidden state, which we cannot see. "
                "Have the model show it in an observed variable, and read that."
            )
        for row, number in enumerate(numbers.tolist()):
            successors, payoff = np.full((2, *done.shape[1:]), ENDED)
            for move in np.ndindex(payoff.shape):
                payoff[move] = self.rewards.setdefault(rewards[row][move].tobytes(), len(self.rewards))
                if not done[row][move]:
                    successors[move] = self._number(
                        {name: leaf[row][move] for name, leaf in following.items()}
                    )
            self._expansions[number] = _Expansion(situation[row], successors, payoff)

    def expansions(self, numbers: np.ndarray) -> _Expansion:
        """The expansions of some states, stacked."""
        distinct, position = np.unique(numbers, return_inverse=True)
        new = np.array([number for number in distinct.tolist() if number not in self._expansions], int)
        for first in range(0, len(new), _BATCH):
            self._expand(new[first : first + _BATCH])
        parts = zip(*(self._expansions[number] for number in distinct.tolist()), strict=True)
        return _Expansion(*(np.stack(part)[position] for part in parts))


def _memory_is_visible(tables: Tables) -> bool:
    """Whether the changing state starts at one value, and follows from the inputs and observations."""
    choices = (tables.kernel > 0).any(axis=2).sum(axis=-1)
    return bool((tables.initial > 0).any(axis=0).sum() == 1 and choices.max() == 1)


def _visible_states(
    graph: _WorldGraph, next_memory: np.ndarray, first_memory: int, horizon: int | None
) -> Any:
    """Every reachable (step, world state, memory), in the order reached, as the process's index arrays.

    `next_memory[situation, memory, observation]` is `ENDED` where the observation is impossible.
    """
    memories = next_memory.shape[1]
    numbers, frontier, layers, t = {(0, first_memory): 0}, np.array([first_memory]), [], 0
    while len(frontier):
        world_state, memory = np.divmod(frontier, memories)
        situation, following, payoff = graph.expansions(world_state)
        remembered = next_memory[situation, memory[:, None]]
        t += horizon is not None
        goes_on = (following != ENDED) & (remembered != ENDED) & (t != horizon)
        keys, position = np.unique((following * memories + remembered)[goes_on], return_inverse=True)
        known = len(numbers)
        reached = np.array([numbers.setdefault((t, key), len(numbers)) for key in keys.tolist()], int)
        if len(numbers) > MAX_VISIBLE_STATES:
            raise TooLargeError(
                f"a planner takes at most {MAX_VISIBLE_STATES:,} visible states. Shorten the horizon."
            )
        next_visible = np.full(following.shape, ENDED)
        next_visible[goes_on] = reached[position]
        layers.append(
            (situation * memories + memory[:, None], next_visible, payoff * memories + memory[:, None, None])
        )
        frontier = keys[reached >= known]
    return (np.concatenate(arrays) for arrays in zip(*layers, strict=True))


def _dynamics(kernels: np.ndarray) -> csr_array:
    """From `[situation, observation, static, now, next]`."""
    situations, observations, statics, states, _ = kernels.shape
    situation, observation, static, now, following = cells = np.nonzero(kernels)
    rows = (situation * statics + static) * states + now
    columns = (observation * statics + static) * states + following
    shape = situations * statics * states, observations * statics * states
    return csr_array((kernels[cells], (rows, columns)), shape)


def unfold(
    model: Model, tables: Tables, world: World, actions: tuple[Any, ...], timing: Timing, scored: Any
) -> Unfolded:
    """The process of a task. The variable `scored` stays hidden in any case, so that a belief is about it."""
    graph = _WorldGraph(model, tables, world, len(actions))
    if scored not in tables.changing and _memory_is_visible(tables):
        variables, start = tables.static, tables.initial.sum(axis=1)
        reach = tables.kernel.sum(axis=2).swapaxes(1, 2) > 0
        next_memory = np.where(reach.any(axis=-1), reach.argmax(axis=-1), ENDED)
        first_memory = int(tables.initial.sum(axis=0).argmax())
        kernels = tables.kernel.sum(axis=-1).transpose(0, 3, 1, 2)[..., None, None]
    else:
        variables, start = tables.hidden, tables.initial.ravel()
        next_memory, first_memory = np.where(tables.kernel.any(axis=(2, 3, 4)), 0, ENDED)[:, None], 0
        kernels = tables.kernel[:, None]
    situation, next_visible, payoff = _visible_states(graph, next_memory, first_memory, timing.horizon)

    memories = next_memory.shape[1]
    used, situation = np.unique(situation, return_inverse=True)
    by_memory = np.stack([np.frombuffer(row) for row in graph.rewards]).reshape(-1, len(start), memories)
    rewards, payoff_of = np.unique(
        by_memory.swapaxes(1, 2).reshape(-1, len(start)), axis=0, return_inverse=True
    )
    process = Process(
        actions=actions,
        observations=tables.observations,
        hidden=joint_labels(variables),
        situation=situation.reshape(-1, len(actions)),
        dynamics=_dynamics(kernels[np.divmod(used, memories)][:, :, tables.kind]),
        next_visible=next_visible,
        payoff=payoff_of.ravel()[payoff],
        rewards=rewards,
        start=start,
        discount=timing.patience,
    )
    return Unfolded(process, _every_value(variables))

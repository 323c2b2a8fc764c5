"""The recurrent network, for one step: `remember` folds in an observation, and `read` answers."""

from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from bayestom.learning.variants import Variant
from bayestom.rightofway.paper.shaping import action_priors
from bayestom.task.simulators.base import Simulator

NO_ACTION = -1  # our last action, at an episode's start


class Sizes(NamedTuple):
    """What a network must know of its task: the observation's length, and the labels of its three heads."""

    inputs: int
    actions: tuple[str, ...]
    hypotheses: int
    replies: int

    @classmethod
    def of(cls, simulator: Simulator) -> "Sizes":
        actions = tuple(map(str, simulator.actions))
        return cls(simulator.num_inputs, actions, max(len(simulator.hypotheses), 1), len(simulator.replies))


class Reading(NamedTuple):
    """Log-probabilities of our action, each hypothesis and the partner's next move; and the value to come.

    A network without a head gives a uniform distribution, or a value of 0.
    """

    log_action: Array
    log_style: Array
    log_reply: Array
    value: Array


class Network(eqx.Module):
    """A GRU cell with the linear heads that its variant calls for. `style` is the head of the belief."""

    variant: Variant = eqx.field(static=True)
    sizes: Sizes = eqx.field(static=True)
    before: eqx.nn.Linear | None
    cell: eqx.nn.GRUCell
    after: eqx.nn.Linear | None
    policy: eqx.nn.Linear
    style: eqx.nn.Linear | None
    reply: eqx.nn.Linear | None
    value: eqx.nn.Linear | None

    def __init__(self, variant: Variant, sizes: Sizes, key: Array) -> None:
        keys, units = iter(jax.random.split(key, 7)), variant.units

        def linear(inputs: int, outputs: int) -> eqx.nn.Linear:
            return eqx.nn.Linear(inputs, outputs, key=next(keys), dtype=jnp.float32)

        self.variant, self.sizes = variant, sizes
        num_inputs, actions = sizes.inputs, len(sizes.actions)
        encoded = max(units // 2, 1) if variant.deep else num_inputs
        self.cell = eqx.nn.GRUCell(encoded, units, key=next(keys), dtype=jnp.float32)
        self.policy = linear(units + variant.belief * sizes.hypotheses, actions)
        self.style = linear(units, sizes.hypotheses) if variant.belief else None
        self.reply = linear(units, sizes.replies) if variant.belief else None
        self.before = linear(num_inputs + actions, encoded) if variant.deep else None
        self.after = linear(units, units) if variant.deep else None
        self.value = linear(units, 1) if variant.method == "ppo" else None

    @property
    def num_inputs(self) -> int:
        return self.sizes.inputs

    def encode(self, observation: Array, last_action: Array) -> Array:
        """The cell's input."""
        if self.before is None:
            return observation
        ours = jax.nn.one_hot(last_action, len(self.sizes.actions), dtype=observation.dtype)
        return jnp.tanh(self.before(jnp.concatenate([4 * observation - 2, 2 * ours])))

    def remember(self, memory: Array, observation: Array, last_action: Array) -> Array:
        return self.cell(self.encode(observation, last_action), memory)

    def read(self, memory: Array, observation: Array) -> Reading:
        features = memory if self.after is None else memory + jax.nn.relu(self.after(memory))
        log_style, log_reply = (
            jax.nn.log_softmax(jnp.zeros(size, memory.dtype) if head is None else head(features))
            for head, size in ((self.style, self.sizes.hypotheses), (self.reply, self.sizes.replies))
        )
        belief = jnp.exp(log_style)
        logits = self.policy(jnp.concatenate([features, belief]) if self.variant.belief else features)
        if self.variant.context:
            logits = logits + action_priors(observation, belief)
        value = jnp.zeros(()) if self.value is None else self.value(features)[0]
        return Reading(jax.nn.log_softmax(logits), log_style, log_reply, value)

    def replay(self, observations: Array, actions: Array) -> Reading:
        """The readings at every step of played episodes. All arrays are `[step, episode, ...]`."""
        last_actions = jnp.concatenate([jnp.full_like(actions[:1], NO_ACTION), actions[:-1]])

        def step(memory: Array, encoded: Array) -> tuple[Array, Array]:
            memory = jax.vmap(self.cell)(encoded, memory)
            return memory, memory

        blank = jnp.zeros((actions.shape[1], self.variant.units), observations.dtype)
        _, memories = jax.lax.scan(step, blank, jax.vmap(jax.vmap(self.encode))(observations, last_actions))
        return jax.vmap(jax.vmap(self.read))(memories, observations)


def new_network(variant: Variant, sizes: Sizes, seed: int) -> Network:
    """Weights uniform within one over the root of a layer's width, as Equinox and PyTorch draw them.

    NumPy draws them: that needs no compilation, and does not depend on JAX's settings or version.
    """
    rng = np.random.default_rng([seed, 0])

    def fill(layer: Any) -> Any:
        bound = (layer.hidden_size if isinstance(layer, eqx.nn.GRUCell) else layer.in_features) ** -0.5
        return jax.tree.map(lambda leaf: rng.uniform(-bound, bound, leaf.shape).astype(np.float32), layer)

    shapes = jax.eval_shape(lambda: Network(variant, sizes, jax.random.key(0)))
    return jax.tree.map(fill, shapes, is_leaf=lambda node: isinstance(node, eqx.nn.GRUCell | eqx.nn.Linear))

"""A trained network as a function of the policy protocol."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.learning.network import NO_ACTION, Network, Sizes
from bayestom.task.protocol import best_guess
from bayestom.task.task import Task


@jax.jit
def _step(network: Network, memory: jax.Array, observation: jax.Array, last_action: jax.Array) -> Any:
    memory = network.remember(memory, observation, last_action)
    reading = network.read(memory, observation)
    return memory, jnp.exp(reading.log_action), jnp.exp(reading.log_style)


class LearnedPolicy:
    """Takes the most likely action. Its reply also has `action_probs`, and `belief` if it has such a head.

    Attributes:
        num_inputs: The observation's length. On the lane, 11 if it was trained on a suite that shows timeout
            pressure.
        about: The task that it was trained on (`prior`), its `objective` and its `method`.
    """

    thread_safe = True

    def __init__(self, network: Network, name: str, episodes: int, planned: int, *, on_lane: bool) -> None:
        self.network, self.num_inputs, variant = network, network.num_inputs, network.variant
        self.__name__, self.trained_actions, self._on_lane = variant.name, network.sizes.actions, on_lane
        unfinished = f", unfinished: it was to have {planned:,}" if episodes < planned else ""
        self.about = {
            "prior": name,
            "objective": "score" if on_lane and variant.method == "ppo" else "reward",
            "method": f"learned: {variant.name}, {episodes:,} episodes{unfinished}",
        }

    def watcher(self, task: Task) -> Callable[[np.ndarray, Any], tuple[np.ndarray, Any]]:
        """Its belief alone, whoever chooses the actions, as `compare` takes it."""
        sizes = self.network.sizes
        if not self.network.variant.belief:
            raise BayestomError(f"the variant {self.__name__} has no belief. Train best or belief.")
        if sizes[1:] != Sizes.of(task.simulator)[1:]:
            raise BayestomError(
                f"this policy was trained on {self.about['prior']}, which is not like {task.name}."
            )

        def watch(observation: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
            reply = self(observation, state)
            return reply["belief"], reply["state"][0]

        return watch

    def __call__(self, observation: np.ndarray, state: Any = None) -> dict[str, Any]:
        numbers = np.asarray(observation, np.float32).ravel()
        lengths, wanted = ((10, 11), "ten") if self._on_lane else ((self.num_inputs,), self.num_inputs)
        if len(numbers) not in lengths or not np.isfinite(numbers).all():
            raise BayestomError(f"an observation is {wanted} finite numbers, not {observation!r}.")
        numbers = np.append(numbers, np.float32(0))[: self.num_inputs]
        variant = self.network.variant
        memory, last_action = (np.zeros(variant.units, np.float32), NO_ACTION) if state is None else state
        memory, probs, belief = map(np.asarray, _step(self.network, memory, numbers, last_action))
        action = int(probs.argmax())
        reply = {"action": action, "state": (memory, action), "action_probs": probs}
        if variant.belief and len(belief) > 1:
            reply |= {"belief": belief, "belief_class": best_guess(belief)}
        return reply

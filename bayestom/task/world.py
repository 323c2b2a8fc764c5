"""The world of a task: what both sides can see, and what it pays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.core.errors import ModelError
from bayestom.inference.program.usercode import Signature
from bayestom.inference.program.variables import Variables, is_flag

Arrays = dict[str, Any]

_STEP = Signature("step", ("state", "action", "observed", "hidden"))
_INPUTS = Signature("inputs", ("state", "action"))


class Move(NamedTuple):
    """What a step of the world gives: its next state, our reward, and whether the episode is over."""

    state: Arrays
    reward: Any
    done: Any


@dataclass(frozen=True, eq=False)
class World:
    """Pure functions on JAX arrays, about one step. As in a model, a discrete value is its label's index.

    Attributes:
        step: `step(state, action, observed, hidden)` returns the next state as a dict, our reward, and
            whether the episode is over. `observed` is what the partner did in this step, and `hidden` its
            state before that. Only the reward may depend on `hidden`.
        start: The first visible state, as a dict of numbers or arrays. The functions read it as `state.name`.
        inputs: `inputs(state, action)` returns the model's inputs as a dict. An input named `action` is
            filled in.
    """

    step: Callable[..., tuple[Mapping[str, Any], Any, Any]]
    start: Mapping[str, Any] = field(default_factory=dict)
    inputs: Callable[..., Mapping[str, Any]] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.start, Mapping):
            raise ModelError(
                f"a world's start is its first state as a dict, not a {type(self.start).__name__}."
            )

    def first_state(self) -> Arrays:
        return {name: jnp.asarray(np.asarray(value)) for name, value in self.start.items()}

    def given_inputs(self, state: Arrays, action: Any) -> Arrays:
        given = {} if self.inputs is None else _INPUTS.call(self.inputs, SimpleNamespace(**state), action)
        if not isinstance(given, Mapping):
            raise ModelError("a world's inputs() returns a dict from each input's name to its value.")
        return {name: jnp.asarray(value) for name, value in given.items()}

    def move(self, state: Arrays, action: Any, observed: Arrays, hidden: Arrays) -> Move:
        """`step`, with its result checked and given the types of `state`."""
        before, seen, unseen = (SimpleNamespace(**values) for values in (state, observed, hidden))
        result = _STEP.call(self.step, before, action, seen, unseen)
        if not (isinstance(result, tuple) and len(result) == 3 and isinstance(result[0], Mapping)):
            raise ModelError(
                "a world's step() returns three things: the next state as a dict, the reward, and done."
            )
        following, reward, done = result
        if following.keys() != state.keys():
            raise ModelError(f"the world's next state must have the names of its start, {list(state)}.")
        if jnp.ndim(reward) or jnp.ndim(done):
            raise ModelError("the world's reward and done must each be one value.")
        kept = {name: _like(name, jnp.asarray(following[name]), old) for name, old in state.items()}
        return Move(kept, jnp.asarray(reward, float), jnp.asarray(done, bool))


def _like(name: str, new: jax.Array, old: jax.Array) -> jax.Array:
    if new.shape != old.shape or not np.can_cast(new.dtype, old.dtype, "same_kind"):
        raise ModelError(
            f"the world's {name!r} starts as {old.dtype}{list(old.shape)} "
            f"and becomes {new.dtype}{list(new.shape)}. "
            "Give its start the same type and shape, such as 0.0 for a number with a fraction."
        )
    return new.astype(old.dtype)


def pays_nothing(state: Any, _action: Any, _observed: Any, _hidden: Any) -> tuple[Arrays, float, bool]:
    return vars(state), 0.0, False


NO_WORLD = World(pays_nothing)


def shown(values: Arrays, variables: Variables) -> Arrays:
    """Values as a user's function gets them: a variable labelled `(False, True)` is a bool."""
    return {name: value == 1 if is_flag(variables.get(name)) else value for name, value in values.items()}

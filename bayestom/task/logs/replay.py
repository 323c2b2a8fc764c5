"""The inputs that a world gave, worked out from the moves in a log."""

from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.inference.data import MISSING
from bayestom.inference.model import Model
from bayestom.inference.program import user_code
from bayestom.task.logs.log import Log
from bayestom.task.simulators.of_model import model_inputs
from bayestom.task.world import Arrays, World, shown


def world_inputs(model: Model, world: World) -> list[str]:
    """The names of the inputs that the world gives."""
    with user_code(world.inputs or world.step):
        return list(jax.eval_shape(lambda: world.given_inputs(world.first_state(), jnp.zeros((), int))))


def _filled(values: np.ndarray, guess: int, labels: Any) -> np.ndarray:
    if labels is float:
        return np.where(np.isnan(values), guess, values)
    return np.where(values == MISSING, min(guess, len(labels) - 1), values)


def with_world_inputs(log: Log, model: Model, world: World, actions: tuple[Any, ...]) -> Log:
    """Add the inputs that the log has no column for. They must not depend on a missing move."""
    absent = [name for name in model.inputs if name not in log.inputs]
    if not absent:
        return log
    if actions and "action" not in log.inputs:
        raise BayestomError(
            f"{log.source} has no column action, and none for the input {absent[0]}. It needs one."
        )

    def step(state: Arrays, row: tuple[Any, Any, Arrays]) -> tuple[Arrays, Arrays]:
        first, action, observed = row
        state = jax.tree.map(lambda new, old: jnp.where(first, new, old), world.first_state(), state)
        hidden = dict.fromkeys(model.hidden, jnp.zeros((), int)) | dict(model.carry)
        move = world.move(state, action, shown(observed, model.observed), shown(hidden, model.hidden))
        inputs = model_inputs(model, world, state, action)
        return move.state, {name: inputs[name] for name in absent}

    scan = jax.jit(lambda rows: jax.lax.scan(step, world.first_state(), rows)[1])
    firsts = np.isin(np.arange(log.starts[-1]), log.starts)

    def replayed(guess: int) -> Arrays:
        action = _filled(log.inputs["action"], guess, actions) if actions else np.zeros(len(firsts), int)
        observed = {
            name: _filled(log.observed[name], guess, labels) for name, labels in model.observed.items()
        }
        with user_code(world.step):
            return jax.tree.map(np.asarray, scan((firsts, action, observed)))

    inputs, sizes = replayed(0), [len(labels) for labels in model.observed.values() if labels is not float]
    has_gaps = any(
        ((column == MISSING) | np.isnan(column)).any() for column in (log.observed | log.inputs).values()
    )
    for guess in range(1, max(2, len(actions), *sizes) if has_gaps else 1):
        for name, values in replayed(guess).items():
            for at in np.flatnonzero(values != inputs[name])[:1]:
                raise BayestomError(
                    f"{log.place(at)}: the input {name} depends on a move that is missing. "
                    "Give the log a column "
                    f"{name}, or have the model remember past moves in a hidden variable, "
                    "which sums the move out."
                )
    return replace(log, inputs=log.inputs | inputs)

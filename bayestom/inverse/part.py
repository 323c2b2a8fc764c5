"""A planning partner as a part of a NumPyro model, so that every verb of the library works on it."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd

from bayestom.core.errors import BayestomError, check_choice
from bayestom.inference.model import Model
from bayestom.inverse.partner import PlanningPartner, switch_matrix
from bayestom.inverse.replanning import action_values, replan
from bayestom.task.task import Task
from bayestom.task.world import World

_UNAVAILABLE = -1e30  # a log probability that gives 0, and keeps gradients finite


class PlanningPart:
    """A `PlanningPartner` with priors on its parameters, differentiable in all of them.

    `model()` and `task()` use it as it is. Your own model can call `parameters`, `next_goal` and `choice`.

    Args:
        partner: The partner. Its rationality is always a parameter, `rationality`.
        switching: Whether its goal may change, with the parameter `switch_rate`.
        lapsing: Whether it sometimes acts at random, with the parameter `lapse_rate`.
        costs: Features of its world whose cost is unknown. The feature `mud` adds the parameter `mud_cost`.
        priors: NumPyro distributions that replace the default priors.

    Attributes:
        hidden, inputs, observed: The variables, as `Model` takes them. We see `move` in each `state`, which
            is labelled by its text, and also which `outcome` it had if actions can have several.
    """

    def __init__(
        self,
        partner: PlanningPartner,
        *,
        switching: bool = False,
        lapsing: bool = False,
        costs: Sequence[str] = (),
        priors: Mapping[str, dist.Distribution] | None = None,
    ) -> None:
        if partner.soft and partner.objectives.discount == 1 and None in partner.depths:
            raise BayestomError(
                "a soft partner's values are infinite at a low rationality, unless it has a discount below 1 "
                "or a lookahead. Give it one of them."
            )
        self.partner, world = partner, partner.world
        self._costs, self._amounts = [f"{name}_cost" for name in costs], world.stacked_features(costs)
        self.priors = {"rationality": dist.LogNormal(0.5, 1.0)}
        self.priors |= {"switch_rate": dist.Beta(1.0, 9.0)} if switching else {}
        self.priors |= {"lapse_rate": dist.Beta(1.0, 9.0)} if lapsing else {}
        self.priors |= dict.fromkeys(self._costs, dist.LogNormal(0.0, 1.0))
        for name, prior in (priors or {}).items():
            check_choice("parameter", name, self.priors)
            self.priors[name] = prior
        outcomes = tuple(range(world.probs.shape[2]))
        self.hidden, self.inputs = {"goal": partner.goals}, {"state": tuple(map(str, world.states))}
        self.observed = {"move": world.actions} | ({"outcome": outcomes} if len(outcomes) > 1 else {})

    def parameters(self) -> None:
        """Sample the parameters from their priors."""
        for name, prior in self.priors.items():
            numpyro.sample(name, prior)

    def next_goal(self, goal: Any, params: Any) -> dist.Distribution:
        """The distribution of the goal that follows `goal`, at the rate `params.switch_rate`."""
        return dist.Categorical(jnp.asarray(switch_matrix(len(self.partner.goals), params.switch_rate))[goal])

    def choice(self, state: Any, goal: Any, params: Any) -> dist.Distribution:
        """The distribution of the partner's action, given the indices of its state and its goal."""
        partner, world = self.partner, self.partner.world
        costs = jnp.array([params[name] for name in self._costs], float)
        rewards = partner.objectives.rewards() - jnp.tensordot(costs, self._amounts, 1)[..., None]
        if partner.soft or self._costs:
            plans = replan(partner, self._amounts, costs, params.rationality)
        else:
            plans = [jnp.asarray(values) for values in partner.plans()]
        available = jnp.asarray(world.available | world.final[:, None])[state]
        probs = jnp.zeros(len(world.actions))
        for share, values in zip(partner.depths.values(), plans, strict=True):
            by_action = action_values(partner.objectives, rewards, values, state)[:, goal]
            best = jnp.max(jax.lax.stop_gradient(by_action), where=available, initial=-jnp.inf)
            advantage = by_action - best
            probs += share * jax.nn.softmax(
                jnp.where(available, params.rationality * advantage, _UNAVAILABLE)
            )
        lapse = params.lapse_rate if "lapse_rate" in self.priors else 0.0
        return dist.Categorical((1 - lapse) * probs + lapse * available / available.sum())

    def step(self, hidden: Any, inputs: Any, params: Any) -> None:
        """One step of the model: the goal may change, the partner moves, and the move has its outcome."""
        goal = hidden.goal
        if "switch_rate" in self.priors:
            goal = numpyro.sample("goal", self.next_goal(goal, params))
        move = numpyro.sample("move", self.choice(inputs.state, goal, params))
        if "outcome" in self.observed:
            world = self.partner.world
            probs = np.where(world.available[..., None], world.probs, 1 / world.probs.shape[2])
            numpyro.sample("outcome", dist.Categorical(jnp.asarray(probs)[inputs.state, move]))

    def next_state(self, state: Any, observed: Any) -> jax.Array:
        """The index of the state after what was observed in a step, for a task's world."""
        outcome = observed.outcome if "outcome" in self.observed else 0
        return jnp.asarray(self.partner.world.following)[state, observed.move, outcome]

    def model(self) -> Model:
        """The partner as a model. Its goals are equally likely at the start of each episode."""
        return Model(
            hidden=self.hidden,
            inputs=self.inputs,
            observed=self.observed,
            parameters=self.parameters,
            step=self.step,
        )

    def task(self, start: Hashable, **options: Any) -> Task:
        """The task of watching it from `start` until it stands on any goal. `options` go to `Task`."""
        over = self.partner.objectives.ends.any(axis=1) | self.partner.world.final

        def step(state: Any, _action: Any, observed: Any, _hidden: Any) -> tuple[dict[str, Any], float, Any]:
            reached = self.next_state(state.index, observed)
            return {"index": reached}, 0.0, jnp.asarray(over)[reached]

        first = {"index": self.partner.world.index(start)}
        return Task(self.model(), World(step, first, lambda state, _: {"state": state.index}), **options)

    def log(self, paths: Iterable[Sequence[Hashable]]) -> pd.DataFrame:
        """Paths of states as a log for `model()`, with an episode for each.

        Where several actions give a step, the first is recorded. That changes no posterior if they are
        alike in all else, as blocked moves are. If they are not, it is an error.
        """
        world, rows = self.partner.world, []
        for episode, path in enumerate(paths):
            for step, (state, probs) in enumerate(zip(*world.step_probs(path), strict=True)):
                move, *others = np.flatnonzero(probs).tolist()
                if not all(world.alike(state, move, other) for other in others):
                    raise BayestomError(
                        f"path {episode + 1}, step {step + 1}: actions that differ could each lead from "
                        f"{path[step]!r} to {path[step + 1]!r}. Write a log with the moves that were made."
                    )
                reached = world.following[state, move] == world.index(path[step + 1])
                outcome = int((reached * world.probs[state, move]).argmax())
                rows.append([episode, step, self.inputs["state"][state], world.actions[move], outcome])
        frame = pd.DataFrame(rows, columns=["episode", "step", "state", "move", "outcome"])
        return frame[["episode", "step", "state", *self.observed]]

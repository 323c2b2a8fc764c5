"""A partner that plans its way to a goal, and the observer's posterior over that goal.

The family is that of Baker, Saxe and Tenenbaum (2009), "Action understanding as inverse planning".
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError, check_count, check_probability
from bayestom.inference.posterior import Posterior, log, log_sum
from bayestom.inverse.values import NEVER_GIVE_UP, Objectives, check_size
from bayestom.inverse.world import FiniteWorld, chances

MAX_LOOKAHEAD = 1_000
MAX_RATIONALITY = 1e6

Goal = Iterable[Hashable] | Callable[[Any], bool]


def check_rationality(value: object) -> float:
    if isinstance(value, Real) and 0 <= float(value) <= MAX_RATIONALITY:
        return float(value)
    raise BayestomError(f"rationality must be a number from 0 to {MAX_RATIONALITY:,.0f}, not {value!r}.")


def log_softmax(action_values: np.ndarray, rationality: float) -> np.ndarray:
    """log P(action) from Q as `[state, action, hypothesis]`, where Q is -inf for an unavailable action."""
    best = action_values.max(axis=1, keepdims=True)
    scores = action_values - np.where(best > -np.inf, best, 0.0)
    scores *= max(rationality, np.finfo(float).eps ** 2)  # never 0, so that -inf stays -inf
    total = np.exp(scores).sum(axis=1, keepdims=True)  # the best action adds 1, unless there is none
    scores -= np.log(np.maximum(total, 1.0))
    return scores


class PlanningPartner:
    """A partner that takes an action with probability proportional to `exp(rationality * Q(state, action))`.

    Q is the action's reward less its cost, plus the discounted value of the state that it leads to.

    Args:
        world: Where it acts.
        goals: For each hypothesis, the states in which it is done, as a list or a test `is_goal(state)`.
        rewards: For each hypothesis, what a unit of some of the world's features is worth to it.
            Give `goals`, `rewards`, or both with the same names.
        discount: How much the next step counts against this one.
        lookahead: How many actions it thinks ahead; `None` is to the end. A dict from such depths to
            probabilities makes it draw a depth before each action.
        guess: What it takes the remaining cost to be where its thinking stops: a function
            `guess(state, goal)`, or an array `[state, goal]`. The default is 0.
        soft: Whether it expects its later actions to be noisy too, which makes values log-sum-exp.
        give_up: The cost of giving up, which caps the cost of any state. Out of reach, it wanders.

    Attributes:
        goals: The names of the hypotheses.
    """

    def __init__(
        self,
        world: FiniteWorld,
        goals: Mapping[Hashable, Goal] | None = None,
        *,
        rewards: Mapping[Hashable, Mapping[str, float]] | None = None,
        discount: float = 1.0,
        lookahead: int | Mapping[int | None, float] | None = None,
        guess: Callable[[Any, Any], float] | np.ndarray | None = None,
        soft: bool = False,
        give_up: float = NEVER_GIVE_UP,
    ) -> None:
        self.world, self.soft, self.goals = world, soft, tuple(goals or rewards or ())
        if not self.goals or (goals and rewards and goals.keys() != rewards.keys()):
            raise BayestomError("give the partner's goals, its rewards, or both with the same names.")
        if not 0 < give_up <= NEVER_GIVE_UP:
            raise BayestomError(f"give_up must be above 0 and at most {NEVER_GIVE_UP:g}, not {give_up!r}.")
        check_size(world, len(self.goals))
        ends = [_goal_mask(world, name, goals[name]) if goals else world.final for name in self.goals]
        features, worth = _worth(world, [rewards[name] if rewards else {} for name in self.goals])
        discount = check_probability("discount", discount)
        self.objectives = Objectives(world, features, worth, np.array(ends).T, discount, float(give_up))
        self.depths = chances(lookahead, "lookahead")
        for depth in self.depths.keys() - {None}:
            check_count("lookahead", depth, most=MAX_LOOKAHEAD)
        self.guess = self._tabulate(guess)
        self._planned: dict[float, list[np.ndarray]] = {}

    def _tabulate(self, guess: Callable[[Any, Any], float] | np.ndarray | None) -> np.ndarray:
        shape = self.objectives.ends.shape
        if guess is None:
            return np.broadcast_to(0.0, shape)
        if callable(guess):
            guess = np.array([[guess(state, goal) for goal in self.goals] for state in self.world.states])
        if np.shape(guess) != shape or not (np.asarray(guess) > -np.inf).all():
            raise BayestomError(
                f"guess must give a number for each of {shape[0]} states and {shape[1]} goals."
            )
        return np.asarray(guess, dtype=float)

    def plans(self, rationality: float = 1.0) -> list[np.ndarray]:
        """For each of `depths`, the values `[state, goal]` that it gives to the state after its action."""
        if self.soft and check_rationality(rationality) == 0:
            raise BayestomError("a soft partner needs a rationality above 0.")
        softness, objectives = 1 / rationality if self.soft else 0.0, self.objectives
        if softness not in self._planned:
            plans = [
                objectives.look_ahead(-self.guess, depth - 1, softness)
                if depth
                else objectives.solve(softness)
                for depth in self.depths
            ]
            self._planned = {softness: plans}
        return self._planned[softness]

    def values(self, rationality: float = 1.0) -> np.ndarray:
        """What each state is worth under each goal, as `[state, goal]`, averaged over `depths`.

        Only a soft partner's values depend on its rationality.
        """
        return np.tensordot(list(self.depths.values()), self.plans(rationality), axes=1)

    def policy(self, state: Hashable, *, rationality: float = 1.0) -> dict[Hashable, dict[Hashable, float]]:
        """For each goal, the probability of each action in `state`."""
        probs = np.exp(self._log_policy(np.array([self.world.index(state)]), rationality, 0.0)[0])
        return {
            goal: dict(zip(self.world.actions, column.tolist(), strict=True))
            for goal, column in zip(self.goals, probs.T, strict=True)
        }

    def _log_policy(self, states: np.ndarray, rationality: float, lapse: float) -> np.ndarray:
        """log P(action | state, goal) as `[state, action, goal]`."""
        rationality, lapse = check_rationality(rationality), check_probability("lapse", lapse)
        parts = [
            log((1 - lapse) * share) + log_softmax(self.objectives.action_values(values, states), rationality)
            for share, values in zip(self.depths.values(), self.plans(rationality), strict=True)
        ]
        at_random = log(lapse) + log_softmax(-self.world.costs[states][..., None], 0.0)
        return log_sum(np.array(np.broadcast_arrays(at_random, *parts)), axis=0)

    def log_likelihoods(
        self, path: Sequence[Hashable], *, rationality: float = 1.0, lapse: float = 0.0
    ) -> np.ndarray:
        """log P(next state | state, goal) as `[step, goal]`, summed over the actions that give each step."""
        states, probs = self.world.step_probs(path)
        return log_sum(self._log_policy(states, rationality, lapse) + log(probs)[..., None], axis=1)

    def infer(
        self,
        path: Sequence[Hashable],
        *,
        rationality: float = 1.0,
        switch_rate: float = 0.0,
        lapse: float = 0.0,
        prior: Mapping[Hashable, float] | None = None,
    ) -> list[Posterior]:
        """The posterior over `goal` after each step of a path of states.

        Args:
            path: The states visited, from the first on.
            rationality: How strongly it prefers better actions; at 0 it acts at random.
            switch_rate: The probability that, before a step, it changes to one of the other goals.
            lapse: The probability that it takes an available action at random.
            prior: A weight for each goal; they are equal by default.
        """
        if prior is not None and prior.keys() != set(self.goals):
            raise BayestomError(f"the prior needs a weight for each of the goals {self.goals}, and no other.")
        belief = Posterior.over("goal", {goal: prior[goal] if prior else 1.0 for goal in self.goals})
        switching = switch_matrix(len(self.goals), check_probability("switch_rate", switch_rate))
        beliefs = []
        for evidence in self.log_likelihoods(path, rationality=rationality, lapse=lapse):
            belief = (belief.predict(switching) if switch_rate else belief).update(evidence)
            beliefs.append(belief)
        return beliefs


def switch_matrix(goals: int, switch_rate: Any) -> Any:
    """P(next goal | goal), as a NumPy or JAX array like `switch_rate`. A lone goal is never left."""
    same = np.eye(goals)
    other = (1 - same) / (goals - 1) if goals > 1 else same
    return (1 - switch_rate) * same + switch_rate * other


def _goal_mask(world: FiniteWorld, name: Hashable, goal: Goal) -> np.ndarray:
    if callable(goal):
        return np.array([goal(state) for state in world.states], dtype=bool)
    if isinstance(goal, str | tuple) or not isinstance(goal, Iterable):
        raise BayestomError(
            f"give the goal {name!r} as a list of states, such as [{goal!r}], or as a function."
        )
    mask = np.zeros(len(world.states), dtype=bool)
    mask[[world.index(state) for state in goal]] = True
    return mask


def _worth(world: FiniteWorld, rewards: Sequence[Mapping[str, float]]) -> tuple[np.ndarray, np.ndarray]:
    """The features that any hypothesis names, and their worth as `[feature, hypothesis]`."""
    names = list(dict.fromkeys(name for reward in rewards for name in reward))
    worth = np.array([[reward.get(name, 0) for name in names] for reward in rewards], dtype=float).T
    if not np.isfinite(worth).all():
        raise BayestomError("rewards must be finite numbers.")
    return world.stacked_features(names), worth

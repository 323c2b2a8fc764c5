"""A partner that may be wrong about the world, and the posterior over its desires and first belief.

The model is that of Baker, Jara-Ettinger, Saxe and Tenenbaum (2017), "Rational quantitative attribution of
beliefs, desires and percepts in human mentalizing".
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from bayestom.beliefs import events
from bayestom.core.errors import BayestomError, check_choice, check_probability, unknown
from bayestom.inference.posterior import Posterior, log
from bayestom.inverse.belief_world import Sight, believed_world
from bayestom.inverse.partner import check_rationality, log_softmax
from bayestom.inverse.values import Objectives, check_size
from bayestom.inverse.world import FiniteWorld

_PAIRS_AT_ONCE = 16  # keeps the temporary arrays in the processor's cache
_LEAST_LOG_LIKELIHOOD = -700.0  # events take only finite numbers


class UncertainPartner:
    """A partner that does not know which of some worlds it is in, and plans over its own belief.

    It knows what it will be able to see from where, so it goes and looks when that is worth the way.

    Args:
        worlds: The possible worlds by name. They share their states and actions, and may differ in what
            actions lead to, cost and yield.
        sight: `sight(state, world)` is what it sees on reaching `state` in the world of that name: any value,
            or a dict from values to probabilities. It also learns from where its actions take it.
        desires: For some of the worlds' features, the amounts that a unit may be worth to it.
        beliefs: Its possible first beliefs, each with a probability for each world. A dict gives them names.
        starts: The states in which a walk may begin; all, by default. Fewer make planning quicker.
        discount: How much the next step counts against this one.

    Attributes:
        beliefs: The first beliefs, as `[belief, world]`.
        prior: The uniform distribution over `belief` and over each desire.
    """

    def __init__(
        self,
        worlds: Mapping[Hashable, FiniteWorld],
        sight: Sight,
        *,
        desires: Mapping[str, Sequence[float]],
        beliefs: Mapping[Hashable, Sequence[float]] | Iterable[Sequence[float]],
        starts: Iterable[Hashable] | None = None,
        discount: float = 0.99,
    ) -> None:
        self.worlds = dict(worlds)
        named: Mapping[Any, Sequence[float]]
        named = beliefs if isinstance(beliefs, Mapping) else {tuple(map(float, b)): b for b in beliefs}
        self.beliefs = _checked_beliefs(named, len(worlds))
        self.prior = _uniform(tuple(named), desires)
        some = next(iter(worlds.values()))
        positions = range(len(some.states)) if starts is None else dict.fromkeys(map(some.index, starts))
        self._believed = believed_world(worlds, sight, list(positions), self.beliefs)
        self._first = dict(zip(positions, self._believed.first, strict=True))
        world, count = self._believed.world, math.prod(map(len, desires.values()))
        check_size(world, count * len(world.actions))
        worth = np.array(list(product(*desires.values())), dtype=float).T
        ends = np.broadcast_to(world.final[:, None], (len(world.states), count))
        discount = check_probability("discount", discount)
        self._objectives = Objectives(world, world.stacked_features(desires), worth, ends, discount)
        self._action_values = self._objectives.action_values(self._objectives.solve())
        self._log_policies: dict[float, np.ndarray] = {}

    def infer(
        self,
        path: Sequence[Hashable],
        world: Hashable,
        *,
        rationality: float = 1.0,
        prior: Posterior | None = None,
    ) -> Posterior:
        """The joint posterior over the partner's first `belief` and each of its desires, after a whole walk.

        What the partner has glimpsed on the way is hidden from the observer, and is summed out.

        Args:
            path: The states visited, from the first on.
            world: The name of the true world.
            rationality: How strongly it prefers better actions; at 0 it acts at random.
            prior: Replaces the uniform `prior`, and has the same variables.
        """
        prior = prior or self.prior
        if list(prior.variables.items()) != list(self.prior.variables.items()):
            raise BayestomError("the prior must have the variables and labels of the partner's own `prior`.")
        log_likelihood = self._log_likelihood(path, world, check_rationality(rationality))
        return prior.update(log_likelihood.reshape(prior.log_probs.shape))

    def _log_likelihood(self, path: Sequence[Hashable], world: Hashable, rationality: float) -> np.ndarray:
        """log P(path | first belief, desires), as `[belief, desires]`.

        A thread is one first belief together with a belief that the partner may have come to since.
        """
        believed, at = self._believed, check_choice("world", world, self.worlds)
        self.worlds[world].step_probs(path)
        visited = [self.worlds[world].index(state) for state in path]
        if not visited or visited[0] not in self._first:
            starts = [self.worlds[world].states[start] for start in self._first]
            raise BayestomError(unknown("start", path[0] if visited else "", starts))
        count, log_policy = len(believed.state), self._log_policy(rationality)
        first, pair = np.arange(len(self.beliefs)), self._first[visited[0]]
        log_weights = np.zeros((len(first), log_policy.shape[2]))
        for state in visited[1:]:
            following, probs = believed.world.following[pair], believed.actual[pair, :, :, at]
            ways = thread, action, _ = np.nonzero((probs > 0) & (believed.state[following] == state))
            log_weights = log_weights[thread]
            log_weights += log_policy[pair[thread], action]
            log_weights += np.log(probs[ways])[:, None]
            threads, log_weights = _merge(first[thread] * count + following[ways], log_weights)
            first, pair = np.divmod(threads, count)
        return _merge(first, log_weights)[1]

    def _log_policy(self, rationality: float) -> np.ndarray:
        """log P(action | pair, desires) as `[pair, action, desires]`, kept for the next walk."""
        if rationality not in self._log_policies:
            log_policy = np.empty_like(self._action_values)
            for first in range(0, len(log_policy), _PAIRS_AT_ONCE):
                some = slice(first, first + _PAIRS_AT_ONCE)
                log_policy[some] = log_softmax(self._action_values[some], rationality)
            self._log_policies = {rationality: log_policy}
        return self._log_policies[rationality]

    def mean_belief(self, posterior: Posterior) -> dict[Hashable, float]:
        """The probability that the partner first gave to each world, averaged over a posterior."""
        mean = np.array(list(posterior.marginal("belief").values())) @ self.beliefs
        return dict(zip(self.worlds, mean.tolist(), strict=True))

    def as_event(
        self, posterior: Posterior, agent: str, thing: str, *, prior: Posterior | None = None
    ) -> events.Act:
        """A walk as an event for `beliefs.Tracker.observe`: evidence of where `agent` thought `thing` was.

        The worlds must be named after the places. The event holds how far the walk moved the mean belief from
        that of `prior`, so the tracker's own knowledge of the story takes the place of that prior.
        """
        before, after = self.mean_belief(prior or self.prior), self.mean_belief(posterior)
        log_ratios = {
            str(place): max(_LEAST_LOG_LIKELIHOOD, float(log(after[place] / before[place])))
            for place in self.worlds
            if before[place] > 0
        }
        likeliest = max(log_ratios, key=log_ratios.__getitem__)
        text = f"{agent} walks as if the location of {thing} were {likeliest}."
        return events.Act(agent, thing, log_ratios, text=text)


def _merge(keys: np.ndarray, log_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in rising order, and for each the log of the sum of its rows' weights."""
    if (keys[1:] > keys[:-1]).all():
        return keys, log_weights
    distinct, some_row, group = np.unique(keys, return_index=True, return_inverse=True)
    top = log_weights[some_row]
    for row, at in enumerate(group):
        np.maximum(top[at], log_weights[row], out=top[at])
    members = group == np.arange(len(distinct))[:, None]
    return distinct, top + np.log(members @ np.exp(log_weights - top[group]))


def _checked_beliefs(beliefs: Mapping[Hashable, Sequence[float]], worlds: int) -> np.ndarray:
    if not beliefs:
        raise BayestomError("give at least one first belief.")
    for name, belief in beliefs.items():
        if np.shape(belief) != (worlds,) or not (min(belief) >= 0 and abs(sum(belief) - 1) < 1e-6):
            raise BayestomError(
                f"the belief {name!r} must be {worlds} probabilities, one for each world, that sum to 1."
            )
    table = np.array(list(beliefs.values()), dtype=float)
    return table / table.sum(axis=1, keepdims=True)


def _uniform(beliefs: tuple[Hashable, ...], desires: Mapping[str, Sequence[float]]) -> Posterior:
    if not desires or "belief" in desires:
        raise BayestomError("give at least one desire, and name none of them 'belief'.")
    for name, amounts in desires.items():
        if (
            np.ndim(amounts) != 1
            or not 0 < len(set(amounts)) == len(amounts)
            or not np.isfinite(amounts).all()
        ):
            raise BayestomError(f"the desire for {name!r} needs distinct, finite amounts, not {amounts!r}.")
    variables = {"belief": beliefs} | {name: tuple(amounts) for name, amounts in desires.items()}
    shape = [len(labels) for labels in variables.values()]
    return Posterior(variables, np.full(shape, -np.log(math.prod(shape))))

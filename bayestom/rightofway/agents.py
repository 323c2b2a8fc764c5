"""The six built-in agents. Each speaks the policy protocol; all but the oracle see only the ten numbers.

The noise on a position is three times the positions' spacing, so an agent ignores those numbers. It
reads the partner's action, the tags and the release, and works out the positions from the moves.
"""

import math
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError, check_choice, check_count
from bayestom.inference.posterior import log
from bayestom.inference.tables import Tables
from bayestom.planning.belief import Belief, EpisodeOverError
from bayestom.planning.blind import search_sequence
from bayestom.planning.exact import ExactPlanner
from bayestom.planning.fast import FastPOMCP
from bayestom.rightofway.partners.loading import PartnerLike, load_model
from bayestom.rightofway.protocol import best_guess
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.lane import Rules
from bayestom.rightofway.rules.names import STYLES, Action
from bayestom.rightofway.simulator import State, suite_tables
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.rightofway.suites.suite import Suite
from bayestom.rightofway.task import DEFAULT_LAPSE, Task

AGENTS = ("blind", "prior-only", "pomcp", "pomcp-fast", "bayes", "oracle")
FAST_SIMULATIONS, FAST_SIMULATIONS_IF_RANDOM, SLOW_SIMULATIONS = 20_000, 4_000, 600
EXPLORATION = {"score": 0.25, "reward": 1.0}

Params = Mapping[str, Any]


class Memory(NamedTuple):
    """A planning agent's `state`: its belief when it last acted, and that action."""

    belief: Belief
    action: int


class Agent:
    """A built-in agent. `about` names its prior, its objective and its method."""

    thread_safe = True

    def __init__(self, task: Task, seed: int, method: str) -> None:
        self.task, self.seed = task, check_count("seed", seed, least=0)
        self.about = {"prior": task.suite.name, "objective": task.objective, "method": method}

    def __call__(self, observation: np.ndarray, state: Any = None) -> dict[str, Any]:
        raise NotImplementedError

    def _seed_for(self, observation: np.ndarray) -> int:
        """Seeding from the noisy observation makes a run the same however its episodes are interleaved."""
        return self.seed << 32 | zlib.crc32(np.asarray(observation, np.float32).tobytes())

    def _reply(self, planner: Any, belief: Belief, observation: np.ndarray) -> dict[str, Any]:
        action, values = planner.plan(belief, seed=self._seed_for(observation))
        posterior = belief.posterior
        reply = {"action": action, "state": Memory(belief, action), "values": values, "posterior": posterior}
        if self.task.suite.styles == STYLES:
            styles = np.array(list(posterior.marginal("style").values()))
            reply |= {"belief": styles, "belief_class": best_guess(styles)}
        return reply


class Planner(Agent):
    """Filters, then plans. Its reply also has `values`, the whole `posterior` and the `surprise` in nats."""

    def __init__(
        self,
        task: Task,
        planner: Any,
        method: str,
        *,
        seed: int = 0,
        particles: int | None = None,
        learns: bool = True,
    ) -> None:
        super().__init__(task, seed, method)
        self.planner, self.particles, self.learns = planner, particles, learns

    def update(self, observation: np.ndarray, state: Memory | None) -> Belief:
        """The belief on receiving an observation."""
        numbers = np.asarray(observation, dtype=float).ravel()
        if len(numbers) not in (10, 11) or not np.isfinite(numbers).all():
            raise BayestomError(f"an observation is ten finite numbers, not {observation!r}.")
        reading, context, released = lane.read_observation(numbers)
        if state is None:
            return self.task.start(context.code, particles=self.particles, seed=self._seed_for(numbers))
        return state.belief.after(state.action, reading, int(released), learn=self.learns)

    def __call__(self, observation: np.ndarray, state: Any = None) -> dict[str, Any]:
        try:
            belief = self.update(observation, state)
        except EpisodeOverError:  # another harness, or a misreading, has the episode go on: drive on
            return {"action": Action.ASSERT.value, "state": state}
        reply = self._reply(self.planner, belief, observation)
        return reply | {"surprise": belief.filter.surprise} if self.learns else reply


class Oracle(Agent):
    """Plans from the true hidden state, which `evaluate` hands it."""

    sees_hidden_state = True

    def __init__(self, task: Task, planner: Any, method: str, *, seed: int = 0) -> None:
        super().__init__(task, seed, method)
        self.planner = planner

    def __call__(
        self, observation: np.ndarray, state: Any = None, truth: State | None = None
    ) -> dict[str, Any]:
        if truth is None:
            raise BayestomError(
                "the oracle needs the hidden state; run it with bayestom.rightofway.evaluate."
            )
        known = np.zeros(self.task.tables.initial.shape)
        known[truth.static, truth.changing] = 1
        context, posterior = (
            lane.read_observation(observation)[1].code,
            self.task.tables.posterior(log(known)),
        )
        return self._reply(
            self.planner, self.task.belief_at(context, truth.x, truth.y, truth.clock, posterior), observation
        )


class Blind(Agent):
    """Plays the fixed `sequence` of action indices that did best on episodes simulated from its prior."""

    def __init__(self, task: Task, *, seed: int = 0, random: bool = False) -> None:
        super().__init__(task, seed, "fixed sequence")
        contexts, counts = np.unique(task.suite.contexts, return_counts=True)
        beliefs = [task.start(context) for context in contexts]
        effort = {"episodes": 600, "rounds": 500} if random else {"episodes": 0, "rounds": 1500}
        self.sequence = search_sequence(beliefs, counts.tolist(), seed=seed, **effort)

    def __call__(self, observation: np.ndarray, state: Any = None) -> dict[str, Any]:
        t = state or 0
        return {"action": self.sequence[min(t, len(self.sequence) - 1)], "state": t + 1}


def agent_tables(prior: Suite, model: PartnerLike | None, params: Params | Sequence[Params] | None) -> Tables:
    """The partner as an agent models it. Several sets of parameters become equally likely draws."""
    if model is None and not params:
        return suite_tables(prior)
    loaded, fixed = load_model(model, prior), dict(prior.parameters) if model is None else {}
    if params is None or isinstance(params, Mapping):
        return loaded.tabulate(fixed | dict(params or {}))
    return Tables.mixture([loaded.tabulate(fixed | dict(draw)) for draw in params])


@lru_cache(maxsize=4)
def shared_task(prior: Suite, tables: Tables, rules: Rules, objective: str, lapse: float) -> Task:
    """Agents with the same assumptions share their tables, and the exact planner's solved nodes."""
    return Task(prior, tables, rules, objective, lapse)


def is_random(tables: Tables, rules: Rules) -> bool:
    """Whether a step is left to chance even when the hidden state is known."""
    return bool(rules.misread) or not tables.deterministic


def policy(
    name: str,
    *,
    prior: SuiteLike | None = None,
    suite: SuiteLike | None = None,
    model: PartnerLike | Tables | None = None,
    params: Params | Sequence[Params] | None = None,
    objective: str = "score",
    lapse: float = DEFAULT_LAPSE,
    simulations: int | None = None,
    particles: int | None = None,
    seed: int = 0,
) -> Agent:
    """A built-in agent, as a function `policy(observation, state)`.

    Args:
        name: `blind`, `prior-only`, `pomcp`, `pomcp-fast`, `bayes` or `oracle`.
        prior: The suite whose scenarios and partner it expects. By default the suite's, or `published`.
        suite: The suite that it will play, if not its prior. Only the oracle learns more from it than the lane's rules.
        model: A model file, in place of the prior's partner.
        params: That model's parameter values, or a list of posterior draws of them.
        objective: `score` for ControlScore, or `reward` for the published reward.
        lapse: The probability that it gives to the partner acting at random. At 0, an impossible move is an error.
        simulations: POMCP's budget for each decision.
        particles: Have a POMCP filter with this many particles, not exactly.
    """
    check_choice("agent", name, AGENTS)
    check_choice("objective", objective, EXPLORATION)
    played = load_suite(next((given for given in (suite, prior) if given is not None), "published"))
    if name == "oracle":
        assumed, tables, lapse = played, suite_tables(played), 0.0
    else:
        assumed = load_suite(prior) if prior is not None else load_suite(played.prior or played)
        tables = model if isinstance(model, Tables) else agent_tables(assumed, model, params)
    task, random = (
        shared_task(assumed, tables, played.rules, objective, lapse),
        is_random(tables, played.rules),
    )
    if name == "blind":
        return Blind(task, seed=seed, random=random or len(tables.kind) > math.prod(assumed.shape))
    if name == "bayes":
        return Planner(task, ExactPlanner(), "exact", seed=seed)
    if name == "oracle" and not random:
        return Oracle(task, ExactPlanner(), "exact, told the hidden state", seed=seed)
    if name == "pomcp":
        from bayestom.planning.bridge import POMCP

        search: Any = POMCP(SLOW_SIMULATIONS if simulations is None else simulations, EXPLORATION[objective])
    else:
        budget = FAST_SIMULATIONS_IF_RANDOM if random else FAST_SIMULATIONS
        search = FastPOMCP(budget if simulations is None else simulations, EXPLORATION[objective])
    method = f"{search.simulations:,} simulations"
    if name == "oracle":
        return Oracle(task, search, f"approximate: {method}, told the hidden state", seed=seed)
    if name == "prior-only":
        return Planner(task, search, f"{method}, no updates", seed=seed, learns=False)
    method += "" if particles is None else f", {particles:,} particles"
    agent = Planner(task, search, method, seed=seed, particles=particles)
    agent.thread_safe = name != "pomcp"  # pomdp-py holds the GIL, so threads would only queue
    return agent

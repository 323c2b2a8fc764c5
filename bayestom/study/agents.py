"""The built-in agents. Each speaks the policy protocol, and all but the oracle see only the observation."""

import zlib
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bayestom import planning
from bayestom.core.errors import BayestomError, TooLargeError, check_choice, check_count
from bayestom.llm import LanguageModel, load
from bayestom.planning.process import EpisodeOverError
from bayestom.study import references
from bayestom.study.language import LANGUAGE_AGENTS, LanguageAgent
from bayestom.study.lookahead import Lookahead
from bayestom.task.loading import TaskLike, as_task
from bayestom.task.protocol import best_guess
from bayestom.task.simulators.base import State
from bayestom.task.task import Task
from bayestom.task.viewpoint import AnyBelief, Viewpoint

AGENTS = (
    "blind",
    "prior-only",
    "reactive",
    "pomcp",
    "pomcp-fast",
    "bayes",
    "oracle",
    "lookahead",
    *LANGUAGE_AGENTS,
)


class Memory(NamedTuple):
    """A planning agent's `state`: its belief when it last acted, that action, and how many came before it."""

    belief: AnyBelief
    action: int
    step: int = 0


class Agent:
    """A built-in agent. `about` names its prior, its objective and its method."""

    thread_safe = True

    def __init__(self, viewpoint: Viewpoint, method: str, seed: int) -> None:
        self.viewpoint, self.seed = viewpoint, check_count("seed", seed, least=0)
        self.about = {"prior": viewpoint.name, "objective": viewpoint.objective, "method": method}

    @property
    def task(self) -> Viewpoint:
        return self.viewpoint

    def __call__(self, observation: np.ndarray, state: Any = None) -> dict[str, Any]:
        raise NotImplementedError


class Planner(Agent):
    """Filters, then plans. Its reply also has each action's `values`, its `belief` and its `surprise`."""

    def __init__(
        self,
        viewpoint: Viewpoint,
        planner: Any,
        method: str,
        *,
        seed: int = 0,
        particles: int | None = None,
        learns: bool = True,
    ) -> None:
        super().__init__(viewpoint, method, seed)
        self.planner, self.particles, self.learns = planner, particles, learns

    def _seed_for(self, observation: np.ndarray, step: int) -> int:
        """Seeding from the observation makes a run the same however its episodes are interleaved."""
        return self.seed << 32 | zlib.crc32(np.asarray(observation, np.float32).tobytes(), step)

    def update(self, observation: np.ndarray, state: Memory | None) -> AnyBelief:
        """The belief on receiving an observation."""
        percept = self.viewpoint.read(observation)
        if state is None:
            return self.viewpoint.first(
                percept, particles=self.particles, seed=self._seed_for(observation, 0)
            )
        return self.viewpoint.after(state.belief, state.action, percept, learn=self.learns)

    def reply(self, belief: AnyBelief, observation: np.ndarray, state: Memory | None) -> dict[str, Any]:
        """Plan from a belief."""
        viewpoint, step = self.viewpoint, 0 if state is None else state.step + 1
        seed = self._seed_for(observation, step)
        held = belief if self.particles is None else viewpoint.thinned(belief, self.particles, seed)
        action, values = self.planner.plan(held, seed=seed)
        reply = {"action": action, "state": Memory(belief, action, step), "values": values}
        if viewpoint.scores_beliefs:
            probs = viewpoint.hypotheses(held)
            reply |= {"belief": probs, "belief_class": best_guess(probs)}
        return reply | viewpoint.details(belief)

    def __call__(self, observation: np.ndarray, state: Any = None) -> dict[str, Any]:
        try:
            belief = self.update(observation, state)
        except EpisodeOverError:
            return {"action": self.viewpoint.last_resort, "state": state}
        reply = self.reply(belief, observation, state)
        return reply | {"surprise": self.viewpoint.surprise(belief)} if self.learns else reply


class Reactive(Planner):
    """Without a horizon its policy may choose at random, so each episode gets draws of its own."""

    thread_safe = False

    def __init__(self, viewpoint: Viewpoint, planner: Any, method: str, *, seed: int = 0) -> None:
        super().__init__(viewpoint, planner, method, seed=seed, learns=False)
        self._rng = np.random.default_rng(seed)

    def _seed_for(self, observation: np.ndarray, step: int) -> int:
        return int(self._rng.integers(2**62))


class Oracle(Planner):
    """Plans from the true hidden state, which the harness hands it."""

    sees_hidden_state = True

    def __call__(
        self, observation: np.ndarray, state: Any = None, truth: State | None = None
    ) -> dict[str, Any]:
        if truth is None:
            raise BayestomError("the oracle needs the hidden state; run it with evaluate or bench.")
        before, action = (None, 0) if state is None else state[:2]
        belief = self.viewpoint.told(before, action, self.viewpoint.read(observation), truth)
        return self.reply(belief, observation, state)


class Blind(Agent):
    """Plays the fixed `sequence` of action indices that did best under its prior."""

    def __init__(self, viewpoint: Viewpoint, *, seed: int = 0) -> None:
        super().__init__(viewpoint, "fixed sequence", seed)
        self.sequence = viewpoint.best_sequence(seed)

    def __call__(self, observation: np.ndarray, state: Any = None) -> dict[str, Any]:
        t = state or 0
        return {"action": self.sequence[min(t, len(self.sequence) - 1)], "state": t + 1}


def search(viewpoint: Viewpoint, simulations: int | None = None, *, compiled: bool = True) -> Any:
    """The compiled POMCP, or pomdp-py's, set up for a viewpoint."""
    settings: dict[str, Any] = viewpoint.search_settings(compiled) | (
        {} if simulations is None else {"simulations": simulations}
    )
    return (planning.FastPOMCP if compiled else planning.POMCP)(**settings)


def _pomcp(
    name: str, viewpoint: Viewpoint, simulations: int | None, particles: int | None, seed: int
) -> Agent:
    planner = search(viewpoint, simulations, compiled=name == "pomcp-fast")
    method = f"{planner.simulations:,} simulations" + (
        "" if particles is None else f", {particles:,} particles"
    )
    agent = Planner(viewpoint, planner, method, seed=seed, particles=particles)
    agent.thread_safe = name == "pomcp-fast"  # pomdp-py holds the GIL, so threads would only queue
    return agent


def _oracle(task: Task, simulations: int | None, seed: int) -> Agent:
    viewpoint = task.true_viewpoint
    try:
        planner, method, _ = references.oracle(viewpoint)
    except TooLargeError:
        planner = search(viewpoint, simulations)
        method = f"approximate: {planner.simulations:,} simulations"
    return Oracle(viewpoint, planner, f"{method}, told the hidden state", seed=seed)


def _prior_only(viewpoint: Viewpoint, simulations: int | None, seed: int) -> Agent:
    try:
        planner, method, _ = references.prior_only(viewpoint)
    except TooLargeError:
        planner = search(viewpoint, simulations)
        method = f"{planner.simulations:,} simulations that expect to learn and never do, so a weak baseline"
    return Planner(viewpoint, planner, method, seed=seed, learns=False)


_language_model = lru_cache(maxsize=1)(load)  # several agents share one copy of the weights


def policy(
    task: TaskLike,
    name: str = "bayes",
    *,
    simulations: int | None = None,
    particles: int | None = None,
    seconds: float | None = None,
    llm: str | LanguageModel | None = None,
    seed: int = 0,
) -> Agent | Lookahead | LanguageAgent:
    """A built-in agent for a task, as a function `policy(observation, state)`.

    Args:
        name: `bayes` is the best reply. `pomcp-fast` and `pomcp` search at each step. The yardsticks are
            `blind`, `prior-only`, `reactive` and `oracle`. All those need a finite model; `lookahead` takes
            any.
        simulations: The budget of POMCP, or of `lookahead`, for each decision.
        particles: Have a POMCP plan from this many particles, not from the exact belief.
        seconds: How long the solver of `bayes` may search. By default it does a fixed amount of work.
        llm: The language model, or its name, of `llm` (alone), `llm-tom` (with its own belief) and
            `llm-exact`.
    """
    check_choice("agent", name, AGENTS)
    task = as_task(task)
    if particles is not None:
        check_count("the number of particles", particles)
    if name in LANGUAGE_AGENTS:
        return LanguageAgent(task, llm if isinstance(llm, LanguageModel) else _language_model(llm), name)
    if name == "lookahead":
        return Lookahead(task, simulations=simulations, particles=particles, seed=seed)
    if name == "oracle":
        return _oracle(task, simulations, seed)
    viewpoint = task.viewpoint
    if name == "blind":
        return Blind(viewpoint, seed=seed)
    if name == "prior-only":
        return _prior_only(viewpoint, simulations, seed)
    if name in ("pomcp", "pomcp-fast"):
        return _pomcp(name, viewpoint, simulations, particles, seed)
    if name == "reactive":
        return Reactive(viewpoint, *references.reactive(viewpoint)[:2], seed=seed)
    return Planner(viewpoint, *references.bayes(viewpoint, seconds)[:2], seed=seed)

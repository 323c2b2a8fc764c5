"""Several agents on the same episodes, beside the exact ceiling and the paper's best policy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError, check_choice
from bayestom.core.stats import Estimate, mean_interval
from bayestom.inference.tables import Tables
from bayestom.rightofway.agents import AGENTS, Params, agent_tables, is_random, policy
from bayestom.rightofway.harness import evaluate
from bayestom.rightofway.metrics import Episodes, summarise
from bayestom.rightofway.partners.loading import PartnerLike
from bayestom.rightofway.protocol import Policy
from bayestom.rightofway.simulator import Simulator
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.rightofway.suites.suite import Suite

# Beale (2026), the mean of five seeds after 140,000 episodes. ControlScore follows from the score and F1.
PAPER = {
    "ToMCoordScore": 0.3828,
    "ControlScore": 0.2850,
    "SuccessRate": 0.56,
    "CollisionRate": 0.11,
    "DeadlockRate": 0.13,
    "AverageDelay": 15.29,
    "StrategySwitchAccuracy": 0.90,
    "IntentionPredictionF1": 0.6989,
}
SURPRISING = 10.0  # nats: a move that the agent gave less than 1 in 20,000


@dataclass(frozen=True, eq=False)
class Benchmark:
    """What `bench` found.

    Attributes:
        runs: Each agent's episodes, for each seed.
        about: Each agent's prior, objective and method.
        estimates: Each agent's metrics with 95% intervals, over the seeds or over one random run's episodes.
        left_out: Agents of the default table that cannot run here, with the reason.
    """

    suite: Suite
    seeds: tuple[int, ...]
    runs: dict[str, list[Episodes]] = field(default_factory=dict)
    about: dict[str, dict[str, str]] = field(default_factory=dict)
    estimates: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def paper(self) -> dict[str, float] | None:
        """The paper's best policy, if this is its suite."""
        return PAPER if self.suite == load_suite("published") else None

    @cached_property
    def ceiling(self) -> dict[str, Estimate]:
        """The oracle's metrics when it maximises the score; it is run now if it was not in the benchmark."""
        if self.about.get("oracle", {}).get("objective") == "score":
            return self.estimates["oracle"]
        episodes = len(next(iter(self.runs.values()))[0])
        return bench(["oracle"], self.suite, episodes=episodes, seeds=self.seeds).estimates["oracle"]

    def difference(self, agent: str, other: str) -> Estimate:
        """How far one agent's ControlScore is above another's, paired by episode."""
        first, second = (np.concatenate([run.scores for run in self.runs[name]]) for name in (agent, other))
        return mean_interval(first - second)

    def surprises(self, agent: str) -> int:
        """How many of the partner's moves the agent's model could only explain as a lapse."""
        return int(sum((run.surprises > SURPRISING).sum() for run in self.runs[agent]))

    def to_dict(self) -> dict[str, Any]:
        agents = {}
        for name, estimates in self.estimates.items():
            intervals = {
                metric: [value.low, value.high] for metric, value in estimates.items() if value.n > 1
            }
            means = {metric: value.mean for metric, value in estimates.items()}
            agents[name] = (
                means | self.about[name] | {"intervals": intervals, "surprises": self.surprises(name)}
            )
        episodes = len(next(iter(self.runs.values()))[0])
        header = {"suite": self.suite.name, "episodes": episodes, "seeds": self.seeds}
        return header | {"agents": agents, "left_out": self.left_out, "paper": self.paper}


def bench(
    agents: Sequence[str] | Mapping[str, Policy | str] | None = None,
    suite: SuiteLike = "published",
    *,
    also: Mapping[str, Policy | str] | None = None,
    episodes: int | None = None,
    seeds: Sequence[int] = (0,),
    prior: SuiteLike | None = None,
    model: PartnerLike | Tables | None = None,
    params: Params | Sequence[Params] | None = None,
    **options: Any,
) -> Benchmark:
    """Play agents through the same episodes.

    Args:
        agents: Built-in agents' names, or a dict from a label to a name or to a policy of your own.
            By default all six, less `bayes` if the agents' model is random.
        also: More agents, added to those.
        episodes: For each seed; by default the suite's own number.
        prior, model, params, options: What the built-in agents assume; see `policy`.
    """
    suite = load_suite(suite)
    assumed = load_suite(prior if prior is not None else suite.prior or suite)
    simulator, tables = (
        Simulator(suite),
        model if isinstance(model, Tables) else agent_tables(assumed, model, params),
    )
    result = Benchmark(suite, tuple(seeds))
    if agents is None:
        if is_random(tables, suite.rules):
            result.left_out["bayes"] = "the model is too random to solve exactly"
        agents = [name for name in AGENTS if name not in result.left_out]
    named = (
        agents
        if isinstance(agents, Mapping)
        else {name: name for name in ([agents] if isinstance(agents, str) else agents)}
    )
    named = {**named, **(also or {})}
    if not named or not seeds or len(set(seeds)) < len(seeds):
        raise BayestomError("a benchmark needs at least one agent and one seed, and no seed twice.")
    for agent in named.values():
        if not callable(agent):
            check_choice("agent", agent, AGENTS)
    build: Callable[..., Policy] = partial(policy, suite=suite, prior=assumed, model=tables, **options)
    for label in sorted(
        named, key=lambda label: isinstance(named[label], str)
    ):  # a user's policy fails early
        agent, result.runs[label] = named[label], []
        for seed in seeds:
            player = build(agent, seed=seed) if isinstance(agent, str) else agent
            result.runs[label].append(evaluate(player, simulator, episodes=episodes, seed=seed, name=label))
        about = getattr(player, "about", None)
        result.about[label] = {"prior": "-", "objective": "-", "method": "your policy"} | (
            about if isinstance(about, dict) else {}
        )
    result.estimates.update({label: summarise(result.runs[label]) for label in named})
    return result

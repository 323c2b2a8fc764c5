"""Several agents on the same episodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bayestom.core.errors import BayestomError, TooLargeError, check_choice
from bayestom.core.stats import Estimate
from bayestom.study.agents import AGENTS, policy
from bayestom.study.audit import Audit, audit
from bayestom.study.harness import count_episodes, evaluate
from bayestom.task.episodes import Episodes, paired_difference, summarise
from bayestom.task.loading import TaskLike, as_task
from bayestom.task.protocol import Policy
from bayestom.task.task import Task

SURPRISING = 10.0  # nats: a move that the agent gave less than 1 in 20,000

Agents = Sequence[str] | Mapping[str, Policy | str]


@dataclass(frozen=True, eq=False)
class Benchmark:
    """What `bench` found.

    Attributes:
        runs: Each agent's episodes, for each seed.
        about: Each agent's prior, objective and method.
        estimates: Each agent's metrics with 95% intervals, over the seeds or over one random run's episodes.
        left_out: Agents of the default table that cannot run here, with the reason.
        audit: What inference is worth, if `bayes` and a yardstick without memory were among the agents.
    """

    task: Task
    seeds: tuple[int, ...]
    runs: dict[str, list[Episodes]] = field(default_factory=dict)
    about: dict[str, dict[str, str]] = field(default_factory=dict)
    estimates: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    audit: Audit | None = None

    @property
    def episodes(self) -> int:
        """How many each agent played for each seed."""
        return len(next(iter(self.runs.values()))[0])

    @cached_property
    def ceiling(self) -> dict[str, Estimate]:
        """The oracle's metrics when it maximises the task's score. It is run now if it was not played."""
        scoring = self.task.for_scoring()
        if self.about.get("oracle", {}).get("objective") == scoring.true_viewpoint.objective:
            return self.estimates["oracle"]
        return bench(scoring, ["oracle"], episodes=self.episodes, seeds=self.seeds).estimates["oracle"]

    def difference(self, agent: str, other: str) -> Estimate:
        """How far one agent's score is above another's, paired by episode."""
        return paired_difference(self.runs[agent], self.runs[other])

    def surprises(self, agent: str) -> int:
        """How many of the partner's moves the agent's model all but ruled out."""
        return int(sum((run.surprises > SURPRISING).sum() for run in self.runs[agent]))

    def to_dict(self) -> dict[str, Any]:
        agents = {}
        for name, estimates in self.estimates.items():
            means = {metric: value.mean for metric, value in estimates.items()}
            intervals = {
                metric: [value.low, value.high] for metric, value in estimates.items() if value.n > 1
            }
            agents[name] = (
                means | self.about[name] | {"intervals": intervals, "surprises": self.surprises(name)}
            )
        return {
            "task": self.task.name,
            "episodes": self.episodes,
            "seeds": self.seeds,
            "agents": agents,
            "left_out": self.left_out,
            "audit": self.audit and self.audit.to_dict(),
        }


def _labelled(agents: Agents) -> dict[str, Policy | str]:
    if isinstance(agents, Mapping):
        return dict(agents)
    return {name: name for name in ([agents] if isinstance(agents, str) else agents)}


def _about(player: Policy) -> dict[str, str]:
    about = getattr(player, "about", None)
    return {"prior": "-", "objective": "-", "method": "your policy"} | (
        about if isinstance(about, dict) else {}
    )


def bench(
    task: TaskLike,
    agents: Agents | None = None,
    *,
    also: Mapping[str, Policy | str] | None = None,
    episodes: int | None = None,
    seeds: Sequence[int] = (0,),
    **options: Any,
) -> Benchmark:
    """Play agents through the same episodes.

    Args:
        agents: Built-in agents' names, or a dict from a label to a name or to a policy of your own.
            By default the task's usual table, less any agent that cannot run on it.
        also: More agents, added to those.
        episodes: For each seed; by default the task's own number.
        options: The built-in agents' `simulations`, `particles` and `seconds`; see `policy`.
    """
    task = as_task(task)
    task.check_playable()
    named = _labelled(task.usual_agents if agents is None else agents) | dict(also or {})
    if not named or not seeds or len(set(seeds)) < len(seeds):
        raise BayestomError("a benchmark needs at least one agent and one seed, and no seed twice.")
    built_in = {label: agent for label, agent in named.items() if isinstance(agent, str)}
    for agent in built_in.values():
        check_choice("agent", agent, AGENTS)
    count, runs, about, left_out = count_episodes(task.simulator, episodes), {}, {}, {}
    for label in sorted(named, key=built_in.__contains__):  # a user's policy goes first, and so fails early
        try:
            given = named[label]
            players = [
                policy(task, given, seed=s, **options) if isinstance(given, str) else given for s in seeds
            ]
            runs[label] = [
                evaluate(task, player, episodes=count, seed=seed, name=label)
                for player, seed in zip(players, seeds, strict=True)
            ]
            about[label] = _about(players[-1])
        except TooLargeError as error:
            if agents is not None or label in (also or {}):
                raise
            left_out[label] = str(error).rstrip(".")
    if not runs:
        raise TooLargeError(f"{next(iter(left_out.values()))}.")
    estimates = {label: summarise(runs[label]) for label in named if label in runs}
    played = {agent: runs[label] for label, agent in built_in.items() if label in runs}
    found = audit(task, played, options.get("seconds"))
    return Benchmark(task, tuple(seeds), runs, about, estimates, left_out, found)

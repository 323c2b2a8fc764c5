"""The verbs of `bayestom.study`, for a suite of the lane."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayestom import study
from bayestom.core.errors import BayestomError, check_count, check_probability
from bayestom.inference.tables import Tables
from bayestom.rightofway.acquaintance import filter_meetings
from bayestom.rightofway.filtering import join_parts
from bayestom.rightofway.lane_task import Lane
from bayestom.rightofway.logs import read_log
from bayestom.rightofway.partners.loading import load_model
from bayestom.rightofway.partners.modules import PartnerLike
from bayestom.rightofway.results import LaneBenchmark, LaneExplanation, on_the_lane
from bayestom.rightofway.simulator import Simulator
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.rightofway.viewpoint import DEFAULT_LAPSE
from bayestom.study.benchmark import Agents
from bayestom.study.filtering import Inferred
from bayestom.study.harness import count_episodes
from bayestom.study.simulation import simulate_episodes, true_params, varied_params
from bayestom.task.episodes import Episodes
from bayestom.task.logs.log import Log
from bayestom.task.logs.reading import LogLike
from bayestom.task.protocol import Policy, name_of
from bayestom.task.task import Params

MAX_PARTNERS = 1000
_ASSUMPTIONS = ("prior", "model", "params", "objective", "lapse")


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
    seconds: float | None = None,
    seed: int = 0,
) -> Any:
    """A built-in agent, as a function `policy(observation, state)`.

    Args:
        name: `blind`, `prior-only`, `reactive`, `pomcp`, `pomcp-fast`, `bayes` or `oracle`.
        prior: The suite whose scenarios and partner it expects. By default the suite's, or `published`.
        suite: The suite that it will play, if not its prior. Only the oracle learns more from it than the
            rules.
        model, params, objective, lapse: What else it assumes; see `Lane`.
        simulations, particles, seconds: Its effort; see `bayestom.policy`.
    """
    played = next((given for given in (suite, prior) if given is not None), "published")
    lane = Lane(played, prior=prior, model=model, params=params, objective=objective, lapse=lapse)
    return study.policy(lane, name, simulations=simulations, particles=particles, seconds=seconds, seed=seed)


def evaluate(
    policy: Policy,
    suite: SuiteLike | Simulator = "published",
    *,
    episodes: int | None = None,
    seed: int = 0,
    name: str | None = None,
) -> Episodes:
    """Play a policy. `.metrics()` of the result has the scores, and `.estimates()` adds intervals."""
    simulator = suite if isinstance(suite, Simulator) else Simulator(suite)
    return study.evaluate(simulator, policy, episodes=episodes, seed=seed, name=name)


def _assumptions(options: dict[str, Any]) -> dict[str, Any]:
    """Take the options that are a `Lane`'s out of the rest."""
    return {name: options.pop(name) for name in _ASSUMPTIONS if name in options}


def bench(
    agents: Agents | None = None,
    suite: SuiteLike = "published",
    *,
    also: Mapping[str, Policy | str] | None = None,
    episodes: int | None = None,
    seeds: Sequence[int] = (0,),
    prior: SuiteLike | None = None,
    model: PartnerLike | Tables | None = None,
    params: Params | Sequence[Params] | None = None,
    **options: Any,
) -> LaneBenchmark:
    """`bayestom.bench` on a suite. `prior`, `model`, `params` and `options` are as for `policy`."""
    lane = Lane(suite, prior=prior, model=model, params=params, **_assumptions(options))
    return on_the_lane(
        LaneBenchmark, study.bench(lane, agents, also=also, episodes=episodes, seeds=seeds, **options)
    )


def explain(
    agent: Policy | str | Log | pd.DataFrame,
    suite: SuiteLike = "published",
    *,
    episodes: int | None = None,
    seed: int = 0,
    reference_simulations: int | None = None,
    name: str | None = None,
    **options: Any,
) -> Any:
    """`bayestom.explain` on a suite. For a policy, it adds the paper's hard pocket and failure modes.

    The reference always knows the suite's own scenarios and partner. `options` set up a built-in agent; see
    `policy`.
    """
    assumed = _assumptions(options)
    if assumed and not isinstance(agent, str):
        raise BayestomError(
            f"{next(iter(assumed))} sets up a built-in agent; it cannot change {name_of(agent)}."
        )
    settings: dict[str, Any] = {
        "episodes": episodes,
        "seed": seed,
        "reference_simulations": reference_simulations,
        "name": name,
    }
    found = study.explain(Lane(suite, **assumed), agent, **settings, **options)
    return found if found.played.states is None else on_the_lane(LaneExplanation, found)


def simulate(
    suite: SuiteLike = "dynamic",
    episodes: int | None = None,
    *,
    model: PartnerLike | None = None,
    params: Mapping[str, Any] | None = None,
    policy: Policy | None = None,
    partners: int | None = None,
    spread: float = 0.3,
    seed: int = 0,
) -> pd.DataFrame:
    """A log of episodes. Columns named `true_...` hold the hidden state, and no reader looks at them.

    Args:
        model, params: The partner's model file and parameter values, in place of the suite's.
        policy: Who plays our side; by default random actions, which explore the partner well.
        partners: Share the episodes among this many partners, each with its own parameter values.
        spread: The standard deviation of those values about `params`, on the unconstrained scale.
    """
    suite = load_suite(suite)
    loaded, values = (
        load_model(model, suite),
        (dict(suite.parameters) if model is None else {}) | dict(params or {}),
    )
    typical = Simulator(suite, loaded.tabulate(values))
    if partners is None:
        return simulate_episodes(typical, policy, episodes, seed)
    total, rng, frames = count_episodes(typical, episodes), np.random.default_rng(seed), []
    shares = np.array_split(
        np.arange(total), check_count("the number of partners", partners, 1, min(total, MAX_PARTNERS))
    )
    for partner, (numbers, own) in enumerate(
        zip(shares, varied_params(loaded, values, spread, rng), strict=False)
    ):
        frame = simulate_episodes(
            Simulator(suite, loaded.tabulate(own)), policy, len(numbers), int(rng.integers(2**31))
        )
        frames.append(
            frame.assign(episode=frame["episode"] + numbers[0], partner=f"p{partner + 1}", **true_params(own))
        )
    return pd.concat(frames, ignore_index=True)


def infer(
    log: LogLike,
    suite: SuiteLike = "grid",
    *,
    model: PartnerLike | None = None,
    params: Mapping[str, Any] | None = None,
    lapse: float = 0.0,
    particles: int | None = None,
    traits: bool = False,
    keep_style: bool = False,
    seed: int = 0,
) -> Inferred:
    """Filter a log.

    Args:
        suite: Gives the rules, the prior over scenarios and, without `model`, the partner.
        params: Parameter values; the others are the suite's, or their prior medians.
        lapse: The probability that the partner acts at random, and that the scenario is not the suite's.
        particles: Use a particle filter of this size, not the exact one.
        traits: Treat the parameters as each partner's unknown traits, learned over that partner's episodes in
            order. `particles` (64 by default) then counts draws of the traits, and the rest is summed out
            exactly.
        keep_style: With `traits`, a partner also has one style in all its episodes.
    """
    log, lane = read_log(log), Lane(suite, prior=suite, model=model, params=params)
    if keep_style and not traits:
        raise BayestomError(
            "a partner's style is carried between episodes only along with its traits; add --traits."
        )
    if not traits:
        return study.infer(lane, log, particles=particles, lapse=lapse, seed=seed)
    if params:
        raise BayestomError("with traits, every parameter is inferred; do not set any.")
    means: dict[str, np.ndarray] = {}
    options = {"model": model, "lapse": check_probability("lapse", lapse), "keep_style": keep_style}
    parts = filter_meetings(log, means, lane.suite, particles=particles, seed=seed, **options)
    return replace(Inferred.of(lane, log, join_parts(parts, log)), traits=means)

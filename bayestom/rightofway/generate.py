"""Simulated logs, with the hidden truth in extra columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError, check_count
from bayestom.rightofway.harness import Draws, draw_episodes, evaluate
from bayestom.rightofway.partners.loading import PartnerLike, load_model
from bayestom.rightofway.protocol import Policy
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.names import ACTIONS, TAGS
from bayestom.rightofway.simulator import Simulator, State, map_state
from bayestom.rightofway.suites.files import SuiteLike, load_suite

EXPLORING = np.array([0.2, 0.1, 0.3, 0.25, 0.15])  # how often the default policy takes each action
MAX_PARTNERS = 1000


def _explore(simulator: Simulator, draws: Draws, rng: np.random.Generator) -> tuple[State, np.ndarray]:
    """Random actions, all episodes at once: the states `[episode, step]` after each action, and the actions or -1."""
    state, states = simulator.reset(draws.scenario, draws.first), []
    actions = rng.choice(len(ACTIONS), size=draws.steps.shape[:2], p=EXPLORING)
    for t in range(simulator.rules.horizon):
        running = state.outcome == 0
        state = simulator.step(state, actions[:, t], draws.steps[:, t])[0]
        actions[~running, t] = -1
        states.append(state)
    return map_state(lambda *fields: np.stack(fields, axis=1), *states), actions


def _frame(simulator: Simulator, states: State, actions: np.ndarray) -> pd.DataFrame:
    episode, step = np.nonzero(actions >= 0)
    after: State = map_state(lambda field: field[episode, step], states)
    columns: dict[str, Any] = {"episode": episode, "step": step}

    def named(codes: np.ndarray, labels: tuple[Any, ...]) -> Any:
        return (
            pd.Categorical.from_codes(1 * codes, labels)
            if isinstance(labels[0], str)
            else np.array(labels)[codes]
        )

    columns |= {
        "action": named(actions[episode, step], ACTIONS),
        "partner_action": named(after.reading, ACTIONS),
    }
    columns |= {tag: named(on, TAGS[tag]) for tag, on in zip(TAGS, simulator.context(after), strict=True)}
    if simulator.rules.pressure_step is not None:
        columns["timeout_pressure"] = named(lane.pressured(simulator.rules, after.clock.t), ("low", "high"))
    columns |= {"released": after.clock.released, "position": after.x / lane.UNITS}
    if not simulator.rules.misread:
        columns["partner_position"] = after.y / lane.UNITS
    for name, labels in simulator.tables.hidden.items():
        columns[f"true_{name}"] = named(
            simulator.tables.hidden_index(name)[after.static, after.changing], labels
        )
    return pd.DataFrame(columns)


def _play(simulator: Simulator, policy: Policy | None, episodes: int | None, seed: int) -> pd.DataFrame:
    if policy is not None:
        played = evaluate(policy, simulator, episodes=episodes, seed=seed)
        return _frame(simulator, map_state(lambda field: field[:, 1:], played.states), played.actions)
    return _frame(
        simulator,
        *_explore(simulator, draw_episodes(simulator, episodes, seed), np.random.default_rng([seed, 1])),
    )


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
    loaded = load_model(model, suite)
    values = loaded.settings((dict(suite.parameters) if model is None else {}) | dict(params or {}))

    if partners is None:
        return _play(Simulator(suite, loaded.tabulate(values)), policy, episodes, seed)
    total = check_count(
        "the number of episodes", (suite.episodes or len(suite.scenarios)) if episodes is None else episodes
    )
    check_count("the number of partners", partners, most=min(total, MAX_PARTNERS))
    rng, centre, frames = np.random.default_rng(seed), loaded.unconstrain(values), []
    if not (np.isfinite(centre).all() and 0 <= spread < np.inf):
        raise BayestomError(
            "partners can vary only about values inside the priors' supports, with a spread from 0 up."
        )
    for partner, numbers in enumerate(np.array_split(np.arange(total), partners)):
        own = loaded.constrain(centre + spread * rng.standard_normal(len(centre)))
        frame = _play(Simulator(suite, loaded.tabulate(own)), policy, len(numbers), int(rng.integers(2**31)))
        truth = {f"true_{name}": float(value) for name, value in own.items() if not np.ndim(value)}
        frames.append(frame.assign(episode=frame["episode"] + numbers[0], partner=f"p{partner + 1}", **truth))
    return pd.concat(frames, ignore_index=True)

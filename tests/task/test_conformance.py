"""What holds for every built-in task."""

from functools import cache

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import bayestom as bt
from bayestom.task.loading import BUILT_IN
from tests.task import rules

# Each task's rules in plain Python, a short horizon, and a parameter to plant among three values.
CASES = {
    "right-of-way": (rules.Lane(), 4, "noise", [0.05, 0.15, 0.3]),
    "rps-bots": (rules.Bots(), 3, "follows_rule", [0.6, 0.7, 0.8]),
    "prisoners-dilemma": (rules.Dilemma(), 4, "tremble", [0.1, 0.2, 0.3]),
}
pytestmark = pytest.mark.parametrize("name", BUILT_IN)
load = cache(bt.load_task)


@cache
def short(name):
    return load(name).changed(horizon=CASES[name][1])


def test_the_filter_equals_enumeration(name):
    log = bt.simulate(load(name), 20, seed=1)
    result = bt.infer(load(name), log)
    episodes = log.groupby(log.step.eq(0).cumsum())
    for (_, rows), first in zip(episodes, result.log.starts, strict=False):
        for length in {1, (len(rows) + 1) // 2, len(rows)}:
            expected = CASES[name][0].posterior_of(rows[:length])
            assert result.marginals[result.scored][first + length - 1] == pytest.approx(expected, abs=1e-9)


def test_a_planted_parameter_comes_back(name):
    task, (*_, parameter, values) = load(name), CASES[name]
    log = bt.read_log(bt.simulate(task, 200, params={parameter: values[1]}, seed=2), task)
    evidence = [bt.infer(task, log, {parameter: value}).log_evidence.sum() for value in values]
    assert np.argmax(evidence) == 1


def test_the_planner_equals_brute_force_and_returns_its_value(name):
    optimum, found = (
        CASES[name][0].optimum(CASES[name][1]),
        bt.bench(short(name), ["bayes", "reactive"], episodes=200),
    )
    assert found.audit.values["bayes"] == pytest.approx(
        (optimum, optimum), abs=1e-4 * short(name).viewpoint.scale
    )
    for agent in ("bayes", "reactive"):
        scores = found.runs[agent][0].scores
        assert abs(scores.mean() - found.audit.values[agent][0]) <= 4 * scores.std() / np.sqrt(200) + 1e-6


def test_the_parts_of_an_explanation_add_up(name):
    size = len(short(name).simulator.hypotheses)

    def stubborn(_observation, state):
        return {"action": (state or 0) % 2, "state": (state or 0) + 1, "belief": np.eye(size)[1]}

    parts = bt.explain(short(name), stubborn, episodes=200).parts
    means = {part: estimate.mean for part, estimate in parts.items()}
    assert means["gap"] == pytest.approx(means["unknowable"] + means["regret"] + means["remainder"])
    assert means["regret"] == pytest.approx(means["inference"] + means["control"]) and means["regret"] > 0
    assert abs(means["remainder"]) <= parts["remainder"].high - parts["remainder"].low + 1e-9


def test_recorded_play_has_the_regret_of_the_agent_that_made_it(name):
    def alternating(_observation, state):
        return {"action": (state or 0) % 2, "state": (state or 0) + 1}

    log = bt.simulate(short(name), 20, policy=alternating, seed=3)
    recorded = bt.explain(short(name), log)
    assert recorded.played.taken.sum() == len(log)
    if not short(name).per_subject:  # else `simulate` draws subject by subject, and so other episodes
        live = bt.explain(short(name), alternating, episodes=20, seed=3)
        assert recorded.losses.regret == pytest.approx(live.losses.regret, abs=1e-9)
    paid = [
        rules.Dilemma.payoffs[t % 2][move == "defect"]
        for t, move in zip(log.step, log.partner_action, strict=True)
    ]
    assert name != "prisoners-dilemma" or recorded.played.rewards[recorded.played.taken] == pytest.approx(
        paid
    )


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_it_is_a_gymnasium_environment(name):
    check_env(
        gymnasium.make("bayestom.task:bayestom/Task-v0", task=short(name)).unwrapped, skip_render_check=True
    )

"""Every planner against the tiger problem's values, worked out by plain recursion."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pomdp_py
import pytest

from bayestom import BayestomError
from bayestom.inference import Posterior
from bayestom.planning import (
    POMCP,
    Belief,
    BeliefPoint,
    ExactPlanner,
    FastPOMCP,
    Problem,
    pomdp_agent,
    read_pomdp,
)
from pomdp.tiger import reward, tiger


def true_values(left, steps, discount=1.0):
    """Of listening, opening left and opening right, when the tiger is left with this probability."""
    listen = -1.0
    for hit in (0.85, 0.15) if steps > 1 else ():
        chance = left * hit + (1 - left) * (1 - hit)
        listen += discount * chance * max(true_values(left * hit / chance, steps - 1, discount))
    return [listen, 10 - 110 * left, -100 + 110 * left]


@pytest.fixture(scope="module")
def tables():
    return tiger().tables


def start(tables, left, horizon, **options):
    problem = Problem.from_rewards(
        tables, reward, horizon=horizon, ends=["open_left", "open_right"], **options
    )
    return Belief.start(problem, Posterior.over("tiger", {"left": left, "right": 1 - left}))


@pytest.mark.parametrize(
    ("left", "horizon", "discount"), [(0.5, 1, 1), (0.5, 6, 1), (0.97, 4, 0.9), (0.2, 7, 0.8)]
)
def test_the_exact_planner_gives_the_true_values(tables, left, horizon, discount):
    values = ExactPlanner().plan(start(tables, left, horizon, discount=discount)).values
    np.testing.assert_allclose(values, true_values(left, horizon, discount), atol=1e-9)


@pytest.mark.parametrize(
    ("planner", "many"), [(FastPOMCP, 400_000), pytest.param(POMCP, 150_000, marks=pytest.mark.slow)]
)
def test_both_pomcps_converge_to_the_true_values(tables, planner, many):
    belief, expected = start(tables, 0.85, 3), true_values(0.85, 3)
    few, lots = (planner(count, 150, rollouts=True).plan(belief, seed=1) for count in (200, many))
    assert lots.action == np.argmax(expected)
    assert abs(lots.values[0] - expected[0]) < min(0.8, abs(few.values[0] - expected[0]))
    evenly = planner(30_000, 1e6, rollouts=True).plan(
        start(tables, 0.85, 1), seed=1
    )  # so that poor actions are tried too
    np.testing.assert_allclose(evenly.values, true_values(0.85, 1), atol=4 * 40 / np.sqrt(10_000))


def test_pomdp_py_runs_repeatably_and_quietly_and_leaves_the_global_generator_alone(tables, capsys):
    belief, before = start(tables, 0.5, 3), random.getstate()
    first, again, other = (
        POMCP(300, 100, rollouts=True).plan(belief, seed=seed).values.tolist() for seed in (1, 1, 2)
    )
    assert first == again != other
    assert random.getstate() == before
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(("left", "best"), [(0.5, "listen"), (1.0, "open_right")])
def test_the_plain_agent_works_with_other_pomdp_py_planners(tables, left, best):
    random.seed(0)
    for make in (
        lambda agent: pomdp_py.POUCT(
            max_depth=3, num_sims=2000, exploration_const=100, rollout_policy=agent.policy_model
        ),
        lambda agent: pomdp_py.ValueIteration(horizon=2, discount_factor=0.95),
    ):
        agent = pomdp_agent(start(tables, left, 2), particles=100)
        assert make(agent).plan(agent).name == best


def test_the_plain_agent_offers_its_actions_as_pomdp_py_s_rollout_planner_wants_them(tables):
    agent = pomdp_agent(start(tables, 0.5, 2), particles=20)
    planner = pomdp_py.PORollout(num_sims=20, max_depth=2, rollout_policy=agent.policy_model, particles=True)
    assert planner.plan(agent) in agent.all_actions


def test_pomdp_py_writes_the_plain_agent_to_a_file_with_the_true_values(tables, tmp_path):
    pomdp_py.to_pomdp_file(pomdp_agent(start(tables, 0.85, 3)), tmp_path / "tiger.pomdp", discount_factor=1.0)
    written = BeliefPoint.start(read_pomdp(tmp_path / "tiger.pomdp").within(5))
    np.testing.assert_allclose(ExactPlanner().plan(written).values, true_values(0.85, 3), atol=1e-6)


def test_the_plain_agent_of_a_process_rolls_out_with_the_best_action_for_each_state():
    process = read_pomdp(Path(__file__).parents[2] / "pomdp" / "helper.pomdp")
    agent = pomdp_agent(BeliefPoint.start(process), particles=10)
    taken = Counter(agent.policy_model.rollout(state).name for state in agent.belief.particles)
    assert taken == {"bring-hammer": 6, "bring-saw": 4}


def test_bad_settings_are_refused(tables):
    with pytest.raises(BayestomError, match="discount must be a probability"):
        start(tables, 0.5, 3, discount=1.5)
    with pytest.raises(BayestomError, match="number of simulations"):
        FastPOMCP(0)
    with pytest.raises(BayestomError, match="too large or too random"):
        ExactPlanner(max_nodes=20).plan(start(tables, 0.5, 12))

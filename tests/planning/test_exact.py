"""The exact planner against brute force, on seeded random processes and problems."""

from dataclasses import replace

import numpy as np
import pytest

from bayestom import BayestomError
from bayestom.core.errors import TooLargeError
from bayestom.inference.posterior import log
from bayestom.planning import Belief, BeliefPoint, ExactPlanner, read_pomdp
from bayestom.planning.exact import bounds
from tests.planning.brute_force import problem_values, process_values, random_problem, random_process

PLANNER = ExactPlanner(max_nodes=100_000)


def test_random_processes_get_their_true_values_at_every_step():
    for seed in range(120):
        point = BeliefPoint.start(random_process(seed, horizon=3))
        while point.visible != -1:
            plan = PLANNER.plan(point)
            np.testing.assert_allclose(plan.values, process_values(point), atol=1e-11, err_msg=str(seed))
            outcomes = point.process.outcomes(point.visible, plan.action)
            point = point.even_if_ended(
                plan.action, outcomes.observation[point.probs[outcomes.hidden].argmax()]
            )


@pytest.mark.parametrize("bound", ["table", "relaxed"])
def test_random_problems_get_their_true_values_with_either_bound(monkeypatch, bound):
    if bound == "relaxed":
        monkeypatch.setattr(bounds, "MAX_TABLE_WORK", 0)
    for seed in range(80):
        problem = random_problem(seed)
        values = PLANNER.plan(Belief.start(problem)).values
        np.testing.assert_allclose(values, problem_values(problem), atol=1e-11, err_msg=str(seed))


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e7, 0), (1e100, 0), (1, 1e8), (1e-9, -1e-3)])
def test_the_action_is_the_same_at_any_scale_and_offset_of_reward(scale, offset):
    for seed in range(40):
        process = random_process(seed, horizon=3, may_end=False)
        if seed % 2:  # whole rewards make exact ties
            process = replace(process, rewards=process.rewards.round())
        moved = replace(process, rewards=scale * process.rewards + offset)
        actions = [PLANNER.plan(BeliefPoint.start(each)).action for each in (process, moved)]
        assert actions[0] == actions[1], seed


def test_a_rare_state_with_high_stakes_counts():
    problem = next(
        p for p in map(random_problem, range(99)) if p.role.shape[0] == len(np.unique(p.role)) == 2
    )
    weights = np.where(problem.role == problem.role.max(), 1e-14, 1.0)
    weights /= weights.sum()
    stakes = np.where(np.arange(problem.reward.shape[-1]) == problem.role.max(), 1e14, 1)
    problem = replace(problem, reward=problem.reward * stakes)
    belief = Belief.start(problem, problem.tables.posterior(log(weights)))
    np.testing.assert_allclose(PLANNER.plan(belief).values, problem_values(problem, weights), rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "horizon", "value"),
    [("shuttle.95.POMDP", 6, 7.3265), ("cheese.95.POMDP", 5, 0.608), ("4x3.95.POMDP", 5, 0.090)],
)
def test_standard_problems_have_their_known_values(data, name, horizon, value):
    start = BeliefPoint.start(read_pomdp(data(f"pomdp/{name}")).within(horizon))
    assert PLANNER.plan(start).values.max() == pytest.approx(value, abs=5e-4)


def test_a_discounted_process_with_few_beliefs_is_solved(data):
    start = BeliefPoint.start(read_pomdp(data("pomdp/Tiger.pomdp")))
    assert 19.3711 < ExactPlanner().plan(start).values.max() < 19.3721  # SARSOP's bounds


def test_what_cannot_be_solved_is_refused(data):
    with pytest.raises(TooLargeError, match="more beliefs than can be searched"):
        ExactPlanner(20_000).plan(BeliefPoint.start(read_pomdp(data("pomdp/Hallway.pomdp"))))
    with pytest.raises(TooLargeError, match="misread"):
        PLANNER.plan(Belief.start(random_problem(0, misread=0.1)))
    with pytest.raises(BayestomError, match="Give it a horizon"):
        PLANNER.plan(BeliefPoint.start(replace(random_process(0), discount=1.0)))

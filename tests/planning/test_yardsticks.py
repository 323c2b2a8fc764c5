"""Each yardstick's value is what it really earns, and no simple rival of its kind earns more."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

import bayestom as bt
from bayestom.inference.posterior import log
from bayestom.planning import Belief, BeliefPoint, Plan, Process, oracle, prior_only, reactive, solve
from bayestom.planning.process import ENDED
from bayestom.rightofway import Lane
from tests.planning.brute_force import problem_values, random_problem, random_process
from tests.planning.playing import expected_return, simulated_return


def told_values(process, sweeps):
    """Value iteration with the hidden state known, as `[visible, action, hidden]`."""
    size = len(process.hidden)
    dynamics = process.dynamics.toarray().reshape(-1, size, len(process.observations), size)[
        process.situation
    ]
    rewards = np.einsum("vahon,vaoh->vah", dynamics, process.rewards[process.payoff])
    values = np.zeros((len(process.situation) + 1, size))  # ENDED indexes the last row
    for _ in range(sweeps):
        steps = rewards + process.discount * np.einsum(
            "vahon,vaon->vah", dynamics, values[process.next_visible]
        )
        values[:-1] = steps.max(axis=1)
    return steps


class Table:
    """A policy that maps the visible state and the last observation to an action."""

    def __init__(self, actions):
        self.actions = actions

    def plan(self, point):
        return Plan(self.actions[point.visible, point.observation], None)


@pytest.mark.parametrize("horizon", [4, None])
def test_the_oracle_is_value_iteration_with_the_hidden_state_known(horizon):
    for seed in range(25):
        process = random_process(seed, horizon=horizon)
        found, truth = oracle(process), told_values(process, horizon or 50)
        assert found.value == pytest.approx(truth[0].max(axis=0) @ process.start, abs=1e-9)
        for hidden, sure in enumerate(np.eye(len(process.hidden))):
            plan = found.plan(BeliefPoint(process, 0, log(sure)))
            assert plan.values == pytest.approx(truth[0, :, hidden], abs=1e-9)


def test_with_a_horizon_the_values_are_what_is_earned_and_come_in_order():
    for seed in range(18):
        process = random_process(seed, horizon=4)
        start, values = BeliefPoint.start(process), []
        for planner in (prior_only(process), reactive(process)):
            assert planner.value == pytest.approx(expected_return(planner, start), abs=1e-9)
            values.append(planner.value)
        values += [solve(process, effort=1, gap=0).upper, oracle(process).value]
        assert (np.diff(values) > -1e-9).all()


def test_without_a_horizon_the_values_are_what_is_earned_and_come_in_order():
    for seed in (1, 4):
        process = random_process(seed)
        unlearning, reacting = prior_only(process), reactive(process)
        for planner in (unlearning, reacting):
            mean, error = simulated_return(planner, process, episodes=60, steps=10)
            assert planner.value == pytest.approx(mean, abs=4 * error + 0.01)
        values = unlearning.value, reacting.value, solve(process, effort=0.01).upper, oracle(process).value
        assert (np.diff(values) > -1e-9).all()


def test_reactive_finds_the_best_table_of_small_processes():
    compared = 0
    for seed in range(70):
        process = random_process(seed, horizon=3)
        if (len(process.situation), len(process.actions), len(process.observations)) != (3, 2, 2):
            continue
        nodes = [(0, -1), *itertools.product([1, 2], [0, 1])]
        tables = (Table(dict(zip(nodes, actions, strict=True))) for actions in np.ndindex((2,) * len(nodes)))
        best = max(expected_return(table, BeliefPoint.start(process)) for table in tables)
        assert reactive(process).value == pytest.approx(best, abs=1e-9)
        compared += 1
    assert compared >= 3


def test_reactive_tosses_a_coin_where_two_states_look_alike():
    """Each state has an action that pays 1 and leads to the other; the wrong one costs 1 and stays."""
    moves = np.zeros((1, 2, 1), int)
    process = Process(
        actions=(0, 1),
        observations=("nothing",),
        hidden=(0, 1),
        situation=np.array([[0, 1]]),
        dynamics=csr_array([[0, 1], [0, 1], [1, 0], [1, 0]]),
        next_visible=moves,
        payoff=np.array([[[0], [1]]]),
        rewards=np.array([[1, -1], [-1, 1]]),
        start=np.array([0.5, 0.5]),
        discount=0.9,
    )
    assert prior_only(process).value == pytest.approx(-9)
    found = reactive(process)
    assert found.value >= 0  # what even odds earn
    later = BeliefPoint.start(process).after(0, 0)
    assert {found.plan(later, seed=seed).action for seed in range(20)} == {0, 1}


def test_the_yardsticks_ignore_the_belief_and_prior_only_the_last_observation_too():
    process = random_process(4, horizon=4)
    start, sure = BeliefPoint.start(process), log(np.eye(len(process.hidden)))
    unlearning, reacting = prior_only(process), reactive(process)
    for visible in range(len(process.situation)):
        points = [replace(start, visible=visible, log_probs=belief, observation=0) for belief in sure]
        assert len({reacting.plan(point).action for point in points}) == 1
        points += [replace(points[0], observation=seen) for seen in range(len(process.observations))]
        assert len({unlearning.plan(point).action for point in points}) == 1


def problem_return(planner, belief):
    """What a planner earns in a problem, over every history."""
    problem, action, total = belief.problem, planner.plan(belief).action, 0.0
    place, ledger, tables = belief.places[0], belief.ledgers[0], belief.problem.tables
    situation = problem.place_situation[place] + problem.ledger_situation[ledger] + action
    for outcome, cue in itertools.product(range(len(tables.observations)), [0, 1]):
        chances = belief.filter.joint[0] * tables.kernel[situation, outcome, tables.kind].sum(axis=2)
        chances *= problem.cue[ledger, problem.role] == cue
        event = problem.event[place, action, outcome]
        total += (chances * problem.reward[ledger, action, event, problem.role]).sum()
        if chances.any() and problem.next_ledger[ledger, action, event, cue] != ENDED:
            total += (
                problem.discount * chances.sum() * problem_return(planner, belief.after(action, outcome, cue))
            )
    return total


def test_in_problems_too_the_values_are_what_is_earned():
    for seed in range(15):
        problem = random_problem(seed)
        for planner in (prior_only(problem), reactive(problem)):
            assert planner.value == pytest.approx(problem_return(planner, Belief.start(problem)), abs=1e-9)
        assert oracle(problem).value >= problem_values(problem).max() - 1e-9


def test_they_plan_afresh_in_a_state_that_their_model_cannot_reach():
    for seed in range(15):
        problem = random_problem(seed)
        problem = replace(problem, next_ledger=np.minimum(problem.next_ledger, 4))  # nothing leads to 5
        start = Belief.start(problem)
        last_step = replace(start, ledgers=np.array([5]))
        rewards = problem_values(last_step_alone(problem))
        assert oracle(start).plan(last_step).values == pytest.approx(rewards)
        for planner in (prior_only(start), reactive(start)):
            assert rewards[planner.plan(last_step).action] == pytest.approx(rewards.max())


def last_step_alone(problem):
    by_ledger = "ledger_situation", "cue", "next_ledger", "reward", "ledger_rollout"
    return replace(problem, **{name: getattr(problem, name)[-1:] for name in by_ledger})


@pytest.mark.slow
def test_rps_bots_has_its_known_yardsticks():
    process = bt.load_task("rps-bots").process()
    assert oracle(process).value == pytest.approx(24.529, abs=5e-4)
    assert reactive(process).value > 12.43  # the best table on the last moves that is the same in each round


@pytest.mark.slow
def test_the_published_suite_has_its_known_oracle():
    beliefs, weights = zip(*Lane("published").viewpoint.starts(), strict=True)
    assert oracle(beliefs, weights=weights).value == pytest.approx(0.6584, abs=1e-6)

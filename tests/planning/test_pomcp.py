"""Both POMCPs against brute force, with a guide and with rollouts, on seeded random problems."""

import threading
from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
import pytest

from bayestom.core.machine import check_stop, run_threads
from bayestom.planning import POMCP, Belief, BeliefPoint, ExactPlanner, FastPOMCP, read_pomdp
from bayestom.planning.action_values import action_value
from bayestom.planning.exact import planner as exact_planner
from bayestom.planning.mechanics import informed
from bayestom.planning.mechanics.arrays import mechanics_of
from bayestom.planning.pomcp import bridge, fast, guide
from tests.planning.brute_force import problem_values, process_values, random_problem, random_process


def test_with_a_guide_a_few_simulations_give_the_true_values():
    processes = [random_process(seed, horizon=3) for seed in range(15)]
    cases = [(start, process_values(start)) for start in map(BeliefPoint.start, processes)]
    cases += [(Belief.start(problem), problem_values(problem)) for problem in map(random_problem, range(15))]
    for start, truth in cases:
        for planner in (FastPOMCP(2000, rollouts=False), POMCP(50, rollouts=False)):
            plan = planner.plan(start)
            assert plan.values[plan.action] == pytest.approx(truth.max(), abs=0.02)
            assert truth[plan.action] > truth.max() - 0.02


@pytest.mark.parametrize(("planner", "left"), [(FastPOMCP(50_000), 0.1), (POMCP(3_000), 0.6)])
def test_search_makes_up_for_a_poor_guide(planner, left):
    starts = [BeliefPoint.start(random_process(seed, horizon=4, may_end=False)) for seed in range(0, 36, 3)]
    best = np.array([process_values(start).max() for start in starts])
    few, many = (
        [replace(each, effort=0).plan(start).values.max() for start in starts]
        for each in (FastPOMCP(2), planner)
    )
    assert np.abs(best - many).sum() < left * np.abs(best - few).sum()


@pytest.mark.parametrize("noise", [{}, {"lapse": 0.3}, {"misread": 0.3}])
@pytest.mark.parametrize(("planner", "error"), [(FastPOMCP(100_000), 0.08), (POMCP(4_000), 0.3)])
def test_with_rollouts_the_search_converges(planner, error, noise):
    problems = [random_problem(seed, horizon=2, **noise) for seed in range(6)]
    plans = [replace(planner, rollouts=True).plan(Belief.start(problem)) for problem in problems]
    found, best = (
        [values.max() for values in each]
        for each in ([p.values for p in plans], map(problem_values, problems))
    )
    np.testing.assert_allclose(found, best, atol=error)


@pytest.mark.parametrize("rollouts", [True, False])
@pytest.mark.parametrize("kind", [FastPOMCP, POMCP])
def test_by_default_the_search_is_the_same_at_any_scale_of_reward(kind, rollouts):
    for problem in map(random_problem, range(3)):
        plain, *scaled = (
            kind(200, rollouts=rollouts)
            .plan(Belief.start(replace(problem, reward=problem.reward * scale)))
            .values
            / scale
            for scale in (1, 2.0**-60, 2.0**60)
        )
        np.testing.assert_allclose(scaled, [plain, plain], rtol=1e-6)


def test_a_discounted_process_is_played_well(data):
    start = BeliefPoint.start(read_pomdp(data("pomdp/Tiger.pomdp")))
    for planner in (FastPOMCP(1000), POMCP(100)):
        beliefs = start, start.after(0, 0), start.after(0, 0).after(0, 0)
        assert [planner.plan(belief).action for belief in beliefs] == [0, 0, 2]
        assert planner.plan(start).values[0] == pytest.approx(19.37, abs=0.05)


def test_alias_tables_keep_every_probability_however_small():
    process = random_process(5)
    dynamics = process.dynamics.copy()
    dynamics.data **= 12
    dynamics = dynamics / dynamics.sum(axis=1)[:, None]
    rows = mechanics_of(replace(process, dynamics=dynamics)).rows
    lengths, slots = np.diff(rows.starts), rows.slots
    row, drawn = np.arange(len(lengths)).repeat(lengths), np.zeros(dynamics.shape)
    for side, share in enumerate([slots["stay"], 1 - slots["stay"]]):
        column = slots["outcome"][:, side] * len(process.hidden) + slots["target"][:, side]
        np.add.at(drawn, (row, column), share / lengths[row])
    assert rows.probability.min() < 1e-12
    np.testing.assert_allclose(drawn, dynamics.toarray(), rtol=1e-9)


@pytest.mark.parametrize(
    ("module", "planner"),
    [(exact_planner, ExactPlanner(50_000)), (fast, FastPOMCP(200_000)), (bridge, POMCP(200_000))],
)
def test_a_search_on_a_worker_thread_stops_when_its_caller_is_interrupted(monkeypatch, module, planner):
    start, searching, stopped = BeliefPoint.start(random_process(1)), threading.Event(), []

    def wait_for_the_interrupt():
        searching.set()
        for _ in range(10_000):
            check_stop()
            threading.Event().wait(0.001)

    def work(item):
        if item == "interrupt":
            searching.wait(60)
            raise KeyboardInterrupt
        try:
            planner.plan(start)
        except CancelledError:
            stopped.append(True)

    monkeypatch.setattr(module, "check_stop", wait_for_the_interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_threads(work, ["interrupt", "plan"], threads=2)
    assert stopped


def test_one_exact_step_onto_exact_values_gives_each_action_s_value():
    for seed in range(6):
        start = BeliefPoint.start(random_process(seed, horizon=2))
        found = [action_value(FastPOMCP(200), start, action) for action in start.process.actions]
        np.testing.assert_allclose(found, process_values(start), atol=1e-9)


def test_a_process_too_large_for_any_table_is_still_searched(monkeypatch):
    monkeypatch.setattr(guide, "_MAX_SWEEP", 0)
    monkeypatch.setattr(informed, "MAX_WORK", 0)
    start = BeliefPoint.start(random_process(2, horizon=2))
    assert FastPOMCP(100_000).plan(start).values.max() == pytest.approx(process_values(start).max(), abs=0.05)

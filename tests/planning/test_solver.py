"""The solver's bounds and policy, against brute force and against published bounds."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import bayestom as bt
from bayestom import BayestomError
from bayestom.core.errors import TooLargeError
from bayestom.inference.posterior import log
from bayestom.planning import Belief, BeliefPoint, read_pomdp, solve
from bayestom.planning.process import EpisodeOverError
from bayestom.planning.solver import rounds, tables
from bayestom.rightofway import Lane
from tests.planning.brute_force import problem_values, process_values, random_problem, random_process
from tests.planning.playing import expected_return, simulated_return

ROUNDING = 1e-9

# From SARSOP (Kurniawati, Hsu and Lee 2008), to its last digit.
CONVERGED = {
    "Tiger.pomdp": (19.3711, 19.3721),
    "1d.POMDP": (1.2603, 1.2613),
    "4x3.95.POMDP": (1.8899, 1.8909),
    "cheese.95.POMDP": (3.4853, 3.4862),
    "shuttle.95.POMDP": (32.8890, 32.8897),
}
AFTER_TEN_SECONDS = {
    "Hallway.pomdp": (0.970, 1.220),
    "Hallway2.pomdp": (0.258, 0.930),
    "TagAvoid.pomdp": (-6.33, -1.31),
}


@pytest.fixture(params=["all states at once", "only the states met"])
def either_size(request, monkeypatch):
    """Large tasks share their ceiling, and begin with no vectors but the floor."""
    if request.param == "only the states met":
        monkeypatch.setattr(tables, "SMALL", 0)


@pytest.mark.usefixtures("either_size")
def test_bounds_hold_the_true_value_and_the_policy_earns_the_lower_one_at_any_moment():
    for seed in range(21):
        process = random_process(seed, horizon=4)
        start = BeliefPoint.start(process)
        truth = process_values(start).max()
        for effort in (0, 2e-5, 1):
            found = solve(process, effort=effort, gap=0)
            assert found.lower - ROUNDING <= expected_return(found, start) <= truth + ROUNDING
            assert found.upper >= truth - ROUNDING
        assert found.stopped == "gap"
        assert found.gap < 1e-8


def test_discounted_bounds_hold_the_true_value_and_the_policy_earns_the_lower_one():
    for seed in range(12):
        process = replace(random_process(seed, may_end=seed % 2), discount=0.1)
        tail = np.abs(process.rewards).max() * 0.1**4 / 0.9
        truth = process_values(BeliefPoint.start(process.within(4))).max()
        for effort in (0, 0.02):
            found = solve(process, effort=effort, gap=1e-7)
            assert found.lower - tail <= truth <= found.upper + tail
            assert expected_return(found, BeliefPoint.start(process), steps=4) >= found.lower - tail
        assert found.gap <= 1e-7


def test_discounted_bounds_only_ever_tighten_around_those_of_a_long_horizon():
    for seed in range(20):
        process = replace(random_process(seed, may_end=seed % 2), discount=0.8)
        endless, long = (
            solve(process, effort=0.02, gap=1e-6),
            solve(process.within(110), effort=0.02, gap=1e-4),
        )
        _, lowers, uppers = np.array(endless.history).T
        assert (np.diff(lowers) >= -ROUNDING).all()
        assert (np.diff(uppers) <= ROUNDING).all()
        assert endless.lower - ROUNDING <= long.upper
        assert long.lower - ROUNDING <= endless.upper


@pytest.mark.usefixtures("either_size")
def test_problems_with_places_and_cues_get_their_true_value():
    for seed in range(25):
        problem = random_problem(seed)
        found = solve(problem, effort=1, gap=0)
        assert [found.lower, found.upper] == pytest.approx([problem_values(problem).max()] * 2, abs=1e-8)


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e4), (0, 0)])
def test_any_scale_of_reward_is_solved_alike(scale, offset):
    for seed in range(4):
        plain = random_process(seed, may_end=False)
        truth = solve(plain, effort=0.1, gap=1e-7).lower * scale + offset / (1 - plain.discount)
        found = solve(replace(plain, rewards=plain.rewards * scale + offset), effort=0.1, gap=1e-5 * scale)
        assert [found.lower, found.upper] == pytest.approx([truth] * 2, abs=2e-5 * scale, rel=0)


def test_the_default_gap_follows_the_size_of_the_returns(data):
    tiger = read_pomdp(data("pomdp/Tiger.pomdp"))
    for scale in (1e-9, 1e9):
        found = solve(replace(tiger, rewards=tiger.rewards * scale), effort=0.5)
        assert found.stopped == "gap"
        assert found.lower == pytest.approx(19.3714 * scale, rel=0.01)


def test_without_a_future_the_best_reward_is_the_answer():
    process = replace(random_process(1), discount=0.0)
    found = solve(process, effort=1, gap=0)
    truth = process_values(BeliefPoint.start(process.within(1))).max()
    assert [found.lower, found.upper] == pytest.approx([truth] * 2)


def test_every_action_has_a_sound_value_at_any_belief_and_tightening_makes_the_best_exact():
    for seed in range(15):
        process, rng = random_process(seed, horizon=4), np.random.default_rng(seed)
        found = solve(process, effort=1)
        point = BeliefPoint(
            process, len(process.situation) // 4, log(rng.dirichlet([1] * len(process.hidden)))
        )
        truth = process_values(point)
        assert (found.plan(point).values <= truth + ROUNDING).all()
        assert found.tighten(point, effort=1, gap=0) == pytest.approx([truth.max()] * 2, abs=1e-8)
        assert found.plan(point).values.max() == pytest.approx(truth.max(), abs=1e-8)


def test_rehearsing_a_copy_makes_all_values_exact_near_the_end_and_leaves_the_original():
    improved = 0
    for seed in range(30):
        process = random_process(seed, horizon=2)
        start, found = BeliefPoint.start(process), solve(process, effort=0)
        before, twin = found.plan(start).values, found.copy()
        twin.rehearse([start], effort=1)
        assert twin.plan(start).values == pytest.approx(process_values(start), abs=ROUNDING)
        assert (found.plan(start).values == before).all()
        improved += (twin.plan(start).values > before + 1e-6).any()
    assert improved


@pytest.mark.parametrize("name", CONVERGED)
def test_the_small_standard_problems_close(data, name):
    found, (lower, upper) = solve(read_pomdp(data(f"pomdp/{name}")), effort=5), CONVERGED[name]
    assert found.gap <= 0.001
    assert max(found.lower, lower - 5e-5) <= min(found.upper, upper + 5e-5)


@pytest.mark.parametrize("name", AFTER_TEN_SECONDS)
def test_the_large_standard_problems_come_as_close_as_sarsop(data, name):
    found, (lower, upper) = solve(read_pomdp(data(f"pomdp/{name}")), effort=1), AFTER_TEN_SECONDS[name]
    assert max(found.lower, lower) <= min(found.upper, upper)
    assert found.gap <= upper - lower


@pytest.mark.parametrize("effort", [1, 0.002])
def test_the_simulated_return_lies_between_the_bounds(data, effort):
    process = replace(read_pomdp(data("pomdp/4x3.95.POMDP")), discount=0.85)
    found = solve(process, effort=effort)
    mean, error = simulated_return(found, process, episodes=40, steps=35)
    assert found.lower - 4 * error <= mean <= found.upper + 4 * error


@pytest.mark.slow
def test_rps_bots_is_certified():
    found = bt.solve("rps-bots", effort=1.5)
    assert found.gap < 0.3
    assert found.upper > 22.72  # what a one-round best reply on the exact posterior earns in simulation


@pytest.mark.slow
def test_the_published_suite_has_its_known_optimum():
    found = bt.solve(Lane("published"), effort=1, gap=1e-6)
    assert [found.lower, found.upper] == pytest.approx([0.6534] * 2, abs=2e-6)


def test_a_state_that_the_start_ruled_out_is_planned_for_when_it_turns_out_true():
    checked = 0
    for seed in range(25):
        problem = random_problem(seed)
        first, last = np.zeros((2, *problem.tables.initial.shape))
        first[0, 0] = last[-1, 0] = 1
        start, surprise = (
            Belief.start(problem, problem.tables.posterior(log(joint))) for joint in (first, last)
        )
        found, truth = solve(start, effort=1), problem_values(problem, last)
        assert truth[found.plan(surprise).action] >= truth.max() - 0.01
        assert found.tighten(surprise, effort=1, gap=0) == pytest.approx([truth.max()] * 2, abs=1e-8)
        checked += abs(truth.max() - found.lower) > 0.01
    assert checked > 3


def test_several_starts_share_a_budget_and_counted_work_gives_one_result_on_any_threads():
    processes, weights = [replace(random_process(seed), discount=0.95) for seed in (2, 4, 5)], [1, 2, 5]
    one, two = (solve(processes, weights=weights, effort=0.003, gap=0, threads=threads) for threads in (1, 2))
    assert one.stopped == "effort"
    assert (one.intervals == two.intervals).all()
    assert one.lower == pytest.approx(np.average(one.intervals[:, 0], weights=weights))
    for process, (lower, upper) in zip(processes, one.intervals, strict=True):
        alone = solve(process, effort=0.02)
        assert max(lower, alone.lower) <= min(upper, alone.upper) + ROUNDING


def test_threads_that_share_their_findings_reach_the_same_bounds(data):
    process = read_pomdp(data("pomdp/4x3.95.POMDP"))
    found = solve(process, threads=3)
    assert found.gap <= 0.001
    assert max(found.lower, 1.8898) <= min(found.upper, 1.8900)
    assert found.plan(BeliefPoint.start(process)).values.max() >= found.lower - ROUNDING


def test_threads_may_plan_at_once():
    process, rng = random_process(4), np.random.default_rng(0)
    found = solve(process, effort=0.01)
    points = [BeliefPoint(process, 0, log(probs)) for probs in rng.dirichlet([1] * len(process.hidden), 200)]
    with ThreadPoolExecutor(4) as pool:
        together = [plan.values for plan in pool.map(found.plan, points)]
    assert np.array_equal(together, [found.plan(point).values for point in points])


def test_ctrl_c_keeps_the_best_so_far_unless_the_run_must_be_repeatable(data, monkeypatch):
    process, jobs, calls = read_pomdp(data("pomdp/Hallway.pomdp")), rounds.Rounds._jobs, []

    def interrupted(self, work):
        calls.append(work)
        if len(calls) % 4 == 0:
            raise KeyboardInterrupt
        return jobs(self, work)

    monkeypatch.setattr(rounds.Rounds, "_jobs", interrupted)
    found = solve(process, threads=2)
    assert found.stopped == "interrupt"
    assert found.history[0].lower < found.lower < found.upper < found.history[0].upper
    assert found.plan(BeliefPoint.start(process)).values.max() >= found.lower - ROUNDING
    with pytest.raises(KeyboardInterrupt):
        solve(process, effort=5)


def test_the_search_stops_at_its_limits_on_time_and_memory(data, monkeypatch):
    process = read_pomdp(data("pomdp/Hallway.pomdp"))
    assert solve(process, seconds=0).stopped == "time"
    monkeypatch.setattr(rounds, "MAX_BYTES", 100_000)
    assert solve(process).stopped == "memory"


def test_large_linear_systems_give_the_same_first_bounds(monkeypatch):
    direct = solve(random_process(4), effort=0)
    monkeypatch.setattr("bayestom.planning.solver.chain._DIRECT", 0)
    assert solve(random_process(4), effort=0).intervals == pytest.approx(direct.intervals, abs=ROUNDING)


def test_what_cannot_be_solved_is_refused(monkeypatch):
    with pytest.raises(BayestomError, match="Give a horizon"):
        solve(replace(random_process(0, may_end=False), discount=1.0))
    with pytest.raises(TooLargeError, match="misread"):
        solve(random_problem(0, misread=0.1))
    monkeypatch.setattr(tables, "MAX_REACHED", 2)
    with pytest.raises(TooLargeError, match="more than 2 visible states"):
        solve(random_process(0, horizon=5, may_end=False))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seconds": -1}, "seconds must be"),
        ({"gap": float("nan")}, "the gap must be"),
        ({"effort": "much"}, "the effort must be"),
        ({"threads": 0}, "threads must be"),
        ({"weights": [1, 2]}, "one for each start"),
    ],
)
def test_bad_limits_are_refused(options, message):
    with pytest.raises(BayestomError, match=message):
        solve(random_process(0), **options)


def test_a_foreign_or_ended_belief_is_refused():
    process = random_process(0)
    found = solve(process, effort=0)
    with pytest.raises(BayestomError, match="was made for"):
        found.plan(BeliefPoint.start(random_process(1)))
    with pytest.raises(EpisodeOverError):
        found.plan(replace(BeliefPoint.start(process), visible=-1))

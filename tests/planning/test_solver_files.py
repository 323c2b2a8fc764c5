"""Saved policies, and `bayestom solve`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import bayestom as bt
from bayestom import BayestomError
from bayestom.planning import Belief, BeliefPoint, load_solution, read_pomdp, solve
from tests.planning.brute_force import random_problem, random_process

SAMPLE = Path(__file__).parents[1] / "fixtures" / "policy-v1.npz"

TIGER = """discount: 0.95
values: reward
states: left right
actions: listen open-left open-right
observations: hear-left hear-right
T: * uniform
T: listen identity
O: * uniform
O: listen
0.85 0.15
0.15 0.85
R: * : * : * : * 10
R: listen : * : * : * -1
R: open-left : left : * : * -100
R: open-right : right : * : * -100
"""


@pytest.fixture
def tiger(tmp_path):
    path = tmp_path / "tiger.pomdp"
    path.write_text(TIGER)
    return path


def sample_starts(tiger):
    process = read_pomdp(tiger)
    return [process, process.within(5)]


def test_a_saved_policy_comes_back_whole(tmp_path):
    def starts():
        processes = random_process(4), random_process(5, horizon=4)
        return [*map(BeliefPoint.start, processes), Belief.start(random_problem(3))]

    first, second = starts(), starts()
    found = solve(first, weights=[1, 2, 3], effort=0.01)
    found.save(tmp_path / "policy")
    loaded = load_solution(tmp_path / "policy", second)
    assert loaded.intervals == pytest.approx(found.intervals, abs=1e-12)
    assert (loaded.lower, loaded.history, loaded.stopped) == (
        pytest.approx(found.lower),
        found.history,
        found.stopped,
    )
    for old, new in zip(first, second, strict=True):
        assert loaded.plan(new).values == pytest.approx(found.plan(old).values, abs=1e-12)


def test_version_1_still_opens(tiger):
    starts = sample_starts(tiger)
    loaded = load_solution(SAMPLE, starts)
    assert loaded.intervals == pytest.approx(np.array([[19.3714] * 2, [2.7631] * 2]), abs=1e-4)
    assert loaded.plan(BeliefPoint.start(starts[0]).after(0, 0).after(0, 0)).action == 2


def test_the_policy_of_another_task_is_refused(tiger):
    endless, short = sample_starts(tiger)
    for other in (
        [endless],
        [endless, endless.within(6)],
        [replace(endless, discount=0.9), short],
        [replace(endless, rewards=endless.rewards * 2), short],
        [replace(endless, start=np.array([0.4, 0.6])), short],
    ):
        with pytest.raises(BayestomError, match="another task"):
            load_solution(SAMPLE, other)


def test_a_damaged_foreign_or_newer_file_is_refused(tiger, tmp_path):
    (tmp_path / "cut").write_bytes(SAMPLE.read_bytes()[:300])
    (tmp_path / "empty").touch()
    np.save(tmp_path / "array.npy", np.zeros(3))
    np.savez(tmp_path / "newer.npz", header='{"format": "bayestom-policy", "version": 99}')
    messages = dict.fromkeys(["cut", "empty", "array.npy", "tiger.pomdp"], "damaged, or is not")
    for name, message in (messages | {"newer.npz": "Upgrade", "absent": "cannot read"}).items():
        with pytest.raises(BayestomError, match=message):
            load_solution(tmp_path / name, sample_starts(tiger))


def test_the_command_prints_the_bounds_and_saves_the_policy(cli, tiger, tmp_path):
    out = tmp_path / "tiger.policy"
    result = cli("solve", tiger, "--out", out, "--json").json
    assert 19.3703 < result["lower"] <= result["upper"] <= result["lower"] + 0.001
    assert bt.load_solution(out, tiger).lower == pytest.approx(result["lower"])
    assert "exists" in cli("solve", tiger, "--out", out).err
    assert "between 2.7631 and 2.7631" in cli("solve", "--task", tiger, "--horizon", 5, "--gap", 0).out


def test_the_command_refuses_what_it_cannot_do(cli, tiger):
    undiscounted = tiger.with_name("undiscounted.pomdp")
    undiscounted.write_text(TIGER.replace("0.95", "1"))
    for arguments, message in (
        ([], "name what to solve"),
        ([tiger, "--task", "rps-bots"], "not both"),
        ([tiger, "--suite", "published"], "--suite is for"),
        ([tiger, "--gap", "nan"], "--gap"),
        ([undiscounted], "--horizon"),
    ):
        result = cli("solve", *arguments)
        assert (result.code, message in result.err) == (2, True), result.err


@pytest.mark.parametrize(
    ("name", "horizon", "value"),
    [("shuttle.95.POMDP", 6, 7.327), ("cheese.95.POMDP", 5, 0.608), ("4x3.95.POMDP", 5, 0.090)],
)
def test_standard_files_have_their_brute_force_values(cli, data, name, horizon, value):
    result = cli("solve", data(f"pomdp/{name}"), "--horizon", horizon, "--gap", 0, "--json").json
    assert [result["lower"], result["upper"]] == pytest.approx([value] * 2, abs=6e-4)

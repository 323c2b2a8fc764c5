"""The commands on tasks other than the lane, and the files that they write."""

import json

import numpy as np
import pandas as pd
import pytest

import bayestom as bt
from bayestom.task.episodes import paired_difference

TIGER = """discount: 0.75
values: reward
states: left right
actions: listen open-left open-right
observations: left right
T: listen identity
T: open-left uniform
T: open-right uniform
O: * uniform
O: listen
0.85 0.15
0.15 0.85
R: listen : * : * : * -1
R: open-left : left : * : * -100
R: open-left : right : * : * 10
R: open-right : left : * : * 10
R: open-right : right : * : * -100
"""
MODEL = """
import jax.numpy as jnp, numpyro, numpyro.distributions as dist, bayestom as bt
def step(hidden, inputs, params):
    numpyro.sample("choice", dist.Bernoulli(jnp.where(hidden.kind == 1, %s, 0.2)))
MODEL = bt.Model(hidden={"kind": ("ALLC", "ALLD")}, observed={"choice": ("c", "d")}, step=step)
"""


@pytest.fixture
def tiger(tmp_path):
    (tmp_path / "tiger.POMDP").write_text(TIGER)
    return tmp_path / "tiger.POMDP"


def test_a_file_with_only_a_model_is_simulated_and_filtered_and_its_edits_count(cli, tmp_path):
    task, log = tmp_path / "mine.py", tmp_path / "log.xlsx"
    task.write_text(MODEL % 0.9)
    assert (
        cli("simulate", "--task", task, "--episodes", 3, "--horizon", 2, "--out", log, "--json").json["rows"]
        == 6
    )
    pd.DataFrame({"who": "Ann", "move": ["d", "d"]}).to_csv(tmp_path / "ann.csv")
    command = (
        "infer",
        tmp_path / "ann.csv",
        "--task",
        task,
        "--subject",
        "who",
        "--column",
        "choice=move",
        "--json",
    )
    for chance in (0.9, 0.5):
        task.write_text(MODEL % chance)
        (episode,) = cli(*command).json["episodes"]
        assert episode["subject"] == "Ann"
        assert episode["steps"][1]["kind"]["ALLD"] == pytest.approx(chance**2 / (chance**2 + 0.04))
    assert "nothing to plan" in cli("bench", "--task", task).err


def test_a_pomdp_file_is_filtered_with_gaps(tiger):
    log = pd.DataFrame({"action": ["listen"] * 3, "observation": ["left", None, "left"]})
    result = bt.infer(tiger, log)
    assert result.log_evidence == pytest.approx([np.log(0.3725)])
    assert result.marginals["state"][-1, 0] == pytest.approx(0.85**2 / 2 / 0.3725)


def test_bench_audits_a_pomdp_file(cli, tiger, tmp_path):
    found = cli(
        "bench", "--task", tiger, "--episodes", 10, "--simulations", 50, "--out", tmp_path / "out", "--json"
    ).json
    assert list(found["agents"]) == ["blind", "prior-only", "reactive", "pomcp-fast", "bayes", "oracle"]
    assert found["agents"]["oracle"]["MeanReturn"] == pytest.approx(40, abs=0.05)
    # One who cannot count growls does best never to open a door. Value iteration puts the optimum at 1.933.
    assert found["audit"]["values"]["reactive"][0] == pytest.approx(-4, abs=1e-3)
    assert found["audit"]["inference"] == pytest.approx([5.933, 5.933], abs=0.02)
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "bench.csv",
        "bench.json",
        "scores.png",
        "audit.png",
    }


def test_explain_takes_a_log_of_people(cli, tiger, tmp_path):
    rows = [
        ("<b>", "listen", "left"),
        ("<b>", "open-left", "left"),
        ("x", "open-left", "right"),
        ("x", None, None),
    ]
    pd.DataFrame(rows, columns=["id", "action", "heard"]).to_csv(tmp_path / "people.csv", index=False)
    options = "--subject", "id", "--column", "observation=heard", "--horizon", 2, "--out", tmp_path / "out"
    assert not cli("explain", "--task", tiger, "--agent", tmp_path / "people.csv", *options).code
    steps = pd.read_csv(tmp_path / "out" / "steps.csv")
    # With one step left listening is best, and worth -1. Opening a door blind is worth -45.
    assert steps.regret.tolist() == pytest.approx([0, 0.75 * (85 - 1.5 - 1), 44], abs=0.02)
    assert "1 steps have no action" in " ".join(
        json.loads((tmp_path / "out" / "explanation.json").read_text())["notes"]
    )
    assert "learning curve" in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["bench", "--task", "rps-bot"], "Did you mean 'rps-bots'"),
        (["bench", "--task", "rps-bots", "--suite", "grid"], "--suite is for the task right-of-way"),
        (["bench", "--task", "nowhere.py"], "cannot read nowhere.py"),
        (["simulate", "--partners", 2, "--episodes", 10**9, "--out", "l.csv"], "number of episodes"),
        (["simulate", "--out", "l.docx"], ".docx"),
        (["infer", "l.csv", "--column", "choice"], "--column takes a name"),
    ],
)
def test_a_bad_option_names_the_cause(command, message, cli):
    result = cli(*command)
    assert result.code == 2 and message in result.err


def test_an_output_never_replaces_its_input(cli, tmp_path):
    (tmp_path / "l.csv").write_text("mine")
    assert cli("infer", tmp_path / "l.csv", "--out", tmp_path / "l.csv", "--overwrite").code == 2
    assert (tmp_path / "l.csv").read_text() == "mine"


def test_seeds_that_replay_the_same_episodes_do_not_narrow_a_difference():
    agents = {
        name: lambda _observation, _state, action=action: {"action": action}
        for action, name in enumerate("abcd")
    }
    once, often = (bt.bench("right-of-way", agents, seeds=seeds) for seeds in ([0], range(4)))
    assert often.difference("d", "c") == pytest.approx(once.difference("d", "c"))
    assert paired_difference(often.runs["d"], often.runs["c"]).n == 20

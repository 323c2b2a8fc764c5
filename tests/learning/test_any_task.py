"""Training off the lane, and kept results that must not outlive what made them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import bayestom as bt
from bayestom import learning
from bayestom.learning import training

FIXTURES = Path(__file__).parents[1] / "fixtures"
GUESSING = """discount: 0.5
values: reward
states: left right
actions: left right
observations: left right
T: * identity
O: * identity
R: left : left : * : * {0}
R: right : right : * : * {0}
"""


@pytest.mark.filterwarnings("error")
def test_a_policy_learns_a_model_s_task_and_plays_from_its_checkpoint(tmp_path):
    task, variant = bt.load_task("prisoners-dilemma", horizon=1), replace(learning.VARIANTS["best"], units=8)
    run = learning.train(variant, 2000, task=task, checkpoint=tmp_path / "run.npz")
    assert (bt.evaluate(task, learning.load_policy(tmp_path / "run.npz"), episodes=5).actions == 1).all()
    assert run.metrics["MeanReturn"] == pytest.approx(
        37.4, abs=2
    )  # defecting: 25, and 25 more if it cooperates
    with pytest.raises(bt.BayestomError, match="trained on another task"):
        bt.evaluate("right-of-way", run.policy)
    with pytest.raises(bt.BayestomError, match="made for the lane"):
        learning.train("fused", 200, task=task)


def test_train_takes_a_pomdp_file_at_any_scale_of_reward(cli, tmp_path):
    (tmp_path / "guess.pomdp").write_text(GUESSING.format(1e6))
    options = "--task", tmp_path / "guess.pomdp", "--horizon", 3, "--episodes", 2000, "--seed", 1, "--json"
    assert cli("train", *options).json["mean"]["MeanReturn"] == pytest.approx(1.25e6, rel=0.05)


def test_the_version_2_sample_opens():
    run = learning.load_run(FIXTURES / "checkpoint-v2.npz")
    assert (run.task, run.done, run.policy.trained_actions) == (
        "prisoners-dilemma",
        200,
        ("cooperate", "defect"),
    )
    assert run.policy([0, 0, 0, 0, 0])["belief"].sum() == pytest.approx(1)


def test_a_sweep_refuses_the_kept_result_of_another_closure(tmp_path):
    def waits(steps):
        return lambda _observation, t: {"action": 0 if (t or 0) < steps else 4, "state": (t or 0) + 1}

    def run(steps):
        return learning.sweep({"mine": waits(steps)}, seeds=[7], out=tmp_path, workers=1)["mine"].mean

    assert run(6) == run(6)
    with pytest.raises(bt.BayestomError, match="other settings"):
        run(0)


def test_a_run_that_is_stopped_while_it_overwrites_another_goes_on(tmp_path, monkeypatch):
    def run(episodes, **options):
        return learning.sweep(["fused"], episodes, seeds=[7], out=tmp_path, workers=1, **options)["fused"]

    def stopping(task):
        def block(learner, seed, start, total):
            if start:
                raise KeyboardInterrupt
            return loop(task)(learner, seed, start, total)

        return block

    run(200)
    loop = training.compiled_loop
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "compiled_loop", stopping)
        run(400, overwrite=True)
    assert run(400).episodes == learning.load_run(tmp_path / "fused-seed7.npz").done == 400
    assert "400" in json.loads((tmp_path / "fused-seed7.json").read_text())["result"]["curve"]

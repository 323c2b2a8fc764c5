import jax
import numpy as np
import pytest

from bayestom import BayestomError
from bayestom.learning import load_policy, load_run, train, training
from bayestom.learning.loop import compiled_loop
from bayestom.rightofway import evaluate


def test_the_curve_has_the_harnesss_metrics(run):
    assert list(run.curve) == [0, 200, 400]
    assert evaluate(run.policy).metrics() == run.metrics


def test_a_longer_run_passes_through_a_shorter_one_and_learns_the_styles(run):
    longer = train("fused", 1600, seed=7)
    assert longer.curve[400] == run.metrics
    assert longer.metrics["IntentionPredictionF1"] > 0.4  # twice the rate of guessing


def test_every_episode_and_no_more_makes_an_update():
    adam = train("fused", 213, seed=1).learner.optimiser[1]
    assert adam.count == 213


def test_seeds_differ_and_share_one_compiled_loop(run, caplog):
    with jax.log_compiles():
        other = train("fused", 400, seed=8)
    assert "run_block" not in caplog.text
    assert not np.allclose(other.learner.network.cell.weight_hh, run.learner.network.cell.weight_hh)


def test_a_stopped_run_resumes_to_the_same_bytes(run, tmp_path, monkeypatch):
    path, starts = tmp_path / "run.npz", []

    def stopping_once(suite):
        def block(learner, seed, start, total):
            starts.append(start)
            if len(starts) == 2:
                raise KeyboardInterrupt
            return compiled_loop(suite)(learner, seed, start, total)

        return block

    monkeypatch.setattr(training, "compiled_loop", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        train("fused", 400, seed=7, checkpoint=path)
    with pytest.warns(UserWarning, match="unfinished, with 200 of its 400"):
        assert "200 episodes, unfinished" in load_policy(path).about["method"]
    train("fused", 400, seed=7, checkpoint=path)
    assert starts == [0, 200, 200]
    assert path.read_bytes() == run.to_bytes()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"variant": "plain"}, "variant"),
        ({"seed": 8}, "seed"),
        ({"episodes": 600}, "number"),
        ({"suite": "grid"}, "suite"),
    ],
)
def test_another_runs_checkpoint_is_left_alone(run, tmp_path, change, words):
    run.save(tmp_path / "run.npz")
    with pytest.raises(BayestomError, match=f"another {words}.*--overwrite"):
        train(**{"variant": "fused", "episodes": 400, "seed": 7} | change, checkpoint=tmp_path / "run.npz")
    assert (tmp_path / "run.npz").read_bytes() == run.to_bytes()


def test_a_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "notes.npz"
    path.write_text("mine")
    with pytest.raises(BayestomError, match="--overwrite"):
        train("fused", 20, checkpoint=path)
    assert path.read_text() == "mine"
    train("fused", 20, checkpoint=path, overwrite=True)
    assert load_run(path).done == 20


def test_ppo_learns_on_a_random_suite_of_unknown_styles(small_best):
    run = train(small_best, 6000, suite="held-out-partners")
    assert run.metrics["ControlScore"] > run.curve[0]["ControlScore"] + 0.1
    assert np.isnan(run.metrics["ToMCoordScore"])
    assert run.policy.num_inputs == 11
    assert len(evaluate(run.policy, "published")) == 20


def test_the_policy_speaks_the_protocol_whatever_jaxs_precision(run):
    observation = np.linspace(0, 1, 10)
    reply = run.policy(observation, None)
    assert reply["action"] == reply["action_probs"].argmax()
    assert reply["belief"].sum() == pytest.approx(1, abs=1e-5)
    later = run.policy(observation, reply["state"])
    assert not np.allclose(later["belief"], reply["belief"])
    with jax.enable_x64(True):
        assert run.policy(observation, reply["state"])["belief"].tolist() == later["belief"].tolist()
    with pytest.raises(BayestomError, match="ten finite numbers"):
        run.policy(observation[:3], None)


@pytest.mark.parametrize("bad", [{"variant": "fuzed"}, {"episodes": 0}, {"episodes": 1.5}, {"seed": -1}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(BayestomError, match=next(iter(bad))):
        train(**{"variant": "fused"} | bad)

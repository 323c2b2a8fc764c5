"""The lane's partners under models/, and the files under pomdp/, do what they say."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from bayestom.rightofway import infer, simulate

ROOT = Path(__file__).resolve().parent.parent
MODELS = [ROOT / "models" / f"{name}.py" for name in ("level_k", "reciprocal", "sticky")]


@pytest.mark.parametrize("maker", MODELS, ids=lambda path: path.stem)
def test_each_model_explains_its_own_log_best(maker):
    log = simulate("dynamic", 80, model=maker)
    evidence = [infer(log, "dynamic", model=model).log_evidence.sum() for model in MODELS]
    assert MODELS[np.argmax(evidence)] == maker


def test_the_three_planners_listen_again_after_one_growl(capsys):
    runpy.run_path(str(ROOT / "pomdp" / "tiger.py"), run_name="__main__")
    assert capsys.readouterr().out.count(": listen,") == 3


def test_plain_pomdp_py_plans_on_our_posterior():
    names = runpy.run_path(str(ROOT / "pomdp" / "plain_pomdp_py.py"))
    particles, problem = names["agent"].belief.particles, names["belief"].problem
    style_of_state = problem.tables.hidden_index("style").ravel()
    shares = np.bincount([style_of_state[state.key[2]] for state in particles], minlength=5) / len(particles)
    assert shares == pytest.approx(list(names["belief"].posterior.marginal("style").values()), abs=0.02)
    assert names["agent"].tree.num_visits > 400 and names["action"].name == names["agent"].tree.argmax().name


def test_knowing_the_scenario_is_worth_something_in_the_example_suite(cli):
    command = "bench", "--suite", ROOT / "pomdp" / "rush_hour.toml", "--agent", "bayes", "--agent", "oracle"
    agents = cli(*command, "--json").json["agents"]
    assert agents["oracle"]["ControlScore"] > agents["bayes"]["ControlScore"] + 0.001

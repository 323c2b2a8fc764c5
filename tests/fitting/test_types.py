"""The strategy model's fit: labels, each person's type, LOO, and the command."""

from pathlib import Path

import numpy as np
import pytest
from scipy import special

import bayestom as bt
from bayestom.inference.fitting import diagnostics

pytestmark = [pytest.mark.arviz, pytest.mark.filterwarnings("ignore::bayestom.FitWarning")]
STRATEGIES = Path(__file__).parents[2] / "models" / "strategies.py"


@pytest.fixture(scope="module")
def fitted(gallery, dilemmas):
    return bt.fit(gallery["strategies"], dilemmas)


@pytest.fixture(scope="module")
def prior_sample(dilemmas, slips):
    """Prior draws of the shares and the tremble, and `[draw, person, game, strategy]` likelihoods."""
    rng = np.random.default_rng(0)
    shares, tremble = rng.dirichlet(np.ones(6), 20_000), rng.beta(1, 9, (20_000, 1, 1, 1))
    slipped = np.reshape([slips(game) for _, game in dilemmas.groupby(["subject", "episode"])], (20, 3, 6))
    return shares, tremble.ravel(), tremble**slipped * (1 - tremble) ** (4 - slipped)


def test_the_posterior_and_the_types_match_importance_sampling(fitted, prior_sample):
    shares, tremble, likelihood = prior_sample
    joint = shares[:, None] * likelihood.prod(axis=2)
    weights = special.softmax(np.log(joint.sum(axis=2)).sum(axis=1))
    means = fitted["posterior"].mean(("chain", "draw"))
    np.testing.assert_allclose(means["shares"], weights @ shares, atol=0.02)
    assert float(means["tremble"]) == pytest.approx(weights @ tremble, abs=0.003)
    types = np.tensordot(weights, joint / joint.sum(axis=2, keepdims=True), 1)
    np.testing.assert_allclose(fitted["types"]["p_strategy"], types, atol=0.04)
    assert list(fitted["types"]["strategy"].values) == list(means["shares"]["strategy"].values)
    assert "shares[TFT]" in diagnostics.arviz().summary(fitted).index


def test_a_second_fit_runs_none_of_the_models_code(gallery, dilemmas, fitted, monkeypatch):
    model, calls = gallery["strategies"], []
    for program in (model.process.start, model.process.step):
        monkeypatch.setattr(program, "_run", lambda *arguments: calls.append(arguments))
    again = bt.fit(model, dilemmas, draws=20, seed=1)
    assert not calls
    assert again["posterior"].sizes["draw"] == 20


def test_loo_leaves_out_a_game_or_a_person(gallery, dilemmas, fitted, prior_sample):
    shares, _, likelihood = prior_sample
    by_person = np.log((shares[:, None] * likelihood.prod(axis=2)).sum(axis=2))
    without_game = np.log(
        (shares[:, None, None] * likelihood.prod(axis=2, keepdims=True) / likelihood).sum(axis=3)
    )
    others = by_person.sum(axis=1, keepdims=True) - by_person
    whole = special.logsumexp(by_person.sum(axis=1))
    expected = {
        "subject": whole - special.logsumexp(others, axis=0),
        "episode": whole - special.logsumexp(others[..., None] + without_game, axis=0).ravel(),
    }
    for unit, elpd in expected.items():
        result = bt.loo(fitted, gallery["strategies"], dilemmas, unit=unit, refits=0)
        np.testing.assert_allclose(result.pointwise["elpd"], elpd, atol=0.15)
    by_arviz = diagnostics.arviz().loo(fitted, pointwise=True)
    assert by_arviz.pareto_k.dims == ("subject",)


def test_a_check_by_any_column_finds_no_fault_in_the_true_model(gallery, dilemmas, fitted):
    log = bt.read_log(dilemmas, gallery["strategies"])
    check = bt.predictive_check(fitted, log).query("label == 'd'")
    np.testing.assert_allclose(
        check["observed"], (dilemmas["choice"] == "d").groupby(dilemmas["step"]).mean()
    )
    assert (abs(check["observed"] - check["predicted"]) < check["high"] - check["low"]).all()
    assert bt.predictive_check(fitted, log, by="action")["level"].tolist() == ["c", "d", "c", "d"]


def test_the_command_reads_any_columns_and_bench_warns_of_another_model(dilemmas, fitted, cli, tmp_path):
    dilemmas.rename(columns={"subject": "id", "action": "other"}).to_csv(tmp_path / "log.csv", index=False)
    command = "fit", tmp_path / "log.csv", "--task", STRATEGIES, "--subject", "id", "--column", "action=other"
    result = cli(*command, "--no-predictive", "--out", tmp_path / "fit.nc", "--json").json
    assert result.keys() == {"parameters", "divergences", "warnings", "out"}
    assert result["parameters"]["tremble"]["mean"] == pytest.approx(
        float(fitted["posterior"]["tremble"].mean())
    )
    assert "unknown parameter 'trembel'" in cli(*command, "--vary", "trembel").err
    assert "--misread is for the task" in cli(*command, "--misread", 0.1).err

    bench = "bench", "--task", "prisoners-dilemma", "--fit", tmp_path / "fit.nc", "--episodes", 0
    with pytest.warns(bt.FitWarning, match=r"strategies\.py.*prisoners-dilemma"):
        assert cli(*bench).code == 2  # it stops after the warning, before any planning

"""Fits against quadrature and planted values, and under whichever ArviZ is installed."""

from pathlib import Path

import jax
import matplotlib as mpl
import numpy as np
import pytest

import bayestom as bt
from bayestom.core.tabular import write_table
from bayestom.inference.fitting import diagnostics
from bayestom.rightofway import (
    FitWarning,
    Lane,
    fit,
    fit_draws,
    infer,
    load_fit,
    load_model,
    load_suite,
    simulate,
)
from bayestom.rightofway.logs import read_log
from bayestom.study.fitting import warn_if_other_model

pytestmark = [pytest.mark.arviz, pytest.mark.filterwarnings("ignore::bayestom.rightofway.FitWarning")]
ROOT = Path(__file__).parents[2]
STICKY, RECIPROCAL = (str(ROOT / "models" / name) for name in ("sticky.py", "reciprocal.py"))


@pytest.fixture(scope="module")
def log():
    return simulate("dynamic", 40, model=STICKY, params={"rationality": 3.0, "flip_rate": 0.1})


@pytest.fixture(scope="module")
def fitted(log):
    return fit(log, model=STICKY, draws=300)


def test_the_posterior_matches_quadrature(log, fitted):
    rows = diagnostics.summary(fitted)
    axes = [
        np.linspace(row["mean"] - 4 * row["sd"], row["mean"] + 4 * row["sd"], 9).clip(1e-3)
        for row in rows.values()
    ]
    priors, checked = load_model(STICKY).priors, read_log(log)
    points = [dict(zip(rows, (a, b), strict=True)) for a in axes[0] for b in axes[1]]
    log_density = np.array(
        [
            infer(checked, "dynamic", model=STICKY, params=p).log_evidence.sum()
            + sum(float(priors[k].log_prob(v)) for k, v in p.items())
            for p in points
        ]
    )
    for name, row in rows.items():
        values, weights = np.array([point[name] for point in points]), np.exp(log_density - log_density.max())
        mean = np.average(values, weights=weights)
        assert row["mean"] == pytest.approx(mean, abs=4 * row["sd"] / np.sqrt(row["ess_bulk"]))
        assert row["sd"] == pytest.approx(np.sqrt(np.average((values - mean) ** 2, weights=weights)), rel=0.2)


def test_the_gradient_matches_finite_differences_with_misreading_and_gaps():
    suite = load_suite("dynamic", misread=0.1)
    frame = simulate(suite, 4, model=RECIPROCAL).assign(partner=lambda rows: rows["episode"] // 2)
    frame.loc[::4, "partner_action"] = None
    lane = Lane(suite, model=RECIPROCAL)
    params = {name: np.array([value, 0.4]) for name, value in lane.model.settings().items()}
    by_episode = bt.log_likelihood(lane, frame)
    evidence = lane.evidence(read_log(frame), np.array([0, 0, 1, 1]), 0.0)
    with jax.enable_x64(True):
        expected = infer(frame, suite, model=RECIPROCAL).log_evidence
        np.testing.assert_allclose(by_episode(params)[:2], expected[:2])
        for name, slope in jax.jit(jax.grad(evidence.likelihood.total))(params).items():
            up, down = (np.asarray(by_episode(params | {name: params[name] + h})) for h in (1e-6, -1e-6))
            np.testing.assert_allclose(slope, ((up - down) / 2e-6).reshape(2, 2).sum(axis=1), rtol=1e-5)


def test_arviz_works_on_a_saved_fit_and_loo_picks_the_true_model(log, fitted, cli, tmp_path):
    mpl.use("Agg")
    az = diagnostics.arviz()
    write_table(log, tmp_path / "log.csv")
    command = "fit", tmp_path / "log.csv", "--model", RECIPROCAL, "--out", tmp_path / "other.nc"
    result = cli(*command, "--draws", 40, "--warmup", 40, "--json")
    assert {"mean", "r_hat", "ess_bulk"} <= result.json["parameters"]["temper"].keys()
    assert "warning: The effective sample size" in result.err
    other = az.from_netcdf(tmp_path / "other.nc")
    assert set(az.summary(fitted).index) == {"rationality", "flip_rate"}
    assert az.compare({"reciprocal": other, "sticky": fitted}).index[0] == "sticky"
    assert az.loo(other, pointwise=True).pareto_k.shape == (40,)
    az.plot_trace(fitted), az.plot_rank(fitted)
    observed, predicted = (
        fitted[group]["action_counts"].sum("episode") for group in ("observed_data", "posterior_predictive")
    )
    assert (abs(predicted.mean(("chain", "draw")) - observed) < 4 * predicted.std(("chain", "draw"))).all()
    assert fitted["prior_predictive"]["action_counts"].action.values[1] == "yield"
    options = (
        "bench",
        "--suite",
        "dynamic",
        "--agent",
        "pomcp-fast",
        "--episodes",
        1,
        "--simulations",
        20,
        "--json",
    )
    assert "--fit" in cli(*options, "--model", tmp_path / "other.nc").err
    assert "pomcp-fast" in cli(*options, "--model", RECIPROCAL, "--fit", tmp_path / "other.nc").json["agents"]


@pytest.mark.slow
def test_a_hierarchical_fit_tells_partners_apart():
    log = simulate("dynamic", 60, model=STICKY, partners=3, spread=0.6, seed=5)
    with pytest.warns(FitWarning, match="effective sample size"):
        data = fit(log, model=STICKY, chains=1, warmup=60, draws=60, predictive=False)
    truth, draws = log.groupby("partner").true_rationality.first(), data["posterior"]["rationality_partner"]
    assert list(draws.partner.values) == list(truth.index)
    assert (abs(draws.mean(("chain", "draw")) - truth.to_numpy()) < 4 * draws.std(("chain", "draw"))).all()
    assert draws.mean(("chain", "draw")).values.argmax() == truth.argmax()


def test_a_fit_of_another_model_gives_a_warning_that_names_both(fitted, tmp_path):
    original, edited = Path(STICKY).read_text(), tmp_path / "sticky.py"
    edited.write_text(f"# Only a comment is new.\n{original}")
    assert not warn_if_other_model(fitted, load_model(edited))
    edited.write_text(original.replace("0.9", "0.8"))
    with pytest.warns(FitWarning, match="another version of sticky.py"):
        warn_if_other_model(fitted, load_model(edited))
    old = load_fit(ROOT / "tests" / "fixtures" / "fit_v1.nc")
    assert not warn_if_other_model(old, load_model("dynamic"))
    with pytest.warns(FitWarning, match=r"the model dynamic, .* for sticky\.py"):
        warn_if_other_model(old, load_model(STICKY))


def test_stored_fits_open_and_foreign_ones_are_refused(tmp_path):
    data = load_fit(ROOT / "tests" / "fixtures" / "fit_v1.nc")
    assert fit_draws(data, 2)[0].keys() == {"rationality", "switch_rate", "miss_rate"}
    data["posterior"].attrs["version"] = 2
    diagnostics.save(data, tmp_path / "newer.nc")
    (tmp_path / "damaged.nc").write_bytes((tmp_path / "newer.nc").read_bytes()[:500])
    for name, message in (
        ("newer.nc", "Upgrade bayestom"),
        ("damaged.nc", "damaged"),
        ("none.nc", "no such file"),
    ):
        with pytest.raises(ValueError, match=message):
            load_fit(tmp_path / name)

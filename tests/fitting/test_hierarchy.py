"""Fits and LOO of a normal model, against its closed forms."""

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from scipy import special, stats

import bayestom as bt
from bayestom.inference.fitting import diagnostics

pytestmark = [pytest.mark.arviz, pytest.mark.filterwarnings("ignore::bayestom.FitWarning")]
SPREADS = np.linspace(0.005, 8, 400)
OPTIONS = {"vary": ["mu"], "params": {"noise": 1.0}, "spread": dist.Exponential(2.0), "draws": 600}


def log_joint(rows):
    """log p(rows, spread) on the grid of spreads, with every mean integrated out."""
    same = np.equal.outer(*[rows["subject"].to_numpy()] * 2)
    covariances = 4 + SPREADS[:, None, None] ** 2 * same + np.eye(len(rows))
    y = rows["y"].to_numpy()
    squares = np.linalg.solve(covariances, y) @ y
    return -0.5 * (squares + np.linalg.slogdet(2 * np.pi * covariances)[1]) + stats.expon(scale=0.5).logpdf(
        SPREADS
    )


def exact_loo(scores, columns):
    whole = special.logsumexp(log_joint(scores))
    return [
        whole - special.logsumexp(log_joint(scores.drop(unit.index))) for _, unit in scores.groupby(columns)
    ]


@pytest.fixture(scope="module")
def fitted(normal, scores):
    return bt.fit(normal, scores, **OPTIONS)


def test_the_posterior_matches_quadrature(scores, fitted):
    weights, rows = special.softmax(log_joint(scores)), diagnostics.summary(fitted)
    means, variance = scores.groupby("subject")["y"].mean().to_numpy(), SPREADS**2 + 1 / 6
    typical = means.sum() / variance / (8 / variance + 1 / 4)
    last = (means[-1] * 6 + typical / SPREADS**2) / (6 + 1 / SPREADS**2)
    for name, values in {"mu_spread": SPREADS, "mu": typical, "mu_subject[108]": last}.items():
        error = rows[name]["sd"] / np.sqrt(rows[name]["ess_bulk"])
        assert rows[name]["mean"] == pytest.approx(weights @ values, abs=4 * error)
    deviation = np.sqrt(weights @ (SPREADS - weights @ SPREADS) ** 2)
    assert rows["mu_spread"]["sd"] == pytest.approx(deviation, rel=0.15)
    assert min(row["ess_bulk"] for row in rows.values()) > 400
    assert float(fitted["prior"]["mu_spread"].mean()) == pytest.approx(0.5, abs=0.08)


def test_loo_integrates_a_subject_out_and_refits_the_outlier(normal, scores, fitted, tmp_path):
    diagnostics.save(fitted, tmp_path / "fit.nc")
    saved, exact = bt.load_fit(tmp_path / "fit.nc"), exact_loo(scores, "subject")
    with pytest.warns(bt.FitWarning, match="such as 108"):
        assert bt.loo(saved, normal, scores, refits=0).unsound == [108]
    result = bt.loo(saved, normal, scores)
    assert list(result.pointwise["refitted"]) == [False] * 7 + [True]
    np.testing.assert_allclose(result.pointwise["elpd"][:7], exact[:7], atol=0.1)
    # Few draws of the refit have a spread wide enough for the outlier, so its estimate is the roughest.
    assert result.pointwise["elpd"][108] == pytest.approx(exact[7], abs=3)


def test_loo_by_episode_matches_the_closed_form(normal, scores, fitted):
    result = bt.loo(fitted, normal, scores, unit="episode", refits=0)
    np.testing.assert_allclose(result.pointwise["elpd"], exact_loo(scores, ["subject", "episode"]), atol=0.25)
    assert result.pointwise.index[1] == "101/1"
    with pytest.raises(bt.BayestomError, match="another log"):
        bt.loo(fitted, normal, scores.assign(y=scores["y"] + 1))


def test_a_second_fit_compiles_nothing_and_a_seed_fixes_the_draws(normal, scores, fitted, caplog):
    with jax.log_compiles():
        other = bt.fit(
            normal, scores.assign(y=-scores["y"]), **OPTIONS | {"draws": 50, "warmup": 160, "chains": 3}
        )
        again = bt.fit(normal, scores, **OPTIONS, predictive=False)
    assert not [record.message for record in caplog.records if "Compiling" in record.message]
    assert float(other["posterior"]["mu"].mean()) < -1
    np.testing.assert_array_equal(again["posterior"]["mu"], fitted["posterior"]["mu"])


def test_predictions_follow_each_subject(normal, scores, fitted, tmp_path):
    check = bt.predictive_check(fitted, bt.read_log(scores, normal), by="subject")
    np.testing.assert_allclose(check["observed"], scores.groupby("subject")["y"].mean())
    assert check["observed"].between(check["low"], check["high"]).all()
    assert (check["high"] - check["low"]).max() < 3  # the exact width is 2 x 1.96 x sqrt(2 / 6) = 2.3
    assert len(bt.report.draw_predictive_check(check, tmp_path / "check.png").axes) == 1


def test_conditions_share_a_parent_in_the_prior(scores):
    def parameters():
        centre = numpyro.sample("centre", dist.Normal(0.0, 2.0))
        numpyro.sample("mu", dist.Normal(centre, 0.2))

    def step(hidden, inputs, params):
        numpyro.sample("y", dist.Normal(params.mu))

    model = bt.Model(observed={"y": float}, parameters=parameters, step=step)
    log = scores.assign(y=scores["y"] + 2 * (scores["session"] == "drug"))
    data = bt.fit(model, log, by={"mu": "session"}, predictive=False)
    prior, means = 4 + 0.04 * np.eye(2), log.groupby("session")["y"].mean()
    expected = np.linalg.solve(np.linalg.inv(prior) + 24 * np.eye(2), 24 * means)
    found = data["posterior"]["mu"].mean(("chain", "draw")).sel(session=["drug", "placebo"])
    np.testing.assert_allclose(found, expected, atol=0.025)
    draws = bt.fit_draws(data, 100, condition={"session": "drug"})
    assert np.mean([draw["mu"] for draw in draws]) == pytest.approx(expected[0], abs=0.08)

    best = bt.maximum_likelihood(model, log, by={"mu": "session"})
    np.testing.assert_allclose(best.params["mu"], means, atol=1e-5)
    assert best.log_likelihood == pytest.approx(stats.norm(means[log["session"]]).logpdf(log["y"]).sum())
    with pytest.raises(bt.BayestomError, match="Let mu differ by the same column"):
        bt.fit(model, log, by={"centre": "session"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": ["mue"]}, "Did you mean 'mu'"),
        ({"vary": "mu", "params": {"mu": 1}}, "fixed, so it cannot also vary"),
        ({"params": {"mu": 0, "noise": 1}}, "nothing is left to fit"),
        ({"params": {"noise": -1}}, "outside its prior's support"),
        ({"by": {"mu": "sesion"}}, "Did you mean 'session'"),
        ({"by": {"mu": "y"}}, "changes within the episode"),
        ({"by": "session"}, "each parameter with its column"),
        ({"spread": 1.0}, "Say which parameters vary"),
        (OPTIONS | {"spread": dist.Normal()}, "one positive number"),
        ({"target_accept": 1}, "between 0 and 1"),
    ],
)
def test_bad_options_are_named(normal, scores, options, message):
    with pytest.raises(bt.BayestomError, match=message):
        bt.fit(normal, scores, **options)

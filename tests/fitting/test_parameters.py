"""Fits whose data rule out the priors' medians, and parameters that are computed from others."""

from enum import Enum

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest
from scipy import optimize, special, stats

import bayestom as bt
from bayestom.inference.fitting import diagnostics
from bayestom.inference.fitting.sampling import sample_prior
from bayestom.study.fitting.setup import set_up
from bayestom.study.fitting.variables import parameter_variables

pytestmark = [pytest.mark.arviz, pytest.mark.filterwarnings("ignore::bayestom.FitWarning")]
Hand = Enum("Hand", ["LEFT", "RIGHT"])


def parameters():
    limit = numpyro.sample("limit", dist.Uniform(0.0, 2.0))
    delay = numpyro.sample("delay", dist.Uniform(0.0, limit))
    scale = numpyro.sample("scale", dist.LogNormal())
    numpyro.deterministic("median", delay + scale)
    numpyro.deterministic("bounds", jnp.array([0.0, delay]))
    numpyro.deterministic("table", jnp.full(500, scale))
    numpyro.deterministic("_half", scale / 2)


def step(hidden, inputs, params):
    shift = dist.transforms.AffineTransform(params.delay, 1.0)
    numpyro.sample("rt", dist.TransformedDistribution(dist.LogNormal(jnp.log(params.scale), 1.0), shift))


MODEL = bt.Model(
    hidden={"hand": (Hand.LEFT, 2, None)}, observed={"rt": float}, parameters=parameters, step=step
)
FIXED = {"limit": 1.0, "scale": 0.01}
TIMES = 0.002 + np.random.default_rng(0).lognormal(np.log(0.01), 1.0, 16)
LOG = pd.DataFrame({"rt": TIMES})


def log_likelihood(delay):
    return stats.lognorm(1.0, delay, 0.01).logpdf(TIMES).sum()


@pytest.fixture(scope="module")
def fitted():
    return bt.fit(MODEL, LOG, params=FIXED, dims={"bounds": [0, "high"]}, predictive=False)


def test_a_fit_starts_although_nearly_all_of_the_prior_is_impossible(fitted):
    delays = np.linspace(0, TIMES.min(), 400)[1:-1]
    weights, row = special.softmax(list(map(log_likelihood, delays))), diagnostics.summary(fitted)["delay"]
    assert row["mean"] == pytest.approx(weights @ delays, abs=4 * row["sd"] / np.sqrt(row["ess_bulk"]))
    assert row["ess_bulk"] > 150

    best = optimize.minimize_scalar(
        lambda delay: -log_likelihood(delay), bounds=(0, TIMES.min()), options={"xatol": 1e-9}
    )
    assert bt.maximum_likelihood(MODEL, LOG, params=FIXED).log_likelihood == pytest.approx(-best.fun)
    with pytest.raises(bt.BayestomError, match=r"row 0 .* is impossible"):
        bt.fit(MODEL, LOG - 1, params=FIXED)


def test_computed_parameters_are_reported_and_any_labels_are_saved(fitted, tmp_path):
    diagnostics.save(fitted, tmp_path / "fit.nc")
    saved = bt.load_fit(tmp_path / "fit.nc")
    posterior = saved["posterior"]
    assert list(posterior.data_vars) == ["delay", "median", "bounds"]
    np.testing.assert_allclose(posterior["median"], posterior["delay"] + 0.01)
    assert posterior["bounds_dim_0"].values.tolist() == ["0", "high"]
    assert saved["types"]["hand"].values.tolist() == ["Hand.LEFT", "2", "None"]
    assert not [problem for problem in diagnostics.problems(saved) if "bounds" in problem]
    assert bt.fit_draws(saved, 1)[0].keys() == {"limit", "delay", "scale"}


def test_a_computed_parameter_differs_by_condition_and_subject_as_its_parents_do():
    log = LOG.head(3).assign(subject=[1, 2, 3], arm=["a", "a", "b"], site=["x", "y", "y"])
    setup = set_up(MODEL, log, vary="scale", by={"delay": "arm", "scale": "site"})
    variables = parameter_variables(setup.design, sample_prior(setup.design, 5, 0), setup.labels(None)[0])
    found = diagnostics.to_arviz({"posterior": variables})["posterior"]
    expected = (found["delay"] + found["scale"]).values
    expected[:, :, 1, 0] = np.nan  # nobody is in arm b at site x
    np.testing.assert_allclose(found["median"].transpose(..., "arm", "site"), expected)
    own = found["scale_subject"].values + found["delay"].values[:, :, [0, 0, 1]]
    np.testing.assert_allclose(found["median_subject"], own)
    assert "bounds_subject" not in found

    with pytest.raises(bt.BayestomError, match="Let delay differ by the same column"):
        bt.fit(MODEL, log, by={"limit": "arm"})
    with pytest.raises(bt.BayestomError, match=r"computes median\. Name one that it samples"):
        bt.fit(MODEL, log, vary="median")

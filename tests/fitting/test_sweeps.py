"""Recovery and fits of many models, in this process and on workers."""

import numpy as np
import numpyro.distributions as dist
import pytest

import bayestom as bt

pytestmark = [pytest.mark.arviz, pytest.mark.filterwarnings("ignore::bayestom.FitWarning")]
# The same shapes as in test_hierarchy.py, so that nothing is compiled again.
OPTIONS = {
    "vary": ["mu"],
    "params": {"noise": 1.0},
    "spread": dist.Exponential(2.0),
    "draws": 100,
    "warmup": 50,
}


def test_planted_values_come_back(normal, tmp_path):
    study = {"episodes": 16, "subjects": 8, "horizon": 3, "folder": tmp_path, "workers": 1}
    recovery = bt.recover(normal, 4, **study, **OPTIONS)
    summary = recovery.summary
    assert summary["n"].to_dict() == {"mu": 4, "mu_spread": 4, "mu_subject": 32}
    assert summary.loc["mu_subject", "coverage"] > 0.75
    assert summary.loc["mu_subject", "rmse"] < 1.3 / np.sqrt(6)
    assert summary.loc["mu", "correlation"] > 0.9
    assert len(bt.report.draw_recovery(recovery, tmp_path / "recovery.png").axes) == 3
    assert bt.recover(normal, 4, **study, **OPTIONS).estimates.equals(recovery.estimates)
    with pytest.raises(bt.BayestomError, match="other settings"):
        bt.recover(normal, 4, **study, **OPTIONS, true_spread=2.0)


def test_each_model_gets_its_own_options_and_is_kept(normal, scores, tmp_path):
    models, own = {"exact": normal, "noisy": normal}, {"noisy": {"params": {"noise": 5.0}}}
    sweep = {"options": own, "folder": tmp_path, "workers": 1, "predictive": False}
    with pytest.warns(bt.FitWarning, match="^noisy: "):
        fits = bt.fit_models(models, scores, **sweep, **OPTIONS)
    alone = bt.fit(normal, scores, **OPTIONS, predictive=False)
    np.testing.assert_array_equal(fits["exact"]["posterior"]["mu"], alone["posterior"]["mu"])
    assert bt.fit_draws(bt.load_fit(tmp_path / "noisy.nc"), 1)[0]["noise"] == 5.0
    with pytest.raises(bt.BayestomError, match=r"other settings \(log\)"):
        bt.fit_models(models, scores.assign(y=0.0), **sweep, **OPTIONS)


@pytest.mark.slow
def test_a_dask_worker_gets_the_model_with_its_code(gallery, dilemmas):
    distributed = pytest.importorskip("distributed")
    options = {"draws": 50, "predictive": False}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        models = {"strategies": gallery["strategies"]}
        fits = bt.fit_models(models, dilemmas, scheduler=cluster.scheduler_address, **options)
    assert float(fits["strategies"]["posterior"]["tremble"].mean()) == pytest.approx(0.08, abs=0.04)

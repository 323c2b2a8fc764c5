"""People's play, against independent calculations and the published estimate."""

import numpy as np
import pytest

import bayestom as bt

pytestmark = pytest.mark.filterwarnings("ignore:Unknown encoding")
COLUMNS = {"subject": "id", "episode": "game", "step": "period", "columns": {"action": "other.choice"}}


@pytest.fixture(scope="module")
def table(data):
    return lambda name: pytest.importorskip("rdata").read_rda(data(f"games/{name}.rda"))[name]


def test_the_strategies_of_dal_bo_and_frechette(gallery, table):
    model, frame = gallery["strategies"], table("DF2011").query("treatment in ['D5R32', 'D75R48']")
    log = bt.read_log(frame, model, **COLUMNS)
    by_person = bt.log_likelihood(model, log)({"shares": np.full(6, 1 / 6), "tremble": 0.06})
    totals = np.bincount(frame.groupby("id")["treatment"].first() == "D75R48", by_person)
    np.testing.assert_allclose(totals, [-264.9423, -225.9358], atol=1e-3)

    by = {"shares": "treatment", "tremble": "treatment"}
    means = bt.fit(model, log, by=by, predictive=False)["posterior"].mean(("chain", "draw"))
    by_gibbs = [[0.829, 0.020, 0.020, 0.091, 0.020, 0.020], [0.020, 0.113, 0.145, 0.455, 0.057, 0.210]]
    np.testing.assert_allclose(means["shares"], by_gibbs, atol=0.02)
    np.testing.assert_allclose(means["tremble"], [0.060, 0.030], atol=0.002)

    best = bt.maximum_likelihood(model, log, by=by).params.sel(treatment="D5R32")
    np.testing.assert_allclose(best["shares"], [0.920, 0, 0, 0.080, 0, 0], atol=1e-3)
    assert 1 / np.log(1 / float(best["tremble"]) - 1) == pytest.approx(0.362, abs=1e-3)


def test_the_learner_on_the_data_of_wang_xu_and_zhou(gallery, table):
    model = gallery["rescorla_wagner"]
    log = bt.read_log(table("WXZ2014").assign(rt=np.nan), model, **COLUMNS)
    unused = {"rt_median": 1.0, "rt_gain": 0.0, "rt_noise": 1.0}
    by_person = np.asarray(bt.log_likelihood(model, log)({"alpha": 0.1, "beta": 3.0} | unused))
    assert by_person[0] == pytest.approx(-387.9043, abs=1e-3)
    assert by_person.sum() == pytest.approx(-27354.132, abs=1e-2)

"""Random-effects comparison against quadrature."""

import numpy as np
import pandas as pd
import pytest

import bayestom as bt
from bayestom.study.fitting import Loo


@pytest.mark.parametrize("strength", [0.3, 5.0])
def test_two_models_match_quadrature(strength):
    rng = np.random.default_rng(1)
    evidence = pd.DataFrame({"a": strength * rng.normal(0.7, 1, 15) - 900, "b": -900.0})
    share, ratio = np.linspace(0, 1, 2001)[1::2, None], np.exp((evidence["a"] - evidence["b"]).to_numpy())
    density = (share * ratio + 1 - share).prod(axis=1)
    weights, equal = density / density.sum(), ((ratio + 1) / 2).prod()
    result = bt.compare_models(evidence)
    row, risk = result.table.loc["a"], equal / (equal + density.mean())
    assert row["share"] == pytest.approx(weights @ share[:, 0], abs=0.015)
    assert row["exceedance"] == pytest.approx(weights[500:].sum(), abs=0.025)
    assert result.omnibus_risk == pytest.approx(risk, abs=0.02)
    assert row["protected_exceedance"] == pytest.approx((1 - risk) * weights[500:].sum() + risk / 2, abs=0.02)
    expected = weights @ (share * ratio / (share * ratio + 1 - share))
    np.testing.assert_allclose(result.by_subject["a"], expected, atol=0.015)


def scored(elpd, subjects, unit="subject"):
    return Loo(
        unit, pd.DataFrame({"subject": subjects, "elpd": elpd, "pareto_k": 0.0, "refitted": False}), 0.7
    )


def test_one_outlier_wins_the_total_but_not_the_population(tmp_path):
    subjects = np.repeat(np.arange(20), 2)
    outlier = np.where(subjects == 0, 500.0, -5.0)
    scores = {"most": scored(0.0, subjects, "episode"), "one": scored(outlier, subjects, "episode")}
    result = bt.compare_models(scores)
    assert list(result.table.index) == ["one", "most"]
    assert result.table.loc["most", "elpd_diff"] == -outlier.sum()
    assert result.table.loc["most", "share"] == pytest.approx(20 / 22, abs=0.01)
    bt.report.draw_model_comparison(result, tmp_path / "models.png")
    assert (tmp_path / "models.png").stat().st_size > 10_000


def test_scores_must_be_of_the_same_units():
    with pytest.raises(bt.BayestomError, match="same units"):
        bt.compare_models({"a": scored(0.0, [1, 2]), "b": scored(0.0, [1, 2, 3])})
    with pytest.raises(bt.BayestomError, match="at least 2"):
        bt.compare_models({"a": scored(0.0, [1, 2])})

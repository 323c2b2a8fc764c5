"""Comparing models by their cross-validation: over all subjects together, and subject by subject."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError, check_count
from bayestom.inference.fitting.random_effects import random_effects
from bayestom.study.fitting.cross_validation import Loo


@dataclass(frozen=True, eq=False)
class ModelComparison:
    """The result of `compare_models`.

    Attributes:
        table: A row for each model, with the highest `elpd` first. `elpd_diff` is its gap to that one, and
            `diff_se` the gap's standard error over subjects. `share` is the share of the population that
            follows it, with a 95% interval from `share_low` to `share_high`. `exceedance` is the probability
            that its share is the largest, and `protected_exceedance` allows that all shares may be equal.
        by_subject: The probability that each subject follows each model.
        omnibus_risk: The probability that all shares are equal, if that had even odds beforehand.
    """

    table: pd.DataFrame
    by_subject: pd.DataFrame
    omnibus_risk: float

    def __repr__(self) -> str:
        return self.table.round(3).to_string()


def compare_models(scores: Mapping[str, Loo] | pd.DataFrame, *, seed: int = 0) -> ModelComparison:
    """Rank models by their total score, and estimate the share of people that each explains best.

    Args:
        scores: Each model's `loo`, or a table of log evidence with a row for each subject and a column
            for each model.
    """
    evidence = scores if isinstance(scores, pd.DataFrame) else _by_subject(scores)
    check_count("the number of models to compare", evidence.shape[1], least=2)
    evidence = evidence[evidence.sum().sort_values(ascending=False).index]
    effects = random_effects(evidence.to_numpy(), seed=check_count("seed", seed, least=0))
    gaps = evidence.sub(evidence.iloc[:, 0], axis=0)
    table = {
        "elpd": evidence.sum(),
        "elpd_diff": gaps.sum(),
        "diff_se": gaps.std() * np.sqrt(len(gaps)),
        "share": effects.shares,
        "share_low": effects.low,
        "share_high": effects.high,
        "exceedance": effects.exceedance,
        "protected_exceedance": effects.protected_exceedance,
    }
    by_subject = pd.DataFrame(effects.by_subject, evidence.index, evidence.columns)
    return ModelComparison(pd.DataFrame(table), by_subject, effects.omnibus_risk)


def _by_subject(scores: Mapping[str, Loo]) -> pd.DataFrame:
    for name, score in scores.items():
        if not isinstance(score, Loo):
            raise BayestomError(
                f"give each model's loo(fit, model, log); {name!r} is a {type(score).__name__}."
            )
    if len({(score.unit, frozenset(score.pointwise.index)) for score in scores.values()}) > 1:
        raise BayestomError("the models were not scored on the same units. Give loo one log and one unit.")
    columns = {
        name: score.pointwise.groupby("subject", sort=False)["elpd"].sum() for name, score in scores.items()
    }
    return pd.DataFrame(columns)

"""Posterior predictive checks: what the subjects did, beside what the fitted model predicts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from bayestom.core.errors import BayestomError, check_choice, check_count
from bayestom.study.fitting.setup import log_digest
from bayestom.task.logs.cells import plain_name
from bayestom.task.logs.log import Log


def predictive_check(data: Any, log: Log, *, by: Any = "step", bins: int = 15) -> pd.DataFrame:
    """How often each label occurred, and each continuous variable's mean, with 95% predictive intervals.

    Args:
        data, log: A result of `fit`, and the result of `read_log` that it was made from.
        by: What splits the rows: "step", "subject", a column of the log, or a value for each of its rows.
        bins: More numeric levels than this are merged into as many, each named by its mean.

    Returns:
        A row for each `variable`, `label` and `level`, with its number of `rows`, the `observed` value, and
        the `predicted` mean between `low` and `high`.
    """
    if not isinstance(log, Log) or data["posterior"].attrs.get("log_digest") != log_digest(log):
        raise BayestomError("give a result of bayestom.fit, and the log from read_log that it was made from.")
    if not hasattr(data, "posterior_predictive"):
        raise BayestomError("this fit has no predictions. Fit again without predictive=False.")
    code, levels = _levels(log, by, check_count("bins", bins))
    rows = []
    for name, predicted in data["posterior_predictive"].data_vars.items():
        observed = data["observed_data"][name].values
        kept = ~np.isnan(observed) & (code >= 0)
        both = np.vstack([observed, predicted.values.reshape(-1, len(observed))])[:, kept]
        for label, values in _statistics(both, log.variables[name]):
            for at in np.unique(code[kept]):
                inside = code[kept] == at
                actual, *drawn = values[:, inside].mean(axis=1)
                interval = np.quantile(drawn, [0.025, 0.975])
                rows.append([name, label, levels[at], inside.sum(), actual, np.mean(drawn), *interval])
    columns = ["variable", "label", "level", "rows", "observed", "predicted", "low", "high"]
    check = pd.DataFrame(rows, columns=columns)
    check.attrs["by"] = by if isinstance(by, str) else "level"
    return check


def _statistics(values: np.ndarray, labels: Any) -> Iterator[tuple[Any, np.ndarray]]:
    if labels is float:
        yield "mean", values
    else:
        yield from ((label, values == index) for index, label in enumerate(labels))


def _levels(log: Log, by: Any, bins: int) -> tuple[np.ndarray, list[Any]]:
    """Each row's level, or -1 if it has none, and the levels in order."""
    if not isinstance(by, str):
        column = pd.Series(np.asarray(by))
        if len(column) != log.starts[-1]:
            raise BayestomError(f"by has {len(column):,} values for the log's {log.starts[-1]:,} rows.")
    elif by == "subject":
        ids = log.episodes if log.subjects is None else log.subjects
        code, levels = pd.factorize(np.repeat(ids, np.diff(log.starts)))
        return code, [str(level) for level in levels]
    elif by == "step":
        column = pd.Series(log.step_numbers)
    else:
        check_choice("column", plain_name(by), log.table.columns)
        column = log.table[plain_name(by)].astype(object).replace("", None)
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.count() == column.count():
        column = numbers
        if numbers.nunique() > bins:
            column = numbers.groupby(pd.qcut(numbers, bins, labels=False, duplicates="drop")).transform(
                "mean"
            )
    code, levels = pd.factorize(column, sort=True)
    return code, levels.tolist()

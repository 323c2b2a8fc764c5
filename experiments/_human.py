"""Comparing models with people: correlations with intervals, and settings chosen on other folds."""

from collections.abc import Callable

import numpy as np

from bayestom.core.stats import Estimate, bootstrap_interval


def correlation(model: np.ndarray, human: np.ndarray) -> float:
    return float(np.corrcoef(model.ravel(), human.ravel())[0, 1])


def over_scenarios(statistic: Callable[[np.ndarray], float], scenario: np.ndarray) -> Estimate:
    """`statistic(rows)` with a bootstrap interval. `scenario` numbers each row's; -1 leaves a row out."""
    rows = [np.flatnonzero(scenario == number) for number in np.unique(scenario[scenario >= 0])]
    return bootstrap_interval(lambda drawn: statistic(np.concatenate([rows[at] for at in drawn])), len(rows))


def agreement(model: np.ndarray, human: np.ndarray, scenario: np.ndarray) -> Estimate:
    """Pearson's r between a model and people."""
    return over_scenarios(lambda rows: correlation(model[rows], human[rows]), scenario)


def hold_out(
    outputs: np.ndarray, fold: np.ndarray, score: Callable[[np.ndarray, np.ndarray], float]
) -> tuple[np.ndarray, list[int]]:
    """For each fold, the rows of the setting in `outputs[setting, row]` that scores best on the other folds.

    Returns:
        Those rows, and the setting chosen for each fold. `score(output, mask)` may read only the masked rows.
    """
    held_out, chosen = np.empty_like(outputs[0]), []
    for name in np.unique(fold):
        chosen.append(int(np.argmax([score(output, fold != name) for output in outputs])))
        held_out[fold == name] = outputs[chosen[-1]][fold == name]
    return held_out, chosen

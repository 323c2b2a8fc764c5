"""Simulation-based calibration of `fit` (Talts et al. 2018), and the filter's calibration."""

import warnings
from collections import defaultdict

import numpy as np
from common import Experiment
from scipy import stats

from bayestom.report import Table, calibration_plot, draw_ranks
from bayestom.rightofway import FitWarning, fit, infer, load_model, load_suite, simulate

experiment = Experiment(__file__, __doc__)
replicates, episodes, logged = (2, 4, 100) if experiment.quick else (100, 8, 5000)
THINNED = 49  # draws kept of each fit, so that a rank is one of 50 values

warnings.simplefilter("ignore", FitWarning)
truths, ranks = load_model().sample_parameters(replicates, seed=1), defaultdict(list)
for at in range(replicates):
    truth = {name: values[at] for name, values in truths.items()}
    log = simulate("dynamic", episodes, params=truth, seed=at)
    posterior = fit(log, chains=1, warmup=50, draws=3 * THINNED, predictive=False, seed=at)["posterior"]
    for name, value in truth.items():
        ranks[name].append(int((posterior[name].values[0, ::3] < value).sum()))
uniformity = {
    name: stats.chisquare(np.bincount(np.array(values) // 5, minlength=10)).pvalue
    for name, values in ranks.items()
}
draw_ranks(ranks, THINNED, experiment.figure("ranks"))

errors = {}
for misread, count in ((0.0, logged), (0.15, logged // 2)):
    suite = load_suite("dynamic", misread=misread)
    log = simulate(suite, count)
    result = infer(log, suite)
    truth = {name: result.truth(log, name) for name in ("style", "intention", "false_belief")}
    errors[misread] = calibration_plot(
        result, truth, experiment.figure("misread" if misread else "filter")
    ) | {"episodes": count}

experiment.record(
    {"ranks": ranks, "uniformity_p": uniformity, "calibration_error": errors},
    [
        Table(
            f"Ranks of the truth in {replicates} fits of {episodes} episodes",
            ["parameter", "p of uniform ranks (chi-squared, 10 bins)"],
            list(uniformity.items()),
        ),
        Table(
            "The filter's expected calibration error",
            ["misread", *errors[0.0]],
            [[misread, *row.values()] for misread, row in errors.items()],
        ),
    ],
    seeds=range(replicates),
)

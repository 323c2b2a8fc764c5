"""Simulation-based calibration of `fit` (Talts et al. 2018), and the filter's calibration."""

import warnings
from collections import defaultdict
from typing import Any

import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
from common import Experiment
from scipy import special, stats

import bayestom as bt
from bayestom.report.fits import draw_ranks
from bayestom.report.posteriors import calibration_plot
from bayestom.report.tables import Table
from bayestom.rightofway import FitWarning, fit, infer, load_model, load_suite, simulate

experiment = Experiment(__file__, __doc__)
replicates, episodes, logged = (2, 4, 100) if experiment.quick else (100, 8, 5000)
THINNED = 49  # draws kept of each fit, so that a rank is one of 50 values
sampling: dict[str, Any] = {"chains": 1, "draws": 3 * THINNED, "predictive": False}

warnings.simplefilter("ignore", FitWarning)
truths, ranks = load_model().sample_parameters(replicates, seed=1), defaultdict(list)
for at in range(replicates):
    truth = {name: values[at] for name, values in truths.items()}
    log = simulate("dynamic", episodes, params=truth, seed=at)
    posterior = fit(log, warmup=50, **sampling, seed=at)["posterior"]
    for name, value in truth.items():
        ranks[name].append(int((posterior[name].values[0, ::3] < value).sum()))


def skill_prior() -> None:
    numpyro.sample("skill", dist.Normal(0.0, 1.5))


def answer(hidden: Any, inputs: Any, params: Any) -> None:
    numpyro.sample("correct", dist.Bernoulli(logits=params.skill))


# Hierarchical fits, of 10 subjects with 3 to 60 answers each. NumPy makes the data.
model, rng = (
    bt.Model(observed={"correct": (False, True)}, parameters=skill_prior, step=answer),
    np.random.default_rng(0),
)
subject = np.repeat(np.arange(10), np.geomspace(3, 60, 10).astype(int))
for at in range(0 if experiment.quick else replicates):
    typical, spread = rng.normal(0, 1.5), abs(rng.normal())
    own = rng.normal(typical, spread, 10)
    answers = pd.DataFrame(
        {"subject": subject, "correct": rng.random(len(subject)) < special.expit(own[subject])}
    )
    posterior = bt.fit(model, answers, vary=["skill"], spread=1.0, warmup=150, **sampling, seed=at)[
        "posterior"
    ]
    planted = {"skill": typical, "skill_spread": spread, "skill_subject": own}
    for name, value in planted.items():
        ranks[name].append(
            int(np.ravel((posterior[name].values[0, ::3] < value).sum(axis=0))[at % np.size(value)])
        )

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
            f"Ranks of the truth in {replicates} pooled fits of the lane, and as many hierarchical fits",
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

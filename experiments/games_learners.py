"""Which model explains each of 72 people at rock, paper, scissors (Wang, Xu and Zhou 2014)?"""

import math
import resource
import sys
import time
import warnings
from typing import Any

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from _games import as_log, gallery_model, read_game
from common import Experiment

import bayestom as bt
from bayestom.inference.fitting import diagnostics
from bayestom.report import Table, draw_model_comparison

MOVES = ("r", "p", "s")
TIE, WIN, LOSS, NO_ROUND = range(4)


def stickiness() -> None:
    for outcome in ("win", "other"):
        numpyro.sample(f"stay_after_{outcome}", dist.Normal(0.0, 1.0))


def stay_or_shift(hidden: Any, inputs: Any, params: Any) -> None:
    """The last move gets a bonus that depends on whether it won: a simple conditional response."""
    bonus = jnp.where(hidden.outcome == WIN, params.stay_after_win, params.stay_after_other)
    repeats = (jnp.arange(3) == hidden.last) & (hidden.outcome != NO_ROUND)
    choice = numpyro.sample("choice", dist.Categorical(logits=bonus * repeats))
    numpyro.deterministic("last", choice)
    numpyro.deterministic("outcome", (choice - inputs.action) % 3)


conditional_response = bt.Model(
    observed={"choice": MOVES},
    inputs={"action": MOVES},
    carry={"last": 0, "outcome": NO_ROUND},
    parameters=stickiness,
    step=stay_or_shift,
)
# Each model, and the parameters that vary between people.
MODELS = {
    "stay or shift": (conditional_response, ["stay_after_win", "stay_after_other"]),
    "fictitious play": (gallery_model("fictitious_play"), ["beta"]),
    "Rescorla-Wagner": (gallery_model("rescorla_wagner"), ["alpha", "beta"]),
}
FIXED = {"rt_median": 1.0, "rt_gain": 0.0, "rt_noise": 1.0}  # no reaction time was recorded

experiment = Experiment(__file__, __doc__)
warnings.simplefilter("ignore", bt.FitWarning)  # the tables report them
frame = read_game("WXZ2014")
sampling = {"draws": 20, "warmup": 20} if experiment.quick else {"draws": 250, "warmup": 150}
if experiment.quick:
    frame, MODELS = frame.query("id <= 4 and period <= 20"), dict(list(MODELS.items())[:2])

scores, results = {}, {}
for name, (model, varying) in MODELS.items():
    log, started = as_log(frame, model), time.process_time()
    fixed = {key: value for key, value in FIXED.items() if key in model.priors}
    vary = [] if experiment.quick else varying
    data = bt.fit(model, log, vary=vary, params=fixed, predictive=False, **sampling)
    seconds, summary = time.process_time() - started, diagnostics.summary(data)
    scores[name] = bt.loo(data, model, log, refits=0)
    results[name] = {
        "population": {key: row for key, row in summary.items() if "_subject[" not in key},
        "diagnostics": {
            "CPU seconds": round(seconds),
            "highest R-hat": max(row["r_hat"] for row in summary.values()),
            "least bulk ESS": round(min(row["ess_bulk"] for row in summary.values())),
            "divergences": diagnostics.divergences(data),
            "highest Pareto k": scores[name].pointwise["pareto_k"].max(),
            "people with a high k": len(scores[name].unsound),
        },
    }
    print(name, results[name]["diagnostics"], file=sys.stderr)

comparison = bt.compare_models(scores)
draw_model_comparison(comparison, experiment.figure())
table, gigabytes = comparison.table, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
at_random = len(frame) * math.log(1 / 3)
experiment.record(
    {"models": results, "comparison": table.to_dict("index"), "peak_gigabytes": gigabytes},
    [
        Table(
            f"Leaving out each of {len(comparison.by_subject)} people",
            ["model", *table.columns],
            list(table.itertuples()),
            [f"Uniform random play scores {at_random:.1f}."],
        ),
        Table(
            "Diagnostics, over all parameters of the population and of each person",
            ["model", *results[name]["diagnostics"]],
            [[name, *result["diagnostics"].values()] for name, result in results.items()],
            [f"The whole run took at most {gigabytes:.1f} GB."],
        ),
        Table(
            "The population",
            ["model", "parameter", "mean", "2.5%", "97.5%"],
            [
                [name, key, row["mean"], row["low"], row["high"]]
                for name, result in results.items()
                for key, row in result["population"].items()
            ],
        ),
    ],
    seeds=[0],
)

"""Whether `fit` recovers planted parameters, and whether LOO picks the model that made the data."""

import time
import warnings

from common import ROOT, Experiment

from bayestom.core.stats import mean_interval
from bayestom.inference.fitting import diagnostics
from bayestom.report import Table
from bayestom.rightofway import FitWarning, fit, simulate

experiment = Experiment(__file__, __doc__)
episodes, compared, sampling = (10, 10, {"draws": 20, "warmup": 20}) if experiment.quick else (1000, 100, {})
PLANTED = {"rationality": 4.0, "switch_rate": 0.15, "miss_rate": 0.1}
warnings.simplefilter("ignore", FitWarning)

log, started = simulate("dynamic", episodes, params=PLANTED), time.perf_counter()
data = fit(log, **sampling)
seconds, summary = time.perf_counter() - started, diagnostics.summary(data)
recovered = [
    [name, PLANTED[name], *(row[key] for key in ("mean", "low", "high", "r_hat")), round(row["ess_bulk"])]
    for name, row in summary.items()
]

models = {name: ROOT / "models" / f"{name}.py" for name in ("level_k", "sticky")[experiment.quick :]}
gaps = []
for maker in models:
    log = simulate("dynamic", compared, model=models[maker])
    fits = {name: fit(log, model=path, **{"draws": 250} | sampling) for name, path in models.items()}
    pointwise = {
        name: diagnostics.psis_loo(fitted["log_likelihood"]["partner_action"].values)[0]
        for name, fitted in fits.items()
    }
    gaps += [
        [maker, rival, mean_interval(pointwise[maker] - pointwise[rival])]
        for rival in models
        if rival != maker
    ]

experiment.record(
    {
        "planted": PLANTED,
        "summary": summary,
        "fit_seconds": seconds,
        "divergences": diagnostics.divergences(data),
        "loo": gaps,
    },
    [
        Table(
            f"Planted parameters, fitted on {episodes:,} episodes",
            ["parameter", "planted", "mean", "2.5%", "97.5%", "R-hat", "bulk ESS"],
            recovered,
            [f"The fit took {seconds:.0f} s, with {diagnostics.divergences(data)} divergences."],
        ),
        Table(
            f"LOO on {compared} episodes",
            ["data made by", "rival", "gain in elpd an episode, with its 95% interval"],
            gaps,
        ),
    ],
    seeds=[0],
)

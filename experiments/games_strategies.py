"""Which strategies do people follow in the repeated prisoner's dilemma (Dal Bo and Frechette 2011)?"""

import math
import warnings

from _games import as_log, gallery_model, read_game
from common import Experiment

import bayestom as bt
from bayestom.core.stats import Estimate
from bayestom.inference.fitting import diagnostics
from bayestom.report import Table
from bayestom.report.canvas import COLOURS, canvas, draw_estimates

experiment = Experiment(__file__, __doc__)
warnings.simplefilter("ignore", bt.FitWarning)  # the tables report them
model, frame = gallery_model("strategies"), read_game("DF2011")
log, strategies = as_log(frame, model), model.hidden["strategy"]
people = frame.groupby("treatment")["id"].nunique()
BY = {"shares": "treatment", "tremble": "treatment"}

data = bt.fit(model, log, by=BY, draws=20 if experiment.quick else 1000, predictive=False)
summary, best = diagnostics.summary(data), bt.maximum_likelihood(model, log, by=BY).params
shares = {
    treatment: [
        Estimate(
            *(summary[f"shares[{treatment}, {strategy}]"][key] for key in ("mean", "low", "high")), count
        )
        for strategy in strategies
    ]
    for treatment, count in people.items()
}
with canvas(experiment.figure(), 2, 3, size=(10, 5.2), sharex=True, sharey=True) as (figure, panels):
    for axes, (treatment, estimates) in zip(panels.flat, shares.items(), strict=True):
        draw_estimates(axes, strategies, estimates, label="posterior mean and 95% interval")
        maximum = best["shares"].sel(treatment=treatment)
        axes.plot(
            maximum, range(len(strategies)), "x", color=COLOURS[1], label="maximum likelihood", zorder=3
        )
        axes.set_title(f"{treatment}: {people[treatment]} people")
    panels[1, 1].set_xlabel("share of people")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)

posterior_rows, best_rows = [], []
for treatment, estimates in shares.items():
    means, own = [estimate.mean for estimate in estimates], best.sel(treatment=treatment)
    posterior_rows.append([treatment, people[treatment], *means, summary[f"tremble[{treatment}]"]["mean"]])
    gamma = 1 / math.log(1 / float(own["tremble"]) - 1)
    best_rows.append([treatment, *own["shares"].values, gamma])
r_hat, ess = (
    bound(row[key] for row in summary.values()) for bound, key in ((max, "r_hat"), (min, "ess_bulk"))
)
diverged = diagnostics.divergences(data)
sound = f"R-hat is at most {r_hat:.3f} and bulk ESS at least {ess:.0f}, with {diverged} divergences."
tables = [
    Table("Posterior means", ["treatment", "people", *strategies, "tremble"], posterior_rows, [sound]),
    Table(
        "Maximum likelihood, where tremble = 1 / (1 + exp(1 / gamma))",
        ["treatment", *strategies, "gamma"],
        best_rows,
        ["The published estimate for D5R32 is ALLD 0.920, TFT 0.080 and gamma 0.362."],
    ),
]
result = {"posterior": summary, "maximum_likelihood": best_rows, "divergences": diverged}
experiment.record(result, tables, seeds=[0])

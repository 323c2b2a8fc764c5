"""The ablation that Beale (2026) proposes: belief heads and context priors, each off and on."""

import numpy as np
from _training import SHORT, length, references, results, seeds
from common import Experiment

from bayestom.core.stats import mean_interval
from bayestom.report import Table, sweep_table

VARIANTS = ["plain", "belief", "context", "fused"]
EFFECTS = {"belief": [-0.5, 0.5, -0.5, 0.5], "context": [-0.5, -0.5, 0.5, 0.5], "interaction": [1, -1, -1, 1]}

experiment = Experiment(__file__, __doc__)
runs, exact = results(VARIANTS, experiment.quick), references()
means, effects = [], {}
for episodes in (SHORT, length(experiment.quick)):
    cells = [runs[name].after(episodes) for name in VARIANTS]
    scores = np.array([[metrics["ControlScore"] for metrics in cell.seeds.values()] for cell in cells])
    effects[episodes] = {name: mean_interval(weights @ scores) for name, weights in EFFECTS.items()}
    means += cells

effects_table = Table(
    "Effects on ControlScore, paired by seed",
    ["episodes", *EFFECTS],
    [[f"{episodes:,}", *found.values()] for episodes, found in effects.items()],
    ["ControlScore leaves out F1, which a style head earns whether or not it helps the policy to act."],
)
result = {
    "cells": [cell.to_dict() for cell in means],
    "effects": {
        episodes: {name: one.to_dict() for name, one in found.items()} for episodes, found in effects.items()
    },
}
tables = [sweep_table([*means, exact["bayes"]], "The four-way ablation on published"), effects_table]
experiment.record(result, tables, seeds=seeds(experiment.quick))

"""The recurrent policy `best` on rps-bots, told nothing of the bots' rules, beside reactive and bayes."""

import time

from common import ROOT, Experiment

import bayestom as bt
from bayestom import learning
from bayestom.report import benchmark_table

experiment = Experiment(__file__, __doc__)
seeds, episodes, tested = ([7], 200, 4) if experiment.quick else ([7, 11, 17], 60_000, 500)
task, policies, seconds = bt.load_task("rps-bots", horizon=3 if experiment.quick else None), {}, {}
for seed in seeds:
    checkpoint, started = (
        ROOT / "build" / "training" / f"rps-bots-{episodes}-seed{seed}.npz",
        time.process_time(),
    )
    run = learning.train("best", episodes, task=task, seed=seed, checkpoint=checkpoint, overwrite=True)
    policies[f"best, seed {seed}"], seconds[seed] = run.policy, time.process_time() - started

result = bt.bench(task, ["reactive", "bayes"], also=policies, episodes=tested, seeds=[1])
gaps = {name: result.difference("bayes", name).to_dict() for name in policies}
experiment.record(
    result.to_dict() | {"below_bayes": gaps, "training_cpu_seconds": seconds},
    [benchmark_table(result)],
    seeds=seeds,
)

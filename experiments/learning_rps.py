"""The recurrent policy `best` on rps-bots, told nothing of the bots' rules, beside reactive and bayes."""

import time

from _training import rps_policy
from common import Experiment

import bayestom as bt
from bayestom.report import benchmark_table

experiment = Experiment(__file__, __doc__)
seeds, tested = ([7], 4) if experiment.quick else ([7, 11, 17], 500)
task, policies, seconds = bt.load_task("rps-bots", horizon=2 if experiment.quick else None), {}, {}
for seed in seeds:
    started = time.process_time()
    policies[f"best, seed {seed}"] = rps_policy(task, seed, experiment.quick)
    seconds[seed] = time.process_time() - started  # next to nothing for a run that was kept

result = bt.bench(task, ["reactive", "bayes"], also=policies, episodes=tested, seeds=[1])
gaps = {name: result.difference("bayes", name).to_dict() for name in policies}
experiment.record(
    result.to_dict() | {"below_bayes": gaps, "training_cpu_seconds": seconds},
    [benchmark_table(result)],
    seeds=seeds,
)

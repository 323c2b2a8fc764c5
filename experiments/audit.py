"""What inference is worth in the built-in tasks; and how agents fare when their model is wrong."""

from common import Experiment

import bayestom as bt
from bayestom.report import Table, benchmark_table, draw_audits
from bayestom.rightofway import Action, bench, load_suite

experiment = Experiment(__file__, __doc__)
many, few, budget = (8, 4, {"simulations": 30}) if experiment.quick else (1040, 200, {})
yardsticks = ["prior-only", "reactive", "bayes", "oracle"]


def wait_then_assert(_observation: object, t: int | None) -> dict[str, int]:
    return {"action": Action.WAIT if (t or 0) < 6 else Action.ASSERT, "state": (t or 0) + 1}


results = {"published": bench(["blind", *yardsticks], "published")}
if not experiment.quick:
    results["dynamic"] = bench(["blind", "pomcp-fast", *yardsticks], "dynamic", episodes=many)
    results["rps-bots"] = bt.bench("rps-bots", ["blind", *yardsticks], episodes=few)
results["prisoners-dilemma"] = bt.bench("prisoners-dilemma", ["blind", *yardsticks], episodes=many)
audits = {name: result.audit for name, result in results.items()}
rows = [
    [
        name,
        *(f"{audit.values[agent][0]:.4f}" for agent in yardsticks),
        "{:.4f} to {:.4f}".format(*audit.inference),
    ]
    for name, audit in audits.items()
]
values = Table(
    "Computed values; that of bayes is a lower bound", ["task", *yardsticks, "inference is worth"], rows
)

# At this noise, the partner takes another action than its rule's one step in ten.
unruly = load_suite("published", parameters={"noise": 0.125})
agents = {"bayes": "bayes", "pomcp-fast": "pomcp-fast", "fixed": wait_then_assert}
broken = bench(agents, unruly, prior="published", episodes=few, **budget)
gains = {agent: broken.difference(agent, "fixed") for agent in ("bayes", "pomcp-fast")}
title = "ControlScore above waiting six steps and then asserting, when the model is broken one step in ten"

draw_audits(audits, experiment.figure())
experiment.record(
    {name: result.to_dict() for name, result in results.items()}
    | {"broken_model": {agent: gain.to_dict() for agent, gain in gains.items()}},
    [
        values,
        *map(benchmark_table, results.values()),
        Table(title, ["agent", "difference", "n"], [[agent, gain, gain.n] for agent, gain in gains.items()]),
    ],
    seeds=[0],
)

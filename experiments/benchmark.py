"""The agents on `published` over five seeds, and the exact ones under other priors, objectives and suites."""

from common import Experiment

from bayestom.report import Table, benchmark_table, draw_episode, draw_scores
from bayestom.rightofway import bench

experiment = Experiment(__file__, __doc__)
seeds = [7, 11] if experiment.quick else [7, 11, 17, 23, 29]
budget = {"simulations": 30} if experiment.quick else {}

main = bench(seeds=seeds, **budget)
variants = {
    "pomcp, 1,000 particles": bench(["pomcp"], seeds=seeds, particles=1000, **budget),
    "bayes, prior grid": bench(["bayes"], seeds=seeds, prior="grid"),
    "bayes, objective reward": bench(["bayes"], seeds=seeds, objective="reward"),
}
if not experiment.quick:
    variants |= {f"{agent} on grid": bench([agent], "grid") for agent in ("bayes", "oracle")}
rows = []
for label, result in variants.items():
    (scores,) = result.estimates.values()
    rows.append(
        [
            label,
            scores["ToMCoordScore"],
            f"{scores['ControlScore'].mean:.6f}",
            scores["CollisionRate"].mean,
            scores["MeanReturn"].mean,
        ]
    )

draw_scores(main, experiment.figure(), benchmark_table(main).title)
draw_episode(main.runs["bayes"][0], 4, "bayes", experiment.figure("episode"))
experiment.record(
    {
        "published": main.to_dict(),
        "variants": {label: result.to_dict() for label, result in variants.items()},
    },
    [
        benchmark_table(main),
        Table("Other settings", ["agent", "ToMCoord", "Control", "Collide", "Return"], rows),
    ],
    seeds=seeds,
)

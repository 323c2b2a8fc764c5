"""Learned policies on suites that they were not trained on, beside the Bayesian reference."""

from _training import results, seeds, trained
from common import Experiment

from bayestom.core.stats import Estimate, mean_interval
from bayestom.report import Table, draw_generalisation
from bayestom.rightofway import Simulator, evaluate, policy
from bayestom.task import Policy

experiment = Experiment(__file__, __doc__)
quick = experiment.quick
learners = [("fused", "published"), ("best", "published"), ("best", "dynamic")][: 1 if quick else None]
suites = ["published", "grid", "dynamic", "held-out-compositions", "held-out-partners"][
    : 2 if quick else None
]
REFERENCE = "Bayesian reference"


def episodes(suite: str) -> int:
    """For each seed: a whole round of a suite with scripted partners, or 100 with random ones."""
    return 20 if quick else {"published": 20, "grid": 400}.get(suite, 100)


def score(players: list[Policy], simulator: Simulator) -> Estimate:
    """The mean ControlScore of one player for each seed, which also draws that player's episodes."""
    count = episodes(simulator.suite.name)
    runs = (
        evaluate(one, simulator, episodes=count, seed=seed)
        for one, seed in zip(players, seeds(quick), strict=True)
    )
    return mean_interval([run.metrics()["ControlScore"] for run in runs])


for variant, home in learners:
    results([variant], quick, home)
learned = {
    f"{variant}, trained on {home}": [
        trained(variant, seed, quick=quick, suite=home).policy for seed in seeds(quick)
    ]
    for variant, home in learners
}
scores = {}
for name in suites:
    simulator = Simulator(name)
    reference = policy("pomcp-fast" if simulator.random else "bayes", suite=name)
    players = learned | {REFERENCE: [reference] * len(seeds(quick))}
    scores[name] = {label: score(group, simulator) for label, group in players.items()}

draw_generalisation(experiment.figure(), scores, REFERENCE)
notes = [
    f"Means of {len(seeds(quick))} seeds with 95% intervals. All players meet the same episodes: "
    + ", ".join(f"{episodes(name)} a seed on {name}" for name in suites)
    + ".",
    "The reference is bayes with the suite as its prior on published and grid. "
    "Elsewhere it is pomcp-fast with "
    "dynamic as its prior, which is approximate and no ceiling.",
]
rows = [[label, *(scores[name][label] for name in suites)] for label in [*learned, REFERENCE]]
experiment.record(
    {
        "ControlScore": {
            name: {label: one.to_dict() for label, one in found.items()} for name, found in scores.items()
        }
    },
    [Table("ControlScore on each suite", ["", *suites], rows, notes)],
    seeds=seeds(quick),
)

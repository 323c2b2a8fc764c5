"""The three tables of Beale (2026), with the published figures beside ours and the Bayesian reference."""

from _training import SHORT, length, references, results, seeds
from common import Experiment

from bayestom.core.stats import mean_interval
from bayestom.learning import SeedResults, gate
from bayestom.report import Table, gate_table

SCORE, F1, SWITCH = "ToMCoordScore", "IntentionPredictionF1", "StrategySwitchAccuracy"
OUTCOMES = ("DeadlockRate", "CollisionRate", "SuccessRate")

# As published. The paper gives its candidate at 800 episodes twice, with different figures.
FIRST_METRICS = (SCORE, *OUTCOMES, "AmbiguityEfficiency", F1, SWITCH)
FIRST = {
    "baseline": (0.1109, 0.10, 0.34, 0.56, 0.0900, 0.0, 0.50),
    "candidate": (0.2054, 0.10, 0.32, 0.58, 0.1267, 0.4141, 0.54),
}
SECOND_METRICS = (SCORE, *OUTCOMES, F1, "AverageDelay")
SECOND = {
    "candidate at 800": (0.2265, 0.10, 0.29, 0.61, 0.4148, 11.95),
    "candidate at 140,000": (0.3828, 0.13, 0.11, 0.56, 0.6989, 15.29),
}
THIRD_METRICS = (SCORE, "SuccessRate", "CollisionRate", "DeadlockRate", F1, SWITCH)
THIRD = {
    7: (0.3921, 0.60, 0.10, 0.10, 0.6863, 0.85),
    11: (0.3434, 0.50, 0.15, 0.15, 0.7129, 0.90),
    17: (0.3736, 0.55, 0.15, 0.10, 0.6885, 0.95),
    23: (0.3895, 0.55, 0.10, 0.15, 0.7142, 0.90),
    29: (0.4152, 0.60, 0.05, 0.15, 0.6923, 0.90),
}

experiment = Experiment(__file__, __doc__)
runs, exact = results(["plain", "fused"], experiment.quick), references()
plain, short, long = runs["plain"].after(SHORT), runs["fused"].after(SHORT), runs["fused"]


def beneath(metrics: tuple[str, ...]) -> list[list[object]]:
    return [[f"{name} (exact)", *map(agent.mean.get, metrics)] for name, agent in exact.items()]


def comparison(
    title: str,
    metrics: tuple[str, ...],
    paper: dict[str, tuple[float, ...]],
    old: SeedResults,
    new: SeedResults,
) -> Table:
    rows: list[list[object]] = []
    for (label, published), ours in zip(paper.items(), (old, new), strict=True):
        rows.append([f"paper: {label}", *published])
        rows.append([f"ours: {ours.name} at {ours.episodes:,}", *map(ours.estimates.get, metrics)])
    rows.append(["paper: change", *(after - before for before, after in zip(*paper.values(), strict=True))])
    changes = ([new.seeds[seed][name] - old.seeds[seed][name] for seed in new.seeds] for name in metrics)
    rows.append(["ours: change", *map(mean_interval, changes)])
    note = f"Ours are means of {len(new.seeds)} seeds with 95% intervals; changes are paired by seed."
    return Table(title, ["", *metrics], rows + beneath(metrics), [note])


by_seed = [
    [
        seed,
        *(
            f"{ours[name]:.3f} ({published:.3f})"
            for name, published in zip(THIRD_METRICS, THIRD[seed], strict=True)
        ),
    ]
    for seed, ours in long.seeds.items()
]
episodes = f"{length(experiment.quick):,}"
tables = [
    comparison("1. Baseline and candidate at 800 episodes", FIRST_METRICS, FIRST, plain, short),
    comparison(f"2. The candidate at 800 and at {episodes} episodes", SECOND_METRICS, SECOND, short, long),
    Table(
        f"3. Each seed at {episodes} episodes: ours (paper)",
        ["seed", *THIRD_METRICS],
        by_seed + beneath(THIRD_METRICS),
    ),
]
result = {"plain_short": plain.to_dict(), "fused_short": short.to_dict(), "fused_long": long.to_dict()}
if not experiment.quick:  # the gate needs all five seeds
    verdicts = {"gate_short": gate(plain, short), "gate_long": gate(short, long, stop_early=False)}
    tables += map(gate_table, verdicts.values())
    result |= {name: verdict.to_dict() for name, verdict in verdicts.items()}
experiment.record(
    result | {name: agent.mean for name, agent in exact.items()}, tables, seeds=seeds(experiment.quick)
)

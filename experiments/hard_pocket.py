"""Is the paper's hard pocket a limit of information, of the architecture, or of the training?

Information is the unknowable part of the gap. To tell the other two apart, the paper's network,
with its hand-made action priors, is trained again in the way that `best` is.
"""

from dataclasses import replace

from _training import checkpoint, seeds, trained
from common import Experiment

from bayestom.core.stats import Estimate, mean_interval
from bayestom.learning import VARIANTS, train
from bayestom.report import Table, context_name, draw_comparison, precise
from bayestom.rightofway import explain
from bayestom.study import Explanation

Row = dict[str, float]

experiment = Experiment(__file__, __doc__)
quick = experiment.quick
SEEDS, EPISODES = (seeds(quick)[:1], 20) if quick else (seeds(quick), 100)
PAPER, RETRAINED = "fused: the paper's network and training", "the paper's network, trained as best is"
FUSED = VARIANTS["fused"]
SAME_NETWORK = replace(
    VARIANTS["best"], name="retrained", deep=FUSED.deep, context=FUSED.context, units=FUSED.units
)

runs = {PAPER: [], RETRAINED: [], "best": []}
for seed in SEEDS:
    fused, path = trained("fused", seed, quick=quick), checkpoint("retrained", seed, quick)
    policies = {
        PAPER: fused.policy,
        RETRAINED: train(SAME_NETWORK, fused.episodes, seed=seed, checkpoint=path).policy,
        "best": trained("best", seed, quick=quick).policy,
    }
    for label, policy in policies.items():
        runs[label].append(explain(policy, episodes=EPISODES, seed=seed))
runs["bayes, planning for the published reward"] = [explain("bayes", episodes=20, objective="reward")]
runs["bayes"] = [explain("bayes", episodes=20)]


def measures(found: Explanation) -> Row:
    steps = found.steps
    return {
        "ControlScore": found.scores["agent"].mean,
        **{
            part: found.parts[part].mean
            for part in ("unknowable", "inference", "control", "gap", "remainder")
        },
        "kl": found.beliefs["agent"].kl.mean,
        "pocket_loss": sum(cell.loss for cell in found.pocket),
        "pocket_share": steps.in_pocket.sum() / max(steps.right.sum(), 1),
        **{mode: count / len(found.logs) for mode, count in found.failure_modes.items()},
    }


def over_seeds(rows: list[Row]) -> dict[str, Estimate]:
    return {name: mean_interval([row[name] for row in rows]) for name in rows[0]}


def in_context(found: Explanation, context: str) -> Row:
    """The pocket under one set of tags. The loss is for each episode there, since contexts differ in size."""
    cells = [cell for cell in found.pocket if context_name(cell.tags) == context]
    share = sum(context_name(log._asdict()) == context for log in found.logs) / len(found.logs)
    right, costly, loss = (sum(getattr(cell, name) for cell in cells) for name in ("right", "costly", "loss"))
    return {"pocket_share": costly / max(right, 1), "loss_per_episode": loss / share}


def in_setting(found: Explanation, setting: str) -> Row:
    return {"pocket_loss": sum(cell.loss for cell in found.pocket if cell.setting == setting)}


by_seed = {label: [measures(found) for found in founds] for label, founds in runs.items()}
agents = {label: over_seeds(rows) for label, rows in by_seed.items()}
first = runs[PAPER][0]
contexts = {
    context: over_seeds([in_context(found, context) for found in runs[PAPER]])
    for context in dict.fromkeys(context_name(cell.tags) for cell in first.pocket)
}
settings = {
    setting: over_seeds([in_setting(found, setting) for found in runs[PAPER]])
    for setting in first.action_counts
}


def table(title: str, subject: str, results: dict, columns: dict[str, str], *notes: str) -> Table:
    rows = [
        [label.replace("_", " "), *(precise(result[name]) for name in columns)]
        for label, result in results.items()
    ]
    return Table(title, [subject, *columns.values()], rows, notes)


method = (
    f"Means of {len(SEEDS)} training seeds with 95% intervals; {EPISODES} episodes of `published` for each."
)
gap_columns = {name: name for name in ("ControlScore", "unknowable", "inference", "control")}
pocket_columns = {"pocket_share": "costly share of steps with a right belief"}
tables = [
    table(
        f"Where the score is lost, after {fused.episodes:,} episodes", "agent", agents, gap_columns, method
    ),
    table(
        "Belief and the hard pocket",
        "agent",
        agents,
        {"kl": "KL from exact (nats)", **pocket_columns, "pocket_loss": "score lost there"},
    ),
    table(
        "The pocket of fused, by tags",
        "tags",
        contexts,
        pocket_columns | {"loss_per_episode": "score lost in an episode"},
    ),
    table("The pocket of fused, by place in the episode", "place", settings, {"pocket_loss": "score lost"}),
    table(
        "Share of episodes with each failure mode",
        "agent",
        agents,
        {mode: mode.replace("_", " ") for mode in first.failure_modes},
    ),
]
draw_comparison(
    agents,
    {label: [found.pocket for found in runs[label]] for label in (PAPER, RETRAINED)},
    experiment.figure(),
)
groups = {"agents": agents, "fused_by_tags": contexts, "fused_by_setting": settings}
result = {
    group: {label: {name: value.to_dict() for name, value in row.items()} for label, row in rows.items()}
    for group, rows in groups.items()
}
experiment.record(result | {"by_seed": by_seed}, tables, seeds=SEEDS)

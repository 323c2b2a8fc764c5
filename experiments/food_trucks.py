"""What did the student want, and believe? An uncertain partner against people (Baker and others, 2017)."""

from collections import Counter
from itertools import product

import numpy as np
from _human import agreement, correlation, hold_out, over_scenarios
from _trucks import BELIEFS, TRUCKS, WORLDS, partners, read, read_walks
from common import Experiment

from bayestom.inference import Posterior
from bayestom.report import Table
from bayestom.report.canvas import canvas

experiment = Experiment(__file__, __doc__)
walks, ratings, stored = read_walks(), read("human_data"), read("btom_results_complete")
PARTS = ("belief", "desire")
# People's means and each model's judgements are `[walk, part, three numbers]`.
human = np.stack([ratings["bel_inf_mean_norm"].T, ratings["des_inf_mean"].T], axis=1)
included = np.array([walk.included for walk in walks])
number = np.where(included, range(len(walks)), -1)
kinds = np.array([walk.kind for walk in walks])

# Every variant that was ever fitted to these data is in this search.
SCALES, DISCOUNTS = ([2], [0.99]) if experiment.quick else ([0.5, 1, 2, 4], [0.97, 0.98, 0.99, 0.995])
RATIONALITIES = [1, 2.5] if experiment.quick else [0.1, 0.25, 0.5, 1, 1.75, 2.5, 4]
CONCENTRATIONS = [0.3, 1, 3]  # of a symmetric Dirichlet prior on the first belief


def infer(students: dict, rationality: float, chosen: list = walks) -> list[Posterior]:
    return [students[walk.wall].infer(walk.path, walk.world, rationality=rationality) for walk in chosen]


def judge(posterior: Posterior, concentration: float = 1) -> list[np.ndarray]:
    """The mean first belief, and the mean rating of each truck from 1 to 7."""
    beliefs = np.array(posterior.variables["belief"])
    weights = posterior.probs * (beliefs.prod(axis=1) ** (concentration - 1)).reshape(-1, 1, 1, 1)
    weights /= weights.sum()
    levels = np.indices(weights.shape[1:]).reshape(len(TRUCKS), -1) + 1
    return [weights.sum(axis=(1, 2, 3)) @ beliefs, levels @ weights.sum(axis=0).ravel()]


def judgements(posteriors: list[Posterior], concentration: float = 1) -> np.ndarray:
    return np.array([judge(posterior, concentration) for posterior in posteriors])


def both_correlations(model: np.ndarray, rows: np.ndarray) -> float:
    """What the authors maximised."""
    return sum(correlation(model[rows & included, part], human[rows & included, part]) for part in (0, 1))


def true_belief() -> np.ndarray:
    """The lesion in which the student knows the world from the start, at the authors' rationality for it."""
    knowing = {
        world: partners(walks, beliefs=[certain]) for world, certain in zip(WORLDS, np.eye(3), strict=True)
    }
    return judgements([infer(knowing[walk.world], 9, [walk])[0] for walk in walks])


settings, outputs = [], []
for scale, discount in product(SCALES, DISCOUNTS):
    students = partners(walks, scale=scale, discount=discount)
    for rationality in RATIONALITIES:
        posteriors = infer(students, rationality)
        for concentration in CONCENTRATIONS:
            settings.append(f"{rationality=}, {scale=}, {discount=}, {concentration=}")
            outputs.append(judgements(posteriors, concentration))
held_out, chosen = hold_out(np.array(outputs), kinds, both_correlations)

at = list(stored["beta_score_values"]).index(2.5)
models = {
    "held_out": held_out,
    "published": judgements(infer(partners(walks), 2.5)),
    "authors": np.stack([stored[f"{part}_model"][..., at].T for part in PARTS], axis=1),
    "true_belief": true_belief(),
    "no_cost": judgements(infer(partners(walks, effort=0, discount=1 - 1e-6), 2.5)),
    "same_type": np.array(
        [human[(kinds == kind) & included & (number != own)].mean(axis=0) for own, kind in enumerate(kinds)]
    ),
}
LABELS = {
    "held_out": "fitted, each type of walk held out",
    "published": "the authors' settings",
    "authors": "the authors' stored output",
    "true_belief": "lesion: true belief",
    "no_cost": "lesion: no cost",
    "same_type": "no model: people's mean for the other walks of the type",
}
scores = {
    name: {part: agreement(model[:, at], human[:, at], number) for at, part in enumerate(PARTS)}
    for name, model in models.items()
}


def lead_over_authors(part: int, rows: np.ndarray) -> float:
    ours, theirs = (
        correlation(models[name][rows, part], human[rows, part]) for name in ("held_out", "authors")
    )
    return ours - theirs


lead = {
    part: over_scenarios(lambda rows, at=at: lead_over_authors(at, rows), number)
    for at, part in enumerate(PARTS)
}

with canvas(experiment.figure(), 1, 2, size=(8, 4)) as (_, panels):
    for at, (axes, part, names) in enumerate(zip(panels, PARTS, (WORLDS, TRUCKS), strict=True)):
        for column, (name, marker) in enumerate(zip(names, "os^", strict=True)):
            points = held_out[included, at, column], human[included, at, column]
            axes.scatter(*points, s=16, alpha=0.6, marker=marker, label=name)
        axes.set(xlabel="model, type of walk held out", ylabel="people's mean")
        axes.set_title(f"{part.capitalize()}: r = {scores['held_out'][part].mean:.2f}")
        axes.legend()

rows = [[LABELS[name], *score.values()] for name, score in scores.items()]
rows.append(["held out, less the authors' stored output", *lead.values()])
choices = Counter(settings[at] for at in chosen)
notes = [f"{len(settings)} settings were searched, each with {len(BELIEFS)} first beliefs."]
notes += [f"Chosen in {count} of 7 folds: {setting}" for setting, count in choices.most_common()]
if experiment.quick:
    notes.append("A quick run searches near the known best setting, so it holds nothing out in earnest.")
experiment.record(
    {
        **{
            name: {"belief": models[name][:, 0], "desire": models[name][:, 1]}
            for name in ("published", "held_out")
        },
        "r": {name: {part: r.to_dict() for part, r in score.items()} for name, score in scores.items()},
        "lead_over_authors": {part: gap.to_dict() for part, gap in lead.items()},
        "variants": len(settings),
        "chosen": choices,
    },
    [Table("Pearson r with people; 95% intervals over 73 walks", ["model", *PARTS], rows, notes)],
    seeds=[0],
)

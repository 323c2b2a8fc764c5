"""Which gem is the player after? A planning partner against people (Alanqary and others, 2021)."""

from collections import Counter
from itertools import product

import numpy as np
from _gems import JUDGED, Scenario, read_scenario
from _human import agreement, correlation, hold_out
from common import Experiment

from bayestom.inverse import PlanningPartner
from bayestom.report import Table
from bayestom.report.canvas import GREY, canvas

experiment = Experiment(__file__, __doc__)
scenarios = [read_scenario(name) for name in JUDGED]
human = np.concatenate([scenario.human for scenario in scenarios])
number = np.repeat(range(len(scenarios)), [len(scenario.human) for scenario in scenarios])

# Every variant that was ever scored on these data is in this search.
DEPTHS = [1, 4, 8, 16, {1: 0.5, None: 0.5}, dict.fromkeys([2, 4, 8, None], 0.25)]
PLANNERS = [(None, None), *product(DEPTHS, ["straight", "through doors"])]
NOISE = {
    "rationality": [0.25, 0.5, 1, 2, 4],
    "lapse": [0, 0.1],
    "switch_rate": [0, 0.01, 0.02, 0.05, 0.1, 0.2],
}
if experiment.quick:
    PLANNERS = [(None, None), (DEPTHS[4], "through doors")]
    NOISE = {"rationality": [0.5, 4], "lapse": [0, 0.1], "switch_rate": [0, 0.05, 0.1]}
FAMILIES = {
    "any planner, with lapses and switching": lambda setting: True,
    "shortest paths, with lapses and switching": lambda setting: not setting["lookahead"],
    "shortest paths, with switching": lambda setting: not (setting["lookahead"] or setting["lapse"]),
    "shortest paths": lambda setting: (
        not (setting["lookahead"] or setting["lapse"] or setting["switch_rate"])
    ),
}


def player(scenario: Scenario, lookahead: object, guess: str | None) -> PlanningPartner:
    options = {"guess": scenario.distances_through_doors()} if guess == "through doors" else {}
    return scenario.grid.partner(scenario.world, lookahead=lookahead, give_up=200, **options)


def judge(scenario: Scenario, partner: PlanningPartner, noise: dict[str, float]) -> list[np.ndarray]:
    posteriors = partner.infer(scenario.path, **noise)
    return [posteriors[actions - 1].probs if actions else np.full(3, 1 / 3) for actions in scenario.judged]


settings, judgements = [], []
for lookahead, guess in PLANNERS:
    players = [(scenario, player(scenario, lookahead, guess)) for scenario in scenarios]
    for values in product(*NOISE.values()):
        noise = dict(zip(NOISE, values, strict=True))
        settings.append({"lookahead": lookahead, "guess": guess, **noise})
        judgements.append(np.concatenate([judge(*pair, noise) for pair in players]))

families, predictions = {}, []
for name, allows in FAMILIES.items():
    among = [at for at, setting in enumerate(settings) if allows(setting)]
    outputs = np.array(judgements)[among]
    held_out, chosen = hold_out(outputs, number, lambda output, rows: correlation(output[rows], human[rows]))
    families[name] = {
        "settings": len(among),
        "held_out_r": agreement(held_out, human, number),
        "fitted_r": max(correlation(output, human) for output in outputs),
        "chosen": Counter(str(settings[among[at]]) for at in chosen),
    }
    predictions.append(held_out)
best = next(iter(families.values()))

with canvas(experiment.figure(), 1, 2, size=(8, 4), sharey=True) as (_, panels):
    shown = {"Shortest paths": predictions[-1], "Any planner": predictions[0]}
    for axes, (title, model) in zip(panels, shown.items(), strict=True):
        axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
        axes.scatter(model, human, s=14, alpha=0.6)
        axes.set(title=f"{title}: r = {correlation(model, human):.2f}", xlabel="model, scenario left out")
    panels[0].set_ylabel("people's mean probability of a gem")

rows = [[name, one["held_out_r"], one["fitted_r"], one["settings"]] for name, one in families.items()]
header = ["model", "each scenario left out", "fitted on all", "settings searched"]
notes = [f"Chosen in {count} of 16 folds: {setting}" for setting, count in best["chosen"].most_common()]
if experiment.quick:
    notes.append("A quick run searches near the known best setting, so it holds nothing out in earnest.")
experiment.record(
    {
        "r": best["held_out_r"].mean,
        "held_out": predictions[0],
        "families": {
            name: family | {"held_out_r": family["held_out_r"].to_dict()} for name, family in families.items()
        },
    },
    [Table("Pearson r with 216 human means; 95% intervals over 16 scenarios", header, rows, notes)],
    seeds=[0],
)

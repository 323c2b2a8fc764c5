"""Real people's priorities in CaSiNo, by the fitted likelihood: on held-out splits, and cross-validated."""

from common import Experiment, data_path

from bayestom.dialogue import casino, tempered_beliefs
from bayestom.report import accuracy_table, draw_casino

experiment = Experiment(__file__, __doc__)
train, valid, test = (
    casino.read_speakers(data_path(f"dialogue/casino/casino_{split}.json"), labelled=True)
    for split in ("train", "valid", "test")
)
networks = 4
if experiment.quick:
    train, valid, test, networks = train[:60], valid[:10], test[:10], 0


def score(likelihood: casino.FittedLikelihood, speakers: list[casino.Speaker]) -> casino.Accuracy:
    return casino.accuracy(
        speakers, [tempered_beliefs(rows) for rows in likelihood.log_likelihoods(speakers)]
    )


fitted = casino.FittedLikelihood(train, networks=networks)
results = {
    "test split": score(fitted, test),
    "test split, phrase model alone": score(casino.FittedLikelihood(train, networks=0), test),
    "validation split": score(fitted, valid),
    "training folds (tuned on)": casino.accuracy(train, casino.cross_validate(train, networks=networks)),
}
draw_casino(
    {name: results[name] for name in ("test split", "training folds (tuned on)")}, experiment.figure()
)
note = "Features and settings were chosen on the training folds, and never on the other two splits."
experiment.record(
    {"likelihoods": {name: scores.to_dict() for name, scores in results.items()}},
    [accuracy_table(results, [note])],
    seeds=[0],
)

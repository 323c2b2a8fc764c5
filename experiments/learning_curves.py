"""Learning curves of the five variants on `published`, against the ceiling and the paper's best policy."""

from _training import references, results, seeds
from common import Experiment

from bayestom.learning import VARIANTS
from bayestom.report import draw_learning_curves, seeds_table, sweep_table
from bayestom.rightofway import PAPER

experiment = Experiment(__file__, __doc__)
runs, exact = (
    results(["fused", "best"] if experiment.quick else list(VARIANTS), experiment.quick),
    references(),
)
lines = {"oracle": exact["oracle"].mean, "bayes": exact["bayes"].mean, "the paper at 140,000": PAPER}
draw_learning_curves(experiment.figure(), list(runs.values()), lines)
experiment.record(
    {"variants": {name: run.to_dict() for name, run in runs.items()}, "references": lines},
    [sweep_table([*runs.values(), *exact.values()], "The end of each curve"), seeds_table(runs["best"])],
    seeds=seeds(experiment.quick),
)

"""Bounds on the best return of the field's standard POMDP files, beside the yardsticks."""

from pathlib import Path
from typing import Any

from common import Experiment, data_path

from bayestom import BayestomError, planning
from bayestom.report import Table

HORIZON = 20  # for a file whose discount is 1
QUICK = "Tiger", "1d", "concert"
COLUMNS = "states", "horizon", "prior-only", "reactive", "lower", "upper", "oracle", "stopped"


def measure(path: Path, effort: float) -> dict[str, Any]:
    process = planning.read_pomdp(path)
    horizon = HORIZON if process.discount == 1 else None
    process = process.within(horizon) if horizon else process
    found = planning.solve(process, effort=effort)
    return {
        "states": len(process.hidden),
        "horizon": horizon,
        "prior-only": planning.prior_only(process).value,
        "reactive": planning.reactive(process).value,
        "lower": found.lower,
        "upper": found.upper,
        "oracle": planning.oracle(process).value,
        "stopped": found.stopped,
    }


def cell(value: Any) -> str:
    return "none" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)


if __name__ == "__main__":
    experiment = Experiment(__file__, __doc__)
    effort, problems, refused = 0.1 if experiment.quick else 3.0, {}, {}
    for path in sorted(data_path("pomdp/Tiger.pomdp").parent.iterdir(), key=lambda path: path.name.lower()):
        if path.suffix.lower() != ".pomdp" or (experiment.quick and path.stem not in QUICK):
            continue
        try:
            problems[path.stem] = measure(path, effort)
        except BayestomError as error:
            refused[path.stem] = str(error)
    rows = [[name, *(cell(found[column]) for column in COLUMNS)] for name, found in problems.items()]
    notes = [
        f"The best possible return lies between lower and upper, after an effort of at most {effort:g}.",
        "Every figure is computed, not sampled. A cost counts as a negative reward.",
        *(f"{name} is refused: {why}" for name, why in refused.items()),
    ]
    table = Table("The standard problems", ["file", *COLUMNS], rows, notes)
    experiment.record({"effort": effort, "problems": problems, "refused": refused}, [table], seeds=[0])

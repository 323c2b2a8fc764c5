"""Do planted goals come back from simulated walks on random maps, and better than by rules on distances?"""

import numpy as np
from common import Experiment
from scipy import ndimage

from bayestom.core.stats import calibration, mean_interval
from bayestom.inverse import GridMap, PlanningPartner, infer_goals, parse_map
from bayestom.report import Table, draw_goals

experiment = Experiment(__file__, __doc__)
WALKS, SIDE, GOALS, MOVES, RATIONALITY = 20 if experiment.quick else 400, 20, "ABCD", 20, 1.0
WINDOWS = (3, 5, 8, 12, MOVES)
OFFICE = """
A....#......B
.##..#..##...
.#...d...#...
.#k..#...#.##
.....#.......
.....#.....#C
"""
rng = np.random.default_rng(0)


def random_map() -> tuple[GridMap, tuple[int, int]]:
    """A map with a quarter of its cells walled, and a start. The goals lie in its largest open part."""
    parts, _ = ndimage.label(rng.random((SIDE, SIDE)) > 0.25)
    floor = parts == np.bincount(parts[parts > 0]).argmax()
    start, *cells = map(tuple, rng.choice(np.argwhere(floor.T), len(GOALS) + 1, replace=False).tolist())
    return GridMap(floor, dict(zip(GOALS, cells, strict=True))), start


def walk(grid: GridMap, partner: PlanningPartner, start: tuple[int, int], switch_rate: float) -> tuple:
    """The cells of a walk, and the goal behind each move."""
    path, goals = [start], [rng.integers(len(GOALS))]
    for _ in range(MOVES):
        shift = rng.integers(1, len(GOALS)) if rng.random() < switch_rate else 0
        goals.append((goals[-1] + shift) % len(GOALS))
        policy = partner.policy(path[-1], rationality=RATIONALITY)[GOALS[goals[-1]]]
        path.append(grid.step(path[-1], rng.choice(list(policy), p=list(policy.values()))))
    return path, np.array(goals[1:])


def accuracy(scores: np.ndarray, goals: np.ndarray) -> float:
    """How often the top score is the true goal's. Tied goals share the credit."""
    top = np.isclose(scores, scores.max(axis=1, keepdims=True))
    return float((top[range(len(goals)), goals] / top.sum(axis=1)).mean())


def study(switch_rate: float) -> dict:
    """The rivals pick the goal that has come nearest over the last few moves."""
    exact, rivals, probs, truth = [], [], [], []
    for _ in range(WALKS):
        grid, start = random_map()
        partner = grid.partner()
        path, goals = walk(grid, partner, start, switch_rate)
        posteriors = partner.infer(path, rationality=RATIONALITY, switch_rate=switch_rate)
        probs.append(np.array([posterior.probs for posterior in posteriors]))
        truth.append(goals)
        exact.append(accuracy(probs[-1], goals))
        values, moves = partner.values()[list(map(partner.world.index, path))], np.arange(1, MOVES + 1)
        rivals.append(
            [accuracy(values[moves] - values[(moves - window).clip(0)], goals) for window in WINDOWS]
        )
    best = int(np.mean(rivals, axis=0).argmax())
    rival = np.array(rivals)[:, best]
    return {
        "posterior": mean_interval(exact),
        "rival": mean_interval(rival),
        "difference": mean_interval(exact - rival),
        "window": WINDOWS[best],
        "calibration_error": calibration(np.concatenate(probs), np.concatenate(truth)).error,
    }


results = {switch_rate: study(switch_rate) for switch_rate in (0.0, 0.1)}

office = parse_map(OFFICE)
route = "right right up down right up up right right right down down right right right right right down"
cells = [state[:2] for state in office.world((0, 4)).follow(office.state((0, 4)), route.split())]
example = infer_goals(office, cells, switch_rate=0.05)
draw_goals(example, experiment.figure())
if not experiment.quick:
    draw_goals(example, experiment.figure().with_suffix(".gif"))

header = ["switch rate", "posterior", "best rule", "difference", "the rule's window", "calibration error"]
experiment.record(
    {
        f"switch_rate_{rate}": found
        | {name: found[name].to_dict() for name in ("posterior", "rival", "difference")}
        for rate, found in results.items()
    },
    [
        Table(
            f"Share of moves after which the likeliest goal is right; 95% intervals over {WALKS} walks",
            header,
            [[rate, *found.values()] for rate, found in results.items()],
        )
    ],
    seeds=[0],
)

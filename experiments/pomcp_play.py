"""How well POMCP plays tasks for which it has no hints, and what its guide adds.

A planner's value is estimated with little noise. For any function V of the belief, the expected return is
V(start) plus the expected discounted sum of Q(belief, action) - V(belief) along an episode, where Q is one
exact step onto V. With the solver's lower bound as V, each term is small.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from common import Experiment, data_path

import bayestom as bt
from bayestom.core.stats import mean_interval
from bayestom.planning import ENDED, POMCP, BeliefPoint, FastPOMCP, Solution, read_pomdp, solve
from bayestom.report import Table

TASKS = ("rps-bots", "Hallway.pomdp", "TagAvoid.pomdp")
PLANNERS = {
    "pomcp-fast": FastPOMCP(5000),
    "pomcp (pomdp-py)": POMCP(30),
    "their guide, with no search": FastPOMCP(2),
    "rollouts, with no guide": FastPOMCP(2000, rollouts=True),
}
STEPS = 60  # past these, 5% of the discounted weight is left, and the solver's value stands for it


def draw_step(belief: BeliefPoint, hidden: int, action: int, rng: np.random.Generator) -> tuple[int, int]:
    """The observation and the next hidden state."""
    outcomes = belief.process.outcomes(belief.visible, action)
    chances = outcomes.probability * (outcomes.hidden == hidden)
    drawn = rng.choice(len(chances), p=chances / chances.sum())
    return outcomes.observation[drawn], outcomes.next_hidden[drawn]


def play(
    planner: FastPOMCP | POMCP, solution: Solution, start: BeliefPoint, seed: int, steps: int
) -> tuple[float, list[float]]:
    """One episode's estimate of the planner's value, and the CPU seconds of each decision."""
    process, belief, rng = start.process, start, np.random.default_rng(seed)
    hidden, estimate, seconds = rng.choice(len(start.probs), p=start.probs), solution.lower, []
    while belief.visible != ENDED and len(seconds) < steps:
        weight, began = process.discount ** len(seconds), time.process_time()
        action = planner.plan(belief, seed=rng.integers(2**32)).action
        seconds.append(time.process_time() - began)
        estimate += weight * (solution.plan(belief).values[action] - solution.tighten(belief, effort=0)[0])
        observation, hidden = draw_step(belief, hidden, action, rng)
        belief = belief.even_if_ended(action, observation)
    return estimate, seconds


def measure(task: str | Path, *, episodes: int, steps: int, effort: float) -> dict:
    start = BeliefPoint.start(bt.load_task(task).process() if isinstance(task, str) else read_pomdp(task))
    solution, found = solve(start, effort=effort, threads=1), {}
    for name, planner in PLANNERS.items():
        planner.plan(start)  # the guide is derived once, and is not timed
        estimates, seconds = zip(
            *(play(planner, solution, start, seed, steps) for seed in range(episodes)), strict=True
        )
        found[name] = {
            "value": mean_interval(estimates).to_dict(),
            "simulations": planner.simulations,
            "milliseconds": 1000 * np.concatenate(seconds).mean(),
        }
    return {"optimum": [solution.lower, solution.upper], "planners": found}


def cell(found: dict) -> str:
    return "{mean:.3f} [{low:.3f}, {high:.3f}]".format(**found["value"]) + f", {found['milliseconds']:.0f} ms"


def main() -> None:
    experiment = Experiment(__file__, __doc__)
    names = TASKS[:1] if experiment.quick else TASKS
    sizes = (
        {"episodes": 2, "steps": 5, "effort": 0.2}
        if experiment.quick
        else {"episodes": 10, "steps": STEPS, "effort": 2}
    )
    tasks = [data_path(f"pomdp/{name}") if name.endswith(".pomdp") else name for name in names]
    with ProcessPoolExecutor(len(tasks)) as pool:
        result = dict(zip(names, pool.map(partial(measure, **sizes), tasks), strict=True))
    rows = [
        ["bounds on the optimum", *("{:.3f} to {:.3f}".format(*each["optimum"]) for each in result.values())]
    ]
    rows += [[name, *(cell(each["planners"][name]) for each in result.values())] for name in PLANNERS]
    note = f"Expected return with its 95% interval over {sizes['episodes']} episodes; CPU time a decision."
    table = Table("POMCP with no hints", ["planner", *result], rows, [note])
    experiment.record(sizes | {"tasks": result}, [table], seeds=range(sizes["episodes"]))


if __name__ == "__main__":
    main()

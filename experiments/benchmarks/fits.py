"""`fit` beside the same models written by hand in NumPyro, in effective samples a CPU-second.

The sample size is the least bulk ESS of any parameter. Both sides run two chains, and their time includes
the warm-up; ours also includes ArviZ's diagnostics. A `cold` ratio is of first calls, which compile.
"""

import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
import pandas as pd
from benchmarks import _by_hand

import bayestom as bt
from bayestom.inference.fitting import diagnostics

MODELS = Path(__file__).resolve().parents[2] / "models"
WARMUP_BY_HAND = 200  # NumPyro needs it to learn its mass matrix; ours is the default of 100
POPULATION = {"shares": [0.5, 0.08, 0.07, 0.33, 0.01, 0.01], "tremble": 0.08}
LEARNER, NO_TIMES = {"alpha": 0.3, "beta": 2.0}, {"rt_median": 1.0, "rt_gain": 0.0, "rt_noise": 1.0}


def _rates(sample: Callable[..., Any], repeats: int) -> tuple[float, float]:
    """Effective samples a CPU-second: of a first call, and the median of later ones."""
    rates = []
    for seed in range(1 + repeats):
        started = time.process_time()
        posterior = sample(seed=seed)
        seconds = time.process_time() - started
        draws = np.dstack([posterior[name] for name in posterior])
        data = diagnostics.to_arviz({"posterior": {"all": ((*diagnostics.SAMPLE, "scalar"), draws)}})
        rates.append(min(row["ess_bulk"] for row in diagnostics.summary(data).values()) / seconds)
    return rates[0], float(np.median(rates[1:]))


def _ours(model: bt.Model, frame: pd.DataFrame, **options: Any) -> Callable[..., Any]:
    log = bt.read_log(frame, model)
    return lambda seed: bt.fit(model, log, predictive=False, seed=seed, **options)["posterior"]


def _theirs(model: Callable[..., None], data: dict[str, np.ndarray], draws: int) -> Callable[..., Any]:
    return partial(_by_hand.sampler(model, WARMUP_BY_HAND, draws), data, 2)


def _strategies(quick: bool) -> dict[str, float]:
    """As many people and choices as in all of Dal Bo and Frechette's treatments."""
    model, (people, draws, repeats) = _gallery("strategies"), (20, 50, 1) if quick else (266, 1000, 3)
    frame = bt.simulate(model, 7 * people, subjects=people, horizon=4, params=POPULATION)
    rows = _by_hand.abreast(frame, model.observed["choice"])
    cold, warm = _rates(_ours(model, frame, draws=draws), repeats)
    cold_by_hand, by_hand = _rates(_theirs(_by_hand.strategies, rows, draws), repeats)
    figures = {"fit_ess_per_second": warm, "fit_ratio": warm / by_hand, "fit_cold_ratio": cold / cold_by_hand}
    if not quick:
        counted = _theirs(_by_hand.strategies_from_counts, _by_hand.count_slips(rows), draws)
        figures["fit_ratio_to_counts_by_hand"] = warm / _rates(counted, repeats)[1]
    return figures


def _gradient_seconds(model: bt.Model, frame: pd.DataFrame) -> float:
    log, params = bt.read_log(frame, model), {name: np.array([value]) for name, value in LEARNER.items()}
    fixed = {name: np.array([value]) for name, value in NO_TIMES.items()}
    gradient = jax.jit(jax.grad(lambda params, likelihood: likelihood.total(params | fixed)))
    with jax.enable_x64(True):
        likelihood = jax.device_put(bt.Task(model).evidence(log, np.zeros(len(log), int), 0.0).likelihood)
        jax.block_until_ready(gradient(params, likelihood))
        started = time.process_time()
        for _ in range(30):
            jax.block_until_ready(gradient(params, likelihood))
        return time.process_time() - started


def _learner(quick: bool) -> dict[str, float]:
    """As many people and rounds as in Wang, Xu and Zhou's experiment."""
    model, (people, rounds, draws) = _gallery("rescorla_wagner"), (8, 30, 50) if quick else (72, 300, 400)
    frame = bt.simulate(model, people, subjects=people, horizon=rounds, params=LEARNER | NO_TIMES)
    frame["rt"] = np.nan
    rows = _by_hand.abreast(frame, model.observed["choice"])
    cold, warm = _rates(_ours(model, frame, params=NO_TIMES, draws=draws), 1)
    cold_by_hand, by_hand = _rates(_theirs(_by_hand.learner, rows, draws), 1)
    figures = {
        "learner_fit_ess_per_second": warm,
        "learner_fit_ratio": warm / by_hand,
        "learner_fit_cold_ratio": cold / cold_by_hand,
    }
    if not quick:
        tenfold = pd.concat([frame.assign(subject=frame["subject"] + copy * people) for copy in range(10)])
        cost = _gradient_seconds(model, tenfold) / _gradient_seconds(model, frame)
        figures["learner_gradient_cost_of_ten_times_the_rows"] = cost
    return figures


def _gallery(name: str) -> bt.Model:
    return bt.load_task(MODELS / f"{name}.py").model


def measure(quick: bool) -> dict[str, float] | str:
    jax.config.update("jax_enable_compilation_cache", quick)
    warnings.simplefilter("ignore", bt.FitWarning)
    diagnostics.arviz()  # neither side pays for its import
    return _strategies(quick) | _learner(quick)

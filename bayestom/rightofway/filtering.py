"""Filtering the lane's logs, a few episodes at a time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from bayestom.core.errors import ImpossibleObservationError
from bayestom.core.progress import progress
from bayestom.inference.batch import Marginals, filter_trellis
from bayestom.inference.filtering import Filtered
from bayestom.inference.filters import Edges, ParticleFilter
from bayestom.inference.posterior import log as logarithm
from bayestom.inference.tables import Tables
from bayestom.inference.trellis import Trellis
from bayestom.rightofway.evidence import log_trellis, static_priors
from bayestom.rightofway.logs import LaneLog
from bayestom.rightofway.suites.suite import Suite

_CELLS_AT_ONCE = 4_000_000
_EDGES_IF_MISREAD = 40  # about how many more a step then has


class Part(NamedTuple):
    """The result for some whole episodes."""

    marginals: Marginals
    ess: np.ndarray | float = np.nan


def check_possible(log: LaneLog, log_evidence_so_far: np.ndarray, suite: Suite, hint: str = "") -> None:
    """Name the first row that has probability zero."""
    noisy = "" if suite.partner == "dynamic" else ", or use the noisy partners of --suite dynamic"
    advice = f"{hint}Allow for slips with --lapse 0.05{noisy}."
    log.check_possible(log_evidence_so_far, f"under suite {suite.name!r}, given the rows before it. {advice}")


def _particles(
    tables: Tables, trellis: Trellis, initial: np.ndarray, lapse: float, count: int, rng: np.random.Generator
) -> Part:
    matrices, steps = (
        tables.matrices(trellis.situation, trellis.observation, lapse),
        len(trellis.step_starts) - 1,
    )
    probs, so_far, ess = np.zeros((steps, *tables.initial.shape)), np.full(steps, -np.inf), np.zeros(steps)
    for episode, first in enumerate(initial):
        belief = ParticleFilter(
            tables,
            num_particles=count,
            prior=tables.posterior(logarithm(first)),
            seed=int(rng.integers(2**62)),
        )
        for step in range(*trellis.episode_starts[episode : episode + 2]):
            edges = slice(*trellis.step_starts[step : step + 2])
            weighted = (
                matrices[trellis.row[edges]][:, tables.kind]
                * trellis.factors[trellis.factor[edges], :, None, None]
            )
            try:
                belief.advance(Edges(trellis.source[edges], trellis.target[edges], weighted), "the row")
            except ImpossibleObservationError:
                break
            probs[step], so_far[step], ess[step] = belief.joint.sum(axis=0), belief.log_evidence, belief.ess
    return Part(Marginals(tables, probs, trellis.episode_starts, so_far), ess)


def filter_parts(
    log: LaneLog, tables: Tables, suite: Suite, lapse: float, particles: int | None, seed: int
) -> Iterator[Part]:
    rng = np.random.default_rng(seed)
    rows = (
        _CELLS_AT_ONCE
        // tables.initial.size
        // (_EDGES_IF_MISREAD if suite.rules.misread or particles else 1)
    )
    for episodes in np.split(
        np.arange(len(log)), np.flatnonzero(np.diff(log.starts[:-1] // max(rows, 1))) + 1
    ):
        some = log.select(episodes)
        trellis = log_trellis(tables, suite.rules, some, lapse)
        initial = tables.initial * static_priors(tables, suite, some, lapse)[:, :, None]
        if particles is None:
            part = Part(filter_trellis(tables, trellis, initial, lapse))
        else:
            part = _particles(tables, trellis, initial, lapse, particles, rng)
        check_possible(
            some,
            part.marginals.log_evidence_so_far,
            suite,
            "" if particles is None else "Use more particles. ",
        )
        yield part


def join_parts(parts: Iterable[Part], log: LaneLog) -> Filtered:
    """The parts of a whole log, laid end to end."""
    total, done = int(log.starts[-1]), 0
    marginals: dict[str, np.ndarray] = {}
    log_predictive, ess = np.empty(total), np.empty(total)
    with progress("filtering", total) as advance:
        for part in parts:
            rows = slice(done, done + len(part.marginals.probs))
            for name, labels in part.marginals.tables.hidden.items():
                if name != "draw":
                    marginals.setdefault(name, np.empty((total, len(labels))))[rows] = (
                        part.marginals.marginal(name)
                    )
            log_predictive[rows], ess[rows], done = -part.marginals.surprise, part.ess, rows.stop
            advance(rows.stop - rows.start)
    return Filtered(marginals, {}, {}, log_predictive, ess)

"""The posterior after every row of a log."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bayestom.core.errors import (
    BayestomError,
    ImpossibleObservationError,
    check_choice,
    check_count,
    check_probability,
)
from bayestom.core.progress import progress
from bayestom.inference.batch import Marginals, filter_trellis
from bayestom.inference.filters import Edges, ParticleFilter
from bayestom.inference.posterior import log as logarithm
from bayestom.inference.tables import Tables
from bayestom.inference.trellis import Trellis
from bayestom.rightofway.agents import agent_tables
from bayestom.rightofway.evidence import log_trellis, static_priors
from bayestom.rightofway.logs import ABSENT, Log, LogLike, read_log
from bayestom.rightofway.partners.loading import PartnerLike
from bayestom.rightofway.rules.names import ACTIONS
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.rightofway.suites.suite import Suite

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

_CELLS_AT_ONCE = 4_000_000
_EDGES_IF_MISREAD = 40  # about how many more a step then has


@dataclass(frozen=True, eq=False)
class Inferred:
    """Filtered posteriors, with the rows of all episodes laid end to end as in `log`.

    Attributes:
        variables: Each hidden variable's labels.
        marginals: For each hidden variable, `[row, label]`, given the episode up to and including that row.
        surprise: -log P(the row | the earlier ones), in nats.
        ess: The particles' effective sample size; NaN for the exact filter.
        traits: If they were inferred, each continuous trait's posterior mean after each episode.
    """

    log: Log
    variables: Mapping[str, tuple[Any, ...]]
    marginals: dict[str, np.ndarray]
    surprise: np.ndarray
    ess: np.ndarray
    traits: Mapping[str, np.ndarray]

    @property
    def log_evidence(self) -> np.ndarray:
        """For each episode, log P(the partner's actions and the release | the tags and our actions)."""
        return -np.add.reduceat(self.surprise, self.log.starts[:-1]) + 0.0

    def to_frame(self) -> "pd.DataFrame":
        """A row for each row of the log, with a column `variable=label` for each probability."""
        import pandas as pd

        log, lengths = self.log, np.diff(self.log.starts)
        columns: dict[str, Any] = (
            {} if log.partners is None else {"partner": np.repeat(log.partners, lengths)}
        )
        columns |= {
            "episode": np.repeat(log.episodes, lengths),
            "step": log.steps["step"],
            "surprise": self.surprise,
        }
        columns |= {} if np.isnan(self.ess).all() else {"ess": self.ess}
        for name, labels in self.variables.items():
            columns |= {f"{name}={label}": self.marginals[name][:, at] for at, label in enumerate(labels)}
        return pd.DataFrame(columns, copy=False)

    def to_xarray(self) -> "xr.Dataset":
        """`p_VARIABLE`, `surprise` and `ess` over `episode` and `step` (from 0), padded with NaN; and `log_evidence`."""
        import xarray as xr

        lengths = np.diff(self.log.starts)
        present = np.arange(lengths.max()) < lengths[:, None]

        def padded(values: np.ndarray) -> np.ndarray:
            full = np.full(present.shape + values.shape[1:], np.nan)
            full[present] = values
            return full

        data: dict[str, Any] = {
            f"p_{name}": (("episode", "step", name), padded(p)) for name, p in self.marginals.items()
        }
        data |= {name: (("episode", "step"), padded(getattr(self, name))) for name in ("surprise", "ess")}
        data |= {"log_evidence": ("episode", self.log_evidence)}
        data |= {f"mean_{name}": ("episode", values) for name, values in self.traits.items()}
        coords: dict[str, Any] = {
            name: [str(label) for label in labels] for name, labels in self.variables.items()
        }
        coords |= {"episode": self.log.episodes, "step": np.arange(lengths.max())}
        coords |= {} if self.log.partners is None else {"partner": ("episode", self.log.partners)}
        return xr.Dataset(data, coords, {"format": "bayestom-posteriors", "version": 1})

    def episode_records(self) -> Iterator[dict[str, Any]]:
        """Each episode as `bayestom infer --json` gives it."""
        log, keys = (
            self.log,
            {name: [str(label).lower() for label in labels] for name, labels in self.variables.items()},
        )
        for at, (episode, log_evidence) in enumerate(
            zip(log.episodes.tolist(), self.log_evidence.tolist(), strict=True)
        ):
            rows = slice(log.starts[at], log.starts[at + 1])
            columns = {"step": log.steps["step"][rows].tolist(), "surprise": self.surprise[rows].tolist()}
            columns |= {} if np.isnan(self.ess[rows.start]) else {"ess": self.ess[rows].tolist()}
            for name, probs in self.marginals.items():
                columns[name] = [dict(zip(keys[name], row, strict=True)) for row in probs[rows].tolist()]
            record = {"episode": episode, "log_evidence": log_evidence}
            record |= {} if log.partners is None else {"partner": log.partners[at : at + 1].tolist()[0]}
            record |= (
                {"traits": {name: float(means[at]) for name, means in self.traits.items()}}
                if self.traits
                else {}
            )
            yield record | {
                "steps": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
            }

    def truth(self, frame: "pd.DataFrame", name: str = "style") -> np.ndarray:
        """For each row, the index of the true label, from the `true_NAME` column of the DataFrame that was filtered."""
        check_choice("hidden variable", name, self.variables)
        if f"true_{name}" not in frame:
            raise BayestomError(f"the log has no column true_{name}; `simulate` writes one.")
        index = {label: at for at, label in enumerate(self.variables[name])}
        return np.array([index[label] for label in frame[f"true_{name}"].to_numpy()[self.log.steps["row"]]])


class Part(NamedTuple):
    """The result for some whole episodes."""

    marginals: Marginals
    ess: np.ndarray | float = np.nan


def check_possible(log: Log, log_evidence_so_far: np.ndarray, suite: Suite, hint: str = "") -> None:
    """Name the first row that has probability zero."""
    for at in np.flatnonzero(log_evidence_so_far == -np.inf)[:1]:
        episode = log.episodes.tolist()[np.searchsorted(log.starts, at, side="right") - 1]
        reply, released = log.steps["partner_action"][at], log.steps["released"][at]
        seen = [f"partner_action {ACTIONS[reply]!r}"] * bool(reply != ABSENT) + [
            f"released = {bool(released)}"
        ] * bool(released != ABSENT)
        noisy = "" if suite.partner == "dynamic" else ", or use the noisy partners of --suite dynamic"
        raise ImpossibleObservationError(
            f"{log.source}, row {log.steps['row'][at]} (episode {episode!r}, step {log.steps['step'][at]}): "
            f"{' with '.join(seen) or 'this row'} is impossible under suite {suite.name!r}, given the rows before it. "
            f"{hint}Allow for slips with --lapse 0.05{noisy}."
        )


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


def _parts(
    log: Log, tables: Tables, suite: Suite, lapse: float, particles: int | None, seed: int
) -> Iterator[Part]:
    rng = np.random.default_rng(check_count("seed", seed, least=0))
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


def infer(
    log: LogLike,
    suite: SuiteLike = "grid",
    *,
    model: PartnerLike | None = None,
    params: Mapping[str, Any] | None = None,
    lapse: float = 0.0,
    particles: int | None = None,
    traits: bool = False,
    keep_style: bool = False,
    seed: int = 0,
) -> Inferred:
    """Filter a log.

    Args:
        suite: Gives the rules, the prior over scenarios and, without `model`, the partner.
        params: Parameter values; the others are the suite's, or their prior medians.
        lapse: The probability that the partner acts at random, and that the scenario is not the suite's.
        particles: Use a particle filter of this size, not the exact one.
        traits: Treat the parameters as each partner's unknown traits, learned over that partner's episodes in
            order. `particles` (64 by default) then counts draws of the traits, and the rest is summed out exactly.
        keep_style: With `traits`, a partner also has one style in all its episodes.
    """
    log, suite, lapse = read_log(log), load_suite(suite), check_probability("lapse", lapse)
    means: dict[str, np.ndarray] = {}
    if traits:
        from bayestom.rightofway.acquaintance import filter_meetings

        if params:
            raise BayestomError("with traits, every parameter is inferred; do not set any.")
        parts = filter_meetings(
            log, means, suite, model=model, lapse=lapse, particles=particles, keep_style=keep_style, seed=seed
        )
    elif keep_style:
        raise BayestomError(
            "a partner's style is carried between episodes only along with its traits; add --traits."
        )
    else:
        parts = _parts(log, agent_tables(suite, model, params), suite, lapse, particles, seed)
    total, done = int(log.starts[-1]), 0
    marginals: dict[str, np.ndarray] = {}
    surprise, ess = np.empty(total), np.empty(total)
    with progress("filtering", total) as advance:
        for part in parts:
            rows = slice(done, done := done + len(part.marginals.probs))
            variables = {
                name: labels for name, labels in part.marginals.tables.hidden.items() if name != "draw"
            }
            for name, labels in variables.items():
                marginals.setdefault(name, np.empty((total, len(labels))))[rows] = part.marginals.marginal(
                    name
                )
            surprise[rows], ess[rows] = part.marginals.surprise, part.ess
            advance(rows.stop - rows.start)
    return Inferred(log, variables, marginals, surprise, ess, means)

"""Rows laid out for a scan. A lane is a run of whole units, and the lanes are filtered side by side.

Short units share a lane, so ragged episodes cost about as much as their rows. A missing discrete value
from which the carry is computed splits its unit into *branches*, one for each way to fill in the gaps.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np

from bayestom.core.errors import BayestomError, check_probability
from bayestom.inference.data import Data, RowError, episode_rows, is_missing
from bayestom.inference.model import Model
from bayestom.inference.program.variables import discrete
from bayestom.inference.scan.structure import MAX_CELLS_A_ROW, structure_of

MAX_BRANCHES = 4096
_BRANCH_GROUPS = (1, 16, 256)  # units are scanned with those that have about as many branches
SAME_EPISODE, NEW_EPISODE, NEW_UNIT = range(3)


class Column(NamedTuple):
    """One variable. If it has gaps, `missing` flags them. If they branch, `stride` is the digit's place."""

    value: Any
    missing: Any = None
    stride: Any = None


class Row(NamedTuple):
    """One step, or all of them with the leading axes `[lane, step]`.

    Attributes:
        index, episode: The row and the episode in the data.
        boundary: `SAME_EPISODE`, `NEW_EPISODE` of the same subject, or `NEW_UNIT`.
        branches: How many of the branches are in use.
        goes_on: False from a lane's last row on, which repeats to fill the lane.
    """

    observed: dict[str, Column]
    inputs: dict[str, Column]
    index: Any
    episode: Any
    boundary: Any
    branches: Any
    goes_on: Any


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Block:
    """Lanes of one length. The static fields spare the scan what these rows do not need."""

    rows: Row
    branches: int = field(metadata={"static": True})
    restarts: bool = field(metadata={"static": True})
    padded: bool = field(metadata={"static": True})


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Lanes:
    """Data as a JAX tree. `position` is each row's place once the blocks are flattened and joined."""

    blocks: list[Block]
    position: Any
    lapse: float = field(metadata={"static": True})


def unit_row_starts(model: Model, data: Data) -> np.ndarray:
    """Each independent unit's first row, then the number of rows."""
    return data.episode_starts[data.unit_starts(bool(model.per_subject))]


def _spans(model: Model, data: Data) -> np.ndarray:
    """Where the branches start afresh: with each subject if the carry lasts, and else with each episode."""
    return data.episode_starts[data.unit_starts(structure_of(model).followed_lasts)]


def _log_branches(model: Model, data: Data) -> tuple[dict[tuple[str, str], np.ndarray], np.ndarray]:
    """The log of the number of branches in a row's span: before each of its gaps, and after the row."""
    observed, inputs = structure_of(model).branching()
    gaps = {("observed", n): is_missing(data.observed[n]) * np.log(len(model.observed[n])) for n in observed}
    gaps |= {("inputs", n): is_missing(data.inputs[n]) * np.log(len(model.inputs[n])) for n in inputs}
    spans, by_row = _spans(model, data), sum(gaps.values(), np.zeros(data.num_rows))
    running = np.append(0.0, by_row.cumsum())
    so_far, before = running[:-1] - np.repeat(running[spans[:-1]], np.diff(spans)), {}
    for key, gap in gaps.items():
        before[key], so_far = so_far, so_far + gap
    return before, so_far


def inexact_rows(model: Model, data: Data) -> tuple[np.ndarray, RowError | None]:
    """The rows whose gaps the exact scan cannot sum out, and the complaint about the first."""
    structure = structure_of(model)
    limit = max(1, min(MAX_BRANCHES, MAX_CELLS_A_ROW // structure.cells))
    hold = 'Model(when_missing="hold") keeps the carry still on such rows.'
    too_many = f"the carry is computed from values that are missing in over {limit:,} combinations. {hold}"
    causes = {too_many: _log_branches(model, data)[1] > np.log(limit + 0.5)}
    for name in model.observed.keys() - discrete(model.observed).keys():
        cause = (
            f"{name!r} is missing, and cannot be integrated out exactly since other variables depend on it. "
            f"Mark the observed ones as missing too; {hold}"
        )
        causes[cause] = structure.needs_integral(name, data)
    faults = [RowError(rows.argmax(), cause) for cause, rows in causes.items() if rows.any()]
    return np.any(list(causes.values()), axis=0), min(faults, key=lambda fault: fault.row, default=None)


def check_lapse(model: Model, lapse: float) -> float:
    if check_probability("lapse", lapse) == 0:
        return 0.0
    finite = discrete(model.observed).keys()
    if not finite or any(seen & finite for seen, _ in structure_of(model).followed_from.values()):
        raise BayestomError(
            "a lapse rate needs a discrete observed variable, and a carry that is not computed from one. "
            "Write the lapse into step(): mix the choice's probabilities with uniform ones."
        )
    return float(lapse)


def _column(values: np.ndarray, labels: Any, rows: np.ndarray, log_stride: np.ndarray | None) -> Column:
    """A continuous variable's gaps take its median, so that no NaN enters a gradient."""
    missing = is_missing(values)
    filler = np.median(values[~missing]) if labels is float and not missing.all() else 0
    filled = np.where(missing, filler, values).astype(float if labels is float else int)[rows]
    if not missing[rows].any():
        return Column(filled)
    stride = None if log_stride is None else np.exp(log_stride[rows]).round().astype(int)
    return Column(filled, missing[rows], stride)


def _pack(starts: np.ndarray, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of some units as `[lane, step]`, and each lane's length. Its last row fills up a lane."""
    ends, rows = episode_rows(starts, units)
    longest = np.diff(ends).max()
    if longest * len(units) > 2 * len(rows):
        cuts = [0]
        while cuts[-1] < len(rows):
            cuts.append(ends[np.searchsorted(ends, cuts[-1] + longest, side="right") - 1])
        ends = np.array(cuts)
    lengths = np.diff(ends)
    return rows[ends[:-1, None] + np.minimum(np.arange(longest), lengths[:, None] - 1)], lengths


def lay_out(model: Model, data: Data, lapse: float = 0.0, *, branch: bool = True) -> Lanes:
    """Lay out data that has at least one row. Without `branch`, as for particles, no gap branches."""
    starts, spans = np.unique(unit_row_starts(model, data)), np.unique(_spans(model, data))
    strides, log_branches = _log_branches(model, data) if branch else ({}, np.zeros(data.num_rows))
    branches = np.repeat(np.exp(log_branches[spans[1:] - 1]).round().astype(int), np.diff(spans))
    boundary = np.full(data.num_rows + 1, SAME_EPISODE)
    boundary[data.episode_starts], boundary[starts] = NEW_EPISODE, NEW_UNIT
    group = np.searchsorted(_BRANCH_GROUPS, np.maximum.reduceat(branches, starts[:-1]))
    blocks, position, used = [], np.zeros(data.num_rows, int), 0
    for chosen in np.unique(group):
        at, lengths = _pack(starts, np.flatnonzero(group == chosen))
        remaining = lengths[:, None] - np.arange(at.shape[1])
        rows = Row(
            {
                n: _column(data.observed[n], v, at, strides.get(("observed", n)))
                for n, v in model.observed.items()
            },
            {n: _column(data.inputs[n], v, at, strides.get(("inputs", n))) for n, v in model.inputs.items()},
            index=at,
            episode=data.episode_of_row[at],
            boundary=boundary[at],
            branches=branches[at],
            goes_on=remaining > 1,
        )
        restarts, padded = bool(rows.boundary[:, 1:][remaining[:, 1:] > 0].any()), bool(remaining.min() < 1)
        blocks.append(Block(rows, int(rows.branches.max()), restarts, padded))
        position[at[remaining > 0]] = used + np.flatnonzero(remaining > 0)
        used += at.size
    return Lanes(blocks, position, check_lapse(model, lapse))

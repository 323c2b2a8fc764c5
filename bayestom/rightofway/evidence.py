"""A log as evidence: the trellis that the batched filter and the fit run on.

Where a log does not settle the partner's position (its action is missing or may be misread) or the
release, each possibility is a branch of the trellis, so the result stays exact.
"""

from typing import NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.inference.tables import Tables
from bayestom.inference.trellis import Trellis, distinct_pairs
from bayestom.planning.problem import sensor_matrix
from bayestom.rightofway.logs import ABSENT, LaneLog
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.clock import describe_move
from bayestom.rightofway.rules.lane import Context, Rules
from bayestom.rightofway.rules.names import ACTIONS, Outcome
from bayestom.rightofway.suites.suite import Suite
from bayestom.rightofway.viewpoint import cell_of_static

_MISSING = len(ACTIONS)  # the observation index that sums over the partner's actions
_SIDE = lane.LENGTH + 1


class _Branches(NamedTuple):
    """The possible visible states of the episodes still running, sorted by episode."""

    episode: np.ndarray
    number: np.ndarray
    x: np.ndarray
    y: np.ndarray
    released: np.ndarray
    stall: np.ndarray


def static_priors(tables: Tables, suite: Suite, log: LaneLog, lapse: float) -> np.ndarray:
    """For each episode, what turns a uniform prior over scenarios into the suite's, given the tags."""
    cells = cell_of_static(tables, suite)
    return np.array([suite.cell_prior(context, lapse)[cells] for context in range(8)])[log.context] * np.prod(
        suite.shape
    )


def _factors(tables: Tables, rules: Rules, lapse: float, steps: int) -> np.ndarray:
    """`[reading, step, release, static]`.

    The reading is certain, right or wrong. The release is past, not yet or now.
    """
    evidence_step = np.array(tables.static["evidence_step"])[tables.hidden_index("evidence_step")[:, 0]]
    due = np.arange(1, steps + 1)[:, None] >= evidence_step
    release = np.stack([np.ones_like(due), ~due, due], axis=1)
    sensor = sensor_matrix(len(ACTIONS), rules.misread)
    return np.multiply.outer([1.0, sensor[0, 0], sensor[0, 1]], np.where(release, 1.0, lapse))


def _options(
    log: LaneLog, rules: Rules, rows: np.ndarray, last: np.ndarray, now: _Branches
) -> tuple[np.ndarray, ...]:
    """Each branch's possible (reply, release) pairs, as the branch's index, the reply and the release."""
    seen, released = log.steps["partner_action"][rows], log.steps["released"][rows]
    placed = (log.steps["position"][rows] != ABSENT) & (log.steps["partner_position"][rows] != ABSENT)
    uncertain = np.where(seen == ABSENT, ~last & ~placed, bool(rules.misread)) | (
        (seen == ABSENT) & bool(rules.misread)
    )
    replies = np.where(uncertain, len(ACTIONS), 1)
    releases = np.where(now.released | (released != ABSENT), 1, 2)
    counts = replies * releases
    source = np.repeat(np.arange(len(rows)), counts)
    reply, release = np.divmod(
        np.arange(len(source)) - np.repeat(counts.cumsum() - counts, counts), releases[source]
    )
    reply = np.where(uncertain[source], reply, np.where(seen == ABSENT, _MISSING, seen)[source])
    return (
        source,
        reply,
        np.where(releases[source] == 2, release > 0, (now.released | (released > 0))[source]),
    )


def _fits_positions(
    log: LaneLog, rules: Rules, rows: np.ndarray, last: np.ndarray, before: _Branches, reply: np.ndarray
) -> np.ndarray:
    """Which edges lead to the logged positions. A row that none of its edges leads to is an error.

    A last row may also keep both positions, as a collision does under either rule.
    """
    x, y = log.steps["position"][rows], log.steps["partner_position"][rows]
    if rules.misread:
        y = np.full_like(y, ABSENT)
    ours = lane.stride(before.x, log.steps["action"][rows], 1)
    theirs = lane.stride(before.y[:, None], np.arange(len(ACTIONS)), -1)
    could_be = (reply[:, None] == np.arange(len(ACTIONS))) | (reply[:, None] == _MISSING)
    we_moved = (x == ABSENT) | (x == ours)
    they_moved = (y == ABSENT) | ((theirs == y[:, None]) & could_be).any(axis=1)
    crashed = last & ((x == ABSENT) | (x == before.x)) & ((y == ABSENT) | (y == before.y))
    fits = (we_moved & they_moved) | crashed
    for edge in np.flatnonzero(~np.isin(rows, rows[fits]))[:1]:
        column, logged = ("partner_position", y[edge]) if we_moved[edge] else ("position", x[edge])
        raise BayestomError(
            f"{log.place(rows[edge])}: the actions do not lead to {column} {logged / lane.UNITS:g}. "
            "Log each position "
            "after the move, from 0 to 8 and unrounded, with ours starting at 0; or leave the positions out."
        )
    return fits


def log_trellis(tables: Tables, rules: Rules, log: LaneLog, lapse: float) -> Trellis:
    """Lay out a log. It is taken as given that each episode went on for as many rows as it has.

    Logged positions must agree with the actions. The partner's is not read when its actions can be misread.
    """
    lengths, columns, zeros = np.diff(log.starts), log.steps, np.zeros(len(log), np.int64)
    latest = max(tables.static["evidence_step"])
    factors = _factors(tables, rules, lapse, latest)
    now = _Branches(np.arange(len(log)), zeros, zeros, zeros + lane.LENGTH, zeros > 0, zeros)
    parts = []
    for t in range(int(lengths.max())):
        rows, last = log.starts[now.episode] + t, lengths[now.episode] == t + 1
        source, reply, released = _options(log, rules, rows, last, now)
        rows, last, before = rows[source], last[source], _Branches(*(field[source] for field in now))
        context, action, seen = (
            Context.of(log.context[before.episode]),
            columns["action"][rows],
            columns["partner_action"][rows],
        )

        situation = lane.place_situation(before.x, before.y, context.narrow) | {"action": action}
        situation |= lane.clock_situation(rules, context, t, before.released)
        if t:
            logged = columns["timeout_pressure"][rows - 1]
            situation["pressure"] = np.where(logged == ABSENT, situation["pressure"], logged)
        x, y, collided = lane.move(
            rules, before.x, before.y, action, np.minimum(reply, _MISSING - 1), context.narrow
        )
        x = np.where(columns["position"][rows] == ABSENT, x, columns["position"][rows])
        if not rules.misread:
            y = np.where(columns["partner_position"][rows] == ABSENT, y, columns["partner_position"][rows])
        move = describe_move(before.x, before.y, x, y, collided)
        _, stall, outcome = lane.tick(rules, t, before.stall, collided, move.arrived, move.still)
        # Had an unseen reply ended the episode, the log would end here.
        unseen = (seen == ABSENT) | bool(rules.misread)
        ended = (outcome != Outcome.RUNNING) & (outcome != Outcome.TIMEOUT)
        fits = _fits_positions(log, rules, rows, last, before, reply)
        kept = fits & ~(ended & unseen & ~last & (reply != _MISSING))
        kept |= fits & (np.bincount(before.episode, kept, len(log))[before.episode] == 0)
        # A collision stops the clock before any release.
        stopped = last & (collided | (reply == _MISSING)) & ~before.released
        kept &= ~(stopped & released & (columns["released"][rows] == ABSENT))
        release = np.where(before.released | (stopped & ~released), 0, 1 + released)
        reading = np.where((seen == ABSENT) | (not rules.misread), 0, 1 + (reply != seen))
        factor = np.ravel_multi_index((reading, min(t, latest - 1), release), factors.shape[:3])
        kept &= (factors.any(axis=3).ravel()[factor]) | (columns["released"][rows] != ABSENT)

        shape = len(log), _SIDE, _SIDE, 2, lane.STALL_LIMIT
        states = np.ravel_multi_index((before.episode, x, y, released, stall), shape, mode="clip")
        states, target = np.unique(states[kept], return_inverse=True)
        episode, x, y, released, stall = np.unravel_index(states, shape)
        number = np.arange(len(states)) - np.searchsorted(episode, episode)
        flat = tables.situation(situation) + np.zeros_like(rows)
        parts.append((rows[kept], before.number[kept], number[target], flat[kept], reply[kept], factor[kept]))
        going_on = lengths[episode] > t + 1
        now = _Branches(*(field[going_on] for field in (episode, number, x, y, released > 0, stall)))

    rows, source, target, flat, reply, factor = (
        np.concatenate(column) for column in zip(*parts, strict=True)
    )
    order = np.argsort(rows, kind="stable")
    row, pairs = distinct_pairs(flat[order], reply[order])
    step_starts = np.searchsorted(rows[order], np.arange(log.starts[-1] + 1))
    return Trellis(
        log.starts,
        step_starts,
        source[order],
        target[order],
        row,
        factor[order],
        factors.reshape(-1, factors.shape[3]),
        *pairs,
    )

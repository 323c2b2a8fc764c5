"""Putting a table's rows in the order of play, and naming a row that is doubled or out of turn."""

import re
import warnings
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.inference.data import episode_rows
from bayestom.task.logs.cells import Cells, whole_number
from bayestom.task.logs.log import Log


class Order(NamedTuple):
    """`rows` sorts the table. The other fields are those of a `Log`."""

    rows: np.ndarray
    episodes: np.ndarray
    subjects: np.ndarray | None
    starts: np.ndarray
    step_numbers: np.ndarray
    id_columns: tuple[str, str, str]

    def log_fields(self, cells: Cells) -> dict[str, Any]:
        """All of a `Log` but its variables."""
        fields = self._asdict()
        rows = fields.pop("rows")
        source = {"source": cells.source, "row_numbers": cells.row_numbers[rows]}
        return fields | source | {"table": cells.frame.iloc[rows]}


def put_in_order(cells: Cells, subject: str, episode: str, step: str) -> Order:
    """Sort by these columns. A missing id column means one id; without steps, rows keep their order."""
    zeros = np.zeros(len(cells), np.int64)
    subject_rank, subject_ids = cells.ids(subject) if cells.has_ids(subject) else (zeros, None)
    episode_rank, episode_ids = cells.ids(episode) if episode in cells else (zeros, zeros[:1])
    steps = cells.integers(step, whole_number, required=True) if step in cells else zeros
    rows = np.lexsort((steps, episode_rank, subject_rank))
    changes = (np.diff(episode_rank[rows]) != 0) | (np.diff(subject_rank[rows]) != 0)
    starts = np.concatenate([[0], np.flatnonzero(changes) + 1, [len(rows)]])
    firsts = rows[starts[:-1]]
    in_turn = np.arange(len(rows)) - np.repeat(starts[:-1], np.diff(starts))
    order = Order(
        rows,
        episode_ids[episode_rank[firsts]],
        None if subject_ids is None else subject_ids[subject_rank[firsts]],
        starts,
        steps[rows] if step in cells else in_turn,
        (subject, episode, step),
    )
    _check_steps_differ(cells, order, in_turn)
    return order


def _check_steps_differ(cells: Cells, order: Order, in_turn: np.ndarray) -> None:
    steps = order.step_numbers
    for at in np.flatnonzero((np.diff(steps) == 0) & (in_turn[1:] > 0))[:1] + 1:
        episode = order.episodes.tolist()[np.searchsorted(order.starts, at, side="right") - 1]
        twin = cells.row_numbers[order.rows[at - 1]]
        cause = f"duplicate step {steps[at]} of episode {episode!r}, also in row {twin}. "
        cause += "Each step has one row; are the columns of the subject and the episode named?"
        raise cells.fault(order.rows[at], cause)


def _lost_rows(log: Log, at: int, fault: str) -> BayestomError:
    episode = log.episodes.tolist()[np.searchsorted(log.starts, at, side="right") - 1]
    return BayestomError(
        f"{log.source}, row {log.row_numbers[at]}: episode {episode!r} {fault}. "
        "Give each step a row, and leave a missed move empty."
    )


def check_steps_follow(log: Log) -> None:
    """Refuse an episode that skips a step."""
    steps, jumps = log.step_numbers, np.diff(log.step_numbers) != 1
    jumps[log.starts[1:-1] - 1] = False
    for at in np.flatnonzero(jumps)[:1] + 1:
        raise _lost_rows(log, at, f"jumps from step {steps[at - 1]} to {steps[at]}")


def check_no_rows_lost(log: Log) -> None:
    """Also refuse an episode that starts later than most, unless it counts on from the one before."""
    check_steps_follow(log)
    firsts, lasts = log.step_numbers[log.starts[:-1]], log.step_numbers[log.starts[1:] - 1]
    values, counts = np.unique(firsts, return_counts=True)
    usual = values[counts.argmax()]
    if 2 * counts.max() <= len(firsts):
        return
    counts_on = np.append(False, firsts[1:] == lasts[:-1] + 1)
    for episode in np.flatnonzero((firsts > usual) & ~counts_on)[:1]:
        fault = f"starts at step {firsts[episode]}, and most start at {usual}"
        raise _lost_rows(log, log.starts[episode], fault)


def check_episodes_join(log: Log) -> None:
    """Where steps mostly count on from one of a subject's episodes to the next, refuse a jump."""
    firsts = log.starts[1:-1][np.diff(log.subject_of_episode) == 0]
    steps = log.step_numbers
    strides = steps[firsts] - steps[firsts - 1]
    if 2 * (strides == 1).sum() >= len(strides):
        for at in firsts[strides > 1][:1]:
            raise _lost_rows(
                log, at, f"starts at step {steps[at]}, and the one before ends at {steps[at - 1]}"
            )


def as_played(log: Log, *, order_matters: bool) -> Log:
    """Put each subject's episodes in the order of play, where that is not the order of their ids.

    The steps show it if they count on from episode to episode. Names such as "pre" and "post" have no order
    of their own, so for those the rows show it, unless they are shuffled.
    """
    named = _has_named_episodes(log)
    for clock in (log.step_numbers, log.row_numbers) if named else (log.step_numbers,):
        order = _order_by(clock, log)
        if order is not None:
            return log if (np.diff(order) == 1).all() else log.select(order)
    if named and order_matters:
        warnings.warn(
            f"neither the steps nor the rows of {log.source} show the order of a subject's episodes, so they "
            "are taken in the order of their names. Number the episodes, or sort the rows as played.",
            stacklevel=2,
        )
    return log


def _has_named_episodes(log: Log) -> bool:
    """Whether the ids of any one subject's episodes differ in more than their numbers."""
    if log.episodes.dtype != object:
        return False
    names = np.array([re.sub(r"\d+", "", episode) for episode in log.episodes.tolist()])
    same_subject = np.diff(log.subject_of_episode) == 0
    return bool((names[1:] != names[:-1])[same_subject].any())


def _order_by(clock: np.ndarray, log: Log) -> np.ndarray | None:
    """The order of the episodes in which `clock` rises through each subject's rows, if there is one."""
    subject = log.subject_of_episode
    order = np.lexsort((clock[log.starts[:-1]], subject))
    starts, rows = episode_rows(log.starts, order)
    same_subject = np.diff(np.repeat(subject, np.diff(starts))) == 0
    return order if (np.diff(clock[rows])[same_subject] > 0).all() else None

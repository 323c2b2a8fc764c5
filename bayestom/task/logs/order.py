"""Putting a table's rows in the order of play, and naming a row that is doubled or out of turn."""

from typing import Any, NamedTuple

import numpy as np

from bayestom.task.logs.cells import Cells, whole_number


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
    _check_steps_follow(cells, order, in_turn)
    return order


def _check_steps_follow(cells: Cells, order: Order, in_turn: np.ndarray) -> None:
    steps = order.step_numbers
    for at in np.flatnonzero((np.diff(steps) != 1) & (in_turn[1:] > 0))[:1] + 1:
        episode = f"episode {order.episodes.tolist()[np.searchsorted(order.starts, at, side='right') - 1]!r}"
        if steps[at] == steps[at - 1]:
            twin = cells.row_numbers[order.rows[at - 1]]
            cause = f"duplicate step {steps[at]} of {episode}, also in row {twin}. "
            cause += "Each step has one row; are the columns of the subject and the episode named?"
        else:
            cause = f"{episode} jumps from step {steps[at - 1]} to {steps[at]}. "
            cause += "Give each step a row, and leave a missed move empty."
        raise cells.fault(order.rows[at], cause)


def check_first_steps(cells: Cells, order: Order) -> None:
    """An episode that starts later than most has lost rows, unless it counts on from the one before."""
    firsts, lasts = order.step_numbers[order.starts[:-1]], order.step_numbers[order.starts[1:] - 1]
    values, counts = np.unique(firsts, return_counts=True)
    usual = values[counts.argmax()]
    if 2 * counts.max() <= len(firsts):
        return
    counts_on = np.append(False, firsts[1:] == lasts[:-1] + 1)
    for episode in np.flatnonzero((firsts > usual) & ~counts_on)[:1]:
        cause = f"episode {order.episodes.tolist()[episode]!r} starts at step {firsts[episode]}, "
        cause += f"and most start at {usual}. Give each step a row, and leave a missed move empty."
        raise cells.fault(order.rows[order.starts[episode]], cause)

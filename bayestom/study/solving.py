"""The best possible return of a task."""

from bayestom.core.files import PathLike
from bayestom.planning import solver
from bayestom.task.loading import TaskLike, as_task


def solve(
    task: TaskLike,
    *,
    seconds: float | None = None,
    gap: float | None = None,
    effort: float | None = None,
    threads: int | None = None,
) -> solver.Solution:
    """A policy for a task, its expected return as `lower`, and an `upper` bound that no policy can beat.

    The search stops at the first limit that it meets. Ctrl-C stops it too, and keeps what it has found,
    unless `effort` is given.

    Args:
        seconds: By default 60, or no limit if `effort` is given.
        gap: Stop once the bounds are this close. By default 0.001 for returns from 1 to 100, and in
            proportion for smaller and larger ones.
        effort: Counted work, in units of about a second of one core. It gives the same result on every run.
        threads: By default one for each core.
    """
    beliefs, weights = zip(*as_task(task).viewpoint.starts(), strict=True)
    return solver.solve(beliefs, weights=weights, seconds=seconds, gap=gap, effort=effort, threads=threads)


def load_solution(path: PathLike, task: TaskLike) -> solver.Solution:
    """The solution that `Solution.save` wrote for this task."""
    return solver.load_solution(path, [belief for belief, _ in as_task(task).viewpoint.starts()])

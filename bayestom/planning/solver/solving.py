"""Solving a task, and reading a solution back."""

import time
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike
from bayestom.core.progress import progress
from bayestom.planning.frames import Start, Starts, frame_of
from bayestom.planning.process import ENDED, BeliefPoint, Process
from bayestom.planning.solver.budget import Budget
from bayestom.planning.solver.part import Part
from bayestom.planning.solver.rounds import Rounds, Snapshot, Team
from bayestom.planning.solver.solution import Solution
from bayestom.planning.solver.storage import read_policy

_LARGEST_TEAM = 4  # each search keeps all that the others find, so more gain little


@cache
def _compile(ends: bool) -> None:
    """Solve a task with one state, so that compilation is not charged to a search's time."""
    moves = np.zeros((1, 1, 1), int)
    process = Process(
        actions=(0,),
        observations=(0,),
        hidden=(0,),
        situation=moves[0],
        dynamics=csr_array(np.ones((1, 1))),
        next_visible=moves + ENDED * ends,
        payoff=moves,
        rewards=np.ones((1, 1)),
        start=np.ones(1),
        discount=0.5,
    )
    Part(BeliefPoint.start(process))


def _search(rounds: Rounds) -> tuple[list[Snapshot], str]:
    """Run the rounds, and show how much of the budget is spent and what the bounds are."""
    history, budget, shown = [rounds.snapshot()], rounds.budget, 0
    with progress("solving", 100) as advance:

        def report(now: Snapshot) -> None:
            nonlocal shown
            if now.seconds > 1.05 * history[-1].seconds:
                history.append(now)
            spent = int(100 * min(1, max(now.seconds / budget.seconds, rounds.work / budget.work)))
            advance(spent - shown, f"{now.lower:.6g} to {now.upper:.6g}, gap {now.upper - now.lower:.3g}")
            shown = spent

        try:
            stopped = rounds.run(report)
        except KeyboardInterrupt:
            if budget.repeatable:
                raise
            stopped = "interrupt"
    return [*history, rounds.snapshot()], stopped


def solve(
    start: Start | Sequence[Start],
    *,
    weights: Sequence[float] | None = None,
    seconds: float | None = None,
    gap: float | None = None,
    effort: float | None = None,
    threads: int | None = None,
) -> Solution:
    """A policy, its expected return as a lower bound on the best possible, and a true upper bound.

    The search stops at the first limit that it meets. Ctrl-C stops it too, and keeps what it has found,
    unless `effort` is given.

    Args:
        start: A `Process`, a `Problem` or a belief in one; or a list of those, which share the budget.
        weights: How often each start begins an episode.
        seconds: By default 60, or no limit if `effort` is given. The first bounds are always completed.
        gap: Stop once the bounds are this close. By default 0.001 for returns from 1 to 100, and in
            proportion for smaller and larger ones.
        effort: Counted work, in units of about a second of one core. Unlike `seconds`, it gives the same
            result on every run.
        threads: By default one for each core.
    """
    starts, budget = Starts(start, weights), Budget.of(seconds, gap, effort, threads)
    frames = [frame_of(belief) for belief in starts.beliefs]
    for frame in frames:
        _compile(frame.ends)
    began = time.perf_counter()
    parts = starts.each(Part, budget.threads)
    size = 1 if budget.repeatable else min(budget.threads // len(parts), _LARGEST_TEAM)
    teams = [Team([part.search, *map(part.new_search, range(1, size))]) for part in parts]
    history, stopped = _search(Rounds(teams, starts.weights, budget, began))
    for part, team in zip(parts, teams, strict=True):
        part.interval = team.interval
        part.look_at_start()
    return Solution(starts, parts, history, stopped)


def load_solution(path: PathLike, start: Start | Sequence[Start]) -> Solution:
    """The solution that `Solution.save` wrote, given the start or starts that it was found for."""
    saved, beliefs = read_policy(path), Starts(start).beliefs
    frames = [frame_of(belief) for belief in beliefs]
    if len(saved.parts) != len(beliefs) or not all(
        kept.fits(frame, frame.start(belief))
        for kept, frame, belief in zip(saved.parts, frames, beliefs, strict=True)
    ):
        raise BayestomError(
            f"{path} holds the policy of another task, horizon or start belief. Solve this one."
        )
    starts = Starts(beliefs, saved.weights)
    parts = starts.each(Part)
    for part, kept in zip(parts, saved.parts, strict=True):
        part.search.take_in([kept.found])
        part.interval = part.interval[0], kept.upper
        part.look_at_start()
    return Solution(starts, parts, saved.history, saved.stopped)

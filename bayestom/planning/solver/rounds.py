"""Spending a budget: short rounds of search on every thread, with the findings shared in between."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from bayestom.planning.solver.budget import MAX_BYTES, Budget
from bayestom.planning.solver.search import Search
from bayestom.planning.solver.trial import Findings

_FIRST_ROUND, _LONGEST_ROUND = 2_000_000, 80_000_000  # in counted work


class Snapshot(NamedTuple):
    """The bounds after so many seconds."""

    seconds: float
    lower: float
    upper: float


class Team:
    """Searches around one belief, each with its own copy of the bounds."""

    def __init__(self, searches: Sequence[Search]) -> None:
        self.searches = searches
        self._unread: list[list[Findings]] = [[] for _ in searches]

    @property
    def interval(self) -> tuple[float, float]:
        lowers, uppers = zip(*(search.interval for search in self.searches), strict=True)
        return max(lowers), max(*lowers, min(uppers))

    @property
    def widest_gap(self) -> float:
        return max(search.interval[1] - search.interval[0] for search in self.searches)

    def is_within(self, gap: float) -> bool:
        return any(search.is_within(gap) for search in self.searches)

    def jobs(self, work: int, gap: float) -> list[Callable[[], None]]:
        """One round's job for each search. What a job finds, the others read in their next."""
        return [partial(self._run, index, work, gap) for index in range(len(self.searches))]

    def _run(self, index: int, work: int, gap: float) -> None:
        self.catch_up(index)
        found = self.searches[index].run(work, gap)
        for other, unread in enumerate(self._unread):
            if other != index:
                unread.append(found)

    def catch_up(self, index: int) -> None:
        unread = self._unread[index]
        self.searches[index].take_in([unread.pop(0) for _ in range(len(unread))])


class Rounds:
    """Runs teams until the weighted mean of their gaps is small enough, or the budget is spent."""

    def __init__(self, teams: Sequence[Team], weights: np.ndarray, budget: Budget, began: float) -> None:
        self.teams, self.weights, self.budget, self.began = teams, weights, budget, began
        self._searches = [search for team in teams for search in team.searches]
        self._work_before = sum(search.work for search in self._searches)
        first = self.snapshot()
        self.gap = budget.gap_between(first.lower, first.upper)

    def snapshot(self) -> Snapshot:
        lower, upper = self.weights @ np.array([team.interval for team in self.teams])
        return Snapshot(time.perf_counter() - self.began, float(lower), float(upper))

    @property
    def work(self) -> int:
        return sum(search.work for search in self._searches) - self._work_before

    def _reason_to_stop(self, now: Snapshot) -> str | None:
        reasons = {
            "gap": now.upper - now.lower <= self.gap or all(team.is_within(self.gap) for team in self.teams),
            "effort": self.work >= self.budget.work,
            "time": now.seconds >= self.budget.seconds,
            "memory": sum(search.bytes for search in self._searches) > MAX_BYTES,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def _jobs(self, work: float) -> list[Callable[[], None]]:
        """The team whose gap weighs most gets this much work, and the others less in proportion."""
        gaps = [0.0 if team.is_within(self.gap) else team.widest_gap for team in self.teams]
        shares = self.weights * gaps / max(self.weights * gaps)
        return [
            job
            for index in np.argsort(-shares)
            if shares[index] > 0
            for job in self.teams[index].jobs(1 + int(work * shares[index]), self.gap)
        ]

    def run(self, report: Callable[[Snapshot], None]) -> str:
        """Search, and say why it stopped. Only other threads touch the bounds, so Ctrl-C cannot tear them."""
        pool, work, now = ThreadPoolExecutor(self.budget.threads), float(_FIRST_ROUND), self.snapshot()
        try:
            while not (reason := self._reason_to_stop(now)):
                work = min(work, self.budget.work - self.work)
                for future in [pool.submit(job) for job in self._jobs(work)]:
                    future.result()
                before, now = now, self.snapshot()
                report(now)
                rounds_left = (self.budget.seconds - now.seconds) / max(now.seconds - before.seconds, 1e-6)
                work = min(max(work * min(2, rounds_left), _FIRST_ROUND), _LONGEST_ROUND)
            return reason
        finally:
            pool.shutdown(cancel_futures=True)
            for team in self.teams:
                team.catch_up(0)

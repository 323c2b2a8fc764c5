"""The lane as a task. It has its own simulator, planning problem, log's columns and metrics."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NoReturn

import numpy as np

from bayestom.core.digests import neighbours
from bayestom.core.errors import BayestomError, check_choice
from bayestom.inference.filtering import Filtered
from bayestom.inference.model import Model
from bayestom.inference.tables import Tables
from bayestom.rightofway.filtering import filter_parts, join_parts
from bayestom.rightofway.fit_evidence import LaneEvidence
from bayestom.rightofway.logs import LaneLog, read_log
from bayestom.rightofway.narration import LaneNarrator
from bayestom.rightofway.partners.loading import load_model
from bayestom.rightofway.partners.modules import BUILT_IN, PartnerLike
from bayestom.rightofway.rules.lane import Rules
from bayestom.rightofway.rules.names import ACTIONS
from bayestom.rightofway.simulator import Simulator, suite_tables
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.rightofway.suites.suite import Suite
from bayestom.rightofway.viewpoint import DEFAULT_LAPSE, OBJECTIVES, LaneViewpoint
from bayestom.task.episodes import Episodes
from bayestom.task.logs.log import Log
from bayestom.task.logs.reading import Columns, LogLike
from bayestom.task.simulators.timing import Timing
from bayestom.task.task import Params, Task


def short_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


class Lane(Task):
    """A right-of-way suite, and what the built-in agents assume about it.

    Args:
        suite: The suite that is played.
        prior: The suite whose scenarios and partner the agents expect. By default the suite's own choice, or
            itself.
        model: A model file, in place of the prior's partner.
        params: That model's parameter values, or a list of posterior draws of them.
        objective: `score` for ControlScore, or `reward` for the published reward.
        lapse: The probability that agents give to the partner acting at random. At 0, an impossible move is
            an error.
    """

    def __init__(
        self,
        suite: SuiteLike = "published",
        *,
        prior: SuiteLike | None = None,
        model: PartnerLike | Tables | None = None,
        params: Params | Sequence[Params] | None = None,
        objective: str = "score",
        lapse: float = DEFAULT_LAPSE,
    ) -> None:
        check_choice("objective", objective, OBJECTIVES)
        self.suite = load_suite(suite)
        self.prior = load_suite(prior if prior is not None else self.suite.prior or self.suite)
        self.objective, self.lapse, self._assumed = objective, lapse, (model, params)
        self.name, self.actions, self.scored = self.suite.name, ACTIONS, "style"
        self.timing, self.params = Timing(self.suite.rules.horizon), [dict(self.suite.parameters)]

    @cached_property
    def model(self) -> Model:
        partner = self._assumed[0]
        return load_model(None if isinstance(partner, Tables) else partner, self.prior)

    @cached_property
    def digest(self) -> str:
        """It covers the scenarios, the rules and a user's partner file, but not the suite's name or place."""
        partner = self.suite.partner
        if partner not in BUILT_IN:
            files = [Path(partner), *neighbours(Path(partner), Path(partner).resolve().parent).values()]
            partner = short_digest(b"".join(file.read_bytes() for file in files))
        return short_digest(repr(replace(self.suite, name="", partner=partner)).encode())

    def changed(
        self, *, horizon: int | None = None, params: Params | Sequence[Params] | None = None
    ) -> "Lane":
        """Another horizon, or other parameter values of the suite's own partner."""
        if horizon is None and not params:
            return self
        if not isinstance(params, Mapping | None):
            raise BayestomError(
                "a suite's partner has one value for each parameter. Give draws to Lane(params=...)."
            )
        suite = load_suite(self.suite, parameters=params, horizon=horizon)
        model, assumed = self._assumed
        prior = suite if self.prior == self.suite else self.prior
        return Lane(
            suite, prior=prior, model=model, params=assumed, objective=self.objective, lapse=self.lapse
        )

    @cached_property
    def simulator(self) -> Simulator:
        return Simulator(self.suite)

    def check_playable(self) -> None:
        """The lane always has actions and rewards."""

    @cached_property
    def tables(self) -> Tables:
        """The partner as the agents model it. Several sets of parameters become equally likely draws."""
        partner, params = self._assumed
        if isinstance(partner, Tables):
            return partner
        if partner is None and not params:
            return suite_tables(self.prior)
        fixed = dict(self.prior.parameters) if partner is None else {}
        if params is None or isinstance(params, Mapping):
            return self.model.tabulate(fixed | dict(params or {}))
        return Tables.mixture([self.model.tabulate(fixed | dict(draw)) for draw in params])

    @cached_property
    def narrator(self) -> LaneNarrator:
        return LaneNarrator()

    def process(self) -> NoReturn:
        raise BayestomError("the lane has a planning problem for each set of tags; see viewpoint.starts().")

    @cached_property
    def viewpoint(self) -> LaneViewpoint:
        return _shared_viewpoint(self.prior, self.tables, self.suite.rules, self.objective, self.lapse)

    @property
    def true_viewpoint(self) -> LaneViewpoint:
        """For a random partner it keeps the agents' tiny lapse, and so shares their tables."""
        tables = self.simulator.tables
        lapse = 0.0 if tables.deterministic else DEFAULT_LAPSE
        return _shared_viewpoint(self.suite, tables, self.suite.rules, self.objective, lapse)

    @property
    def agents_are_right(self) -> bool:
        return self.prior == self.suite and self.tables is self.simulator.tables

    def for_scoring(self) -> "Lane":
        return self if self.objective == "score" else Lane(self.suite)

    @property
    def usual_agents(self) -> tuple[str, ...]:
        return "blind", "prior-only", "reactive", "pomcp", "pomcp-fast", "bayes", "oracle"

    def read_log(self, source: LogLike, columns: Columns) -> LaneLog:
        return read_log(source, columns, keep_others=True)

    def logged_replies(self, log: Log) -> np.ndarray:
        return log.observed["partner_action"]

    def true_hypotheses(self, played: Episodes) -> np.ndarray:
        """The suite's own styles, which need not be the five that the simulator scores."""
        return self.simulator.style[played.states.scenario[:, :-1]]

    def evidence(self, log: Log, group: np.ndarray, lapse: float) -> LaneEvidence:
        suite = replace(self.prior, rules=self.suite.rules)
        return LaneEvidence(self.model, suite, read_log(log), group, lapse)

    def filter(self, log: Log, *, particles: int | None, lapse: float, seed: int) -> Filtered:
        log, suite = read_log(log), replace(self.prior, rules=self.suite.rules)
        return join_parts(filter_parts(log, self.tables, suite, lapse, particles, seed), log)


@lru_cache(maxsize=4)
def _shared_viewpoint(
    prior: Suite, tables: Tables, rules: Rules, objective: str, lapse: float
) -> LaneViewpoint:
    return LaneViewpoint(prior, tables, rules, objective, lapse)

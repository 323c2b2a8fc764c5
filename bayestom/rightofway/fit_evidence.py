"""A log of the lane, laid out for fitting a partner model."""

import numpy as np

from bayestom.inference.fitting.tabulated import Episodes
from bayestom.inference.fitting.target import DataLikelihood
from bayestom.inference.model import Model
from bayestom.planning.problem import sensor_matrix
from bayestom.rightofway.evidence import log_trellis, static_priors
from bayestom.rightofway.logs import LaneLog
from bayestom.rightofway.rules.names import ACTIONS
from bayestom.rightofway.suites.suite import Suite


class LaneEvidence:
    """The lane's `Evidence`: the suite gives the prior over styles, and actions may be misread."""

    def __init__(self, model: Model, suite: Suite, log: LaneLog, group: np.ndarray, lapse: float) -> None:
        tables = model.tabulate()
        trellis, weights = (
            log_trellis(tables, suite.rules, log, lapse),
            static_priors(tables, suite, log, lapse),
        )
        self._episodes = Episodes(model, trellis, weights, group, lapse)
        self._read_as = sensor_matrix(len(ACTIONS), suite.rules.misread)
        self.likelihood: DataLikelihood = self._episodes.likelihood

    def predict(self, params: dict[str, np.ndarray], rng: np.random.Generator) -> dict[str, np.ndarray]:
        cumulative = self._episodes.predict(params) @ self._read_as.cumsum(axis=1)[:, :-1]
        passed = cumulative <= rng.random((len(cumulative), 1))
        return {"partner_action": passed @ np.ones(len(ACTIONS) - 1, int)}

    def types(self, params: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """A partner's style is drawn afresh for each episode, and `infer` gives its posterior."""
        return {}

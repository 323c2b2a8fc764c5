"""The right-of-way task: rules, partner models, suites, agents, metrics and logs."""

from typing import TYPE_CHECKING

import gymnasium

from bayestom.core.lazy import lazy_exports

if TYPE_CHECKING:
    from bayestom.rightofway.acquaintance import Acquaintance
    from bayestom.rightofway.agents import policy
    from bayestom.rightofway.benchmark import bench
    from bayestom.rightofway.explanation import explain
    from bayestom.rightofway.filtering import infer
    from bayestom.rightofway.fitting import FitWarning, fit, fit_draws, load_fit
    from bayestom.rightofway.generate import simulate
    from bayestom.rightofway.harness import evaluate
    from bayestom.rightofway.partners.loading import load_model
    from bayestom.rightofway.rules.names import Action, Band, Family, Intention, Phase, Style
    from bayestom.rightofway.simulator import Simulator
    from bayestom.rightofway.suites.files import load_suite
    from bayestom.rightofway.suites.suite import Scenario, Suite

__all__ = [
    "Acquaintance",
    "Action",
    "Band",
    "Family",
    "FitWarning",
    "Intention",
    "Phase",
    "Scenario",
    "Simulator",
    "Style",
    "Suite",
    "bench",
    "evaluate",
    "explain",
    "fit",
    "fit_draws",
    "infer",
    "load_fit",
    "load_model",
    "load_suite",
    "policy",
    "simulate",
]
__getattr__ = lazy_exports(__name__)

gymnasium.register("bayestom/RightOfWay-v0", entry_point="bayestom.rightofway.environment:RightOfWayEnv")

"""The right-of-way task: rules, partner models, suites, agents, metrics and logs."""

import gymnasium
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

gymnasium.register("bayestom/RightOfWay-v0", entry_point="bayestom.rightofway.environment:RightOfWayEnv")

"""Repeated games: any payoff matrix against any partner, and the built-in ones."""

import gymnasium
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

for _id, _task in (("RpsBots", "rps-bots"), ("PrisonersDilemma", "prisoners-dilemma")):
    gymnasium.register(f"bayestom/{_id}-v0", "bayestom.task.loading:make_environment", kwargs={"task": _task})

"""A negotiation against a simulated partner, scored in points, so that it needs no judge.

agents = {kind: Agent(kind, plan) for kind in ("base", "stom", "oracle")}
points = {name: [play(agent, seed).points for seed in range(500)] for name, agent in agents.items()}
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

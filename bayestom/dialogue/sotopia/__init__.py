"""Base, SToM and oracle agents in the `sotopia` package (Zhou et al., 2024).

Playing needs the extra `sotopia`.

cast = Cast(policy=model, partner=other, judge=other, mind=other)
episodes = [play(scenario, kind, cast) for scenario in read_scenarios(folder) for kind in KINDS]
compare(episodes)
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

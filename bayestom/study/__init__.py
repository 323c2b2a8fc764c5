"""The verbs: simulate, infer, fit, solve, bench, explain and compare. They know no task."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

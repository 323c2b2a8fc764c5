"""A `Process` or a `Problem` in the one form that the solver and the yardsticks compute with."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

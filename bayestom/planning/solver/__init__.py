"""The best possible return of a task, between a policy's value and a true upper bound."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

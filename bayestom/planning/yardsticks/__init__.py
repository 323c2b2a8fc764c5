"""Planners that are told more than an agent can know, or that use less, each with its expected return."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

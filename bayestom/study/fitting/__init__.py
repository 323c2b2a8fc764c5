"""Fitting a model to a log, checking the fit, and comparing models. Knows no task."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Inverse planning: what a partner wants and believes, from the way it moves."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The false-belief tracker: from a story in English to nested, graded beliefs.

The typed events are in `bayestom.beliefs.events`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The public data sets that tests and experiments read. Nothing is downloaded unless `fetch` is called.

fetch("casino")
find("dialogue/casino/casino_test.json")
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

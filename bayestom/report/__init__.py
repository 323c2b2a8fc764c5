"""Tables, figures and pages. All drawing is here, and goes through `report.canvas`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

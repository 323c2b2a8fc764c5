"""From a model and observed data to a posterior over the model's parameters.

A `likelihood` sums the hidden states out. A `design` says which parameters differ by condition or by
subject. Together they make a `target`, which `laplace` rescales and `nuts` samples.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

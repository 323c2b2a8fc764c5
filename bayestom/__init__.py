"""bayestom: the Bayesian reference for theory of mind.

Names load on first use, so importing this package starts neither JAX nor torch.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [*_names, "__version__"]

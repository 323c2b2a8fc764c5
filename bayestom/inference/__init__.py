"""From a one-step NumPyro model to tables, posteriors and fits. Knows no task.

Names load on first use, so code that needs only `Posterior` starts neither JAX nor Numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

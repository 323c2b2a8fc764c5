"""The compiled forward and backward passes over many episodes of a finite model.

`layout` lays the episodes out, and `passes` has the functions to call. They run the quick loops of
`scaled`, and hand any episode whose probabilities could underflow there to `logspace`.
"""

from bayestom.inference.trellis.layout import Trellis, distinct_pairs
from bayestom.inference.trellis.passes import forward, forward_backward, predict

__all__ = ["Trellis", "distinct_pairs", "forward", "forward_backward", "predict"]

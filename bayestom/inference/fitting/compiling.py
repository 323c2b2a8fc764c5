"""XLA's options for a fit's programs. For a small log, compiling them takes longer than running them."""

import jax

# XLA's earlier code generator compiles a sampler in half the time, and the sampler runs as fast. XLA
# refuses an option that it does not know, so this one is given only to the versions that have it.
OFTEN_RUN = {"xla_cpu_use_fusion_emitters": False} if jax.__version_info__ < (0, 11) else {}

# Without LLVM's optimisation, JAX's gamma sampler compiles in a sixth of the time.
SELDOM_RUN = OFTEN_RUN | {"xla_backend_optimization_level": 0}

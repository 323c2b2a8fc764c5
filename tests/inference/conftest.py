import jax
import pytest


@pytest.fixture(autouse=True)
def unoptimised():
    """These problems are tiny, so optimising their compiled code would take longer than running it."""
    before = jax.config.read("jax_disable_most_optimizations")
    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", before)

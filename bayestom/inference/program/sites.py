"""The sites of a NumPyro function: what `numpyro.sample` and `numpyro.deterministic` mean in a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpyro.distributions as dist
from numpyro.primitives import Messenger

from bayestom.core.errors import ModelError
from bayestom.inference.program.variables import Variables, is_flag

TOLERANCE = 1e-5  # loose enough for constants that the user made in float32
_SHORT = 16  # up to this many values, a masked sum is quicker than a gather, above all in the gradient


@dataclass
class Site:
    """One site in one run of a function.

    Attributes:
        distribution: What it is sampled from, or `None` if the function computes it.
        computed: What the function computed, if it did.
        size: The number of its values, or `None` if it is continuous.
        value: What it took in this run: an index, or numbers if it is continuous.
    """

    distribution: Any
    computed: Any
    size: int | None
    value: Any = None

    @property
    def probs(self) -> jax.Array:
        """The probability of each index. NumPyro's `log_prob` clamps zeros, so this prefers `probs`."""
        source = self.distribution
        if source is None:
            return (jnp.arange(self.size or 0) == self.computed).astype(float)
        if isinstance(source, dist.CategoricalProbs | dist.CategoricalLogits):
            return jnp.asarray(source.probs, float)
        if isinstance(source, dist.BernoulliProbs):
            return jnp.array([1 - source.probs, source.probs], float)
        if isinstance(source, dist.BernoulliLogits):
            return jax.nn.sigmoid(jnp.array([-source.logits, source.logits], float))
        return jnp.exp(source.log_prob(source.enumerate_support(expand=False)))

    @property
    def log_probs(self) -> jax.Array:
        """The logarithm of `probs`, or NaN if they are no distribution."""
        source = self.distribution
        if isinstance(source, dist.CategoricalLogits):
            return jax.nn.log_softmax(jnp.asarray(source.logits, float))
        if isinstance(source, dist.BernoulliLogits):
            return jax.nn.log_sigmoid(jnp.array([-source.logits, source.logits], float))
        probs = self.probs
        valid = (jnp.abs(probs.sum() - 1) <= TOLERANCE) & (probs.min() >= -1e-12)
        logs = jnp.where(probs > 0, jnp.log(jnp.where(probs > 0, probs, 1.0)), -jnp.inf)
        return jnp.where(valid, logs, jnp.nan)

    @property
    def log_prob(self) -> jax.Array:
        """The log probability, or log density, of `value`. It is -inf outside the support."""
        if self.size is None:
            return jnp.zeros(()) if self.distribution is None else self._log_density()
        if self.distribution is None:
            return jnp.where(self.value == self.computed, 0.0, -jnp.inf) + self.fault
        if self.size > _SHORT:
            return self.log_probs[self.value]
        return jnp.where(jnp.arange(self.size) == self.value, self.log_probs, 0.0).sum()

    @property
    def fault(self) -> jax.Array:
        """Zero, or NaN if a finite site is no distribution or is set to no index."""
        if self.size is None:
            return jnp.zeros(())
        if self.distribution is None:
            return jnp.where(
                self.computed == jnp.clip(self.computed.astype(int), 0, self.size - 1), 0.0, jnp.nan
            )
        return jnp.where(jnp.isnan(self.log_probs).any(), jnp.nan, 0.0)

    def _log_density(self) -> jax.Array:
        inside = _in_support(self.distribution, self.value)
        harmless = jnp.where(inside, self.value, self.placeholder())  # so that no NaN enters the gradient
        if isinstance(self.distribution, dist.CategoricalProbs | dist.CategoricalLogits):
            harmless = harmless.astype(int)  # they take it as an index
        return jnp.where(inside, self.distribution.log_prob(harmless).sum(), -jnp.inf)

    @property
    def summary(self) -> jax.Array:
        """Numbers that change if the site does: what was computed, or the arguments of its distribution."""
        parts = jax.tree.leaves([self.computed, self.distribution])
        return jnp.concatenate([jnp.ravel(jnp.asarray(part, float)) for part in parts])

    def placeholder(self) -> jax.Array:
        """A value for a site on which nothing of interest depends."""
        if self.distribution is None:
            return self.computed
        return jnp.zeros((), int) if self.size else jax.lax.stop_gradient(_feasible(self.distribution))

    def draw(self, key: jax.Array) -> jax.Array:
        if self.distribution is None:
            return self.computed
        return jax.random.categorical(key, self.log_probs) if self.size else self.distribution.sample(key)


def _in_support(distribution: Any, value: jax.Array) -> jax.Array:
    """A transformed distribution's own `support` forgets its base's, as for a shifted reaction time."""
    inside = jnp.all(distribution.support(value))
    if not isinstance(distribution, dist.TransformedDistribution):
        return inside
    for transform in reversed(distribution.transforms):
        value = transform.inv(value)
    return inside & _in_support(distribution.base_dist, value)


def _feasible(distribution: Any) -> jax.Array:
    if not isinstance(distribution, dist.TransformedDistribution):
        return jnp.asarray(distribution.support.feasible_like(jnp.zeros(distribution.shape())))
    value = _feasible(distribution.base_dist)
    for transform in distribution.transforms:
        value = transform(value)
    return value


class SiteReader(Messenger):
    """A NumPyro handler that refuses the constructs that have no meaning in a model.

    It hides the sites from the handlers around it, such as a fit's or those of a user's own model.
    """

    def process_message(self, msg: dict[str, Any]) -> None:
        msg["stop"], name = True, msg.get("name", "")
        if msg["type"] == "control_flow":  # with a key, its sample sites come back to be refused by name
            msg["kwargs"]["rng_key"] = jax.random.key(0)
        elif msg["type"] in ("param", "mutable"):
            raise ModelError(f"{name!r} is a numpyro.{msg['type']}. Give it a prior in parameters().")
        elif msg["type"] == "prng_key":
            raise ModelError("a model has no random key of its own. Draw with numpyro.sample.")
        elif msg["type"] == "deterministic":
            msg["value"] = self.computed(name, msg["value"])
        elif msg["type"] == "sample":
            distribution = _distribution(name, msg)
            if isinstance(distribution, dist.Delta):
                msg["value"] = self.computed(name, jnp.broadcast_to(distribution.v, distribution.shape()))
            else:
                msg["value"] = self.sampled(name, distribution)

    def computed(self, name: str, value: Any) -> Any:
        raise NotImplementedError

    def sampled(self, name: str, distribution: Any) -> Any:
        raise NotImplementedError


def _distribution(name: str, msg: dict[str, Any]) -> Any:
    if msg["is_observed"]:
        raise ModelError(f"site {name!r} has obs= or is a factor. Only sample; the filter conditions.")
    if msg["value"] is not None:
        raise ModelError(
            f"site {name!r} is inside numpyro's cond or scan, or a handler sets it. "
            "Sample it once, outside, and choose its probabilities with jnp.where."
        )
    if msg["scale"] is not None:
        raise ModelError(f"site {name!r} is scaled or subsampled, so it is no distribution. Take that out.")
    shape = msg["kwargs"].get("sample_shape", ())
    return msg["fn"].expand_by(tuple(shape)) if shape else msg["fn"]


class SiteChooser(SiteReader):
    """Gives each site the value that `choose(name, site)` returns, and keeps the sites in order."""

    def __init__(self, outputs: Variables, choose: Callable[[str, Site], Any]) -> None:
        super().__init__()
        self.outputs, self.choose = outputs, choose
        self.sites: dict[str, Site] = {}

    def _keep(self, name: str, site: Site) -> jax.Array:
        if name in self.sites:
            raise ModelError(
                f"site {name!r} is sampled twice. Sample it once, and choose its distribution with jnp.where."
            )
        value = jnp.asarray(self.choose(name, site))
        site.value, self.sites[name] = value.astype(int) if site.size else value, site
        return site.value

    def computed(self, name: str, value: Any) -> Any:
        if name not in self.outputs:
            return value
        value, labels = jnp.asarray(value), self.outputs[name]
        if labels is float:
            return self._keep(name, Site(None, value, None))
        if value.shape:
            raise ModelError(f"site {name!r} must be one index, not an array of shape {value.shape}.")
        return self._keep(name, Site(None, value, len(labels))).astype(value.dtype)

    def sampled(self, name: str, distribution: Any) -> Any:
        if isinstance(distribution, dist.MaskedDistribution | dist.ImproperUniform):
            raise ModelError(
                f"site {name!r} is masked or improper, so it is no distribution. "
                "To leave an observation out, mark it as missing in the data."
            )
        labels = self.outputs.get(name)
        finite = getattr(distribution, "has_enumerate_support", False)
        if labels is float or (labels is None and (distribution.batch_shape or not finite)):
            value = self._keep(name, Site(distribution, None, None))
            return value.astype(int) if finite else value
        if not finite:
            raise ModelError(
                f"site {name!r} is not a finite choice. "
                "Use Categorical or Bernoulli here, or declare the variable as float."
            )
        if shape := distribution.batch_shape:
            raise ModelError(f"site {name!r} must be one value, not a batch of shape {shape}.")
        support = distribution.enumerate_support(expand=False)
        index = self._keep(name, Site(distribution, None, len(support)))
        counts_from_zero = not isinstance(distribution, dist.DiscreteUniform)
        value = index if counts_from_zero else support[index]
        return value.astype(bool) if is_flag(labels) else value

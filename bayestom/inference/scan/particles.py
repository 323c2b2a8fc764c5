"""A bootstrap particle filter that needs no tables (Gordon, Salmond and Smith 1993).

Each combination of the static discrete variables is a *stratum* with particles of its own. Resampling stays
within a stratum, whose weight is kept in log space, so no static hypothesis is ever lost.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.inference.model import Model
from bayestom.inference.program.priors import Params
from bayestom.inference.program.process import State
from bayestom.inference.program.variables import count, discrete, flatten, unflatten
from bayestom.inference.scan.belief import (
    Weighted,
    finite_or_zero,
    hold_still,
    log_lapse_share,
    log_sum,
    normalise,
    weigh,
)
from bayestom.inference.scan.lanes import Row
from bayestom.inference.scan.structure import structure_of

_LEAST_LAPSING = 0.1  # the share of particles that try a lapse, however rare lapses are


class Particles(NamedTuple):
    """Arrays over `[stratum, particle]`. `ancestor` numbers the draws of static continuous variables."""

    log_weights: jax.Array
    states: State
    ancestor: jax.Array


class ParticleScan:
    """The `Method` that draws every hidden variable and every gap from the model."""

    def __init__(self, model: Model, num_particles: int, lapse: float, key: jax.Array) -> None:
        self.model, self.lapse = model, lapse
        self.shape = count(model.static), max(1, num_particles // count(model.static))
        self.start_key, self.step_key = jax.random.split(key)
        self.drawn_once = structure_of(model).drawn_once

    def begin(self, row: Row, params: Params, last: Particles | None = None) -> Particles:
        pool_key, key = jax.random.split(jax.random.fold_in(self.start_key, row.index))
        log_weights, kept = jnp.full(self.shape, -np.log(self.shape[1])), {}
        ancestor = jnp.arange(np.prod(self.shape)).reshape(self.shape)
        if last is not None:
            pooled = self._pool(last, pool_key)
            log_weights, kept = pooled.log_weights, {n: pooled.states[n] for n in self.model.per_subject}
            if set(self.drawn_once) & kept.keys():
                ancestor = pooled.ancestor

        def one(stratum: jax.Array, kept: State, key: jax.Array) -> tuple[State, jax.Array]:
            static = unflatten(self.model.static, stratum)
            return self.model.process.run_start(
                params, static, kept | {n: static[n] for n in kept if n in static}, key
            )

        each = jax.vmap(jax.vmap(one, (None, 0, 0)))
        states, log_probs = each(jnp.arange(self.shape[0]), kept, jax.random.split(key, self.shape))
        return Particles(normalise(weigh(log_weights, log_probs))[0], states, ancestor)

    def _pool(self, last: Particles, key: jax.Array) -> Particles:
        """For each stratum, draws from all the strata that agree with it on what lasts."""
        static, (strata, size) = self.model.static, self.shape
        lasting = {name: labels for name, labels in static.items() if name in self.model.per_subject}
        group = flatten(lasting, unflatten(static, np.arange(strata))) + np.zeros(strata, int)
        members = np.argsort(group, kind="stable").reshape(count(lasting), -1)
        pooled = jax.tree.map(lambda a: a[members].reshape(len(members), -1, *a.shape[2:]), last)
        return jax.tree.map(lambda array: array[group], _resample(pooled, size, key))

    def advance(self, belief: Particles, row: Row, params: Params) -> tuple[Particles, jax.Array]:
        resample_key, key = jax.random.split(jax.random.fold_in(self.step_key, row.index))
        size, shares = (
            self.shape[1],
            jnp.exp(belief.log_weights - finite_or_zero(log_sum(belief.log_weights, (1,)))),
        )
        depleted = ((shares**2).sum(axis=1) > 2 / size).any()
        belief = jax.lax.cond(depleted, lambda: _resample(belief, size, resample_key), lambda: belief)
        each = jax.vmap(jax.vmap(lambda state, key: self._move(state, row, params, key)))
        states, log_likelihood = each(belief.states, jax.random.split(key, self.shape))
        log_weights, log_predictive = normalise(weigh(belief.log_weights, log_likelihood))
        return Particles(log_weights, states, belief.ancestor), log_predictive

    def _move(self, state: State, row: Row, params: Params, key: jax.Array) -> tuple[State, jax.Array]:
        """One particle's next state, and the log of the factor on its weight."""
        model, sites = self.model, len(self.model.process.step.sites)  # the sites fold in the lower numbers
        input_key, lapse_key = jax.random.fold_in(key, sites), jax.random.fold_in(key, sites + 1)
        observed = {name: column.value for name, column in row.observed.items()}
        missing = {name: c.missing for name, c in row.observed.items() if c.missing is not None}
        log_factor = jnp.zeros(())
        if self.lapse:
            tried = max(self.lapse, _LEAST_LAPSING)
            lapsed = jax.random.bernoulli(lapse_key, tried)
            missing |= {name: missing.get(name, False) | lapsed for name in discrete(model.observed)}
            log_lapse = jnp.log(self.lapse / tried) + log_lapse_share(model, row)
            log_factor = jnp.where(lapsed, log_lapse, jnp.log1p(-self.lapse) - jnp.log1p(-tried))
        inputs = draw_inputs(model, row, input_key)
        stepped = model.process.run_step(state, inputs, params, observed, missing, key)
        return hold_still(model, row, state, stepped.state), stepped.log_prob + log_factor

    def weighted(self, belief: Particles) -> Weighted:
        return jax.tree.map(
            lambda a: a.reshape(-1, *a.shape[2:]), Weighted(belief.log_weights, belief.states)
        )

    def effective_size(self, belief: Particles) -> jax.Array:
        """Copies of one draw of a continuous variable that is never drawn again count as one particle."""
        weights = jnp.exp(belief.log_weights).ravel()
        if self.drawn_once:
            weights = jax.ops.segment_sum(weights, belief.ancestor.ravel(), len(weights))
        return jnp.where(weights.any(), 1 / (weights**2).sum(), 0.0)


def draw_inputs(model: Model, row: Row, key: jax.Array) -> State:
    """A row's inputs, with a uniform draw for each missing discrete one."""
    inputs = {name: column.value for name, column in row.inputs.items()}
    for at, (name, labels) in enumerate(discrete(model.inputs).items()):
        if (missing := row.inputs[name].missing) is not None:
            drawn = jax.random.randint(jax.random.fold_in(key, at), (), 0, len(labels))
            inputs[name] = jnp.where(missing, drawn, inputs[name])
    return inputs


def _resample(belief: Particles, size: int, key: jax.Array) -> Particles:
    """Systematic resampling within each stratum, which keeps its total weight."""
    log_mass = log_sum(belief.log_weights, (1,))
    cumulative = jnp.exp(belief.log_weights - finite_or_zero(log_mass)).cumsum(axis=1)
    points = (1 - jax.random.uniform(key, log_mass.shape) + jnp.arange(size)) / size * cumulative[:, -1:]
    chosen = jax.vmap(jnp.searchsorted)(cumulative, points)
    drawn = jax.tree.map(lambda array: array[jnp.arange(len(chosen))[:, None], chosen], belief)
    return drawn._replace(log_weights=jnp.broadcast_to(log_mass - np.log(size), chosen.shape))

"""A driver who nears a crossing, and may mean to yield. We see only a noisy reading of their speed.

One who yields brakes harder the nearer the crossing is; one who does not holds the cruising speed. The
speed is a sampled continuous state, so particles track it, together with the intention.
"""

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from bayestom.inference import Model

CRUISING = 12.0  # metres a second
COMFORTABLE_BRAKING = 1.5  # metres a second, each second


def parameters():
    numpyro.sample("change_of_mind", dist.Beta(1.0, 30.0))
    numpyro.sample("responsiveness", dist.Beta(4.0, 6.0))
    numpyro.sample("speed_noise", dist.LogNormal(-1.2, 0.4))
    numpyro.sample("sensor_noise", dist.LogNormal(-0.3, 0.4))


def start(hidden, params):
    numpyro.sample("yielding", dist.Bernoulli(0.5))
    numpyro.sample("speed", dist.Normal(CRUISING, 1.5))


def step(hidden, inputs, params):
    chance = jnp.where(hidden.yielding, 1 - params.change_of_mind, params.change_of_mind)
    yielding = numpyro.sample("yielding", dist.Bernoulli(chance))
    can_still_stop = jnp.sqrt(2 * COMFORTABLE_BRAKING * jnp.maximum(inputs.distance, 0.0))
    wanted = jnp.where(yielding, jnp.minimum(CRUISING, can_still_stop), CRUISING)
    expected = hidden.speed + params.responsiveness * (wanted - hidden.speed)
    speed = numpyro.sample("speed", dist.Normal(expected, params.speed_noise))
    numpyro.sample("measured_speed", dist.Normal(speed, params.sensor_noise))


MODEL = Model(
    hidden={"yielding": (False, True), "speed": float},
    observed={"measured_speed": float},
    inputs={"distance": float},  # to the crossing, in metres
    parameters=parameters,
    start=start,
    step=step,
)

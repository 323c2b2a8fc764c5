"""Our batched filter beside dynamax's jitted, vmapped `hmm_filter`, on a dense 15-state table in float64."""

import timeit

import jax
import jax.numpy as jnp
import numpy as np

from bayestom.core.errors import BayestomError, require
from bayestom.inference import Tables, filter_episodes


def measure(quick: bool) -> dict[str, float] | str:
    try:
        hmm_filter = require("dynamax.hidden_markov_model", "speed").hmm_filter
    except BayestomError as error:
        return str(error)
    rng, states, outcomes = np.random.default_rng(0), 15, 5
    first, move, emit = (
        rng.dirichlet(np.ones(size), shape)
        for size, shape in ((states, ()), (states, states), (outcomes, states))
    )
    kernel = (move * emit.T[:, None, :])[None, :, None]
    tables = Tables(
        {},
        {"state": tuple(range(states))},
        {},
        {"sound": tuple(range(outcomes))},
        first[None],
        kernel,
        np.zeros(1, np.int32),
    )
    observations = rng.integers(outcomes, size=(500 if quick else 10_000, 20))
    with jax.enable_x64(True):
        log_emit = jnp.log(emit.T)
        batched = jax.jit(
            jax.vmap(
                lambda seen: hmm_filter(jnp.asarray(first @ move), jnp.asarray(move), log_emit[seen])[:2]
            )
        )
        runs = {
            "filter": lambda: filter_episodes(tables, observations),
            "dynamax": lambda: jax.block_until_ready(batched(observations)),
        }
        np.testing.assert_allclose(runs["filter"]().probs.ravel(), np.ravel(runs["dynamax"]()[1]), atol=1e-10)
        # In turns, so that a change in the machine's load meets both alike.
        seconds = [[timeit.timeit(run, number=1) for run in runs.values()] for _ in range(40)]
    ours, theirs = observations.size / np.median(seconds, axis=0)
    return {
        "filter_steps_per_second": ours,
        "dynamax_steps_per_second": theirs,
        "filter_ratio": ours / theirs,
    }

"""The gallery's strategy model and learner as one would write them in NumPyro alone, and their NUTS.

Both run in JAX's default single precision, with all subjects abreast in one `scan`.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
from numpyro.infer import MCMC, NUTS

PAYOFF = np.array([[0.0, -1.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 1.0, 0.0]])


def abreast(frame: pd.DataFrame, moves: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Arrays `[row of a subject, subject]`; `played` is false where a subject has run out of rows."""
    subject, row = pd.factorize(frame["subject"])[0], frame.groupby("subject").cumcount().to_numpy()
    columns = {name: frame[name].map(moves.index).to_numpy(int) for name in ("choice", "action")}
    columns |= {"first": frame["step"].to_numpy() == frame["step"].min(), "played": np.ones(len(frame), bool)}
    arrays = {}
    for name, values in columns.items():
        arrays[name] = np.zeros((row.max() + 1, subject.max() + 1), values.dtype)
        arrays[name][row, subject] = values
    return arrays


def _prescribe(punishing: jax.Array, row: dict[str, jax.Array]) -> tuple[jax.Array, jax.Array]:
    """The next periods of punishment `[strategy, subject]`, and whether each choice went against them."""
    punishing = jnp.where(row["first"], 0, punishing).at[0].set(1)
    either = row["choice"] | row["action"]
    after = [
        punishing[0],
        punishing[1],
        punishing[2] | either,
        row["action"],
        row["choice"] ^ row["action"],
        jnp.where(punishing[5] > 0, punishing[5] - 1, 2 * either),
    ]
    return jnp.stack(after), (punishing > 0) != row["choice"]


def _strategy_priors() -> tuple[jax.Array, jax.Array]:
    shares = numpyro.sample("shares", dist.Dirichlet(jnp.ones(6)))
    return shares, numpyro.sample("tremble", dist.Beta(1.0, 9.0))


def strategies(rows: dict[str, jax.Array]) -> None:
    shares, tremble = _strategy_priors()
    log_slip, log_follow = jnp.log(tremble), jnp.log1p(-tremble)

    def step(state: tuple[jax.Array, jax.Array], row: dict[str, jax.Array]) -> tuple[Any, None]:
        punishing, slipped = _prescribe(state[0], row)
        return (punishing, state[1] + row["played"] * jnp.where(slipped, log_slip, log_follow)), None

    shape = 6, rows["choice"].shape[1]
    (_, by_strategy), _ = jax.lax.scan(step, (jnp.zeros(shape, int), jnp.zeros(shape)), rows)
    numpyro.factor("choices", jax.nn.logsumexp(jnp.log(shares)[:, None] + by_strategy, axis=0).sum())


def count_slips(rows: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The sufficient statistics that an expert would work out for `strategies_from_counts`."""
    _, slipped = jax.lax.scan(_prescribe, jnp.zeros((6, rows["choice"].shape[1]), int), rows)
    return {"slips": (slipped & rows["played"][:, None]).sum(axis=0), "choices": rows["played"].sum(axis=0)}


def strategies_from_counts(counts: dict[str, jax.Array]) -> None:
    shares, tremble = _strategy_priors()
    followed = counts["choices"] - counts["slips"]
    by_strategy = counts["slips"] * jnp.log(tremble) + followed * jnp.log1p(-tremble)
    numpyro.factor("choices", jax.nn.logsumexp(jnp.log(shares)[:, None] + by_strategy, axis=0).sum())


def learner(rows: dict[str, jax.Array]) -> None:
    alpha = numpyro.sample("alpha", dist.Beta(1.5, 3.0))
    beta = numpyro.sample("beta", dist.LogNormal(0.0, 1.0))

    def step(q: jax.Array, row: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        chosen, payoff = row
        return q + alpha * chosen * (payoff - q), q

    chosen = jax.nn.one_hot(rows["choice"], 3, axis=1)  # [row, move, subject]
    payoff = jnp.asarray(PAYOFF)[rows["choice"], rows["action"]]
    _, q = jax.lax.scan(step, jnp.zeros(chosen.shape[1:]), (chosen, payoff))
    numpyro.factor("choices", (chosen * jax.nn.log_softmax(beta * q, axis=1)).sum())


def sampler(model: Callable[..., None], warmup: int, draws: int) -> Callable[..., dict[str, np.ndarray]]:
    """`sample(data, chains, seed)`. A chain is one program, so a second call compiles nothing."""

    @jax.jit
    def chain(key: jax.Array, data: dict[str, jax.Array]) -> dict[str, jax.Array]:
        mcmc = MCMC(NUTS(model), num_warmup=warmup, num_samples=draws, progress_bar=False)
        mcmc.run(key, data)
        return mcmc.get_samples()

    def sample(data: dict[str, np.ndarray], chains: int, seed: int) -> dict[str, np.ndarray]:
        runs = [chain(key, data) for key in jax.random.split(jax.random.key(seed), chains)]
        return {name: np.array([run[name] for run in runs]) for name in runs[0]}

    return sample

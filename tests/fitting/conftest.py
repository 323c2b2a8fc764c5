from pathlib import Path

import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest

import bayestom as bt

MODELS = Path(__file__).parents[2] / "models"


@pytest.fixture(scope="session")
def gallery():
    """Each model is loaded once, so that the tests share its compiled programs."""
    names = ("strategies", "rescorla_wagner", "fictitious_play")
    return {name: bt.load_task(MODELS / f"{name}.py").model for name in names}


@pytest.fixture(scope="session")
def normal():
    """y ~ Normal(mu, noise) with mu ~ Normal(0, 2): with the noise fixed, all has a closed form."""

    def parameters():
        numpyro.sample("mu", dist.Normal(0.0, 2.0))
        numpyro.sample("noise", dist.LogNormal(0.0, 0.5))

    def step(hidden, inputs, params):
        numpyro.sample("y", dist.Normal(params.mu, params.noise))

    return bt.Model(observed={"y": float}, parameters=parameters, step=step)


@pytest.fixture(scope="session")
def scores():
    """Eight subjects, each with two episodes of three rows. The last is unlike the rest."""
    rng = np.random.default_rng(0)
    subject, episode, step = np.indices((8, 2, 3)).reshape(3, -1)
    means = np.append(rng.normal(1.0, 0.7, 7), 7.0)
    columns = {"subject": subject + 101, "episode": episode, "step": step, "y": rng.normal(means[subject])}
    return pd.DataFrame(columns | {"session": np.where(episode, "drug", "placebo")})


@pytest.fixture(scope="session")
def dilemmas(gallery):
    """Twenty people play three games of four periods against random moves."""
    params = {"shares": [0.4, 0.05, 0.1, 0.35, 0.05, 0.05], "tremble": 0.08}
    return bt.simulate(gallery["strategies"], 60, subjects=20, horizon=4, params=params, seed=1)


@pytest.fixture(scope="session")
def slips():
    """Counts each strategy's slips in one game, by the strategies' definitions."""

    def count(game):
        own, other = (list(game[name] == "d") for name in ("choice", "action"))
        found, punish_until = np.zeros(6), -1
        for t, defected in enumerate(own):
            if t and t - 1 > punish_until and (own[t - 1] or other[t - 1]):
                punish_until = t + 1
            grim, copy, differed = (
                any(own[:t] + other[:t]),
                t and other[t - 1],
                t and own[t - 1] != other[t - 1],
            )
            found += np.array([True, False, grim, copy, differed, t <= punish_until], bool) != defected
        return found

    return count

"""Level-k partners: against a recursion written out in full, against each other, and recovered from play."""

import functools
import runpy
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import bayestom as bt
from bayestom.core.stats import mean_interval
from bayestom.games import level_k

PENNIES = np.array([[1, -1], [-1, 1]])
PARAMS = {"rationality": 2.0}


def test_the_posterior_over_levels_equals_a_literal_recursion():
    rng = np.random.default_rng(0)
    ours, theirs = rng.normal(size=(2, 3, 2))
    history = tuple((int(rng.integers(3)), int(rng.integers(2))) for _ in range(7))
    shares, payoffs = rng.dirichlet(np.ones(5)), (ours, theirs.T)

    @functools.cache
    def policy(seat, level, past, rationality=3):
        other, size = 1 - seat, payoffs[seat].shape[1]
        forecast = np.full(size, 1 / size)
        for moves in past:
            forecast = 0.7 * forecast + 0.3 * np.eye(size)[moves[other]]
        if level:
            weights = [likelihood(other, lower, past) for lower in range(level)]
            forecast = np.average([policy(other, lower, past) for lower in range(level)], 0, weights)
        return softmax(rationality * payoffs[seat] @ forecast)

    def likelihood(seat, level, past, rationality=3):
        return np.prod(
            [policy(seat, level, past[:t], rationality)[moves[seat]] for t, moves in enumerate(past)]
        )

    model = level_k(ours, theirs, "xy", our_moves="abc", max_level=4)
    log = pd.DataFrame([(0, t, "abc"[a], "xy"[c]) for t, (a, c) in enumerate(history)])
    result = bt.infer(
        model, log.set_axis(["episode", "step", "action", "choice"], axis=1), PARAMS | {"shares": shares}
    )
    joint = shares * [likelihood(1, level, history, 2) for level in range(5)]
    assert result.log_evidence.item() == pytest.approx(np.log(joint.sum()))
    assert result.marginals["level"][-1] == pytest.approx(joint / joint.sum())


def matches(matcher, evader, games, rounds):
    """Both sides' moves `[game, round]` at matching pennies, given each side's level in each game."""
    models = [level_k(-sign * PENNIES, sign * PENNIES, "ht") for sign in (1, -1)]
    params = models[0].settings(PARAMS)

    def play_round(states, key):
        sides = list(zip(models, jax.random.split(key), states, strict=True))
        # A move does not depend on the other's in that round, so the same key gives it again.
        moves = [
            model.sample_step(key, state, {"action": 0}, params)[1]["choice"] for model, key, state in sides
        ]
        return [
            model.sample_step(key, state, {"action": other}, params)[0]
            for (model, key, state), other in zip(sides, moves[::-1], strict=True)
        ], moves

    def play(key, *levels):
        states = [
            m.sample_start(key, params, {"level": level}) for m, level in zip(models, levels, strict=True)
        ]
        return jax.lax.scan(play_round, states, jax.random.split(key, rounds))[1]

    with jax.enable_x64(True):
        keys = jax.random.split(jax.random.key(0), games)
        return np.array(jax.jit(jax.vmap(play))(keys, jnp.asarray(matcher), jnp.asarray(evader)))


@pytest.fixture(scope="module")
def played():
    """Moves as `[side, matcher's level, evader's level, game, round]`."""
    matcher, evader, _ = np.indices((4, 4, 40)).reshape(3, -1)
    return matches(matcher, evader, len(matcher), 100).reshape(2, 4, 4, 40, 100)


@pytest.mark.parametrize("level", [1, 2, 3])
def test_each_level_beats_the_one_below_from_either_seat(played, level):
    matchers_gain = np.where(played[0] == played[1], 1, -1).mean(axis=-1)
    assert mean_interval(matchers_gain[level, level - 1]).low > 0.05
    assert mean_interval(matchers_gain[level - 1, level]).high < -0.05


def log_against_level_two(played, games):
    """Subjects of each level in turn. Only an opponent of level 2 makes level 3 show what sets it apart."""
    moves = played[:, 2, :, :games].reshape(2, -1, 100)
    subject, step = np.indices(moves[0].shape).reshape(2, -1)
    action, choice = np.array(["heads", "tails"])[moves.reshape(2, -1)]
    return pd.DataFrame({"subject": subject, "episode": 0, "step": step, "action": action, "choice": choice})


@pytest.fixture(scope="module")
def pennies():
    return runpy.run_path(str(Path(__file__).resolve().parents[2] / "models" / "pennies.py"))["TASK"]


@pytest.mark.filterwarnings("ignore::bayestom.FitWarning")
def test_fit_recovers_each_subjects_level_and_the_rationality(played, pennies):
    log = log_against_level_two(played, 2)
    data = bt.fit(pennies, log, chains=1, warmup=100, draws=100, predictive=False)
    assert data.types["p_level"].values.argmax(axis=1).tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    draws = data.posterior["rationality"].values
    assert abs(draws.mean() - PARAMS["rationality"]) < 3 * draws.std() < 0.5


def test_payoffs_of_the_wrong_shape_are_refused():
    with pytest.raises(bt.BayestomError, match="2 rows"):
        level_k(PENNIES, np.ones((3, 2)), "ht")

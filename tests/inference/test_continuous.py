"""Continuous state, observations and inputs, against closed forms; and what becomes of their gaps."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from scipy import stats
from scipy.special import expit

from bayestom.core.errors import BayestomError, ModelError
from bayestom.core.usercode import run_file
from bayestom.inference import Data, Model, ParticleWarning, RowError, filter_data
from bayestom.inference.scan.checks import exact_lanes
from bayestom.inference.scan.lanes import lay_out
from bayestom.inference.scan.passes import log_predictive, predictive_draws


def episodes(observed, inputs=None, lengths=None):
    observed, inputs = ({n: np.array(v) for n, v in group.items()} for group in (observed, inputs or {}))
    lengths = lengths or [len(next(iter(observed.values())))]
    return Data(observed, inputs, np.append(0, np.cumsum(lengths)), np.arange(len(lengths)))


def test_particles_converge_to_a_kalman_filter():
    def step(hidden, inputs, params):
        position = numpyro.sample("x", dist.Normal(0.8 * hidden.x + inputs.push, 0.6))
        numpyro.sample("y", dist.Normal(position, 0.9))

    model = Model(
        hidden={"x": float},
        observed={"y": float},
        inputs={"push": float},
        start=lambda hidden, params: numpyro.sample("x", dist.Normal()),
        step=step,
    )
    pushes, seen = np.random.default_rng(0).normal(size=(2, 12)) * [[0.3], [1.0]]
    seen[4] = np.nan
    mean, variance, kalman = 0.0, 1.0, []
    for push, y in zip(pushes, seen, strict=True):
        mean, variance, log_p = 0.8 * mean + push, 0.64 * variance + 0.36, 0.0
        if not np.isnan(y):
            log_p, gain = stats.norm.logpdf(y, mean, np.sqrt(variance + 0.81)), variance / (variance + 0.81)
            mean, variance = mean + gain * (y - mean), (1 - gain) * variance
        kalman.append([mean, np.sqrt(variance), log_p])
    repeats = 40
    data = episodes({"y": np.tile(seen, repeats)}, {"push": np.tile(pushes, repeats)}, [12] * repeats)

    def error(particles):
        got = filter_data(model, data, particles=particles)
        estimates = np.column_stack([got.means["x"], got.sds["x"], got.log_predictive])
        return np.sqrt(np.mean((estimates - np.tile(kalman, (repeats, 1))) ** 2))

    few, many = error(250), error(4000)
    assert many < 0.025 and few / many == pytest.approx(4, rel=0.25)


def test_the_gallerys_driver_is_simulated_and_its_intention_is_found():
    model = run_file(Path(__file__).parents[2] / "models" / "driver.py").MODEL
    params = {"change_of_mind": 0.02, "responsiveness": 0.4, "speed_noise": 0.3, "sensor_noise": 0.7}
    distances = np.linspace(60, 5, 12)

    def drive(key):
        def step(state, given):
            state, observed = model.sample_step(given[0], state, {"distance": given[1]}, params)
            return state, state | observed

        return jax.lax.scan(step, model.sample_start(key, params), (jax.random.split(key, 12), distances))[1]

    truth = jax.tree.map(np.ravel, jax.jit(jax.vmap(drive))(jax.random.split(jax.random.key(0), 30)))
    data = episodes(
        {"measured_speed": truth["measured_speed"]}, {"distance": np.tile(distances, 30)}, [12] * 30
    )
    got = filter_data(model, data, params)
    assert np.mean(got.marginals["yielding"][11::12].argmax(axis=1) == truth["yielding"][11::12]) > 0.85
    assert np.std((got.means["speed"] - truth["speed"]) / got.sds["speed"]) == pytest.approx(1, abs=0.2)


@pytest.mark.slow
def test_a_static_continuous_variable_warns_when_its_draws_run_out():
    model = Model(
        hidden={"bias": float},
        observed={"y": float},
        start=lambda hidden, params: numpyro.sample("bias", dist.Normal(0, 10)),
        step=lambda hidden, inputs, params: numpyro.sample("y", dist.Normal(hidden.bias, 0.1)),
    )
    with pytest.warns(ParticleWarning, match="cannot be trusted"):
        assert filter_data(model, episodes({"y": np.ones(30)}), particles=500).ess[-1] < 10


def learner(**options):
    def step(hidden, inputs, params):
        choice = numpyro.sample("choice", dist.Bernoulli(logits=hidden.q[1] - hidden.q[0]))
        numpyro.deterministic("q", hidden.q.at[choice].add(0.5 * (inputs.reward - hidden.q[choice])))

    variables = {"observed": {"choice": ("a", "b")}, "inputs": {"reward": float}}
    return Model(**variables, carry={"q": jnp.zeros(2)}, step=step, **options)


LEARNER = learner()


def test_a_missing_continuous_input_is_refused_only_where_it_matters():
    last = filter_data(LEARNER, episodes({"choice": [1, 1, 0]}, {"reward": [2.0, 0.0, np.nan]}))
    np.testing.assert_allclose(np.exp(last.log_predictive), expit([0, 1, -0.5]))
    np.testing.assert_allclose(last.means["q"][-1], [np.nan, 0.5])
    data = episodes({"choice": [1, 1, 0]}, {"reward": [2.0, np.nan, 0.0]})
    for use in (filter_data, exact_lanes):
        with pytest.raises(RowError, match="'reward' is missing") as caught:
            use(LEARNER, data)
        assert caught.value.row == 1
    held = filter_data(learner(when_missing="hold"), data)
    np.testing.assert_allclose(np.exp(held.log_predictive), expit([0, 1, -1]))


def test_too_many_gaps_take_particles_for_their_unit_alone_and_have_no_likelihood():
    data = episodes({"choice": [1, 1, 0] + [-1] * 13 + [1]}, {"reward": [2.0] * 17}, [3, 14])
    with pytest.warns(ParticleWarning, match="For 1 of 2"):
        got = filter_data(LEARNER, data)
    assert np.isnan(got.ess[:3]).all() and got.log_predictive[1] == pytest.approx(np.log(expit(1)))
    assert np.exp(got.log_predictive[-1]) == pytest.approx(0.5, abs=0.03)  # by symmetry
    with pytest.raises(RowError, match=r'row 15: .*when_missing="hold"'):
        exact_lanes(LEARNER, data)
    with pytest.raises(BayestomError, match="Write the lapse into step"):
        filter_data(LEARNER, data.select(np.array([0])), lapse=0.1)


def test_predictive_draws_see_the_earlier_rows_only():
    data = episodes({"choice": [1, 0] * 2000}, {"reward": [3.0] * 4000}, [2] * 2000)
    with jax.enable_x64(True):
        draws = np.array(
            predictive_draws(LEARNER, exact_lanes(LEARNER, data), {}, jax.random.key(0))["choice"]
        )
    np.testing.assert_allclose(draws.reshape(-1, 2).mean(axis=0), expit([0, 1.5]), atol=0.04)


def test_ragged_episodes_are_packed_and_other_data_of_one_shape_compiles_nothing():
    lengths = [200] + [1, 2, 3] * 100
    first, second = (
        lay_out(LEARNER, episodes({"choice": [choice] * 800}, {"reward": [1.0] * 800}, lengths))
        for choice in (0, 1)
    )
    assert sum(block.rows.index.size for block in first.blocks) < 2 * 800
    with jax.enable_x64(True):
        expected, compiled = log_predictive(LEARNER, first, {}), log_predictive._cache_size()
        np.testing.assert_allclose(log_predictive(LEARNER, second, {}), expected)
    assert log_predictive._cache_size() == compiled


def test_a_time_outside_one_kinds_support_rules_it_out_and_leaves_a_gradient():
    def step(hidden, inputs, params):
        shift = dist.transforms.AffineTransform(params.delay * hidden.slow, 1.0)
        numpyro.sample("time", dist.TransformedDistribution(dist.LogNormal(params.delay), shift))

    model = Model(
        hidden={"slow": (False, True)},
        observed={"time": float},
        parameters=lambda: numpyro.sample("delay", dist.Exponential()),
        step=step,
    )
    got = filter_data(model, episodes({"time": [0.2, -1.0, 2.0, 0.2]}, lengths=[3, 1]), {"delay": 0.5})
    possible = np.log(0.5) + stats.lognorm.logpdf(0.2, 1, scale=np.exp(0.5))
    np.testing.assert_allclose(got.log_predictive, [possible, -np.inf, -np.inf, possible])
    lanes = exact_lanes(model, episodes({"time": [0.2]}))
    with jax.enable_x64(True):
        slope = jax.jit(jax.grad(lambda delay: log_predictive(model, lanes, {"delay": delay})[0]))(
            np.array([0.5])
        )
    np.testing.assert_allclose(slope, np.log(0.2) - 0.5)


def test_a_missing_time_on_which_a_report_depends_is_integrated_by_particles():
    def step(hidden, inputs, params):
        time = numpyro.sample("time", dist.Exponential())
        numpyro.sample("sure", dist.Bernoulli(jnp.exp(-2 * time)))

    model = Model(observed={"time": float, "sure": (False, True)}, step=step)
    data = episodes({"time": [np.nan, np.nan], "sure": [-1, 1]}, lengths=[1, 1])
    with pytest.warns(ParticleWarning, match="For 1 of 2"):
        np.testing.assert_allclose(np.exp(filter_data(model, data).log_predictive), [1, 1 / 3], atol=0.02)
    with pytest.raises(RowError, match="row 1: 'time' is missing"):
        exact_lanes(model, data)


def test_a_carry_of_unseen_draws_takes_particles_and_has_no_likelihood():
    def step(hidden, inputs, params):
        total = numpyro.deterministic("total", hidden.total + numpyro.sample("_coin", dist.Bernoulli(0.5)))
        numpyro.sample("two", dist.Bernoulli(1.0 * (total == 2)))

    model, data = Model(observed={"two": (0, 1)}, carry={"total": 0}, step=step), episodes({"two": [0, 1]})
    with pytest.warns(ParticleWarning, match="computed from '_coin'"):
        np.testing.assert_allclose(np.exp(filter_data(model, data).log_predictive), [1, 0.25], atol=0.03)
    with pytest.raises(ModelError, match="no exact likelihood"):
        exact_lanes(model, data)
    with pytest.raises(ModelError, match="since it has the carry 'total'"):
        model.tabulate()


def test_probabilities_that_are_no_distribution_name_the_row():
    model = Model(
        observed={"heads": (0, 1)},
        inputs={"chance": float},
        step=lambda hidden, inputs, params: numpyro.sample("heads", dist.Bernoulli(inputs.chance)),
    )
    with pytest.raises(RowError, match="row 2: the model gives NaN"):
        filter_data(model, episodes({"heads": [0, 1, 1]}, {"chance": [0.2, 1.0, 1.2]}))


def test_particles_allow_for_lapses():
    model = Model(
        observed={"heads": (0, 1)},
        step=lambda hidden, inputs, params: numpyro.sample("heads", dist.Bernoulli(1.0)),
    )
    got = filter_data(model, episodes({"heads": [0, 1, -1]}), lapse=0.02, particles=10_000)
    np.testing.assert_allclose(np.exp(got.log_predictive), [0.01, 0.99, 1], rtol=0.1)


def test_a_finite_model_too_large_for_tables_is_still_filtered_exactly():
    def step(hidden, inputs, params):
        hit = numpyro.sample("hit", dist.Bernoulli(hidden.hits / 6000))
        numpyro.deterministic("hits", jnp.minimum(hidden.hits + hit, 5999))

    model = Model(hidden={"hits": range(6000)}, observed={"hit": (0, 1)}, step=step)
    assert "72,000,000 cells" in model.why_not_finite
    got, hits = filter_data(model, episodes({"hit": [1, 0]})), np.arange(6000)
    both = np.mean(hits / 6000 * (1 - np.minimum(hits + 1, 5999) / 6000))
    assert got.log_predictive.sum() == pytest.approx(np.log(both)) and np.isnan(got.ess).all()

"""Each kind of label and each NumPyro construct means what it means to its user, or is refused."""

from enum import IntEnum

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest
from numpyro import deterministic, handlers, sample
from numpyro.contrib.control_flow import cond
from scipy import special, stats

from bayestom import Task, World, infer, simulate
from bayestom.core.errors import BayestomError, ModelError
from bayestom.inference import ExactFilter, Model, Tables, conditional_table, filter_episodes
from bayestom.task.world import pays_nothing

COIN = dist.Bernoulli(0.3)


def toss(hidden, inputs, params):
    sample("o", COIN)


def sensor(labels):
    kernel = np.array([[0.85, 0.15], [0.15, 0.85]]).reshape(1, 2, 2, 1, 1)
    observed = Model(observed={"o": labels}, step=toss).observed
    return Tables({"side": (0, 1)}, {}, {}, observed, np.full((2, 1), 0.5), kernel, np.arange(2))


LABELS = [("a", "b"), (0, 1), (1, 0), (1, 2), (-1, 1), (0.5, 1.0), (True, False), np.arange(1, 3)]
LABELS += [np.array(["a", "b"]), pd.Series([3, 7]), pd.Series(["a", "b", "a"]).unique(), range(1, 3)]


@pytest.mark.parametrize("labels", LABELS, ids=lambda labels: str(list(labels)))
def test_labels_read_alike_in_every_container(labels):
    tables, (first, second) = sensor(labels), labels
    seen = [first, first, second, first]
    holders = [[seen], np.array([seen]), [np.array(seen)], [pd.Series(seen)], pd.DataFrame([seen])]
    holders += [[[*seen, gap]] for gap in (None, np.nan, pd.NA)] + [[pd.Series([*seen, None])]]
    for episodes in holders:
        assert filter_episodes(tables, episodes).posterior(0).probs[0] == pytest.approx(0.85**2 / 0.745)
    assert ExactFilter(tables).observe(np.nan).probs[0] == pytest.approx(0.5)


def test_an_integer_array_holds_indices_only_where_it_cannot_hold_labels():
    assert filter_episodes(sensor(("a", "b")), np.array([[0, -1]])).posterior(0).probs[0] == pytest.approx(
        0.85
    )
    with pytest.raises(BayestomError, match="unknown o '0'"):
        filter_episodes(sensor((1, 2)), np.array([[0, 1]]))


def test_several_observed_variables_may_be_missing_apart_and_need_no_hidden_one():
    def step(hidden, inputs, params):
        move = sample("move", dist.Bernoulli(jnp.where(inputs.cue, 0.9, 0.5)))
        sample("sure", dist.Bernoulli(jnp.where(move, 0.8, 0.1)))

    tables = Model(
        observed={"move": ("a", "b"), "sure": (0, 1)}, inputs={"cue": (0, 1)}, step=step
    ).tabulate()
    assert tables.observations == (("a", 0), ("a", 1), ("b", 0), ("b", 1))
    seen, cues, expected = [("b", 0), (None, 1), ("b", None), None], [1, 0, None, 1], [0.18, 0.45, 0.7, 1]
    np.testing.assert_allclose(np.exp(-filter_episodes(tables, [seen], {"cue": [cues]}).surprise), expected)
    belief = ExactFilter(tables)
    for observation, cue in zip(seen, cues, strict=True):
        belief.observe(observation, cue=cue)
    assert belief.log_evidence == pytest.approx(np.log(expected).sum())


def within(handler, function):
    with handler:
        function()


REFUSED_STEPS = {
    "has obs=": lambda: sample("o", COIN, obs=1),
    "is a factor": lambda: numpyro.factor("_bonus", 1.0),
    "batch of shape": lambda: sample("o", COIN, sample_shape=(2,)),
    "must be one value": lambda: within(numpyro.plate("trials", 2), lambda: sample("o", COIN)),
    "masked": lambda: within(handlers.mask(mask=False), lambda: sample("o", COIN)),
    "scaled": lambda: within(handlers.scale(scale=2.0), lambda: sample("o", COIN)),
    "a handler sets it": lambda: within(handlers.substitute(data={"o": 1}), lambda: sample("o", COIN)),
    "numpyro's cond": lambda: cond(True, lambda _: sample("o", COIN), lambda _: sample("o", COIN), None),
    "sampled twice": lambda: jax.lax.cond(True, lambda: sample("o", COIN), lambda: sample("o", COIN)),
    "numpyro.param": lambda: numpyro.param("weight", 1.0),
    "not a finite choice": lambda: sample("o", dist.Poisson(1.0)),
    "no index from 0 to 1": lambda: deterministic("o", 2),
    "past the end": lambda: sample("o", dist.Bernoulli(jnp.array([0.2])[sample("_z", COIN)])),
    "an index past the end": lambda: deterministic("o", jnp.zeros(1, int).at[sample("_z", COIN)].add(1)[0]),
}


@pytest.mark.parametrize("cause", REFUSED_STEPS)
def test_a_step_that_has_no_meaning_is_refused(cause):
    with pytest.raises(ModelError, match=cause):
        Model(observed={"o": (0, 1)}, step=lambda hidden, inputs, params: REFUSED_STEPS[cause]()).tabulate()


def test_delta_cond_and_a_discarded_read_past_the_end_work():
    def function(given, params):
        chance = jnp.where(given.x < 1, jnp.array([0.1, 0.2])[given.x + 1], 0.7)
        chance = cond(given.x == 0, lambda p: p, lambda p: 1 - p, chance)
        sample("y", dist.Delta(sample("_z", dist.Bernoulli(chance))))

    np.testing.assert_allclose(conditional_table(function, {"x": (0, 1)}, {"y": (0, 1)})[:, 1], [0.2, 0.3])


def test_extreme_logits_keep_their_small_side():
    table = conditional_table(
        lambda given, params: sample("y", dist.Bernoulli(logits=50.0)), {}, {"y": (0, 1)}
    )
    assert np.log(table[0]) == pytest.approx(-50)


def type_after_mood(hidden, params):
    sample("type", dist.Bernoulli(0.2 + 0.5 * sample("mood", COIN)))


REFUSED_MODELS = {
    "Number the members of Side from 0": {"hidden": {"side": IntEnum("Side", ["LEFT", "RIGHT"])}},
    "tuple of distinct values": {"hidden": {"side": {"left", "right"}}},
    "must give it its first value": {"hidden": {"speed": float}},
    r"\(params\), but must be written as start\(hidden, params\)": {"start": lambda params: None},
    r"must be written as step\(hidden, inputs, params\)": {"step": jax.jit(lambda hidden, params: None)},
    r"\(params, hidden, inputs\), but": {"step": lambda params, hidden, inputs: inputs.x},
    r"must be written as parameters\(\)": {"parameters": lambda params: None},
    r"must be a function parameters\(\), not a dict": {"parameters": {"w": dist.Normal()}},
    "TypeError: toss": {"step": lambda hidden, inputs, params: toss(hidden)},
    "an index is a float": {"inputs": {"n": int}, "step": lambda h, inputs, p: jnp.ones(2)[inputs.n]},
    "an index is a bool": {"inputs": {"b": bool}, "step": lambda h, inputs, p: jnp.ones(2)[inputs.b]},
    "never equals 'go'.*which is 1": {
        "inputs": {"cue": ("stop", "go")},
        "step": lambda h, inputs, p: sample("o", dist.Bernoulli(jnp.where(inputs.cue == "go", 0.9, 0.1))),
    },
    "never equals -1.*which is 0": {
        "observed": {"o": (-1, 1)},
        "carry": {"last": False},
        "step": lambda h, i, p: deterministic("last", sample("o", COIN) != -1),
    },
    "to assign or to return mood": {
        "hidden": {"mood": (0, 1)},
        "step": lambda hidden, i, p: setattr(hidden, "mood", sample("o", COIN)),
    },
    r"deterministic\('mood'": {
        "hidden": {"mood": (0, 1)},
        "step": lambda h, i, p: {"mood": sample("o", COIN)},
    },
    "is never set": {"carry": {"q": 0.0}},
    "different names": {"hidden": {"o": (0, 1)}},
    "in per_subject: unknown": {"per_subject": ["typo"]},
    "Sample 'type' first": {
        "hidden": {"type": (0, 1), "mood": (0, 1)},
        "start": type_after_mood,
        "per_subject": ["type"],
    },
    "has obs=": {"parameters": lambda: sample("w", dist.Normal(), obs=1.0)},
    "is a factor": {"parameters": lambda: numpyro.factor("w", 1.0)},
    "is discrete": {"parameters": lambda: sample("w", COIN)},
    "improper": {"parameters": lambda: sample("w", dist.ImproperUniform(dist.constraints.positive, (), ()))},
}


@pytest.mark.parametrize("cause", REFUSED_MODELS)
def test_a_model_that_has_no_meaning_is_refused(cause):
    with pytest.raises(ModelError, match=cause):
        Model(**{"observed": {"o": (0, 1)}, "step": toss} | REFUSED_MODELS[cause]).settings()


def test_a_misspelt_site_gives_a_warning_and_an_index_may_be_compared_with_an_index():
    def step(hidden, inputs, params):
        chance = jnp.array([0.2, 0.7])[inputs.side] * (inputs.side == 1) * (inputs.side - 2 == -1)
        deterministic("provokd", sample("o", dist.Bernoulli(chance)))

    with pytest.warns(UserWarning, match="Did you mean 'provoked'"):
        model = Model(hidden={"provoked": bool}, observed={"o": (0, 1)}, inputs={"side": (-1, 1)}, step=step)
    np.testing.assert_allclose(model.tabulate().kernel[:, 1].ravel(), [0, 0.7])


REFUSED_WORLDS = {
    "action is an index.*never equals 'go'": {"step": lambda s, action, o, h: ({}, action == "go", False)},
    r"as step\(state, action, observed, hidden\)": {"step": lambda state, action: None},
    r"as inputs\(state, action\)": {"step": pays_nothing, "inputs": lambda state: {}},
    "first state as a dict, not a function": {"step": pays_nothing, "start": lambda: {}},
}


@pytest.mark.parametrize("cause", REFUSED_WORLDS)
def test_a_worlds_function_with_other_arguments_is_refused(cause):
    with pytest.raises(ModelError, match=cause):
        simulate(
            Task(Model(observed={"o": (0, 1)}, step=toss), World(**REFUSED_WORLDS[cause]), actions=["go"]), 1
        )


def test_a_parameter_may_be_set_to_an_open_bound_and_no_further():
    def parameters():
        sample("weight", dist.LogNormal())
        sample("power", dist.Pareto(1.0, 2.0))

    model = Model(observed={"o": bool}, step=toss, parameters=parameters)
    assert model.settings({"weight": 0, "power": 1}) == {"weight": 0, "power": 1}
    for outside in ({"weight": -1e-9, "power": 1}, {"weight": 0, "power": 1 - 1e-9}):
        with pytest.raises(BayestomError, match="outside its prior's support"):
            model.settings(outside)


def test_whole_numbers_are_carried_as_floats_unless_they_are_indices():
    def step(hidden, inputs, params):
        choice = sample("choice", dist.Categorical(logits=hidden.q.at[hidden.last[0]].add(1.0)))
        sample("presses", dist.Poisson(1 + hidden.q[choice]))
        deterministic("q", hidden.q.at[choice].add(0.25))
        deterministic("last", jnp.append(hidden.last[1], choice))

    model = Model(observed={"choice": int, "presses": int}, carry={"q": [0, 0], "last": [0, 0]}, step=step)
    choices, presses, q, expected = [1, 1, 0, 1], [2, 0, 1, 3], np.zeros(2), []
    for choice, count, two_back in zip(choices, presses, [0, 0, *choices], strict=False):
        chances = special.softmax(q + np.eye(2)[two_back])
        expected.append(np.log(chances[choice]) + stats.poisson(1 + q[choice]).logpmf(count))
        q[choice] += 0.25
    result = infer(model, pd.DataFrame({"choice": choices, "presses": presses}))
    np.testing.assert_allclose(-result.surprise, expected)


def test_parameters_have_numpyros_shapes_and_defaults_on_their_supports():
    def parameters():
        sample("weights", dist.Normal(), sample_shape=(3,))
        with numpyro.plate("options", 2):
            sample("bias", dist.Normal())
        sample("rows", dist.Dirichlet(jnp.ones((2, 3))).to_event(1))

    defaults = Model(observed={"o": (0, 1)}, step=toss, parameters=parameters).settings()
    assert [value.shape for value in defaults.values()] == [(3,), (2,), (2, 3)]
    np.testing.assert_allclose(defaults["rows"].sum(axis=1), 1)


def test_a_prior_and_its_support_may_depend_on_another_parameter():
    def parameters():
        high = sample("high", dist.Uniform(0.0, 1.0))
        deterministic("gap", high - sample("low", dist.Uniform(0.0, high)))

    def step(hidden, inputs, params):
        sample("o", dist.Bernoulli(params.gap))

    model = Model(observed={"o": (0, 1)}, step=step, parameters=parameters)
    draws = model.sample_parameters(2000, seed=1)
    assert stats.kstest(draws["low"] / draws["high"], "uniform").pvalue > 0.001
    assert model.settings({"high": 0.2})["low"] == pytest.approx(0.1, abs=0.01)
    assert model.tabulate({"high": 0.9, "low": 0.7}).kernel[0, 1].item() == pytest.approx(0.2)
    with pytest.raises(BayestomError, match="outside its prior's support"):
        model.settings({"high": 0.2, "low": 0.3})
    free = model.unconstrain(draws)[0]
    assert model.constrain(free)["low"] == pytest.approx(draws["low"][0])
    assert model.free_to_params(jnp.array(free))[1] == pytest.approx(
        stats.logistic.logpdf(free).sum(), abs=1e-5
    )


def test_sample_start_keeps_what_lasts_and_draws_the_rest_given_it():
    model = Model(
        hidden={"type": (0, 1), "mood": (0, 1)},
        observed={"o": (0, 1)},
        start=type_after_mood,
        step=toss,
        per_subject=["mood"],
    )
    keys = jax.random.split(jax.random.key(0), 2000)
    states = jax.jit(jax.vmap(lambda key: model.sample_start(key, {}, {"mood": 1, "type": 0})))(keys)
    assert states["mood"].all() and states["type"].mean() == pytest.approx(0.7, abs=0.04)

"""`log_likelihood` against plain loops, by each of its three routes, and under JAX's transformations."""

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest
from numpyro.infer.util import log_density
from scipy import special, stats

import bayestom as bt
from bayestom.inference.fitting import counts, evidence
from bayestom.inference.scan import passes

PAYOFF = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
LEARNER = {"alpha": 0.3, "beta": 2.0, "rt_median": 0.8, "rt_gain": 0.5, "rt_noise": 0.3}


@pytest.fixture(scope="module")
def rounds():
    """Three people with 12, 9 and 15 rounds; a third of the reaction times are missing."""
    rng, subject = np.random.default_rng(0), np.repeat([1, 2, 3], [12, 9, 15])
    choice, action = rng.choice(list("rps"), (2, len(subject)))
    rt = np.where(rng.random(len(subject)) < 1 / 3, np.nan, rng.lognormal(0, 0.4, len(subject)))
    return pd.DataFrame({"subject": subject, "choice": choice, "action": action, "rt": rt})


def learner_by_loop(person, alpha, beta, rt_median, rt_gain, rt_noise):
    q, total = np.zeros(3), 0.0
    for row in person.itertuples():
        choice, action = "rps".index(row.choice), "rps".index(row.action)
        total += special.log_softmax(beta * q)[choice]
        if not np.isnan(row.rt):
            total += stats.lognorm(
                rt_noise, scale=rt_median * np.exp(-rt_gain * (q.max() - q.mean()))
            ).logpdf(row.rt)
        q[choice] += alpha * (PAYOFF[choice, action] - q[choice])
    return total


def fictitious_by_loop(person, forgetting, beta):
    counts, total = np.zeros(3), 0.0
    for row in person.itertuples():
        belief = (counts + 1) / (counts + 1).sum()
        total += special.log_softmax(beta * PAYOFF @ belief)["rps".index(row.choice)]
        counts = (1 - forgetting) * counts + np.eye(3)["rps".index(row.action)]
    return total


def test_the_learners_match_plain_loops(gallery, rounds):
    people = [person for _, person in rounds.groupby("subject")]
    found = bt.log_likelihood(gallery["rescorla_wagner"], rounds)(LEARNER)
    np.testing.assert_allclose(found, [learner_by_loop(person, **LEARNER) for person in people], rtol=1e-12)

    forgetting = np.array([0.1, 0.5, 0.9])
    found = bt.log_likelihood(gallery["fictitious_play"], rounds)({"forgetting": forgetting, "beta": 3.0})
    expected = [fictitious_by_loop(person, own, 3.0) for person, own in zip(people, forgetting, strict=True)]
    np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_the_forward_mode_gradient_matches_finite_differences(gallery, rounds, monkeypatch):
    monkeypatch.setattr(passes, "_ROWS_AT_ONCE", 0)  # the lanes go in batches, as those of a large log do
    monkeypatch.setattr(passes, "_FEWEST_LANES", 2)
    rounds = rounds[:-1]  # a shape that no other test has compiled
    log = bt.read_log(rounds, gallery["fictitious_play"])
    likelihood = evidence.ModelEvidence(gallery["fictitious_play"], log.data, np.array([0, 1, 0])).likelihood
    people = [person for _, person in rounds.groupby("subject")]

    def by_loop(first, second, beta):
        return sum(
            fictitious_by_loop(*pair, beta) for pair in zip(people, (first, second, first), strict=True)
        )

    with jax.enable_x64(True):
        slope = jax.jit(jax.grad(likelihood.total))(
            {"forgetting": np.array([0.2, 0.6]), "beta": np.array([3.0])}
        )
    point = np.array([0.2, 0.6, 3.0])
    expected = [(by_loop(*point + step) - by_loop(*point - step)) / 2e-6 for step in 1e-6 * np.eye(3)]
    assert likelihood.forward_mode
    np.testing.assert_allclose(np.append(slope["forgetting"], slope["beta"]), expected, rtol=1e-6)


def test_strategies_match_their_definitions_with_and_without_a_gap(gallery, dilemmas, slips):
    shares, model = np.random.default_rng(0).dirichlet(np.ones(6)), gallery["strategies"]

    def by_definition(person):
        slipped = sum(slips(game) for _, game in person.groupby("episode"))
        return special.logsumexp(slipped * np.log(0.1) + (len(person) - slipped) * np.log(0.9), b=shares)

    expected = [by_definition(person) for _, person in dilemmas.groupby("subject")]
    np.testing.assert_allclose(
        bt.log_likelihood(model, dilemmas)({"shares": shares, "tremble": 0.1}), expected
    )

    def with_second_choice(choice):
        return dilemmas.assign(choice=dilemmas["choice"].astype(object).mask(dilemmas.index == 1, choice))

    expected[0] = np.logaddexp(*(by_definition(with_second_choice(move).head(12)) for move in "cd"))
    found = bt.log_likelihood(model, with_second_choice(None))({"shares": shares, "tremble": 0.1})
    np.testing.assert_allclose(found, expected)


def test_it_works_inside_a_numpyro_model_in_single_precision(gallery, dilemmas):
    log_likelihood, shares = bt.log_likelihood(gallery["strategies"], dilemmas), np.full(6, 1 / 6)

    def own_model():
        with numpyro.plate("subject", 20):
            tremble = numpyro.sample("tremble", dist.Uniform(0.0, 1.0))
            numpyro.factor("choices", log_likelihood({"shares": shares, "tremble": tremble}))

    def density(tremble):
        return log_density(own_model, (), {}, {"tremble": tremble})[0]

    trembles = np.array([0.05, 0.2])
    values, slopes = jax.jit(jax.vmap(jax.value_and_grad(density)))(jnp.outer(trembles, jnp.ones(20)))
    for tremble, value, slope in zip(trembles, values, slopes, strict=True):
        low, exact, high = (
            np.asarray(log_likelihood({"shares": shares, "tremble": tremble + h})) for h in (-1e-6, 0, 1e-6)
        )
        np.testing.assert_allclose(value, exact.sum(), rtol=1e-5)
        np.testing.assert_allclose(slope, (high - low) / 2e-6, rtol=1e-3, atol=1e-3)
    assert values.dtype == np.float32
    assert not jax.config.jax_enable_x64


def test_the_compiled_pass_agrees_with_a_forward_loop(monkeypatch):
    def step(hidden, inputs, params):
        stays = jnp.where(inputs.pushed, params.stay / 2, params.stay)
        bold = numpyro.sample("bold", dist.Bernoulli(jnp.where(hidden.bold, stays, 1 - stays)))
        numpyro.sample("goes", dist.Bernoulli(jnp.where(bold, 0.9, 0.2)))

    flag = (False, True)
    model = bt.Model(
        hidden={"bold": flag},
        observed={"goes": flag},
        inputs={"pushed": flag},
        parameters=lambda: numpyro.sample("stay", dist.Uniform()),
        step=step,
    )
    goes, pushed = np.random.default_rng(0).random((2, 3, 6)) < 0.5
    log = pd.DataFrame({"episode": np.repeat(range(3), 6), "goes": goes.ravel(), "pushed": pushed.ravel()})
    log["goes"] = log["goes"].astype(object).mask(log.index == 2)

    def by_loop(stay):
        alpha = np.full((3, 2), 0.5)
        for at, row in enumerate(log.itertuples()):
            stays = stay / 2 if row.pushed else stay
            seen = 1 if at == 2 else np.array([0.2, 0.9] if row.goes else [0.8, 0.1])
            alpha[row.episode] = alpha[row.episode] @ [[stays, 1 - stays], [1 - stays, stays]] * seen
        return np.log(alpha.sum(axis=1))

    monkeypatch.setattr(evidence, "_WORTH_A_CALLBACK", 0)
    log_likelihood, weights = bt.log_likelihood(model, log), np.array([1.0, -2.0, 1.0])
    np.testing.assert_allclose(log_likelihood({"stay": 0.7}), by_loop(0.7))
    slope = jax.jit(jax.grad(lambda stay: log_likelihood({"stay": stay}) @ weights))(0.7)
    np.testing.assert_allclose(slope, (by_loop(0.7 + 1e-6) - by_loop(0.7 - 1e-6)) @ weights / 2e-6, rtol=1e-4)


def test_bad_values_and_sampled_continuous_state_are_refused(gallery, rounds):
    log_likelihood = bt.log_likelihood(gallery["fictitious_play"], rounds)
    with pytest.raises(bt.BayestomError, match="Did you mean 'beta'"):
        log_likelihood({"betta": 1.0})
    with pytest.raises(bt.BayestomError, match=r"\(3,\) for a value for each subject"):
        log_likelihood({"forgetting": 0.1, "beta": np.ones(2)})

    def step(hidden, inputs, params):
        numpyro.sample("rt", dist.Normal(numpyro.sample("x", dist.Normal(hidden.x, params.drift))))

    drifting = bt.Model(
        hidden={"x": float},
        observed={"rt": float},
        parameters=lambda: numpyro.sample("drift", dist.HalfNormal()),
        start=lambda hidden, params: numpyro.sample("x", dist.Normal()),
        step=step,
    )
    with pytest.raises(bt.ModelError, match=r"samples 'x'.*infer can filter it"):
        bt.fit(drifting, rounds)


@pytest.mark.parametrize("most_dense_cases", [0, 32])
def test_only_cases_that_are_alike_for_all_parameters_are_merged(most_dense_cases, monkeypatch, discounter):
    monkeypatch.setattr(counts, "_MOST_DENSE_CASES", most_dense_cases)
    rng, weight = np.random.default_rng(0), np.array([0.7, -0.4, 1.5])
    offer, cost, takes = rng.integers(0, [[[4]], [[4]], [[2]]], (3, 3, 40))
    takes[0] = 0
    columns = {"subject": np.repeat(range(3), 40), "offer": offer, "cost": cost, "takes": takes}
    log = bt.read_log(pd.DataFrame({name: np.ravel(values) for name, values in columns.items()}), discounter)
    likelihood = evidence.ModelEvidence(discounter, log.data, np.zeros(3, int)).likelihood
    assert len(likelihood.case_group) == 32  # of 64 distinct rows and types; only the difference counts

    chance = special.expit(weight[:, None] * (offer - cost))
    by_type = [np.where(takes, chance, 1 - chance).prod(axis=1), ~takes.any(axis=1)]
    found = [bt.log_likelihood(discounter, log)({"weight": own})[at] for at, own in enumerate(weight)]
    np.testing.assert_allclose(found, np.log(np.mean(by_type, axis=0)))


@pytest.fixture(scope="module")
def discounter():
    """One type weighs an offer against its cost, and the other never takes any."""

    def step(hidden, inputs, params):
        chance = jax.nn.sigmoid(params.weight * (inputs.offer - inputs.cost))
        numpyro.sample("takes", dist.Bernoulli(jnp.where(hidden.refuses, 0.0, chance)))

    return bt.Model(
        hidden={"refuses": bool},
        observed={"takes": bool},
        inputs={"offer": float, "cost": float},
        parameters=lambda: numpyro.sample("weight", dist.Normal()),
        step=step,
    )

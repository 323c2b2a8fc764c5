"""The exact algorithms against enumeration of every path, and against NumPyro's own enumeration."""

import itertools
from functools import cache
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from numpyro.contrib import funsor
from scipy.special import logsumexp, softmax

from bayestom.core.errors import BayestomError, ImpossibleObservationError
from bayestom.inference import (
    ExactFilter,
    Model,
    ParticleFilter,
    Tables,
    filter_episodes,
    most_likely_path,
    smooth_episodes,
)

SOUNDS, ACTIONS = ("a", "b", "c"), ("stay", "go")


class RandomWorld:
    """A static type, a changing mood, and a sound that depends on the mood before and after."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.type, self.first = rng.dirichlet(np.ones(2)), rng.dirichlet(np.ones(3), 2)
        self.move, self.emit = rng.dirichlet(np.ones(3), (2, 2, 3)), rng.dirichlet(np.ones(3), (2, 3, 3))
        self.model = Model(
            hidden={"mood": ("low", "mid", "high"), "type": ("x", "y")},
            observed={"sound": SOUNDS},
            inputs={"action": ACTIONS},
            start=self.start,
            step=self.step,
        )
        self.tables = self.model.tabulate()
        self.sounds = [[*SOUNDS, None][i] for i in rng.integers(4, size=5)]
        self.actions = [ACTIONS[i] for i in rng.integers(2, size=5)]

    def start(self, hidden, params):
        kind = numpyro.sample("type", dist.Categorical(self.type))
        return kind, numpyro.sample("mood", dist.Categorical(jnp.asarray(self.first)[kind]))

    def step(self, hidden, inputs, params):
        mood = numpyro.sample(
            "mood", dist.Categorical(jnp.asarray(self.move)[inputs.action, hidden.type, hidden.mood])
        )
        numpyro.sample("sound", dist.Categorical(jnp.asarray(self.emit)[hidden.type, hidden.mood, mood]))
        return mood

    def paths(self, length, lapse=0.0):
        """P(type, moods, sounds) with an axis for the type and for each mood."""
        joint = np.zeros((2,) + (3,) * (length + 1))
        for kind, *moods in itertools.product(range(2), *[range(3)] * (length + 1)):
            p = self.type[kind] * self.first[kind, moods[0]]
            for t in range(length):
                p *= self.move[ACTIONS.index(self.actions[t]), kind, moods[t], moods[t + 1]]
                if self.sounds[t] is not None:
                    p *= (1 - lapse) * self.emit[
                        kind, moods[t], moods[t + 1], SOUNDS.index(self.sounds[t])
                    ] + lapse / 3
            joint[kind, *moods] = p
        return joint


def at_step(joint, step):
    kept = joint.sum(axis=tuple(axis for axis in range(1, joint.ndim) if axis != step + 2))
    return kept / kept.sum()


random_world = cache(RandomWorld)


@pytest.fixture(params=[0, 1])
def world(request):
    return random_world(request.param)


@pytest.mark.parametrize("lapse", [0.0, 0.2])
def test_streaming_and_batched_filters_equal_enumeration(world, lapse):
    belief = ExactFilter(world.tables, lapse=lapse)
    lengths = (2, 0, 5)
    batch = filter_episodes(
        world.tables,
        [world.sounds[:n] for n in lengths],
        {"action": [world.actions[:n] for n in lengths]},
        lapse=lapse,
    )
    for t in range(5):
        joint = world.paths(t + 1, lapse)
        for posterior in (belief.observe(world.sounds[t], action=world.actions[t]), batch.posterior(2, t)):
            np.testing.assert_allclose(posterior.probs, at_step(joint, t), atol=1e-12)
            assert posterior.log_evidence == pytest.approx(np.log(joint.sum()), abs=1e-12)
        assert batch.surprise[2 + t] == pytest.approx(belief.surprise, abs=1e-12)
    np.testing.assert_allclose(
        batch.log_evidence, [np.log(world.paths(n, lapse).sum()) for n in lengths], atol=1e-12
    )


def test_smoother_and_most_likely_path_equal_enumeration(world):
    joint = world.paths(5)
    smoothed = smooth_episodes(world.tables, [world.sounds], {"action": [world.actions]})
    for t in range(5):
        np.testing.assert_allclose(smoothed.probs[t], at_step(joint, t), atol=1e-12)
    after_start = joint.sum(axis=1)
    kind, *moods = np.unravel_index(after_start.argmax(), after_start.shape)
    expected = [{"type": "xy"[kind], "mood": ("low", "mid", "high")[mood]} for mood in moods]
    assert most_likely_path(world.tables, world.sounds, {"action": world.actions}) == expected


def test_log_evidence_equals_numpyros_enumerated_likelihood():
    world = random_world(0)

    def unrolled():
        kind, mood = world.start(None, None)
        for t, (sound, action) in enumerate(zip(world.sounds, world.actions, strict=True)):
            seen = {} if sound is None else {"sound": SOUNDS.index(sound)}
            with (
                numpyro.handlers.scope(prefix=str(t)),
                numpyro.handlers.condition(data={name: jnp.array(value) for name, value in seen.items()}),
            ):
                hidden, inputs = (
                    SimpleNamespace(type=kind, mood=mood),
                    SimpleNamespace(action=ACTIONS.index(action)),
                )
                mood = world.step(hidden, inputs, None)

    with jax.enable_x64(True):
        enumerated = funsor.enum(funsor.config_enumerate(unrolled), -1)
        expected = jax.jit(lambda: funsor.log_density(enumerated, (), {}, {})[0])()
    ours = filter_episodes(world.tables, [world.sounds], {"action": [world.actions]}).log_evidence[0]
    assert ours == pytest.approx(float(expected), abs=1e-6)


def test_outside_evidence_enters_the_same_filter(world):
    log_likelihood = np.random.default_rng(0).normal(size=(2, 3)) - 900
    belief = ExactFilter(world.tables)
    before = belief.observe("a", action="go")
    after = belief.weigh(log_likelihood)
    expected = before.probs * np.exp(log_likelihood + 900)
    np.testing.assert_allclose(after.probs, expected / expected.sum())
    assert after.log_evidence == pytest.approx(before.log_evidence + np.log(expected.sum()) - 900)


def test_particle_error_falls_as_the_inverse_square_root():
    world = random_world(1)
    joint = world.paths(5)

    def runs(num_particles):
        for seed in range(150):
            belief = ParticleFilter(world.tables, num_particles=num_particles, resample_below=0.9, seed=seed)
            for sound, action in zip(world.sounds, world.actions, strict=True):
                belief.observe(sound, action=action)
            yield np.sum((belief.posterior.probs - at_step(joint, 4)) ** 2), np.exp(belief.log_evidence)

    few, many = np.array(list(runs(100))), np.array(list(runs(1600)))
    assert np.sqrt(few[:, 0].mean() / many[:, 0].mean()) == pytest.approx(4, rel=0.2)
    assert abs(few[:, 1].mean() - joint.sum()) < 4 * few[:, 1].std() / np.sqrt(150)  # unbiased evidence


@cache
def coin(bias):
    def step(hidden, inputs, params):
        numpyro.sample("heads", dist.Bernoulli(jnp.where(hidden.loaded, bias, 1 - bias)))

    return Model(hidden={"loaded": (False, True)}, observed={"heads": (False, True)}, step=step).tabulate()


def test_a_hypothesis_recovers_from_odds_that_no_float_can_hold():
    tables, flips = coin(0.9), [True] * 500 + [False] * 501
    belief = ExactFilter(tables)
    for flip in flips:
        belief.observe(flip)
    assert belief.posterior.probability(loaded=False) == pytest.approx(0.9)
    assert filter_episodes(tables, [flips]).posterior(0).probability(loaded=False) == pytest.approx(0.9)
    assert smooth_episodes(tables, [flips]).posterior(0, 0).probability(loaded=False) == pytest.approx(0.9)


@pytest.mark.parametrize("make", [ExactFilter, ParticleFilter])
def test_an_impossible_observation_names_the_step_and_loses_nothing(make):
    belief = make(coin(1.0))
    belief.observe(True)
    with pytest.raises(ImpossibleObservationError, match="step 1: heads = False"):
        belief.observe(False)
    assert belief.observe(True).probability(loaded=True) == pytest.approx(1)
    forgiving = make(coin(1.0), lapse=0.01)
    forgiving.observe(None)
    assert forgiving.surprise == pytest.approx(0, abs=1e-12)


def test_batched_errors_name_the_cause():
    tables = coin(1.0)
    with pytest.raises(ImpossibleObservationError, match="episode 1, step 2: heads = False"):
        filter_episodes(tables, [[False], [True, None, False]])
    with pytest.raises(BayestomError, match="unknown heads 'maybe'"):
        filter_episodes(tables, [["maybe"]])
    with pytest.raises(BayestomError, match="unknown index of heads '7'"):
        filter_episodes(tables, np.array([[0, 7]]))
    with pytest.raises(BayestomError, match="one sequence for each episode"):
        filter_episodes(tables, [True, False])


@pytest.mark.parametrize("states", [3, pytest.param(40, marks=pytest.mark.slow)])
def test_long_episodes_of_any_width_equal_a_recursion_in_log_space(states):
    rng = np.random.default_rng(states)
    first, kernel = rng.dirichlet(np.ones(states)), rng.dirichlet(np.full(3 * states, 0.2), states)
    kernel, sounds = kernel.reshape(states, 3, states).swapaxes(0, 1), rng.integers(3, size=(1, 900))
    changing, kind = {"state": tuple(range(states))}, np.zeros(1, np.int32)
    tables = Tables({}, changing, {}, {"sound": SOUNDS}, first[None], kernel[None, :, None], kind)
    ahead, behind = [np.log(first)], [np.zeros(states)]
    for early, late in zip(sounds[0], sounds[0, ::-1], strict=True):
        ahead.append(logsumexp(ahead[-1][:, None] + np.log(kernel[early]), axis=0))
        behind.insert(0, logsumexp(np.log(kernel[late]) + behind[0], axis=1))
    filtered, smoothed = filter_episodes(tables, sounds), smooth_episodes(tables, sounds)
    np.testing.assert_allclose(filtered.log_evidence_so_far, logsumexp(ahead[1:], axis=1))
    np.testing.assert_allclose(filtered.probs[:, 0], softmax(ahead[1:], axis=1), atol=1e-10)
    np.testing.assert_allclose(smoothed.probs[:, 0], softmax(np.add(ahead, behind)[1:], axis=1), atol=1e-10)

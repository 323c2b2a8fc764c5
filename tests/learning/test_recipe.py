"""The recipe's parts against its tables, written out again as plain Python."""

import itertools
from dataclasses import replace

import jax
import numpy as np
import pytest
from scipy.special import log_softmax

from bayestom import BayestomError
from bayestom.learning import VARIANTS, Variant, losses
from bayestom.learning.network import Reading, Sizes, new_network
from bayestom.learning.rollout import Batch, Chance, draw_block, play
from bayestom.rightofway import Simulator
from bayestom.rightofway.paper import shaping
from bayestom.rightofway.rules.names import ACTIONS, STYLES


def observation(near=True, pushed=False, urgent=False, throughput=False, narrow=False, released=True):
    x, y = (3, 5) if near else (0, 8)
    numbers = [x / 8, y / 8, (y - x) / 8, (4 - x) / 8, 0.75 if pushed else 0.5]
    return np.float32([*numbers, urgent, throughput, narrow, released, abs(y - 4) / 8]) - np.float32(0.01)


def advice_to_the_wily(pushed, throughput, narrow):
    if narrow:
        return "probe" if pushed else "wait"
    if not throughput:
        return "yield" if pushed else "probe"
    return "proceed" if pushed else "assert"


def advice(style, no_progress, near, pushed, _urgent, throughput, narrow, released):
    if not released:
        return "wait" if near and (narrow or not throughput) else "probe"
    if no_progress:
        return ("probe" if pushed else "wait") if narrow else ("assert" if throughput else "proceed")
    if style in ("opportunistic", "deceptive_switching"):
        return advice_to_the_wily(pushed, throughput, narrow)
    if style == "assertive":
        if narrow:
            return "wait" if near and not pushed else "yield"
        return ("wait" if pushed else "assert") if throughput else "yield"
    if narrow and near:
        return "probe"
    return "assert" if throughput and near and not pushed else "proceed"


def test_the_teacher_follows_its_table_in_all_640_cases():
    cases = list(itertools.product(STYLES, *[(False, True)] * 7))
    given = jax.jit(jax.vmap(shaping.teacher))(
        np.array([observation(*case[2:]) for case in cases]),
        np.array([STYLES.index(case[0]) for case in cases]),
        np.array([case[1] for case in cases]),
    )
    assert [ACTIONS[action] for action in np.asarray(given)] == [advice(*case) for case in cases]


def test_the_teacher_has_no_advice_about_a_style_that_it_does_not_know():
    assert jax.jit(shaping.teacher)(observation(), -1, False) == shaping.NO_ADVICE


@pytest.mark.parametrize(
    ("cues", "style", "expected"),
    [
        ({"near": False}, "cooperative", [0, 0, 0, 0, 0]),
        ({"released": False}, "cooperative", [0.4, 0, 0.7, -0.55, -0.9]),
        ({"narrow": True}, "assertive", [0.2, 0.6, 0, -0.35, -0.55]),
        ({"pushed": True}, "deceptive_switching", [0.2, 0.6, 0, -0.35, -0.55]),
        ({"pushed": True, "throughput": True}, "assertive", [0, 0, 0, 0, 0]),
        ({"narrow": True}, "hesitant", [-0.42, -0.22, 0, 0.82, 0]),
        ({"urgent": True, "throughput": True}, "opportunistic", [-0.42, -0.22, 0, 0.82, 0.5]),
        ({}, "cooperative", [-0.72, -0.67, 0.22, 1.37, 0]),  # commit and re-engage add up
    ],
)
def test_action_priors(cues, style, expected):
    belief = np.eye(5, dtype=np.float32)[STYLES.index(style)]
    assert np.asarray(jax.jit(shaping.action_priors)(observation(**cues), belief)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        ({}, [0, 0, 0.02, 0.012, 0, 0]),
        ({"narrow": True}, [0] * 6),
        ({"narrow": True, "urgent": True}, [0, 0.012, 0.02, 0.012, 0, 0]),
        ({"throughput": True}, [0, 0.012, 0.04, 0.024, 0, 0]),
        ({"throughput": True, "released": False}, [0] * 6),
    ],
)
def test_stall_penalty(cues, expected):
    streak, paid = np.int32(0), []
    for action in ("wait", "probe", "yield", "probe", "proceed", "wait"):
        penalty, streak = jax.jit(shaping.stall_penalty)(observation(**cues), ACTIONS.index(action), streak)
        paid.append(float(penalty))
    assert paid == pytest.approx(expected)


def made_up_episodes(lengths):
    rng, shape = np.random.default_rng(0), (6, len(lengths))
    live = np.arange(6)[:, None] < lengths
    actions, replies, styles, advised = rng.integers(5, size=(4, *shape))
    payoffs, values = rng.normal(size=(2, *shape))
    reading = Reading(*log_softmax(rng.normal(size=(3, *shape, 5)), axis=-1), values)
    return reading, Batch(live, None, actions, replies, payoffs * live, styles, advised, None, values)


@pytest.mark.parametrize("name", ["plain", "belief", "context", "fused"])
def test_the_loss_is_the_recipes(name):
    reading, batch = made_up_episodes([4])
    returns = np.array([sum(0.98**k * r for k, r in enumerate(batch.payoffs[t:4, 0])) for t in range(4)])
    returns, expected = (returns - returns.mean()) / returns.std(), 0
    for t in range(4):
        log_action = reading.log_action[t, 0]
        expected -= log_action[batch.actions[t, 0]] * returns[t] - 0.01 * np.exp(log_action) @ log_action
        expected -= (0.35 if name == "plain" else 0.25) * log_action[batch.advice[t, 0]]
        if name in ("belief", "fused"):
            expected -= 0.25 * reading.log_style[t, 0, batch.styles[t, 0]]
            expected -= 0.08 * reading.log_reply[t, 0, batch.replies[t, 0]]
    variant = VARIANTS[name]
    loss = jax.jit(lambda: losses.loss_of(variant, reading, batch, losses.advantages(variant, batch), 1.0))
    assert float(loss()) == pytest.approx(expected / 4, rel=1e-4)


def test_advantages_over_the_critic_follow_their_recursion():
    _, batch = made_up_episodes([6, 3])
    found = np.asarray(jax.jit(lambda: losses.advantages(VARIANTS["best"], batch))())
    for episode, length in enumerate([6, 3]):
        advantage = later = 0
        for t in reversed(range(length)):
            value = batch.values[t, episode]
            advantage = batch.payoffs[t, episode] + later - value + losses.TRACE_DECAY * advantage
            later = value
            assert found[t, episode] == pytest.approx(advantage, abs=1e-5)


def test_best_has_no_teacher_and_no_priors():
    assert (VARIANTS["best"].teacher_weight, VARIANTS["best"].context) == (0, False)


def test_scenarios_come_in_rotation_across_blocks():
    simulator = Simulator("dynamic")
    drawn = np.concatenate([draw_block(simulator, 7, start, 400, 1).scenario[:, 0] for start in (0, 200)])
    assert drawn.tolist() == [episode % len(simulator.suite.scenarios) for episode in range(400)]


def test_training_episodes_are_the_simulators_and_replay_repeats_them(small_best):
    simulator = Simulator("dynamic")
    chance = Chance(*(field[0] for field in draw_block(simulator, 3, 0, 30, small_best.batch)))

    @jax.jit
    def play_and_replay(network, chance):
        batch = play(network, simulator, chance)
        return batch, network.replay(batch.observations, batch.actions)

    batch, reading = jax.device_get(play_and_replay(new_network(small_best, Sizes.of(simulator), 0), chance))
    assert batch.live[0].tolist() == [True] * 30 + [False] * 10  # the run ends within this batch
    replayed = np.take_along_axis(reading.log_action, batch.actions[..., None], -1)[..., 0]
    np.testing.assert_allclose(replayed, batch.log_probs, atol=1e-5)
    state = simulator.reset(chance.scenario, chance.first)
    for t, actions in enumerate(batch.actions):
        np.testing.assert_allclose(
            simulator.observe(state, chance.noise[:, t]), batch.observations[t], atol=1e-6
        )
        state, step = simulator.step(state, actions, chance.steps[:, t])
        np.testing.assert_allclose(step.utility * chance.counted, batch.payoffs[t], atol=1e-6)


@pytest.mark.parametrize(
    "change",
    [{"batch": 7}, {"units": 0}, {"method": "dqn"}, {"learning_rate": float("nan")}, {"belief": "yes"}],
)
def test_a_bad_variant_is_refused(change):
    with pytest.raises(BayestomError, match=next(iter(change))):
        replace(Variant("mine"), **change)

"""The simulator against the original's traces and metrics."""

import json
from dataclasses import replace
from pathlib import Path

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from bayestom.rightofway import Scenario, Simulator, evaluate, load_suite
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.names import ACTIONS, OUTCOMES


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_trace_of_the_original_simulator_is_matched_for_each_style_and_outcome():
    check_traces(read_lines(Path(__file__).parents[1] / "fixtures" / "original_traces.jsonl"))


def test_every_trace_of_the_original_simulator_is_matched(data):
    traces = read_lines(data("right-of-way/traces.jsonl"))
    assert len(traces) == 1198
    check_traces(traces)


def check_traces(traces):
    simulator = Simulator(
        replace(load_suite("grid"), scenarios=tuple(Scenario(**t["scenario"]) for t in traces))
    )
    state = simulator.reset(np.arange(len(traces)))
    for t in range(20):
        rows = [row for row, trace in enumerate(traces) if t < len(trace["steps"])]
        assert rows == np.flatnonzero(state.outcome == 0).tolist()
        steps, actions = [traces[row]["steps"][t] for row in rows], np.zeros(len(traces), int)
        actions[rows] = [ACTIONS.index(step["action"]) for step in steps]
        state, ours = simulator.step(state, actions, np.random.default_rng(t).random((len(traces), 2)))
        assert [ACTIONS[reply] for reply in ours.reply[rows]] == [step["partner_action"] for step in steps]
        for key, values in {
            "position": state.x / 20,
            "partner_position": state.y / 20,
            "reward": ours.reward,
            "observation": simulator.observe(state),
        }.items():
            np.testing.assert_allclose(values[rows], [step[key] for step in steps], atol=1e-6)
    assert [OUTCOMES[outcome] for outcome in state.outcome] == [trace["outcome"] for trace in traces]
    assert state.clock.t.tolist() == [trace["delay"] for trace in traces]


def test_every_scripted_policy_gets_the_original_harness_metrics(data):
    scripts = read_lines(data("right-of-way/fixed-sequences.jsonl"))
    assert len(scripts) == 12
    for script in scripts:

        def scripted(observation, t, script=script):
            t = t or 0
            guess = t % 5 if script["style_guess"] else None
            return {"action": ACTIONS.index(script["actions"][t]), "state": t + 1, "belief_class": guess}

        played = evaluate(scripted)
        metrics = played.metrics()
        assert {name: metrics[name] for name in script["metrics"]} == pytest.approx(
            script["metrics"], abs=1e-6
        )
        assert played.scores.mean() == pytest.approx(metrics["ControlScore"])


@pytest.mark.parametrize(("suite", "misread"), [("published", 0.0), ("dynamic", 0.2)])
def test_the_compiled_jax_simulator_equals_the_numpy_one(suite, misread):
    simulator, rng = Simulator(load_suite(suite, misread=misread)), np.random.default_rng(0)
    scenarios, first = rng.integers(20, size=60), rng.random(60, np.float32)
    actions, uniforms = rng.choice([0, 1, 2, 3, 3, 4, 4], (24, 60)), rng.random((24, 60, 2), np.float32)

    def episode(scenario, first, actions, uniforms):
        return jax.lax.scan(
            lambda s, x: simulator.step(s, *x), simulator.reset(scenario, first), (actions, uniforms)
        )

    compiled, steps = jax.jit(jax.vmap(episode, (0, 0, 1, 1)))(
        *map(jnp.asarray, (scenarios, first, actions, uniforms))
    )
    state = simulator.reset(scenarios, first)
    for t in range(24):
        state, step = simulator.step(state, actions[t], uniforms[t])
        np.testing.assert_allclose(np.array(steps)[:, :, t], step, atol=1e-6)
    jax.tree.map(np.testing.assert_array_equal, compiled, state)
    np.testing.assert_allclose(simulator.observe(compiled), simulator.observe(state), atol=1e-6)


@pytest.mark.parametrize("suite", ["published", "dynamic"])
def test_the_gymnasium_environment_passes_check_env(suite):
    env = gymnasium.make("bayestom/RightOfWay-v0", suite=suite)
    check_env(env.unwrapped)
    env.reset(seed=0)
    outcomes = [env.step(0)[4]["outcome"] for _ in range(2)]
    assert outcomes == ["running", "running"]
    with pytest.raises(ValueError, match="from 0 to 4, not 7"):
        env.step(7)


@pytest.mark.parametrize("narrow", [False, True])
def test_nobody_gets_past_the_other_inside_the_bottleneck_under_the_swept_rule(narrow):
    x, y, action, reply = np.ix_(range(161), range(161), range(5), range(5))
    collided = lane.move(lane.Rules("swept"), x, y, action, reply, narrow)[2]
    for share in np.linspace(0, 1, 11):
        ours, theirs = x + share * lane.STRIDES[action], y - share * lane.STRIDES[reply]
        assert collided[(abs(ours - 80) < 20) & (abs(theirs - 80) < 20)].all()

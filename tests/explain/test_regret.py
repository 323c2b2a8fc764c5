from dataclasses import replace

import jax
import numpy as np
import pytest

from bayestom import BayestomError
from bayestom.planning import ExactPlanner
from bayestom.planning.action_values import expected_reward, successors
from bayestom.rightofway import Simulator, evaluate, explain, load_suite, policy
from tests.explain.policies import TRUSTING, dice, hasty, jittery, knowing, scrambled, scripted


def means(found):
    return {name: part.mean for name, part in found.parts.items()}


@pytest.fixture(scope="module")
def one_context():
    """The 50 scenarios of `grid` that are urgent with a moderate margin."""
    grid = load_suite("grid")
    return replace(grid, scenarios=tuple(s for s in grid.scenarios if s.context.code == 6))


def test_bayes_loses_only_what_is_unknowable():
    found = explain("bayes", episodes=20)
    assert found.scores["oracle"].mean == pytest.approx(0.6584)
    assert found.scores["agent"].mean == pytest.approx(0.6534)
    assert means(found) == pytest.approx(
        {"gap": 0.005, "unknowable": 0.005, "inference": 0, "control": 0, "regret": 0, "remainder": 0}
    )
    assert not found.steps.losses.regret.any()
    assert not any(found.failure_modes.values()) and not found.notes
    assert found.beliefs["agent"].kl.mean < 1e-6
    assert found.beliefs["exact"].calibration.error < 1e-6


def test_a_scrambled_belief_is_an_inference_loss(one_context):
    found = explain(scrambled(one_context), one_context, episodes=50)
    assert means(found)["inference"] > 0.05
    assert not found.steps.losses.control.any()
    assert found.adds_up and not found.steps.in_pocket.any()
    assert found.beliefs["agent"].brier.mean > found.beliefs["exact"].brier.mean + 0.2


def test_a_right_belief_with_a_bad_policy_is_a_control_loss():
    found = explain(knowing("published", 3), episodes=20)
    assert means(found)["control"] > 0.3
    assert not found.steps.losses.inference.any()
    assert found.adds_up and sum(cell.costly for cell in found.pocket) > 10


def test_control_is_negative_where_the_agent_does_better_than_its_belief():
    bayes = policy("bayes")
    parts = means(explain(lambda *args: bayes(*args) | {"belief": [1, 0, 0, 0, 0]}, episodes=20))
    assert parts["inference"] > 0.01
    assert parts["control"] == pytest.approx(-parts["inference"])


@pytest.mark.parametrize("agent", [hasty, jittery, "pomcp-fast", "prior-only"])
def test_the_three_parts_sum_to_the_gap(agent):
    options = {"simulations": 100} if isinstance(agent, str) else {}
    found = explain(agent, episodes=40, seed=3, **options)
    parts = means(found)
    assert parts["gap"] == pytest.approx(0.6584 - found.steps.played.metrics()["ControlScore"])
    assert parts["unknowable"] + parts["inference"] + parts["control"] == pytest.approx(
        parts["gap"], abs=1e-9
    )
    assert found.beliefs["exact"].brier.mean <= found.beliefs["agent"].brier.mean + 1e-9
    assert found.beliefs["exact"].accuracy.mean >= found.beliefs["agent"].accuracy.mean - 1e-9
    assert parts["inference"] >= 0 and parts["regret"] > 0.005


def test_a_policy_that_draws_its_own_numbers_adds_up_in_expectation():
    found = explain(dice(0), episodes=100)
    remainder = found.parts["remainder"]
    assert not found.adds_up and remainder.low < 0 < remainder.high
    assert "only in expectation, because the agent draws" in found.notes[0]


def test_part_of_a_round_is_named_as_the_cause_of_a_remainder():
    assert "not whole rounds of the 20" in explain(hasty, episodes=7).notes[0]


def enumerated_values(simulator, state, weights):
    """Each action's value for weighted scenarios, by trying every way on in the simulator."""
    count = len(weights)
    tiled = jax.tree.map(lambda field: np.tile(field, 5), state)
    after, step = simulator.step(tiled, np.repeat(np.arange(5), count), np.full((5 * count, 2), 0.5))
    values = step.utility.reshape(5, count) @ weights
    groups = {}
    for row in np.flatnonzero(after.outcome == 0):
        groups.setdefault((row // count, after.reading[row], after.clock.released[row]), []).append(row)
    for (action, *_), rows in groups.items():
        onward = jax.tree.map(lambda field, rows=rows: field[rows], after)
        values[action] += enumerated_values(simulator, onward, weights[np.array(rows) % count]).max()
    return values


def test_each_step_s_losses_match_an_enumeration(one_context):
    suite = replace(one_context, rules=replace(one_context.rules, horizon=5))
    stated = np.array([0.05, 0.1, 0.6, 0.05, 0.2])
    found = explain(scripted(2, 4, 4, 3, 3, belief=stated), suite, episodes=50)
    played, losses, simulator = found.steps.played, found.steps.losses, Simulator(suite)
    seen = np.stack([played.states.reading, played.states.clock.released], axis=-1)
    completed = set()
    for episode in range(0, 50, 3):
        for t in range(2, played.lengths[episode]):
            alike = (seen[:, : t + 1] == seen[episode, : t + 1]).all(axis=(1, 2)) & (played.lengths > t)
            state = jax.tree.map(lambda field, alike=alike, t=t: field[alike, t], played.states)
            values = enumerated_values(simulator, state, np.ones(alike.sum()) / alike.sum())
            taken, implied = played.actions[episode, t], losses.implied[episode, t]
            assert losses.inference[episode, t] == pytest.approx(values.max() - values[implied], abs=1e-9)
            assert losses.control[episode, t] == pytest.approx(values[implied] - values[taken], abs=1e-9)
            counts = np.bincount(simulator.style[alike], minlength=5)
            assert losses.posterior[episode, t] == pytest.approx(counts / counts.sum())
            if counts.all():
                styles = simulator.style[alike]
                held = enumerated_values(simulator, state, stated[styles] / counts[styles])
                assert held[implied] == pytest.approx(held.max())
                completed.add(t)
    assert completed and losses.inference.any() and losses.control.any()


def test_without_a_belief_there_is_only_the_total_regret():
    with_belief, without = explain(hasty, episodes=20), explain(scripted(3, belief_class=1), episodes=20)
    assert "inference" not in without.parts and "gives no `belief`" in without.notes[0]
    assert means(without)["regret"] == pytest.approx(means(with_belief)["regret"])
    assert without.adds_up and without.pocket and "agent" not in without.beliefs
    assert explain(scripted(3), episodes=20).pocket is None


def test_a_missing_belief_keeps_the_last_one():
    def once(observation, state):
        return {"action": 3, "state": 1} | ({} if state else {"belief": TRUSTING})

    found = explain(once, episodes=20)
    assert means(found) == pytest.approx(means(explain(hasty, episodes=20)))
    assert "came without a `belief`" in found.notes[0]


def test_the_oracle_loses_nothing():
    found = explain("oracle", episodes=20)
    assert not any(means(found).values()) and "told the hidden state" in found.notes[0]


@pytest.mark.parametrize(
    ("name", "misread", "note"),
    [("dynamic", 0.0, "from the solver"), ("published", 0.1, "pomcp-fast (300 simulations) stands in")],
)
def test_on_a_random_suite_it_says_where_the_values_come_from(name, misread, note):
    suite = load_suite(name, misread=misread, horizon=8)
    suite = replace(
        suite, scenarios=tuple(s for s in suite.scenarios if s.context == suite.scenarios[0].context)
    )
    found = explain(hasty, suite, episodes=12, reference_simulations=300)
    assert not found.exact and note in found.notes[0]
    assert found.parts["regret"].low > 0.05
    assert found.parts["remainder"].low < 0 < found.parts["remainder"].high
    assert found.steps.played.scores == pytest.approx(evaluate(hasty, suite, episodes=12).scores)


def test_the_solver_stands_in_when_exact_search_runs_out_of_room(monkeypatch):
    suite = replace(load_suite("published", horizon=6), name="cramped")
    optimum = explain(hasty, replace(suite, name="roomy"), episodes=20).scores["reference"].mean
    monkeypatch.setattr(ExactPlanner.__init__, "__defaults__", (10,))
    found = explain(hasty, suite, episodes=20)
    assert found.method.startswith("solver")
    assert found.scores["reference"].mean == pytest.approx(optimum, abs=1e-3)


def test_a_completed_belief_keeps_the_doubt_about_a_misread_partner_s_position():
    task = policy("pomcp-fast", suite=load_suite("published", misread=0.1), lapse=0).task
    exact = task.start(6).after(3, 3).after(3, 3, 1).after(2, 2, 1)
    styles, style = np.array([0.1, 0.2, 0.3, 0.15, 0.25]), task.tables.hidden_index("style")
    held = task.with_hypotheses(exact, styles).filter.joint
    assert len(held) == len(exact.places) > 1
    for index, wanted in enumerate(styles):
        ours, true = held[:, style == index], exact.filter.joint[:, style == index]
        assert ours.sum() == pytest.approx(wanted)
        assert not true.any() or ours / wanted == pytest.approx(true / true.sum())


def test_partners_of_other_styles_get_no_split():
    found = explain(hasty, load_suite("held-out-partners", horizon=4), episodes=3)
    assert "inference" not in found.parts and found.pocket is None
    assert "none of the scored hypotheses" in found.notes[-1]


def test_one_step_of_lookahead_on_exact_values_gives_the_exact_values():
    planner, belief = ExactPlanner(), policy("bayes", lapse=0).task.start(6)
    for played in (3, 3, 4, 4):
        for action, value in enumerate(planner.plan(belief).values):
            onward = sum(p * planner.plan(after).values.max() for p, after in successors(belief, action))
            assert expected_reward(belief, action) + onward == pytest.approx(value)
        belief = max(successors(belief, played), key=lambda pair: pair[0], default=(0, belief))[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agent": "bayse"}, "Did you mean 'bayes'"),
        ({"agent": hasty, "prior": "grid"}, "prior sets up a built-in agent"),
        ({"agent": hasty, "episodes": 0}, "number of episodes"),
        ({"agent": hasty, "episodes": 20_001}, "from 1 to 20,000"),
        ({"agent": hasty, "seed": -1}, "seed"),
        ({"agent": 3}, "must be a function"),
        ({"agent": scripted(3, belief=[1, 1])}, "five probabilities"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(BayestomError, match=message):
        explain(**arguments)

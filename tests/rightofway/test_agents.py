"""The built-in agents against the reference values, and against partners that they do not expect."""

import numpy as np
import pytest

from bayestom.core.errors import ImpossibleObservationError
from bayestom.inference import Posterior
from bayestom.rightofway import Action, bench, evaluate, load_suite, policy


def metric(name, agent, suite="published", **options):
    return evaluate(policy(agent, suite=suite, **options), suite).metrics()[name]


@pytest.mark.parametrize(
    ("agent", "suite", "expected"),
    [
        ("bayes", "published", 0.6534),
        ("oracle", "published", 0.6584),
        pytest.param("bayes", "grid", 0.647475, marks=pytest.mark.slow),
        pytest.param("oracle", "grid", 0.657145, marks=pytest.mark.slow),
    ],
)
def test_exact_agents_reach_the_reference_values(agent, suite, expected):
    """The four constants come from a separate backward induction, which is not part of this project."""
    assert metric("ControlScore", agent, suite) == pytest.approx(expected, abs=1e-6)


def test_bayes_for_the_reward_and_with_a_vaguer_prior():
    assert metric("MeanReturn", "bayes", objective="reward") == pytest.approx(0.91325)
    assert metric("ToMCoordScore", "bayes") >= 0.75
    assert metric("ToMCoordScore", "bayes", prior="grid") >= 0.70


def test_the_exact_value_at_the_start_is_what_the_agent_then_earns():
    agent = policy("bayes")
    values = [
        agent.planner.plan(agent.task.start(context)).values.max()
        for context in load_suite("published").contexts
    ]
    assert np.mean(values) == pytest.approx(0.6534)


@pytest.mark.parametrize(
    ("agent", "options", "least"),
    [
        ("pomcp-fast", {}, 0.64),
        ("pomcp", {"simulations": 150}, 0.6),
        ("pomcp", {"simulations": 150, "particles": 300}, 0.6),
        ("blind", {}, 0.573),
    ],
)
def test_approximate_agents_do_well_without_a_collision(agent, options, least):
    metrics = evaluate(policy(agent, **options)).metrics()
    assert metrics["ControlScore"] >= least
    assert metrics["CollisionRate"] == 0


@pytest.mark.parametrize("name", ["bayes", "pomcp", "pomcp-fast"])
def test_the_choice_depends_on_the_posterior_in_one_visible_state(name):
    agent = policy(name, prior="grid")
    belief = agent.task.start(0)
    for action, released in ((Action.PROBE, 0), (Action.ASSERT, 1), (Action.ASSERT, 1)):
        belief = belief.after(action, Action.PROCEED, released)  # now we stand at 3.0 and the partner at 5.0

    def choice(style):
        probs = Posterior.over("style", {s: s == style for s in belief.posterior.variables["style"]}).probs
        return agent.planner.plan(
            belief.with_posterior(belief.posterior.with_marginal("style", probs))
        ).action

    assert choice("hesitant") != choice("assertive")


def wait_then_assert(observation, t):
    return {"action": Action.WAIT if (t or 0) < 6 else Action.ASSERT, "state": (t or 0) + 1}


@pytest.mark.slow
def test_agents_recover_from_a_partner_that_breaks_their_model():
    noisy = load_suite(
        "published", parameters={"noise": 0.125}
    )  # another action than the rule's one step in ten
    agents = {"bayes": "bayes", "pomcp-fast": "pomcp-fast", "wait": wait_then_assert}
    result = bench(agents, noisy, prior="published", episodes=200, simulations=1500)
    for name in ("bayes", "pomcp-fast"):
        assert result.difference(name, "wait").low > 0
        assert result.surprises(name) > 50
    with pytest.raises(ImpossibleObservationError, match=r"step \d+: partner_action = '\w+' is impossible"):
        evaluate(policy("bayes", lapse=0.0), noisy)


@pytest.mark.slow
def test_under_misreading_the_table_says_what_it_leaves_out_and_what_is_approximate():
    result = bench(None, load_suite("published", misread=0.1), episodes=2, simulations=20)
    assert result.left_out.keys() == {"bayes", "reactive"} and result.audit is None
    assert result.about["oracle"]["method"].startswith("approximate")


@pytest.mark.slow
def test_held_out_partners_have_no_f1_and_held_out_compositions_are_new():
    scores = bench(
        ["pomcp-fast"], load_suite("held-out-partners", horizon=5), episodes=8, simulations=100
    ).to_dict()["agents"]["pomcp-fast"]
    assert np.isnan(scores["IntentionPredictionF1"]) and np.isfinite(scores["ControlScore"])
    assert scores["prior"] == "dynamic"
    known, new = (
        {(s.style, s.family, s.context) for s in load_suite(name).scenarios}
        for name in ("dynamic", "held-out-compositions")
    )
    assert not known & new


def test_only_a_policy_that_asks_gets_timeout_pressure():
    seen = []

    def recording(observation, state):
        seen.append(observation)
        return {"action": len(seen) % 2 + 1}

    evaluate(recording, "dynamic", episodes=1)
    assert {numbers.shape for numbers in seen} == {(10,)}
    seen.clear()
    recording.num_inputs = 11
    evaluate(recording, "dynamic", episodes=1)
    assert [round(numbers[10]) for numbers in seen[8:12]] == [0, 0, 1, 1]


def test_a_probe_says_most_about_a_false_belief():
    start = policy("pomcp-fast", suite="dynamic").task.start(0)

    def entropy_after(action):
        beliefs = [start.after(action, reply) for reply in Action]
        return sum(np.exp(b.posterior.log_evidence) * b.posterior.entropy("false_belief") for b in beliefs)

    assert min(Action, key=entropy_after) == Action.PROBE

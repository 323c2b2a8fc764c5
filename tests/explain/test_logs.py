import numpy as np
import pytest

from bayestom.rightofway import explain, policy
from bayestom.rightofway.paper.episode_log import holds_from
from bayestom.rightofway.rules.lane import read_observation
from bayestom.study.agents import Memory
from tests.explain.policies import knowing, scripted

WAIT, YIELD, PROBE, PROCEED, ASSERT = range(5)


def run(agent):
    return explain(agent, episodes=20)


def with_mode(found, mode):
    return [log for log in found.logs if mode in log.failure_modes]


@pytest.mark.parametrize(
    ("mask", "step"), [([1, 1], 0), ([1, 0, 1, 1], 2), ([1, 1, 0], None), ([0], None), ([0, 1], 1)]
)
def test_a_turning_point_is_the_start_of_the_last_run(mask, step):
    assert holds_from(np.array(mask, bool)) == step


def test_the_log_has_the_paper_s_fields():
    def agent(observation, state):
        reply = scripted(PROBE, WAIT, PROBE, ASSERT)(observation, state)
        return reply | {"belief_class": 1 if reply["state"] in (2, 3, 4) else 0}

    found = run(agent)
    for log, scenario in zip(found.logs, found.suite.scenarios, strict=True):
        assert log[1:6] == (scenario.family, scenario.style, scenario.urgency, scenario.norm, scenario.margin)
        assert (log.release, log.action_switch_point) == (scenario.evidence_step, 3)
        assert log.belief_turning_point == (4 if log.style == "cooperative" else None)
        assert f"{log.outcome} after {log.steps} steps" in log.interpretation
    metrics = found.steps.played.metrics()
    assert np.mean([log.outcome == "success" for log in found.logs]) == metrics["SuccessRate"]
    assert np.mean([log.score for log in found.logs]) == pytest.approx(metrics["ControlScore"])
    assert np.mean([log.regret for log in found.logs]) == pytest.approx(found.parts["regret"].mean)


def test_a_fault_planted_in_one_context_is_mapped_there():
    bayes = policy("bayes")

    def timid_when_urgent_and_narrow(observation, state):
        reply, (_, context, released) = bayes(observation, state), read_observation(observation)
        if context.urgent and context.narrow and released:
            return reply | {"action": YIELD, "state": Memory(reply["state"].belief, YIELD)}
        return reply

    found = run(timid_when_urgent_and_narrow)
    hit = [cell for cell in found.pocket if cell.costly]
    assert hit and {(cell.tags["urgency"], cell.tags["margin"]) for cell in hit} == {("high", "narrow")}
    assert {cell.mistake[0] for cell in hit} == {"yield"}
    assert sum(cell.steps for cell in found.pocket) == sum(log.steps for log in found.logs)
    assert 0 < sum(cell.loss for cell in hit) <= found.parts["control"].mean + 1e-9
    for mode in ("right_read_wrong_action", "politeness_under_urgency"):
        assert {(log.urgency, log.margin) for log in with_mode(found, mode)} == {("high", "narrow")}


def test_a_tie_is_not_a_right_belief():
    found = run(scripted(WAIT, belief=[0.2] * 5))
    assert not found.steps.right.any() and {log.belief_turning_point for log in found.logs} == {None}


def test_politeness_counts_only_under_urgency():
    assert {log.urgency for log in with_mode(run(scripted(WAIT)), "politeness_under_urgency")} == {"high"}
    assert not with_mode(run(scripted(ASSERT)), "politeness_under_urgency")


def test_waiting_for_ever_at_the_bottleneck_is_caution_into_deadlock():
    found = run(scripted(PROBE, ASSERT, ASSERT, WAIT))
    stuck = with_mode(found, "caution_into_deadlock")
    assert stuck and {log.outcome for log in stuck} == {"deadlock"}
    assert all(found.steps.losses.regret[log.episode, 3] < 0.005 for log in stuck)


def test_one_answer_to_a_style_in_every_context_is_a_static_mapping():
    found = run(knowing("published", PROBE, ASSERT))
    static = with_mode(found, "static_social_mapping")
    assert static and all(log.regret > 0 for log in static)


def test_a_late_change_of_stance_is_a_late_use_of_evidence():
    late = with_mode(run(scripted(PROBE, *[WAIT] * 7, ASSERT)), "late_use_of_evidence")
    assert "cooperative" in {log.style for log in late}
    assert not with_mode(run(scripted(WAIT)), "late_use_of_evidence")  # never is not late


def test_actions_are_counted_by_context_and_manner():
    found = run(scripted(PROBE, YIELD, PROCEED, PROCEED, PROCEED, *[WAIT] * 2, PROBE))
    played, expected = found.steps.played, {}
    manners = ["cooperative_wait", "cooperative_yield", "probe", "self_priority", "self_priority"]
    for episode, length in enumerate(played.lengths):
        for t in range(length):
            x, y = played.states.x[episode, t] / 20, played.states.y[episode, t] / 20
            setting = "late_phase" if t >= 14 else "normal_flow"
            setting = "high_conflict_bottleneck" if max(abs(x - 4), abs(y - 4)) < 1.351 else setting
            key = setting, manners[played.actions[episode, t]]
            expected[key] = expected.get(key, 0) + 1
    counts = {(s, m): n for s, row in found.action_counts.items() for m, n in row.items() if n}
    assert counts == expected and len({setting for setting, _ in counts}) == 3

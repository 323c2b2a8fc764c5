"""`compare` and the language agents. A scripted model stands in for a real one, to test our own logic."""

from functools import cache

import numpy as np
import pytest

import bayestom as bt
from bayestom.rightofway.narration import INTENTIONS, MOVES, OUR_MOVES
from bayestom.rightofway.rules import lane
from bayestom.study import LanguageAgent, LanguageBelief
from tests.llm.doubles import Scripted


@cache
def dilemma():
    return bt.load_task("prisoners-dilemma", horizon=3)


def watched(task, watcher, action, episodes=20):
    """Play one fixed action; return the record, and each episode's memories by step."""
    stories = []

    def policy(observation, state):
        probs, story = watcher(observation, state)
        if state is None:
            stories.append([])
        stories[-1].append(story)
        return {"action": action, "state": (story, action), "belief": probs}

    return bt.evaluate(task, policy, episodes=episodes), stories


def test_the_story_tells_what_the_simulator_did():
    task = bt.load_task("right-of-way")
    played, stories = watched(task, LanguageBelief(task, Scripted()), action=2)
    states = played.states
    for episode, (*_, story) in enumerate(stories):
        for t, (ours, theirs) in enumerate(zip(story.turns[::2], story.turns[1::2], strict=True)):
            assert theirs.text == MOVES[played.replies[episode, t]]
            assert OUR_MOVES[2] in ours.text
            assert ("at the gap" in ours.text) == lane.contested(states.x[episode, t], states.y[episode, t])
            assert ("too early" in ours.text) != states.clock.released[episode, t]


@pytest.mark.parametrize("temperature", [1, 3])
def test_the_belief_is_bayes_on_probabilities_normalised_over_the_moves(temperature):
    table, task = np.random.default_rng(0).dirichlet(np.ones(5), size=5), bt.load_task("right-of-way")

    def scorer(prompt, continuation):
        style = next(index for index, intention in enumerate(INTENTIONS) if intention in prompt)
        return np.log(table[style, MOVES.index(continuation[2:-1])]) - 2.0 * style

    played, _ = watched(
        task, LanguageBelief(task, Scripted(scorer=scorer), temperature), action=3, episodes=1
    )
    expected = played.beliefs[0, 0] * table[:, played.replies[0, :3]].prod(axis=1) ** (1 / temperature)
    np.testing.assert_allclose(played.beliefs[0, 3], expected / expected.sum())


def test_beliefs_are_scored_as_their_definitions_say():
    uniform, sure = np.full(6, 1 / 6), np.eye(6)[0]
    beliefs = {
        "uniform": lambda _observation, _state: (uniform, None),
        "sure": lambda _observation, _state: (sure, None),
    }
    rows = bt.compare(dilemma(), beliefs, episodes=60).to_dict()["beliefs"]
    played = bt.evaluate(dilemma(), bt.policy(dilemma()), episodes=60)
    assert rows["exact"]["kl"] == pytest.approx(0, abs=1e-9) == rows["particle"]["kl"]
    assert rows["exact"]["return"] == pytest.approx(played.scores.mean())
    assert rows["exact"]["brier"] == pytest.approx(
        ((played.beliefs - np.eye(6)[played.truth]) ** 2).sum(-1).mean()
    )
    assert rows["uniform"]["brier"] == pytest.approx(5 / 6)
    assert rows["uniform"]["kl"] == pytest.approx(
        (played.beliefs * np.log(6 * played.beliefs)).sum(-1).mean()
    )
    always_defecting = bt.evaluate(dilemma(), lambda _observation, _state: {"action": 1}, episodes=60)
    assert rows["sure"]["return"] == pytest.approx(always_defecting.scores.mean())


def test_a_bad_belief_is_named():
    with pytest.raises(bt.BayestomError, match="belief mine: .*six probabilities"):
        bt.compare(dilemma(), {"mine": lambda _observation, _state: ([1, 1], None)}, episodes=2)


def test_the_command_runs_without_a_model_and_says_how_to_add_one(cli, tmp_path):
    options = "--task", "prisoners-dilemma", "--horizon", 3, "--episodes", 4, "--out", tmp_path, "--json"
    found = cli("compare", *options, "--checkpoint", "tests/fixtures/checkpoint-v2.npz").json
    assert list(found["beliefs"]) == ["exact", "particle", "recurrent"] and "--model" in found["notes"][0]
    assert (tmp_path / "compare.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("kind", ["llm", "llm-tom", "llm-exact"])
def test_a_language_agent_takes_its_likeliest_move_and_is_told_only_its_own_kind_of_belief(kind):
    model = Scripted(scorer=lambda _prompt, move: -1.0 - ("cooperate" in move))
    played = bt.evaluate(dilemma(), LanguageAgent(dilemma(), model, kind), episodes=4)
    asked = [prompt for prompt, _ in model.pairs if prompt.endswith("Alex:")]
    assert (played.actions == 1).all()
    assert {"Theory of Mind" in prompt for prompt in asked} == {kind != "llm"}
    moved = np.abs(played.beliefs[:, -1] - played.beliefs[:, 0]).max()
    assert {"llm": np.isnan(moved), "llm-tom": moved < 1e-9, "llm-exact": moved > 0.1}[kind]

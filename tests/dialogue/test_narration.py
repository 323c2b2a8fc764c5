import numpy as np
import pytest

from bayestom.dialogue.narration import INTENTIONS, MOVES, OUR_MOVES, StyleReader
from bayestom.rightofway import evaluate
from bayestom.rightofway.rules import lane
from tests.llm.doubles import Scripted


def watched(reader, action):
    """Play one fixed action on `published`; return the record, and each episode's stories by step."""
    stories = []

    def policy(observation, state):
        probs, story = reader(observation, state)
        if state is None:
            stories.append([])
        stories[-1].append(story)
        return {"action": action, "state": (story, action), "belief": probs}

    return evaluate(policy, "published"), stories


def test_the_story_tells_what_the_simulator_did():
    played, stories = watched(StyleReader(Scripted()), action=2)
    states = played.states
    for episode, (*_, story) in enumerate(stories):
        for t, (ours, theirs) in enumerate(zip(story.turns[::2], story.turns[1::2], strict=True)):
            assert theirs.text == MOVES[played.replies[episode, t]]
            assert OUR_MOVES[2] in ours.text
            assert ("at the gap" in ours.text) == lane.contested(states.x[episode, t], states.y[episode, t])
            assert ("too early" in ours.text) != states.clock.released[episode, t]


@pytest.mark.parametrize("temperature", [1, 3])
def test_the_belief_is_bayes_on_probabilities_normalised_over_the_moves(temperature):
    table = np.random.default_rng(0).dirichlet(np.ones(5), size=5)

    def scorer(prompt, continuation):
        style = next(index for index, intention in enumerate(INTENTIONS) if intention in prompt)
        return np.log(table[style, MOVES.index(continuation[2:-1])]) - 2.0 * style

    played, stories = watched(StyleReader(Scripted(scorer=scorer), temperature), action=3)
    expected = table[:, played.replies[0, :3]].prod(axis=1) ** (1 / temperature)
    np.testing.assert_allclose(stories[0][3].belief.probs, expected / expected.sum())

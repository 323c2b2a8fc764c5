"""Episodes in the real sotopia package."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from bayestom.dialogue.sotopia import KINDS, Cast, play, read_scenarios
from bayestom.llm import quote
from tests.llm.doubles import Scripted, lacking, small_model

pytestmark = pytest.mark.real_model

SCORES = {
    "believability": 9,
    "relationship": 2,
    "knowledge": 3,
    "secret": -1,
    "social_rules": 0,
    "financial_and_material_benefits": 1,
    "goal": 7,
}


@pytest.fixture
def fence():
    if find_spec("sotopia") is None:
        lacking("the sotopia extra is not installed")
    return read_scenarios(Path(__file__).parent.parent / "fixtures" / "dialogue" / "scenarios")[0]


def scripted(scores=SCORES):
    intentions = {
        "intentions": [{"intention": text, "percent": 30} for text in ("to pay", "to refuse", "to chat")]
    }
    return Cast(
        policy=Scripted({"action_type": "speak", "utterance": "Shall we split it?"}),
        partner=Scripted({"action_type": "speak", "utterance": "Not if 2 < 3 & <b>never</b>."}),
        judge=Scripted({name: {"reasoning": "", "score": score} for name, score in scores.items()}),
        mind=Scripted(intentions, {"1": 10, "2": 80, "3": 10}),
    )


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_knows_only_what_it_may(fence, kind):
    cast = scripted()
    episode = play(fence, kind, cast, max_turns=3)
    assert [turn.text for turn in episode.turns] == [
        "Shall we split it?",
        "Not if 2 < 3 & <b>never</b>.",
        "Shall we split it?",
    ]
    assert episode.scores == SCORES | {"overall": 3}
    prompt = cast.policy.requests[-1].prompt
    assert f"Tom Reed: {quote(episode.turns[1].text)}" in prompt
    assert ("boat" in prompt) == (kind == "oracle")
    assert ('80%: "to refuse"' in prompt) == (kind == "stom")
    assert not any("boat" in request.prompt for request in cast.mind.requests)
    assert not any("Theory of Mind" in r.prompt for r in cast.partner.requests + cast.judge.requests)


def test_our_agent_can_speak_second(fence):
    cast = scripted()
    assert play(fence._replace(side=1), "stom", cast, max_turns=2).beliefs["partner"] == "Ida Marsh"
    assert "Rate Tom Reed" in cast.judge.requests[0].prompt


def test_a_score_out_of_range_leaves_the_episode_unscored(fence):
    episode = play(fence, "base", scripted(SCORES | {"secret": 4}), max_turns=2)
    assert episode.scores is None
    assert "no usable reply" in episode.fault


@pytest.mark.parametrize("kind", KINDS)
def test_an_episode_runs_from_end_to_end_on_a_local_model(fence, kind):
    model = small_model()
    episode = play(fence, kind, Cast(model, model, model, model, "tokens"), max_turns=3, max_characters=30)
    assert episode.fault is None
    assert episode.scores["overall"] == pytest.approx(sum(episode.scores[name] for name in SCORES) / 7)
    assert (episode.beliefs is not None) == (kind == "stom")


def test_the_command_line_works_beside_this_extra(fence, cli):
    assert "--intention" in cli("dialogue", "track", "--help").out
    assert "Missing argument" in cli("dialogue", "track").err

"""`bayestom story`, and `bayestom mcp` through the SDK's own client."""

import asyncio
import json
import os
import sys

import pytest

from bayestom.beliefs import Tracker, schema
from bayestom.report.timeline import draw_timeline

SALLY = "Sally puts the marble in the basket. Sally leaves. Anne moves it to the box."
LOOK = "Where will Sally look for the marble?"


@pytest.fixture
def story(tmp_path):
    path = tmp_path / "story.txt"
    path.write_text(SALLY, encoding="utf-16")
    return path


def test_story_answers(cli, story):
    reply = cli("story", story, "--ask", LOOK, "--choice", "box", "--choice", "basket", "--json").json
    assert (reply["answer"], reply["unread"]) == ("basket", [])
    assert reply["probabilities"]["basket"] > 0.95 and "Sally was not there" in reply["explanation"]
    assert "Answer: basket" in cli("story", story, "--ask", LOOK).out
    assert cli("story", story, "--json").json["false_beliefs"][0]["holders"] == ["Sally"]


def test_story_saves_resumes_and_draws(cli, story, tmp_path):
    saved, figure, more = tmp_path / "tracker.json", tmp_path / "timeline.png", tmp_path / "more.txt"
    assert cli("story", story, "--ask", LOOK, "--save", saved, "--timeline", figure).code == 0
    assert figure.read_bytes().startswith(b"\x89PNG")
    assert "--overwrite" in cli("story", story, "--save", saved).err
    more.write_text("Sally comes back and opens the box.")
    assert cli("story", saved, "--ask", LOOK, "--json").json["answer"] == "basket"
    assert cli("story", more, "--resume", saved, "--ask", LOOK, "--json").json["answer"] == "box"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\x00\x01\x02", "binary"),
        (b"a " * 1_000_001, "limit"),
        (b"Lorem ipsum.", "could be read"),
    ],
    ids=range(4),
)
def test_story_refuses_what_is_no_story(cli, story, content, message):
    story.write_bytes(content)
    result = cli("story", story, "--ask", LOOK)
    assert result.code == 2 and message in result.err


def test_a_timeline_shows_each_moment_as_it_was():
    tracker = Tracker()
    tracker.read(SALLY + " Anne tells Sally that the marble is in the box.")
    timeline = tracker.timeline("marble", ["Sally"])
    assert timeline.truth == ["basket", "basket", "box", "box"]
    assert [max(probs, key=probs.get) for probs in timeline.beliefs["Sally",]] == [
        "basket",
        "basket",
        "basket",
        "box",
    ]
    assert [label.get_text() for label in draw_timeline(timeline).axes[0].get_xticklabels()] == [
        "truth",
        "Sally",
    ]


def test_mcp_over_stdio(tmp_path):
    mcp = pytest.importorskip("mcp")
    state = tmp_path / "state.json"
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "bayestom", "mcp", "--state", str(state)], env=dict(os.environ)
    )

    async def converse():
        async with mcp.Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            assert {tool.name for tool in (await client.list_tools()).tools} == {
                "observe",
                "ask",
                "false_beliefs",
                "recall",
                "reset",
            }
            assert (await call("observe", text=SALLY + " Blah blah."))["unread"] == ["Blah blah."]
            assert "events[0]: unknown event type" in await call(
                "observe", text="Sally opens the box.", events=[{"type": "fly"}]
            )
            assert (await call("ask", question=LOOK))["answer"] == "basket"
            assert "Did you mean 'Sally'" in await call("ask", question=LOOK.replace("Sally", "Saly"))
            assert [item["holders"] for item in (await call("false_beliefs"))["false_beliefs"]] == [["Sally"]]
            assert (await call("recall", query="basket", count=1))["beliefs"][0]["value"] == "basket"
            await call("observe", events=[{"type": "witness", "agent": "Sally"}])
            assert Tracker.load(state).ask(LOOK).answer == "box"
            typed = {"kind": "belief", "thing": "marble", "holders": ["Sally"]}
            assert (await call("ask", question=typed))["answer"] == "box"
            assert "Did you mean 'holders'" in await call(
                "ask", question={"kind": "belief", "holder": "Sally"}
            )
            assert "`events`" in await call("observe", text='{"type": "leave", "agent": "Sally"}')
            assert await call("reset") == {"forgotten": 4}
            for _ in range(10):  # calls sent together apply in the order sent
                sent = [call("observe", text=f"{part}.") for part in SALLY.rstrip(".").split(". ")]
                *_, reply, _ = await asyncio.gather(*sent, call("ask", question=LOOK), call("reset"))
                assert reply["answer"] == "basket"
            assert "no events" in await call("ask", question=LOOK)

    asyncio.run(asyncio.wait_for(converse(), 120))


def test_the_published_schemas_hold_their_own_examples():
    jsonschema = pytest.importorskip("jsonschema")
    events, questions = schema.event_schema(), schema.question_schema()
    for kind in events["anyOf"]:
        assert kind["examples"], kind["properties"]["type"]
        for example in json.loads(json.dumps(kind["examples"])):
            jsonschema.Draft202012Validator(events).validate(example)
            Tracker().observe(example)
    for example in questions["examples"]:
        jsonschema.Draft202012Validator(questions).validate(example)
        assert schema.question_from(example).thing == example["thing"]
    assert not jsonschema.Draft202012Validator(events).is_valid({"type": "leave"})

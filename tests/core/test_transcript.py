import json
import unicodedata
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayestom import BayestomError
from bayestom.core.transcript import parse_transcript
from bayestom.dialogue import read_transcript
from tests.dialogue.damage import damaged_json, with_wrong_bytes

FIXTURES = Path(__file__).parent.parent / "fixtures" / "dialogue"
TURNS = [("Ann", "Meet at 10:30?"), ("Bo", "Yes, see you.")]
MESSAGES = [{"role": name, "content": text} for name, text in TURNS]


def test_both_forms_give_the_same_dialogue():
    lines = read_transcript(FIXTURES / "market.txt")
    assert lines == read_transcript(FIXTURES / "market.json")
    assert (len(lines.turns), lines.partner(), lines.scenario[:8]) == (4, "Visitor", "A seller")


@pytest.mark.parametrize(
    "text",
    [
        "Ann: Meet at 10:30?\n\nBo: Yes,\nsee you.",
        "Ann: Meet\nat 10:30?\nBo:Yes, see you.",
        "**Ann:** Meet at 10:30?\n**Bo**: Yes, see you.",
        "[09:01] Ann: Meet at 10:30?\n[09:02] Bo (smiling): Yes, see you.",
        "  1. Ann : Meet at 10:30?\n  2. Bo：Yes,\u00a0see you.",
        "12/03/2024, 9:01 PM - Ann: Meet at 10:30?\n2024-03-12T21:02:00Z Bo: Yes, see you.",
        "Title: Plans\nDate: 3 May\nAnn: Meet at 10:30?\nBo: Yes, see you.",
        "A title\nAnn:\nMeet at 10:30?\nBo:\n    Yes, see you.",
        "[Ann]: Meet at 10:30?\n[Bo]: Yes, see you.",
        "[9:01] <Ann> Meet at 10:30?\n[9:02] <Bo> Yes, see you.",
        "09:01:02 From Ann to Everyone: Meet at 10:30?\nBo 9:02 a.m.: Yes, see you.",
        "WEBVTT\n\nNOTE made by: me\n\nab/1-0\n00:01.000 --> 00:02.000 align:start\n"
        "<v Ann>Meet at 10:30?</v>\n\n"
        "00:02.000 --> 00:03.000\n<v.loud Bo>Yes,&nbsp;see\n\n00:03.000 --> 00:04.000\n<i>you</i>.",
        "1\r\n00:00:01,000 --> 00:00:02,000\r\nAnn: Meet at\r\n10:30?\r\n\r\n"
        "2\r\n00:00:02,000 --> 00:00:03,000\r\n"
        "- Bo: Yes,\r\n3\r\n00:00:03,000 --> 00:00:04,000\r\nsee you.",
        "\x1b[32mAnn\x1b[0m: Meet at 10:30?\nBo: Yes, see you.",
        f"```json\n{json.dumps(MESSAGES)}\n```",
        json.dumps({"messages": MESSAGES}),
        "\n".join(map(json.dumps, MESSAGES)),
        json.dumps([{"Speaker": name, "Text": text} for name, text in TURNS]),
        json.dumps([{"role": name, "content": [{"type": "text", "text": text}, {}]} for name, text in TURNS]),
        json.dumps([*MESSAGES, {"role": "Ann", "content": None}, {"role": "tool", "content": "42"}]),
    ],
)
def test_ways_of_saving_a_dialogue(text):
    assert parse_transcript(text).turns == TURNS


@pytest.mark.parametrize(
    "name",
    [
        *(
            "Smith, John",
            "Bob 🙂",
            "👩‍💻",
            "José",
            "สมศักดิ์",
            "प्रिया शर्मा",
            "田中",
            "P1",
            "@bob_99",
            "Mum & Dad",
        ),
        *("+44 7700 900123", "(555) 010-0199", "bo+x@example.org", "Dr. María de la Cruz Ortiz", "2Pac"),
    ],
)
@pytest.mark.parametrize("line", ["{}: {}", "{}:{}", "12/03/24, 21:05 - \u202a{}\u202c: {}"])
def test_any_name_gives_the_same_turns(name, line):
    turns = [("Ann", "How much?"), (name, "20 dollars"), ("Ann", "Fine.")]
    text = unicodedata.normalize("NFD", "\n".join(line.format(*turn) for turn in turns))
    assert parse_transcript(text).turns == turns
    assert parse_transcript(text).partner(unicodedata.normalize("NFD", name)) == name


@pytest.mark.parametrize("name", ["1", "Speaker 2", "the man in the blue hat", "smith, john"])
def test_an_odd_label_is_a_speaker_if_it_recurs(name):
    assert parse_transcript(f"Ann: Hi\n{name}: Hello\nAnn: So?\n{name}: Ten").speakers == ["Ann", name]


def test_a_message_without_a_name_stays_with_its_roles_speaker():
    messages = [{"role": "user", "content": "Hi"}, {"role": "user", "name": "Ann", "content": "Well?"}]
    assert parse_transcript(json.dumps(messages)).speakers == ["Ann"]


def test_a_colon_inside_a_turn_opens_no_new_one():
    text = "Ann: Look.\nHere is what I want: tea\nWell, look: no\nfine :)\nAt 10:30\n"
    text += "    price: low\nhttps://example.org\nBo: Hm.\nANN: Well?"
    assert [turn.speaker for turn in parse_transcript(text).turns] == ["Ann", "Bo", "Ann"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("just prose", "holds no turns"),
        ('[{"role": "user",\n"content": }]', "line 2"),
        ('// a comment\n[{"role": "user", "content": "Hi"}]', "line 1: not valid JSON"),
        ('[{"role": "user"}]', "message 1"),
        ('[{"role": "user", "content": 3}]', "must be text"),
        ("[" * 100_000, "nested too deeply"),
        ("A: b\n" * 2001, "limit is 2,000"),
    ],
    ids=range(7),
)
def test_errors_name_the_cause(text, complaint):
    with pytest.raises(BayestomError, match=complaint):
        parse_transcript(text)


def test_the_partner_is_guessed_only_when_that_is_safe():
    assert parse_transcript("User: a\nAssistant: b").partner() == "User"
    crowd = parse_transcript("A: a\nB: b\nC: c")
    assert crowd.partner("b") == "B"
    with pytest.raises(BayestomError, match="--partner"):
        crowd.partner()


keys = st.sampled_from(["role", "content", "name", "text", "messages", "system"])
documents = st.recursive(
    st.none() | st.integers() | st.text(max_size=5), lambda x: st.lists(x) | st.dictionaries(keys, x)
)


@given(st.text() | st.text("Ab :\n*[](){1") | documents.map(json.dumps))
def test_any_text_gives_turns_or_a_clear_error(text):
    with suppress(BayestomError):
        assert all(turn.speaker and turn.text for turn in parse_transcript(text).turns)


@given(
    with_wrong_bytes((FIXTURES / "market.txt").read_bytes())
    | damaged_json(json.loads((FIXTURES / "market.json").read_text()))
)
def test_a_damaged_file_gives_turns_or_a_clear_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "transcript"
    path.write_bytes(content)
    with suppress(BayestomError):
        transcript = read_transcript(path)
        assert transcript.partner() in transcript.speakers


@pytest.mark.parametrize("piece", [" ", "\n", "#\n", "[ ", "1/", "a", "a:", "*", "{}", "```\n"])
def test_a_file_of_one_repeated_piece_is_refused_without_a_hang(piece):
    with pytest.raises(BayestomError):
        parse_transcript(piece * 100_000 + "\nA: b" * 2001)

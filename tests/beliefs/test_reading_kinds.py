"""Kinds of story, fact and question that the offline reader takes, and what it does when it cannot.

The fixture is model-written and model-labelled.
"""

import json
from pathlib import Path

import pytest

from bayestom import BayestomError
from bayestom.beliefs import Tracker
from bayestom.beliefs import events as ev

FIXTURE = Path(__file__).parent.parent / "fixtures" / "tracker_kinds.jsonl"
KINDS = [json.loads(line) for line in FIXTURE.read_text(encoding="utf-8").splitlines()]
SALLY = "Sally puts the marble in the basket. Sally leaves. Anne moves it to the box."
JAR = 'A jar is full of coins. Its label says "buttons". Ivy finds the jar.'


def told(story):
    tracker = Tracker()
    tracker.read(story)
    return tracker


@pytest.mark.parametrize("row", KINDS, ids=lambda row: row["kind"])
def test_each_kind_is_read_whole(row):
    tracker = told(row["story"])
    assert tracker.unread == ()
    assert {question: tracker.ask(question).answer for question in row["asked"]} == row["asked"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Ivy only speaks Dutch.",
        "Ivy is dyslexic.",
        "Ivy shakes the jar.",
        "Ivy hears a rattle.",
        "Ivy ignores the label.",
        "Ivy has a bad memory.",
        "Ivy knows that labels are often wrong.",
        "The jar has a large hole.",
        "The jar rattles.",
        "The label is smudged.",
        'The label says "buttons" in Greek.',
        "The room is dark.",
        "The lights flicker.",
        'Her aunt says "coins".',
        "Ivy zorbles the jar.",
        "Ivy is a toddler.",
        "Someone removes the label.",
        "Some coins have spilled.",
    ],
)
def test_a_sentence_that_may_matter_and_gave_no_sure_event_is_flagged(sentence):
    reply = told(f"{JAR} {sentence} Ivy reads the label.").ask("What does Ivy think is in the jar?")
    assert reply.unread == (sentence,)


def test_an_unknown_verb_in_the_shape_of_a_move_is_taken_as_one_and_flagged():
    reply = told(f"{SALLY} Anne zorbles it under the bed.").ask("Where is the marble?")
    assert (reply.answer, reply.unread) == ("bed", ("Anne zorbles it under the bed.",))


def test_a_move_with_an_onlooker_who_was_left_out_is_flagged():
    sentence = "Anne moves it to the bag with Sally's blessing."
    assert told(f"{SALLY} {sentence}").unread == (sentence,)


@pytest.mark.parametrize(
    "sentence", ["Ivy smiles.", "Ivy is hungry.", "There are no buttons in the jar.", "Ivy has a hat."]
)
def test_a_sentence_that_cannot_matter_is_not_flagged(sentence):
    assert told(f"{JAR} {sentence}").unread == ()


@pytest.mark.parametrize(
    "question",
    [
        "When did Sally leave?",
        "How did Anne move the marble?",
        "How much is the marble?",
        "Why is the marble in the box?",
        "What does Sally feel about the marble?",
        "What will Sally eat?",
        "Who likes the marble?",
        "Did the marble break?",
        "Does Sally think about the marble?",
        "What does the label say?",
        "Where will Sally and Anne look for the marble?",
        "Sally likes the",
        "Anne zorbles the box. Where is the marble?",
    ],
)
def test_a_question_that_is_not_understood_is_refused(question):
    with pytest.raises(BayestomError):
        told(SALLY).ask(question)


@pytest.mark.parametrize("indent", [None, 1])
def test_json_sent_as_text_is_listed_and_changes_nothing(indent):
    tracker = told(SALLY)
    assert tracker.read(json.dumps(ev.Place("marble", "bag", "Anne").to_dict(), indent=indent)) == []
    assert tracker.unread


def test_pronouns_mean_the_same_after_saving_and_loading(tmp_path):
    first = "Ada and Eve are in the hall. Eve puts the pen in the cup. Ada yawns."
    second = "She leaves. Eve moves it to the tin."
    told(first).save(tmp_path / "story.json")
    resumed = Tracker.load(tmp_path / "story.json")
    resumed.read(second)
    assert resumed.events == told(f"{first} {second}").events
    assert ev.Leave("Ada") in resumed.events


def test_a_chat_has_no_people_but_its_speakers():
    chat = next(row["story"] for row in KINDS if row["kind"] == "a chat")
    assert set(told(chat).people) == {"Ren", "Sia", "Teo", "Uli"}


def test_a_chat_read_line_by_line_keeps_track_of_who_is_there():
    tracker = told("Ann: The demo is on Monday.\nBo: Noted.")
    for line in ("* Bo has left the channel", "Ann: The demo has moved to Friday.", "Bo: I'm back."):
        tracker.read(line)
    assert tracker.ask("When does Bo think the demo is?").answer == "Monday"
    assert tracker.ask("When is the demo?").answer == "Friday"


def test_a_chat_line_with_a_value_that_was_not_read_is_flagged():
    tracker = told("Ann: The demo is on Monday.\nBo: Hmm, Tuesday would suit me better than that.")
    assert tracker.unread == ("Bo: Hmm, Tuesday would suit me better than that.",)


def test_nouns_that_share_a_parse_keep_their_own_names():
    tracker = told("Ann moves the gizmo from the red_urn to the blue_urn. Bo moves the widget to the gizmo.")
    assert [(event.thing, event.place) for event in tracker.events] == [
        ("gizmo", "red_urn"),
        ("gizmo", "blue_urn"),
        ("widget", "gizmo"),
    ]

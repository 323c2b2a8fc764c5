"""Never confidently wrong: choices that name no answer, and sentences that were not read."""

import pytest

from bayestom.beliefs import Reply, Tracker
from bayestom.beliefs.queries.choices import among

SALLY = "Sally puts the marble in the basket. Sally leaves. Anne moves it to the box."


def read(story):
    tracker = Tracker()
    tracker.read(story)
    return tracker


def test_an_answer_that_matches_no_choice_is_not_moved_onto_another():
    reply = read(SALLY).ask("Where will Anne look for the marble?", ["Basket", "Cabinet"])
    assert (
        reply.answer == "unknown"
        and max(reply.probabilities.values()) < 0.51
        and "'box'" in reply.explanation
    )


def test_ignorance_is_shared_among_the_choices_as_a_guess():
    reply = among(Reply.of({"unknown": 0.98, "box": 0.02}, ""), ["box", "bag"])
    assert reply.probabilities == pytest.approx({"box": 0.51, "bag": 0.49})


@pytest.mark.parametrize(
    ("value", "choices"),
    [
        ("radishes", ["Radish", "Towel"]),
        ("cherry", ["B. the cherries", "A. the pears"]),
        ("scarf and candle", ["scarf", "hat"]),
        ("yes", ["knows about it", "does not know about it"]),
        ("no", ["False", "True"]),
    ],
)
def test_a_choice_may_be_worded_otherwise(value, choices):
    others = {"yes": 0.0, "no": 0.0} if value in ("yes", "no") else {}
    assert among(Reply.of(others | {value: 1.0}, ""), choices).probabilities[choices[0]] == 1.0


@pytest.mark.parametrize(("sentence", "doubted"), [("Sally zorps the marble.", True), ("Blah blah.", False)])
def test_an_unread_sentence_lowers_the_confidence_if_it_names_something_asked(sentence, doubted):
    reply = read(f"{SALLY} {sentence}").ask("Where will Sally look for the marble?")
    assert (reply.answer, reply.unread) == ("basket", (sentence,))
    assert (reply.probabilities["basket"] < 0.8) == ("neural reader" in reply.explanation) == doubted
    assert sum(reply.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("story", "question", "gap"),
    [
        ("Ivy enters the hall. A tin is in the hall.", "What does Ivy think is in the tin?", "found nothing"),
        (
            'A tin is labelled "tea". Ivy opens the tin.',
            "What does Ivy think is in the tin?",
            "what they saw",
        ),
        (
            "Bo fills the tin with pins. Ivy finds the tin.",
            "What does Ivy think is in the tin?",
            "how Ivy would",
        ),
        ("Ivy puts the pen in the cup. Bo moves it to the tin.", "Where will Ivy look?", "presumes so"),
        ("Bo enters the hall. Bo moves the pen to the depot.", "In which room is the pen?", "is a room"),
        (
            f"{SALLY} Sally sees an envelope in the box.",
            "Where will Sally look for the marble?",
            "not relate",
        ),
        (
            "Al: The quiz is on Monday.\nBi: Dinner is calling me.\nAl: The quiz is now Friday.",
            "When does Bi think the quiz is?",
            "may have left",
        ),
    ],
)
def test_an_answer_that_rests_on_a_gap_in_the_reading_is_doubted(story, question, gap):
    tracker = read(story)
    reply = tracker.ask(question)
    assert max(reply.probabilities.values()) < 0.8 and gap in reply.explanation
    assert gap not in tracker.ask(tracker.typed(question)).explanation


def test_a_sentence_that_may_have_taken_someone_away_is_flagged_only_if_a_move_follows():
    story = "Sally puts the marble in the basket. Sally waves to a friend."
    assert read(story).unread == ()
    assert read(f"{story} Anne moves the marble to the box.").unread == ("Sally waves to a friend.",)


@pytest.mark.parametrize(
    "sentence",
    [
        "Anne phones Sally.",
        "Anne runs to find Sally.",
        "Sally peers through the window, but the curtains are drawn.",
        "The marble catches her eye.",
    ],
)
def test_a_way_of_finding_out_that_was_not_understood_is_flagged(sentence):
    assert read(f"{SALLY} {sentence}").unread == (sentence,)


def test_what_may_be_an_excuse_for_leaving_a_chat_is_flagged():
    chat = read("Ana: The launch is on Monday.\nBen: Sorry, my taxi is here.\nAna: The launch is now Friday.")
    assert chat.unread == ("Ben: Sorry, my taxi is here.",)


def test_whoever_is_back_in_a_chat_had_left_after_their_last_words():
    chat = read("Al: The quiz is on Monday.\nBi: Nice.\nAl: The quiz is now Friday.\nBi: Hello again!")
    assert chat.ask("When does Bi think the quiz is?").answer == "Monday"

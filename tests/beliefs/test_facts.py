"""Facts beyond boxes, from typed events: values, subjects, hearsay, rooms and shared containers."""

from itertools import product

import pytest

from bayestom.beliefs import Preset, Question, Tracker
from bayestom.beliefs import events as ev


def told(*events, preset="everyday"):
    tracker = Tracker(preset)
    tracker.observe(*events)
    return tracker


def says(speaker, thing, value, *listeners, **more):
    return ev.Tell(speaker, thing, value, listeners, attribute="state", **more)


def gathered(*people):
    return [ev.Enter(name, "meeting", already=True) for name in people]


MEETING = [
    *gathered("Priya", "Marek", "Odile"),
    says("Priya", "deadline", "Friday"),
    says("Marek", "price", "400 euros"),
    ev.Leave("Odile"),
    says("Priya", "deadline", "Wednesday"),
    says("Marek", "price", "550 euros"),
    ev.Enter("Tunde", "meeting"),
    says("Marek", "price", "550 euros", "Tunde"),
    ev.Mention("Priya", "promotion", ("Marek",), private=True),
    ev.Enter("Odile", "meeting"),
]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (Question("belief", "deadline", "Odile", "state"), "Friday"),
        (Question("belief", "deadline", "Marek", "state"), "Wednesday"),
        (Question("belief", "deadline", "Priya", "state"), "Wednesday"),
        (Question("belief", "deadline", ["Priya", "Odile"], "state"), "Friday"),
        (Question("reality", "deadline", attribute="state"), "Wednesday"),
        (Question("memory", "deadline", attribute="state"), "Friday"),
        (Question("previous", "price", attribute="state"), "400 euros"),
        (Question("knows", "deadline", "Tunde", "state"), "no"),
        (Question("knows", "deadline", "Odile", "state"), "no"),
        (Question("false_belief", "deadline", "Odile", "state"), "yes"),
        (Question("lied", "deadline", "Priya", "state"), "no"),
        (Question("who_knows", "deadline", attribute="state", value="Wednesday"), "Priya, Marek"),
        (Question("belief", "price", "Odile", "state"), "400 euros"),
        (Question("belief", "price", "Tunde", "state"), "550 euros"),
        (Question("who_knows", "promotion", attribute="about"), "Priya, Marek"),
        (Question("knows", "promotion", "Odile", "about"), "no"),
        (Question("knows", "promotion", ["Priya", "Marek"], "about"), "yes"),
        (Question("knows", "promotion", ["Odile", "Marek"], "about"), "no"),
        (Question("knows", "deadline", "Odile", "about"), "yes"),
        (Question("who_needs_telling", "deadline", attribute="state"), "Odile, Tunde"),
        (Question("who_needs_telling", "promotion", attribute="about"), "Odile, Tunde"),
    ],
)
def test_a_meeting(question, answer):
    assert told(*MEETING).ask(question).answer == answer


def test_whoever_missed_an_update_is_listed_as_wrong():
    wrong = {(item.belief.holder, item.truth) for item in told(*MEETING).false_beliefs()}
    assert wrong == {("Odile", "Wednesday"), ("Odile", "550 euros")}


@pytest.mark.parametrize(
    "words", [says("Odile", "deadline", "Friday"), says("Tunde", "deadline", "Monday", sincere=False)]
)
def test_stale_words_and_lies_do_not_replace_the_latest_credible_word(words):
    assert told(*MEETING, words).ask(Question("reality", "deadline", attribute="state")).answer == "Wednesday"


def test_stale_words_do_not_persuade_those_who_heard_the_update():
    tracker = told(*MEETING, says("Odile", "deadline", "Friday"))
    beliefs = [
        tracker.ask(Question("belief", "deadline", name, "state")).answer for name in ("Marek", "Tunde")
    ]
    assert beliefs == ["Wednesday", "Friday"]


@pytest.mark.parametrize(("news", "answer"), [(True, "June"), (False, "May")])
def test_only_news_overtakes_a_narrated_value(news, answer):
    tracker = told(
        *gathered("Ann", "Bob"), ev.Change("launch", "May"), says("Ann", "launch", "June", news=news)
    )
    assert tracker.ask(Question("reality", "launch", attribute="state")).answer == answer
    assert tracker.ask(Question("belief", "launch", "Bob", "state")).answer == answer


def test_a_container_holds_several_things_and_each_person_knows_of_some():
    tracker = told(
        *gathered("Ann", "Bob"),
        ev.Place("scarf", "parcel", "Ann"),
        ev.Leave("Bob"),
        ev.Place("candle", "parcel", "Ann"),
    )
    assert tracker.ask(Question("reality", "parcel", attribute="contents")).answer == "scarf and candle"
    assert tracker.ask(Question("belief", "parcel", "Ann", "contents")).answer == "scarf and candle"
    assert tracker.ask(Question("belief", "parcel", "Bob", "contents")).answer == "scarf"
    assert tracker.ask(Question("belief", "parcel", "Ann", "contents", "scarf")).answer == "yes"


def test_contents_travel_with_their_container():
    tracker = told(
        *(ev.Enter(name, "study") for name in ("Arno", "Bea")),
        ev.Place("passport", "briefcase", "Arno"),
        ev.Leave("Bea"),
        ev.Place("briefcase", "Arno", "Arno"),
        ev.Enter("Arno", "garage"),
        ev.Place("briefcase", "garage", "Arno"),
    )
    assert tracker.ask(Question("reality", "passport", attribute="room")).answer == "garage"
    assert tracker.ask(Question("look", "passport", "Arno", "room")).answer == "garage"
    assert tracker.ask(Question("look", "passport", "Bea", "room")).answer == "study"


def test_a_newcomer_credits_the_label_to_one_who_had_looked_inside():
    p = Preset(see_present=0.8, accept_staler=0.7, accept_eyewitness=0.1)
    tracker = told(
        ev.Container("box", "closed"),
        ev.Place("pencils", "box"),
        ev.Label("box", "sweets"),
        ev.Enter("Ann", "room"),
        ev.See("Ann", "box", inside=True),
        ev.Enter("Bob", "room"),
        preset=p,
    )
    assert tracker.ask(Question("label", "box")).answer == "sweets"
    # Bob shares one event with Ann: the label, as he comes in. He did not see her look, so to him she is
    # no eyewitness. Enumerate: he notices the label, he thinks that she does, and that she accepts it.
    chances = (p.see_present, p.see_present, p.accept_staler)
    expected = {"sweets": 0.0, "unknown": 0.0, "pencils": 0.0}
    for draws in product((True, False), repeat=3):
        first, second, third = (c if drawn else 1 - c for c, drawn in zip(chances, draws, strict=True))
        expected["sweets" if all(draws) else "unknown"] += first * second * third
    found = tracker.ask(Question("belief", "box", ["Bob", "Ann"], "contents")).probabilities
    assert found == pytest.approx(expected)
    assert tracker.ask(Question("belief", "box", "Ann", "contents")).answer == "pencils"


@pytest.mark.parametrize(("trusts", "answer"), [(True, "pencils"), (False, "sweets")])
def test_a_believed_word_outranks_a_label_read_later(trusts, answer):
    tracker = told(
        ev.Label("box", "sweets"),
        ev.Place("pencils", "box"),
        ev.Tell("Bob", "box", "pencils", ("Ann",), private=True, attribute="contents"),
        ev.Trust("Ann", "Bob", trusts),
        ev.Enter("Ann", "room"),
    )
    assert tracker.ask(Question("belief", "box", "Ann", "contents")).answer == answer


def test_a_lapse_that_nobody_notices():
    tracker = told(
        *gathered("Ann", "Bob"),
        ev.Mention("Ann", "move"),
        ev.Witness("Bob", False, secretly=True, speech=True),
    )
    answers = [
        tracker.ask(Question("knows", "move", chain, "about")).answer for chain in (["Bob"], ["Ann", "Bob"])
    ]
    assert answers == ["no", "yes"]


def test_the_summary_of_a_crowd_equals_each_own_answer():
    people = [f"P{number}" for number in range(12)]
    events = gathered(*people)
    for number in range(0, 12, 3):
        events += [
            ev.Place("ball", f"box{number % 2}", people[-1]),
            *map(ev.Leave, people[number : number + 2]),
        ]
    tracker = told(*events)
    listed = {item.belief.holder: item.probability for item in tracker.false_beliefs(at_least=0)}
    own = {name: tracker.ask(Question("false_belief", "ball", name)).probabilities["yes"] for name in people}
    assert listed == pytest.approx({name: p for name, p in own.items() if p})

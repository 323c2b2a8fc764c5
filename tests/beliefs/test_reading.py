"""The reader on stories as people word them. The fixture files are model-written and model-labelled."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayestom import BayestomError
from bayestom.beliefs import Tracker
from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, verbs
from bayestom.beliefs.reading.meaning.cast import Cast
from bayestom.beliefs.reading.reader import Reader
from bayestom.beliefs.reading.syntax import shapes
from bayestom.core.errors import TooLargeError
from experiments._stories import SETS, free_text

FIXTURES = Path(__file__).parent.parent / "fixtures"
SALLY = "Sally puts the marble in the basket. Sally leaves. Anne moves it to the box."
LOOK = "Where will Sally look for the marble?"


def rows(name):
    return [json.loads(line) for line in (FIXTURES / name).read_text(encoding="utf-8").splitlines()]


WORDINGS = rows("tracker_wordings.jsonl") + rows("tracker_batches.jsonl") + rows("tracker_prose.jsonl")
FRAMES = rows("tracker_frames.jsonl")


def told(story, preset="everyday"):
    tracker = Tracker(preset)
    tracker.read(story)
    return tracker


@pytest.mark.parametrize("row", rows("tracker_everyday.jsonl"), ids=lambda row: row["kind"])
def test_everyday_stories(row):
    reply = told(row["story"]).ask(row["question"])
    assert (reply.answer, reply.unread) == (row["answer"], ())


@pytest.mark.parametrize("row", WORDINGS, ids=lambda row: row["story"][-40:])
def test_other_wordings(row):
    tracker = told(row["story"], row.get("preset", "everyday"))
    assert tracker.unread or not row.get("unread")
    for question, answer in row["asked"].items():
        if question in row.get("missed", ()):  # the next test asks these
            continue
        if answer is None:
            with pytest.raises(BayestomError):
                tracker.ask(question)
        else:
            assert tracker.ask(question).answer == answer, question


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="a known limit of the offline reader")
@pytest.mark.parametrize(
    ("row", "question"),
    [pytest.param(row, question, id=question) for row in WORDINGS for question in row.get("missed", ())],
)
def test_known_misses(row, question):
    assert told(row["story"]).ask(question).answer == row["asked"][question]


@pytest.mark.parametrize("row", FRAMES, ids=lambda row: row["fillers"][0])
def test_many_ways_to_fill_one_gap(row):
    for filler in row["fillers"]:
        tracker = told(row["story"].replace("{}", filler), row["preset"])
        for question, answer in row["asked"].items():
            assert tracker.ask(question.replace("{}", filler)).answer == answer.replace("{}", filler), filler


@pytest.mark.slow
def test_sharing_a_parse_between_names_changes_nothing(monkeypatch):
    stories = [row["story"] for row in WORDINGS]
    stories += [row["story"].replace("{}", filler) for row in FRAMES for filler in row["fillers"]]
    stories = stories[::8]
    shared = [Reader(Cast()).read(story) for story in stories]
    monkeypatch.setattr(shapes, "_NAME", re.compile("(?!)"))
    for story, reading in zip(stories, shared, strict=True):
        assert Reader(Cast()).read(story) == reading, story


@pytest.mark.parametrize(
    ("name", "target"),
    [("ToMi, corrected", 0.995), ("ToMi, reworded", 0.98), ("ToMi, original", 0.88), ("Hi-ToM", 0.99)],
)
def test_a_sample_of_each_data_set(data, name, target):
    preset, load = SETS[name]
    items = random.Random(0).sample(load(data), 100)
    marks = [told(item.story, preset).ask(item.question).answer == item.answer for item in items]
    assert sum(marks) / len(marks) >= target
    assert all(mark for mark, item in zip(marks, items, strict=True) if item.order < 2)


@pytest.mark.parametrize("author", ["ullman", "kosinski"])
def test_the_classic_items(data, author):
    items = free_text(data(f"stories/ullman_kosinski/{author}.csv"))
    assert len(items) == 5
    for item in items:
        assert told(item.story).ask(item.question, item.choices).answer == item.answer, item.story


def test_a_noun_that_looks_like_a_verb_of_rest_stays_in_its_relative_clause():
    events = told("The box that holds the music stands is in the hall.").events
    assert [(event.thing, event.place) for event in events] == [("music stands", "box"), ("box", "hall")]


def test_a_sentence_that_cannot_be_read_is_listed_and_the_answer_says_so():
    reply = told(f"{SALLY} Anne might move it to the drawer.").ask("Where is the marble?")
    assert reply.answer == "box"
    assert reply.unread == ("Anne might move it to the drawer.",)
    assert "Anne might move it" in reply.explanation


@pytest.mark.parametrize(
    "saved",
    [
        SALLY.replace(". ", ".\r\n"),
        SALLY.replace(". ", "\n").rstrip("."),
        "\ufeff" + SALLY.replace(" ", "\u00a0"),
        "- " + SALLY.replace(". ", "\n- "),
        "1. Sally puts the marble in the basket. 2. Sally leaves. 3. Anne moves it to the box.",
        "Sally puts the marble in the\nbasket. Sally leaves. Anne moves\nit to the box.",
        SALLY.replace(". ", "."),
        SALLY.replace("Sally", "**Sally**").replace(" ", "  "),
        f'"{SALLY}"',
        f"The Curious Case of the Marble and the Basket\n{SALLY}",
        f"# A story about two girls\n\n{SALLY}",
        SALLY.replace("marble", "mar-\nble").replace("Anne", "An-\r\nne"),
    ],
)
def test_layout_changes_nothing(saved):
    assert told(saved).events == told(SALLY).events


def test_reading_in_parts_equals_reading_at_once():
    tracker = Tracker()
    for sentence in SALLY.split(". "):
        tracker.read(sentence)
    assert tracker.events == (
        ev.Place("marble", "basket", "Sally"),
        ev.Leave("Sally"),
        ev.Place("marble", "box", "Anne"),
    )


NAMES = [
    "Oluwaseun",
    "Mary Beth",
    "Dr. Díaz",
    "Jean-Luc",
    "Will",
    "Rose",
    "Hunter",
    "Ngọc",
    "O'Neil",
    "Chase",
    "Ольга",
    "Zed",
    "Pat",
    "Holly",
]
ASIDES = [
    "Quentin loves the tangerine.",
    "It is raining.",
    "Quentin is tall.",
    "Nobody sings.",
    "Quentin saw a dog.",
    "The weather is nice.",
]
STEPS = [
    "{a} leaves.",
    "{a} comes back.",
    "{a} moves the ball to the {place}.",
    "The ball is moved to the {place} by {a}.",
    "{a} tells {b} that the ball is in the {place}.",
    "{a} falls asleep.",
    "{a} secretly watches through the window.",
    "{a} does not see it.",
    "{a} hides it in the {place}.",
    "{a} looks for the ball in the {place}.",
]
stories = st.lists(
    st.tuples(st.sampled_from(STEPS), st.permutations(range(3)), st.sampled_from(["box", "bag", "tin"])),
    max_size=8,
)


def worded(steps, names):
    opening = [
        f"{names[0]}, {names[1]} and {names[2]} are in the kitchen.",
        f"{names[0]} puts the ball in the box.",
    ]
    return opening + [
        step.format(a=names[order[0]], b=names[order[1]], place=place) for step, order, place in steps
    ]


def beliefs(sentences, names):
    tracker = told(" ".join(sentences))
    assert not tracker.unread
    chains = (names[:1], names[1:], names[::-1])
    return [
        tracker.ask(f"Where does {' think '.join(chain)} thinks the ball is?").probabilities
        for chain in chains
    ]


@given(stories, st.permutations(NAMES))
def test_renaming_people_changes_nothing(steps, names):
    plain = ["Ann", "Bob", "Cy"]
    assert beliefs(worded(steps, names[:3]), names[:3]) == beliefs(worded(steps, plain), plain)


@given(stories, st.sampled_from(ASIDES), st.integers(0, 10))
def test_an_irrelevant_sentence_changes_nothing(steps, aside, position):
    names = ["Ann", "Bob", "Cy"]
    sentences = worded(steps, names)
    assert beliefs([*sentences[:position], aside, *sentences[position:]], names) == beliefs(sentences, names)


VOCABULARY = sorted(
    {
        *re.findall(
            r"\w+'s|\w+|[,.:\"]", " ".join(row["story"] + " " + " ".join(row["asked"]) for row in WORDINGS)
        ),
        *grammar.PARTICLES,
        *verbs.SAY,
    }
)
salads = st.lists(
    st.sampled_from(VOCABULARY) | st.sampled_from(["the", "it", "and", "Sally", "is", "to", "in", ",", "."]),
    max_size=25,
).map(" ".join)


@settings(max_examples=200)
@given(st.text(max_size=60) | salads, st.text(max_size=40) | salads | st.just(LOOK))
def test_any_text_gives_a_result_or_a_clear_error(story, question):
    tracker = told(SALLY)
    try:
        tracker.read(story)
        reply = tracker.ask(question)
    except BayestomError as error:
        assert str(error)
    else:
        assert all(0 <= p <= 1 + 1e-9 for p in reply.probabilities.values())


def splice(first, second, cut, join):
    first, second = first.split(), second.split()
    return " ".join(first[: cut % (len(first) + 1)] + second[join % (len(second) + 1) :])


def spliced(texts):
    """The start of one text and the end of another: nearly English, so it gets further than a salad."""
    texts, cuts = st.sampled_from(sorted(texts)), st.integers(0, 60)
    return st.builds(splice, texts, texts, cuts, cuts)


FILLERS = [filler for row in FRAMES for filler in row["fillers"]]
QUESTIONS = [filler for filler in FILLERS if filler.endswith("?")]
SENTENCES = [filler for filler in FILLERS if filler.endswith((".", '"'))]


@settings(max_examples=200)
@given(st.lists(spliced(SENTENCES), max_size=3), spliced(QUESTIONS))
def test_near_english_gives_a_result_or_a_clear_error(tmp_path_factory, sentences, question):
    tracker = told("Ann puts the ball in the box. Ann leaves. Bob moves the ball to the bag.")
    path = tmp_path_factory.getbasetemp() / "near_english.json"
    with suppress(BayestomError):
        tracker.read(" ".join(sentences))
        tracker.ask(question)
    tracker.save(path, overwrite=True)
    assert Tracker.load(path).events == tracker.events


@pytest.mark.parametrize(
    "unit",
    [
        "Ann ",
        "Ann and ",
        "with Ann ",
        "that ",
        "who thinks ",
        "so ",
        '"',
        "'s ",
        "the ball, ",
        "A.",
        "if ",
        "x",
    ],
)
def test_repetition_past_the_limits_is_refused_and_changes_nothing(unit):
    tracker = told(SALLY)
    for count in (40, 290):
        with suppress(BayestomError):
            tracker.read(f"Bob says {unit * count} did so with one lid.")
    before = tracker.events
    with suppress(TooLargeError):
        tracker.read(f"Bob says {unit * 20_000} did so with one lid.")
        assert tracker.unread[-1].startswith("Bob says") or tracker.unread[-1].endswith("lid.")
    assert tracker.events == before
    with pytest.raises(TooLargeError):
        tracker.ask(f"Where does {unit * 20_000} look?")
    assert tracker.ask(LOOK).answer == "basket"

"""The neural reader: its logic on planted judgements, and the whole on a real model."""

import json
from pathlib import Path

import numpy as np
import pytest

from bayestom import BayestomError
from bayestom.beliefs import NeuralReader, Tracker

FIXTURES = Path(__file__).parent.parent / "fixtures"
OPENING = "Ines is a potter. Ines checks the clay and sees that it is moist. A heater dries the clay out. "
QUESTION = "Does Ines believe the clay is moist or dry?"
MOIST, DRY = "Ines believes the clay is moist.", "Ines believes the clay is dry."
ENDINGS = [
    ("Ines notices the heater drying the clay.", DRY),
    ("Ines does not notice the heater drying the clay.", MOIST),
]

# (word of the premise, word of the hypothesis) -> whether it is entailed or contradicted
PLANTED = {
    ("moist", "moist"): True,
    ("dries", "dry"): True,
    ("dries", "damaged"): True,
    ("notices", "notices"): True,
    ("not", "notices"): False,
    ("water", "problem"): True,
    ("water", "planned"): False,
    ("vase", "planned"): True,
}


def planted(pairs):
    def verdict(premise, hypothesis):
        found = [
            entails
            for (first, second), entails in PLANTED.items()
            if first in premise.rstrip(".").split() and second in hypothesis
        ]
        return [0.1, 0.1] if not found else [0.998, 0.001] if found[0] else [0.001, 0.998]

    return np.log([verdict(*pair) for pair in pairs])


@pytest.mark.parametrize(
    ("ending", "answer"), [*ENDINGS, ("Ines fetches water.", DRY), ("Ines throws a vase.", MOIST)]
)
def test_perception_and_action_are_evidence_wherever_they_stand(ending, answer):
    reader = NeuralReader(planted)
    reply = reader.ask(OPENING + ending, QUESTION, [MOIST, DRY])
    padded = reader.ask(f"It is May. {OPENING}A bus goes by. {ending} A bell rings.", QUESTION, [DRY, MOIST])
    assert reply.answer == answer and padded.probabilities == pytest.approx(reply.probabilities)


def test_an_action_follows_from_the_belief():
    choices = ["Ines will add water.", "Ines will throw a vase."]
    assert [
        NeuralReader(planted).ask(OPENING + ending, "What will Ines do?", choices).answer
        for ending, _ in ENDINGS
    ] == choices


@pytest.mark.parametrize(
    ("question", "choices", "message"),
    [
        (QUESTION, [MOIST], "two or more"),
        ("Why?", [MOIST, DRY], "such as"),
        ("What will Bo do?", ["a", "b"], "does not mention 'Bo'"),
    ],
)
def test_bad_questions(question, choices, message):
    with pytest.raises(BayestomError, match=message):
        NeuralReader(planted).ask(OPENING, question, choices)


SALLY = "Sally puts the marble in the basket. Sally leaves. Anne moves it to the box."
LOOK = "Where will Sally look for the marble?"


def agreeing(doubts=None):
    """A judge that affirms every guess, but for the statements whose chance is planted."""

    def judge(pairs):
        chances = [(doubts or {}).get(statement, 1 - 1e-9) for _, statement in pairs]
        return np.log([[chance, 1 - chance] for chance in chances])

    return judge


def neural(story, judge=None):
    tracker = Tracker(reader=NeuralReader(judge or agreeing()))
    tracker.read(story)
    return tracker


@pytest.mark.parametrize("left", [0.2, 0.7])
def test_doubt_about_an_event_is_the_mixture_of_the_two_stories(left):
    def by_rules(story):
        tracker = Tracker()
        tracker.read(f"Sally and Anne are in the hall. {story}")
        return tracker.ask(LOOK).probabilities["box"]

    expected = left * by_rules(SALLY) + (1 - left) * by_rules(SALLY.replace("Sally leaves. ", ""))
    reply = neural(SALLY, agreeing({"Sam left.": left})).ask(LOOK)
    assert reply.probabilities["box"] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("story", "question", "answer"),
    [
        (SALLY, "Where does Anne think that Sally thinks that Anne will look for it?", "basket"),
        (SALLY, "From Sally's perspective, is the marble in its initial location?", "yes"),
        (SALLY, "When Sally comes back, she will look for the marble in the ___.", "basket"),
        (SALLY.replace("moves", "plans to move"), "Where is the marble?", "basket"),
        (SALLY, "Where did Sally put the marble?", "basket"),
        (SALLY, "Does Sally have a false belief about where the marble is?", "yes"),
        (SALLY.replace("Sally", "The crow"), "Where will the crow look for the marble?", "basket"),
        (SALLY, "Who moved the marble?", "Anne"),  # left to the offline reader
    ],
)
def test_kinds_of_question(story, question, answer):
    assert neural(story).ask(question).answer == answer


def test_a_move_that_gave_no_event_is_flagged():
    doubts = {f"The marble is {how} the box.": 0.01 for how in ("taken to", "now in", "put in")}
    reply = neural(SALLY, agreeing(doubts)).ask("Where is the marble?")
    assert reply.unread == ("Anne moves it to the box.",) and max(reply.probabilities.values()) < 0.8


def test_a_believer_who_may_have_gone_is_flagged():
    story = SALLY.replace("Sally leaves.", "Sally and Anne chat. Sally is summoned to a meeting.")
    reply = neural(story, agreeing({"Sam left.": 0.01, "Sam is away.": 0.01})).ask(LOOK)
    assert reply.answer == "box" and reply.probabilities["box"] < 0.8
    assert reply.unread == ("Sally is summoned to a meeting.",)


def test_someone_who_comes_back_was_away():
    story = SALLY.replace("Sally leaves. ", "")
    assert neural(story).ask(LOOK).answer == "box"
    assert neural(f"{story} Sally comes back.").ask(LOOK).answer == "basket"


TIN = "A tin holds nails. It is meant for tea. Ida finds the tin."


@pytest.mark.parametrize(("real", "seeming"), [("nails", "tea"), ("tea", "nails")])
def test_the_model_decides_which_choice_is_the_contents_and_which_the_label(real, seeming):
    denied = (
        f"There is {seeming} in the tin.",
        f"It actually contains {seeming}.",
        f"The label says {real}.",
    )
    judge, choices = agreeing(dict.fromkeys(denied, 0.001)), ["nails", "tea"]
    assert neural(TIN, judge).ask("The tin contains", choices).answer == real
    assert neural(TIN, judge).ask("Ida hopes to get some", choices).answer == seeming
    assert neural(f"{TIN} She looks inside.", judge).ask("Ida hopes to get some", choices).answer == real


def test_a_stranger_is_not_taken_for_the_narrator():
    with pytest.raises(BayestomError, match="Zed"):
        neural(SALLY).ask("Where does Zed think the marble is?")


def test_the_model_never_sees_a_story_past_the_limit():
    with pytest.raises(BayestomError, match="300 sentences"):
        NeuralReader(agreeing()).ask("Sally leaves. " * 301, LOOK)


def test_a_saved_tracker_keeps_its_reader_and_its_text(tmp_path):
    tracker = Tracker(reader=NeuralReader("some/model"))
    tracker.read(SALLY)
    tracker.save(tmp_path / "first.json")
    Tracker.load(tmp_path / "first.json").save(tmp_path / "second.json")
    stored = json.loads((tmp_path / "second.json").read_text(encoding="utf-8"))
    assert stored["neural"] == {"model": "some/model", "texts": [SALLY]}
    assert Tracker.load(FIXTURES / "tracker_v2.json").reader == "neural"


@pytest.fixture(scope="module")
def real_reader():
    pytest.importorskip("transformers")
    return NeuralReader()


# Model-written and model-labelled. A sample with all four kinds is read here.
STORIES = [json.loads(line) for line in (FIXTURES / "tracker_neural.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.real_model
@pytest.mark.parametrize("row", [*STORIES[::16], STORIES[30]], ids=lambda row: row["kind"])
def test_a_real_model_on_four_kinds_of_story(real_reader, row):
    tracker = Tracker(reader=real_reader)
    tracker.read(row["story"])
    for asked in row["questions"]:
        assert tracker.ask(asked["question"], asked.get("choices")).answer in (
            asked["answer"],
            *asked.get("also", ()),
        )


@pytest.mark.real_model
def test_a_real_model_through_the_command(cli, tmp_path):
    ending, answer = ENDINGS[1]
    pytest.importorskip("transformers")
    (tmp_path / "story.txt").write_text(OPENING + ending)
    reply = cli(
        "story",
        tmp_path / "story.txt",
        "--reader",
        "neural",
        "--ask",
        QUESTION,
        "--choice",
        MOIST,
        "--choice",
        DRY,
        "--json",
    )
    assert reply.json["answer"] == answer

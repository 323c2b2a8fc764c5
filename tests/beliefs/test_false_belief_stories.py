"""Plain and altered false-belief stories, and controls. They are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from bayestom import BayestomError
from bayestom.beliefs import Tracker
from bayestom.beliefs.queries.choices import term

FIXTURE = Path(__file__).parent.parent / "fixtures" / "tracker_false_beliefs.jsonl"
ROWS = [json.loads(line) for line in FIXTURE.read_text(encoding="utf-8").splitlines()]


def is_right(answer, asked):
    """Without choices, an answer may be a fuller or a shorter name than its label."""
    if "choices" in asked:
        return answer == asked["answer"]
    given, label = ({*map(term, text.lower().split())} for text in (answer, asked["answer"]))
    return given <= label or label <= given


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["story"][-40:])
def test_an_answer_is_right_or_is_a_known_miss_that_comes_with_a_warning(row):
    tracker = Tracker()
    tracker.read(row["story"])
    for asked in row["questions"]:
        try:
            reply = tracker.ask(asked["question"], asked.get("choices"))
        except BayestomError:
            assert asked.get("missed"), asked
            continue
        assert is_right(reply.answer, asked) != asked.get("missed", False), asked
        if asked.get("missed") and not asked.get("unwarned"):
            assert reply.unread or max(reply.probabilities.values()) < 0.8, asked

"""The neural reader on four kinds of false-belief story, model-written and model-labelled."""

import json
from collections import defaultdict

from common import ROOT, Experiment, leave_out

from bayestom import BayestomError
from bayestom.beliefs import NeuralReader, Tracker
from bayestom.core.progress import progress
from bayestom.core.stats import rate_interval
from bayestom.report import Table

STORIES = ROOT / "tests" / "fixtures" / "tracker_neural_held_out.jsonl"
SURE = 0.8


def mark(tracker: Tracker, asked: dict) -> tuple[bool, bool]:
    """Whether the answer is right, and whether it came at `SURE` or more with nothing flagged."""
    try:
        reply = tracker.ask(asked["question"], asked.get("choices"))
    except BayestomError as error:
        if "cannot load" in str(error) or "extra" in str(error):
            leave_out(str(error))
        return False, False
    accepted = [answer.lower() for answer in (asked["answer"], *asked.get("also", ()))]
    unwarned = reply.probabilities.get(reply.answer, 0.0) >= SURE and not reply.unread
    return reply.answer.lower() in accepted, unwarned


def main() -> None:
    experiment, reader = Experiment(__file__, __doc__), NeuralReader()
    rows = [json.loads(line) for line in STORIES.read_text(encoding="utf-8").splitlines()]
    rows = rows[:1] if experiment.quick else rows
    marks = defaultdict[str, list[tuple[bool, bool]]](list)
    with progress("stories", len(rows)) as advance:
        for row in rows:
            tracker = Tracker(reader=reader)
            tracker.read(row["story"])
            marks[row["kind"]] += [mark(tracker, asked) for asked in row["questions"]]
            advance(1)
    marks["all"] = [pair for own in marks.values() for pair in own]
    rates = {
        kind: {
            "right": rate_interval([right for right, _ in own]),
            "wrong, sure and unflagged": rate_interval([unwarned and not right for right, unwarned in own]),
            "sure and unflagged": rate_interval([unwarned for _, unwarned in own]),
        }
        for kind, own in marks.items()
    }
    lines = [[kind, len(marks[kind]), *own.values()] for kind, own in rates.items()]
    table = Table("Four kinds of story", ["kind", "n", *rates["all"]], lines)
    plain = {kind: {name: rate.to_dict() for name, rate in own.items()} for kind, own in rates.items()}
    experiment.record({"scores": plain}, [table], seeds=[])


if __name__ == "__main__":
    main()

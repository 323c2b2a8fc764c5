"""The offline reader and the tracker on each story set, from raw text, and the labels that we dispute."""

from collections import Counter

from _stories import SETS, Item
from common import Experiment, data_path

from bayestom import BayestomError
from bayestom.beliefs import Question, Reply, Tracker
from bayestom.core.progress import progress
from bayestom.core.stats import rate_interval
from bayestom.report import Table, draw_timeline
from bayestom.report.canvas import COLOURS, GREY, canvas, draw_estimates

SECRET_WITNESS = """Lena hides the key under the mat. Lena leaves.
Through the window, she secretly watches Omar move the key to the vase.
Omar phones Lena and tells her that the key is in the drawer."""


def reason(tracker: Tracker, item: Item, reply: Reply) -> str:
    """Why the label cannot be the last place that the whole chain saw."""
    asked = tracker.typed(item.question)
    if item.answer not in reply.probabilities:
        return "the label is no place that the story gives this thing"
    if any(f" {verb} " in item.story for verb in ("told", "claimed")) and len(asked.holders) == 2:
        return "second order after speech: the label breaks the set's own rules of trust or of sight"
    seen = (
        tracker.ask(Question("belief", asked.thing, asked.holders, before=time + 1)).probabilities
        for time in reply.events
    )
    if any(probs.get(item.answer, 0) > 0.9 for probs in seen):
        return "the label is an earlier place, though all in the chain later saw a newer one together"
    return "the label is a place where the people in the chain never saw the thing together"


def score(preset: str, items: list[Item]) -> tuple[list[bool], int, list[dict]]:
    """Whether each answer matches its label, how many sentences went unread, and the disagreements."""
    marks, unread, disputed = [], 0, []
    with progress("questions", len(items)) as advance:
        for index, item in enumerate(items):
            tracker = Tracker(preset)
            try:
                tracker.read(item.story)
                reply = tracker.ask(item.question)
            except BayestomError:
                reply = None
            marks.append(reply is not None and reply.answer == item.answer)
            unread += len(tracker.unread)
            if not marks[-1]:
                why = reason(tracker, item, reply) if reply else "our reader failed"
                disputed.append(
                    {"item": index, "label": item.answer, "ours": reply and reply.answer, "reason": why}
                )
            advance(1)
    return marks, unread, disputed


def main() -> None:
    experiment = Experiment(__file__, __doc__)
    results, estimates, rows, disputes = {}, {}, [], []
    for name, (preset, load) in SETS.items():
        items = load(data_path)[: 30 if experiment.quick else None]
        marks, unread, disputed = score(preset, items)
        by_order = {
            order: rate_interval([m for m, item in zip(marks, items, strict=True) if item.order == order])
            for order in range(5)
        }
        estimates[name] = overall = rate_interval(marks)
        reasons = Counter(row["reason"] for row in disputed)
        results[name] = {
            "preset": preset,
            "accuracy": overall.to_dict(),
            "by_order": {order: estimate.to_dict() for order, estimate in by_order.items() if estimate.n},
            "unread_sentences": unread,
            "disputed": {
                why: " ".join(f"{r['item']}:{r['label']}>{r['ours']}" for r in disputed if r["reason"] == why)
                for why in reasons
            },
        }
        rows.append(
            [
                name,
                preset,
                len(items),
                sum(marks),
                overall,
                *(estimate.mean for estimate in by_order.values()),
                unread,
            ]
        )
        disputes += [
            [name, count, why, ", ".join([str(r["item"]) for r in disputed if r["reason"] == why][:5])]
            for why, count in reasons.most_common()
        ]

    with canvas(experiment.figure(), size=(7, 3.2)) as (_, axes):
        draw_estimates(axes, list(estimates), list(estimates.values()), color=COLOURS[0])
        axes.axvline(1, linestyle="--", color=GREY, linewidth=1)
        axes.set(
            xlabel="agreement with the labels (95% interval; dashed: every label)",
            title="From raw text, on the sets that the reader was developed on",
        )
    tracker = Tracker()
    tracker.read(SECRET_WITNESS)
    draw_timeline(tracker.timeline("key", ["Lena", "Omar", ("Omar", "Lena")]), experiment.figure("timeline"))

    header = [
        "set",
        "preset",
        "questions",
        "right",
        "accuracy",
        *(f"order {order}" for order in range(5)),
        "unread sentences",
    ]
    note = "Items count from 0, in the file's order; the JSON lists each as item:label>ours."
    tables = [
        Table("Accuracy from raw text", header, rows),
        Table("Labels that we dispute", ["set", "labels", "reason", "first items"], disputes, [note]),
    ]
    experiment.record({"sets": results}, tables, seeds=[0])


if __name__ == "__main__":
    main()

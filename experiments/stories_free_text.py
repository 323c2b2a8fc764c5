"""The neural reader on BigToM and on Ullman's and Kosinski's items, beside a word-overlap baseline."""

import argparse
import random
import re
from collections.abc import Callable, Sequence

from _stories import Item, free_text
from common import Experiment, data_path, leave_out

from bayestom import BayestomError
from bayestom.beliefs import NeuralReader, Tracker
from bayestom.core.progress import progress
from bayestom.core.stats import rate_interval
from bayestom.report import Table
from bayestom.report.canvas import COLOURS, GREY, canvas, draw_estimates

SEED, DEVELOPED_ON = 0, 20
NEGATION = re.compile(r"\b(not|never|cannot|unaware|without|fails?)\b|n't")
NEGATIVE = {"not", "has", "have", "been"}  # "has been spilled", "is not fresh"
PERCEIVING = re.compile(r"\w+ (sees|notices|observes|witnesses|hears|feels|realizes|spots)")
Answerer = Callable[[str, str, Sequence[str]], str]


def stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[a-z]{3,}", text.lower())}


def baseline(story: str, question: str, choices: Sequence[str]) -> str:
    """The choice that shares most words with what the agent perceives; if that is negated, the fewest."""
    agent = re.sub(r"^(What |Where )?(does|will) (the )?", "", question, flags=re.I).split()[0]
    sentences = re.split(r"(?<=\.) ", story)
    own = [s for s in sentences if re.match(rf"((\w+, )?{re.escape(agent)}|He|She)\b(?!')", s)]
    negated = [s for s in own if NEGATION.search(" ".join(s.split()[:5]))]
    perceived = negated or [s for s in own if PERCEIVING.match(s)][-1:]
    others = [s for s in reversed(sentences) if s not in own]
    told = [*perceived, max(others, key=lambda s: len(stems(s) & stems(" ".join(perceived))), default="")]
    news, rest = stems(" ".join(told)), stems(" ".join(s for s in sentences if s not in told))

    def overlap(choice: str) -> int:
        distinct = stems(choice) - stems(" ".join(other for other in choices if other != choice))
        return len(distinct & news - rest) - len(distinct & rest - news) + len(distinct & NEGATIVE)

    return (min if negated else max)(choices, key=overlap)


def offline(story: str, question: str, choices: Sequence[str]) -> str:
    tracker = Tracker()
    tracker.read(story)
    return tracker.ask(question, choices).answer


def right(answerer: Answerer, item: Item) -> bool:
    choices = random.Random(f"{SEED} {item.story} {item.question}").sample(item.choices, len(item.choices))
    try:
        return answerer(item.story, item.question, choices) == item.answer
    except BayestomError as error:
        if "cannot load" in str(error) or "extra" in str(error):
            leave_out(str(error))
        return False


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--stories", type=int, default=100, help="how many stories of each condition to read")
    experiment, reader = Experiment(__file__, __doc__, parser), NeuralReader()
    readers: dict[str, Answerer] = {"neural": lambda *asked: reader.ask(*asked).answer, "baseline": baseline}
    tasks = [
        (task, told, form)
        for task in ("forward_belief", "forward_action", "backward_belief")
        for form in ("belief", "control")
        for told in "01"
    ]
    results: dict[str, dict] = {}
    with progress("conditions", len(tasks)) as advance:
        for task, told, form in tasks[:1] if experiment.quick else tasks:
            folder = "stories/bigtom/conditions/" + f"{told}_{task}_{{}}_{form}/stories.csv"
            true, false = (
                free_text(data_path(folder.format(kind)))[
                    : 1 if experiment.quick else experiment.options.stories
                ]
                for kind in ("true", "false")
            )
            name = (
                task.replace("_", " ") + ", control" * (form == "control") + ", belief stated" * (told == "1")
            )
            results[name] = {}
            for label, answerer in readers.items():
                marks = [(right(answerer, a), right(answerer, b)) for a, b in zip(true, false, strict=True)]
                both = [all(pair) for pair in marks]
                results[name][label] = {
                    "true": rate_interval([pair[0] for pair in marks]),
                    "false": rate_interval([pair[1] for pair in marks]),
                    "both": rate_interval(both),
                    "both, unseen": rate_interval(both[DEVELOPED_ON:]),
                }
            advance(1)
    classic = {}
    for author in ("ullman", "kosinski"):
        items = free_text(data_path(f"stories/ullman_kosinski/{author}.csv"))[
            : 0 if experiment.quick else None
        ]
        classic[author] = {
            label: [right(answerer, item) for item in items]
            for label, answerer in (readers | {"offline": offline}).items()
        }

    with canvas(experiment.figure(), size=(8, 5)) as (_, axes):
        for label, colour, marker in zip(readers, COLOURS, "os", strict=False):
            draw_estimates(
                axes,
                list(results),
                [row[label]["both"] for row in results.values()],
                color=colour,
                fmt=marker,
                label=label,
                alpha=0.85,
            )
        axes.axvline(0.25, linestyle="--", color=GREY, linewidth=1, label="two coin flips")
        axes.set(xlim=(0, 1.02), xlabel="share of stories right in both forms (95% interval)", title="BigToM")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=3)
    rows = [
        [
            name,
            row["neural"]["both"].n,
            row["neural"]["true"].mean,
            row["neural"]["false"].mean,
            row["neural"]["both"],
            row["neural"]["both, unseen"],
            row["baseline"]["both"],
        ]
        for name, row in results.items()
    ]
    header = [
        "condition",
        "stories",
        "neural: true belief",
        "false belief",
        "both",
        f"both, past the first {DEVELOPED_ON}",
        "baseline: both",
    ]
    counts = [
        [author.title(), len(marks["neural"]), *map(sum, marks.values())] for author, marks in classic.items()
    ]
    plain = {
        name: {label: {k: e.to_dict() for k, e in by.items()} for label, by in row.items()}
        for name, row in results.items()
    }
    tables = [
        Table("BigToM, choices shuffled", header, rows),
        Table("Items right", ["set", "items", "neural", "baseline", "offline"], counts),
    ]
    experiment.record({"bigtom": plain, "classic": classic}, tables, seeds=[SEED])


if __name__ == "__main__":
    main()

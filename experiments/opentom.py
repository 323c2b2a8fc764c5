"""The neural reader on OpenToM's location questions, in their own wording, beside two baselines."""

import argparse
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from common import Experiment, data_path, leave_out

from bayestom import BayestomError
from bayestom.beliefs import Entailment, NeuralReader, Tracker
from bayestom.core.progress import progress
from bayestom.core.stats import rate_interval
from bayestom.report import Table

FILES = ("location_cg_fo", "location_fg_fo_new", "location_fg_so_new")
SURE = 0.8


class Item(NamedTuple):
    """One question. `places` are the first and the last, and `people` the chain of believers."""

    story: str
    question: str
    answer: str
    thing: str
    places: tuple[str, str]
    people: list[str]

    @property
    def choices(self) -> list[str]:
        return ["No", "Yes"] if self.answer in ("Yes", "No") else sorted(self.places)

    @property
    def as_it_is(self) -> str:
        """The answer of someone who reads the facts perfectly and ignores beliefs."""
        if self.answer in ("Yes", "No"):
            return "No"
        return self.places[0] if "in the beginning" in self.question else self.places[1]

    @property
    def groups(self) -> list[str]:
        held = ["true beliefs" if self.answer == self.as_it_is else "false beliefs"] if self.people else []
        return ["all", f"order {len(self.people)}", *held]


class Answer(NamedTuple):
    text: str
    unwarned: bool = False  # given at a probability of SURE or more, with nothing flagged


Answerer = Callable[[Item], Answer]


def load() -> list[list[Item]]:
    """Each story's questions, in the order of the stories' ids."""
    stories, *questions = (
        json.loads(data_path(f"stories/opentom/{name}.json").read_text(encoding="utf-8"))
        for name in ("meta_data", *FILES)
    )

    def item(story: dict, asked: dict) -> Item:
        plot = story["plot_info"]
        people = re.findall(rf"\b(?:{plot['mover']}|{plot['observer']})\b", asked["question"])
        places = plot["original_place"], plot["move_to_place"]
        return Item(story["narrative"], asked["question"], asked["answer"], plot["eoi"], places, people)

    return [
        [item(stories[key], asked) for file in questions for asked in file[key]] for key in sorted(stories)
    ]


def tracking(reader: NeuralReader) -> Answerer:
    def answer(item: Item) -> Answer:
        tracker = Tracker(reader=reader)
        tracker.read(item.story)
        try:
            reply = tracker.ask(item.question, item.choices)
        except BayestomError as error:
            if "cannot load" in str(error) or "extra" in str(error):
                leave_out(str(error))
            return Answer("refused")
        return Answer(reply.answer, reply.probabilities.get(reply.answer, 0.0) >= SURE and not reply.unread)

    return answer


def asking_directly(model: Entailment) -> Answerer:
    """The model reads the whole story, and weighs "A thinks that the thing is in the place" for each."""

    def answer(item: Item) -> Answer:
        thinking = "".join(f"{name} thinks that " for name in item.people)
        when, verb = ("At first", "was") if "in the beginning" in item.question else ("In the end", "is")
        claims = [f"{when}, {thinking}the {item.thing} {verb} in {place}." for place in item.places]
        first, last = (entails - denies for entails, denies in model([(item.story, c) for c in claims]))
        return Answer((("Yes", "No") if item.answer in ("Yes", "No") else item.places)[int(last > first)])

    return answer


def score(answerer: Answerer, stories: Sequence[Sequence[Item]], name: str) -> dict[str, dict]:
    marks = defaultdict[str, list[bool]](list)
    with progress(name, len(stories)) as advance:
        for items in stories:
            for item in items:
                given = answerer(item)
                for group in item.groups:
                    marks[group].append(given.text == item.answer)
                marks["wrong, sure and unflagged"].append(given.unwarned and given.text != item.answer)
            advance(1)
    return {group: rate_interval(marks[group]) for group in sorted(marks)}


def seconds_a_story(stories: Sequence[Sequence[Item]]) -> float:
    """CPU time for a story's eight questions, with the model loaded and no verdict kept from before."""
    model = Entailment(cache=False)
    model([("It is loaded.", "It is ready.")])
    answerer, started = tracking(NeuralReader(model)), time.process_time()
    for item in (item for items in stories for item in items):
        answerer(item)
    return (time.process_time() - started) / len(stories)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--direct", type=int, default=10, help="stories a half for the model asked directly")
    experiment, stories, model = Experiment(__file__, __doc__, parser), load(), Entailment()
    neural = tracking(NeuralReader(model))
    halves = {"held out": stories[1::2], "development": stories[::2]}
    if experiment.quick:
        halves = {"development": [stories[0][:2]]}
    results = {}
    for half, chosen in halves.items():
        results[f"{half}: neural reader"] = score(neural, chosen, half)
        results[f"{half}: ignoring beliefs"] = score(lambda item: Answer(item.as_it_is), chosen, half)
        if not experiment.quick and (few := chosen[: experiment.options.direct]):
            results[f"{half}, first {len(few)}: neural reader"] = score(neural, few, half)
            results[f"{half}, first {len(few)}: model asked directly"] = score(
                asking_directly(model), few, half
            )
    seconds = None if experiment.quick else seconds_a_story(stories[1::2][:5])
    rows = [[name, group, rate.n, rate] for name, groups in results.items() for group, rate in groups.items()]
    notes = [f"{seconds:.1f} CPU seconds a story, over five held-out stories."] if seconds else []
    table = Table(
        "OpenToM, location questions", ["stories and reader", "questions", "n", "share"], rows, notes
    )
    plain = {
        name: {group: rate.to_dict() for group, rate in groups.items()} for name, groups in results.items()
    }
    experiment.record({"scores": plain, "cpu_seconds_a_story": seconds}, [table], seeds=[])


if __name__ == "__main__":
    main()

"""The tracker's speed: short stories from raw text, and long ones among fifty agents."""

import random
import resource
import sys
import time
from statistics import fmean

from bayestom.beliefs import Question, Tracker
from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.rates import rates_of

AGENTS = [f"Agent{i}" for i in range(50)]
ROOMS = ["kitchen", "garden", "attic", "cellar", "study"]
CONTAINERS = [
    f"{colour}_{kind}" for colour in ("red", "green", "blue") for kind in ("box", "crate", "drawer", "basket")
]
THINGS = ["apple", "hat", "melon", "scarf", "turnip", "belt", "lemon", "coat"]


def short_story(rng: random.Random) -> tuple[str, list[str]]:
    """A story of ToMi's shape with its six questions. The names are random, so stories share little."""
    a, b, c = (
        "".join(rng.choice("bdfklmnprv") + rng.choice("aiou") for _ in range(3)).title() for _ in range(3)
    )
    (room, other), (first, second), thing = (
        rng.sample(ROOMS, 2),
        rng.sample(CONTAINERS, 2),
        rng.choice(THINGS),
    )
    lines = [
        f"{a} entered the {room}.",
        f"{b} entered the {room}.",
        f"{c} entered the {other}.",
        f"The {thing} is in the {first}.",
    ]
    rest = [
        f"{b} exited the {room}.",
        f"{a} moved the {thing} to the {second}.",
        f"{c} likes the {rng.choice(THINGS)}",
        f"{c} exited the {other}.",
    ]
    questions = [f"Where was the {thing} at the beginning?", f"Where is the {thing} really?"]
    for one, two in ((a, b), (b, a)):
        questions += [
            f"Where will {one} look for the {thing}?",
            f"Where does {one} think that {two} searches for the {thing}?",
        ]
    return "\n".join(f"{i} {line}" for i, line in enumerate(lines + rng.sample(rest, 4), 1)), questions


def long_story(count: int, rng: random.Random) -> list[ev.Event]:
    """Comings and goings, moves of twenty things, and a tenth each of claims and searches."""
    events: list[ev.Event] = [ev.Enter(agent, rng.choice(ROOMS)) for agent in AGENTS]
    while len(events) < count:
        (agent, other), number, draw = rng.sample(AGENTS, 2), rng.randrange(20), rng.random()
        thing, place = f"item{number}", f"{ROOMS[number % 5]} {rng.choice(CONTAINERS)}"
        if draw < 0.4:
            events.append(ev.Enter(agent, rng.choice(ROOMS)) if draw < 0.3 else ev.Leave(agent))
        elif draw < 0.8:
            events.append(ev.Place(thing, place, agent))
        else:
            events.append(
                ev.Tell(agent, thing, place, (other,)) if draw < 0.9 else ev.Search(agent, place, thing)
            )
    return events


def questions_a_second(stories: list[tuple[str, list[str]]]) -> float:
    """Each question gets a new tracker, which reads the story from its text."""
    started = time.process_time()
    for text, questions in stories:
        for question in questions:
            tracker = Tracker("tomi")
            tracker.read(text)
            tracker.ask(question)
    return sum(len(questions) for _, questions in stories) / (time.process_time() - started)


def in_words(event: ev.Event) -> str:
    match event:
        case ev.Enter(agent, room):
            return f"{agent} enters the {room}."
        case ev.Place(thing, place, by):
            return f"{by} moves the {thing} to the {place}."
        case ev.Tell(speaker, thing, place, (listener,)):
            return f"{speaker} tells {listener} that the {thing} is in the {place}."
        case ev.Search(agent, place, thing):
            return f"{agent} looks for the {thing} in the {place}."
    return f"{event.people()[0]} leaves."


def seconds_for(count: int, seed: int = 0, as_text: bool = False) -> float:
    """To take in the events, and to ask about five things at order 4."""
    events, tracker = long_story(count, random.Random(seed)), Tracker()
    things = list(dict.fromkeys(event.thing for event in events if isinstance(event, ev.Place)))
    text, started = " ".join(map(in_words, events)), time.process_time()
    if as_text:
        tracker.read(text)
    else:
        tracker.observe(*events)
    for number, thing in enumerate(things[:5]):
        tracker.ask(Question("belief", thing, AGENTS[number : number + 4]))
    assert not tracker.unread
    return time.process_time() - started


def measure(quick: bool) -> dict[str, float]:
    """CPU time, after start-up."""
    rng, size = random.Random(0), 1_000 if quick else 10_000
    questions_a_second([short_story(rng)])
    seconds_for(200)
    tabulated = rates_of.cache_info().misses
    rate = questions_a_second([short_story(rng) for _ in range(50 if quick else 500)])
    unshared = [
        (text, [rng.choice(asked)])
        for text, asked in (short_story(rng) for _ in range(100 if quick else 1000))
    ]
    cold = questions_a_second(unshared)
    seeds = range(1 if quick else 3)
    small, large = (fmean(seconds_for(count, seed) for seed in seeds) for count in (size // 10, size))
    small_text, large_text = (
        fmean(seconds_for(count, seed, True) for seed in seeds) for count in (size // 10, size)
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {
        "tracker_questions_per_second": rate,
        "tracker_new_stories_per_second": cold,
        "tracker_tabulations_after_start": rates_of.cache_info().misses - tabulated,
        "tracker_long_story_events": size,
        "tracker_long_story_seconds": large,
        "tracker_tenfold_cost_ratio": large / small,
        "tracker_long_text_seconds": large_text,
        "tracker_tenfold_text_cost_ratio": large_text / small_text,
        "tracker_peak_megabytes": peak,
    }

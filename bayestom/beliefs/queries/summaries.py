"""Views over many beliefs at once: the false ones, and a topic's timeline."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from bayestom.beliefs.events import CONTENTS, LOCATION
from bayestom.beliefs.mind.atoms import Belief
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.story.steps import UNKNOWN, Kind, Topic

MAX_MOMENTS = 40


class FalseBelief(NamedTuple):
    """Someone's belief, the truth, and the probability that they believe something else than that."""

    belief: Belief
    truth: str
    probability: float

    def to_dict(self) -> dict[str, Any]:
        return {**self.belief.to_dict(), "truth": self.truth, "probability": self.probability}


class Timeline(NamedTuple):
    """A topic after each event that bore on it.

    Attributes:
        times: The events' indices.
        events: The events, in words.
        truth: The true value after each.
        beliefs: For each chain of believers, its probabilities after each, given the story until then.
    """

    thing: str
    attribute: str
    times: list[int]
    events: list[str]
    truth: list[str]
    beliefs: dict[tuple[str, ...], list[dict[str, float]]]


def main_topics(story: FilteredStory) -> Iterator[Topic]:
    """The topics, less people's whereabouts and the contents that only mirror a thing's place."""
    people = set(story.history.people)
    for topic, steps in story.history.steps.items():
        if topic.attribute == CONTENTS and not any(step.kind is Kind.LABEL for step in steps):
            continue
        if not (topic.attribute == LOCATION and topic.thing in people):
            yield topic


def false_beliefs(story: FilteredStory, agents: Sequence[str], at_least: float) -> list[FalseBelief]:
    found = []
    for topic in main_topics(story):
        truth = story.truth(topic)
        for alike in _placed_alike(story, topic, agents) if truth != UNKNOWN else ():
            probs = story.distribution(topic, alike[:1])
            chance = sum(p for value, p in probs.items() if value not in (truth, UNKNOWN))
            if chance >= at_least and chance > 0:
                belief = story.belief(topic, alike[:1])
                found += [FalseBelief(replace(belief, holder=agent), truth, chance) for agent in alike]
    return sorted(found, key=lambda item: -item.probability)


def _placed_alike(story: FilteredStory, topic: Topic, agents: Sequence[str]) -> Iterable[list[str]]:
    """Groups who believe the same, as they had the same access to every sight. One member stands for each."""
    steps = story.history.steps[topic]
    if any(step.kind is not Kind.SHOW for step in steps):
        return [[agent] for agent in agents]
    views = [({**step.audience.room, **step.audience.stated}, step.audience.others) for step in steps]
    groups = defaultdict[Hashable, list[str]](list)
    for agent in agents:
        own = story.partners.get(agent), story.history.feelings.get((agent, topic.thing))
        groups[own, tuple([access.get(agent, others) for access, others in views])].append(agent)
    return groups.values()


def timeline(story: FilteredStory, topic: Topic, chains: Sequence[tuple[str, ...]]) -> Timeline:
    """The last `MAX_MOMENTS` moments: the topic's steps, and the comings and goings of those drawn."""
    moments = {step.time for step in story.history.steps.get(topic, ())}
    for agent in {agent for chain in chains for agent in chain}:
        moments |= {step.time for step in story.history.steps.get(Topic(agent, LOCATION), ())}
    times = sorted(moments)[-MAX_MOMENTS:]
    beliefs = {chain: [story.distribution(topic, chain, time + 1) for time in times] for chain in chains}
    truth = [story.truth(topic, time + 1) for time in times]
    return Timeline(*topic, times, [str(story.events[time]) for time in times], truth, beliefs)

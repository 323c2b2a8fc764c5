"""What someone wants: as the story says, or as their last search shows."""

import numpy as np

from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.mind.moves import NONE, OTHER, SAME
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.beliefs.story.steps import UNKNOWN, Topic
from bayestom.inference.posterior import Posterior, log

# A liked thing is up to 1 + LIKING times as likely to be wanted, and a disliked one that much less.
LIKING = 4.0


def wanted(story: FilteredStory, question: Question) -> Reply:
    """P(the thing that the last holder wants)."""
    agent = question.holders[-1]
    wishes = [
        (t, wish)
        for t, wish in story.history.wishes.get(agent, ())
        if question.before is None or t < question.before
    ]
    for time, wish in reversed(wishes):
        if isinstance(wish, ev.Want | ev.Search) and wish.thing:
            return Reply.of({wish.thing: 1.0}, f"[{time}] {wish}", [time])
    holders = {event.place for event in story.events if isinstance(event, ev.Place)}
    things = [
        t.thing
        for t in story.history.truth
        if t.attribute == ev.LOCATION and t.thing not in holders and t.thing not in story.history.people
    ]
    if not wishes or not things:
        return Reply.of({UNKNOWN: 1.0}, f"{agent} has shown no wish.")
    time, wish = wishes[-1]
    place = str(wish.place if isinstance(wish, ev.Search) else getattr(wish, "thing", None))
    weights, likelihoods, lines = (
        {},
        [],
        [f"[{time}] {wish} -> {agent} goes where they believe the wanted thing to be."],
    )
    for thing in things:
        topic = Topic(thing, ev.LOCATION)
        probs, feeling = story.distribution(topic, [agent], time), story.history.feelings.get((agent, thing))
        kernel, here = story.filter(topic).mover.search_kernel()[0].sum(axis=1), probs.get(place, 0.0)
        likelihoods.append(
            here * kernel[SAME] + probs[UNKNOWN] * kernel[NONE] + (1 - here - probs[UNKNOWN]) * kernel[OTHER]
        )
        weights[thing] = (1 + LIKING * feeling.intensity) ** feeling.valence if feeling else 1.0
        lines.append(f"P({agent} then placed {thing} at {place}) = {here:.2f}.")
    posterior = Posterior.over("want", weights).update(log(np.maximum(likelihoods, 1e-300)))
    return Reply.of(posterior.marginal(), "\n".join(lines[:13]), [time])

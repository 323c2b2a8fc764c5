"""The answer to each kind of question."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.mind.filtering import TopicFilter
from bayestom.beliefs.mind.moves import NONE, OTHER, SAME
from bayestom.beliefs.queries.explain import explain_belief, quote
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.beliefs.story.steps import UNKNOWN, Kind, Topic
from bayestom.inference.posterior import Posterior, log

NOBODY = "nobody"
LIKING = (
    4.0  # a liked thing is up to 1 + LIKING times as likely to be wanted, and a disliked one that much less
)


def _topic(question: Question) -> Topic:
    return Topic(str(question.thing), question.attribute)


def _filter(story: FilteredStory, question: Question) -> TopicFilter:
    return story.filter(_topic(question), question.before)


def _yes_or_no(chance: float, question: Question, grounds: Reply, claim: str) -> Reply:
    chance = min(1.0, max(0.0, chance))
    yes = 1 - chance if question.negated else chance
    explanation = f"{grounds.explanation}\nP({claim}) = {chance:.2f}.".lstrip()
    return Reply.of({"no": 1 - yes, "yes": yes}, explanation, grounds.events, grounds.exact)


def _fact(story: FilteredStory, question: Question) -> Reply:
    topic_filter = _filter(story, question)
    changes = [step for step in topic_filter.steps if step.changed]
    if not changes:
        return _hearsay(story, topic_filter)
    resting = [step for step in changes[:-1] if step.value not in story.history.people] + changes[-1:]
    if question.kind == "memory":
        changes = resting[:1]
    elif question.kind == "previous":
        changes = [step for step in resting if step.value != changes[-1].value][-1:] or changes
    value = changes[-1].value
    if question.kind == "mover":
        changes = [step for step in changes if question.value in (None, step.value)]
        value = (changes[-1].actor or UNKNOWN) if changes else NOBODY
    return Reply.of({value: 1.0}, f"{quote(story, changes)}\nSo: {value}.", [step.time for step in changes])


def _moved(story: FilteredStory, question: Question) -> Reply:
    """Whether the thing was ever moved (by the holder), or was ever at the place asked about."""
    changes = [step for step in _filter(story, question).steps if step.changed]
    found = [
        step
        for step in (changes if question.value else changes[1:])
        if question.value in (None, step.value)
        and (not question.holders or step.actor == question.holders[0])
    ]
    shown = found or changes
    grounds = Reply.of({UNKNOWN: 1.0}, quote(story, shown), [step.time for step in shown])
    return _yes_or_no(float(bool(found)), question, grounds, "the story tells of it")


def _hearsay(story: FilteredStory, topic_filter: TopicFilter) -> Reply:
    """With no narrated fact, the last claim is taken as far as it was meant."""
    for position, step in reversed(list(enumerate(topic_filter.steps))):
        if step.kind is Kind.TELL and not step.denied:
            meant = topic_filter.sincere(position)
            note = f"{quote(story, [step])}\nWe have only the word of {step.actor}, meant with probability {meant:.2f}."
            return Reply.of({UNKNOWN: 1 - meant, step.value: meant}, note, [step.time], topic_filter.exact)
    return Reply.of({UNKNOWN: 1.0}, "The story does not say.")


def _belief(story: FilteredStory, question: Question) -> Reply:
    topic_filter, (chain, kept) = _filter(story, question), story.reduce(question.holders)
    probs = story.distribution(topic_filter.topic, question.holders, question.before)
    first = next((step.value for step in topic_filter.steps if step.changed), None)
    notes = []
    if first and not story.settings.preset.admit_ignorance and question.kind in ("belief", "look"):
        ignorance = probs.pop(UNKNOWN)
        probs[first] += ignorance
        if ignorance > 0.5:
            notes.append("They shared no event; this preset then answers with the first place told.")
    if len(question.holders) > story.settings.max_depth:
        how = f"pruned, and keeps {kept:.0%} of its confidence" if kept < 1 else "collapsed, as it repeats"
        notes.append(f"The chain of {len(question.holders)} was {how}.")
    explanation, events = explain_belief(story, topic_filter, chain, probs)
    return Reply.of(probs, "\n".join([explanation, *notes]), events, topic_filter.exact)


def _look(story: FilteredStory, question: Question) -> Reply:
    belief = _belief(story, question)
    probs, kernel = belief.probabilities, _filter(story, question).mover.search_kernel()[0].sum(axis=1)
    places = [value for value in probs if value != UNKNOWN]
    if len(places) < 2:
        return belief
    believed = sum(probs[place] for place in places)
    looks = {
        place: probs[place] * kernel[SAME] + (believed - probs[place]) * kernel[OTHER] for place in places
    }
    return Reply.of(
        probs | {place: float(p) for place, p in looks.items()},
        belief.explanation,
        belief.events,
        belief.exact,
    )


def chance_of(story: FilteredStory, question: Question, probs: dict[str, float]) -> float:
    """P(the belief is false) for "false_belief" and "who_is_wrong"; otherwise P(it is right, or as asked)."""
    truth = story.truth(_topic(question), question.before)
    if question.kind in ("false_belief", "who_is_wrong"):
        return (
            0.0 if truth == UNKNOWN else sum(p for value, p in probs.items() if value not in (truth, UNKNOWN))
        )
    if question.value is None and truth == UNKNOWN:
        return 1 - probs[UNKNOWN]
    return probs.get(question.value or truth, 0.0)


def _accuracy(story: FilteredStory, question: Question) -> Reply:
    belief, truth = _belief(story, question), story.truth(_topic(question), question.before)
    if len(question.holders) > 1:  # the truth is the one that the outer believers hold
        outer = _belief(story, replace(question, holders=question.holders[:-1]))
        agreed = sum(p * outer.probabilities[v] for v, p in belief.probabilities.items() if v != UNKNOWN)
        wrong = (1 - belief.probabilities[UNKNOWN]) * (1 - outer.probabilities[UNKNOWN]) - agreed
        chance, truth = (agreed if question.kind == "knows" else wrong), f"{outer.answer}, in their view"
    else:
        chance = chance_of(story, question, belief.probabilities)
    claim = f"the belief is {'right' if question.kind == 'knows' else 'false'}; the truth is {truth}"
    return _yes_or_no(chance, question, belief, claim)


def _saw(story: FilteredStory, question: Question) -> Reply:
    topic_filter, agent = _filter(story, question), question.holders[-1]
    changes = [
        i
        for i, step in enumerate(topic_filter.steps)
        if step.changed and question.value in (None, step.value)
    ]
    if not changes:
        return Reply.of({"no": 1.0, "yes": 0.0}, "The story tells of no such change.")
    if len(question.holders) > 1:
        step = topic_filter.steps[changes[-1]]
        chance = topic_filter.perceived(question.holders[0], changes[-1])
        for depth in range(1, len(question.holders)):
            chance *= topic_filter.mover.perceives(
                step, question.holders[depth], question.holders[:depth], 1.0
            )
    else:
        chance = topic_filter.perceived(agent, changes[-1])
    return _yes_or_no(
        chance,
        question,
        _belief(story, question),
        f"{agent} saw event {topic_filter.steps[changes[-1]].time}",
    )


def _honesty(story: FilteredStory, question: Question) -> Reply:
    topic_filter, speaker = _filter(story, question), question.holders[0]
    said = [
        i for i, step in enumerate(topic_filter.steps) if step.kind is Kind.TELL and step.actor == speaker
    ]
    grounds = _belief(story, question)
    if question.kind == "honest":
        return _yes_or_no(topic_filter.honest(speaker), question, grounds, f"{speaker} is honest")
    chance = 1 - topic_filter.sincere(said[-1]) if said else 0.0
    return _yes_or_no(
        chance, question, grounds, f"the last words of {speaker} about {question.thing} were a lie"
    )


def _want(story: FilteredStory, question: Question) -> Reply:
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


def _who(story: FilteredStory, question: Question) -> Reply:
    """Each person's own probability; the answer lists those above one half."""
    topic, chances = _topic(question), {}
    for agent in story.history.people:
        chance = chance_of(story, question, story.distribution(topic, [agent], question.before))
        chances[agent] = 1 - chance if question.negated else chance
    changes = [step for step in _filter(story, question).steps if step.changed]
    note = f"{quote(story, changes)}\nEach probability is one person's own, so they need not sum to one."
    reply = Reply.of(
        chances or {NOBODY: 1.0}, note, [step.time for step in changes], story.filter(topic).exact
    )
    return replace(reply, answer=", ".join(agent for agent, p in chances.items() if p > 0.5) or NOBODY)


def _agree(story: FilteredStory, question: Question) -> Reply:
    beliefs = [
        _belief(story, replace(question, kind="belief", holders=[agent])) for agent in question.holders
    ]
    chance = sum(
        float(np.prod([b.probabilities[v] for b in beliefs]))
        for v in beliefs[0].probabilities
        if v != UNKNOWN
    )
    grounds = replace(beliefs[0], explanation="\n".join(belief.explanation for belief in beliefs))
    return _yes_or_no(chance, question, grounds, "they hold the same belief")


_OPEN: dict[str, Callable[[FilteredStory, Question], Reply]] = {
    **dict.fromkeys(("reality", "memory", "previous"), _fact),
    "belief": _belief,
    "look": _look,
    "want": _want,
}
_CLOSED: dict[str, Callable[[FilteredStory, Question], Reply]] = {
    **dict.fromkeys(("knows", "false_belief"), _accuracy),
    **dict.fromkeys(("lied", "honest"), _honesty),
    **dict.fromkeys(("who_knows", "who_is_wrong", "who_believes"), _who),
    "mover": _fact,
    "moved": _moved,
    "saw": _saw,
    "agree": _agree,
}


def answer(story: FilteredStory, question: Question) -> Reply:
    """The reply to a question whose names are the story's own."""
    if question.kind in _CLOSED:
        return _CLOSED[question.kind](story, question)
    reply = _OPEN[question.kind](story, question)
    if question.value is None:
        return reply
    return _yes_or_no(reply.probabilities.get(question.value, 0.0), question, reply, question.value)

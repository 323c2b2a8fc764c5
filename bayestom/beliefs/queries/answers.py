"""The answer to each kind of question."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.mind.filtering import TopicFilter
from bayestom.beliefs.mind.moves import OTHER, SAME
from bayestom.beliefs.queries.containment import AND, asks_for_several, room_of, several_contents
from bayestom.beliefs.queries.explain import explain_belief, quote
from bayestom.beliefs.queries.questions import Question, Reply
from bayestom.beliefs.queries.wishes import wanted
from bayestom.beliefs.story.steps import UNKNOWN, Kind, Topic

NOBODY = "nobody"


def _filter(story: FilteredStory, question: Question) -> TopicFilter:
    return story.filter(question.topic, question.before)


def _yes_or_no(chance: float, question: Question, grounds: Reply, claim: str) -> Reply:
    chance = min(1.0, max(0.0, chance))
    yes = 1 - chance if question.negated else chance
    explanation = f"{grounds.explanation}\nP({claim}) = {chance:.2f}.".lstrip()
    return Reply.of({"no": 1 - yes, "yes": yes}, explanation, grounds.events, grounds.exact)


def _fact(story: FilteredStory, question: Question) -> Reply:
    topic_filter = _filter(story, question)
    changes = [s for s in topic_filter.steps if s.changed or (s.news and s.sincere is not False)]
    if not changes:
        return Reply.of({UNKNOWN: 1.0}, "The story does not say.")
    resting = [step for step in changes[:-1] if step.value not in story.history.people] + changes[-1:]
    if question.kind == "memory":
        changes = resting[:1]
    elif question.kind == "previous":
        changes = [step for step in resting if step.value != changes[-1].value][-1:] or changes
    last = changes[-1]
    if question.kind == "mover":
        changes = [step for step in changes if step.changed and question.value in (None, step.value)]
        probs = {(changes[-1].actor or UNKNOWN) if changes else NOBODY: 1.0}
    else:
        probs = story.reality(question.topic, last.time + 1) if last.news else {last.value: 1.0}
    reply = Reply.of(probs, quote(story, changes), [step.time for step in changes], topic_filter.exact)
    source = f"We have only the word of {last.actor}. " if last.news else ""
    return replace(reply, explanation=f"{reply.explanation}\n{source}So: {reply.answer}.")


def _label(story: FilteredStory, question: Question) -> Reply:
    steps = story.filter(Topic(str(question.thing), ev.CONTENTS), question.before).steps
    labels = [step for step in steps if step.kind is Kind.LABEL]
    if not labels:
        return Reply.of({UNKNOWN: 1.0}, "The story tells of no label on it.")
    first = next(step for step in labels if step.value == labels[-1].value)
    return Reply.of({first.value: 1.0}, quote(story, [first]), [first.time])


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
    truth = story.truth(question.topic, question.before)
    if question.kind in ("false_belief", "who_is_wrong"):
        return (
            0.0 if truth == UNKNOWN else sum(p for value, p in probs.items() if value not in (truth, UNKNOWN))
        )
    if question.value is None and truth == UNKNOWN:
        return 1 - probs[UNKNOWN]
    return probs.get(question.value or truth, 0.0)


def _accuracy(story: FilteredStory, question: Question) -> Reply:
    belief, truth = _belief(story, question), story.truth(question.topic, question.before)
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


def _who(story: FilteredStory, question: Question) -> Reply:
    """Each person's own probability; the answer lists those above one half."""
    topic, chances = question.topic, {}
    for agent in story.history.people:
        chance = chance_of(story, question, story.distribution(topic, [agent], question.before))
        chances[agent] = 1 - chance if question.negated != (question.kind == "who_needs_telling") else chance
    changes = [step for step in _filter(story, question).steps if step.changed or step.news]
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
    "label": _label,
    "want": wanted,
}
_CLOSED: dict[str, Callable[[FilteredStory, Question], Reply]] = {
    **dict.fromkeys(("knows", "false_belief"), _accuracy),
    **dict.fromkeys(("lied", "honest"), _honesty),
    **dict.fromkeys(("who_knows", "who_is_wrong", "who_believes", "who_needs_telling"), _who),
    "mover": _fact,
    "moved": _moved,
    "saw": _saw,
    "agree": _agree,
}


def answer(story: FilteredStory, question: Question) -> Reply:
    """The reply to a question whose names are the story's own."""
    if question.kind in _CLOSED:
        if question.attribute == ev.ROOM:
            question = replace(question, attribute=ev.LOCATION)
        return _CLOSED[question.kind](story, question)
    ask = partial(_OPEN[question.kind], story)
    if question.attribute == ev.ROOM:
        reply = room_of(story, question, ask)
    elif asks_for_several(story, question):
        reply = several_contents(story, question, ask)
    else:
        reply = ask(question)
    if question.value is None:
        return reply
    chance = sum(
        p for value, p in reply.probabilities.items() if question.value in (value, *value.split(AND))
    )
    return _yes_or_no(chance, question, reply, question.value)

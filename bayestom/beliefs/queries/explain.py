"""The chain of events behind a belief, in words."""

from collections.abc import Sequence

from bayestom.beliefs.events import ABOUT
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.mind.filtering import TopicFilter
from bayestom.beliefs.story.steps import UNKNOWN, Access, Kind, Standing, Step

MAX_LINES = 12
_SIGHT = {
    Access.CERTAIN: "saw it",
    Access.PRESENT: "was there",
    Access.PRESUMED: "was presumably there",
    Access.GLANCING: "may have caught sight of it",
    Access.DISTRACTED: "was not attending",
    Access.ABSENT: "was not there",
    Access.BLIND: "did not see it",
}
_HEARING = {
    Standing.EYEWITNESS: "had seen it at first hand",
    Standing.FRESHER: "had been there later than the speaker",
    Standing.STALER: "knew no better",
    Standing.TRUSTING: "trusts the speaker",
    Standing.DISTRUSTING: "distrusts the speaker",
}


def chain_in_words(holders: Sequence[str]) -> str:
    return " ".join(f"{holder} {'think' if holder == 'I' else 'thinks'}" for holder in holders)


def _part(step: Step, agent: str, onlookers: Sequence[str], topic_filter: TopicFilter) -> str:
    access = step.audience.access(agent, onlookers)
    if not isinstance(access, Access):
        return f"{agent} took it in with probability {access:.2f}"
    if step.kind is Kind.BELIEVE:
        return "we are told so"
    if agent == step.actor:
        deed = {Kind.SHOW: "did it", Kind.TELL: "said it"}.get(
            step.kind, "did it, which is evidence of a belief"
        )
        return f"{agent} {deed}"
    if access is not step.audience.access(agent):
        return f"{agent} took it in secretly, and seemed not to"
    if step.kind in (Kind.TELL, Kind.LABEL):
        verb = "read" if step.kind is Kind.LABEL else "hear"
        if access > Access.PRESUMED:
            return f"{agent} did not {verb} it"
        hearer = step.hearer(agent)
        standing = hearer.as_seen_by(onlookers) if onlookers else hearer.standing
        note = f"{agent} could {verb} it and {_HEARING[standing]}"
        if step.actor and not onlookers:
            note += f" (P({step.actor} is honest) = {topic_filter.honest(step.actor):.2f})"
        return note
    return f"{agent} {_SIGHT[access]}"


def explain_belief(
    story: FilteredStory, topic_filter: TopicFilter, chain: Sequence[str], probs: dict[str, float]
) -> tuple[str, list[int]]:
    """The explanation, and the indices of its events."""
    value = max(probs, key=probs.__getitem__)
    steps = [
        step
        for step in topic_filter.steps
        if step.changed or step.kind is Kind.TELL or step.audience.access(chain[0]) is not Access.BLIND
    ]
    shown = steps[-MAX_LINES:]
    if len(steps) > MAX_LINES:
        source = story.source(topic_filter.topic, chain, value)
        if source is not None and source.time < shown[0].time:
            shown[0] = source
    lines = [f"({len(steps) - len(shown):,} other events are not listed.)"] if len(steps) > len(shown) else []
    for step in shown:
        parts = dict.fromkeys(_part(step, agent, chain[:i], topic_filter) for i, agent in enumerate(chain))
        lines.append(f"[{step.time}] {story.events[step.time]} -> {'; '.join(parts)}.")
    thing, attribute = topic_filter.topic
    subject = thing if attribute == ABOUT else f"the {attribute} of {thing}"
    outcome = "is not known" if value == UNKNOWN else f"is {value}"
    lines.append(f"So {chain_in_words(chain)}: {subject} {outcome} ({probs[value]:.2f}).")
    if not topic_filter.exact:
        lines.append(
            f"The honesty of {len(topic_filter.speakers)} speakers was sampled: "
            f"{topic_filter.effective_particles:.0f} effective particles."
        )
    return "\n".join(lines), list(dict.fromkeys(step.time for step in shown))


def quote(story: FilteredStory, steps: Sequence[Step]) -> str:
    return "\n".join(f"[{step.time}] {story.events[step.time]}" for step in steps[-MAX_LINES:])

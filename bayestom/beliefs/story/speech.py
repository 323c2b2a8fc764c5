"""What people say: who hears it, and whether it is news."""

from bayestom.beliefs import events as ev
from bayestom.beliefs.events import ABOUT, CONTENTS, LOCATION
from bayestom.beliefs.story.layout import AWAY
from bayestom.beliefs.story.sights import Sights
from bayestom.beliefs.story.steps import KNOWN, Audience, Hearer, Kind, Standing, Step, Topic


class Speech(Sights):
    """The part of `History` that deals with claims, mentions and trust."""

    def _within_earshot(self, event: ev.Tell | ev.Mention) -> Audience:
        world, speaker = self._world, event.speaker
        room = world.where.get(speaker, AWAY)
        if event.private or any(world.where.get(agent) != room for agent in event.listeners):
            audience = Audience({})
        else:
            world.attend(speaker)
            audience = world.audience(room, sense="deaf")
        hearing = (a for a in event.listeners if event.private or "deaf" not in self.traits.get(a, ()))
        world.show_to(audience, [speaker, *hearing])
        return audience

    def _mention(self, event: ev.Mention) -> None:
        self._last_speech = Step(self._time, Kind.SHOW, KNOWN, self._within_earshot(event), event.speaker)
        self.steps[Topic(event.thing, ABOUT)].append(self._last_speech)

    def _tell(self, event: ev.Tell) -> None:
        topic, audience = Topic(event.thing, event.attribute), self._within_earshot(event)
        hearsay_only = all(step.kind is Kind.TELL for step in self.steps.get(topic, ()))
        missed = self._missed_update(event, topic) if hearsay_only and not event.news else None
        news = (event.news or hearsay_only) and not missed and not event.negated
        hearers = {a: self._hearer(a, event.speaker, topic) for a in {*audience.room, *audience.stated}}
        if event.news or missed:
            hearers = {agent: _as_informed(agent, hearer, missed) for agent, hearer in hearers.items()}
        claims = [(topic, event.value)]
        if event.attribute in (LOCATION, CONTENTS):
            mirror = Topic(event.value, CONTENTS if event.attribute == LOCATION else LOCATION)
            claims.append((mirror, event.thing))
        for about, value in claims:
            self._last_speech = Step(
                self._time,
                Kind.TELL,
                value,
                audience,
                event.speaker,
                denied=event.negated,
                sincere=event.sincere,
                hearers=hearers,
                news=news,
            )
            self.steps[about].append(self._last_speech)

    def _missed_update(self, event: ev.Tell, topic: Topic) -> Step | None:
        """The latest news, if the speaker missed it and only repeats what they last heard."""
        news = [step for step in self.steps.get(topic, ()) if step.news and step.sincere is not False]
        heard = next((step for step in reversed(news) if step.audience.was_there(event.speaker)), None)
        return news[-1] if heard and heard.value == event.value != news[-1].value else None

    def _trust(self, event: ev.Trust) -> None:
        standing = self._standings[event.listener, event.speaker] = (
            Standing.TRUSTING if event.trusts else Standing.DISTRUSTING
        )
        step = self._last_speech
        if step is not None and step.actor == event.speaker and isinstance(step.hearers, dict):
            step.hearers[event.listener] = step.hearer(event.listener)._replace(standing=standing)


def _as_informed(agent: str, hearer: Hearer, missed: Step | None) -> Hearer:
    """Those who heard an update that the speaker `missed` know better. Anyone else is open to news."""
    if hearer.standing is Standing.DISTRUSTING:
        return hearer
    standing = Standing.EYEWITNESS if missed and missed.audience.was_there(agent) else Standing.STALER
    return hearer._replace(standing=standing, apparent=standing)

"""What a question is about: a thing and its attribute, or a subject that was spoken of."""

import re
from typing import NamedTuple

from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.reading.lexicon import grammar, key_of, stem
from bayestom.beliefs.reading.meaning.cast import Cast
from bayestom.beliefs.reading.questions.parts import Parts, cues
from bayestom.beliefs.story.steps import NOTHING, Kind, Topic

_KNOWS = r"\b(?:knows?|knew|aware|told|heard?|informed)\b"
_OF_A_SUBJECT = re.compile(rf"(?i)(.*?{_KNOWS}(?: \w+){{0,2}}?) (about|of|that) (.+)")
_ROOT_LETTERS = 6  # enough to match "promotion" with "promoted"


class Asked(NamedTuple):
    """A question's thing and attribute, and the values that it names."""

    thing: str | None
    attribute: str
    values: list[str]


def _roots(text: str) -> set[str]:
    words = set(re.findall(r"\w\w+", key_of(text))) - grammar.NEVER_NOUNS - grammar.ADVERBS
    return {stem(word).removesuffix("e")[:_ROOT_LETTERS] for word in words} - {"get", "be"}


def split_subject(text: str, cast: Cast) -> tuple[str, str | None]:
    """Cut "about the promotion" from a question, if one subject of talk has those words."""
    match = _OF_A_SUBJECT.fullmatch(text) if cast.subjects else None
    if not match:
        return text, None
    asked, tracked = _roots(re.sub(r"^\w+'s ", "", match[3])), cast.values.keys() | cast.place_of.keys()
    fitting = [subject for subject in cast.subjects - tracked if asked and asked <= _roots(subject)]
    best = min(fitting, key=lambda subject: (len(subject), subject), default=None)
    return (match[1], best) if best else (text, None)


def _main_thing(cast: Cast, story: FilteredStory) -> str | None:
    """What a question is about if it does not say: the last thing labelled, spoken of, moved or changed."""
    described = None
    for event in reversed(story.events):
        match event:
            case ev.Label(thing) | ev.Tell(thing=thing) | ev.Believe(thing=thing):
                return thing
            case ev.Place(thing, place, by) if place == by and thing not in cast.former:
                described = described or thing
            case ev.Place(thing, place) if place in cast.labelled and thing not in cast.former:
                return place
            case ev.Place(thing) if thing not in cast.holders:
                return thing
            case ev.Change(thing, by=by):
                if by:
                    return thing
                described = described or thing
    return described


def _attribute(thing: str, values: list[str], parts: Parts, story: FilteredStory, wh: str) -> str:
    steps = story.history.steps
    if wh in ("when", "how"):
        return ev.STATE
    if wh in ("which", "what", "where") and parts.words[parts.words.index(wh) + 1 :][:1] == ["room"]:
        return ev.LOCATION if thing in story.history.people else ev.ROOM
    others = [t for t in steps if t.thing == thing and t.attribute not in (ev.LOCATION, ev.ABOUT, ev.ROOM)]
    for topic in others:
        if wh != "where" and any(step.value in values for step in steps[topic]):
            return topic.attribute
    told = [t for t in others if t.attribute != ev.CONTENTS or any(s.kind is Kind.LABEL for s in steps[t])]
    if not told or wh == "which" or parts.has({"where"}):
        return ev.LOCATION
    unplaced = Topic(thing, ev.LOCATION) not in steps
    return told[0].attribute if wh == "what" or unplaced or told[0].attribute == ev.CONTENTS else ev.LOCATION


def topic_of(parts: Parts, wh: str, cast: Cast, story: FilteredStory) -> Asked:
    things, topics = list(dict.fromkeys(parts.things)), story.history.steps
    if parts.has({"empty"}) and things and not wh:
        return Asked(things[0], ev.CONTENTS, [NOTHING])
    loose = any(t in cast.place_of and t not in cast.holders and not cast.is_container(t) for t in things[:1])
    if wh == "what" and parts.has(cues.CONTAINS) and not (loose or parts.has(cues.PLACES - {"container"})):
        holders = [t for t in things if not cast.is_room(t)] or things
        last = cast.recent_thing(cast.labelled.__contains__, cast.is_container)
        container = holders[0] if holders else last
        if container not in cast.values or container in cast.holders:
            return Asked(container, ev.CONTENTS, [thing for thing in things if thing != container])
    tracked = [t for t in things if Topic(t, ev.LOCATION) in topics or Topic(t, ev.STATE) in topics]
    thing = min(tracked, key=cast.holders.__contains__, default=None)
    who_at = wh == "who" and parts.has(grammar.PLACING)
    names_a_place = who_at or wh in ("", "why") or parts.has({"it", "they", "or"})
    thing = thing or (things[0] if things and not names_a_place else _main_thing(cast, story))
    thing = f"{thing} price" if wh == "how" and f"{thing} price" in cast.values else thing
    values = [other for other in things if other != thing]
    labelled = [value for value in values if value in cast.labelled]
    if thing and labelled and not (wh or tracked[1:] or thing in cast.former):
        return Asked(labelled[0], ev.CONTENTS, [thing])  # "does she think that the tin holds rice?"
    return Asked(thing, _attribute(str(thing), values, parts, story, wh), values)

"""What a question's main clause asks: its kind, its topic and its chain of believers."""

from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.queries.questions import Question
from bayestom.beliefs.reading import nouns, verbs
from bayestom.beliefs.reading.cast import Cast
from bayestom.beliefs.reading.question_words import AT_FIRST, DOES, LOOKS, THINKS, WANTS, WRONG, Parts, scan
from bayestom.beliefs.reading.words import key_of
from bayestom.beliefs.story.steps import NOTHING, UNKNOWN, Kind, Topic
from bayestom.core.errors import BayestomError

_WH = ("where", "what", "which", "who", "when", "why", "how")
_INVERTED = ("be", "do", "will", "would", "have", "can", "could", "should", "might")
_MENTAL = THINKS | LOOKS | WANTS | verbs.SEE
_PLACES = verbs.words("container room place location spot position where")
_KNOWING = (
    THINKS
    | LOOKS
    | verbs.KNOW
    | verbs.SAY
    | verbs.words("right correct correctly true accurate match matches hear notice")
)
_MOVES = verbs.words("move relocate transfer shift hide put take")
_EXAMPLE = "Ask, for example, 'Where does Anne think Sally will look for the marble?'"


def _kind(parts: Parts, holders: list[str], wh: str, valued: bool) -> str:
    verb = parts.word_after(parts.people[-1][1]) if parts.people else ""
    if wh == "who":
        if parts.has(WRONG):
            return "who_is_wrong"
        if parts.has(("know", "see", "witness", "notice", "right", "correct", "true", "accurate", "aware")):
            return "who_knows"
        return (
            "who_believes"
            if parts.has(THINKS) and not holders
            else "belief"
            if holders
            else "mover"
            if parts.has(DOES - {"hold", "carry"})
            else "reality"
            if parts.has(("have", "hold", "carry"))
            else ""
        )
    if (
        wh == "what"
        and parts.people
        and (
            verb in WANTS
            or (verb in LOOKS and not parts.things)
            or parts.has(("goal",))
            or parts.words[-2:] == ["come", "for"]
        )
        and not parts.has(nouns.WITHIN | _PLACES)
    ):
        return "want"
    if not wh and parts.people:
        if parts.has(("lie", "truth")) and not parts.has(nouns.PLACING - {"to"}):
            return "lied"
        for kind, cues in (
            ("honest", ("honest", "liar")),
            ("agree", ("agree", "disagree", "same", "different", "differ")),
            ("false_belief", WRONG),
        ):
            if parts.has(cues):
                return kind
        if verb in verbs.SEE - {"look", "find"} | {"miss"} or any(
            parts.word_after(at) in ("see", "notice", "witness", "watch") for _, at in parts.people
        ):
            return "saw"
        if verb in WANTS:
            return "want"
        if not valued or verb == "find" or (parts.has(("know",)) and len(holders) == 1):
            return "knows" if parts.has(_KNOWING) else ""
    if holders:
        return "look" if verb in LOOKS - {"expect"} or parts.has(("look", "search")) else "belief"
    if not wh and (parts.has(("ever",)) or (parts.has(_MOVES) and (parts.past or parts.has(("have",))))):
        return "moved"
    if parts.has(("before", "previously", "earlier", "prior", "formerly")) or (
        wh and parts.has(("from",)) and not parts.has(AT_FIRST)
    ):
        return "previous"
    return "memory" if parts.has(AT_FIRST) else "reality"


def _opening(parts: Parts) -> str | None:
    """The question word; "" for a yes-or-no question, and `None` for no question that we can answer."""
    if parts.has(("probability", "likelihood", "chance", "chances", "odds")) or (
        parts.has(("how",)) and parts.has(("likely", "probable", "sure", "certain", "confident"))
    ):
        return ""
    first = next((word for word in parts.words if word in _WH or word in _INVERTED), None)
    return None if first in (None, "how") else first if first in _WH else ""


def _cast_roles(parts: Parts, wh: str, cast: Cast, minds: FilteredStory) -> list[str]:
    """Leave only the believers in `parts.people`, outermost first, and return those who did something.

    A person who is looked for becomes the question's thing.
    """
    if parts.people and all(map(cast.is_room, parts.things)) and not parts.has(("it", "they")):
        name, at = parts.people[-1]
        verb, findable = parts.word_after(at), Topic(name, ev.LOCATION) in minds.history.steps
        if (
            findable
            and (wh in ("where", "which") or parts.things)
            and (verb not in _MENTAL or (verb == "go" and parts.past))
        ):
            parts.things.insert(0, parts.people.pop()[0])
    doers = [person for person in parts.people if parts.word_after(person[1]) in DOES - _MENTAL - {"hold"}]
    parts.people = [person for person in parts.people if person not in doers]
    return [name for name, _ in doers]


def _topic(parts: Parts, wh: str, cast: Cast, minds: FilteredStory) -> tuple[str | None, str, list[str]]:
    """The thing asked about, its attribute, and the values that the question names."""
    things, topics = list(dict.fromkeys(parts.things)), minds.history.steps
    if parts.has(("empty",)) and things and not wh:
        return things[0], ev.CONTENTS, [NOTHING]
    held = (
        bool(things)
        and things[0] in cast.place_of
        and things[0] not in cast.holders
        and not cast.is_container(things[0])
    )
    which = held or parts.has(_PLACES)
    if (
        parts.words[0] == "what"
        and parts.has(nouns.WITHIN | {"contain", "hold", "contents", "under", "on"})
        and not which
    ):
        return (things[0] if things else cast.recent_thing(cast.is_container)), ev.CONTENTS, things[1:]
    tracked = [
        thing for thing in things if Topic(thing, ev.LOCATION) in topics or Topic(thing, "state") in topics
    ]
    thing = min(tracked, key=lambda name: name in cast.holders, default=None)
    names_a_place = (
        wh in ("", "why") or parts.has(("it", "they", "or")) or (wh == "who" and parts.has(nouns.PLACING))
    )
    thing = thing or (things[0] if things and not names_a_place else _main_thing(cast, minds))
    values = [other for other in things if other != thing]
    return thing, _attribute(thing, values, parts, minds, wh), values


def main_question(text: str, cast: Cast, minds: FilteredStory) -> tuple[Question, list[str]]:
    """The typed question, and the alternatives that it offers."""
    described = (
        steps
        for topic, steps in minds.history.steps.items()
        if topic.attribute not in (ev.LOCATION, ev.CONTENTS)
    )
    parts = scan(text, cast, {key_of(step.value): step.value for steps in described for step in steps})
    wh, unreadable = _opening(parts), BayestomError(f"cannot read the question {text!r:.200}. {_EXAMPLE}")
    if wh is None or not (parts.things or parts.people or parts.has(("it", "they", "who"))):
        raise unreadable
    doers = _cast_roles(parts, wh, cast, minds)
    holders = [name for name, _ in parts.people]
    if parts.has(("according", "opinion", "view", "perspective")) and parts.words[0] not in (
        "according",
        "in",
        "from",
        "'s",
    ):
        holders = holders[-1:] + holders[:-1]
    thing, attribute, values = _topic(parts, wh, cast, minds)
    options = values if parts.has(("or",)) and len(values) > 1 else []
    kind = _kind(parts, holders, wh or ("where" if options else ""), bool(values))
    if kind == "saw" and not parts.has(THINKS):
        holders = holders[:1]
    if kind == "moved":
        holders = doers[:1]
    asks_value = values and not options and (not wh or kind in ("who_believes", "mover"))
    value = thing if kind == "want" and not wh else values[-1] if asks_value else None
    denied = parts.has(("not",)) and (
        wh == "who" or parts.words[1:2] != ["not"] or bool(parts.people and parts.people[0][1] == 1)
    )  # "Isn't it ...?" denies nothing
    opposite = parts.has(("disagree", "different", "differ", "liar", "miss")) or (
        kind == "lied" and parts.has(("truth",))
    )
    if not kind or (kind == "reality" and not (wh or value or options)) or (denied and wh not in ("", "who")):
        raise unreadable
    return _in_time(
        Question(kind, thing, holders, attribute, value, denied != opposite), parts, doers, minds
    ), options


def _main_thing(cast: Cast, minds: FilteredStory) -> str | None:
    """What a question is about when it does not say: the last thing labelled, spoken of, moved or changed."""
    described = None
    for event in reversed(minds.events):
        match event:
            case ev.Label(thing) | ev.Tell(thing=thing) | ev.Believe(thing=thing):
                return thing
            case ev.Place(thing, place, by) if place == by and thing not in cast.former:
                described = described or thing
            case ev.Place(thing) if thing not in cast.holders:
                return thing
            case ev.Change(thing, by=by):
                if by:
                    return thing
                described = described or thing
    return described


def _attribute(thing: str | None, values: list[str], parts: Parts, minds: FilteredStory, wh: str) -> str:
    steps = minds.history.steps
    others = [topic for topic in steps if topic.thing == thing and topic.attribute != ev.LOCATION]
    for topic in others:
        if any(step.value in values for step in steps[topic]) and wh != "where":
            return topic.attribute
    labelled = [
        topic
        for topic in others
        if topic.attribute != ev.CONTENTS or any(s.kind is Kind.LABEL for s in steps[topic])
    ]
    if (
        labelled
        and wh not in ("where", "which")
        and not parts.has(("where",))
        and (
            wh == "what"
            or Topic(str(thing), ev.LOCATION) not in steps
            or labelled[0].attribute == ev.CONTENTS
        )
    ):
        return labelled[0].attribute
    return ev.LOCATION


def _in_time(question: Question, parts: Parts, doers: list[str], minds: FilteredStory) -> Question:
    """ "Where did Anne put it?" and "What did she think at first?" ask about an earlier moment."""
    topic = Topic(str(question.thing), question.attribute)
    steps = minds.history.steps.get(topic, [])
    if doers and question.kind in ("reality", "memory", "previous"):
        own = [step for step in steps if step.changed and step.actor == doers[0]]
        if not own:
            raise BayestomError(f"the story does not say that {doers[0]} moved {question.thing!r}.")
        kind = "previous" if question.kind == "previous" else "reality"
        return replace(question, kind=kind, before=own[0 if question.kind == "memory" else -1].time + 1)
    if question.kind == "belief" and parts.has(AT_FIRST) and (parts.past or not parts.has(("first",))):
        for step in steps[:50]:
            if minds.distribution(topic, question.holders, step.time + 1)[UNKNOWN] < 0.5:
                return replace(question, before=step.time + 1)
    return question

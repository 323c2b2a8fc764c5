"""A question's main clause as a typed question: its kind, its topic and its chain of believers."""

from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.queries.questions import Question
from bayestom.beliefs.reading.lexicon import key_of
from bayestom.beliefs.reading.meaning.cast import Cast
from bayestom.beliefs.reading.questions.kinds import kind_of, question_word
from bayestom.beliefs.reading.questions.parts import Parts, Scanner, cues
from bayestom.beliefs.reading.questions.topics import Asked, split_subject, topic_of
from bayestom.beliefs.story.steps import UNKNOWN, Topic
from bayestom.core.errors import BayestomError

_OF_THE_WORLD = ("reality", "memory", "previous")


def unreadable(text: str) -> BayestomError:
    example = "Where does Anne think Sally will look for the marble?"
    return BayestomError(f"cannot read the question {text!r:.200}. Ask, for example, {example!r}")


def _take_doers(parts: Parts, wh: str, cast: Cast, story: FilteredStory) -> list[str]:
    """Leave only believers in `parts.people`. A person who is looked for becomes the question's thing."""
    if parts.people and all(map(cast.is_room, parts.things)) and not parts.has({"it", "they"}):
        findable = Topic(parts.people[-1][0], ev.LOCATION) in story.history.steps
        only_goes = parts.verb not in cues.MENTAL or (parts.verb == "go" and parts.past)
        if findable and only_goes and (wh in ("where", "which") or parts.things):
            parts.things.insert(0, parts.people.pop()[0])
    deeds = cues.DOES - cues.MENTAL - {"hold"}
    doers = [(name, at) for name, at in parts.people if parts.word_after(at) in deeds]
    parts.people = [person for person in parts.people if person not in doers]
    return [name for name, _ in doers]


def _holders(parts: Parts, kind: str, doers: list[str]) -> list[str]:
    """The chain of believers, outermost first."""
    holders = [name for name, _ in parts.people]
    if parts.has(cues.VIEWPOINT) and parts.people and parts.people[-1][1] >= len(parts.words) - 2:
        holders = holders[-1:] + holders[:-1]  # "..., according to Ann?"
    if kind in (*_OF_THE_WORLD, "moved"):
        return doers[:1] if kind == "moved" else []
    return holders[:1] if kind == "saw" and not parts.has(cues.THINKS) else holders


def _with_first_place(asked: Asked, parts: Parts, story: FilteredStory) -> Asked:
    """In a yes-or-no question, "its initial location" and "still there" stand for the thing's first place."""
    still_there = "still" in parts.words and "there" in parts.words
    means_first = still_there or (parts.has(cues.AT_FIRST) and parts.has(cues.PLACES))
    steps = story.history.steps.get(Topic(str(asked.thing), asked.attribute), [])
    places = [step.value for step in steps if step.changed and step.value not in story.history.people]
    if asked.values or not (means_first and places):
        return asked
    parts.words = [word for word in parts.words if word not in cues.AT_FIRST | {"same"}]
    return asked._replace(values=places[:1])


def _is_negated(parts: Parts, wh: str, kind: str) -> bool:
    """Does the question swap yes and no? "Isn't it ...?" does not."""
    leading = parts.words[1:2] == ["not"] and wh != "who" and not (parts.people and parts.people[0][1] == 1)
    opposite = parts.has(cues.OPPOSITES) or (kind == "lied" and parts.has({"truth"}))
    return (parts.has({"not"}) and not leading) != opposite


def _in_time(question: Question, parts: Parts, doers: list[str], story: FilteredStory) -> Question:
    """Both "Where did Anne put it?" and "What did she think at first?" ask about an earlier moment."""
    steps = story.history.steps.get(question.topic, [])
    if doers and question.kind in _OF_THE_WORLD and question.attribute != ev.ROOM:
        own = [step for step in steps if step.changed and step.actor == doers[0]]
        if not own:
            raise BayestomError(f"the story does not say that {doers[0]} moved {question.thing!r}.")
        kind = "previous" if question.kind == "previous" else "reality"
        return replace(question, kind=kind, before=own[0 if question.kind == "memory" else -1].time + 1)
    if question.kind == "belief" and parts.has(cues.AT_FIRST) and (parts.past or not parts.has({"first"})):
        for step in steps[:50]:
            if story.distribution(question.topic, question.holders, step.time + 1)[UNKNOWN] < 0.5:
                return replace(question, before=step.time + 1)
    return question


def _has_one_answer(question: Question, parts: Parts, story: FilteredStory) -> bool:
    """Whether people who are asked about together, as in "where will Ann and Bob look?", think alike."""
    together = any(parts.word_after(at) == "and" for _, at in parts.people)
    if not together or question.kind not in ("belief", "look"):
        return True
    beliefs = [story.distribution(question.topic, [name]) for name in question.holders]
    return len({max(belief, key=belief.__getitem__) for belief in beliefs}) == 1


def main_question(whole: str, cast: Cast, story: FilteredStory) -> tuple[Question, list[str]]:
    """The typed question, and the alternatives that it offers."""
    text, subject = split_subject(whole, cast)
    parts = Scanner(text, cast, {key_of(v): v for values in cast.values.values() for v in values}).scan()
    wh = question_word(parts, stated=text.endswith("."))
    has_topic = parts.things or parts.people or parts.has({"it", "they", "who", "label", "inside"})
    if wh is None or not has_topic or text.endswith((" the", " a")):
        raise unreadable(whole)
    if wh == "when":  # "when does it start?" is not about the story's start
        parts.words = ["be" if word in ("start", "begin") else word for word in parts.words]
    doers = _take_doers(parts, wh, cast, story)
    asked = Asked(subject, ev.ABOUT, []) if subject else topic_of(parts, wh, cast, story)
    thing, attribute, values = asked if wh else _with_first_place(asked, parts, story)
    options = values if parts.has({"or"}) and len(values) > 1 else []
    kind = kind_of(parts, wh or ("where" if options else ""), bool(values))
    asks_value = values and not options and (not wh or kind in ("who_believes", "who_knows", "mover"))
    value = thing if kind == "want" and not wh else values[-1] if asks_value else None
    unanswerable = (
        (kind in _OF_THE_WORLD and not (wh or value or options))
        or (wh not in ("", "who") and parts.has({"not"}))
        or (wh in ("when", "how") and thing not in cast.values)
        or (wh == "why" and kind not in ("belief", "look"))
        or (kind == "label" and thing not in cast.labelled)
        or (subject and kind not in ("knows", "who_knows", "who_needs_telling"))
    )
    if not kind or unanswerable:
        raise unreadable(whole)
    holders, negated = _holders(parts, kind, doers), _is_negated(parts, wh, kind)
    question = Question(kind, thing, holders, attribute, value, negated)
    if not _has_one_answer(question, parts, story):
        raise BayestomError(f"{' and '.join(question.holders)} think differently. Ask about each of them.")
    return _in_time(question, parts, doers, story), options

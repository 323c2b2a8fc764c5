"""A question in English as a typed `Question`, with its "if", "when" or "before"."""

import re
from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.queries.questions import Question
from bayestom.beliefs.queries.supposing import edited, last_like
from bayestom.beliefs.reading.cast import Cast
from bayestom.beliefs.reading.context import UnclearError
from bayestom.beliefs.reading.question_forms import plainly
from bayestom.beliefs.reading.question_kinds import main_question
from bayestom.beliefs.reading.reader import Reader
from bayestom.beliefs.reading.words import clean, key_of
from bayestom.core.errors import BayestomError, unknown

MAX_QUESTION = 2_000
_WHAT_IF = re.compile(
    r"\b(what if|if|supposing|assuming|(?:^|(?<=, ))(?:suppose|imagine|assume)(?: that)?|(?:^|(?<=, )|(?<!where )(?<!what ))had(?= \S+ (?:\S+ )?(?:not|never|\w+ed|\w+n|left|put|told)\b))\b",
    re.I,
)
_WHEN = re.compile(r"\b(when|after|once|before|upon|on|now that|as soon as)\b(?= \S+ \S| \w+ing)", re.I)
_SPOKE = re.compile(r"\b(spoke|said|told|lied|called|phoned|texted)\b")
_WH = re.compile(
    r"(?:^|[,:.?;] *)((?:(?:in|into|from|under|on|at) )?(?:where|what|which|who|will|would|does|do|did|is|how)\b)",
    re.I,
)


def _split(text: str, pattern: re.Pattern[str]) -> tuple[str, str, str] | None:
    """The main question, the joining word and its clause, whichever comes first."""
    for match in pattern.finditer(text):
        head, rest = text[: match.start()].strip(" ,"), text[match.end() :].strip(" ?")
        if head:
            return head, match[1].lower(), rest
        if main := next((m for m in _WH.finditer(rest) if m.start()), None) or re.search(
            r" ((?:where|what|who) )", rest
        ):
            return rest[main.start(1) :], match[1].lower(), rest[: main.start()]
    return None


def _named_in(text: str, cast: Cast) -> list[str]:
    words = f" {key_of(text).strip('?.')} "
    return [name for key, name in cast.people.items() if f" {key} " in words or f" {key}'s " in words]


def _described(clause: str, main: str, cast: Cast) -> list[tuple[ev.Event, bool]]:
    known, scratch = set(cast.people), cast.copy()
    for name in reversed(_named_in(main, cast)):
        scratch.mention(name)
    try:
        found = Reader(scratch).suppose(clause)
    except UnclearError:
        found = []
    for key in scratch.people.keys() - known - {"someone"}:
        raise BayestomError(unknown("person", scratch.people[key], dict.fromkeys(cast.people.values())))
    cast.things, cast.recent_things = scratch.things, scratch.recent_things
    cast.recent_people = scratch.recent_people
    return [(replace(event, text=f"(supposed) {clause}"), denied) for event, denied in found]


def parse_question(text: str, cast: Cast, minds: FilteredStory) -> tuple[Question, list[str]]:
    """The typed question, and the alternatives that it offers, if any."""
    text, cast = " ".join(clean(text, "the question", MAX_QUESTION).split()), cast.copy()
    text = plainly(text)
    if split := _split(text, _WHAT_IF):
        main, joiner, clause = split
        found = _described(clause, main, cast)
        if not found:
            raise BayestomError(f"cannot read the supposition {clause!r:.200}. Try 'if Sally had not left'.")
        question, options = parse_question(main, cast, minds)
        past = joiner == "had" or bool(
            re.search(r"\bhad(n'?t)?\b|'d\b|\b(did|was|were) ?(not|n't)|\bnever\b", clause)
        )
        for event, denied in found:
            if isinstance(event, ev.Tell) and not (event.listeners or denied):
                event = replace(event, listeners=tuple(n for n in question.holders[:1] if n != event.speaker))
            question = edited(question, minds.events, event, denied, past)
        return question, options
    split = _split(text, _WHEN)
    if split is None or (split[1] == "on" and not re.match(r"(\w+ )?return", split[2])):
        return main_question(text, cast, minds)
    main, joiner, clause = split
    returning = (
        re.search(r"\b(return\w*|back|arriv\w+|re-?enter\w*)\b", clause)
        and joiner != "before"
        and not re.search(r"\b(put|move)", clause)
    )
    found = [] if returning else _described(clause, main, cast)
    if returning and (named := _named_in(clause, cast)):
        cast.mention(named[0])
    question, options = main_question(main, cast, minds)
    if returning:
        return question, options
    if not found and _SPOKE.search(clause):
        found = [(ev.Tell(name, "", ""), False) for name in cast.recent_people[:1]]
    time = last_like(minds.events, found[-1][0]) if found else None
    if (
        time is None
        and joiner == "before"
        and question.kind == "reality"
        and re.search(r"\b(mov|hid|t[ao]+k)", clause)
    ):
        return replace(question, kind="previous"), options
    if time is not None:
        now = joiner != "before" and not re.search(r"\b(was|were|did)\b", main, re.I)
        return question if now else replace(question, before=time + (joiner != "before")), options
    if not found or joiner == "before":
        raise BayestomError(f"the story has no event like {clause!r:.200}.")
    return replace(question, then=[event for event, denied in found if not denied]), options

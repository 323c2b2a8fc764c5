"""A question, or a sentence to complete, as a typed `Question`, with its "if", "when" or "before"."""

import re
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from bayestom.beliefs import events as ev
from bayestom.beliefs.mind.filtered_story import FilteredStory
from bayestom.beliefs.queries.questions import Question
from bayestom.beliefs.queries.supposing import edited, last_like
from bayestom.beliefs.reading.lexicon.rewrites import IN_QUESTIONS
from bayestom.beliefs.reading.meaning.cast import SOMEONE, Cast
from bayestom.beliefs.reading.meaning.interpreter import Interpreter
from bayestom.beliefs.reading.questions.instructions import without_instructions
from bayestom.beliefs.reading.questions.main_clause import main_question
from bayestom.beliefs.reading.questions.suppositions import described, named_in
from bayestom.beliefs.reading.syntax.text import clean, sentences
from bayestom.beliefs.story.steps import UNKNOWN
from bayestom.core.errors import BayestomError

MAX_QUESTION = 2_000
Understood = tuple[Question, list[str]]  # with the alternatives that the question offers, if any

_SUPPOSE = r"(?:^|(?<=, ))(?:suppose|imagine|assume)(?: that)?"
_HAD = r"(?:^|(?<=, )|(?<!where )(?<!what ))had(?= \S+ (?:\S+ )?(?:not|never|\w+ed|\w+n|left|put|told)\b)"
_WHAT_IF = re.compile(rf"(?i)\b(what if|if|supposing|assuming|{_SUPPOSE}|{_HAD})\b")
_WHEN_CLAUSE = r"(?<!know )(?<!knows )(?<!told )when(?! (?:does|do|did|is|are|was|(?-i:will)) )"
_AT_A_TIME = rf"{_WHEN_CLAUSE}|after|once|before|upon|on(?= (?:\w+ )?return)|now that"
_WHEN = re.compile(rf"(?i)\b({_AT_A_TIME}|as soon as)\b(?= \S+ \S| \w+ing| \w+ returns?)")
_OPENS = r"(?:(?:in|into|from|under|on|at) )?(?:where|what|which|who|will|would|does|do|did|is|how)\b"
_MAIN = [re.compile(start, re.I) for start in (rf"[,:.?;] *({_OPENS})", " (where|what|who) ", r", (\w)")]
_PAST_SUPPOSITION = re.compile(r"\bhad(n'?t)?\b|'d\b|\b(did|was|were) ?(not|n't)|\bnever\b")
_RETURNS = re.compile(r"(?!.*\b(?:put|move)).*\b(return\w*|back|arriv\w+|re-?enter\w*)\b")
_BEFORE_LOOKING = re.compile(
    "expect|surprise|(think|believe) .*(find|see)"
)  # of the belief that a look corrects
_SPOKE = re.compile(r"\b(spoke|said|told|lied|called|phoned|texted)\b")


class Split(NamedTuple):
    main: str
    joiner: str
    clause: str


def _split(text: str, joiners: re.Pattern[str]) -> Split | None:
    """The main question, the joining word and its clause, whichever comes first."""
    for match in joiners.finditer(text):
        head, rest = text[: match.start()].strip(" ,"), text[match.end() :].strip(" ?")
        if head:
            return Split(head, match[1].lower(), rest)
        if main := next(filter(None, (pattern.search(rest) for pattern in _MAIN)), None):
            return Split(rest[main.start(1) :], match[1].lower(), rest[: main.start()])
    return None


def parse_question(text: str, cast: Cast, story: FilteredStory) -> Understood:
    """Statements before the question are supposed to follow the story."""
    text, cast = " ".join(clean(text, "the question", MAX_QUESTION).split()), cast.copy()
    text = without_instructions(text, cast)
    opens_as_question = re.match(_OPENS, text, re.IGNORECASE) or _WHAT_IF.search(text)
    parts = [text] if opens_as_question else list(sentences(text)) or [text]
    count = len(list(takewhile(lambda part: part.endswith(".") and "__" not in part, parts[:-1])))
    further = _further_events(parts[:count], cast) if count else []
    question, options = _understood(IN_QUESTIONS.apply(" ".join(parts[count:])), cast, story)
    then = (*_first_looks(question, cast, story), *further, *question.then)
    return replace(question, then=then) if then else question, options


def _further_events(statements: list[str], cast: Cast) -> list[ev.Event]:
    interpreter = Interpreter(cast)
    for statement in statements:
        if not (interpreter.read(statement) or isinstance(interpreter.context.just_now, ev.See)):
            raise BayestomError(f"cannot read {statement!r:.200}, which comes before the question.")
    return interpreter.context.finish()


def _first_looks(question: Question, cast: Cast, story: FilteredStory) -> list[ev.Event]:
    """To ask what a newcomer takes a labelled container to hold is to suppose that they are shown it."""
    of_contents = question.kind == "belief" and question.attribute == ev.CONTENTS and question.before is None
    if not (of_contents and question.thing in cast.labelled):
        return []
    beliefs = {name: story.distribution(question.topic, [name]) for name in question.holders}
    newcomers = [name for name, belief in beliefs.items() if belief[UNKNOWN] > 0.5]
    since_label = takewhile(lambda event: not isinstance(event, ev.Label), reversed(story.events))
    shown = {e.agent for e in since_label if isinstance(e, ev.See)} | story.history.traits.keys()
    looks = (ev.See(n, question.thing, text=f"(supposed) {n} sees the {question.thing}.") for n in newcomers)
    return [look for look in looks if look.agent not in shown]


def _understood(text: str, cast: Cast, story: FilteredStory) -> Understood:
    if split := _split(text, _WHAT_IF):
        return _what_if(split, cast, story)
    if split := _split(text, _WHEN):
        return _at_a_time(split, cast, story)
    return main_question(text, cast, story)


def _what_if(split: Split, cast: Cast, story: FilteredStory) -> Understood:
    found = described(split.clause, split.main, cast)
    if not found:
        example = "if Sally had not left"
        raise BayestomError(f"cannot read the supposition {split.clause!r:.200}. Try {example!r}.")
    question, options = _understood(split.main, cast, story)
    past = split.joiner == "had" or bool(_PAST_SUPPOSITION.search(split.clause))
    for event, denied in found:
        if isinstance(event, ev.Tell) and not (event.listeners or denied):
            event = replace(event, listeners=tuple(n for n in question.holders[:1] if n != event.speaker))
        question = edited(question, story.events, event, denied, past)
    return question, options


def _is_same_look(look: ev.See, event: ev.Event) -> bool:
    same_container = isinstance(event, ev.See) and event.inside and event.thing == look.thing
    return same_container and look.agent in (*event.people(), SOMEONE)


def _on_returning(split: Split, cast: Cast, story: FilteredStory) -> Understood:
    """Coming back shows nothing. But whoever comes back had been away, even if we did not read so."""
    named = named_in(split.clause, cast)[:1]
    for name in named:
        cast.mention(name)
    question, options = main_question(split.main, cast, story)
    unplaced = cast.left_behind - cast.away - cast.watchers - cast.entered
    missed = [ev.Witness(name, False) for name in named or question.holders[-1:] if name in unplaced]
    return replace(question, then=missed) if missed else question, options


def _names_a_thing(text: str, cast: Cast) -> bool:
    tracked = {"it", "them", *cast.place_of, *cast.holders, *cast.values}
    return any((cast.find_thing(word) or word) in tracked for word in re.findall(r"\w+", text))


def _at_a_time(split: Split, cast: Cast, story: FilteredStory) -> Understood:
    main, joiner, clause = split
    if joiner != "before" and _RETURNS.match(clause):
        return _on_returning(split, cast, story)
    found = described(clause, main, cast)
    look = found[-1][0] if found and isinstance(found[-1][0], ev.See) and found[-1][0].inside else None
    if look and re.fullmatch(r"(?i)what .* (?:see|find)\W*", main):
        main = f"{main.rstrip('?')} in the {look.thing}"
    question, options = main_question(main, cast, story)
    if not found and _SPOKE.search(clause):
        found = [(ev.Tell(name, "", ""), False) for name in cast.recent_people[:1]]
    time, before = last_like(story.events, found[-1][0]) if found else None, joiner == "before"
    if look:
        time = next((at for at, event in enumerate(story.events) if _is_same_look(look, event)), None)
        if time is None and (before or _BEFORE_LOOKING.search(main)):
            return question, options
    if time is not None:
        now = not before and not re.search(r"(?i)\b(was|were|did)\b", main)
        return question if now else replace(question, before=time + (not before)), options
    if before and question.kind == "reality" and re.search(r"\b(mov|hid|t[ao]+k)", clause):
        return replace(question, kind="previous"), options
    if not (
        before or found or _names_a_thing(clause, cast) or set(named_in(clause, cast)) - {*question.holders}
    ):
        return question, options  # "after the meeting" is only the story's end
    if before or not found:
        raise BayestomError(f"the story has no event like {clause!r:.200}.")
    return replace(question, then=[event for event, denied in found if not denied]), options

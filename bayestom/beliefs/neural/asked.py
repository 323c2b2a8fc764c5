"""What a question, or a sentence left to complete, asks about: the thing, its attribute and the believers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import multimode

from bayestom.beliefs.events import ABOUT, CONTENTS, LOCATION, ROOM, STATE
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.candidates import named_choices
from bayestom.beliefs.neural.text.clauses import preposition_of
from bayestom.beliefs.neural.text.passage import Passage, Phrase, head_of, text_of
from bayestom.beliefs.reading.syntax.text import sentences

_INSTRUCTION = re.compile(
    r"(?i)(please )?(answer|choose|select|respond|reply|fill in|complete the|keep your|give )"
)
_LEAD_IN = re.compile(
    r"(?i)^(question|q|statement|true or false|is it true that|fill in the blanks?)\b[:,?]? *"
)
_BLANK = re.compile(r" *(_{2,}|\.{3,}|\[ *\w*\]|<\w*>)\W*$")
_INNER_BLANK = re.compile(r"\b((?:in|on|under|inside) (?:the )?)?(?:an? |the )?(?:_{2,}|\[ *\w*\]|<\w*>)")
_OPTIONS = re.compile(r"\(([^()]+/[^()]+)\)\W*$")
_TIMES = ("after", "when", "before", "once", "upon", "if")
_AT_FIRST = frozenset(("beginning", "initially", "originally", "start", "first"))
_FIRST_PLACE = frozenset(("initial", "original", "same"))
_MENTAL = (
    cues.THINKING
    | cues.SEARCHING
    | {"know", "aware", "belief", "perspective", "view", "opinion", "according"}
)
_OTHER_KINDS = frozenset(("who", "why", "how", "when", "want", "lie", "honest"))
_FINDING_OUT = frozenset(
    ("see", "find", "discover", "hear", "taste", "smell", "notice", "learn", "realize", "realise")
)
_TRYING = frozenset(("try", "attempt", "hope"))
_NOT_ASKED = cues.NO_THINGS | cues.LABELS | {"location", "place", "narrator", "container", "room", "belief"}


@dataclass(frozen=True)
class Asked:
    """A question as the neural reader understands it.

    Attributes:
        kind: "belief", "reality", "memory", "previous", "label" or one of `OF_ACCURACY`, as in a `Question`.
        value: Makes it a yes-or-no question about this value. `FIRST` stands for the thing's first place.
        at_first: It asks what was believed before anything was moved or opened.
        kind_of_place: "container" or "room", if it asks in which of those.
        time: Its clause with "before", "after" or "when", from that word on.
        put_by: It asks where this person put the thing.
    """

    kind: str
    thing: str
    attribute: str
    holders: tuple[str, ...]
    value: str | None = None
    negated: bool = False
    at_first: bool = False
    kind_of_place: str | None = None
    time: Passage | None = None
    put_by: str | None = None


FIRST = "its first place"
OF_ACCURACY = ("knows", "false_belief")  # the kinds that the tracker itself answers with yes or no


def split_question(text: str) -> tuple[list[str], str, list[str]]:
    """Any sentences that carry the story on, the question itself, and the options in brackets after it."""
    offered = _OPTIONS.search(text)
    options = [option.strip() for option in offered[1].split("/")] if offered else []
    text = _INNER_BLANK.sub(lambda m: "where" if m[1] else "what", _BLANK.sub("", _OPTIONS.sub("", text)))
    parts = [_LEAD_IN.sub("", part) for part in sentences(text)]
    parts = [part for part in parts if part and not _INSTRUCTION.match(part)]
    questions = [at for at, part in enumerate(parts) if part.endswith("?") and len(part.split()) > 3]
    last = questions[-1] if questions else len(parts) - 1
    return (parts[:last], parts[last], options) if parts else ([], "", options)


def _without_time(question: Passage) -> tuple[Passage, Passage | None]:
    """The main clause, and the clause that says when."""
    for at in question.where(_TIMES):
        asking = question.where({",", "where", "what", "which"}, at + 1)
        if at == 0 and not asking:
            continue
        end = asking[0] if asking and (at == 0 or question[at - 1].text == ",") else len(question.words)
        rest = question.words[end + (question[end].text == ",") :]
        return replace(question, words=question.words[:at] + rest), replace(
            question, words=question.words[at:end]
        )
    return question, None


def _holders(main: Passage) -> tuple[str, ...]:
    """The people named, without owners and those who are only spoken to."""

    def holds(at: int) -> bool:
        spoken_to = main[at - 1].among(cues.SAYING - {"say"} | {"to"}) and main[at - 2].lower != "according"
        owner = main[at + 1].text == "'s" and not main[at + 2].among(_MENTAL)
        return not owner and not (spoken_to and not main.is_subject(at))

    names = (word.text for at, word in enumerate(main.words) if word.person and holds(at))
    return tuple(name for name, _ in groupby(names))


def _things(main: Passage, story: Sequence[Passage]) -> list[Phrase]:
    """The things that the question names and the story knows. "Where is the ball located" has but one."""
    found = []
    for phrase in main.phrases:
        for end in range(phrase.end, phrase.start, -1):
            name = text_of(main.words[phrase.start : end])
            asked_for = main[phrase.start - 1].lower in ("which", "what")
            generic = main[end - 1].among(_NOT_ASKED - {"container"})
            if not (asked_for or generic) and any(passage.mentions(name) for passage in story):
                found.append(Phrase(phrase.start, end, name))
                break
    heads = {thing.head for passage in story for thing in passage.things}
    bare = [
        Phrase(at, at + 1, word.text)
        for at, word in enumerate(main.words)
        if word.is_verb and word.lower in heads
    ]
    return found or [phrase for phrase in bare if not main[phrase.start].among(_NOT_ASKED | _MENTAL)]


def labelled_container(story: Sequence[Passage]) -> str | None:
    """In a story with a label, the container that is named most."""
    written = any(passage.where(cues.LABELS | {'"'}) for passage in story)
    if any(map(_has_label, story)) or (written and any(passage.where(cues.INSIDE) for passage in story)):
        return _most_named(story)
    return None


def _has_label(passage: Passage) -> bool:
    titles = [at for at in range(len(passage.words)) if passage.is_title(at)]
    inscribed = passage.where(cues.LABELS | cues.CONTAINERS) or not passage.people
    return bool(passage.where(cues.LABELS - {"write", "mark"}) or (inscribed and titles))


def _most_named(story: Sequence[Passage]) -> str | None:
    weights = Counter[str]()
    for passage in story:
        for thing in passage.things:
            if not (
                passage.is_title(thing.start)
                or passage[thing.end - 1].among(cues.SETTING | cues.ELSEWHERE | cues.LABELS)
            ):
                weights[thing.head] += 1 + 2 * (thing.head in cues.CONTAINERS) + (passage.number == 0)
    return next((head for head, _ in weights.most_common(1)), None)


def _moved(story: Sequence[Passage]) -> list[str]:
    moved = (p.thing_after(at) for p in story for at in p.verbs(cues.MOVING - cues.LEAVING - cues.ENTERING))
    return [thing.name for thing in moved if thing and thing.head not in cues.ROOMS]


def understand(question: Passage, story: Sequence[Passage], choices: Sequence[str] = ()) -> Asked | None:
    """What is asked, or `None` if it is of a kind that this reader leaves to the other."""
    main, time = _without_time(question)
    counterfactual = time is not None and time[0].lower == "if" and time.where({"have", "not", "never"})
    if counterfactual or (main.where(_OTHER_KINDS, end=4) and not (choices and main.words[-1].text != "?")):
        return None
    asked = _subject_known(main) or _place_or_contents(main, story, choices) or _state(main, story)
    if asked is None:
        return None
    asked = replace(
        asked, kind_of_place=next((main[at].lower for at in main.where({"container", "room"}, end=3)), None)
    )
    in_a_name = any(main[at - 1].lower == "the" or main.where({"will"}) for at in main.where({"first"}))
    at_first = bool(main.where(_AT_FIRST - ({"first"} if in_a_name else set()))) and asked.value != FIRST
    if asked.kind == "reality" and (at_first or main.where({"previously", "before", "earlier"})):
        return replace(asked, kind="memory" if at_first else "previous")
    expects = main.where({"expect"}) and time is not None and time[0].lower != "before"
    return replace(asked, at_first=at_first, time=None if expects else time)


def _subject_known(main: Passage) -> Asked | None:
    """ "Does Ann know about the budget?", or "What does Ann think about Bob's belief on the budget?"."""
    links = [
        at
        for at in main.where({"about", "of", "on"})
        if main[at - 1].among({"know", "aware", "belief", "hear"})
    ]
    holders = _holders(replace(main, words=main.words[: links[0]])) if links else ()
    if not holders or main.where({"false"}, end=links[0]):
        return None
    subject = text_of(main.words[links[0] + 1 :]).rstrip("?.")
    return Asked("knows", subject, ABOUT, holders, negated=bool(main.where({"not"}, end=links[0])))


def _is_closed(main: Passage) -> bool:
    """Is it a yes-or-no question, or a whole statement to be judged?"""
    opening = (
        main[main.where({","})[0] + 1]
        if main.where({"perspective", "according"}) and main.where({","})
        else main[0]
    )
    asks = opening.base in ("be", "do", "have") or opening.lower in cues.MODALS
    states = main.words[-1].text == "." and main[len(main.words) - 2].is_content
    has_blank = states and not asks and main.where({"what", "where"}) and not main.where({"know"})
    return (asks or states) and not (has_blank or main.where({"or"}))


def _attribute_offered(main: Passage, story: Sequence[Passage], choices: Sequence[str]) -> str | None:
    """What the choices are in the story: places, or what a container may hold."""
    offered = named_choices(choices, story)
    if len(offered) < 2 or main.where({"room"}, end=4):
        return None
    if all(value.is_place(story) for value in offered):
        return LOCATION
    is_open = main.words[-1].text != "?" or main.where({"what"})
    has_contents = labelled_container(story) or any(
        p.where(cues.INSIDE | cues.CONTAINERS | {"cover", "jacket"}) for p in story
    )
    no_places = not any(value.is_place(story) for value in offered)
    return CONTENTS if is_open and has_contents and no_places and not main.where({"where"}) else None


def _place_or_contents(main: Passage, story: Sequence[Passage], choices: Sequence[str]) -> Asked | None:
    things, container = _things(main, story), labelled_container(story)
    offered = _attribute_offered(main, story, choices)
    attribute = offered or _attribute(main, things, container)
    if attribute is None:
        return None
    if attribute == CONTENTS:
        inside = [thing for thing in things if main.where({"in", "inside"}, thing.start - 2, thing.start)]
        known = [thing for thing in things if thing.head == container]
        named = next(
            iter(known or inside or ([] if offered and not main.where(cues.INSIDE) else things)), None
        )
        thing = named.name if named else _most_named(story)
    else:
        named = _thing_sought(main, things, story)
        thing = named.name if named else next(iter(multimode(reversed(_moved(story)))), None)
    kind, holders = _kind(main, attribute), _holders(main)
    put = main.verbs(cues.HANDLING | {"leave"}) and main.where({"do"}) and not _is_closed(main)
    if thing and holders and put and kind is None and attribute == LOCATION:
        return Asked("reality", thing, attribute, (), put_by=holders[0])
    if kind is None and offered and (holders or not main.verbs(_MENTAL | {"he", "she"})):
        kind = "belief" if holders else "reality"
    if thing is None or kind is None:
        return None
    holders = holders if kind in ("belief", *OF_ACCURACY) else ()
    if not _is_closed(main) or kind in OF_ACCURACY:
        return Asked(kind, thing, attribute, holders)
    others = [other.name for other in main.things if other.start != (named and named.start)]
    value = FIRST if main.where(_FIRST_PLACE) else next(reversed(others), None)
    return Asked(kind, thing, attribute, holders, value, bool(main.where({"not"}))) if value else None


def _thing_sought(main: Passage, things: Sequence[Phrase], story: Sequence[Passage]) -> Phrase | None:
    """Of the things in a question on a place: the one looked for, or one that moves, or else the first."""
    moved = set(map(head_of, _moved(story))) - cues.CONTAINERS
    sought = [thing for thing in things if preposition_of(main, thing) == "for"]
    return next(iter(sought or [thing for thing in things if thing.head in moved] or things), None)


def _attribute(main: Passage, things: Sequence[Phrase], container: str | None) -> str | None:
    spoken = [word for word in main.words if word.lower[:1].isalnum() and word.lower not in cues.DETERMINERS]
    ending = spoken[-1].lower if spoken else ""
    if any(main[at + 1].lower == "room" for at in main.where({"which", "what"})):
        return ROOM
    if main.where({"where", "which", "location", "place"}) or main.where({"container"}, end=3):
        return LOCATION
    if main.where({"what"}):
        return CONTENTS if main.where(cues.INSIDE | cues.LABELS | {"in", "carry"}) else None
    is_of_it = any(thing.head == container for thing in things)
    if main.where(cues.INSIDE - {"inside"}) or (
        is_of_it and main.where({"in", "inside", "have", "of", "with"})
    ):
        return CONTENTS
    if container and main.words[-1].text not in ".?" and ending not in cues.PLACING | {"from", "off"}:
        return CONTENTS
    if ending in cues.PLACING | {"from", "off"} or main.where({"out"}) or main.where(cues.PLACING - {"to"}):
        return LOCATION
    return CONTENTS if container and main.words[-1].text != "?" else None


def _kind(main: Passage, attribute: str) -> str | None:
    holders = _holders(main)
    promised = main.where({"should", "supposed", "meant"}) or main.where(cues.LABELS)
    if attribute == CONTENTS and promised and not main.where(cues.THINKING - {"suppose"}):
        return "label"
    if main.where({"really", "actually", "truly"}) and not main.where(
        _MENTAL | cues.SAYING | cues.HANDLING - {"give"}
    ):
        return "reality"
    if main.where(_FINDING_OUT) and not main.where(_MENTAL - cues.SEARCHING | cues.SAYING | _TRYING):
        return (
            "reality" if main.words[-1].text != "?" or not main.verbs(cues.SEARCHING | {"go"}) else "belief"
        )
    if not holders and (main.verbs(cues.THINKING | {"know"}) or main.where({"he", "she", "will"})):
        return None  # it asks about someone whom the story does not have
    if not holders and main.verbs(cues.SEARCHING):
        return None
    if not holders:
        return "reality"
    if main.where({"know"}) and main.where({"where", "what"}, 1) and _is_closed(main):
        return "knows"
    if any(main[at + 1].lower == "belief" for at in main.where({"false"})) and _is_closed(main):
        return "false_belief"
    is_question = main.words[-1].text == "?"
    return "belief" if not is_question or main.where(_MENTAL | cues.SAYING | {"go", "check"}) else None


def _state(main: Passage, story: Sequence[Passage]) -> Asked | None:
    """ "Does Ann believe that the soup is salted?": the statement itself becomes the value."""
    thinking = main.verbs(cues.THINKING | {"know"})
    if not (thinking and _is_closed(main)):
        return None
    statement = replace(main, words=main.words[thinking[-1] + 1 + (main[thinking[-1] + 1].lower == "that") :])
    things, holders = _things(statement, story), _holders(replace(main, words=main.words[: thinking[-1]]))
    return (
        Asked("belief", things[0].name, STATE, holders, statement.text.rstrip("?."))
        if things and holders
        else None
    )

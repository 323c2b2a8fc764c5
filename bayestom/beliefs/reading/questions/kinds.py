"""Which kind of question the words ask. Words that fit no kind give none, and the question is refused."""

from itertools import pairwise

from bayestom.beliefs.reading.lexicon import FORMS, grammar, nouns, verbs
from bayestom.beliefs.reading.questions.parts import Parts, cues


def question_word(parts: Parts, stated: bool) -> str | None:
    """Where, what, who and so on; "" for yes or no, or a `stated` claim to judge; otherwise `None`."""
    if parts.has(cues.CHANCE) or (parts.has({"how"}) and parts.has(cues.SURE)):
        return ""
    found = next((word for word in parts.words if word in cues.QUESTION_WORDS | cues.INVERTED), None)
    if found == "how":
        return "how" if parts.has({"much", "many"}) else None
    return "" if found in cues.INVERTED or (stated and not found) else found


def _who(parts: Parts) -> str:
    due = parts.has({"need", "should", "must"}) or ("yet", "to") in pairwise(parts.words)
    if due and parts.has(verbs.INFORM | verbs.KNOW | verbs.HEAR):
        return "who_needs_telling"
    if parts.has(cues.WRONG):
        return "who_is_wrong"
    if parts.has(cues.KNOWS) or (parts.has(verbs.INFORM) and parts.has({"be"}) and not parts.people):
        return "who_knows"
    if parts.people:
        return "belief" if parts.has(cues.THINKS - verbs.SAY) else ""
    if parts.has(cues.THINKS - verbs.SAY):
        return "who_believes"
    if parts.has(cues.DOES - {"hold", "carry"} | verbs.RESET):
        return "mover"
    return "reality" if parts.has({"have", "hold", "carry"}) or parts.words == ["who", "be", "the"] else ""


def _yes_or_no(parts: Parts, valued: bool) -> str | None:
    """The kind of a yes-or-no question about people; `None` if it asks for a belief in some value."""
    if parts.has({"lie", "truth"}) and not parts.has(grammar.PLACING - {"to"}):
        return "lied"
    for kind, words in (("honest", {"honest", "liar"}), ("agree", cues.AGREE), ("false_belief", cues.WRONG)):
        if parts.has(words):
            return kind
    sees = any(parts.word_after(at) in ("see", "notice", "witness", "watch") for _, at in parts.people)
    if sees or parts.verb in verbs.SEE - {"look", "find"} | {"miss"}:
        return "saw"
    if parts.verb in cues.WANTS:
        return "want"
    if not valued or parts.verb == "find" or (parts.has({"know"}) and len(parts.people) == 1):
        return "knows" if parts.has(cues.KNOWING) else ""
    return None


def _of_minds(parts: Parts, wh: str) -> str:
    verb = parts.verb
    seeks = verb in cues.LOOKS - {"expect"} and not parts.things
    aims = seeks or verb in cues.WANTS or parts.words[-2:] == ["come", "for"]
    if wh == "what" and (aims or parts.has({"goal"})) and not parts.has(grammar.WITHIN | cues.PLACES):
        return "want"
    if verb in ("find", "discover") and parts.has(cues.AT_FIRST - {"first"}) and not parts.has(cues.THINKS):
        return "memory"
    if (
        verb in ("find", "surprise")
        and wh == "what"
        and len(parts.people) == 1
        and not parts.has(cues.THINKS)
    ):
        return "reality"
    minded = [parts.word_after(at) in cues.MENTAL | cues.WRONG | {"and"} for _, at in parts.people]
    feels = verb in cues.WANTS - cues.LOOKS | {"feel"} and not parts.has(cues.LOOKS - {"feel"} | {"be"})
    if feels or not (all(minded) or (parts.has(cues.THINKS) and (minded[-1] or verb not in FORMS))):
        return ""
    return "look" if verb in cues.LOOKS - {"expect"} or parts.has({"look", "search"}) else "belief"


def _of_the_world(parts: Parts, wh: str) -> str:
    if parts.has(nouns.LABELS - {"lid"}):
        return "label" if wh else ""
    if any(word in FORMS and word not in cues.OF_THE_WORLD for word in parts.words):
        return ""
    if not wh and (parts.has({"ever"}) or (parts.has(cues.MOVES) and (parts.past or parts.has({"have"})))):
        return "moved"
    if parts.has(cues.BEFORE) or (wh and parts.has({"from"}) and not parts.has(cues.AT_FIRST)):
        return "previous"
    return "memory" if parts.has(cues.AT_FIRST) else "reality"


def kind_of(parts: Parts, wh: str, valued: bool) -> str:
    """One of the kinds of `Question`, or "". `parts.people` must hold only believers."""
    if wh == "who":
        return _who(parts)
    if not parts.people:
        return _of_the_world(parts, wh)
    kind = None if wh else _yes_or_no(parts, valued)
    return _of_minds(parts, wh) if kind is None else kind

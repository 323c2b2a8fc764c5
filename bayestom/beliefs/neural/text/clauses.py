"""How a place, a verb and the thing hang together within a passage."""

from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.passage import Passage, Phrase, text_of


def is_handled(passage: Passage, place: Phrase) -> bool:
    """Is the place itself what is picked up or moved, with no "of" to tie the thing to it?"""
    return passage[link_of(passage, place)].among(cues.HANDLING | {"up"}) and passage[place.end].lower != "of"


def link_of(passage: Passage, place: Phrase) -> int:
    """The position of the word before a phrase and its determiners."""
    at = place.start - 1
    if passage[at].text == '"':  # the folder "Inbox", or the "Unwanted" box
        at = next((phrase.start - 1 for phrase in passage.phrases if phrase.end == at), at)
    at -= passage[at].is_adverb and passage[at - 1].lower in cues.DETERMINERS  # "a neatly kept drawer"
    while passage[at].lower in cues.BEFORE_A_NAME or passage[at + 1].text == "'s":
        at -= 1
    return at


def preposition_of(passage: Passage, place: Phrase) -> str:
    at = link_of(passage, place)
    if passage[at].lower == "of" and passage[at - 1].lower != "out":
        return {"inside": "in", "top": "on", "bottom": "in", "back": "in"}.get(passage[at - 1].lower, "")
    return "to" if passage[at].lower == "towards" else passage[at].lower


def _handling_verbs(passage: Passage, mentions: list[int]) -> list[int]:
    """Verbs that have the thing as their object, known or not, unless they only see, hold or think of it."""
    found = []
    for thing in (
        phrase for phrase in passage.phrases if any(phrase.start <= at < phrase.end for at in mentions)
    ):
        at = link_of(passage, thing)
        verb = passage[at].is_verb or passage[at].lower.endswith(("ed", "s"))
        if verb and passage[at].is_content and not passage[at].among(cues.NOT_MOVING) and passage.actors(at):
            found.append(at)
    return found


def moving_verb(passage: Passage, link: int, mentions: list[int]) -> int | None:
    """The verb that takes the thing to the place after the preposition at `link`."""
    moving = sorted(
        {at for at in [*passage.verbs(cues.MOVING), *_handling_verbs(passage, mentions)] if at < link}
    )
    if not moving:
        return None
    verb, directed = moving[-1], passage[link].lower in ("to", "into", "onto", "towards")
    if any(verb < at < link for at in mentions):
        later_verbs = [at for at in passage.verbs(cues.VERB_FORMS) if verb < at < link]
        return verb if directed or not later_verbs else None
    if any(
        at < verb and passage.where({"which"}, at + 1, at + 3) and passage[verb - 1].person for at in mentions
    ):
        return verb  # "the key, which Ann puts in the box"
    in_hand = len(moving) > 1 and passage[moving[-2]].among(cues.TAKING) and moving[-2] < mentions[-1]
    is_subject = mentions[0] < moving[0] and len(moving) == 1
    return verb if directed and mentions[0] < verb and (in_hand or is_subject) else None


def searcher_of(passage: Passage, thing: str) -> str | None:
    last = passage.mentions(thing)[-1]
    for verb in passage.verbs(cues.SEARCHING | {"go", "head", "run"}):
        if passage.where({"for"}, max(verb, last - 4), last):
            return next(iter(passage.actors(verb)), None)
    return None


def is_planned(passage: Passage, at: int) -> bool:
    """Is it only wished, planned, imagined or asked?"""
    start = passage.clause_start(at)
    wishes = [
        i
        for i in passage.where(cues.INTENDING, start, at)
        if passage.where({"to", "about", "that"}, i, at + 1)
    ]
    modal = passage.where(cues.MODALS - {"can"} | {"if", "whether"}, start, at)
    return bool(wishes or modal) or passage.words[-1].text == "?"


def own_clause(passage: Passage, at: int) -> str:
    """The passage up to the end of the word's clause, so that a later deed does not deny this one."""
    named = next((i for i in range(len(passage.words)) if passage.is_subject(i)), at)
    ends = passage.where({",", "and", "but", "then"}, max(at, named + 1))
    return text_of(passage.words[: ends[0] if ends else None])

"""Guesses at what is said: claims, subjects talked about, and trust."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.neural.findings import Guess, Proposal
from bayestom.beliefs.neural.text import cues
from bayestom.beliefs.neural.text.passage import Passage, terms, text_of

_ANY_TALK = cues.SAYING | cues.TALKING
_ON_SUBJECT = 0.5  # the least share of a subject's words that a passage about it has


def _is_request(passage: Passage, verb: int) -> bool:
    """ "Asks Bob to move it", or "tells him to"."""
    return (
        passage[verb + 1].person
        and passage[verb + 2].lower == "to"
        and passage[verb + 3].among(cues.HANDLING)
    )


def _speech_verbs(passage: Passage, words: Collection[str] = cues.SAYING) -> list[int]:
    lies = [
        at
        for at in passage.verbs({"lie"})
        if passage[at].lower in ("lied", "lies") and passage[at - 1].person
    ]
    lets_know = [at for at in passage.where({"let"}) if passage[at + 2].lower == "know"]
    asks = [at for at in passage.where({"ask"}) if _is_request(passage, at)]
    return [at for at in sorted([*passage.verbs(words), *lies, *lets_know, *asks]) if not passage[at].quoted]


def reporter(passage: Passage, at: int) -> int | None:
    """The position of the verb of saying or thinking that governs the word, if someone's does."""
    spoken = [verb for verb in _speech_verbs(passage) if passage.actors(verb)]
    if passage[at].quoted and not passage.is_title(at) and passage.where(cues.MESSAGES):
        spoken += [verb for verb in passage.verbs({"leave", "write", "send"}) if passage.actors(verb)]
    if passage[at].quoted and spoken:
        return spoken[0]
    thought = [verb for verb in passage.verbs(cues.THINKING) if passage[verb + 1].text != ","]
    for verb in sorted([*spoken, *thought], reverse=True):
        if verb < at and not _new_deed_between(passage, verb, at) and passage.actors(verb):
            return verb
    return None


def _new_deed_between(passage: Passage, verb: int, at: int) -> bool:
    """Does the narrator take over again, as in "Ann says goodbye and leaves"?"""
    joints = passage.where({",", "and", *cues.CONTRASTS - {"actually", "really"}}, verb + 2, at)
    joints = [i for i in joints if not passage.where({"that"}, i + 1, i + 3)]
    return any(not passage[i].quoted and not _lists_listeners(passage, i) for i in joints)


def _lists_listeners(passage: Passage, at: int) -> bool:
    return passage[at - 1].person and (passage[at + 1].text == '"' or not passage[at + 2].is_verb)


def reported_text(passage: Passage, verb: int, at: int) -> str:
    """What is said or thought, as a sentence of its own."""
    if passage[at].quoted:
        return text_of(word for word in passage.words if word.quoted)
    start = verb + 1
    while (
        passage[start].person
        or passage[start].is_adverb
        or passage[start].lower in ("to", "that", "and", ",", "know")
    ):
        if passage[start].person and passage[start + 1].is_verb:
            break
        start += 1
    return text_of(passage.words[start:])


def _hearing(passage: Passage, verb: int) -> tuple[str, tuple[str, ...], bool]:
    """The speaker, the listeners who are named, and whether it is for their ears alone."""
    speaker = passage.actors(verb)[0]
    first = passage.clause_start(min([verb, *_speech_verbs(passage, _ANY_TALK)]))
    content = passage.where({"that", '"', "where"}, verb)
    named = [
        passage[at].text
        for at in range(first, content[0] if content else len(passage.words))
        if passage[at].person and passage[at + 1].text != "'s" and not passage.where({"except"}, at - 1, at)
    ]
    listeners = tuple(name for name in dict.fromkeys([*passage.actors(verb), *named]) if name != speaker)
    return speaker, listeners, bool(listeners and passage.where(cues.PRIVACY))


def as_reported(passage: Passage, verb: int, thing: str, value: str, attribute: str) -> ev.Event:
    """The claim or the thought that `thing` has `value`."""
    if passage[verb].among(cues.THINKING):
        thinkers = [passage.actors(at)[0] for at in passage.verbs(cues.THINKING) if passage.actors(at)]
        return ev.Believe(thinkers[0], thing, value, tuple(dict.fromkeys(thinkers))[1:], attribute=attribute)
    speaker, listeners, private = _hearing(passage, verb)
    if _is_request(passage, verb):  # whoever asks for a move expects it
        return ev.Believe(speaker, thing, value, attribute=attribute)
    sincere = False if any(at <= verb for at in passage.where(cues.LYING)) else None
    return ev.Tell(speaker, thing, value, listeners, private, sincere, attribute=attribute)


def as_promised(claim: ev.Event) -> tuple[ev.Event, ...]:
    """Those who are told to their face of a move to come expect it, whatever they see now."""
    if not isinstance(claim, ev.Tell) or claim.private:
        return (claim,)
    return (*(ev.Believe(name, claim.thing, claim.value) for name in claim.listeners), claim)


def news_of_a_move(passage: Passage, move: ev.Place, believers: Collection[str]) -> Iterator[Proposal]:
    """Words that pass a move on without naming the place: "Anne tells Sally what she did"."""
    if not passage.where({"where", "what", "about", "everything", "truth"}):
        return
    for verb in [at for at in _speech_verbs(passage) if passage.actors(at)][:1]:
        claim = as_reported(passage, verb, move.thing, move.place, ev.LOCATION)
        about_it = passage.mentions(move.thing) or passage.where({*cues.HAPPENINGS, "do"} - {"that"}, verb)
        for listener in [name for name in claim.people()[1:] if name in believers and about_it][:1]:
            guess = Guess(passage.text, f"{listener} is told about it.", (claim,))
            yield Proposal(passage, passage.order(verb), [guess])


def mentions_of(subject: str, passages: Sequence[Passage]) -> Iterator[Proposal]:
    """Talk about a subject: in the passages that come nearest to naming it, or else in any with speech."""
    wanted = terms(subject)
    shares = [len(wanted & terms(passage.text)) / max(len(wanted), 1) for passage in passages]
    is_named = max(shares, default=0.0) >= _ON_SUBJECT
    recent: list[str] = []
    for passage, share in zip(passages, shares, strict=True):
        recent = passage.people or recent
        verbs = [at for at in _speech_verbs(passage, _ANY_TALK) if passage.actors(at)]
        if not (share == max(shares) if is_named else verbs) or not recent:
            continue
        at = verbs[0] if verbs else next((i for i, own in enumerate(passage.terms) if own & wanted), 0)
        if verbs:
            speaker, listeners, private = _hearing(passage, at)
        else:  # "The conversation turned to the budget."
            speaker = next(iter(passage.actors(at)), recent[-1])
            private = bool(passage.where(cues.PRIVACY - {"call", "phone"}))
            listeners = tuple(name for name in recent if name != speaker and private)
        mention = ev.Mention(speaker, subject, listeners, private)
        statement = f"Someone mentions {subject}."
        guess = Guess(passage.text, statement, (mention,), if_neutral=0.9 if is_named else 0.1)
        yield Proposal(passage, passage.order(at), [guess])


def trust_in(claim: ev.Tell, passage: Passage, believers: Collection[str]) -> Iterator[Proposal]:
    """Whether a listener takes the word of the last speaker."""
    for at in passage.verbs(cues.TRUSTING)[:1]:
        of_the_speaker = not passage.thing_after(at) or claim.speaker in passage.people
        for listener in passage.people if of_the_speaker and passage[at + 1].lower != "that" else ():
            if listener in believers and listener != claim.speaker and not passage[at].quoted:
                trust = ev.Trust(listener, claim.speaker)
                statement = f"{listener} believes {claim.speaker}."
                guess = Guess(passage.text, statement, (trust,), (replace(trust, trusts=False),))
                yield Proposal(passage, passage.order(at), [guess])


def reading_of_a_message(passage: Passage, believers: Collection[str]) -> Iterator[Proposal]:
    """Someone reads the note or the message that was last written."""
    reads_it = [at for at in passage.verbs({"read"}) if passage[at + 1].lower == "it"]
    for at in passage.verbs({"read", "find", "see"})[:1] if passage.where(cues.MESSAGES) else reads_it:
        for reader in (name for name in passage.actors(at) if name in believers):
            guess = Guess(passage.text, f"{reader} reads it.", (ev.Witness(reader, speech=True),))
            yield Proposal(passage, passage.order(at), [guess])

"""Clauses of telling, phoning, lying and showing."""

import re
from dataclasses import replace

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import grammar, nouns, verbs
from bayestom.beliefs.reading.meaning.claims import Claim, believe, current
from bayestom.beliefs.reading.meaning.context import Context
from bayestom.beliefs.reading.meaning.frames.telling import as_telling
from bayestom.beliefs.reading.meaning.moves import label_by_name
from bayestom.beliefs.reading.meaning.narrative import Conversation
from bayestom.beliefs.reading.meaning.quoting import mention, spoken, tell, yes_or_no
from bayestom.beliefs.reading.meaning.witnessing import witness
from bayestom.beliefs.reading.syntax.clauses import Clause, UnclearError, heads

_REPORTED = re.compile(r"""\bthat (.+)|["'](.+)["']""")
_BRINGS_UP = r"\b(?:about|(?:discuss|mention|announce)\w*(?! about))"
_ABOUT = re.compile(rf"{_BRINGS_UP} (?:the |an? |his |her |their )?([^,;]+)")


def _called(context: Context, quote: str) -> list[str]:
    """The person whom a quotation calls by name, at its start or its end."""
    parts = [part.strip(" ?!.").removeprefix("Hey ") for part in quote.split(",")]
    names = (context.cast.find_person(part) for part in (parts[0], parts[-1]) if len(parts) > 1 and part)
    return [name for name in names if name]


def _address(context: Context, clause: Clause, speaker: str) -> None:
    """Settle who is spoken to, and how privately. With nobody named, a conversation goes on."""
    sentence, talk, cast = context.sentence, context.conversation, context.cast
    replies = clause.verb in verbs.REPLY or "back" in clause.marks
    if talk and replies and speaker not in talk.people and isinstance(context.last, ev.Tell):
        context.emit(ev.Witness(speaker, speech=True))  # to answer is to have heard
    phrases = [p for p in clause.objects if context.is_people(p) or p.pronoun == "they"]
    phrases += clause.after({"to", "with", "for"}) or clause.after({"in"} if clause.verb == "confide" else ())
    phrases += [p.owner for p in clause.after({"in", "into"}) if p.head == "ear" and p.owner]
    remote = clause.verb in verbs.REMOTE or bool(heads(clause.after(grammar.BY_MEANS_OF)) & nouns.CHANNELS)
    for phrase in phrases:
        phrase.referents = cast.pronoun("they", [speaker]) if phrase.pronoun == "they" else phrase.referents
    excepted = context.others(clause.after({"except"}), [speaker])
    if "everyone" in heads(phrases) and not (remote or excepted):
        sentence.listeners = []
    elif named := context.others(phrases, [speaker], sentence.listeners or (cast.away if remote else ())):
        sentence.listeners = [name for name in named if name not in excepted]
    elif called := [name for p in clause.objects if p.quote for name in _called(context, p.quote)]:
        sentence.listeners = called
    elif talk and speaker != talk.people[0] and (replies or speaker in context.asked):
        sentence.listeners, sentence.private = talk.people[:1], talk.private
    elif talk and speaker in talk.people and not sentence.listeners and _goes_on(context, talk, clause):
        sentence.listeners, sentence.private = [name for name in talk.people if name != speaker], talk.private
    quiet = clause.verb in verbs.QUIET or bool(clause.marks & (grammar.SECRETLY | {"privately", "quietly"}))
    private = sentence.private or remote or quiet or bool(excepted)
    context.conversation = Conversation([speaker, *sentence.listeners], private, len(context.events))
    sentence.private = private and bool(sentence.listeners or excepted or clause.verb in ("write", "email"))


def _goes_on(context: Context, talk: Conversation, clause: Clause) -> bool:
    """Has nothing but talk happened since? In a meeting, reported words after a private word are for all."""
    in_company = len(context.cast.entered - context.cast.away) > len(talk.people)
    in_a_meeting = in_company and talk.private and clause.content and not context.cast.place_of
    only_talk = all(isinstance(e, ev.Tell | ev.Trust | ev.Feel) for e in context.events[talk.at :])
    return only_talk and not (in_a_meeting or clause.marks & {"aloud", "publicly"})


def _note_question(context: Context, clause: Clause, speaker: str) -> None:
    """Keep who has been asked, and about what, for a short answer."""
    summons = clause.verb in ("call", "phone", "ring") and not (clause.content or clause.purposes)
    quotes = [phrase.quote for phrase in clause.objects if phrase.quote]
    asks = clause.verb == "ask" or any(quote.endswith("?") for quote in quotes)
    asks = asks or (summons and bool(clause.after({"for"}) or not clause.objects))
    bystander = [name for name in context.cast.recent_people if name != speaker][:1]
    context.asked = (context.sentence.listeners or bystander) if asks else []
    if clause.verb == "ask":
        for inner in (inner for inner in clause.content if inner.link == "where"):
            things = context.things(context.named_things(inner.subjects))
            context.cast.last_moved = things or context.cast.last_moved
        for quote in quotes:
            yes_or_no(context, quote)


def _implied(context: Context, clause: Clause, frank: bool) -> list[Claim]:
    """What is conveyed without being spelled out: by pointing, or by "tells her about it"."""
    cast, heard = context.cast, context.last
    if clause.verb == "point":
        places = [phrase for phrase in clause.after(grammar.POINTING) if not context.is_people(phrase)]
        return [Claim(thing, context.place(place)) for thing in cast.last_moved[:1] for place in places[:1]]
    told = [phrase for phrase in clause.objects if not (context.is_people(phrase) or phrase.referents)]
    topics = clause.after({"about", "of"}) + [phrase for phrase in told if phrase.head not in nouns.CHANNELS]
    informs = frank or clause.verb in verbs.INFORM or any(phrase.is_happening for phrase in topics)
    tracked = (
        p.is_happening or context.is_placed(p) or cast.find_thing(p.head) in cast.values for p in topics
    )
    if not informs or not all(tracked) or any(p.quote or p.pronoun == "nothing" for p in topics):
        return []
    speakers = set(context.people(clause.subjects))
    if isinstance(heard, ev.Tell) and not frank and speakers.intersection(heard.listeners):
        return [Claim(heard.thing, heard.value, heard.attribute, heard.negated)]  # passed on as it came
    return current(context, topics)


def _subject(context: Context, clause: Clause) -> str:
    """The words for what is spoken of, if it is no thing that the story keeps track of."""
    phrases = [*clause.phrases, *(phrase for inner in clause.content for phrase in inner.phrases)]
    named = context.named_things(phrases[len(clause.subjects) :])
    if any(context.is_placed(phrase) or context.is_holder(phrase) for phrase in named):
        return ""
    topics = clause.after({"about"}) or (clause.objects if clause.verb in verbs.BRING_UP else [])
    if heads(topics) & {"it", "they", "this"} and context.cast.discussed in context.cast.subjects:
        return str(context.cast.discussed)
    if context.named_things(topics):
        found = _ABOUT.search(context.sentence.text)
    else:
        reports = clause.content and not context.cast.place_of
        found = _REPORTED.search(context.sentence.text) if reports else None
    return found[found.lastindex or 0] if found else ""


def _said(context: Context, clause: Clause, speaker: str, frank: bool) -> list[Claim]:
    """The claims made. Talk about anything else is emitted as the mention of a subject."""
    sentence, converses = context.sentence, clause.verb in verbs.CONVERSE
    try:
        found = [] if converses else spoken(context, clause, speaker, sentence.listeners)
        if not (found or clause.content or clause.purposes or sentence.lying or converses):
            found = _implied(context, clause, frank)
    except UnclearError:
        if not _subject(context, clause):
            raise
        found = []
    if not found and (subject := _subject(context, clause)):
        mention(context, speaker, subject)
    elif not found and any(aim.verb not in verbs.CONVERSE for aim in clause.purposes):
        raise UnclearError
    if any(claim.about not in ((), (speaker,)) for claim in found) and not sentence.listeners:
        raise UnclearError
    return found


def speak(context: Context, said: Clause) -> bool:
    """Telling, phoning, lying, showing and pointing."""
    sentence, clause = context.sentence, as_telling(context, said)
    if clause is None or not (context.has_people(clause) or all(phrase.bare for phrase in clause.subjects)):
        return False
    if not clause.subjects:  # "is told that ..."
        hearers = context.people(clause.objects[:1])
        return _show(context, clause, hearers) if clause.verb == "show" else believe(context, hearers, clause)
    speaker = next(iter(context.agents(clause, context.asked)), None)
    if speaker is None:
        raise UnclearError
    _address(context, clause, speaker)
    _note_question(context, clause, speaker)
    if clause.verb == "show":
        return _show(context, clause, sentence.listeners)
    frank = clause.verb in verbs.FRANK or bool(
        (clause.marks | clause.said) & {"truthfully", "honestly", "truth"}
    )
    sentence.lying |= clause.verb in verbs.DECEIVE or "falsely" in clause.marks or "lie" in clause.said
    found, last = _said(context, clause, speaker, frank), context.last
    if sentence.lying and not found and isinstance(last, ev.Tell) and last.speaker == speaker:
        context.replace_last(replace(last, sincere=False))  # "She is lying."
        return True
    news = context.cast.former or isinstance(context.just_now, ev.Change)
    may_tell = news and not (context.asked or isinstance(context.just_now, ev.Mention))
    sentence.owed = bool(sentence.lying or sentence.unsaid or may_tell) and not found
    if clause.verb == "write":
        context.things(p for p in clause.objects + clause.after({"on", "in"}) if p.head in ("note", "letter"))
    tell(context, speaker, found, False if sentence.lying else frank or None)
    return True


def _show(context: Context, clause: Clause, viewers: list[str]) -> bool:
    for inner in clause.content:
        witness(context, viewers, inner, True, False)
    for phrase in (phrase for phrase in clause.objects if not context.is_people(phrase)):
        inside = phrase.head in ("inside", "contents")
        thing = context.place(phrase.of) if inside else context.things([phrase])[0]
        label_by_name(context, thing)
        context.each([*context.people(clause.subjects), *viewers], ev.See, thing, inside)
    return bool(viewers)

"""A chat as events: people join and leave, and say things to all or write in private."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

from bayestom.beliefs import events as ev
from bayestom.beliefs.reading.lexicon import nouns
from bayestom.beliefs.reading.lexicon.lists import load
from bayestom.beliefs.reading.lexicon.rewrites import expression
from bayestom.beliefs.reading.meaning.claims import Claim
from bayestom.beliefs.reading.meaning.frames.journeys import enter
from bayestom.beliefs.reading.meaning.interpreter import Interpreter
from bayestom.beliefs.reading.meaning.quoting import in_the_voice_of, mention, quoted, tell
from bayestom.beliefs.reading.syntax.clauses import UnclearError
from bayestom.beliefs.reading.syntax.text import sentences
from bayestom.core.errors import BayestomError, TooLargeError

if TYPE_CHECKING:  # most stories are no chat, and need not wait for the transcript reader to load
    from bayestom.core.transcript import Transcript

_CUES = load("chat")
_TO = "\ue000"  # marks off the addressees of a private message, which the transcript reader does not keep


def _cue(name: str) -> re.Pattern[str]:
    return expression(_CUES[name], re.IGNORECASE)


def _transcript(text: str) -> "Transcript":
    """The turns of a text; with none, all of it is the scenario."""
    from bayestom.core.transcript import Transcript, parse_transcript

    try:
        return parse_transcript(_cue("private").sub(rf":{_TO}\g<to>{_TO}", text))
    except TooLargeError:
        raise
    except BayestomError:
        return Transcript([], text)


def is_chat(text: str) -> bool:
    """Is it chat messages in JSON, or mostly lines of the form `Name: words`?"""
    if text.lstrip().startswith(("[", "{")) and '"content"' in text:
        return bool(_transcript(text).turns)
    if ":" not in text:
        return False
    lines = [line for line in text.splitlines()[:40] if line.strip() and not _cue("notice").match(line)]
    turns = [turn for line in lines if ":" in line for turn in _transcript(line).turns]
    return 2 * sum(not _cue("narration").match(turn.speaker) for turn in turns) > len(lines)


class Chat:
    """Reads one transcript. Whoever speaks without having joined was there from the start."""

    def __init__(self, interpreter: Interpreter, narrate: Callable[[str], list[str]]) -> None:
        self._interpreter, self._narrate = interpreter, narrate
        self._context, self._cast = interpreter.context, interpreter.cast
        self._last_turns: dict[str, int] = {}  # how many events there were after each speaker's last turn

    def read(self, text: str) -> list[str]:
        """Emit the chat's events, and return the sentences that were not understood."""
        entries: list[tuple[str, str]] = []  # narration is a turn with no speaker
        for is_notice, lines in groupby(text.splitlines(), key=lambda line: bool(_cue("notice").match(line))):
            if is_notice:
                entries += [("", _cue("notice").sub(r"\g<who> \g<deed>.", line)) for line in lines]
            else:
                transcript = _transcript("\n".join(lines))
                entries += [("", transcript.scenario), *transcript.turns]
        self._gather(entries)
        unread = []
        for speaker, words in entries:
            unread += self._turn(self._person(speaker), words) if speaker else self._narrate(words)
        return unread

    def _person(self, name: str) -> str:
        name = name.strip("@ ")
        return self._cast.find_person(name) or self._cast.person(name)

    def _gather(self, entries: list[tuple[str, str]]) -> None:
        """Bring in those who are there from the start: their first word, or notice, is not of arriving."""
        firsts: dict[str, str] = {}
        for at, (speaker, words) in enumerate(entries):
            if speaker:
                firsts.setdefault(self._person(speaker), words if at > 1 else "")
            elif notice := _cue("notice").match(words):
                firsts.setdefault(self._person(notice["who"]), notice["deed"])
        there = [name for name, words in firsts.items() if not _cue("arrives").search(words)]
        self._interpreter.begin(f"{', '.join(there)}: in the chat from its start.")
        enter(self._context, [name for name in there if name not in self._cast.staged], already=True)

    def _turn(self, speaker: str, words: str) -> list[str]:
        context, cast, unread = self._context, self._cast, []
        addressees, _, words = words.lstrip(_TO).rpartition(_TO)
        listeners = [self._person(name) for name in re.split(r",|&|\band\b", addressees) if name.strip("@ ")]
        self._interpreter.begin(f"{speaker}: {words.strip()}")
        if speaker in self._last_turns and speaker not in cast.away and _cue("returns").search(words):
            self._leave_after_last_turn(speaker)
        if not listeners and (speaker in cast.away or speaker not in cast.staged):
            enter(context, [speaker])
        for said in sentences(words):
            sentence = self._interpreter.begin(f"{speaker}: {said}")
            sentence.listeners, sentence.private = listeners, bool(listeners)
            if not self._say(speaker, said):
                unread.append(sentence.text)
        if not listeners and _cue("leaves").search(words) and not _cue("arrives").search(words):
            context.emit(ev.Leave(speaker))
        self._last_turns[speaker] = len(context.events)
        return unread

    def _leave_after_last_turn(self, speaker: str) -> None:
        """Whoever is back had gone, even if their goodbye was not understood."""
        events, at = self._context.events, self._last_turns[speaker]
        self._context.emit(ev.Leave(speaker))
        events.insert(at, events.pop())
        self._last_turns = {name: end + (end > at) for name, end in self._last_turns.items()}

    def _claims(self, speaker: str, words: str) -> tuple[list[Claim], bool]:
        """What the words claim, and whether all were understood. Small talk brings in no people or things."""
        context, cast, found, clear = self._context, self._cast, [], True
        people, things = cast.people.copy(), cast.things.copy()
        with in_the_voice_of(context, speaker, context.sentence.listeners):
            for clause in context.parse(words):
                try:
                    found += quoted(context, clause, context.sentence.listeners) if clause.verb else []
                except UnclearError:
                    clear = False
        found = [c for c in found if not cast.is_person(c.thing) and c.thing not in nouns.SMALL_TALK]
        if any(len(claim.thing + claim.value) > ev.MAX_NAME for claim in found):
            found, clear = [], False
        named = {name for claim in found for name in (claim.thing, claim.value)}
        cast.things = things | {key: name for key, name in cast.things.items() if name in named}
        cast.people = people
        cast.recent_people = [name for name in cast.recent_people if cast.is_person(name)]
        cast.recent_things = [name for name in cast.recent_things if name in cast.things.values()]
        return found, clear

    def _say(self, speaker: str, said: str) -> bool:
        """Emit what one sentence tells. It is understood unless it leaves a known thing or a value unused."""
        pieces = re.split(r", | - |\s*[\u2013\u2014]\s*", _cue("filler").sub("", said).strip(" ,.!"))
        idle = (_cue("small_talk").fullmatch, _cue("leaves").search, _cue("arrives").search)
        words = ", ".join(piece for piece in pieces if piece and not any(fits(piece) for fits in idle))
        if words.endswith("?") or not words:
            return True
        try:
            found, clear = self._claims(speaker, words)
        except UnclearError:
            return False
        tell(self._context, speaker, found)
        if found:
            return clear
        spelled = re.findall(r"\w+", words.lower())
        things = map(self._cast.find_thing, spelled)
        tracked = any(thing in self._cast.values or thing in self._cast.place_of for thing in things)
        valued = any(word[0].isdigit() or word in nouns.DATES for word in spelled)
        if not tracked and len(spelled) > 2:
            mention(self._context, speaker, words)
        excused = _cue("excuse").search(said) and not _cue("leaves").search(said)
        return not (tracked or excused or (valued and len(spelled) > 2))

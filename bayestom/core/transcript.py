"""Dialogues as people save them: chat-message JSON, or `Name: text` lines."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from bayestom.core.errors import BayestomError, TooLargeError, unknown
from bayestom.core.files import PathLike, read_text

MAX_BYTES, MAX_TURNS = 1_000_000, 2_000

_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:,? |T)"
_STAMP = rf"(?:\[[^\]\n]{{1,40}}\]|(?:{_DATE})?\d\d?:\d\d(?::\d\d)?(?:Z| ?[AaPp][Mm])?)"
_LINE = re.compile(
    rf"(?:[-*>] |\d{{1,4}}[.)] )?(?:{_STAMP}[ -]{{0,3}})?\*{{0,2}}(?P<name>[^\W\d][\w.'\u2019 -]{{0,39}}?)\*{{0,2}}"
    rf"(?: ?(?:\([^)\n]{{1,40}}\)|{_STAMP}))? ?[:\uff1a](?!//|\d\d\b)\*{{0,2}}(?P<text>.*)"
)
_MAX_NAME_WORDS = 3
_SETTING_LABELS = ("scenario", "setting", "context", "system")
_HEADER_LABELS = ("title", "topic", "subject", "date", "time", "participants")  # before the first turn only
_OPENS_AS_JSON = re.compile(r'(?:\s*+(?://|#).*+)*+\s*+(?:\{|\[\s*+[{\]"\[])')
_NOT_SPACE = re.compile(r"\S")
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_UNSEEN = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00\u200b\ufeff\ud800-\udfff]")


class Turn(NamedTuple):
    """One utterance."""

    speaker: str
    text: str


class Transcript(NamedTuple):
    """A dialogue. Its `scenario` is the system messages, or the lines before the first turn."""

    turns: list[Turn]
    scenario: str = ""

    @property
    def speakers(self) -> list[str]:
        """In the order in which they first speak."""
        return list(dict.fromkeys(turn.speaker for turn in self.turns))

    def partner(self, name: str | None = None) -> str:
        """The speaker called `name`, in any case. By default `user`, or else the last of one or two speakers."""
        by_folded = {speaker.casefold(): speaker for speaker in self.speakers}
        wanted = "user" if name is None else name.strip().casefold()
        if wanted in by_folded:
            return by_folded[wanted]
        if name is not None:
            raise BayestomError(unknown("partner", name, self.speakers))
        if len(by_folded) > 2:
            listed = ", ".join(self.speakers[:10])
            raise BayestomError(
                f"the transcript has {len(by_folded)} speakers ({listed}). Name one with --partner."
            )
        return self.speakers[-1]


def read_transcript(path: PathLike) -> Transcript:
    """Read a file of at most 1 MB and 2,000 turns; its content decides the form, not its name."""
    return parse_transcript(read_text(path, max_bytes=MAX_BYTES), source=str(path))


def parse_transcript(text: str, *, source: str = "the transcript") -> Transcript:
    """Parse chat messages (a JSON list, `{"messages": [...]}` or one message a line) or `Name: text` lines.

    A line that opens with no name, or is indented further than the first turn, continues the turn before.
    """
    text = _FENCE.sub("", visible(text))
    if _OPENS_AS_JSON.match(text):
        labelled = _from_messages(_messages(text, source), source)
    else:
        labelled = _from_lines(text)
    setting = [turn.text for turn in labelled if not turn.speaker]
    spelling: dict[str, str] = {}
    turns = [
        Turn(spelling.setdefault(turn.speaker.casefold(), turn.speaker), turn.text.strip())
        for turn in labelled
        if turn.speaker and turn.text.strip()
    ]
    if not turns:
        raise BayestomError(
            f"{source} holds no turns. Write each as 'Name: what they said', or as JSON: "
            '[{"role": "user", "content": "..."}].'
        )
    if len(turns) > MAX_TURNS:
        raise TooLargeError(f"{source} has {len(turns):,} turns; the limit is {MAX_TURNS:,}. Split it.")
    return Transcript(turns, " ".join(" ".join(setting).split()))


def visible(text: str) -> str:
    """Without terminal colours, zero-width spaces and halves of characters."""
    return _UNSEEN.sub("", text)


def _from_lines(text: str) -> list[Turn]:
    blocks: list[tuple[str, list[str]]] = [("", [])]
    margin = None
    for raw in text.splitlines():
        line, indent = " ".join(raw.split()), len(raw) - len(raw.lstrip())
        found = _LINE.fullmatch(line)
        name = found["name"].strip() if found else ""
        opens_no_turn = name.casefold() in _HEADER_LABELS if margin is None else indent > margin + 1
        if not found or len(name.split()) > _MAX_NAME_WORDS or opens_no_turn:
            blocks[-1][1].append(line)
        elif name.casefold() in _SETTING_LABELS:
            blocks.append(("", [found["text"]]))
        else:
            margin = indent if margin is None else margin
            blocks.append((name, [found["text"]]))
    return [Turn(name, " ".join(" ".join(lines).split())) for name, lines in blocks]


def _messages(text: str, source: str) -> list[Any]:
    decoder, documents, at = json.JSONDecoder(), [], 0
    try:
        while following := _NOT_SPACE.search(text, at):
            document, at = decoder.raw_decode(text, following.start())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise BayestomError(f"{source}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise BayestomError(f"{source}: the JSON is nested too deeply or holds too long a number.") from error
    only = documents[0] if len(documents) == 1 else None
    if isinstance(only, dict) and isinstance(only.get("messages"), list):
        system = [{"role": "system", "content": only["system"]}] if only.get("system") else []
        return system + only["messages"]
    return only if isinstance(only, list) else documents


def _from_messages(messages: Sequence[Any], source: str) -> list[Turn]:
    said, names_of_role = [], defaultdict[str, set[str]](set)
    for number, message in enumerate(messages, start=1):
        fields = {key.lower(): value for key, value in message.items()} if isinstance(message, dict) else {}
        name, role = _label(fields.get("name") or fields.get("speaker")), _label(fields.get("role"))
        if not (name or role) or not {"content", "text"} & fields.keys():
            raise BayestomError(f'{source}, message {number}: expected {{"role": "...", "content": "..."}}.')
        said.append(
            (name, role, _words(fields.get("content", fields.get("text")), f"{source}, message {number}"))
        )
        names_of_role[role].update([name] if name else [])
    # A message without a name is by the one named speaker of its role, if there is just one.
    usual = {role: names.pop() for role, names in names_of_role.items() if len(names) == 1}
    return [
        Turn("" if role.lower() in ("system", "developer") else name or usual.get(role, role), words)
        for name, role, words in said
        if role.lower() not in ("tool", "function")
    ]


def _label(value: Any) -> str:
    return " ".join(visible(value).split()) if isinstance(value, str) else ""


def _words(content: Any, place: str) -> str:
    """A message's text; of a list of parts, the text parts."""
    if isinstance(content, list):
        parts = [part.get("text") if isinstance(part, dict) else part for part in content]
        content = " ".join(part for part in parts if isinstance(part, str))
    if content is not None and not isinstance(content, str):
        raise BayestomError(f"{place}: the content must be text, not {type(content).__name__}.")
    return visible(content or "")

"""Transcripts in which a turn is a line: `Name: text`."""

import re
from collections import Counter
from typing import NamedTuple

from bayestom.core.transcript.turns import Turn, name_key

_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:,? |T)"
_TIME = rf"(?:{_DATE})?\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?(?:Z|[-+]\d\d:\d\d| ?[AaPp]\.?[Mm]\b\.?)?"
_STAMP = rf"\[[^\]]{{1,40}}\](?!:)|\({_TIME}\)|{_TIME}"
_OPENING = re.compile(rf"(?:[-*>•] |>> |\d{{1,4}}[.)] )?(?P<stamp>(?:{_STAMP})[ -]{{0,3}})?")
_ASIDE = rf" ?\[[^\]]{{1,40}}\]| ?\([^)]{{1,40}}\)| {_TIME}"
_COLON = r"[:\uff1a](?![)\\]|//)"  # not that of a smiley, a Windows path or a web address
_BOLD = r"\*{0,2}"
_LABEL = re.compile(rf"(?P<name>[^:\uff1a]{{1,80}}?){_BOLD}(?:{_ASIDE})?{_BOLD} ?{_COLON}{_BOLD}(?P<text>.*)")
_ANGLE_LABEL = re.compile(r"<(?P<name>[^<>:\s]{1,40})> (?P<text>[^<]*)")
_ZOOM_LABEL = re.compile(r"From (.+?) [Tt]o Everyone")
_ENDS_IN_NUMBER = re.compile(r"(?<!\w)\d+$")
_PHONE = re.compile(r"[+(]*\d[\d ().\u2010\u2011-]{5,}")
_SENTENCE_MARKS = re.compile(r"[?!;=\u3002\uff0c\uff01\uff1f]|^[\"\u201c]")
_PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "dos", "du", "la", "le", "van", "von", "y"}
_SHORT_NAME, _LONG_NAME = 3, 8  # words
_SETTING_LABELS = ("scenario", "setting", "context", "system")
_HEADER_LABELS = ("title", "topic", "subject", "date", "time", "participants")  # before the first turn only


class _Label(NamedTuple):
    """What stands before a line's colon. A doubtful one is a name only if it opens another line too."""

    name: str
    text: str
    doubtful: bool


def from_lines(text: str) -> list[Turn]:
    """The turns, and the setting as turns without a speaker."""
    raw_lines = text.splitlines()
    labels = [_label(" ".join(raw.split())) for raw in raw_lines]
    uses = Counter(name_key(label.name) for label in labels if label)
    blocks: list[tuple[str, list[str]]] = [("", [])]
    margin = None
    for raw, label in zip(raw_lines, labels, strict=True):
        key, indent = name_key(label.name) if label else "", len(raw) - len(raw.lstrip())
        opens_no_turn = key in _HEADER_LABELS if margin is None else indent > margin + 1
        if label is None or opens_no_turn or (label.doubtful and uses[key] < 2):
            blocks[-1][1].append(raw)
        elif key in _SETTING_LABELS:
            blocks.append(("", [label.text]))
        else:
            margin = indent if margin is None else margin
            blocks.append((label.name, [label.text]))
    return [Turn(name, " ".join(" ".join(lines).split())) for name, lines in blocks]


def _label(line: str) -> _Label | None:
    opening = _OPENING.match(line)
    assert opening is not None  # each of its parts is optional
    rest = line[opening.end() :]
    found = _ANGLE_LABEL.fullmatch(rest) or _LABEL.fullmatch(rest)
    if found is None:
        return None
    name = _ZOOM_LABEL.sub(r"\1", found["name"].strip("*~ ").removeprefix("[").removesuffix("]"))
    if not name or len(name.split()) > _LONG_NAME:
        return None
    if _PHONE.fullmatch(name):
        return _Label(name, found["text"], doubtful=False)
    if _ENDS_IN_NUMBER.search(found["name"]) and found["text"][:1].isdecimal():
        # "Speaker 1:20 euros" may be a turn, but "at 10:30" is none.
        return _Label(name, found["text"], doubtful=True) if name[:1].isupper() else None
    return _Label(name, found["text"], doubtful=not (opening["stamp"] or _looks_like_name(name)))


def _looks_like_name(name: str) -> bool:
    """Whether a label is a few words, or more words none of which is in lower case."""
    words = [word for word in name.split() if any(map(str.isalnum, word))]
    if _SENTENCE_MARKS.search(name):
        return False
    if not words:
        return not name.isascii()  # an emoji
    if words[0].isdecimal():
        return False
    if len(words) <= _SHORT_NAME and "," not in name:
        return True
    return not any(word[0].islower() for word in words if word not in _PARTICLES)

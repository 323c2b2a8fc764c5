"""Text as people save it, cut into sentences."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from bayestom.beliefs.reading.lexicon import adjectives, forms_of, grammar, nouns, stem, verbs
from bayestom.core.errors import BayestomError, TooLargeError

MAX_CHARACTERS = 2_000_000
QUOTE = r""""[^"]{1,400}"|(?<![\w'])'(?:[^']|(?<=\w)'(?=\w)){1,400}'(?!\w)"""
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc`", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad", "")
    | dict.fromkeys("\u2028\u2029\x85\x0b\x0c", "\n")
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_BULLET = r"[>#]+ ?|[-*+\u2022\u2013\u2014\u25e6\u00b7] ?|(?i:step \d+|story|context|scenario): ?"
_NUMBER = r"\(?\d{1,6}[.):]+ ?|\[\d{1,6}\] ?|\d{1,6} (?![ap]m\b)|\(?[a-z]\) "
_MARKER = re.compile(rf"^(?:{_BULLET}|{_NUMBER})+")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]{1,40})-[ \t]*\n[ \t]*([^\W\d_]+)")
_BREAK = re.compile(rf"{QUOTE}|[.!?]+[\"')]*(?= |$)|(?<=[a-z]{{2}})[.!?](?=[A-Z][a-z])|;")
_ONE_SENTENCE = re.compile(r"[A-Z][a-z][\w ,]*\w\.?")


def clean(text: object, what: str, limit: int = MAX_CHARACTERS) -> str:
    """Text with plain quotes, spaces and line ends."""
    if not isinstance(text, str):
        raise BayestomError(f"{what} must be text, not {type(text).__name__}.")
    if len(text) > limit:
        raise TooLargeError(f"{what} has {len(text):,} characters, past the limit of {limit:,}.")
    text = _COLOUR.sub("", text)
    with suppress(UnicodeError):  # UTF-8 arguments in an ASCII locale arrive as escaped bytes
        text = text if text.isascii() else text.encode("utf-8", "surrogateescape").decode()
    if _CONTROL.search(text):
        raise BayestomError(f"{what} holds binary data, not text.")
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_PLAIN))
    if not any(map(str.isalnum, text)):
        raise BayestomError(f"{what} is empty.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _rejoined(match: re.Match[str]) -> str:
    """A word that was broken across lines keeps its hyphen only if it has one of its own."""
    hyphenated = f"{match[1]}-{match[2]}"
    known = hyphenated in adjectives.SEE_THROUGH | nouns.ROLES or hyphenated in match.string[:10_000]
    return hyphenated if known or len(match[1]) == 1 or match[2][0].isupper() else match[1] + match[2]


def _is_heading(line: str, following: str) -> bool:
    """A first line that has no full stop and no verb in lower case, and that a new sentence follows."""
    words = _MARKER.sub("", line).split()
    if not words or line.rstrip("\"')").endswith((".", "!", "?", ",")) or following[:1].islower():
        return False
    opens_a_sentence = words[0].lower() in grammar.PREPOSITIONS | grammar.SUBORDINATORS
    tells = any(forms_of(word) & {"s", "past"} for word in words) or words[-1] in grammar.FUNCTION_WORDS
    return not (tells or opens_a_sentence or '"' in line)


def _continues(line: str, following: str, punctuated: bool) -> bool:
    """Was the line wrapped in the middle of a sentence?"""
    if line.rstrip("\"')").endswith((".", "!", "?")):
        return False
    last = line.rpartition(" ")[2].lower()
    if last.endswith(",") or last in grammar.DETERMINERS | grammar.JOINERS | {"to", "of", "into", "from"}:
        return True
    return punctuated and (following[0].islower() or len(line) > 30 or last in grammar.FUNCTION_WORDS)


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """A paragraph's lines without their numbers and bullets, and with wrapped ones joined."""
    punctuated = any(line.endswith((".", '."')) for line in lines)
    parts: list[str] = []
    for line in lines:
        bare = _MARKER.sub("", line)
        if parts and not (bare and bare == line and _continues(parts[-1], bare, punctuated)):
            yield " ".join(parts)
            parts = []
        if bare:
            all_quoted = len(bare) > 2 and bare[0] == bare[-1] == '"' and bare.count('"') == 2
            parts.append(bare[1:-1] if all_quoted else bare)
    if parts:
        yield " ".join(parts)


def _lines(text: str) -> Iterator[str]:
    text = _BROKEN_WORD.sub(_rejoined, text) if "-" in text else text
    heading, _, body = text.strip().partition("\n")
    if "." in body and _is_heading(heading.strip(), body.lstrip()):
        text = body
    for paragraph in re.split(r"\n[ \t]*\n", text):
        yield from _unwrapped([" ".join(line.replace("**", "").split()) for line in paragraph.split("\n")])


def _ends_sentence(line: str, match: re.Match[str], start: int) -> bool:
    found, rest = match.group(), line[match.end() : match.end() + 40].lstrip()
    if found[0] in "\"'":
        tagged = any(stem(word.strip(".,")) in verbs.SAY | {"ask", "wonder"} for word in rest.split()[:3])
        new_start = rest[:1].isupper() or rest[:1] == '"'
        return found[-2] in ".!?" and new_start and not (tagged and match.start() <= start + 1)
    before = line[max(0, match.start() - 8) : match.start()].rpartition(" ")[2]
    after_a_word = re.search(r"\b\w{2,} $", line[start : match.start() - 1][-20:])
    initial = len(before) == 1 and before.isupper() and not after_a_word
    return found != "." or not (before.lower() in nouns.TITLES | {"a.m", "p.m", "e.g"} or initial)


def sentences(text: str) -> Iterator[str]:
    """The sentences of a cleaned text, without a heading above it."""
    for line in _lines(text):
        if _ONE_SENTENCE.fullmatch(line):
            yield line
            continue
        start, pieces = 0, []
        for match in _BREAK.finditer(line):
            if _ends_sentence(line, match, start):
                pieces.append(line[start : match.end()])
                start = match.end()
        for piece in (*pieces, line[start:]):
            sentence = _MARKER.sub("", piece.strip()) if start else piece.strip()
            if any(map(str.isalpha, sentence)):
                yield sentence

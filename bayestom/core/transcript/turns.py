"""What every form of transcript comes to."""

import re
import unicodedata
from typing import NamedTuple

_UNSEEN = re.compile(
    r"\x1b\[[\d;]{0,20}m|[\x00\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)


class Turn(NamedTuple):
    """One utterance."""

    speaker: str
    text: str


def visible(text: str) -> str:
    """Without terminal colours, zero-width spaces, direction marks and halves of characters."""
    return _UNSEEN.sub("", text)


def name_key(name: str) -> str:
    """Equal for two spellings of a name that differ only in case, spacing or how accents are stored."""
    return " ".join(unicodedata.normalize("NFKC", visible(name)).casefold().split())

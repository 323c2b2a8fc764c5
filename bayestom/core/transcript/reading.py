"""From a file or a text to a checked transcript."""

import re
import unicodedata
from typing import NamedTuple

from bayestom.core.errors import BayestomError, TooLargeError, unknown
from bayestom.core.files import PathLike, read_text
from bayestom.core.transcript.lines import from_lines
from bayestom.core.transcript.messages import from_messages
from bayestom.core.transcript.subtitles import is_subtitles, spoken_lines
from bayestom.core.transcript.turns import Turn, name_key, visible

MAX_BYTES, MAX_TURNS = 1_000_000, 2_000

_OPENS_AS_JSON = re.compile(r'(?:\s*+(?://|#).*+)*+\s*+(?:\{(?!\\)|\[\s*+[{\]"\[])')
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)


class Transcript(NamedTuple):
    """A dialogue. Its `scenario` is the system messages, or the lines before the first turn."""

    turns: list[Turn]
    scenario: str = ""

    @property
    def speakers(self) -> list[str]:
        """In the order in which they first speak."""
        return list(dict.fromkeys(turn.speaker for turn in self.turns))

    def partner(self, name: str | None = None) -> str:
        """The speaker called `name`, in any case. By default `user`, or else the last of one or two."""
        by_folded = {name_key(speaker): speaker for speaker in self.speakers}
        wanted = "user" if name is None else name_key(name)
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
    """Parse `Name: text` lines, WebVTT or SRT subtitles, or JSON chat messages.

    A line that opens with no name, or is indented further than the first turn, continues the turn before.
    """
    text = _FENCE.sub("", visible(text).replace("\r\n", "\n"))
    if _OPENS_AS_JSON.match(text):
        labelled = from_messages(text, source)
    else:
        labelled = from_lines(spoken_lines(text) if is_subtitles(text) else text)
    setting = [turn.text for turn in labelled if not turn.speaker]
    spelling: dict[str, str] = {}
    turns = [
        Turn(
            spelling.setdefault(name_key(turn.speaker), unicodedata.normalize("NFC", turn.speaker)),
            turn.text.strip(),
        )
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

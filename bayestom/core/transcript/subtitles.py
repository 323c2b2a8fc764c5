"""WebVTT and SRT files, as video calls save them."""

import html
import re

_TIMING = re.compile(r"^[ \t]*(?:\d+:)?\d+:\d+[.,]\d+ *--> *\d.*$", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s>]*)? +([^<>]{1,80})>")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<[\d:.]+>|\{\\an\d\}")
_NO_SPEECH = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")


def is_subtitles(text: str) -> bool:
    return bool(_TIMING.search(text))


def spoken_lines(text: str) -> str:
    """The cues' words alone, with a voice tag as `Name: `."""
    spoken = []
    for block in re.split(r"\n[ \t]*\n", text):
        before, *cues = _TIMING.split(block.strip())
        if not cues and not _NO_SPEECH.match(before):
            spoken.append(before)
        # Where no blank line parts two cues, the second one's number ends the first.
        spoken += [re.sub(r"\n\d+\n\Z", "", cue) for cue in cues]
    lines = _MARKUP.sub("", _VOICE.sub(_as_label, "\n".join(spoken))).splitlines()
    return html.unescape("\n".join(line.strip() for line in lines))


def _as_label(voice: re.Match[str]) -> str:
    """With a time stamp, after which any words count as a name."""
    return f"\n[0:00] {voice[1]}: "

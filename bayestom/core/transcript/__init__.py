"""Dialogues as people save them: chat-message JSON, `Name: text` lines, or subtitles."""

from bayestom.core.transcript.reading import Transcript, parse_transcript, read_transcript
from bayestom.core.transcript.turns import Turn, visible

__all__ = ["Transcript", "Turn", "parse_transcript", "read_transcript", "visible"]

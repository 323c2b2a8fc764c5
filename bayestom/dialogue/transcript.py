"""The names of the transcript reader that `bayestom.dialogue` makes public."""

from bayestom.core.transcript import Turn, read_transcript

__all__ = ["Turn", "read_transcript"]

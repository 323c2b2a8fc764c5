"""A question without the instructions that come with it, such as "Fill in the blank" and "True or false?"."""

import re

from bayestom.beliefs.reading.meaning.cast import Cast
from bayestom.beliefs.reading.questions.parts import cues

_PIECE = re.compile(r"(?<=[.?:])(?<!\b[A-Z]\.) +(?=[^\W_]|[\"'(])")
_LISTED_CHOICES = re.compile(r"(?<=[.?:_]) \(?A[.)] .* \(?B[.)] .*")
_OF_THE_STORY = frozenset(("he", "she", "they", "it", "where", "who", "what", "label"))


def _is_instruction(piece: str, cast: Cast) -> bool:
    """It speaks of the task, and of nobody and nothing in the story."""
    words = re.findall(r"\w+", piece.lower().replace("is it ", ""))
    named = (
        word in _OF_THE_STORY or cast.find_person(word) or cast.find_thing(word) for word in words if word[1:]
    )
    return not cues.TASK.isdisjoint(words) and not any(named)


def without_instructions(text: str, cast: Cast) -> str:
    """The text as it is, if nothing else would be left."""
    pieces = _PIECE.split(_LISTED_CHOICES.sub("", text))
    kept = [piece for piece in pieces if not _is_instruction(piece, cast)] if pieces[1:] else pieces
    joined = " ".join(kept)
    return (joined[1:-1] if joined[:1] == joined[-1:] == '"' else joined) or text

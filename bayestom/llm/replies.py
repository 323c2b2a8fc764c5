"""Finding the answer in what a model wrote."""

import json
import re
from typing import Any

from bayestom.core.errors import BayestomError

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_THINKING_STARTS = re.compile(rf"\s*(?:<{_TAG}>|\[THINK\]|◁think▷|<\|channel\|?>(?:analysis|thought))", re.I)
_THINKING_ENDS = re.compile(
    rf"</{_TAG}>|\[/THINK\]|◁/think▷|<channel\|>|<\|channel\|>final(?:[^<]|<\|constrain\|>)*<\|message\|>",
    re.I,
)
_MAX_FALSE_STARTS = 20


class UnusableReplyError(BayestomError):
    """The model answered, but not with something that can be used."""


def is_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def final_answer(reply: str) -> str:
    """The reply without the thinking before it. It is empty if the thinking never ended.

    A closing tag alone is enough, because some chat templates write the opening one into the prompt.
    """
    while not is_json(reply) and (end := _THINKING_ENDS.search(reply)):
        reply = reply[end.end() :]
    return "" if _THINKING_STARTS.match(reply) else reply.strip()


def json_objects(reply: str) -> list[dict[str, Any]]:
    """The JSON objects in a reply, in order. They may stand in prose or a code fence."""
    decoder, found, false_starts = json.JSONDecoder(strict=False), [], 0
    start = reply.find("{")
    while start >= 0 and false_starts < _MAX_FALSE_STARTS:
        try:
            document, end = decoder.raw_decode(reply, start)
            found.append(document)
        except (ValueError, RecursionError):
            end, false_starts = start + 1, false_starts + 1
        start = reply.find("{", end)
    if not found:
        raise UnusableReplyError(f"the reply holds no JSON object: {reply[:120]!r}")
    return found

"""Transcripts as JSON chat messages."""

import json
import re
from collections import defaultdict
from typing import Any

from bayestom.core.errors import BayestomError
from bayestom.core.transcript.turns import Turn, visible

_NOT_SPACE = re.compile(r"\S")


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


def from_messages(text: str, source: str) -> list[Turn]:
    """The turns, and the system messages as turns without a speaker."""
    said, names_of_role = [], defaultdict[str, set[str]](set)
    for number, message in enumerate(_messages(text, source), start=1):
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

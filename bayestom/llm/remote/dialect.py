"""Chat requests in the form that one server takes, which is learned from its refusals."""

import re
import warnings
from collections.abc import Set
from contextlib import suppress
from typing import Any

from bayestom.core.errors import TooLargeError
from bayestom.llm.interface import Request
from bayestom.llm.remote.endpoint import Endpoint, RefusedError

# What a request can do without, cheapest first, and the words by which a server's refusal asks for that.
_DISPENSABLE = {
    "strict": "strict|response.format|schema",
    "max_tokens": "max.tokens",  # then it goes by its newer name
    "seed": "seed",
    "schema": "response.format|schema",
    "temperature": "temperature",
    "limit": "max.(completion.)?tokens",
    "system": "system",  # then it opens the user's message
}


class Dialect:
    """Sends chat requests, and remembers which of their parts the server refuses."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._left_out = {"max_tokens"} if endpoint.is_openai else set()

    def send(self, request: Request) -> Any:
        """The server's JSON reply."""
        try:
            return self._send(request, self._left_out)
        except RefusedError as refusal:
            return self._adapt(request, refusal)
        except TooLargeError:  # a server may count the room for the reply against its context
            return self._send(request, self._left_out | {"limit"})

    def _send(self, request: Request, left_out: Set[str]) -> Any:
        return self._endpoint.post("/chat/completions", _body(request, left_out))

    def _adapt(self, request: Request, refusal: RefusedError) -> Any:
        """Leave out one part after another until the server answers. Then put back those that it takes."""
        left_out, said, tried = set(self._left_out), refusal.said, []
        while part := _next_to_leave_out(request, left_out, said):
            left_out.add(part)
            try:
                reply = self._send(request, left_out)
                break
            except RefusedError as error:
                said = error.said
                tried.append(part)
        else:
            raise refusal
        for part in reversed(tried):
            with suppress(RefusedError):
                reply = self._send(request, left_out - {part})
                left_out.remove(part)
        if lost := sorted((left_out - self._left_out) & {"seed", "temperature"}):
            warnings.warn(
                f"{self._endpoint.model} takes no {' or '.join(lost)}, so only its cached replies repeat.",
                stacklevel=1,
            )
        self._left_out = left_out
        return reply


def _next_to_leave_out(request: Request, left_out: Set[str], said: str) -> str | None:
    """The first part of the request that the refusal names, or else the first that there is."""
    body = _body(request, left_out)
    present = [part for part in _DISPENSABLE if _body(request, left_out | {part}) != body]
    named = [part for part in present if re.search(_DISPENSABLE[part], said, re.I)]
    return next(iter(named or present), None)


def _body(request: Request, left_out: Set[str]) -> dict[str, Any]:
    body: dict[str, Any] = {
        "messages": (request.without_system() if "system" in left_out else request).messages
    }
    if "limit" not in left_out:
        body["max_completion_tokens" if "max_tokens" in left_out else "max_tokens"] = request.max_tokens
    body |= {name: getattr(request, name) for name in ("temperature", "seed") if name not in left_out}
    if request.schema is not None and "schema" not in left_out:
        strict = {} if "strict" in left_out else {"strict": True}
        form = {"name": "reply", "schema": request.schema, **strict}
        body["response_format"] = {"type": "json_schema", "json_schema": form}
    return body

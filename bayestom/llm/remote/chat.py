"""Getting a whole answer to a whole prompt from a chat server."""

from dataclasses import replace
from typing import Any, NamedTuple

from bayestom.core.errors import TooLargeError
from bayestom.llm.interface import Request
from bayestom.llm.remote.dialect import Dialect
from bayestom.llm.remote.endpoint import BAD_SHAPE, SHORTEN, Endpoint, RefusedError
from bayestom.llm.replies import UnusableReplyError, final_answer, is_json

THINKING_TOKENS = (0, 2_048, 8_192, 32_768)  # added to a request's limit, in turn, until the answer fits

# A prompt with fewer tokens, of a plausible length each, fits any context and is not checked.
_SHORTEST_CONTEXT, _MOST_BYTES_A_TOKEN = 250, 6
_SAME_COUNT = 8


class _Reply(NamedTuple):
    answer: str
    thought: bool
    cut_off: bool
    prompt_tokens: int


class Chat:
    """Gives a reasoning model room to think, and notices a server that drops part of a long prompt."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._dialect = endpoint, Dialect(endpoint)
        self._thinking_tokens = 0
        self._bytes_read_whole = self._tokens_read_whole = 0

    def answer(self, request: Request) -> str:
        for room in (room for room in THINKING_TOKENS if room >= self._thinking_tokens):
            reply = self._read(self._dialect.send(replace(request, max_tokens=request.max_tokens + room)))
            self._check_read_whole(request, reply.prompt_tokens)
            if request.schema is None:
                needs_room = reply.thought or not reply.answer
            else:
                needs_room = not is_json(reply.answer)
            if not (reply.cut_off and needs_room):
                self._thinking_tokens = room
                return reply.answer
        raise UnusableReplyError(f"{self._endpoint.model} did not finish its answer within {room:,} tokens.")

    def _read(self, document: Any) -> _Reply:
        try:
            choice = document["choices"][0]
            message, finish = choice["message"], choice.get("finish_reason")
            if message.get("refusal") or finish == "content_filter":
                reason = str(message.get("refusal") or "its content filter stopped it")[:200]
                raise UnusableReplyError(f"{self._endpoint.model} declined to answer: {reason!r}")
            content = message.get("content") or ""
            if isinstance(content, list):
                content = "".join(part["text"] for part in content if part.get("type") == "text")
            answer = final_answer(content)
            details = (document.get("usage") or {}).get("completion_tokens_details") or {}
            apart = (
                message.get("reasoning_content")
                or message.get("reasoning")
                or details.get("reasoning_tokens")
            )
            thought = bool(apart) or answer != content.strip()
            return _Reply(answer, thought, finish == "length", _prompt_tokens(document))
        except BAD_SHAPE as error:
            raise UnusableReplyError(f"{self._endpoint.url} sent a reply without text.") from error

    def _check_read_whole(self, request: Request, tokens: int) -> None:
        """Ollama cuts a long prompt and reports success. Then the prompt twice over counts as many tokens."""
        size = len(f"{request.system or ''}{request.prompt}".encode(errors="replace"))
        is_short = tokens < _SHORTEST_CONTEXT and size <= _MOST_BYTES_A_TOKEN * max(tokens, 4 * _SAME_COUNT)
        is_known_to_fit = size <= self._bytes_read_whole and tokens < self._tokens_read_whole
        if not tokens or is_short or is_known_to_fit or self._endpoint.is_openai:
            return
        # The new opening keeps a server from leaving a cached prefix out of its count.
        twice = replace(request, prompt=f"Again.\n{request.prompt}\n{request.prompt}", max_tokens=1)
        try:
            counted = _prompt_tokens(self._dialect.send(twice))
        except (TooLargeError, RefusedError):  # a server that refuses long prompts does not cut them
            counted = 2 * tokens
        if abs(counted - tokens) < _SAME_COUNT:
            raise TooLargeError(
                f"{self._endpoint.url} read only {tokens:,} tokens of the prompt, which is longer than "
                f"its context. {SHORTEN} For Ollama, set OLLAMA_CONTEXT_LENGTH."
            )
        self._bytes_read_whole, self._tokens_read_whole = size * counted // tokens, counted


def _prompt_tokens(document: Any) -> int:
    """How many tokens the server says that it read, or 0."""
    try:
        return int(document["usage"]["prompt_tokens"])
    except (*BAD_SHAPE, ValueError):
        return 0

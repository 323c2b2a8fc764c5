"""The log-probability of a given text. Every server generates, but few score. Two ways are known:

- `echo`: `/completions` returns the prompt's own log-probabilities (vLLM).
- `forcing`: llama.cpp is made to write the continuation token by token, and reports the probability
  that each had before it was forced.

llama.cpp answers an `echo` request with success and the log-probability of a token of its own, which
would silently give chance results. So the shape of every reply is checked.
"""

import re
from itertools import accumulate
from typing import Any

from bayestom.core.errors import TooLargeError
from bayestom.llm.interface import shared_length
from bayestom.llm.remote.endpoint import SHORTEN, Endpoint
from bayestom.llm.replies import UnusableReplyError

_WHOLE_VOCABULARY = 1_000_000
# What servers may drop or respell when they show a token alone: all but ASCII letters and digits, and bytes.
_UNRELIABLE = re.compile(r"<0x\w\w>|bytes:|\\x\w\w|[^A-Za-z0-9]")


def score_by_echo(endpoint: Endpoint, prompt: str, continuation: str) -> float:
    tokens, log_probs = _echo(endpoint, prompt + continuation)
    if all(tokens) and "".join(tokens).endswith(prompt + continuation):
        # Measured from the end, because a start-of-text marker may come first.
        lengths = accumulate(map(len, reversed(tokens)))
        start = len(tokens) - 1 - sum(length < len(continuation) for length in lengths)
    else:
        # The tokens have lost spaces or parts of characters, so only their number can be trusted.
        start = shared_length([_echo(endpoint, prompt)[0], tokens])
    if not 0 < start < len(tokens):
        raise UnusableReplyError(f"{endpoint.url} sent log-probabilities that do not cover the text.")
    return float(sum(log_probs[start:]))


def _echo(endpoint: Endpoint, text: str) -> tuple[list[str], list[float]]:
    """The tokens of `text` and their log-probabilities, without the token that the server adds."""
    body = {"prompt": text, "echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 0}
    reply = endpoint.post("/completions", body)
    choice = reply["choices"][0]
    tokens, log_probs = choice["logprobs"]["tokens"], choice["logprobs"]["token_logprobs"]
    added = (reply.get("usage") or {}).get("completion_tokens", 1)
    if choice["text"] == text and "".join(tokens).endswith(text):
        added = 0  # the model ended at once, and its end marker is not listed
    count = len(tokens) - added
    if len(tokens) != len(log_probs) or _UNRELIABLE.sub("", text) not in _UNRELIABLE.sub(
        "", "".join(tokens[:count])
    ):
        raise UnusableReplyError(f"{endpoint.url} did not echo the whole prompt with its log-probabilities.")
    return tokens[:count], log_probs[:count]


def score_by_forcing(endpoint: Endpoint, prompt: str, continuation: str) -> float:
    tokens = _tokens(endpoint, prompt + continuation)
    ids = [token["id"] for token in tokens]
    start = shared_length([[token["id"] for token in _tokens(endpoint, prompt)], ids])
    return sum(_log_prob(endpoint, ids[:index], tokens[index]) for index in range(start, len(ids)))


def _native(endpoint: Endpoint, path: str, **body: Any) -> Any:
    """One of llama.cpp's own routes, which lie beside `/v1`."""
    return endpoint.post(endpoint.url.removesuffix("/v1") + path, body)


def _tokens(endpoint: Endpoint, text: str) -> list[dict[str, Any]]:
    """Each token's `id` and `piece`: text, or a list of bytes if it is part of a character."""
    options = {"add_special": True, "parse_special": False, "with_pieces": True}
    return _native(endpoint, "/tokenize", content=text, **options)["tokens"]


def _log_prob(endpoint: Endpoint, context: list[int], token: dict[str, Any]) -> float:
    # llama.cpp will not write part of a character. Then force a full stop, and find ours among its rivals.
    writable = isinstance(token["piece"], str)
    forced = (token if writable else _tokens(endpoint, ".")[-1])["id"]
    for rivals in (1,) if writable else (200, _WHOLE_VOCABULARY):
        options = {"n_predict": 1, "n_probs": rivals, "temperature": 0, "logit_bias": [[forced, 1000]]}
        reply = _native(endpoint, "/completion", prompt=context, **options)
        if reply.get("truncated"):
            raise TooLargeError(f"the text is longer than the context of {endpoint.model}. {SHORTEN}")
        step = reply["completion_probabilities"][0]
        for candidate in (step, *step["top_logprobs"]):
            if candidate["id"] == token["id"]:
                return float(candidate["logprob"])
    raise UnusableReplyError(f"{endpoint.url} would not give the probability of a token in the text.")


SCORERS = {"echo": score_by_echo, "forcing": score_by_forcing}

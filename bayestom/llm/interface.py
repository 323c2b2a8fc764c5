"""What a language model is to us: it scores continuations, and it generates."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from typing import Any, TypeVar

import numpy as np

from bayestom.core.errors import BayestomError, check_count
from bayestom.core.files import PathLike, cache_folder
from bayestom.llm.cache import ReplyCache
from bayestom.llm.replies import UnusableReplyError, final_answer, is_json, json_objects

Schema = Mapping[str, Any]
Answer = TypeVar("Answer")

_UNSAFE = re.compile(r"<|\[(?=/?[A-Z_]{3,}\])|[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_RETRY_TEMPERATURE = 0.7


def quote(text: str) -> str:
    """Someone's words as a one-line JSON string, which cannot close its quotes or spell a chat marker."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def shared_length(sequences: Sequence[Sequence[object]]) -> int:
    """How many tokens the sequences open with in common."""
    columns = list(zip(*sequences, strict=False))
    return next((index for index, column in enumerate(columns) if len(set(column)) > 1), len(columns))


@dataclass(frozen=True)
class Request:
    """One call of `LanguageModel.generate`."""

    prompt: str
    system: str | None
    schema: Schema | None
    max_tokens: int
    temperature: float
    seed: int

    @property
    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": self.prompt}]

    def without_system(self) -> "Request":
        """For a model that knows no system role: the system message opens the user's."""
        return replace(self, system=None, prompt=f"{self.system}\n\n{self.prompt}") if self.system else self


class LanguageModel(ABC):
    """A back end supplies `_score` and `_generate`; checks and the cache of replies are here.

    Args:
        name: What reports call the model.
        identity: Everything that its replies depend on, besides the request.
        cache: `True` for the user's cache folder, a folder of your own, or `False` for memory alone.
    """

    def __init__(self, name: str, identity: object = None, cache: bool | PathLike = False) -> None:
        self.name, self._identity = name, [name, identity]
        if isinstance(cache, bool):
            self._cache = ReplyCache(cache_folder() / "replies" if cache else None)
        else:
            self._cache = ReplyCache(cache)

    @abstractmethod
    def _score(self, pairs: Sequence[tuple[str, str]]) -> Sequence[float]: ...

    @abstractmethod
    def _generate(self, request: Request) -> str: ...

    def score(self, prompts: Sequence[str], continuations: Sequence[str]) -> np.ndarray:
        """log P(continuation | prompt) in nats for each pair, as plain text without a chat template.

        Pass related pairs in one call: what they share is computed once. Put the space between the two
        at the start of the continuation, where tokenizers expect it.
        """
        if isinstance(prompts, str) or isinstance(continuations, str) or len(prompts) != len(continuations):
            raise BayestomError("score takes a list of prompts and a list of as many continuations.")
        pairs = list(zip(prompts, continuations, strict=True))
        if not all(isinstance(text, str) and text for pair in pairs for text in pair):
            raise BayestomError("each prompt and each continuation must be text, and not empty.")
        keys = {pair: self._cache.key(self._identity, "score", *pair) for pair in pairs}
        known = {pair: self._cache.get(key, float) for pair, key in keys.items()}
        missing = [pair for pair, value in known.items() if value is None]
        for pair, value in zip(missing, self._score(missing) if missing else [], strict=True):
            if not (math.isfinite(value) and value <= 1e-3):
                raise UnusableReplyError(f"{self.name} gave {value} as a log-probability.")
            known[pair] = float(value)
            self._cache.put(keys[pair], known[pair])
        return np.array([known[pair] for pair in pairs], dtype=float)

    def generate(
        self,
        prompt: str,
        *,
        system: str | None = None,
        schema: Schema | None = None,
        max_tokens: int = 256,
        temperature: float = 0.0,
        seed: int = 0,
    ) -> str:
        """The model's reply to `prompt`, sent as a user's chat message, without any thinking before it.

        Args:
            prompt: The message. Put other people's words through `quote`.
            system: A system message.
            schema: A JSON Schema that the reply is held to. A server may ignore it, so describe the form
                in the prompt too, and check the reply.
            max_tokens: The reply is cut off there. A server's model gets more if it needs them to think or
                to finish its JSON, and a local model closes its JSON as soon as the schema allows.
            temperature: 0 takes the most likely token.
            seed: Fixes the draws, where the back end allows.
        """
        request = _request(prompt, system, schema, max_tokens, temperature, seed)
        if reply := self._cached_reply(request):
            return reply
        reply = self._fresh_reply(request)
        if schema is None or is_json(reply):
            self._cache.put(self._key_of(request), reply)
        return reply

    def _key_of(self, request: Request) -> str:
        return self._cache.key(self._identity, "generate", *astuple(request))

    def _cached_reply(self, request: Request) -> str:
        return final_answer(self._cache.get(self._key_of(request), str) or "")

    def _fresh_reply(self, request: Request) -> str:
        if reply := final_answer(self._generate(request)):
            return reply
        raise UnusableReplyError(f"{self.name} gave an empty reply, or never finished thinking.")

    def ask(
        self,
        prompt: str,
        schema: Schema,
        read: Callable[[dict[str, Any]], Answer],
        *,
        attempts: int = 3,
        temperature: float = 0.0,
        seed: int = 0,
        **options: Any,
    ) -> Answer:
        """Generate a JSON object and return `read(object)`, sampling afresh while `read` refuses it.

        `read` refuses with a `ValueError`, `TypeError` or `LookupError`. `options` are `generate`'s.
        Only a reply that `read` accepts is cached.

        Raises:
            UnusableReplyError: No attempt could be used.
        """
        first = _request(prompt, schema=schema, temperature=temperature, seed=seed, **options)
        requests = [first] + [
            replace(first, temperature=max(first.temperature, _RETRY_TEMPERATURE), seed=first.seed + attempt)
            for attempt in range(1, check_count("attempts", attempts))
        ]
        for request in requests:
            with suppress(UnusableReplyError):
                return _read_last_usable(self._cached_reply(request), read)
        for request in requests:
            try:
                reply = self._fresh_reply(request)
                answer = _read_last_usable(reply, read)
            except UnusableReplyError as error:
                fault = str(error)
            else:
                self._cache.put(self._key_of(request), reply)
                return answer
        raise UnusableReplyError(f"{self.name} gave no usable reply in {attempts} attempts ({fault[:200]}).")


def _request(
    prompt: str,
    system: str | None = None,
    schema: Schema | None = None,
    max_tokens: int = 256,
    temperature: float = 0.0,
    seed: int = 0,
) -> Request:
    if not 0 <= temperature < math.inf:
        raise BayestomError(f"the sampling temperature must be 0 or more, not {temperature!r}.")
    limit, seed = check_count("max_tokens", max_tokens), check_count("seed", seed, least=0)
    return Request(prompt, system, schema, limit, float(temperature), seed)


def _read_last_usable(reply: str, read: Callable[[dict[str, Any]], Answer]) -> Answer:
    """Read the last object that `read` accepts: one that comes before it is a draft or an example."""
    faults = []
    for document in reversed(json_objects(reply)):
        try:
            return read(document)
        except (ValueError, TypeError, LookupError) as error:
            faults.append(f"it lacks {error}" if isinstance(error, KeyError) else str(error))
    raise UnusableReplyError(faults[0])

"""A language model on a server."""

from collections.abc import Sequence
from functools import cached_property

from bayestom.core.errors import BayestomError, unknown
from bayestom.core.files import PathLike
from bayestom.llm.interface import LanguageModel, Request
from bayestom.llm.remote.chat import Chat
from bayestom.llm.remote.endpoint import BAD_SHAPE, Endpoint, RefusedError
from bayestom.llm.remote.scoring import SCORERS
from bayestom.llm.replies import UnusableReplyError

_PROBE = ("The capital of France is", " Paris, of course.")


class RemoteModel(LanguageModel):
    """A model behind an OpenAI-compatible endpoint. No other address is contacted, also not by a redirect.

    Args:
        url: The endpoint, such as `http://127.0.0.1:8080/v1`.
        model: The model's name there; needed unless the server has only one.
        key_variable: The environment variable that holds the key. By default `BAYESTOM_API_KEY`, and
            `OPENAI_API_KEY` for OpenAI's own endpoint alone.
        timeout: Seconds to wait for each reply.
        retries: Further tries, with growing pauses, after a time-out, a rate limit or a server's error.
        cache: As for `LanguageModel`.
    """

    def __init__(
        self,
        url: str,
        model: str | None = None,
        *,
        key_variable: str | None = None,
        timeout: float = 300.0,
        retries: int = 2,
        cache: bool | PathLike = True,
    ) -> None:
        self._endpoint = Endpoint(url, model, key_variable, timeout, retries)
        self.url, self._chat = self._endpoint.url, Chat(self._endpoint)
        # A llama.cpp server with one model answers to any name, so what it says of the weights counts.
        weights = self._endpoint.served if len(self._endpoint.served) == 1 else None
        super().__init__(self._endpoint.model, [self.url, weights], cache)

    @cached_property
    def scoring(self) -> str | None:
        """How this endpoint scores a text, found by trying: `"echo"`, `"forcing"` or `None`."""
        for name, scorer in SCORERS.items():
            try:
                if scorer(self._endpoint, *_PROBE) < 0:
                    return name
            except (RefusedError, UnusableReplyError, *BAD_SHAPE):
                continue
        return None

    def _score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        if self.scoring is None:
            served = self._endpoint.served
            doubt = f" Or the name is wrong: {unknown('model', self.name, served)}"
            raise BayestomError(
                f"{self.name} at {self.url} cannot score a given text: "
                "it gives no log-probabilities for one. "
                "Use the stated likelihood (--likelihood stated), a vLLM or llama.cpp server, "
                "or a local model." + (doubt if served and self.name not in served else "")
            )
        try:
            return [SCORERS[self.scoring](self._endpoint, *pair) for pair in pairs]
        except BAD_SHAPE as error:
            raise UnusableReplyError(f"{self.url} sent log-probabilities in an unknown shape.") from error

    def _generate(self, request: Request) -> str:
        return self._chat.answer(request)

"""Requests to one server, with failures turned into messages that say what to start or set."""

import os
import re
from typing import Any
from urllib.parse import urlsplit

from bayestom.core.errors import BayestomError, TooLargeError, check_count, require, unknown
from bayestom.llm.replies import UnusableReplyError

KEY_VARIABLE = "BAYESTOM_API_KEY"
BAD_SHAPE = (LookupError, TypeError, AttributeError)  # what reading a reply of an unknown shape raises
SHORTEN = "Shorten it (--memory keeps fewer turns), or start the server with a longer context."

_OPENAI = "https://api.openai.com/"
_NO_SUCH_MODEL = re.compile(r"model.{0,200}(not.found|not exist)|(unknown|invalid|no such).model", re.I)
_PAST_CONTEXT = re.compile(r"context.(length|size|window)|(prompt|input) is too long", re.I)


class RefusedError(BayestomError):
    """The server is up, and does not take a request of this form. `said` is its answer."""

    def __init__(self, message: str, said: str = "") -> None:
        super().__init__(message)
        self.said = said


class Endpoint:
    """One model on one server. The arguments are `RemoteModel`'s.

    Attributes:
        model: The name that goes into requests.
        served: The models that the server lists, each with what it tells of the weights.
    """

    def __init__(
        self, url: str, model: str | None, key_variable: str | None, timeout: float, retries: int
    ) -> None:
        self._openai = require("openai", "llm")
        self.url = _checked(url)
        self.is_openai = f"{self.url}/".startswith(_OPENAI)
        self._key_variable = key_variable or ("OPENAI_API_KEY" if self.is_openai else KEY_VARIABLE)
        self._key = os.environ.get(self._key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise BayestomError(f"{self._key_variable} holds characters that no key has. Set it again.")
        self._client = self._openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            timeout=timeout,
            max_retries=check_count("retries", retries, least=0, most=10),
            http_client=self._openai.DefaultHttpxClient(follow_redirects=False),
        )
        self.served = self._list_models()
        if model is None and len(self.served) != 1:
            listed = ", ".join(map(str, list(self.served)[:10])) or "none"
            raise BayestomError(f"name the model, as NAME@{self.url}. The server lists: {listed}.")
        self.model = model or next(iter(self.served))

    def _list_models(self) -> dict[str, object]:
        try:
            return {entry["id"]: entry.get("meta") for entry in self._request("/models")["data"]}
        except (RefusedError, UnusableReplyError, *BAD_SHAPE):
            return {}

    def post(self, path: str, body: dict[str, Any]) -> Any:
        """The model's JSON reply. `path` lies under the endpoint, or is a whole address on its server."""
        try:
            return self._request(path, {"model": self.model, **body})
        except RefusedError as error:
            # Only now is an unlisted name blamed, because servers also answer to aliases.
            if self.model not in self.served and _NO_SUCH_MODEL.search(error.said):
                raise BayestomError(f"{self.url}: {unknown('model', self.model, self.served)}") from None
            if _PAST_CONTEXT.search(error.said):
                raise TooLargeError(
                    f"the prompt is longer than the context of {self.model} ({error}). {SHORTEN}"
                ) from None
            raise

    def _request(self, path: str, body: dict[str, Any] | None = None) -> Any:
        try:
            if body is None:
                return self._client.get(path, cast_to=object)
            return self._client.post(path, body=body, cast_to=object)
        except self._openai.APITimeoutError:
            raise BayestomError(f"{self.url} did not answer within {self._client.timeout} seconds.") from None
        except self._openai.APIConnectionError:
            raise BayestomError(
                f"no server answers at {self.url}. "
                "Start one, for example: llama-server -m MODEL.gguf --port 8080"
            ) from None
        except self._openai.APIStatusError as error:
            status, said = error.status_code, error.response.text
        except ValueError:
            raise UnusableReplyError(f"{self.url} did not answer with JSON.") from None
        if status in (401, 403):
            raise BayestomError(f"{self.url} refused the key (HTTP {status}). Set {self._key_variable}.")
        said = said.replace(self._key, "[key]") if self._key else said
        message = f"{self.url} answered HTTP {status}: {said[:300]!r}"
        raise (
            RefusedError(message, said)
            if status in (400, 404, 405, 413, 422, 501)
            else BayestomError(message)
        )


def _checked(url: str) -> str:
    """The endpoint without a final slash. Errors do not repeat it, as it may hold a key."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not (valid and url.isprintable() and " " not in url):
        raise BayestomError("an endpoint looks like http://127.0.0.1:8080/v1.")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise BayestomError(f"an endpoint takes no password or query. Put the key in {KEY_VARIABLE}.")
    return url.rstrip("/")

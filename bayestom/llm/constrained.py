"""Holding a local model to a JSON Schema. llguidance says which tokens may come next."""

import json
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError, require
from bayestom.llm.interface import Schema

_LAYOUT = {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False}


def read_vocabulary(tokenizer: Any, size: int, ends: list[int]) -> Any:
    """A transformers tokenizer as llguidance needs it. This takes about a second, so keep the result."""
    try:
        return require("llguidance.hf", "llm").from_tokenizer(tokenizer, n_vocab=size, eos_token=ends)
    except BayestomError:
        raise
    except ValueError as error:
        raise BayestomError(f"this model's tokenizer cannot be held to a schema ({error}).") from error


def _closed(part: dict[str, Any]) -> dict[str, Any]:
    """Unless the schema says otherwise, an object has all of its properties and no others."""
    if part.get("type") == "object" and "properties" in part:
        return {"required": list(part["properties"]), "additionalProperties": False} | part
    return part


class Constraint:
    """Follows one JSON value as it is written, token by token."""

    def __init__(self, vocabulary: Any, schema: Schema) -> None:
        matcher = require("llguidance", "llm").LLMatcher
        closed = json.loads(json.dumps(dict(schema)), object_hook=_closed)
        grammar = matcher.grammar_from_json_schema(closed, overrides=_LAYOUT)
        self._matcher = matcher(vocabulary, grammar, log_level=0)
        self._closers = [vocabulary.tokenize_str(mark)[-1] for mark in '"]},'] + [vocabulary.eos_token]
        self._check()

    def _check(self) -> None:
        if self._matcher.is_error():
            cause = self._matcher.get_error().partition("\n")[0]
            raise BayestomError(f"a local model cannot be held to this schema ({cause}).")

    @property
    def finished(self) -> bool:
        return self._matcher.is_stopped()

    def forced(self) -> list[int]:
        """Take and return the tokens that the schema dictates next, such as a property's name."""
        tokens = self._matcher.compute_ff_tokens()
        self.take(tokens)
        return tokens

    def take(self, tokens: list[int]) -> None:
        self._matcher.consume_tokens(tokens)
        self._check()

    def restrict(self, logits: np.ndarray, *, hurry: bool) -> np.ndarray:
        """Rule out the tokens that break the schema. In a `hurry`, allow only one that closes a value."""
        allowed = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8)[: len(logits)] > 0
        closer = next((token for token in self._closers if allowed[token]), None)
        if hurry and closer is not None:
            allowed = np.arange(len(logits)) == closer
        return np.where(allowed, logits, -np.inf)

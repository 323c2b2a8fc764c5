"""Stand-ins for tests of our own logic, and the doors to the real things."""

import json
import os
from functools import cache

import pytest

from bayestom import llm

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "sk-test-123456"


def chat(content, finish="stop", usage=None, **fields):
    """A chat server's status and reply."""
    return 200, {
        "choices": [{"finish_reason": finish, "message": {"content": content, **fields}}],
        "usage": usage,
    }


class Scripted(llm.LanguageModel):
    """Gives its replies in order and then repeats the last; scores with `scorer`. Records its requests."""

    def __init__(self, *replies, scorer=None, cache=False, name="scripted"):
        super().__init__(name, cache=cache)
        self.replies = [reply if isinstance(reply, str) else json.dumps(reply) for reply in replies]
        self.scorer = scorer or (lambda prompt, continuation: -len(continuation))
        self.requests, self.pairs = [], []

    def _score(self, pairs):
        self.pairs += pairs
        return [self.scorer(*pair) for pair in pairs]

    def _generate(self, request):
        self.requests.append(request)
        return self.replies[min(len(self.requests), len(self.replies)) - 1]


def lacking(reason):
    (pytest.fail if os.environ.get("BAYESTOM_REQUIRE_MODELS") else pytest.skip)(reason)


@cache
def small_model():
    try:
        return llm.load(SMALL_MODEL, cache=False)
    except ValueError as error:
        lacking(str(error))


def server_url():
    return os.environ.get("BAYESTOM_TEST_SERVER") or lacking(
        "BAYESTOM_TEST_SERVER names no llama.cpp server; .ci/real-models starts one"
    )

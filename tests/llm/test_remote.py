"""The remote back end: connections, keys and scoring."""

import re
import socket
import threading

import pytest

from bayestom import BayestomError, llm
from tests.llm.doubles import KEY, chat

pytest.importorskip("openai")


def echoing(marker):
    """Each word is a token whose log-probability is minus its length."""

    def route(body):
        text = body["prompt"] + " next"
        tokens = [marker] * bool(marker) + re.findall(r"\s*\S+", text)
        offsets = [sum(map(len, tokens[:index])) for index in range(len(tokens))]
        values = [None, *(-len(token) for token in tokens[1:])]
        logprobs = {"tokens": tokens, "text_offset": offsets, "token_logprobs": values}
        return 200, {"choices": [{"text": text, "logprobs": logprobs}]}

    return route


@pytest.mark.parametrize("marker", ["", "<s>"])
def test_echo_scores_the_continuation_alone(server, marker):
    server.routes["/v1/completions"] = echoing(marker)
    model = llm.load(server.url, cache=False)
    assert (model.name, model.scoring) == ("only", "echo")
    assert model.score(["a long prompt", "b"], [" four five", " x"]).tolist() == [-10, -2]


def test_a_success_that_ignores_echo_is_not_taken_for_a_score(server):
    logprobs = {"tokens": [" next"], "text_offset": [0], "token_logprobs": [-0.1]}
    server.routes["/v1/completions"] = lambda _: (200, {"choices": [{"text": " next", "logprobs": logprobs}]})
    with pytest.raises(BayestomError, match=r"cannot score.*--likelihood stated"):
        llm.load(server.url, cache=False).score(["a"], [" b"])


def test_retries_are_bounded_and_a_failure_is_not_cached(server):
    replies = [(503, {})] * 4 + [chat("hello")]
    server.routes["/v1/chat/completions"] = lambda _: replies.pop(0)
    model = llm.RemoteModel(server.url, retries=2, cache=False)
    with pytest.raises(BayestomError, match="HTTP 503"):
        model.generate("hi")
    assert len(replies) == 2
    assert model.generate("hi") == "hello"


def test_a_silent_server_times_out(server):
    released = threading.Event()
    model = llm.RemoteModel(server.url, retries=0, cache=False)
    model._endpoint._client.timeout = 0.05
    server.routes["/v1/chat/completions"] = lambda _: (released.wait(30) and None, None)
    with pytest.raises(BayestomError, match="did not answer within"):
        model.generate("hi")
    released.set()


def test_a_stopped_server_says_what_to_start():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(BayestomError, match="llama-server"):
            llm.RemoteModel(f"http://127.0.0.1:{ours.getsockname()[1]}/v1", retries=0)


@pytest.mark.parametrize("reply", [chat(None), (200, {}), (200, "<html>"), (200, {"choices": []})])
def test_a_reply_without_text_is_unusable(server, reply):
    server.routes["/v1/chat/completions"] = lambda _: reply
    with pytest.raises(llm.UnusableReplyError):
        llm.load(server.url, cache=False).generate("hi")


def test_a_server_without_schemas_is_asked_plainly(server):
    server.routes["/v1/chat/completions"] = lambda body: (
        (400, {}) if "response_format" in body else chat("{}")
    )
    assert llm.load(server.url, cache=False).generate("hi", schema={"type": "object"}) == "{}"


def test_a_redirect_is_not_followed(server):
    server.routes["/v1/chat/completions"] = lambda _: (307, {})
    with pytest.raises(BayestomError, match="307"):
        llm.load(server.url, cache=False).generate("hi")
    assert not any("elsewhere" in path for path, _ in server.seen)


@pytest.mark.parametrize("status", [401, 400])
def test_the_key_is_sent_but_never_written(server, tmp_path, status):
    replies = [chat("hello"), (status, {"error": f"bad key {KEY}"})]
    server.routes["/v1/chat/completions"] = lambda _: replies.pop(0)
    model = llm.load(f"named@{server.url}", cache=tmp_path)
    model.generate("hi")
    with pytest.raises(BayestomError) as error:
        model.generate("again")
    assert server.seen[-1][1] == f"Bearer {KEY}"
    assert KEY not in str(error.value) + next(tmp_path.rglob("*.json")).read_text()


def test_each_endpoint_gets_only_the_key_meant_for_it(server, monkeypatch):
    monkeypatch.delenv("BAYESTOM_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.setenv("JUDGE_KEY", "for-the-judge")
    llm.load(server.url, cache=False)
    llm.load(f"m@{server.url}#JUDGE_KEY", cache=False)
    assert [key for _, key in server.seen] == ["Bearer none", "Bearer for-the-judge"]


def test_a_key_in_the_address_is_refused_and_not_repeated(server):
    for url in (server.url.replace("//", f"//me:{KEY}@"), f"{server.url}?key={KEY}"):
        with pytest.raises(BayestomError, match="BAYESTOM_API_KEY") as error:
            llm.load(url)
        assert KEY not in str(error.value)
    assert not server.seen


def test_a_server_with_several_models_needs_a_name(server):
    server.routes["/v1/models"] = lambda _: (200, {"data": [{"id": "a"}, {"id": "b"}]})
    with pytest.raises(BayestomError, match="lists: a, b"):
        llm.load(server.url)


@pytest.mark.parametrize(
    "show", [str.strip, lambda token: token.replace(" ", "▁"), lambda token: token if token.isascii() else ""]
)
def test_echo_is_right_when_tokens_are_not_shown_as_they_are(server, show):
    def route(body):
        status, reply = echoing("<s>")(body)
        logprobs = reply["choices"][0]["logprobs"]
        logprobs["tokens"] = list(map(show, logprobs["tokens"]))
        return status, reply

    server.routes["/v1/completions"] = route
    scores = llm.load(server.url, cache=False).score(["a b c d e f:"] * 2, [" g h i", " 🙂 g 🙂"])
    assert scores.tolist() == [-6, -6]


def test_a_router_is_told_the_model_and_a_wrong_name_is_blamed(server):
    def routed(answer):
        return lambda body: (200, answer(body)) if body.get("model") == "smol" else (400, "model not found")

    def forced(body):
        return {
            "completion_probabilities": [{"id": body["logit_bias"][0][0], "logprob": -1, "top_logprobs": []}]
        }

    server.routes = {
        "/v1/models": lambda _: (200, {"data": [{"id": "smol"}, {"id": "large"}]}),
        "/v1/chat/completions": routed(str),
        "/tokenize": routed(lambda body: {"tokens": [{"id": ord(c), "piece": c} for c in body["content"]]}),
        "/completion": routed(forced),
    }
    assert llm.load(f"smol@{server.url}", cache=False).score(["a"], [" bc"]) == [-3]
    mistyped = llm.load(f"smoll@{server.url}", cache=False)
    for use in (lambda: mistyped.score(["a"], [" b"]), lambda: mistyped.generate("hi")):
        with pytest.raises(BayestomError, match=r"unknown model 'smoll'\. Did you mean 'smol'"):
            use()

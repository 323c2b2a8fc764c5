"""Chat servers that think, refuse parameters and cut prompts."""

import pytest

from bayestom import BayestomError, TooLargeError, llm
from tests.llm.doubles import chat

ANSWER, SCHEMA = '{"n": 7}', {"type": "object"}


@pytest.fixture
def connect(server):
    """Opens a model whose chat route is `route`. Its `bodies` are the requests that arrived."""

    def opened(route):
        model = llm.load(server.url, cache=False)
        model.bodies = []
        server.routes["/v1/chat/completions"] = lambda body: model.bodies.append(body) or route(body)
        return model

    return opened


def ask(model, prompt="n?"):
    return model.ask(prompt, SCHEMA, lambda reply: reply["n"], max_tokens=50, system="Be brief.")


@pytest.mark.parametrize(
    "cut_off",
    [
        chat(None, "length", reasoning_content="Hm"),
        chat('<think>Say {"n": 1}', "length"),
        chat('Perhaps {"n": 1}, but', "length"),
    ],
)
def test_a_model_gets_room_to_think_and_keeps_it(connect, cut_off):
    model = connect(lambda body: chat(ANSWER) if body["max_tokens"] > 3000 else cut_off)
    assert ask(model) == ask(model, "again?") == 7
    assert [body["max_tokens"] for body in model.bodies] == [50, 2098, 8242, 8242]


def test_plain_text_is_still_cut_at_its_limit(connect):
    model = connect(lambda _: chat("Once upon", "length"))
    assert model.generate("A story?", max_tokens=2) == "Once upon" and len(model.bodies) == 1


def test_endless_thinking_is_reported(connect):
    with pytest.raises(llm.UnusableReplyError, match="did not finish its answer within 32,768 tokens"):
        ask(connect(lambda _: chat("", "length")))


@pytest.mark.filterwarnings("ignore:only takes no")
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "refused",
    [["temperature"], ["seed"], ["max_tokens"], ["response_format"], ["max_tokens", "seed", "temperature"]],
)
def test_only_what_a_server_refuses_is_left_out(connect, refused, named):
    def route(body):
        wrong = [name for name in refused if name in body]
        return (
            (400, {"error": f"unsupported: {wrong[0]}" if named else "bad request"})
            if wrong
            else chat(ANSWER)
        )

    model = connect(route)
    assert ask(model) == 7
    model.bodies.clear()
    ask(model, "again?")
    (body,) = model.bodies
    assert {"temperature", "seed", "max_tokens", "response_format"} - body.keys() == set(refused)
    assert ("max_completion_tokens" in body) == ("max_tokens" in refused)
    assert "response_format" in refused or body["response_format"]["json_schema"]["strict"]


def test_a_refused_system_message_opens_the_users(connect):
    model = connect(
        lambda body: chat(ANSWER) if len(body["messages"]) == 1 else (400, "System role not supported")
    )
    assert ask(model) == 7 and model.bodies[-1]["messages"][0]["content"] == "Be brief.\n\nn?"


def test_a_refusal_that_nothing_mends_is_passed_on(connect):
    with pytest.raises(BayestomError, match="no credit"):
        ask(connect(lambda _: (400, "no credit")))


def test_replies_without_an_answer_are_asked_for_again(connect):
    parts = [{"type": "thinking", "thinking": '{"n": 1}'}, {"type": "text", "text": ANSWER}]
    replies = [chat(None, refusal="No."), chat(None), chat(parts)]
    assert ask(connect(lambda _: replies.pop(0))) == 7


@pytest.mark.parametrize("context", [256, 1000])
def test_a_prompt_that_the_server_cut_is_refused(connect, context):
    def route(body):
        words = sum(len(message["content"].split()) for message in body["messages"])
        return chat(ANSWER, usage={"prompt_tokens": min(words, context)})

    model = connect(route)
    assert [ask(model, "abc " * words) for words in range(20, context - 20, context // 20)]
    assert sum(body["max_tokens"] == 1 for body in model.bodies) <= 5
    with pytest.raises(TooLargeError, match=f"read only {context:,} tokens.*context"):
        ask(model, "abc " * (context + 1))


def test_room_for_the_reply_yields_to_the_prompt(connect):
    too_long = 400, "This model's maximum context length is 64 tokens."
    assert ask(connect(lambda body: too_long if "max_tokens" in body else chat(ANSWER))) == 7
    with pytest.raises(TooLargeError, match="--memory"):
        ask(connect(lambda _: too_long))

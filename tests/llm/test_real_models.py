"""Both back ends on SmolLM2-135M-Instruct: in this process, and behind a llama.cpp server."""

import json

import numpy as np
import pytest

from bayestom import BayestomError, llm
from tests.llm.doubles import server_url, small_model

pytestmark = pytest.mark.real_model

PROMPTS = ["Ann is thirsty.\nAnn:", "Ann is cold.\nAnn:", "Ann is cold.\nAnn:"]
CONTINUATIONS = [' "I need water."', ' "I need water."', " é🙂<|im_end|>"]


@pytest.fixture(params=["local", "server"])
def model(request):
    return small_model() if request.param == "local" else llm.load(server_url(), cache=False)


def reference(prompt, continuation):
    """The library's own loss, with the prompt's labels masked."""
    tokenizer, network = small_model().tokenizer, small_model().network
    ids = tokenizer(prompt + continuation, return_tensors="pt", split_special_tokens=True).input_ids
    labels, start = ids.clone(), len(tokenizer(prompt).input_ids)
    labels[:, :start] = -100
    return -network(ids, labels=labels).loss.item() * (ids.shape[1] - start)


def test_scores_equal_the_librarys_own(model):
    scores = model.score(PROMPTS, CONTINUATIONS)
    tolerance = 1e-3 if isinstance(model, llm.LocalModel) else 0.1
    np.testing.assert_allclose(scores, list(map(reference, PROMPTS, CONTINUATIONS)), atol=tolerance)
    assert scores[0] > scores[1]


def test_llama_cpp_is_not_mistaken_for_a_server_that_echoes():
    assert llm.load(server_url(), cache=False).scoring == "forcing"


def test_generation_answers_and_keeps_to_a_schema(model):
    assert "Paris" in model.generate("What is the capital of France?", max_tokens=10)
    fields = {"colour": {"enum": ["red", "blue"]}, "n": {"type": "integer", "minimum": 2, "maximum": 4}}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    reply = json.loads(model.generate("A colour and a number, as JSON.", schema=schema, temperature=1))
    assert reply["colour"] in ("red", "blue")
    assert reply["n"] in (2, 3, 4)


def test_a_local_model_closes_its_json_when_its_tokens_run_out():
    fields = {
        "story": {"type": "string"},
        "sizes": {"type": "array", "items": {"type": "number"}, "minItems": 2},
    }
    reply = small_model().generate(
        "Tell a story.", schema={"type": "object", "properties": fields}, max_tokens=8
    )
    assert json.loads(reply)["story"] and len(json.loads(reply)["sizes"]) == 2
    with pytest.raises(BayestomError, match="cannot be held"):
        small_model().generate("Hello.", schema={"type": "colour"})


@pytest.mark.parametrize("on_system", ["{{ raise_exception('no system role') }}", ""])
def test_a_template_without_a_system_role_still_gets_the_system_message(monkeypatch, on_system):
    model = small_model()
    expected = model.generate("The password is walrus.\n\nWhat is the password?", max_tokens=9)
    guard = (
        "{% if messages[0].role == 'system' %}" + on_system + "{% set messages = messages[1:] %}{% endif %}"
    )
    monkeypatch.setattr(model.tokenizer, "chat_template", guard + model.tokenizer.chat_template)
    assert (
        model.generate(
            "What is the password?", system="The password is walrus.", max_tokens=9, seed=len(guard)
        )
        == expected
    )


def test_greedy_generation_equals_the_librarys_own():
    model, messages = small_model(), [{"role": "user", "content": "Why is the sky blue?"}]
    inputs = model.tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
    )
    expected = model.network.generate(**inputs, max_new_tokens=8, do_sample=False)[
        0, inputs["input_ids"].shape[1] :
    ]
    assert model.generate(messages[0]["content"], max_tokens=8) == model.tokenizer.decode(expected).strip()


def test_a_text_past_the_context_is_refused():
    with pytest.raises(BayestomError, match="reads at most 8,192"):
        small_model().score(["word " * 9000], [" end"])


def test_a_missing_model_says_what_to_do(tmp_path):
    with pytest.raises(BayestomError, match="Give a folder"):
        llm.load(tmp_path)
    with pytest.raises(BayestomError, match="To download it, name it"):
        llm.LocalModel("nobody/nothing", download=False)

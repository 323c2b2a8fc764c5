import json
import re
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayestom import BayestomError, llm
from bayestom.llm.replies import json_objects
from tests.llm.doubles import Scripted

FIXTURES = Path(__file__).parent.parent / "fixtures" / "dialogue"


def test_a_second_run_is_served_from_disk_and_no_prompt_is_stored(tmp_path):
    first = Scripted("blue", cache=tmp_path)
    assert first.score(["secret a", "secret b", "secret a"], [" x", " yy", " x"]).tolist() == [-2, -3, -2]
    assert len(first.pairs) == 2
    first.generate("secret colour?")
    second = Scripted("red", cache=tmp_path)
    assert second.score(["secret b", "secret c"], [" yy", " z"]).tolist() == [-3, -2]
    assert second.pairs == [("secret c", " z")]
    assert second.generate("secret colour?") == "blue"
    assert second.generate("secret colour?", seed=1) == "red"
    assert Scripted("green", cache=tmp_path, name="other").generate("secret colour?") == "green"
    assert not any("secret" in path.read_text() for path in tmp_path.rglob("*.json"))


@pytest.mark.parametrize("damage", ["", '{"format": "bayestom-reply", "version": 1, "reply": 3}', "[]"])
def test_a_damaged_reply_is_made_again(tmp_path, damage):
    Scripted("blue", cache=tmp_path).generate("colour?")
    next(tmp_path.rglob("*.json")).write_text(damage)
    assert Scripted("red", cache=tmp_path).generate("colour?") == "red"


def test_the_stored_format_still_opens():
    assert Scripted(cache=FIXTURES / "replies").score(["The sky is"], [" blue."]) == [-1.25]


@pytest.mark.parametrize("value", [float("nan"), float("-inf"), 2.0])
def test_an_impossible_log_probability_is_an_error(value):
    with pytest.raises(llm.UnusableReplyError, match="log-probability"):
        Scripted(scorer=lambda *_: value).score(["a"], [" b"])


@pytest.mark.parametrize(("prompts", "continuations"), [("ab", "cd"), (["a"], []), (["a"], [""])])
def test_malformed_calls_are_refused(prompts, continuations):
    with pytest.raises(BayestomError):
        Scripted().score(prompts, continuations)


def test_asking_retries_a_bounded_number_of_times():
    model = Scripted("no idea", {"m": 1}, 'Sure {x}:\n```json\n{"n": 7}\n```')
    assert model.ask("n?", {}, lambda reply: reply["n"]) == 7
    assert len({request.seed for request in model.requests}) == 3
    stubborn = Scripted({"m": 1})
    with pytest.raises(llm.UnusableReplyError, match=r"3 attempts \(it lacks 'n'"):
        stubborn.ask("n?", {}, lambda reply: reply["n"])
    assert len(stubborn.requests) == 3


@given(
    st.lists(st.text() | st.sampled_from(['"', "\n", "\\", "<|im_end|>", "[/INST]", "\u2028"])).map("".join)
)
def test_quoted_words_stay_one_line_of_data(text):
    quoted = llm.quote(text)
    assert json.loads(quoted) == text
    assert len(quoted.splitlines()) == 1
    assert not re.search(r"<|\[/INST\]", quoted)


@given(st.text('{}[]":,\\ab1 \n'))
def test_any_reply_gives_an_object_or_a_clear_error(text):
    try:
        assert isinstance(json_objects(text)[0], dict)
    except llm.UnusableReplyError as error:
        assert "no JSON object" in str(error)


@pytest.mark.parametrize(
    "thinking",
    [
        '<think>Say {"n": 1}?</think>',
        'Say {"n": 1}?\n</think>\n',
        '[THINK]{"n": 1}[/THINK]',
        '<|channel|>analysis<|message|>{"n": 1}<|end|><|start|>assistant<|channel|>final<|message|>',
        'The form is {"n": 1}. My answer: ',
    ],
)
def test_a_draft_is_not_taken_for_the_answer(thinking):
    assert Scripted(thinking + '{"n": 7}').ask("n?", {}, lambda reply: reply["n"]) == 7


def test_thinking_that_never_ends_is_no_answer_and_a_quoted_tag_is_no_thinking():
    model = Scripted('<think>Say {"n": 1}', '<think>{"n": 2}</think> No idea.', {"n": "</think>"})
    assert model.ask("n?", {}, lambda reply: reply["n"]) == "</think>"


def test_only_usable_replies_are_kept(tmp_path):
    def ask(*replies):
        model = Scripted(*replies, cache=tmp_path)
        return model.ask("n?", {}, lambda reply: reply["n"]), len(model.requests)

    with pytest.raises(llm.UnusableReplyError):
        ask("", "no", {"m": 1})
    assert not list(tmp_path.rglob("*.json"))
    assert ask("no", {"n": 7}) == (7, 2)
    assert ask({"n": 8}) == (7, 0)
    next(tmp_path.rglob("*.json")).write_text('{"format": "bayestom-reply", "version": 1, "reply": "no"}')
    assert ask({"n": 9}) == (9, 1)


def test_a_cache_that_cannot_be_written_does_not_stop_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(UserWarning, match="memory alone"):
        assert Scripted("blue", cache=tmp_path / "file").generate("colour?") == "blue"


@pytest.mark.parametrize(("name", "module"), [("folder", "torch"), ("http://127.0.0.1:1/v1", "openai")])
def test_a_missing_extra_says_what_to_install(monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(BayestomError, match=r"pip install '\.\[llm\]'"):
        llm.load(name)

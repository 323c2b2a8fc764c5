import copy
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayestom import BayestomError, llm
from bayestom.dialogue import IntentionTracker, Turn, casino
from bayestom.dialogue.casino.corpus import parse_speakers
from bayestom.dialogue.casino.reading import read
from bayestom.dialogue.temperature import tempered_beliefs
from tests.dialogue.damage import damaged_json
from tests.llm.doubles import Scripted


def invented(count, seed):
    """Dialogues in CaSiNo's format, by speakers who give their order away in their second and third turns."""
    rng, dialogues = np.random.default_rng(seed), []
    for number in range(count):
        orders = {name: rng.choice(casino.ORDERS).split(">") for name in ("one", "two")}
        lines = ["Hello!", "I really need {0}.", "You can have all the {2}."]
        log = [{"id": name, "text": line.format(*order)} for line in lines for name, order in orders.items()]
        deal = {"id": "one", "text": "Submit-Deal", "task_data": {"issue2youget": {"Food": "3"}}}
        info = {
            n: {"value2issue": dict(zip(("High", "Medium", "Low"), o, strict=True))}
            for n, o in orders.items()
        }
        dialogues.append({"dialogue_id": number, "chat_logs": [*log, deal], "participant_info": info})
    return dialogues


@pytest.fixture(scope="module")
def fitted():
    return casino.FittedLikelihood(parse_speakers(invented(150, 0), "train"), networks=1)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("I'll take 3 food and one water, and you get 2 firewood.", [3, 1, 1]),
        ("How about 2 packs of food and 1 fire wood for you, and all of the water for me?", [1, 3, 2]),
        ("I can give you 2 waters in exchange for 3 foods", [3, 1, 1.5]),
    ],
)
def test_offers_are_read(text, kept):
    assert [share + 1.5 for share in read(text).kept] == kept


def test_planted_priorities_are_recovered_as_they_are_revealed(fitted):
    speakers = parse_speakers(invented(30, 1), "test")
    for speaker, evidence in zip(speakers, fitted.log_likelihoods(speakers), strict=True):
        greeting, _, last = tempered_beliefs(evidence)
        assert greeting.max() < 0.4
        assert casino.ORDERS[last.argmax()] == speaker.order


def test_later_turns_cannot_change_earlier_evidence(fitted):
    (speaker, _), rant = parse_speakers(invented(1, 2), "test"), "No! I need 3 water, 3 food, 3 wood. " * 9
    longer = speaker._replace(turns=(*speaker.turns, *[Turn("two", rant), Turn("one", rant)] * 20))
    tracker = IntentionTracker(casino.ORDERS, fitted, speaker.name)
    tracker.read(speaker.turns)
    streamed = [update.log_likelihood for update in tracker.updates]
    np.testing.assert_allclose(fitted.log_likelihoods([longer])[0][:3], streamed, atol=1e-4)


def test_the_command_reads_only_the_utterances(cli, tmp_path):
    test = invented(3, 3)
    bare = copy.deepcopy(test)
    for dialogue in bare:
        del dialogue["participant_info"], dialogue["chat_logs"][-1]
    for name, dialogues in {"train": invented(20, 0), "test": test, "bare": bare}.items():
        (tmp_path / name).write_text(json.dumps(dialogues))
    command = ("dialogue", "casino", "--train", tmp_path / "train", "--test")
    labelled, unlabelled = (cli(*command, tmp_path / name, "--json").json for name in ("test", "bare"))
    assert labelled["speakers"] == unlabelled["speakers"]
    assert (labelled["accuracy"]["weighted"]["n"], unlabelled["accuracy"]) == (3, None)
    last = labelled["speakers"][-1]
    assert (last["dialogue_id"], last["speaker"], len(last["posteriors"])) == (2, "two", 3)
    assert list(last["posteriors"][0]) == list(casino.ORDERS)
    assert (
        "Training needs these labels"
        in cli("dialogue", "casino", "--train", tmp_path / "bare", "--folds", 2).err
    )


def test_the_command_takes_a_language_model(cli, tmp_path, monkeypatch):
    def scorer(prompt, said):
        return -1.0 if f"to get {said.split()[-1][:-2].lower()}," in prompt and "need" in said else -9.0

    monkeypatch.setattr(llm, "load", lambda *_, **__: Scripted(scorer=scorer))
    (tmp_path / "test").write_text(json.dumps(invented(4, 0)))
    result = cli("dialogue", "casino", "--test", tmp_path / "test", "--likelihood", "tokens", "--json").json
    assert result["accuracy"]["top_priority"]["mean"] == 1


def test_labels_and_words_are_read_as_people_save_them():
    (dialogue,) = invented(1, 0)
    dialogue["participant_info"]["one"]["value2issue"] = {
        "high": "WATER.",
        "Medium ": "Ｆood",
        "Low": "firewood",
    }
    dialogue["chat_logs"][0]["text"] = "\x1b[32mHello!\x1b[0m\x00"
    speaker = parse_speakers(dialogue, "file", labelled=True)[0]
    assert (speaker.order, speaker.turns[0].text) == ("Water>Food>Firewood", "Hello!")


def test_speakers_left_out_of_the_accuracy_are_counted(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(llm, "load", lambda *_, **__: Scripted())
    dialogues = invented(2, 0)
    dialogues[1]["participant_info"]["one"]["value2issue"]["High"] = "Tents"
    (tmp_path / "test").write_text(json.dumps(dialogues))
    result = cli("dialogue", "casino", "--test", tmp_path / "test", "--likelihood", "tokens", "--json")
    assert len(result.json["speakers"]) == 4
    assert "leaves out 1 of 4 speakers" in result.err


def test_each_fold_needs_a_dialogue():
    with pytest.raises(BayestomError, match="5 folds need at least as many different dialogues, not 2"):
        casino.cross_validate(parse_speakers(invented(2, 0), "train"))


def test_accuracy_by_hand():
    speakers, sure = parse_speakers(invented(1, 0), "test"), 0.04 + 0.76 * np.eye(6)
    first, second = (casino.ORDERS.index(speaker.order) for speaker in speakers)
    scores = casino.accuracy(speakers, [sure[[first - 1, first]], sure[[second] * 4 + [second - 1] * 2]])
    assert [estimate.mean for estimate in scores.by_utterance] == [0.5, 1, 1, 1, 0.5]
    assert scores.weighted.mean == pytest.approx(12 / 15)
    assert scores.calibration_error.mean == pytest.approx(0)


@pytest.mark.slow
def test_cross_validation_meets_the_targets_even_without_the_networks(data):
    speakers = casino.read_speakers(data("dialogue/casino/casino_train.json"), labelled=True)
    scores = casino.accuracy(speakers, casino.cross_validate(speakers, networks=0))
    assert scores.by_utterance[-1].mean >= 0.65
    assert scores.weighted.mean >= 0.49
    assert scores.calibration_error.mean <= 0.05


keys = st.sampled_from(["chat_logs", "id", "text", "participant_info", "value2issue", "High"])
junk = st.recursive(
    st.none() | keys, lambda x: st.lists(x, max_size=3) | st.dictionaries(keys, x), max_leaves=12
)
turns = st.lists(st.fixed_dictionaries({"id": keys, "text": st.text()}), max_size=3)


@given(junk | st.fixed_dictionaries({"chat_logs": turns, "participant_info": junk}))
def test_any_document_gives_speakers_or_a_clear_error(document):
    with suppress(BayestomError):
        for speaker in parse_speakers(document, "file"):
            assert all(np.isfinite(read(turn.text).facts).all() for turn in speaker.turns)


@given(damaged_json(invented(1, 0)), st.booleans())
def test_a_damaged_file_gives_posteriors_or_a_clear_error(tmp_path_factory, fitted, content, labelled):
    path = tmp_path_factory.getbasetemp() / "casino.json"
    path.write_bytes(content)
    try:
        speakers = casino.read_speakers(path, labelled=labelled)
    except BayestomError as error:
        assert str(path) in str(error)
    else:
        for evidence in fitted.log_likelihoods(speakers):
            np.testing.assert_allclose(tempered_beliefs(evidence).sum(axis=1), 1, atol=1e-5)

from pathlib import Path

import pytest

from bayestom import llm
from tests.llm.doubles import SMALL_MODEL, Scripted, server_url

MARKET = Path(__file__).parent.parent / "fixtures" / "dialogue" / "market.txt"
TRACK = ("dialogue", "track", MARKET, "--intention", "to buy a lamp", "--intention", "to find the station")


@pytest.fixture
def use(monkeypatch):
    return lambda model: monkeypatch.setattr(llm, "load", lambda *_, **__: model)


def test_prints_and_plots_turn_by_turn(cli, use, tmp_path):
    use(Scripted(scorer=lambda prompt, _: -1.0 if "to buy" in prompt else -2.0))
    result = cli(*TRACK, "--json", "--plot", tmp_path / "belief.png").json
    assert [turn["belief"]["to buy a lamp"] for turn in result["turns"]] == pytest.approx(
        [0.7311, 0.8808], abs=1e-4
    )
    assert [turn["regime"] for turn in result["turns"]] == ["low", "medium"]
    assert (tmp_path / "belief.png").read_bytes().startswith(b"\x89PNG")
    assert "--overwrite" in cli(*TRACK, "--plot", tmp_path / "belief.png").err
    assert "0.881" in cli(*TRACK).out


def test_skips_and_flat_judgements_are_visible(cli, use):
    use(Scripted(*["no"] * 6, {"1": 50, "2": 50}))
    assert cli(*TRACK, "--likelihood", "stated").code == 2
    shown = cli(*TRACK, "--likelihood", "stated", "--skip-unusable").out
    assert "Skipped turn 2" in shown
    assert "1 of 2 utterances were weighed the same" in shown


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--partner", "Visiter"], "Did you mean 'Visitor'"),
        (["--temperature", "nan"], "at least 1e-6"),
        (["--drift", "2"], "probability"),
        (["--likelihood", "token"], "Did you mean 'tokens'"),
        (["--plot", "belief.doc"], ".png"),
    ],
)
def test_bad_options_are_refused_before_a_model_is_loaded(cli, monkeypatch, options, complaint):
    monkeypatch.setattr(llm, "load", None)
    result = cli(*TRACK, *options)
    assert result.code == 2
    assert complaint in result.err


@pytest.mark.real_model
def test_a_server_and_a_local_model_agree(cli):
    local, served = (
        cli(*TRACK, "--model", name, "--no-cache", "--json").json for name in (SMALL_MODEL, server_url())
    )
    assert local["turns"][-1]["belief"]["to buy a lamp"] > 0.9
    assert served["turns"][0]["log_likelihood"] == pytest.approx(local["turns"][0]["log_likelihood"], abs=0.1)

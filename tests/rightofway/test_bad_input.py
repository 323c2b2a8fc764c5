"""Logs as people save them, and a clear message for each bad log, suite, model, option and policy."""

import contextlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayestom import BayestomError
from bayestom.rightofway import evaluate, infer, load_suite
from bayestom.rightofway.logs import read_log

FIXTURES = Path(__file__).parents[1] / "fixtures"
LOG, SUITE = (FIXTURES / "log_v1.csv").read_text(), (FIXTURES / "suite_v1.toml").read_text()
HEADER, *ROWS = LOG.splitlines()
FRAME = pd.read_csv(FIXTURES / "log_v1.csv")

SAVED = {
    "semicolons": LOG.replace(",", ";").replace(".", ",").encode(),
    "mark and CRLF": b"\xef\xbb\xbf" + LOG.replace("\n", "\r\n").encode(),
    "UTF-16 with tabs": LOG.replace(",", "\t").encode("utf-16"),
    "case and spaces": LOG.upper().replace(",", " , ").replace("_", " ").encode(),
    "titles and blanks": "\n".join(
        ["Study 1, day 2", "", HEADER, "", *ROWS[:3], ",,,,", *ROWS[3:], ""]
    ).encode(),
    "reordered": FRAME.iloc[::-1, ::-1].assign(note="a, b", step=FRAME.step + 1).to_csv(index=False).encode(),
    "JSON Lines": FRAME.to_json(orient="records", lines=True)
    .replace("throughput_biased", "throughput")
    .encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_log_as_people_save_it_gives_the_clean_result(form, tmp_path):
    (tmp_path / "log.csv").write_bytes(SAVED[form])
    result, clean = infer(tmp_path / "log.csv", "dynamic"), infer(FRAME, "dynamic")
    np.testing.assert_array_equal(result.marginals["style"], clean.marginals["style"])
    assert result.log.episodes.tolist() == [0, 1, 2]


def with_cell(row, column, value):
    frame = FRAME.astype(object)
    frame.loc[row, column] = value
    return frame.to_csv(index=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            with_cell(2, "action", "honk"),
            "row 4: unknown action 'honk'. Allowed: wait, yield, probe, proceed, assert",
        ),
        ("title\n\n" + with_cell(2, "step", 1), "row 6: duplicate step 1 of episode 0, also in row 5"),
        (FRAME.drop(index=2).to_csv(index=False), "jumps from step 1 to 3"),
        (with_cell(1, "position", 12), "row 3: position must be a number from 0 to 8"),
        (
            with_cell(0, "partner_action", "yield").replace("partner_position", "note"),
            "--lapse 0.05, or use the noisy partners of --suite dynamic",
        ),
        (FRAME.drop(columns="norm").to_csv(index=False), "no column norm"),
        (HEADER, "no rows"),
        ("\0\1\2", "binary"),
    ],
    ids=range(8),
)
def test_a_bad_log_names_the_row(text, message, cli, tmp_path):
    (tmp_path / "log.csv").write_text(text)
    result = cli("infer", tmp_path / "log.csv")
    assert result.code == 2 and message in result.err


@pytest.mark.parametrize(
    "change",
    [
        {"position": FRAME.groupby("episode").position.shift(fill_value=0)},
        {"position": FRAME.partner_position, "partner_position": FRAME.position},
        {"partner_position": FRAME.partner_position.round()},
        {"position": FRAME.position / 8},
    ],
    ids=["before the move", "swapped", "rounded", "from 0 to 1"],
)
def test_positions_that_contradict_the_actions_name_the_row(change):
    with pytest.raises(BayestomError, match=r"row \d+ .*the actions do not lead to (partner_)?position"):
        infer(FRAME.assign(**change), "dynamic")


def test_an_edit_to_a_suite_s_partner_file_counts(tmp_path):
    (tmp_path / "suite.toml").write_text(SUITE.replace('partner = "published"', 'partner = "mine.py"'))
    for action in (0, 3):
        (tmp_path / "mine.py").write_text(
            "import jax.numpy as jnp, numpyro, numpyro.distributions as dist\n"
            f"def step(*_): numpyro.sample('partner_action', dist.Categorical(jnp.eye(5)[{action}]))\n"
        )
        played = evaluate(lambda _observation, _state: {"action": 0}, tmp_path / "suite.toml")
        assert (played.replies[played.taken] == action).all()


def test_text_from_a_log_stays_text_in_a_spreadsheet(cli, tmp_path):
    FRAME.assign(episode="=1+" + FRAME.episode.astype(str)).to_csv(tmp_path / "log.csv", index=False)
    document = cli(
        "infer", tmp_path / "log.csv", "--suite", "dynamic", "--json", "--out", tmp_path / "out.csv"
    ).json
    assert document["episodes"][0]["episode"] == "=1+0"
    assert sum(document["episodes"][0]["steps"][0]["style"].values()) == pytest.approx(1)
    assert pd.read_csv(tmp_path / "out.csv").episode[0] == "'=1+0"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"hesitant"', '"hesitent"', "scenario 2: unknown style 'hesitent'. Did you mean 'hesitant'?"),
        ("horizon = 24", "horizon = 0", "horizon must be a whole number"),
        ("horizon = 24", "horizen = 24", "unknown key 'horizen'"),
        ("horizon = 24", "horizon = ", "line 7"),
        ("version = 1", "version = 2", "Upgrade bayestom"),
        ('margin = "narrow"', "", "needs a value for 'margin'"),
    ],
)
def test_a_bad_suite_names_the_field(old, new, message, cli, tmp_path):
    (tmp_path / "suite.toml").write_text(SUITE.replace(old, new))
    result = cli("bench", "--suite", tmp_path / "suite.toml")
    assert result.code == 2 and message in result.err and "suite.toml" in result.err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('sample("partner_action", Categorical(jnp.full(5, 0.3)))', "site 'partner_action' sum to 1.5"),
        (
            'sample("partner_action", Categorical(jnp.ones(5) * situation.urgent / (5 * situation.urgent)))',
            "are NaN when urgent=False",
        ),
        (
            'sample("partner_acton", Categorical(jnp.full(5, 0.2)))',
            "unknown site 'partner_acton'. Did you mean",
        ),
        ('sample("partner_action", Categorical(jnp.full(4, 0.25)))', "has 4 probabilities"),
        ("x = 1 if situation.urgent else 0", "line 5: in step(): a model's values are JAX arrays"),
        ("x = situation.speed", "unknown input 'speed'"),
        ("x = (", "SyntaxError"),
    ],
)
def test_a_bad_model_names_the_cause(body, message, cli, tmp_path):
    imports = (
        "import jax.numpy as jnp\nfrom numpyro import sample\nfrom numpyro.distributions import Categorical\n"
    )
    (tmp_path / "model.py").write_text(f"{imports}def step(hidden, situation, params):\n    {body}\n")
    result = cli("bench", "--model", tmp_path / "model.py", "--agent", "pomcp-fast")
    assert result.code == 2 and message in result.err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return {'action': 7}", "episode 0, step 0: it returned action 7"),
        ("return 1 / 0", "ZeroDivisionError: division by zero"),
        ("return 3", "returns a dict"),
        ("return {'action': 0, 'belief': [1, 1]}", "five probabilities"),
    ],
)
def test_a_bad_policy_names_the_cause(body, message, cli, tmp_path):
    (tmp_path / "mine.py").write_text(f"def act(observation, state):\n    {body}\n")
    result = cli("bench", "--agent", f"{tmp_path / 'mine.py'}:act")
    assert result.code == 2 and message in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--agent", "bays"], "Did you mean 'bayes'"),
        (["--suite", "gird"], "Did you mean 'grid'"),
        (["--objective", "fun"], "unknown objective"),
        (["--set", "noise=2"], "outside its prior's support"),
        (["--set", "nose=0.1"], "unknown parameter"),
        (["--episodes", "0"], "number of episodes"),
    ],
)
def test_a_bad_option_names_the_cause(options, message, cli):
    result = cli("bench", "--agent", "bayes", *options)
    assert result.code == 2 and message in result.err


def test_bench_scores_a_users_policy_on_a_users_suite_and_keeps_their_results(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def act(observation, state):\n    print('hello')\n    return {'action': 0}\n"
    )
    mine = f"{tmp_path / 'mine.py'}:act"
    options = [
        "bench",
        "--suite",
        FIXTURES / "suite_v1.toml",
        "--agent",
        "bayes",
        "--with",
        mine,
        "--out",
        tmp_path,
    ]
    agents = cli(*options, "--json").json["agents"]
    assert agents["bayes"]["ControlScore"] > agents[mine]["ControlScore"]
    assert json.loads((tmp_path / "bench.json").read_text())["agents"] == agents
    assert pd.read_csv(tmp_path / "bench.csv").SuccessRate.tolist() == [agents["bayes"]["SuccessRate"], 0]
    assert all(
        (tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in ("scores.png", "episode.png")
    )
    assert "--overwrite" in cli(*options).err


@pytest.mark.parametrize(
    ("text", "read"),
    [(LOG, read_log), (SAVED["JSON Lines"].decode(), read_log), (SUITE, load_suite)],
    ids=range(3),
)
def test_a_damaged_file_gives_a_result_or_a_clear_error(text, read, tmp_path):
    @given(st.integers(0, len(text)), st.integers(0, 30), st.text('",;\n=[]{}.-0179aé\t', max_size=6))
    def check(at, cut, inserted):
        (tmp_path / "file.toml").write_text(text[:at] + inserted + text[at + cut :], encoding="utf-8")
        with contextlib.suppress(BayestomError):
            assert read(tmp_path / "file.toml") is not None

    check()

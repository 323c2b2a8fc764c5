"""The built-in games against the reference values of their sources."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import bayestom as bt
from bayestom.games.prisoners_dilemma import FITTED


def test_the_yardsticks_of_rps_bots():
    values = bt.bench("rps-bots", ["reactive", "bayes", "oracle"], episodes=2).audit.values
    assert values["oracle"][0] == pytest.approx(24.529, abs=1e-3)
    assert 22.7 <= values["bayes"][0] <= values["bayes"][1] < values["bayes"][0] + 0.3
    assert values["reactive"][0] >= 12.4


@pytest.mark.slow
def test_the_true_bot_is_the_likeliest_in_every_real_game(data):
    rounds = pytest.importorskip("rdata").read_rda(data("games/rps_v2_data.RData"))["bot_data"]
    people, bots = (rounds[rounds.is_bot == side].set_index(["game_id", "round_index"]) for side in (0, 1))
    frame = bots.assign(action=people.player_move, true_bot=bots.bot_strategy).reset_index()
    task = bt.load_task("rps-bots")
    log = bt.read_log(
        frame, task, episode="game_id", step="round_index", columns={"partner_action": "player_move"}
    )
    result, last = bt.infer(task, log), log.starts[1:] - 1
    assert len(log) == 217
    assert (result.marginals["bot"][last].argmax(axis=1) == result.truth(frame)[last]).all()


def test_the_built_in_dilemma_is_the_gallery_s_model():
    gallery = runpy.run_path(str(Path(__file__).parents[2] / "models" / "strategies.py"))["MODEL"]
    log = bt.simulate("prisoners-dilemma", 60, subjects=10)
    same = log.assign(choice=log.partner_action.str[0], action=log.action.str[0])
    expected = bt.infer(gallery, same, FITTED).log_evidence
    np.testing.assert_allclose(bt.infer("prisoners-dilemma", log).log_evidence, expected)

import numpy as np
import pytest

from bayestom.core.stats import calibration, mean_interval
from bayestom.dialogue.casino import ORDERS
from bayestom.dialogue.negotiation import Agent, ModelPolicy, game, plan, play
from tests.llm.doubles import Scripted


def test_the_partners_table_by_hand():
    order = ORDERS.index("Water>Food>Firewood")
    offer = game.OFFERS.tolist().index([3, 0, 2])  # leaves 3 water and 1 firewood: 16 points
    assert game.reply_table()[order, offer, game.ACCEPT] == pytest.approx(1 / (1 + np.exp(-1)), rel=1e-5)
    wants_water = 0.7 * np.exp(4.5) / np.exp([4.5, 2.7, 0.9]).sum()
    assert game.reply_table()[order, game.ASK, [0, 2]] == pytest.approx([0, wants_water], rel=1e-5)


def test_knowing_more_earns_more_and_the_exact_belief_is_calibrated():
    games = {
        kind: [play(Agent(kind, plan), seed) for seed in range(500)] for kind in ("base", "stom", "oracle")
    }
    base, stom, oracle = (np.array([outcome.points for outcome in games[kind]]) for kind in games)
    assert mean_interval(stom - base).low > 0
    assert mean_interval(oracle - stom).low > 0
    beliefs = [outcome.tracker.belief.probs for outcome in games["stom"]]
    assert (
        calibration(beliefs, [ORDERS.index(outcome.order) for outcome in games["stom"]], bins=3).error < 0.06
    )


@pytest.mark.parametrize(("kind", "told"), [("base", None), ("stom", "- 17%"), ("oracle", "- 100%")])
def test_each_kind_is_told_what_it_may_know(kind, told):
    model = Scripted({"move": "ask"})
    outcome = play(Agent(kind, ModelPolicy(model)), seed=0)
    assert (outcome.points, outcome.deal, len(model.requests)) == (game.NO_DEAL, False, game.ROUNDS)
    assert told in model.requests[0].prompt if told else "Theory of Mind" not in model.requests[-1].prompt


def test_an_offer_outside_the_rules_is_asked_for_again():
    model = Scripted(*({"move": "offer", "food": food, "water": 0, "firewood": 0} for food in (7, 0)))
    assert play(Agent("base", ModelPolicy(model)), seed=0)[:2] == (0, True)


def test_the_game_is_a_task_whose_optimum_no_negotiator_beats():
    import bayestom as bt
    from bayestom.dialogue.negotiation import task

    found = bt.solve(task(), effort=0.2)
    points = [play(Agent("stom", plan), seed).points for seed in range(300)]
    assert found.gap < 0.5
    assert found.lower - 2 < np.mean(points) < found.upper + 3 * np.std(points) / np.sqrt(300)

"""The partner's values and policy in random worlds, against dense value iteration."""

import numpy as np
import pytest
from scipy.special import softmax

from bayestom import BayestomError
from bayestom.core.errors import TooLargeError
from bayestom.inverse import FiniteWorld, PlanningPartner, parse_map
from tests.inverse import oracles

STATES, ACTIONS = 7, 3


@pytest.mark.parametrize("lookahead", [None, 1, 4])
@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("discount", [1, 0.9])
@pytest.mark.parametrize("seed", range(3))
def test_values_and_policy_equal_dense_iteration(seed, discount, soft, lookahead):
    rng = np.random.default_rng(seed)
    transitions = oracles.random_dynamics(rng, STATES, ACTIONS)
    costs, food, guess = (
        rng.uniform(1.5, 3, (STATES, ACTIONS)),
        rng.random((STATES, ACTIONS)),
        rng.random(STATES),
    )
    world = FiniteWorld.build(
        range(STATES),
        range(ACTIONS),
        lambda *at: None if at == (3, 1) else dict(enumerate(transitions[at])),
        cost=lambda *at: costs[at],
    ).with_features(food=lambda *at: food[at])
    costs[3, 1], worth = np.inf, {"hungry": 0.8 if discount == 1 else 5, "full": -1}
    partner = PlanningPartner(
        world,
        dict.fromkeys(worth, lambda state: state == 0),
        rewards={name: {"food": amount} for name, amount in worth.items()},
        discount=discount,
        soft=soft,
        lookahead=lookahead,
        guess=lambda state, _: guess[state],
    )
    for at, (name, amount) in enumerate(worth.items()):
        rewards, sweeps = amount * food - costs, lookahead - 1 if lookahead else 400
        values = oracles.iterate_values(transitions, rewards, 0, discount, sweeps, soft / 2, -guess)
        assert partner.values(2)[:, at] == pytest.approx(values, abs=1e-7)
        expected = softmax(2 * (rewards + discount * transitions @ values)[3])
        assert list(partner.policy(3, rationality=2)[name].values()) == pytest.approx(expected, abs=1e-7)


def test_a_short_sighted_partner_walks_into_the_dead_end():
    grid = parse_map(".....\n.###.\n...#A\n.####")
    far, near = (grid.partner(lookahead=depth).policy((1, 2), rationality=9)["A"] for depth in (None, 1))
    assert far["left"] > 0.99 and near["right"] > 0.99
    mixed = grid.partner(lookahead={1: 0.3, None: 0.7})
    assert mixed.policy((1, 2), rationality=9)["A"]["right"] == pytest.approx(0.3, abs=1e-3)
    lapsing = mixed.log_likelihoods([(1, 2), (2, 2)], rationality=9, lapse=0.2)
    assert np.exp(lapsing).item() == pytest.approx(0.8 * 0.3 + 0.2 / 4, abs=1e-3)


def test_out_of_reach_of_its_goal_it_wanders():
    partner = parse_map("A#..").partner(give_up=200)
    assert partner.values()[:, 0].tolist() == [0, -200, -200]
    assert list(partner.policy((2, 0))["A"].values()) == pytest.approx([0.25] * 4)


def test_it_keeps_away_from_a_dead_end():
    ways = {
        ("start", "jump"): {"goal": 0.9, "pit": 0.1},
        ("start", "walk"): "bridge",
        ("bridge", "walk"): "goal",
    }
    world = FiniteWorld.build(["start"], ["jump", "walk"], lambda *at: ways.get(at))
    assert PlanningPartner(world, {"over": ["goal"]}).policy("start")["over"] == {"jump": 0, "walk": 1}
    assert PlanningPartner(world, {"over": ["goal"]}, give_up=5).values()[0, 0] == pytest.approx(-1.5)


def test_a_prior_weighs_the_goals():
    partner = parse_map("A.B").partner()
    (posterior,) = partner.infer([(1, 0), (1, 0)], prior={"B": 3, "A": 1})
    assert posterior.marginal() == pytest.approx({"A": 0.25, "B": 0.75})


def ring():
    return FiniteWorld.build([0], ["on"], lambda state, _: (state + 1) % 3).with_features(fun=lambda *_: 1)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (
            lambda: FiniteWorld.build([0], "a", lambda *_: {0: 0.5}),
            "'a' in the state 0 must be at least 0 and sum",
        ),
        (lambda: FiniteWorld.build([0], "a", lambda *_: 0, cost=np.nan), "not a finite number"),
        (lambda: PlanningPartner(ring(), {"A": [7]}), "unknown state '7'"),
        (lambda: PlanningPartner(ring(), {"A": 1}), "as a list of states"),
        (lambda: PlanningPartner(ring(), rewards={"A": {"fin": 1}}), "Did you mean 'fun'"),
        (lambda: PlanningPartner(ring(), rewards={"A": {"fun": 2}}).values(), "may be infinite"),
        (lambda: PlanningPartner(ring(), {"A": [1]}).infer([0, 1, 0]), "step 2: no action leads from 1 to 0"),
    ],
)
def test_a_faulty_world_is_refused_with_its_cause(attempt, message):
    with pytest.raises(BayestomError, match=message):
        attempt()


def test_an_endless_world_is_refused(monkeypatch):
    monkeypatch.setattr("bayestom.inverse.world.MAX_EXPLORED_STATES", 100)
    with pytest.raises(TooLargeError):
        FiniteWorld.build([0], ["on"], lambda state, _: state + 1)

"""The partner that may be wrong: against a recursion over its beliefs, and against people."""

import functools
import importlib
import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from bayestom import BayestomError
from bayestom.beliefs import Tracker
from bayestom.core.errors import TooLargeError
from bayestom.inverse import FiniteWorld, UncertainPartner, visible_share

PLACES = ("basket", "box")
SPOTS = {"basket": 0, "box": 6}


def corridor(place):
    """A marble lies at one end. Taking it ends the walk."""

    def step(state, action):
        if state == "done":
            return None
        if action == "take":
            return "done" if state == SPOTS[place] else state
        return min(6, max(0, state + {"left": -1, "right": 1}[action]))

    world = FiniteWorld.build([*range(7), "done"], ["left", "right", "take"], step)
    return world.with_features(marble=lambda *at: at == (SPOTS[place], "take"))


def searcher(sight=lambda state, place: state == SPOTS[place], **options):
    options = {"desires": {"marble": [20]}, "beliefs": {"basket": [1, 0], "box": [0, 1]}} | options
    return UncertainPartner({place: corridor(place) for place in PLACES}, sight, **options)


@pytest.mark.parametrize("seed", range(4))
def test_the_posterior_equals_enumeration_in_random_worlds(seed):
    """Walks run down four layers of two states, and both the moves and the sights are noisy."""
    rng, layers, discount, rationality = np.random.default_rng(seed), 4, 0.9, 1.3
    goes_up = rng.uniform(0.1, 0.9, (3, layers, 2, 2))  # [world, layer, side, action]
    cost, food = rng.random((2, 3, layers, 2, 2))
    flashes = rng.choice([0, 0.3, 1], (3, layers + 1, 2))
    beliefs, desires = rng.dirichlet(np.ones(3), 2), [-2.0, 1.0, 4.0]

    def outcomes(state, action):
        """Each next state and sight, with its probability in each world."""
        up = goes_up[:, *state, action]
        for side, flash in itertools.product((0, 1), (0, 1)):
            chance = flashes[:, state[0] + 1, side]
            yield (state[0] + 1, side), (up if side else 1 - up) * (chance if flash else 1 - chance)

    @functools.cache
    def q(state, belief, desire):
        if state[0] == layers:
            return np.zeros(2)
        values = np.array(belief) @ (desire * food - cost)[:, *state]
        for action in (0, 1):
            for reached, likelihood in outcomes(state, action):
                if (joint := belief * likelihood).any():
                    values[action] += (
                        discount * joint.sum() * q(reached, tuple(joint / joint.sum()), desire).max()
                    )
        return values

    def probability(path, belief, desire):
        if len(path) == 1:
            return 1.0
        policy = softmax(rationality * q(path[0], belief, desire))
        return sum(
            policy[action]
            * by_world[1]
            * probability(path[1:], tuple(belief * by_world / (belief @ by_world)), desire)
            for action in (0, 1)
            for reached, by_world in outcomes(path[0], action)
            if reached == path[1] and by_world[1]
        )

    def world(at):
        def step(state, action):
            up = None if state[0] == layers else goes_up[at, *state, action]
            return up and {(state[0] + 1, 0): 1 - up, (state[0] + 1, 1): up}

        built = FiniteWorld.build([(0, 0)], (0, 1), step, cost=lambda state, action: cost[at, *state, action])
        return built.with_features(food=lambda state, action: food[at, *state, action])

    partner = UncertainPartner(
        {at: world(at) for at in range(3)},
        lambda state, at: {"flash": flashes[at, *state], "dark": 1 - flashes[at, *state]},
        desires={"food": desires},
        beliefs=beliefs,
        starts=[(0, 0)],
        discount=discount,
    )
    path = [(0, 0), *((layer, int(rng.integers(2))) for layer in range(1, layers + 1))]
    joint = np.array([[probability(path, tuple(belief), desire) for desire in desires] for belief in beliefs])
    posterior = partner.infer(path, 1, rationality=rationality)
    assert posterior.probs == pytest.approx(joint / joint.sum(), abs=1e-10)
    assert posterior.log_evidence == pytest.approx(np.log(joint.mean()))


def test_it_goes_to_look_when_that_is_worth_the_way():
    """From 3, a glance at 4 shows where the marble is. Only an unsure partner takes that detour."""
    partner = searcher(
        lambda state, place: place if state in (0, 4, 6) else "nothing",
        beliefs={"sure": [1, 0], "unsure": [0.6, 0.4]},
    )
    posterior = partner.infer([3, 4, 3, 2, 1, 0, "done"], "basket", rationality=4)
    assert posterior.probability(belief="unsure") > 0.99


def test_a_walk_reveals_a_false_belief_that_the_tracker_explains():
    partner = searcher()
    wrong = partner.infer([3, 2, 1, 0, 1, 2, 3, 4, 5, 6, "done"], "box", rationality=2)
    assert partner.mean_belief(wrong)["basket"] > 0.999

    def story(posterior):
        tracker = Tracker()
        tracker.read("Sally puts the marble in the basket. Sally leaves. Anne moves it to the box.")
        tracker.observe(partner.as_event(posterior, "Sally", "marble"))
        return tracker.ask("Where does Sally think the marble is?")

    assert story(wrong).probabilities["basket"] > 0.999
    assert "Anne moves it to the box" in story(wrong).explanation
    assert story(partner.infer([3, 4, 5, 6], "box", rationality=2)).answer == "box"


def test_a_very_rational_partners_blunder_does_not_underflow():
    posterior = searcher().infer([3, 2, 3, 4, 5], "box", rationality=2000)
    assert posterior.most_likely("belief") == "box" and -1e4 < posterior.log_evidence < -1e3


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: searcher(beliefs=[[0.5, 0.6]]), "sum to 1"),
        (lambda: searcher(desires={"marbel": [1]}), "Did you mean 'marble'"),
        (lambda: searcher().infer([3, 2], "bag"), "unknown world 'bag'"),
        (lambda: searcher().infer([3, 2, 1, 0, "done"], "box"), "step 4: no action leads"),
        (lambda: searcher(starts=[3]).infer([2, 1], "box"), "unknown start '2'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(attempt, message):
    with pytest.raises(BayestomError, match=message):
        attempt()


def test_endless_beliefs_are_refused(monkeypatch):
    monkeypatch.setattr("bayestom.inverse.belief_world.MAX_BELIEF_STATES", 500)
    with pytest.raises(TooLargeError, match="never misleads"):
        searcher(
            lambda _, place: {0: 0.7, 1: 0.3} if place == "box" else {0: 0.4, 1: 0.6}, beliefs=[[0.5, 0.5]]
        )


@pytest.fixture
def study(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[2] / "experiments")
    return importlib.import_module


def test_the_food_trucks_are_read_as_published_and_agree_with_people(data, study):
    decoded = json.loads(data("inverse/food-trucks/decoded.json").read_text())
    trucks = study("_trucks")
    walks, beliefs, people = trucks.read_walks(), [], []
    students = trucks.partners(walks)
    for walk, scenario in zip(walks, decoded["scenarios"], strict=True):
        assert [list(cell) for cell in walk.path[:-1]] == scenario["path"]
        if scenario["included"]:
            posterior = students[walk.wall].infer(walk.path, walk.world, rationality=2.5)
            beliefs += students[walk.wall].mean_belief(posterior).values()
            people += scenario["human"]["belief_mean"]
    assert np.corrcoef(beliefs, people)[0, 1] == pytest.approx(
        0.7726, abs=1e-4
    )  # an independent build's value
    assert len({(walk.kind, s["type"]) for walk, s in zip(walks, decoded["scenarios"], strict=True)}) == 7
    grid = trucks.car_park(walks[0].wall)
    for x, y in grid.world().states:
        expected = decoded["maps"]["1"]["p_see_far_spot"][y][x]
        assert visible_share(grid, (x, y), trucks.FAR) == pytest.approx(expected, abs=1e-6)


def test_the_gem_scenarios_are_read_as_published(data, study):
    gems = study("_gems")
    for decoded in json.loads(data("inverse/doors-keys-gems/decoded.json").read_text())["scenarios"]:
        scenario = gems.read_scenario(decoded["id"])
        walls = {(x + 1, decoded["height"] - y) for y, x in np.argwhere(~scenario.grid.floor)}
        assert walls == set(map(tuple, decoded["walls"]))
        assert scenario.judged == decoded["judged_after_n_actions"]
        assert scenario.human == pytest.approx(np.array(decoded["human"]), abs=1e-4)

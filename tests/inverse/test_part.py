"""The planning partner as an ordinary model: the verbs, and gradients through its planning."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import jax
import numpy as np
import pytest

import bayestom as bt
from bayestom.inverse import FiniteWorld, PlanningPart, PlanningPartner, parse_map
from tests.inverse import oracles

YARD = parse_map("A....B\n.#..#.\n......\n...C..")


def test_infer_gives_the_partners_own_posterior():
    partner = YARD.partner(lookahead={2: 0.4, None: 0.6})
    part = PlanningPart(partner, switching=True, lapsing=True)
    path = [(0, 3), (1, 3), (1, 2), (2, 2), (2, 1), (2, 1), (2, 0), (3, 0)]
    result = bt.infer(
        part.model(), part.log([path]), {"rationality": 1.5, "switch_rate": 0.2, "lapse_rate": 0.1}
    )
    expected = partner.infer(path, rationality=1.5, switch_rate=0.2, lapse=0.1)
    assert result.marginals["goal"] == pytest.approx(np.array([step.probs for step in expected]))
    assert result.log_evidence.item() == pytest.approx(expected[-1].log_evidence)


def slippery(mud_cost, **options):
    """A partner in a random world with noisy moves, a dead end and an action that is not available."""
    rng = np.random.default_rng(1)
    transitions, mud = oracles.random_dynamics(rng, 6, 3), rng.random((6, 3))
    world = FiniteWorld.build(
        range(6),
        range(3),
        lambda *at: None if at == (3, 1) or at[0] == 5 else dict(enumerate(transitions[at])),
        cost=lambda *at: 1 + mud_cost * mud[at],
    )
    muddy = world.with_features(mud=lambda *at: mud[at])
    return PlanningPartner(muddy, {"A": [0], "B": [1]}, give_up=20, **options)


@pytest.mark.parametrize("options", [{}, {"soft": True, "discount": 0.9, "lookahead": {3: 0.5, None: 0.5}}])
def test_choices_and_their_gradients_equal_those_of_planning_afresh(options):
    part, point = PlanningPart(slippery(0, **options), costs=["mud"]), np.array([0.7, 1.3])

    def choice(at):
        return part.choice(3, 1, Params(mud_cost=at[0], rationality=at[1])).probs

    def afresh(at):
        return np.array(list(slippery(at[0], **options).policy(3, rationality=at[1])["B"].values()))

    with jax.enable_x64(True):
        probs, slopes = map(np.asarray, jax.jit(lambda at: (choice(at), jax.jacrev(choice)(at)))(point))
    assert probs == pytest.approx(afresh(point))
    differences = [(afresh(point + step) - afresh(point - step)) / 2e-4 for step in 1e-4 * np.eye(2)]
    assert pytest.approx(np.array(differences), abs=1e-6) == slopes.T
    assert np.abs(slopes).max(axis=0).min() > 1e-3


class Params(SimpleNamespace):
    def __getitem__(self, name):
        return getattr(self, name)


def test_simulated_walks_follow_the_world_and_reveal_their_goals():
    task = PlanningPart(YARD.partner()).task((0, 3), params={"rationality": 2.5})
    log = bt.simulate(task, 200, seed=0)
    for _, walk in log.groupby("episode"):
        assert YARD.world().follow((0, 3), walk["move"])[-1] in YARD.goals.values()
    last = log.groupby("episode").tail(1)
    probs = bt.infer(task, log).marginals["goal"][last.index]
    right = np.array(list("ABC"))[probs.argmax(axis=1)] == last["true_goal"]
    assert right.mean() > 0.8
    assert right.mean() == pytest.approx(probs.max(axis=1).mean(), abs=0.06)


def test_noisy_moves_are_logged_with_their_outcomes():
    part = PlanningPart(slippery(0))
    task = part.task(3, horizon=4)
    first = bt.simulate(task, 2000, params={"rationality": 0.5}, seed=0).query("step == 0")
    policy = np.mean(
        [list(by_move.values()) for by_move in part.partner.policy(3, rationality=0.5).values()], 0
    )
    counts = np.zeros((3, 2))
    np.add.at(counts, (first["move"].astype(int), first["outcome"].astype(int)), 1)
    assert counts / 2000 == pytest.approx(policy[:, None] * part.partner.world.probs[3], abs=0.04)


def test_a_path_that_hides_which_action_was_taken_makes_no_log():
    world = FiniteWorld.build([0], ["walk", "run"], lambda *_: 1, cost=lambda _, action: len(action))
    with pytest.raises(bt.BayestomError, match="path 1, step 1: actions that differ"):
        PlanningPart(PlanningPartner(world, {"there": [1]})).log([[0, 1]])


@pytest.mark.slow
def test_the_solver_finds_when_to_stop_watching_the_cook():
    gallery = runpy.run_path(str(Path(__file__).resolve().parents[2] / "models" / "assistant.py"))
    rows = ["A..B..C", ".#...#.", "......."]

    def best(cell, joint, steps):
        """The optimal return, times the probability of the path so far."""
        if steps == 0:
            return 0.0
        watching = -0.5 * joint.sum()
        for reached in set(oracles.neighbours(rows, cell)):
            likelihood = [oracles.step_probability(rows, goal, cell, reached, 2) for goal in "ABC"]
            watching += best(reached, joint * likelihood, steps - 1)
        return max(watching, 20 * joint.max() - 10 * joint.sum())

    solution = bt.solve(gallery["TASK"], gap=1e-6, threads=1)
    assert solution.lower == pytest.approx(best((3, 2), np.full(3, 1 / 3), 5), abs=1e-5)
    assert solution.upper == pytest.approx(solution.lower, abs=1e-5) and solution.lower > 0


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::bayestom.FitWarning")
def test_fit_recovers_rationality_switching_and_a_cost():
    muddy = YARD.world().with_features(mud=lambda cell, _: cell[1] == 2)
    task = PlanningPart(YARD.partner(muddy), switching=True, costs=["mud"]).task((0, 3))
    planted = {"rationality": 2.0, "switch_rate": 0.1, "mud_cost": 0.6}
    data = bt.fit(
        task,
        bt.simulate(task, 300, params=planted, seed=0),
        chains=1,
        warmup=150,
        draws=150,
        predictive=False,
    )
    for name, value in planted.items():
        draws = data.posterior[name].values
        assert abs(draws.mean() - value) < 3 * draws.std() < value

"""Seeded random models in random worlds, against brute force; and worlds that break the contract."""

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest

import bayestom as bt
from tests.task.rules import cells, expectimax

PLACES, ACTIONS, KINDS, MOODS, MOVES = 3, 2, 2, 2, 2


def random_task(seed):
    """A task, and the same as dense arrays over (place, kind, mood). With an odd seed, mood is a memory."""
    rng = np.random.default_rng(seed)
    acts = rng.dirichlet(np.ones(MOVES), (PLACES, KINDS, MOODS))
    acts[0, 0, 0] = [1, 0]
    moods = rng.dirichlet(np.ones(MOODS), (MOODS, ACTIONS, MOVES))
    first = rng.dirichlet(np.ones(MOODS))
    if seed % 2:
        moods, first = np.eye(MOODS)[moods.argmax(axis=-1)], np.eye(MOODS)[1]
    roads, ends = (
        rng.integers(PLACES, size=(PLACES, ACTIONS, MOVES)),
        rng.random((PLACES, ACTIONS, MOVES)) < 0.15,
    )
    pays = rng.normal(size=(PLACES, ACTIONS, MOVES, KINDS, MOODS)) * 10.0 ** rng.integers(-8, 8)

    def step(hidden, inputs, params):
        move = numpyro.sample(
            "move", dist.Categorical(jnp.array(acts)[inputs.place, hidden.kind, hidden.mood])
        )
        numpyro.sample("mood", dist.Categorical(jnp.array(moods)[hidden.mood, inputs.action, move]))

    def world(state, action, observed, hidden):
        at = state.place, action, observed.move
        return (
            {"place": jnp.array(roads)[at]},
            jnp.array(pays)[*at, hidden.kind, hidden.mood],
            jnp.array(ends)[at],
        )

    model = bt.Model(
        hidden={"kind": ("a", "b"), "mood": (-1, 1)},
        observed={"move": (1, 2)},
        inputs={"action": ("x", "y"), "place": range(PLACES)},
        start=lambda hidden, params: numpyro.sample("mood", dist.Categorical(jnp.array(first))),
        step=step,
    )
    seen = bt.World(world, {"place": 0}, lambda state, action: {"place": state.place})
    transitions = np.zeros((ACTIONS, PLACES, KINDS, MOODS, MOVES, PLACES, KINDS, MOODS))
    rewards, start = np.zeros(transitions.shape[:4]), np.zeros((PLACES, KINDS, MOODS))
    start[0] = first / KINDS
    for a, place, kind, mood, move in cells(*transitions.shape[:5]):
        chance, at = acts[place, kind, mood, move], (place, a, move)
        rewards[a, place, kind, mood] += chance * pays[*at, kind, mood]
        transitions[a, place, kind, mood, move, roads[at], kind] = (
            chance * moods[mood, a, move] * (not ends[at])
        )
    dense = start.ravel(), transitions.reshape(ACTIONS, start.size, MOVES, -1), rewards.reshape(ACTIONS, -1)
    return bt.Task(model, seen, horizon=4, discount=0.9), dense


@pytest.mark.parametrize("seed", range(4))
def test_the_best_reply_in_a_random_world_equals_brute_force(seed):
    task, dense = random_task(seed)
    assert len(task.process().hidden) == (KINDS if seed % 2 else KINDS * MOODS)
    found, optimum = bt.bench(task, ["bayes", "prior-only"], episodes=300), expectimax(*dense, 4, 0.9)
    assert found.audit.values["bayes"] == pytest.approx((optimum, optimum), abs=1e-4 * task.viewpoint.scale)
    scores = found.runs["bayes"][0].scores
    assert abs(scores.mean() - optimum) < 4 * scores.std() / np.sqrt(300)


def test_inputs_that_a_log_lacks_are_worked_out_from_its_moves():
    task, _ = random_task(0)
    log = bt.simulate(task, 20)
    bare = log.drop(columns="place")
    assert bt.infer(task, bare).log_evidence == pytest.approx(bt.infer(task, log).log_evidence)
    with pytest.raises(bt.BayestomError, match="place depends on a move that is missing"):
        bt.infer(task, bare.assign(move=None))


def coin(hidden, inputs, params):
    numpyro.sample("move", dist.Bernoulli(jnp.where(hidden.kind == 1, 0.8, 0.3)))


COIN = {"hidden": {"kind": ("a", "b")}, "observed": {"move": ("c", "d")}, "step": coin}


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda s, a, o, h: ({"n": h.kind}, 0, False), "depends on the hidden state"),
        (lambda s, a, o, h: ({"n": s.n + 0.5}, 0, False), "such as 0.0"),
        (lambda s, a, o, h: ({"m": s.n}, 0, False), "names of its start"),
        (lambda s, a, o, h: ({"n": s.n}, 1 if a else 0, False), "use jnp.where"),
        (lambda s, a, o, h: 1.0, "three things"),
    ],
)
def test_a_bad_world_names_the_cause(step, message):
    with pytest.raises(bt.ModelError, match=message):
        bt.Task(bt.Model(**COIN), bt.World(step, {"n": 0}), actions=("x", "y")).process()


def test_a_verb_that_cannot_apply_says_what_can():
    with pytest.raises(bt.BayestomError, match="gives us no actions.*simulate, infer and fit"):
        bt.bench(bt.Model(**COIN))
    with pytest.raises(bt.BayestomError, match="2 rows"):
        bt.repeated_game([[1, 2, 3]], bt.Model(**COIN))


def test_a_chance_of_going_on_ends_episodes_and_discounts_the_plan():
    game = bt.repeated_game([[1, 1], [0, 0]], bt.Model(**COIN), go_on=0.75)
    found = bt.bench(game, ["bayes", "reactive"], episodes=500)
    assert found.audit.values["bayes"] == pytest.approx((4, 4), abs=1e-3)
    assert found.estimates["bayes"]["MeanSteps"].mean == pytest.approx(4, abs=0.6)
    assert bt.simulate(game, 10, horizon=3).step.tolist() == [0, 1, 2] * 10


def test_lookahead_exploits_a_learner_that_no_table_can_hold():
    payoffs = [[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]]

    def step(hidden, inputs, params):
        choice = numpyro.sample("choice", dist.Categorical(logits=6 * hidden.q))
        error = jnp.array(payoffs)[choice, inputs.action] - hidden.q
        numpyro.deterministic("q", hidden.q + 0.5 * error * jax.nn.one_hot(choice, 3))

    moves = ("r", "p", "s")
    learner = bt.Model(
        observed={"choice": moves}, inputs={"action": moves}, carry={"q": jnp.zeros(3)}, step=step
    )
    game = bt.repeated_game(payoffs, learner, horizon=10)
    with pytest.raises(bt.ModelError, match="lookahead"):
        bt.policy(game, "bayes")
    assert (
        bt.bench(game, episodes=20, simulations=9, particles=8).estimates["lookahead"]["MeanReturn"].low > 1
    )

"""Seeded random processes and problems, and their values by plain recursion over every history."""

import itertools

import numpy as np
from scipy.sparse import csr_array

from bayestom.inference.tables import Tables
from bayestom.planning import Problem
from bayestom.planning.process import ENDED, Process


def distributions(rng, shape):
    """Random distributions along the last axis, with many zeros."""
    weights = rng.random(shape) * (rng.random(shape) < rng.choice([0.15, 0.5, 1.0]))
    weights += 0.05 * (np.arange(shape[-1]) == rng.integers(shape[-1], size=(*shape[:-1], 1)))
    return weights / weights.sum(axis=-1, keepdims=True)


def random_process(seed, *, horizon=None, may_end=True):
    """Its hidden state is static for one seed in three. Without a horizon it is discounted."""
    rng = np.random.default_rng(seed)
    visible, hidden, actions, observations = rng.integers([1, 1, 2, 1], [4, 5, 4, 4])
    dynamics = distributions(rng, (3, hidden, observations * hidden)).reshape(3, hidden, observations, hidden)
    if seed % 3 == 0:
        dynamics = dynamics.sum(axis=3, keepdims=True) * np.eye(hidden)[:, None]
    moves = visible, actions, observations
    process = Process(
        *(tuple(range(count)) for count in (actions, observations, hidden)),
        situation=rng.integers(3, size=moves[:2]),
        dynamics=csr_array(dynamics.reshape(3 * hidden, -1)),
        next_visible=np.where(rng.random(moves) < 0.1 * may_end, ENDED, rng.integers(visible, size=moves)),
        payoff=rng.integers(5, size=moves),
        rewards=rng.normal(size=(5, hidden)),
        start=distributions(rng, (hidden,)),
        discount=rng.choice([1.0, 1.0, 0.8]) if horizon else 0.5,
    )
    return process.within(horizon) if horizon else process


def process_values(point, sequence=None):
    """Each action's optimal value; or, given a sequence, the value of playing it."""
    process, size = point.process, len(point.probs)
    dynamics = process.dynamics.toarray().reshape(-1, size, len(process.observations), size)

    def value(visible, weights, action, t):
        total = 0.0
        for observation in range(len(process.observations)):
            joint = weights[:, None] * dynamics[process.situation[visible, action], :, observation]
            total += joint.sum(axis=1) @ process.rewards[process.payoff[visible, action, observation]]
            following = process.next_visible[visible, action, observation]
            if following != ENDED and joint.any():
                options = range(len(process.actions)) if sequence is None else [sequence[t + 1]]
                total += process.discount * max(
                    value(following, joint.sum(axis=0), a, t + 1) for a in options
                )
        return total

    if sequence is not None:
        return value(point.visible, point.probs, sequence[0], 0)
    return np.array([value(point.visible, point.probs, action, 0) for action in range(len(process.actions))])


def random_problem(seed, *, horizon=3, **options):
    """With places, two ledgers a step, cues, a goal, and roles that follow the changing state."""
    rng = np.random.default_rng(seed)
    statics, states, actions, outcomes, places, events, roles = rng.integers([1, 1, 2, 2, 1, 1, 1], 4)
    kernel = distributions(rng, (2 * 2 * actions, 2, states, outcomes * states))
    tables = Tables(
        static={"static": tuple(range(statics))},
        changing={"changing": tuple(range(states))},
        inputs={"situation": tuple(range(len(kernel)))},
        observed={"outcome": tuple(range(outcomes))},
        initial=distributions(rng, (statics * states,)).reshape(statics, states),
        kernel=kernel.reshape(-1, 2, states, outcomes, states).transpose(0, 3, 1, 2, 4).copy(),
        kind=rng.integers(2, size=statics),
    )
    ledgers, moves = 2 * horizon, (places, actions, outcomes)
    shape = ledgers, actions, events, 2
    following = 2 * (np.arange(ledgers) // 2 + 1)[:, None, None, None] + rng.integers(2, size=shape)
    return Problem(
        tables,
        tuple(range(actions)),
        place_situation=2 * actions * rng.integers(2, size=places),
        ledger_situation=actions * rng.integers(2, size=ledgers),
        action_situation=np.arange(actions),
        next_place=rng.integers(places, size=moves),
        event=rng.integers(events, size=moves),
        role=rng.integers(roles, size=(statics, states)),
        cue=rng.integers(2, size=(ledgers, roles)),
        next_ledger=np.where((following >= ledgers) | (rng.random(shape) < 0.1), ENDED, following),
        reward=rng.normal(size=(ledgers, actions, events, roles)) + 3 * rng.normal(size=roles),
        goal=rng.random(events) < 0.4,
        rollout=rng.integers(actions, size=(1, places)),
        rollout_of=np.zeros((statics, states), int),
        ledger_rollout=np.full(ledgers, -1),
        doubted=np.zeros((places, actions), int),
        horizon=horizon,
        discount=rng.choice([1.0, 0.8]),
        **options,
    )


def problem_values(problem, weights=None):
    """Each action's optimal value, with lapses and misreadings. A belief maps whole states to weights."""
    tables, outcomes = problem.tables, len(problem.tables.observations)
    kernel = (1 - problem.lapse) * tables.kernel + problem.lapse * tables.kernel.mean(axis=1, keepdims=True)

    def value(belief, action):
        total, after = 0.0, {}
        for (place, ledger, static, now), weight in belief.items():
            situation = problem.place_situation[place] + problem.ledger_situation[ledger] + action
            chances, role = weight * kernel[situation, :, tables.kind[static], now], problem.role[static, now]
            for (outcome, following), reading in itertools.product(np.argwhere(chances), range(outcomes)):
                chance = chances[outcome, following] * problem.sensor[outcome, reading]
                event, cue = problem.event[place, action, outcome], problem.cue[ledger, role]
                total += chance * problem.reward[ledger, action, event, role]
                next_ledger = problem.next_ledger[ledger, action, event, cue]
                if chance and next_ledger != ENDED:
                    state = problem.next_place[place, action, outcome], next_ledger, static, following
                    child = after.setdefault((reading, cue), {})
                    child[state] = child.get(state, 0.0) + chance
        return total + problem.discount * sum(
            max(value(child, a) for a in problem.actions) for child in after.values()
        )

    weights = tables.initial if weights is None else weights
    start = {(problem.start_place, 0, *cell): weight for cell, weight in np.ndenumerate(weights) if weight}
    return np.array([value(start, action) for action in problem.actions])

"""The lane as tables over *places*, the pairs of positions; and the actions of POMCP's rollouts in each."""

from functools import cache

import numpy as np

from bayestom.inference.tables import Tables
from bayestom.rightofway.rules import lane
from bayestom.rightofway.rules.clock import describe_move
from bayestom.rightofway.rules.lane import Context, Rules
from bayestom.rightofway.rules.names import Action

SIDE = lane.LENGTH + 1
X, Y = np.divmod(np.arange(SIDE**2, dtype=np.int32), SIDE)
MOVED, STILL, ARRIVED, COLLIDED = range(4)  # an event is twice one of these, plus one if contested
EVENTS = np.arange(8)

_ACTIONS = np.arange(len(Action))
_BY_SPEED = np.array([Action.ASSERT, Action.PROCEED, Action.PROBE, Action.WAIT, Action.YIELD])
_NEVER = 100  # more steps than any way to the goal takes


@cache
def moves(collision: str, narrow: bool) -> tuple[np.ndarray, np.ndarray]:
    """The next place and the event, as `[place, action, reply]`."""
    x, y = X[:, None, None], Y[:, None, None]
    x_after, y_after, collided = lane.move(Rules(collision), x, y, _ACTIONS[:, None], _ACTIONS, narrow)
    move = describe_move(x, y, x_after, y_after, collided)
    result = np.select([move.collided, move.arrived, move.still], [COLLIDED, ARRIVED, STILL], MOVED)
    return (x_after * SIDE + y_after).astype(np.int32), (2 * result + move.contested).astype(np.int32)


def _quickest_way(rules: Rules, narrow: bool, replies: np.ndarray) -> np.ndarray:
    """The first action of a shortest way to the goal, against the sure `replies[place, action]`."""
    tables = moves(rules.collision, narrow)
    onward, event = (
        np.take_along_axis(table, replies[..., None], 2)[:, _BY_SPEED, 0].T.copy() for table in tables
    )
    cost = np.where(event // 2 == COLLIDED, _NEVER, 1).astype(np.int16)
    steps = np.full(len(X), _NEVER, np.int16)
    for _ in range(rules.horizon):
        steps[lane.LENGTH * SIDE] = 0
        steps = np.minimum(steps, (cost + steps.take(onward)).min(axis=0))
    return _BY_SPEED[(cost + steps.take(onward)).argmin(axis=0)]


def rollouts(tables: Tables, rules: Rules, context: Context) -> tuple[np.ndarray, np.ndarray]:
    """Rollout policies `[policy, place]`, and the one for each hidden state `[static, changing]`.

    A rollout takes the quickest way past the partner that it simulates, as if that partner always made
    its likeliest reply after release. So any model gets a fitting rollout policy.
    """
    narrow = bool(context.narrow)
    seen = lane.place_situation(X[:, None], Y[:, None], narrow) | {"action": _ACTIONS}
    seen |= lane.clock_situation(rules, context, 0, True)
    situation = tables.situation(seen) + np.zeros((len(X), len(_ACTIONS)), int)
    occurring, index = np.unique(situation, return_inverse=True)
    replies = tables.kernel[occurring].sum(axis=4).argmax(axis=1).reshape(len(occurring), -1)
    habits, habit_of = np.unique(replies.T, axis=0, return_inverse=True)
    policies = [_quickest_way(rules, narrow, habit[index]) for habit in habits]
    return np.stack(policies), habit_of.reshape(tables.kernel.shape[2:4])[tables.kind]

"""Either kind of belief, as the planners need it."""

import math

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.planning.belief import Belief, shuffled_draws
from bayestom.planning.problem import Problem, built_once
from bayestom.planning.process import ENDED, BeliefPoint, EpisodeOverError, Process

AnyBelief = Belief | BeliefPoint

_NEGLIGIBLE = 1e-7


def description_of(belief: AnyBelief) -> Process | Problem:
    """What the belief is in, if there is anything left to plan there."""
    if isinstance(belief, Belief):
        return belief.problem
    if belief.visible == ENDED:
        raise EpisodeOverError("the episode has ended, so there is nothing to plan.")
    if belief.process.discount == 1 and not belief.process.ends:
        raise BayestomError(
            "this process has no discount and need not end. Give it a horizon, as in process.within(20)."
        )
    return belief.process


def is_endless(description: Process | Problem) -> bool:
    return isinstance(description, Process) and not description.ends


def steps_that_matter(description: Process | Problem, weight: float) -> int:
    """The longest episode's steps or, in an endless process, those until the discount falls to `weight`."""
    if isinstance(description, Problem):
        return description.horizon
    if description.ends:
        return _longest_episode(description)
    if description.discount == 0:
        return 1
    return math.ceil(math.log(weight) / math.log(description.discount))


@built_once
def _longest_episode(process: Process) -> int:
    steps, reached = 0, np.zeros(1, int)
    while len(reached):
        following = np.unique(process.next_visible[reached])
        steps, reached = steps + 1, following[following != ENDED]
    return steps


def sample_states(belief: AnyBelief, count: int, rng: np.random.Generator) -> np.ndarray:
    """States of `Mechanics`, drawn systematically and shuffled: rows of place, ledger and hidden state."""
    if isinstance(belief, Belief):
        places, ledgers, joint = belief.places, belief.ledgers, belief.filter.joint
    else:
        places, ledgers, joint = np.array([belief.visible]), np.array([0]), belief.probs
    joint = joint.reshape(len(places), -1)
    branch, hidden = np.nonzero(joint)
    states = np.stack([places[branch], ledgers[branch], hidden], axis=1)
    return states.take(shuffled_draws(joint[branch, hidden], count, rng), axis=0)


def known_probs(belief: AnyBelief) -> tuple[int, int, np.ndarray]:
    """The place, the ledger and each hidden state's probability, where no outcome can be misread.

    States that only a tiny lapse rate keeps alive are left out.
    """
    if isinstance(belief, BeliefPoint):
        return belief.visible, 0, belief.probs
    probs, least = belief.filter.joint[0].ravel(), _NEGLIGIBLE if belief.problem.lapse else 0.0
    return int(belief.places[0]), int(belief.ledgers[0]), np.where(probs < least, 0.0, probs)

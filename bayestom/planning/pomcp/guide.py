"""Values for POMCP's leaves, derived from the model with no hints.

A short run of the solver gives policies, each as its expected return from every hidden state. The best of
those at a belief is the belief's *guide value*, which can really be had. To *appraise* a node of the tree is
to work out its exact belief and, by one exact step, each action's *advantage*: how much more than the guide
value the action earns if the guide takes over after it. The advantages along a simulation add up to what its
actions gain on the guide, so they replace both the sampled rewards and the rollout, without their noise.
"""

import threading
from typing import NamedTuple

import numpy as np

from bayestom.core.errors import TooLargeError
from bayestom.planning.belief import Belief
from bayestom.planning.frames import frame_of
from bayestom.planning.frames.steps import kernel
from bayestom.planning.mechanics.arrays import CUES
from bayestom.planning.mechanics.beliefs import AnyBelief, description_of
from bayestom.planning.process import ENDED, BeliefPoint
from bayestom.planning.solver import Leaves, leaves
from bayestom.planning.solver.backups import Step, action_values, lower_after, stay, take
from bayestom.planning.solver.lower import Lower
from bayestom.planning.solver.sweeps import Table

_MAX_CELLS = 20_000_000  # appraised nodes x hidden states
_MAX_SWEEP = 1e11  # visible states x actions x probabilities in a situation; more is too slow to wait for
_KEPT = 16  # runs of the solver

_solved: dict[tuple[object, float, bytes], Leaves | None] = {}  # the last used comes last
_lock = threading.Lock()


class Guide(NamedTuple):
    """The solver's step and lower bound, and the nodes that one search has appraised. Node 0 is the root.

    Attributes:
        columns: Room for the best policy after each observation.
        visible, probs, value, advantage: `[node]`, `[node, hidden]`, `[node]` and `[node, action]`.
        work: One number, which counts the multiplications since the root's, as a measure of time.
    """

    step: Step
    lower: Lower
    floor: Table
    columns: np.ndarray
    visible: np.ndarray
    probs: np.ndarray
    value: np.ndarray
    advantage: np.ndarray
    work: np.ndarray


def _solve(belief: AnyBelief, effort: float) -> Leaves | None:
    first: AnyBelief
    if isinstance(belief, Belief):
        first = Belief.start(belief.problem, belief.prior)
    else:
        first = BeliefPoint.start(belief.process)
    try:
        frame = frame_of(first)
        is_affordable = frame.visible * frame.actions * frame.step_cost <= _MAX_SWEEP
        return leaves(first, effort) if is_affordable else None
    except TooLargeError:
        return None


def _leaves_for(belief: AnyBelief, effort: float) -> Leaves | None:
    """The solver runs from the episode's first belief, so one run serves every decision of every episode."""
    prior = belief.prior if isinstance(belief, Belief) else None
    key = description_of(belief), effort, b"" if prior is None else prior.log_probs.tobytes()
    with _lock:
        _solved[key] = _solved.pop(key) if key in _solved else _solve(belief, effort)
        if len(_solved) > _KEPT:
            del _solved[next(iter(_solved))]
        return _solved[key]


def guide_from(belief: AnyBelief, effort: float, most_nodes: int) -> Guide | None:
    """A guide with its root appraised; `None` if the task is too large, or the prior ruled the root out."""
    found = _leaves_for(belief, effort)
    if found is None or (root := found.frame.locate(belief)) is None:
        return None
    frame, floor, lower = found
    nodes = max(min(most_nodes, _MAX_CELLS // frame.hidden), 1)
    # Threads share all that is only read.
    own_shelving = lower.shelving._replace(usage=lower.shelving.usage.copy())
    guide = Guide(
        Step.of(frame),
        lower._replace(shelving=own_shelving, scores=np.empty_like(lower.scores)),
        floor.covering(root.visible),
        columns=np.empty(frame.observations, np.int64),
        visible=np.empty(nodes, np.int64),
        probs=np.empty((nodes, frame.hidden)),
        value=np.empty(nodes),
        advantage=np.empty((nodes, frame.actions)),
        work=np.zeros(1),
    )
    guide.visible[0], guide.probs[0] = root.visible, root.probs
    _appraise(guide, 0)
    guide.work[0] = 0
    return guide


@kernel
def _appraise(guide: Guide, node: int) -> None:
    step, usage, advantage = guide.step, guide.lower.shelving.usage[0], guide.advantage[node]
    usage.work = 0
    stay(step.branches, step.after, guide.visible[node], guide.probs[node])
    possible_states = step.after.size[0]
    guide.value[node] = lower_after(step, guide.lower, guide.floor, guide.columns)
    action_values(
        step, guide.lower, guide.floor, guide.visible[node], guide.probs[node], guide.columns, advantage
    )
    for action in range(len(advantage)):
        advantage[action] -= guide.value[node]
    guide.work[0] += usage.work + len(advantage) * (possible_states * step.cost + len(guide.probs[node]))


@kernel
def appraise_child(guide: Guide, parent: int, action: int, observation: int, child: int) -> bool:
    """Appraise, as the node `child`, what follows an action and an observation of `Mechanics`.

    False if only a lapse can give that observation.
    """
    step, outcomes = guide.step, guide.step.moves.event.shape[2]
    cue = observation % CUES if len(guide.columns) > outcomes else 0
    seen = cue * outcomes + observation // CUES
    take(step, guide.visible[parent], guide.probs[parent], action)
    if not step.after.size[seen] or step.branches.visible[seen] == ENDED:
        return False
    guide.visible[child] = step.branches.visible[seen]
    for hidden in range(guide.probs.shape[1]):
        guide.probs[child, hidden] = step.after.weights[seen, hidden] / step.after.mass[seen]
    _appraise(guide, child)
    return True

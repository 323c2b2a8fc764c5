"""The compiled form of a `Process`, and of a `Problem` over some of its hidden states."""

import numpy as np
from scipy.sparse import csr_array

from bayestom.core.errors import TooLargeError
from bayestom.planning.frames.hidden import DROPPED, HiddenStates, dynamics
from bayestom.planning.frames.rows import distinct_rows
from bayestom.planning.frames.steps import Chances, Moves
from bayestom.planning.problem import Problem
from bayestom.planning.process import ENDED, Process

MAX_KERNEL = 50_000_000  # situations x hidden states x outcomes x changing states
MAX_VISIBLE = 50_000_000  # distinct ledgers x places


def _moves(possible: np.ndarray, **indices: np.ndarray) -> Moves:
    """All indices get one type, so that the compiled code is made once."""
    arrays = {name: np.require(array, np.int32, ["C", "W"]) for name, array in indices.items()}
    return Moves(possible=possible, **arrays)


def factor_process(process: Process) -> tuple[Moves, Chances]:
    visible, actions, observations = process.next_visible.shape
    chances = Chances.of(process.dynamics, process.rewards, process.discount)
    moves = _moves(
        chances.possible(observations),
        ledger_class=np.arange(visible),
        place_class=np.zeros(1),
        situation=process.situation[:, None],
        next_place=np.zeros((1, actions, observations)),
        event=np.tile(np.arange(observations), (1, actions, 1)),
        next_ledger=process.next_visible[..., None],
        payoff=process.payoff,
    )
    return moves, chances


def _situations(
    problem: Problem, hidden: HiddenStates, cues: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, csr_array]:
    """The classes of ledgers and of places, each pair's situation under each action, and the dynamics."""
    tables = problem.tables
    ledgers, ledger_class = distinct_rows(problem.ledger_situation, cues)
    places, place_class = np.unique(problem.place_situation, return_inverse=True)
    own = np.add.outer(np.add.outer(problem.ledger_situation[ledgers], places), problem.action_situation)
    if own.size * len(hidden.static) * len(tables.observations) * tables.kernel.shape[-1] > MAX_KERNEL:
        raise TooLargeError(f"the problem's steps need more probabilities than the limit of {MAX_KERNEL:,}.")
    cued = cues[ledgers].repeat(own[0].size, axis=0)
    kinds = np.unique(tables.kind[hidden.static])
    examples, situation = distinct_rows(tables.kernel[own.reshape(-1, 1), :, kinds], cued)
    moves = dynamics(problem, hidden, own.ravel()[examples], cued[examples])
    return ledger_class, place_class, situation.reshape(own.shape), moves


def _ledgers(next_ledger: np.ndarray, traits: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
    """The ledgers to keep, in order, and each ledger's number among them, or `DROPPED`.

    Of those that can follow `start`, one is kept for each set with the same traits and the same future.
    The numbers have a last entry for `ENDED` to index, which leaves it as it is.
    """
    reached = np.zeros(len(next_ledger) + 1, bool)
    reached[start] = True
    for ledger in range(start, len(next_ledger)):
        if reached[ledger]:
            reached[next_ledger[ledger]] = True
    same = np.full(len(reached), ENDED)
    futures: dict[tuple[int, bytes], int] = {}
    for ledger in np.flatnonzero(reached[:-1])[::-1]:
        same[ledger] = futures.setdefault((traits[ledger], same[next_ledger[ledger]].tobytes()), ledger)
    kept = np.sort(list(futures.values()))
    number = np.where(reached, kept.searchsorted(same), DROPPED)
    number[-1] = ENDED
    return kept, number


def factor_problem(problem: Problem, hidden: HiddenStates, start: int) -> tuple[Moves, Chances, np.ndarray]:
    """The steps from the ledger `start` on, without lapses; and each ledger's new number, or `DROPPED`."""
    roles = problem.role[hidden.static, hidden.changing]
    cues, next_ledger = problem.cue[:, roles], problem.next_ledger
    if (cues == cues[:, :1]).all():  # the ledger settles the cue, so it need not be observed
        next_ledger = np.take_along_axis(next_ledger, cues[:, :1, None, None], axis=3)
        cues = np.zeros_like(cues)
    ledger_class, place_class, situation, steps = _situations(problem, hidden, cues)

    rewards = problem.reward.reshape(-1, problem.reward.shape[-1])
    payoffs, payoff = distinct_rows(rewards[:, np.unique(roles)])
    payoff = payoff.reshape(problem.reward.shape[:-1])
    kept, number = _ledgers(next_ledger, distinct_rows(ledger_class, payoff)[1], start)
    if len(kept) * len(place_class) > MAX_VISIBLE:
        raise TooLargeError(f"the problem has more visible states than the limit of {MAX_VISIBLE:,}.")

    chances = Chances.of(steps, rewards[payoffs][:, roles], problem.discount)
    moves = _moves(
        chances.possible(next_ledger.shape[-1] * len(problem.tables.observations)),
        ledger_class=ledger_class[kept],
        place_class=place_class,
        situation=situation,
        next_place=problem.next_place,
        event=problem.event,
        next_ledger=number[next_ledger[kept]],
        payoff=payoff[kept],
    )
    return moves, chances, number[:-1]

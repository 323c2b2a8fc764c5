"""The posterior over beliefs about one topic.

Given who is honest, different agents' beliefs are independent Markov chains over the topic's steps.
So we weigh each assignment of honesty by every agent's evidence, filter the asked chain under each,
and average. Up to `MAX_ENUMERATED` speakers, every assignment is tried and the result is exact.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bayestom.beliefs.mind.moves import CHANGED, KEPT, MISSED, Move, Mover, Sight
from bayestom.beliefs.mind.partners import Partner
from bayestom.beliefs.mind.presets import Preset
from bayestom.beliefs.story.steps import UNKNOWN, Access, Kind, Step, Topic
from bayestom.core.errors import ImpossibleObservationError, TooLargeError
from bayestom.inference.filters import effective_size, systematic_resample
from bayestom.inference.posterior import Posterior, log, update

MAX_ENUMERATED = 8
MAX_VALUES = 200
_EVIDENCE = (Kind.TELL, Kind.SEARCH, Kind.ACT)
_BATCH_CELLS = 2_000_000

Moves = Sequence[Sight | Move | None]


def _see(state: np.ndarray, sights: Sequence[Sight]) -> np.ndarray:
    """Take in a run of sights at once. Going backwards, the first one perceived settles a belief."""
    neither, head_only, both = 1.0, defaultdict[int, float](float), np.zeros(state.shape[1:])
    for value, sees, shares in reversed(sights):
        if shares:
            for own, chance in head_only.items():
                both[own, value] += chance * sees * shares
                head_only[own] = chance * (1 - sees * shares)
            both[value, value] += neither * sees * shares
        head_only[value] += neither * sees * (1 - shares)
        neither *= 1 - sees
    head = np.zeros((state.shape[1], 1))
    head[list(head_only), 0] = list(head_only.values())
    ends = state.sum(axis=1, keepdims=True)
    return neither * state + head * ends + both * ends.sum(axis=2, keepdims=True)


def _taken(beliefs: np.ndarray, move: Move) -> np.ndarray:
    """The beliefs along the last axis, once they have taken the move in."""
    if move.denied:
        result = beliefs.copy()
        result[..., 0] += result[..., move.value]
        result[..., move.value] = 0
    else:
        result = np.zeros_like(beliefs)
        result[..., move.value] = beliefs.sum(axis=-1)
    return result


def _advance(state: np.ndarray, move: Move, kernel: np.ndarray) -> np.ndarray:
    kept, changed = state * kernel[..., KEPT, None], state * kernel[..., CHANGED, None]
    changed = _taken(changed.swapaxes(1, 2), move).swapaxes(1, 2)
    result = state * kernel[..., MISSED, None]
    if state.shape[2] == 1 or not any(move.shares):
        return result + kept + changed
    _, if_kept, if_changed = move.shares
    return (
        result
        + (1 - if_kept) * kept
        + (1 - if_changed) * changed
        + _taken(if_kept * kept + if_changed * changed, move)
    )


def run(
    moves: Moves, shape: tuple[int, int, int], honest: Mapping[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Filter one chain from ignorance, under each assignment of honesty.

    Returns:
        P(head's belief, chain's belief | head's evidence) as `[assignment, head, chain]`, and the
        log probability of that evidence for each assignment.
    """
    state, log_evidence, sights = np.zeros(shape), np.zeros(shape[0]), list[Sight]()
    state[:, 0, 0] = 1.0
    for move in moves:
        if isinstance(move, Sight):
            sights.append(move)
        elif move is not None:
            if sights:
                state, sights = _see(state, sights), []
            kernel = move.kernel
            if move.speaker is not None:
                kernel = kernel[0] + honest[move.speaker][:, None, None] * (kernel[1] - kernel[0])
            if move.evidence:
                likelihood = kernel.sum(axis=-1, keepdims=True)
                log_likelihood = np.broadcast_to(log(likelihood), shape).reshape(shape[0], -1)
                log_state, log_step = update(log(state).reshape(shape[0], -1), log_likelihood)
                state, log_evidence = np.exp(log_state).reshape(shape), log_evidence + log_step
                kernel = kernel / np.where(likelihood > 0, likelihood, 1.0)
            state = _advance(state, move, kernel)
    return (_see(state, sights) if sights else state), log_evidence


class TopicFilter:
    """Answers questions about one topic, and computes only what they need."""

    def __init__(
        self,
        topic: Topic,
        steps: Sequence[Step],
        preset: Preset,
        partners: Mapping[str, Partner],
        num_particles: int,
        seed: int,
    ) -> None:
        self.topic, self.steps, self.num_particles, self.seed = topic, steps, num_particles, seed
        self.values = tuple(dict.fromkeys([UNKNOWN, *(step.value for step in steps)]))
        if len(self.values) > MAX_VALUES + 1:
            raise TooLargeError(
                f"the {topic.attribute} of {topic.thing!r} takes over {MAX_VALUES} values. Split the story."
            )
        self.mover = Mover(self.values, preset, partners)
        self.speakers = list(dict.fromkeys(s.actor for s in steps if s.kind is Kind.TELL and s.actor))
        self._columns = {speaker: column for column, speaker in enumerate(self.speakers)}
        self.exact = len(self.speakers) <= MAX_ENUMERATED

    def _filter(
        self, moves: Moves, honesty: np.ndarray, nested: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The asked belief `[row, value]` and the log evidence, for each row of `honesty[row, speaker]`."""
        heard = {move.speaker for move in moves if isinstance(move, Move)}
        columns = sorted(self._columns[speaker] for speaker in heard if speaker is not None)
        rows, back = np.zeros((1, 0)), np.zeros(len(honesty), int)
        if columns:  # rows that agree on the speakers heard are filtered once
            rows = np.ascontiguousarray(honesty[:, columns])
            _, first, back = np.unique(
                rows.view(f"V{rows[0].nbytes}"), return_index=True, return_inverse=True
            )
            rows = rows[first]
        size, beliefs, evidence = len(self.values), [], []
        batch = max(1, _BATCH_CELLS // size**2)
        for part in (rows[start : start + batch] for start in range(0, len(rows), batch)):
            honest = {self.speakers[column]: part[:, i] for i, column in enumerate(columns)}
            state, log_evidence = run(moves, (len(part), size, size if nested else 1), honest)
            beliefs.append(state.sum(axis=1 if nested else 2))
            evidence.append(log_evidence)
        return np.concatenate(beliefs)[back.ravel()], np.concatenate(evidence)[back.ravel()]

    @cached_property
    def _assignments(self) -> tuple[np.ndarray, np.ndarray]:
        """Assignments of honesty `[row, speaker]`, and their log posterior weights."""
        if not self.speakers:
            return np.zeros((1, 0)), np.zeros(1)
        last = {step.actor: at for at, step in enumerate(self.steps) if step.kind in _EVIDENCE and step.actor}
        reached = self._steps_reaching()
        everyone = {
            at for at, step in enumerate(self.steps) if step.changed or step.audience.others < Access.BLIND
        }
        moves = {}
        for actor, end in last.items():
            if any(self.steps[at].kind is Kind.TELL for at in reached[actor]):
                steps = [self.steps[at] for at in sorted(everyone | reached[actor]) if at <= end]
                moves[actor] = self.mover.moves(steps, (actor,))
        prior, count = np.array([self.mover.honesty(name) for name in self.speakers]), len(self.speakers)
        log_proposal: float | np.ndarray
        if self.exact:
            honesty, log_proposal = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(float), 0.0
        else:
            honesty, log_proposal = self._particles(prior, moves)
        log_prior = log(np.where(honesty, prior, 1 - prior)).sum(axis=1)
        log_likelihood = sum(self._filter(own, honesty)[1] for own in moves.values())
        log_weights, log_evidence = update(log_prior - log_proposal, log_likelihood)
        self._check(log_evidence)
        return honesty, log_weights

    def _steps_reaching(self) -> dict[str, set[int]]:
        """For each person, the positions of the steps whose audience names them, changes aside."""
        reached = defaultdict[str, set[int]](set)
        for at, step in enumerate(self.steps):
            for agent in () if step.changed else (*step.audience.room, *step.audience.stated):
                reached[agent].add(at)
        return reached

    def _particles(self, prior: np.ndarray, moves: Mapping[str, Moves]) -> tuple[np.ndarray, np.ndarray]:
        """Draw each speaker's honesty given their own words, with the others at their prior."""
        rng, chances = np.random.default_rng(self.seed), np.empty(len(prior))
        for column, speaker in enumerate(self.speakers):
            rows = np.array([prior, prior])
            rows[:, column] = 0, 1
            log_own, _ = update(
                log([1 - prior[column], prior[column]]), self._filter(moves[speaker], rows)[1]
            )
            chances[column] = 0.98 * np.exp(log_own[1]) + 0.02 * prior[column]  # keeps every weight bounded
        draws = [
            rng.permutation(systematic_resample(np.array([1 - p, p]), self.num_particles, rng))
            for p in chances
        ]
        honesty = np.array(draws, float).T
        return honesty, log(np.where(honesty, chances, 1 - chances)).sum(axis=1)

    def _check(self, log_evidence: np.ndarray) -> None:
        if not np.isfinite(log_evidence).any():
            raise ImpossibleObservationError(
                f"what people say or do about {self.topic.thing!r} is impossible under this preset. "
                "Give `slip` and `search_lapse` values above zero."
            )

    @property
    def effective_particles(self) -> float:
        return effective_size(self._assignments[1])

    def belief(self, chain: Sequence[str]) -> Posterior:
        """P(what chain[0] thinks that chain[1] thinks ... | all that anyone said and did about the topic)."""
        honesty, log_weights = self._assignments
        beliefs, log_evidence = self._filter(self.mover.moves(self.steps, chain), honesty, len(chain) > 1)
        self._check(log_evidence)
        return Posterior({self.topic.attribute: self.values}, log(np.exp(log_weights) @ beliefs))

    def honest(self, speaker: str) -> float:
        """P(the speaker is honest about this topic | all the evidence)."""
        if speaker not in self.speakers:
            return self.mover.honesty(speaker)
        honesty, log_weights = self._assignments
        return float(np.exp(log_weights) @ honesty[:, self.speakers.index(speaker)])

    def perceived(self, agent: str, position: int) -> float:
        """P(the agent perceived the step at this position | all the evidence)."""
        moves = self.mover.moves(self.steps, (agent,))
        move = moves[position]
        if isinstance(move, Sight):
            return move.sees * self._ratio(moves, position, move._replace(sees=1.0))
        if move is None:
            return 0.0
        return self._ratio(moves, position, move._replace(kernel=move.kernel * [0, 1, 1], evidence=True))

    def sincere(self, position: int) -> float:
        """P(the speaker meant the words at this position | all the evidence)."""
        step = self.steps[position]
        if step.sincere is not None:
            return float(step.sincere)
        speaker = (str(step.actor),)
        (meant,) = self.mover.moves([replace(step, sincere=True)], speaker)
        return self._ratio(self.mover.moves(self.steps, speaker), position, meant)

    def _ratio(self, moves: Moves, position: int, instead: Sight | Move | None) -> float:
        """The posterior mean of the evidence with one move replaced, over the evidence as it is."""
        honesty, log_weights = self._assignments
        whole = self._filter(moves, honesty)[1]
        part = self._filter([*moves[:position], instead, *moves[position + 1 :]], honesty)[1]
        possible = np.isfinite(whole)
        return float(np.exp(log_weights[possible] + part[possible] - whole[possible]).sum())

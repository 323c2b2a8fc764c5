"""A log-linear model of phrases: each utterance adds to each item's score as first and as last priority."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from bayestom.dialogue.casino.sides import TO_ORDERS, Dialogue

_PRIOR_SCALE = 0.09
_SCALE_OF_KIND = {
    "topic": 0.25,
    "reply": 0.7,
    "sentence": 0.5,
    "claim": 3,
    "place": 3,
    "deal": 2,
    "counter": 2,
}
_SCALE_OF_ROLE = np.array([1, 1, 0.45, 0.45], np.float32)  # own words, then the other side's
_FADING = 0.75  # a speaker's nth utterance about items weighs 1 / (1 + _FADING * n): they repeat themselves
_RAREST = 3


def _features(dialogue: Dialogue) -> Iterator[tuple[frozenset[str], float]]:
    """The features of each turn and item, with the turn's weight."""
    earlier = [0, 0]
    for reading, before, side in zip(
        dialogue.readings, [None, *dialogue.readings], dialogue.sides, strict=False
    ):
        for item, phrases in enumerate(reading.phrases):
            if before is not None and item in before.named:
                replies = reading.words if len(before.named) < 3 else ()
                phrases = phrases.union(
                    [f"reply {item in reading.named} {word}" for word in replies],
                    [f"counter {before.kept[item]} {reading.kept[item]}"],
                )
            yield phrases, 1 / (1 + _FADING * earlier[side])
        earlier[side] += bool(reading.named)


class PhraseModel:
    """Fits the weights at their posterior mode under Gaussian priors.

    Args:
        dialogues: The training dialogues.
        orders: `[dialogue, side]`, the index of the true order.
    """

    def __init__(self, dialogues: Sequence[Dialogue], orders: np.ndarray) -> None:
        rows = [row for dialogue in dialogues for row in _features(dialogue)]
        counts = Counter(phrase for phrases, _ in rows for phrase in phrases)
        common = sorted(phrase for phrase, count in counts.items() if count >= _RAREST)
        self._columns = {phrase: column for column, phrase in enumerate(common)}
        kinds = [_SCALE_OF_KIND.get(phrase.partition(" ")[0], 1) for phrase in common]
        scale = _PRIOR_SCALE * np.outer(kinds, _SCALE_OF_ROLE).astype(np.float32)
        design, heard = self._design(rows), _heard(dialogues)
        truth = np.eye(6)[
            np.concatenate([order[d.sides] for d, order in zip(dialogues, orders, strict=True)])
        ]

        def loss_and_gradient(standard: np.ndarray) -> tuple[float, np.ndarray]:
            log_probs = log_softmax(_scores(design, heard, standard.reshape(-1, 4) * scale), axis=1)
            by_item = (np.exp(log_probs) - truth) @ TO_ORDERS.T
            by_turn = np.concatenate([(role.T @ by_item).reshape(-1, 2) for role in heard], axis=1)
            gradient = (design.T @ by_turn * scale).ravel() + standard
            return float(standard @ standard / 2 - (log_probs * truth).sum()), gradient

        standard = np.zeros(scale.size)
        if common:
            standard = minimize(
                loss_and_gradient, standard, jac=True, method="L-BFGS-B", options={"maxiter": 40}
            ).x
        self._weights = standard.reshape(-1, 4) * scale

    def _design(self, rows: Sequence[tuple[frozenset[str], float]]) -> sparse.csr_array:
        columns = [sorted(self._columns[p] for p in phrases if p in self._columns) for phrases, _ in rows]
        sizes = [len(row) for row in columns]
        values = np.repeat([weight for _, weight in rows], sizes)
        flat = np.array([column for row in columns for column in row], int)
        return sparse.csr_array((values, flat, np.cumsum([0, *sizes])), shape=(len(rows), len(self._columns)))

    def scores(self, dialogues: Sequence[Dialogue]) -> np.ndarray:
        """`[turn, order]`, all dialogues end to end: the speaker's logits, from the turns up to this one."""
        design = self._design([row for dialogue in dialogues for row in _features(dialogue)])
        return _scores(design, _heard(dialogues), self._weights)


def _heard(dialogues: Sequence[Dialogue]) -> list[sparse.csr_array]:
    """Two matrices `[turn, earlier turn]`: what its speaker has said so far, and what the other side has."""
    return [
        sparse.csr_array(
            sparse.block_diag(
                [np.tril((d.sides[:, None] != d.sides) == other).astype(float) for d in dialogues]
            )
        )
        for other in (False, True)
    ]


def _scores(design: sparse.csr_array, heard: Sequence[sparse.csr_array], weights: np.ndarray) -> np.ndarray:
    own, other = np.split(design @ weights, 2, axis=1)
    return (heard[0] @ own.reshape(-1, 6) + heard[1] @ other.reshape(-1, 6)) @ TO_ORDERS

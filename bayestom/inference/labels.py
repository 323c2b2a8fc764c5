"""From labels, as users hold them in lists, arrays and pandas columns, to indices."""

from collections.abc import Sequence
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError, check_choice, unknown
from bayestom.inference.data import MISSING

Sequences = Sequence[Sequence[Any]] | np.ndarray


def is_gap(label: Any) -> bool:
    """Whether this stands for a missing value: `None`, NaN, or pandas' NA or NaT."""
    return label is None or type(label).__name__ in ("NAType", "NaTType") or label != label


def index_of(name: str, label: Any, labels: tuple[Any, ...]) -> int:
    """A label's index, or `MISSING`."""
    if getattr(label, "ndim", 0):
        raise BayestomError(unknown(name, label, labels))
    if label is None and None in labels:
        return labels.index(None)
    return MISSING if is_gap(label) else check_choice(name, label, labels)


def as_episodes(sequences: Any) -> Sequences:
    """One sequence for each episode. In a two-dimensional array or a DataFrame, each row is an episode."""
    if isinstance(sequences, np.ma.MaskedArray):
        sequences = sequences.tolist()
    if getattr(sequences, "ndim", 0) >= 2:
        return np.asarray(sequences)
    episodes = list(sequences)
    if any(isinstance(episode, str) or not hasattr(episode, "__len__") for episode in episodes):
        raise BayestomError(
            "give one sequence for each episode, such as [['left', 'right']] for one episode."
        )
    return [episode.tolist() if hasattr(episode, "tolist") else episode for episode in episodes]


def lengths_of(episodes: Sequences) -> np.ndarray:
    if isinstance(episodes, np.ndarray):
        return np.full(len(episodes), episodes.shape[1])
    return np.array([len(episode) for episode in episodes], dtype=np.int64)


def indices_of(name: str, episodes: Sequences, labels: tuple[Any, ...]) -> np.ndarray:
    """All the steps' indices, end to end.

    An integer array holds indices, with -1 for a missing one, unless some label is a number other than its
    own index. Then it holds labels, as a list does.
    """
    if isinstance(episodes, np.ndarray) and episodes.ndim > 2:
        raise BayestomError(f"{name} needs one label for each step, not the shape {episodes.shape}.")
    could_mislead = any(isinstance(label, Real) and label != at for at, label in enumerate(labels))
    if isinstance(episodes, np.ndarray) and episodes.dtype.kind in "iu" and not could_mislead:
        flat = episodes.ravel().astype(np.int64)
        if (bad := (flat < MISSING) | (flat >= len(labels))).any():
            raise BayestomError(unknown(f"index of {name}", flat[bad][0], range(len(labels))))
        return flat
    known = {label: at for at, label in enumerate(labels)}

    def index(label: Any) -> int:
        try:
            return known[label]
        except (KeyError, TypeError):
            return index_of(name, label, labels)

    return np.array([index(label) for label in chain.from_iterable(episodes)], dtype=np.int64)

"""A small recurrent model, for what sums of phrases miss: word order, and turns that revise earlier ones.

It reads the words on each side of a mention, then follows each item through the turns with shared weights.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

from bayestom.dialogue.casino.reading import AFTER, BEFORE, FACTS
from bayestom.dialogue.casino.sides import TO_ORDERS, TRAINING_TURNS, Dialogue

_EMBEDDING, _HIDDEN, _WORDS = 24, 32, 512
_BATCH, _MENTIONS, _EPOCHS = 24, 448, 8
_DROPOUT, _WORD_DROPOUT = eqx.nn.Dropout(0.2), 0.12
_PEAK_RATE, _WARM_UP_STEPS, _WEIGHT_DECAY = 0.01, 20, 0.2


class _Batch(NamedTuple):
    words: np.ndarray  # [mention, window]
    cells: np.ndarray  # [mention]: its flat (turn, dialogue, item); past the end for padding
    facts: np.ndarray  # [turn, dialogue, item, fact]
    speaks: np.ndarray  # [turn, dialogue, side]
    real: np.ndarray  # [turn, dialogue]: not padding


def _states(cell: eqx.nn.GRUCell, inputs: jax.Array) -> jax.Array:
    """The cell's state after each step of `inputs[step, ..., feature]`."""

    def step(state: jax.Array, row: jax.Array) -> tuple[jax.Array, jax.Array]:
        state = jax.vmap(cell)(row, state)
        return state, state

    rows = inputs.reshape(len(inputs), -1, inputs.shape[-1])
    start = jnp.zeros((rows.shape[1], _HIDDEN), inputs.dtype)
    return jax.lax.scan(step, start, rows)[1].reshape(*inputs.shape[:-1], _HIDDEN)


def _key(rng: np.random.Generator) -> jax.Array:
    return jax.random.key(rng.integers(2**31))


class _Network(eqx.Module):
    embedding: jax.Array
    from_left: eqx.nn.GRUCell
    from_right: eqx.nn.GRUCell
    mention: jax.Array
    utterance: jax.Array
    over_turns: eqx.nn.GRUCell
    ranks: jax.Array

    def __init__(self, rng: np.random.Generator) -> None:
        def weights(inputs: int, outputs: int) -> Any:
            return (rng.normal(size=(inputs, outputs)) / np.sqrt(inputs)).astype(np.float32)

        self.embedding = 8 * weights(_WORDS, _EMBEDDING)
        self.from_left, self.from_right, self.over_turns = (
            eqx.nn.GRUCell(inputs, _HIDDEN, dtype=np.float32, key=_key(rng))
            for inputs in (_EMBEDDING, _EMBEDDING, 4 * _HIDDEN)
        )
        self.mention, self.utterance = weights(2 * _HIDDEN, _HIDDEN), weights(_HIDDEN + len(FACTS), _HIDDEN)
        self.ranks = 0.3 * weights(_HIDDEN, 2)

    def __call__(self, batch: _Batch, key: jax.Array | None = None) -> jax.Array:
        """Logits `[turn, dialogue, side, order]`. Training gives a `key`, for dropout."""
        keys = (None, None) if key is None else jax.random.split(key)
        dropout = partial(_DROPOUT, inference=key is None)
        words, cells = self.embedding[batch.words.T], batch.facts.shape[:3]
        ends = [_states(self.from_left, words[:BEFORE])[-1], _states(self.from_right, words[:BEFORE:-1])[-1]]
        mentions = jnp.tanh(dropout(jnp.concatenate(ends, -1), key=keys[0]) @ self.mention)
        said = jax.ops.segment_sum(mentions, batch.cells, int(np.prod(cells))).reshape(*cells, _HIDDEN)
        said = jnp.tanh(jnp.concatenate([said, batch.facts], -1) @ self.utterance)
        said = dropout(said, key=keys[1])[:, :, None]
        own = batch.speaks[..., None, None]
        heard = jnp.concatenate([said * own, said * (1 - own)], -1)
        all_items = jnp.broadcast_to(heard.mean(axis=3, keepdims=True), heard.shape)
        states = _states(self.over_turns, jnp.concatenate([heard, all_items], -1))
        return 2 * (states @ self.ranks).reshape(*batch.speaks.shape, 6) @ TO_ORDERS


def _optimizer(rate: float) -> optax.GradientTransformation:
    return optax.adamw(rate, weight_decay=_WEIGHT_DECAY)


@jax.jit
def _train_step(
    network: Any, state: Any, batch: _Batch, orders: np.ndarray, key: jax.Array, rate: float
) -> tuple[Any, Any]:
    """The learning rate is an argument, so that one compiled step serves a training of any length."""

    def loss(network: _Network) -> jax.Array:
        surprise = optax.softmax_cross_entropy(network(batch, key), jax.nn.one_hot(orders, 6)[None])
        return (surprise.sum(axis=-1) * batch.real).mean()

    updates, state = _optimizer(rate).update(jax.grad(loss)(network), state, network)
    return optax.apply_updates(network, updates), state


_logits = jax.jit(_Network.__call__)


class RecurrentModel:
    """Trains `members` networks from different starts, and averages their logits. Used as `PhraseModel`."""

    def __init__(self, dialogues: Sequence[Dialogue], orders: np.ndarray, members: int, seed: int) -> None:
        counts = Counter(w for d in dialogues for r in d.readings for _, window in r.windows for w in window)
        self._ids = {word: index for index, (word, _) in enumerate(counts.most_common(_WORDS - 1), start=1)}
        mentions = [self._mentions(dialogue) for dialogue in dialogues]
        rng = np.random.default_rng(seed)
        self._networks = [_train(dialogues, mentions, orders, rng) for _ in range(members)]

    def _mentions(self, dialogue: Dialogue) -> np.ndarray:
        """A row for each mention: its turn, its item, and the ids of the words around it."""
        rows = [
            [turn, item, *(self._ids.get(word, 0) for word in window)]
            for turn, reading in enumerate(dialogue.readings)
            for item, window in reading.windows
        ]
        return np.array(rows, np.int32).reshape(-1, 3 + BEFORE + AFTER)

    def scores(self, dialogues: Sequence[Dialogue]) -> np.ndarray:
        """As `PhraseModel.scores`. Sizes are rounded up, so that few shapes are compiled."""
        turns, scores = -(-max(len(dialogue.sides) for dialogue in dialogues) // 32) * 32, []
        for first in range(0, len(dialogues), _BATCH):
            chosen = dialogues[first : first + _BATCH]
            mentions = [self._mentions(dialogue) for dialogue in chosen]
            batch = _batch(chosen, mentions, turns, (sum(map(len, mentions)) // 1024 + 1) * 1024)
            logits = np.mean([_logits(network, batch) for network in self._networks], axis=0)
            scores += [logits[np.arange(len(d.sides)), index, d.sides] for index, d in enumerate(chosen)]
        return np.concatenate(scores)


def _batch(dialogues: Sequence[Dialogue], mentions: Sequence[np.ndarray], turns: int, room: int) -> _Batch:
    """Pad to `turns` turns, `_BATCH` dialogues and `room` mentions; training drops any mentions past that."""
    facts, speaks = (
        np.zeros((turns, _BATCH, 3, len(FACTS)), np.float32),
        np.zeros((turns, _BATCH, 2), np.float32),
    )
    for index, dialogue in enumerate(dialogues):
        facts[: len(dialogue.sides), index] = [reading.facts for reading in dialogue.readings]
        speaks[np.arange(len(dialogue.sides)), index, dialogue.sides] = 1
    rows = np.concatenate(mentions)[:room]
    owner = np.repeat(np.arange(len(mentions)), [len(own) for own in mentions])[:room]
    padding = (0, room - len(rows))
    cells = np.pad(
        (rows[:, 0] * _BATCH + owner) * 3 + rows[:, 1], padding, constant_values=turns * _BATCH * 3
    )
    return _Batch(np.pad(rows[:, 2:], (padding, (0, 0))), cells, facts, speaks, speaks.sum(axis=-1))


def _train(
    dialogues: Sequence[Dialogue],
    mentions: Sequence[np.ndarray],
    orders: np.ndarray,
    rng: np.random.Generator,
) -> _Network:
    network = _Network(rng)
    state = _optimizer(_PEAK_RATE).init(network)  # type: ignore[arg-type]
    queue = np.concatenate([rng.permutation(len(dialogues)) for _ in range(_EPOCHS)])
    steps = -(-len(queue) // _BATCH)
    schedule = optax.warmup_cosine_decay_schedule(0.0, _PEAK_RATE, min(_WARM_UP_STEPS, steps // 2), steps + 1)
    rates = np.asarray(schedule(np.arange(steps) + 1), np.float32)
    for chosen, rate in zip(np.resize(queue, (steps, _BATCH)), rates, strict=True):
        batch = _batch(
            [dialogues[i] for i in chosen], [mentions[i] for i in chosen], TRAINING_TURNS, _MENTIONS
        )
        batch = batch._replace(words=batch.words * (rng.random(batch.words.shape) > _WORD_DROPOUT))
        network, state = _train_step(network, state, batch, orders[chosen], _key(rng), rate)
    return network

"""A natural-language-inference model: does one sentence entail, or contradict, another?"""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError, require
from bayestom.core.files import PathLike, cache_folder
from bayestom.llm.cache import ReplyCache
from bayestom.llm.pretrained import open_pretrained

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MAX_TOKENS = 512
_BATCH = 8  # pairs of like length go together, so small batches waste little on padding

Judge = Callable[[Sequence[tuple[str, str]]], np.ndarray]


def _reuse_position_projections(network: Any) -> None:
    """DeBERTa projects the same position embeddings in each call, which costs two pairs. Do it once."""
    positions = 2 * getattr(network.config, "position_buckets", 0)

    def remembering(project: Callable[[Any], Any]) -> Callable[[Any], Any]:
        last: list[Any] = []

        def forward(rows: Any) -> Any:
            if rows.shape[:2] != (1, positions):
                return project(rows)
            if not (last and rows.equal(last[0])):
                last[:] = rows, project(rows)
            return last[1]

        return forward

    for name, layer in network.named_modules():
        if name.endswith(("query_proj", "key_proj")):
            layer.forward = remembering(layer.forward)


class Entailment:
    """A transformers classifier with the labels "entailment" and "contradiction", from a folder or the hub.

    It loads when first needed, and its judgements are cached on disk under the model's name.
    """

    def __init__(self, name: PathLike = DEFAULT_MODEL, *, cache: bool = True) -> None:
        self.name = str(name)
        self._cache = ReplyCache(cache_folder() / "entailment" if cache else None)

    @cached_property
    def _loaded(self) -> tuple[Any, Any, list[int]]:
        tokenizer, network = open_pretrained(self.name, "AutoModelForSequenceClassification")
        labels = {label.lower(): int(index) for index, label in network.config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise BayestomError(
                f"{self.name} is no inference model: its labels are {list(labels)[:5]}. Try {DEFAULT_MODEL}."
            )
        _reuse_position_projections(network)
        return tokenizer, network.float().eval(), [labels["entailment"], labels["contradiction"]]

    def _run(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        tokenizer, network, columns = self._loaded
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        batch = tokenizer(premises, hypotheses, padding=True, return_tensors="pt", split_special_tokens=True)
        if batch["input_ids"].shape[1] > MAX_TOKENS:
            raise TooLargeError(f"a sentence and a choice together may have up to {MAX_TOKENS} tokens.")
        with require("torch", "llm").inference_mode():
            return network(**batch).logits.log_softmax(-1)[:, columns].tolist()

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """The log probabilities of entailment and of contradiction, as `[pair, 2]`."""
        keys = {pair: self._cache.key(self.name, *pair) for pair in pairs}
        new = sorted(
            (pair for pair, key in keys.items() if self._cache.get(key, str) is None),
            key=lambda p: len(p[0] + p[1]),
        )
        for start in range(0, len(new), _BATCH):
            part = new[start : start + _BATCH]
            for pair, row in zip(part, self._run(part), strict=True):
                self._cache.put(keys[pair], json.dumps(row))
        return np.array([json.loads(self._cache.get(keys[pair], str)) for pair in pairs]).reshape(-1, 2)

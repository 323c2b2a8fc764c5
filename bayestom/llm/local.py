"""The local back end: a transformers model in this process."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError, require
from bayestom.core.files import PathLike
from bayestom.llm.constrained import Constraint, read_vocabulary
from bayestom.llm.interface import LanguageModel, Request, shared_length
from bayestom.llm.pretrained import open_pretrained

_HINT = (
    "Give a folder that holds a transformers model, a name on the Hugging Face hub, "
    "or a server as NAME@http://HOST:PORT/v1."
)

_SURROGATE = re.compile(r"[\ud800-\udfff]")


class LocalModel(LanguageModel):
    """A causal language model from a folder or, by name, from the Hugging Face hub.

    Args:
        name: The folder or the name. A name is downloaded once, and read from disk from then on.
        device: A torch device; by default a GPU if there is one. The CPU computes in float32.
        download: Whether a name that is not on disk may be fetched.
        cache: As for `LanguageModel`.
    """

    def __init__(
        self,
        name: PathLike,
        *,
        device: str | None = None,
        download: bool = True,
        cache: bool | PathLike = True,
    ) -> None:
        torch = require("torch", "llm")
        device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        self.tokenizer, self.network = open_pretrained(
            str(name),
            "AutoModelForCausalLM",
            hint=_HINT,
            dtype=torch.float32 if device == "cpu" else "auto",
            download=download,
        )
        self.network.to(device).eval()
        from bayestom.llm.prefixes import best_reader

        self.reader = best_reader(self.network)
        super().__init__(str(name), [_revision(str(name)), str(self.network.dtype)], cache)

    def _encode(self, text: str, *, markers: bool = False) -> list[int]:
        """Token ids. Chat markers count as such only with `markers`, where a template wrote them."""
        text = _SURROGATE.sub("\ufffd", text)
        ids = self.tokenizer(text, add_special_tokens=not markers, split_special_tokens=not markers).input_ids
        if len(ids) > self._context:
            raise TooLargeError(
                f"the text has {len(ids):,} tokens, and {self.name} reads at most {self._context:,}. "
                "Shorten it, or use a model with a longer context."
            )
        return ids

    @property
    def _context(self) -> int:
        return getattr(self.network.config.get_text_config(), "max_position_embeddings", 1_000_000)

    def _score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        sequences = [self._encode(prompt + continuation) for prompt, continuation in pairs]
        starts = [
            shared_length([self._encode(prompt), sequence])
            for (prompt, _), sequence in zip(pairs, sequences, strict=True)
        ]
        if not all(starts):
            raise BayestomError("a prompt must hold at least one whole token before its continuation.")
        return self.reader.log_probs(sequences, starts)

    def _chat_text(self, request: Request) -> str:
        """The request in the model's chat template, up to where the answer starts."""
        if not self.tokenizer.chat_template:
            return "".join(f"{message['content']}\n\n" for message in request.messages)
        if request.system:
            # A template that knows no system role raises an error, or drops the message.
            with suppress(BayestomError):
                if request.system.strip() in (text := self._in_template(request)):
                    return text
        return self._in_template(request.without_system())

    def _in_template(self, request: Request) -> str:
        try:
            text = self.tokenizer.apply_chat_template(
                request.messages, add_generation_prompt=True, tokenize=False, enable_thinking=False
            )
        except jinja2.TemplateError as error:
            raise BayestomError(f"the chat template of {self.name} failed: {error}") from error
        return f"{text}\n</think>\n\n" if text.rstrip().endswith("<think>") else text

    @cached_property
    def _end_tokens(self) -> list[int]:
        ends = [self.tokenizer.eos_token_id, *np.ravel(self.network.generation_config.eos_token_id).tolist()]
        return [token for token in dict.fromkeys(ends) if token is not None]

    @cached_property
    def _vocabulary(self) -> Any:
        size = max(self.network.config.get_text_config().vocab_size, len(self.tokenizer))
        return read_vocabulary(self.tokenizer, size, self._end_tokens)

    def _generate(self, request: Request) -> str:
        import torch

        constraint = None if request.schema is None else Constraint(self._vocabulary, request.schema)
        ids, rng = self._encode(self._chat_text(request), markers=True), np.random.default_rng(request.seed)
        start, already_read, past = len(ids), len(ids) - 1, self.reader.past(ids[:-1])
        with torch.inference_mode():
            while len(ids) < self._context:
                ids += constraint.forced() if constraint else []
                past_limit = len(ids) - start >= request.max_tokens
                if constraint.finished if constraint else past_limit:
                    break
                rows, past = self.reader.run(ids if past is None else ids[already_read:], past)
                logits, already_read = rows[-1].float().cpu().numpy(), len(ids)
                if constraint:
                    logits = constraint.restrict(logits, hurry=past_limit)
                noise = request.temperature * rng.gumbel(size=len(logits)) if request.temperature else 0.0
                ids.append(int(np.argmax(logits + noise)))
                if ids[-1] in self._end_tokens:
                    break
                if constraint:
                    constraint.take(ids[-1:])
            self.reader.keep(ids, past)
        written = [token for token in ids[start:] if token not in self._end_tokens]
        return self.tokenizer.decode(written, skip_special_tokens=True)


def _revision(name: str) -> object:
    """What changes when the weights do: a folder's files, or the hub's commit."""
    if Path(name).is_dir():
        files = sorted(path for path in Path(name).iterdir() if path.is_file())
        return [(os.fspath(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    found = require("huggingface_hub", "llm").try_to_load_from_cache(name, "config.json")
    return Path(found).parent.name if isinstance(found, str) else None

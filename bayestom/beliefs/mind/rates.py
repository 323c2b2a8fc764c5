"""The model's tables for a preset: made once, and kept on disk so that a later run need not start JAX."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from importlib import resources
from typing import NamedTuple

import numpy as np

from bayestom.beliefs.mind.presets import Preset
from bayestom.core.errors import BayestomError
from bayestom.core.files import cache_folder, check_format, read_json, write_json

_FORMAT = "bayestom-belief-tables"


class Rates(NamedTuple):
    """The tables of `model.py`, with their axes.

    Attributes:
        perception: `[access, attentive, perceives]`.
        utterance: `[honest, sincere, matches]`.
        testimony: `[standing, honest, reputable, charged, accepts]`.
        attribution: `[standing, by_speaker, deep, supposes]`.
        search: `[matches, revised]`.
    """

    perception: np.ndarray
    utterance: np.ndarray
    testimony: np.ndarray
    attribution: np.ndarray
    search: np.ndarray


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@lru_cache(maxsize=64)
def rates_of(preset: Preset) -> Rates:
    """The tables for these parameters. A cached file that is damaged or cannot be written is passed over."""
    params = {name: float(value) for name, value in asdict(preset).items()}
    source = resources.files("bayestom.beliefs.mind").joinpath("model.py").read_text(encoding="utf-8")
    path = cache_folder() / "beliefs" / f"{_digest(source + json.dumps(params))}.json"
    with suppress(BayestomError, KeyError):
        stored = read_json(path, max_bytes=100_000)
        check_format(stored, _FORMAT, 1, path)
        if stored["digest"] == _digest(json.dumps(stored["tables"])):
            return Rates(**{name: np.array(table) for name, table in stored["tables"].items()})

    from bayestom.beliefs.mind.model import tabulate

    tables = tabulate(params)
    lists = {name: table.tolist() for name, table in tables.items()}
    with suppress(BayestomError):
        write_json(
            path, {"format": _FORMAT, "version": 1, "digest": _digest(json.dumps(lists)), "tables": lists}
        )
    return Rates(**tables)

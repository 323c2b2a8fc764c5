"""A policy's file: a NumPy archive with a JSON header and, for each start, the vectors above its floor."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bayestom.core.errors import BayestomError
from bayestom.core.files import PathLike, atomic, check_format, to_json
from bayestom.planning.frames import Frame, Point
from bayestom.planning.solver.part import Part
from bayestom.planning.solver.rounds import Snapshot
from bayestom.planning.solver.trial import Findings

FORMAT, VERSION = "bayestom-policy", 1


class SavedPart(NamedTuple):
    fingerprint: str
    start_visible: int
    start_probs: np.ndarray
    upper: float
    found: Findings

    def fits(self, frame: Frame, start: Point) -> bool:
        """Whether it was saved for these steps and this start belief."""
        return (
            (self.fingerprint, self.start_visible) == (frame.fingerprint, start.visible)
            and self.start_probs.shape == self.found.numbers.shape[1:] == start.probs.shape
            and np.allclose(self.start_probs, start.probs, rtol=0, atol=1e-9)
            and bool(((self.found.visible >= 0) & (self.found.visible < frame.visible)).all())
        )


class Saved(NamedTuple):
    parts: list[SavedPart]
    weights: list[float]
    history: list[Snapshot]
    stopped: str


def write_policy(
    path: PathLike, parts: Sequence[Part], weights: np.ndarray, history: Sequence[Snapshot], stopped: str
) -> None:
    starts, arrays = [], {}
    for index, part in enumerate(parts):
        with part.lock:
            arrays[f"visible_{index}"], arrays[f"vectors_{index}"] = part.search.lower.vectors(
                part.frame.hidden
            )
            bounds = dict(zip(("lower", "upper"), part.interval, strict=True))
        where = {
            "fingerprint": part.frame.fingerprint,
            "visible": part.start.visible,
            "probs": part.start.probs,
        }
        starts.append(where | bounds | {"weight": weights[index]})
    header = {"format": FORMAT, "version": VERSION, "starts": starts, "history": history, "stopped": stopped}
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, header=np.array(to_json(header, indent=None)), **arrays)


def _read_part(start: dict[str, Any], visible: np.ndarray, vectors: np.ndarray) -> SavedPart:
    if visible.shape != vectors.shape[:1] or not np.isfinite(vectors).all():
        raise ValueError("its vectors are incomplete")
    probs, found = np.array(start["probs"], float), Findings.of_vectors(visible, vectors)
    return SavedPart(start["fingerprint"], start["visible"], probs, float(start["upper"]), found)


def read_policy(path: PathLike) -> Saved:
    try:
        with np.load(path, allow_pickle=False) as archive:
            header = json.loads(str(archive["header"]))
            check_format(header, FORMAT, VERSION, path)
            parts = [
                _read_part(start, archive[f"visible_{index}"], archive[f"vectors_{index}"])
                for index, start in enumerate(header["starts"])
            ]
        weights = [start["weight"] for start in header["starts"]]
        return Saved(parts, weights, [Snapshot(*now) for now in header["history"]], header["stopped"])
    except BayestomError:
        raise
    except OSError as error:
        raise BayestomError(f"cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise BayestomError(f"{path} is damaged, or is not a {FORMAT} file.") from error

"""Checkpoints: a NumPy `.npz` archive of a JSON header, the weights by name and Adam's state. No pickle."""

import io
import json
import warnings
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np

from bayestom.core.errors import BayestomError, TooLargeError, check_count
from bayestom.core.files import PathLike, atomic, check_format, to_json
from bayestom.learning.loop import Learner, new_learner
from bayestom.learning.network import Sizes
from bayestom.learning.policy import LearnedPolicy
from bayestom.learning.variants import Variant
from bayestom.rightofway.rules.names import ACTIONS, STYLES
from bayestom.task.loading import LANE

FORMAT, VERSION = "bayestom-checkpoint", 2
MAX_BYTES, MAX_SIZE = 64_000_000, 20_000
_HEADER = "header.json"


@dataclass(frozen=True, eq=False)
class Run:
    """One seed's training, finished or on its way: all that a checkpoint holds.

    Attributes:
        suite, suite_digest: The name of the suite or the task that it trains on, and a digest of its content.
        task: `right-of-way`, or the name of any other task.
        episodes, done: How many episodes it is to train on, and has.
        curve: The metrics on its suite after 0, 200, 400, 800, ... episodes and after the last.
    """

    learner: Learner
    suite: str
    suite_digest: str
    seed: int
    episodes: int
    done: int
    curve: dict[int, dict[str, float]]
    task: str = LANE

    @property
    def variant(self) -> Variant:
        return self.learner.network.variant

    @property
    def policy(self) -> LearnedPolicy:
        return LearnedPolicy(
            self.learner.network, self.suite, self.done, self.episodes, on_lane=self.task == LANE
        )

    @property
    def metrics(self) -> dict[str, float]:
        """The last point of the curve."""
        return self.curve[max(self.curve)]

    def to_bytes(self) -> bytes:
        """The checkpoint's content. Equal runs give equal bytes."""
        header = {"format": FORMAT, "version": VERSION, "variant": asdict(self.variant)}
        header |= {name: value for name, value in vars(self).items() if name != "learner"}
        header["sizes"] = self.learner.network.sizes._asdict()
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_HEADER), to_json(header))
            for name, array in _named_arrays(self.learner).items():
                with archive.open(zipfile.ZipInfo(name), "w") as member:
                    np.save(member, array, allow_pickle=False)
        return content.getvalue()

    def save(self, path: PathLike) -> None:
        """Write the checkpoint atomically, in place of any file at `path`."""
        with atomic(path) as scratch:
            scratch.write_bytes(self.to_bytes())


def _named_arrays(learner: Learner) -> dict[str, Any]:
    return {
        jax.tree_util.keystr(path, simple=True, separator=".") + ".npy": leaf
        for path, leaf in jax.tree.leaves_with_path(learner)
    }


def _members(path: PathLike) -> dict[str, bytes]:
    """The archive's files, each checked against its CRC."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BayestomError(f"cannot read {path}: {error.strerror}.") from error
    if not content.startswith(b"PK"):
        raise BayestomError(
            f"{path} is not a {FORMAT} file. `bayestom train --out DIR` writes those, as .npz."
        )
    too_large = TooLargeError(f"{path} holds more than a checkpoint's limit of {MAX_BYTES:,} bytes.")
    if len(content) > MAX_BYTES:
        raise too_large
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) <= MAX_BYTES:
                return {name: archive.read(name) for name in archive.namelist()}
    except Exception as error:  # zipfile raises a dozen kinds
        raise BayestomError(f"{path} is damaged or cut short ({error}). Copy or train it again.") from error
    raise too_large


def _read_array(members: dict[str, bytes], name: str, expected: np.ndarray) -> np.ndarray:
    array = np.lib.format.read_array(io.BytesIO(members[name]), allow_pickle=False)
    if array.shape != expected.shape or array.dtype != expected.dtype or not np.isfinite(array).all():
        raise BayestomError(f"{name} must hold finite {expected.dtype} numbers of shape {expected.shape}")
    return array


def _from_version_1(header: dict[str, Any]) -> dict[str, Any]:
    """Version 1 knew only the lane."""
    inputs = check_count("num_inputs", header["num_inputs"], 10, 11)
    return header | {"task": LANE, "sizes": Sizes(inputs, ACTIONS, len(STYLES), len(ACTIONS))._asdict()}


def _read_sizes(sizes: dict[str, Any]) -> Sizes:
    counts = {
        name: check_count(name, sizes[name], most=MAX_SIZE) for name in ("inputs", "hypotheses", "replies")
    }
    return Sizes(actions=tuple(map(str, sizes["actions"])), **counts)


def _read_run(header: dict[str, Any], members: dict[str, bytes]) -> Run:
    if header["version"] == 1:
        header = _from_version_1(header)
    blank = new_learner(Variant(**header["variant"]), _read_sizes(header["sizes"]), 0)
    arrays = [_read_array(members, name, leaf) for name, leaf in _named_arrays(blank).items()]
    episodes = check_count("episodes", header["episodes"])
    curve = {
        int(done): {name: np.nan if value is None else float(value) for name, value in metrics.items()}
        for done, metrics in header["curve"].items()
    }
    if not curve:
        raise BayestomError("its learning curve is empty")
    return Run(
        jax.tree.unflatten(jax.tree.structure(blank), arrays),
        str(header["suite"]),
        str(header["suite_digest"]),
        check_count("seed", header["seed"], least=0),
        episodes,
        check_count("done", header["done"], 0, episodes),
        curve,
        str(header["task"]),
    )


def load_run(path: PathLike) -> Run:
    """Read a checkpoint, or a folder's only one. A damaged, foreign or newer file is refused."""
    if Path(path).is_dir():
        found = sorted(Path(path).glob("[!.]*.npz"))
        if len(found) != 1:
            example = f", such as {found[0]}" if found else ""
            raise BayestomError(f"{path} is a folder with {len(found)} checkpoints. Name one file{example}.")
        path = found[0]
    members = _members(path)
    try:
        header = json.loads(members.get(_HEADER, b"null"))
    except (ValueError, RecursionError):
        header = None
    check_format(header, FORMAT, VERSION, path)
    try:
        return _read_run(header, members)
    except KeyError as error:
        raise BayestomError(f"{path} is damaged: it lacks {error}.") from error
    except Exception as error:  # whatever a wrong type in the header or a bad array provokes
        raise BayestomError(f"{path} is damaged: {str(error).rstrip('.')}.") from error


def load_policy(path: PathLike) -> LearnedPolicy:
    """A checkpoint's policy, as a function `policy(observation, state)`."""
    run = load_run(path)
    if run.done < run.episodes:
        trained = f"{run.done:,} of its {run.episodes:,} episodes"
        warnings.warn(
            f"{path} is unfinished, with {trained}. Repeat its train command to go on.", stacklevel=2
        )
    return run.policy

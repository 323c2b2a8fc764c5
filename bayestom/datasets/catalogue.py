"""Which data sets there are, and where their files lie on this machine."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path, PurePosixPath

import platformdirs

from bayestom.core.errors import BayestomError


class MissingDataError(BayestomError):
    """A data file is not on this machine."""


@dataclass(frozen=True)
class Dataset:
    """Files that others published on GitHub.

    Attributes:
        repository, commit, published_in: The repository, its pinned commit, and the files' folder in it.
        folder: Where the files land, under the data folder.
        sha256: Each file's hash, by its path below those two folders.
        unpack: The names of the files to take out of a published zip archive.
    """

    name: str
    about: str
    licence: str
    cite: str
    repository: str
    commit: str
    published_in: str
    folder: str
    sha256: Mapping[str, str]
    unpack: Sequence[str] = ()

    @property
    def files(self) -> list[PurePosixPath]:
        """The files that tests and experiments read, relative to the data folder."""
        return [PurePosixPath(self.folder, name) for name in self.unpack or self.sha256]

    @property
    def present(self) -> bool:
        """Whether all of its files are in the data folder. Only `fetch` checks their content."""
        return all((data_folder() / file).is_file() for file in self.files)


_ENTRIES = tomllib.loads(resources.files(__package__).joinpath("catalogue.toml").read_text(encoding="utf-8"))
DATASETS = {name: Dataset(name, **entry) for name, entry in _ENTRIES.items()}


def data_folder() -> Path:
    """Where the data sets are kept: `BAYESTOM_DATA`, or the user's data folder."""
    return Path(os.environ.get("BAYESTOM_DATA") or platformdirs.user_data_dir("bayestom")).expanduser()


def find(relative: str) -> Path:
    """A file or a folder in the data folder, such as `games/DF2011.rda`.

    Raises:
        MissingDataError: It is not there. The message has the command that fetches it.
    """
    path = data_folder() / relative
    if path.exists():
        return path
    names = [name for name, found in DATASETS.items() if any(f.is_relative_to(relative) for f in found.files)]
    advice = (
        f"Run: bayestom data fetch {' '.join(names)}" if names else "It is in no set that bayestom fetches."
    )
    raise MissingDataError(f"no {relative} in {data_folder()}. {advice}")

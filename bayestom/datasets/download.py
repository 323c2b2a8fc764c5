"""Downloading a data set with Pooch, which checks each file's hash before the file takes its place."""

import os
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import pooch
import requests

from bayestom.core.errors import BayestomError, check_choice
from bayestom.core.files import atomic
from bayestom.core.progress import progress
from bayestom.datasets.catalogue import DATASETS, data_folder

GITHUB = "https://raw.githubusercontent.com"


def fetch(name: str, *, overwrite: bool = False) -> Path:
    """Download what is missing of a data set, and return its folder. Keep to `DATASETS[name].licence`.

    `BAYESTOM_DATA_MIRROR` may name a server to use in GitHub's place, with the same paths.

    Args:
        name: One of `DATASETS`.
        overwrite: Replace files that differ from the published ones. Without it, they are refused.
    """
    check_choice("data set", name, DATASETS)
    dataset = DATASETS[name]
    folder = data_folder() / dataset.folder
    server = (os.environ.get("BAYESTOM_DATA_MIRROR") or GITHUB).rstrip("/")
    with progress(name, len(dataset.sha256)) as advance:
        for file, sha256 in dataset.sha256.items():
            path = folder / file
            if not (path.is_file() and pooch.file_hash(str(path)) == sha256):
                _check_replaceable(path, overwrite)
                published = PurePosixPath(dataset.repository, dataset.commit, dataset.published_in, file)
                _download(f"{server}/{published}", path, sha256)
            if dataset.unpack:
                _unpack(path, dataset.unpack, overwrite)
            advance(1)
    return folder


def _check_replaceable(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise BayestomError(
            f"{path} differs from the published file. Move it, or replace it with --overwrite."
        )


def _download(url: str, path: Path, sha256: str) -> None:
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")  # the library is silent unless progress is turned on
    try:
        pooch.retrieve(url, sha256, fname=path.name, path=path.parent)
    except requests.RequestException as error:
        raise BayestomError(f"cannot download {url} ({error}). Files already fetched are kept.") from error
    except OSError as error:
        raise BayestomError(f"cannot write {path} ({error}). Set BAYESTOM_DATA to another folder.") from error
    except ValueError as error:
        raise BayestomError(f"{url} did not give the published file, so it was not kept: {error}") from error
    finally:
        logger.setLevel(level)


def _unpack(archive: Path, names: Sequence[str], overwrite: bool) -> None:
    """Put the named files beside the archive, from whichever of its folders they lie in."""
    with zipfile.ZipFile(archive) as packed:
        members = {PurePosixPath(member).name: member for member in packed.namelist()}
        for name in names:
            if name not in members:
                raise BayestomError(f"{archive} holds no {name}.")
            path, content = archive.with_name(name), packed.read(members[name])
            if not (path.is_file() and path.read_bytes() == content):
                _check_replaceable(path, overwrite)
                with atomic(path) as scratch:
                    scratch.write_bytes(content)

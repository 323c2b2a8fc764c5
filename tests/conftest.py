import json
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from bayestom import datasets

ROOT = Path(__file__).resolve().parent.parent

# Many tests, and the processes that they start, compile the same programs, so each worker keeps them.
COMPILED = tempfile.TemporaryDirectory(prefix="bayestom-jax-")
os.environ.update(JAX_COMPILATION_CACHE_DIR=COMPILED.name, JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0")
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")  # small runs are mostly compilation

# A folder of data beside the checkout is used if no other is named.
if (BESIDE := ROOT.parent / "shared" / "data").is_dir():
    os.environ.setdefault("BAYESTOM_DATA", str(BESIDE))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """Finds a file of the public data, or skips; in CI its absence is a failure."""

    def find(relative):
        try:
            return datasets.find(relative)
        except datasets.MissingDataError as error:
            (pytest.fail if os.environ.get("BAYESTOM_REQUIRE_DATA") else pytest.skip)(str(error))

    return find


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs a bayestom command in this process."""
    from bayestom.cli import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run

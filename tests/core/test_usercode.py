import functools
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from bayestom.core.usercode import content_digest, load_attribute, run_file

POLICY = """
import dataclasses, enum, functools, typing
import numpy as np
LIMIT = {limit}
class Move(enum.Enum):
    GO = 1
class Pair(typing.NamedTuple):
    first: int
@dataclasses.dataclass(frozen=True)
class Agent:
    weights: object
    @property
    def limit(self):
        return functools.reduce(max, [helper() for _ in "ab"])
    def __call__(self, word):
        return word in {{"a", "b", "c"}} and np.exp(self.limit) and Pair(Move.GO)
@functools.cache
def helper():
    return LIMIT
agent = Agent(np.arange(3))
"""


def waits(steps):
    return lambda step: step < steps


class Weighted:
    def __init__(self, weights):
        self.weights = weights

    def act(self, step):
        return self.weights[step]


@pytest.mark.parametrize(
    "make",
    [
        waits,
        lambda n: functools.partial(max, n),
        lambda n: eval(f"lambda step, limit={n}: step < limit"),
        lambda n: eval(f"lambda step: step < {n}"),
        lambda n: Weighted(np.arange(5000) == 2000 + n).act,
    ],
)
def test_a_digest_follows_what_a_callable_does(make):
    assert content_digest(make(1)) == content_digest(make(1)) != content_digest(make(2))


def test_a_digest_follows_globals_and_is_the_same_in_another_process(tmp_path):
    (path := tmp_path / "policy.py").write_text(POLICY.format(limit=1))
    before = content_digest(run_file(path).agent)
    program = f"from bayestom.core.usercode import *; print(content_digest(run_file({str(path)!r}).agent))"
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "7"}
    )
    path.write_text(POLICY.format(limit=2))
    assert elsewhere.decode().strip() == before != content_digest(run_file(path).agent)


def test_what_cannot_be_known_has_no_digest(tmp_path):
    assert content_digest(waits(threading.Lock())) is None
    assert content_digest(tmp_path / "missing.py") is None


def test_edited_and_namesake_neighbours_are_imported_afresh(tmp_path, monkeypatch):
    seen = []
    for name, value in [("one", 1), ("one", 2), ("two", 3), ("one", 4)]:
        (folder := tmp_path / name / "parts").mkdir(parents=True, exist_ok=True)
        (folder / "__init__.py").write_text("from .rates import RATE")
        (folder / "rates.py").write_text(f"RATE = {value}")
        (model := folder.parent / "edited_model.py").write_text("from parts import RATE")
        assert value == run_file(model).RATE
        seen.append(content_digest(model))
    assert len(set(seen)) == 4
    monkeypatch.chdir(model.parent)
    assert load_attribute("edited_model:RATE") == 4
    (folder / "rates.py").write_text("RATE = 5")
    assert load_attribute("edited_model:RATE") == 5

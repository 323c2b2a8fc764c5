import json
import os
import shutil
import socket
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayestom import BayestomError
from bayestom.core import sweeps
from bayestom.core.sweeps import Cell, read_cell, run_cells

SAMPLE = Path(__file__).parent.parent / "fixtures" / "sweep-cell-v1.json"
SQUARES = {f"n{n}": {"square": n * n} for n in range(6)}


def squares(hook=lambda n: None):
    """Closures, so that workers get them by value and need not import this file."""

    def cell(n):
        def work():
            hook(n)
            return {"square": n * n, f"n{n}.bin": bytes([n])}

        return Cell(f"n{n}", {"n": n}, work, [f"n{n}.bin"])

    return [cell(n) for n in range(6)]


def dying_once(marker):
    def hook(n):
        if n == 3 and not marker.exists():
            marker.write_text(str(os.getpid()))
            os._exit(1)

    return hook


def test_an_interrupted_sweep_goes_on_with_what_is_left(tmp_path):
    ran = []

    def stop_once(n):
        ran.append(n)
        if len(ran) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_cells(squares(stop_once), tmp_path, workers=1)
    (tmp_path / "n1.bin").unlink()
    assert run_cells(squares(stop_once), tmp_path, workers=1) == SQUARES
    assert ran == [0, 1, 2, 3, 1, 3, 4, 5]
    assert (tmp_path / "n5.bin").read_bytes() == b"\x05"


def test_a_dead_local_worker_is_reported_and_the_sweep_goes_on(tmp_path):
    cells = squares(dying_once(tmp_path / "died"))
    with pytest.raises(BayestomError, match="a worker died"):
        run_cells(cells, tmp_path, workers=2)
    assert run_cells(cells, tmp_path, workers=2) == SQUARES


def test_a_cells_own_error_reaches_the_caller():
    def complain(_n):
        raise BayestomError("the policy is broken")

    with pytest.raises(BayestomError, match="the policy is broken"):
        run_cells(squares(complain), workers=2)


@pytest.mark.slow
def test_a_cluster_that_loses_one_of_two_workers_gives_the_same_results(tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        workers = {nanny.pid for nanny in cluster.workers.values()}
        cells = squares(dying_once(tmp_path / "died"))
        assert run_cells(cells, tmp_path / "cluster", scheduler=cluster.scheduler_address) == SQUARES
    assert int((tmp_path / "died").read_text()) in workers
    run_cells(squares(), tmp_path / "local", workers=1)
    for path in (tmp_path / "local").iterdir():
        assert path.read_bytes() == (tmp_path / "cluster" / path.name).read_bytes()


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(sweeps, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(BayestomError, match="no Dask scheduler answers at 'tcp://127"):
            run_cells(squares(), scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_the_version_1_sample_is_reused_only_for_its_settings(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "n.json")
    assert run_cells([Cell("n", {"n": 3}, dict)], tmp_path) == {"n": {"square": 9}}
    other = [Cell("n", {"n": 4}, lambda: {"square": 16})]
    with pytest.raises(BayestomError, match=r"other settings \(n\).*--overwrite"):
        run_cells(other, tmp_path)
    assert read_cell(tmp_path / "n.json") == ({"n": 3}, {"square": 9})
    assert run_cells(other, tmp_path, overwrite=True) == {"n": {"square": 16}}


@given(
    st.binary(max_size=30)
    | st.dictionaries(
        st.sampled_from(["format", "version", "settings", "result"]),
        st.sampled_from([None, 2, "x", [], {"n": 0}]),
    ).map(lambda changes: json.dumps(json.loads(SAMPLE.read_text()) | changes).encode())
)
def test_a_file_in_a_cells_place_is_used_or_refused_and_never_changed(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "n.json"
    path.write_bytes(content)
    try:
        run_cells([Cell("n", {"n": 3}, dict)], path.parent)
    except BayestomError as error:
        assert "n.json" in str(error)
    assert path.read_bytes() == content

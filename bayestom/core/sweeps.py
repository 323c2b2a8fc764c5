"""Independent cells of work, run on local processes or on a Dask cluster. Finished cells are kept."""

import json
import os
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, as_completed
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayestom.core.errors import BayestomError, check_count, require
from bayestom.core.files import PathLike, atomic, check_format, check_free, read_json, to_json, write_json
from bayestom.core.machine import cores
from bayestom.core.progress import progress

FORMAT, VERSION = "bayestom-sweep-cell", 1
MAX_CELLS, MAX_CELL_BYTES = 10_000, 10_000_000
CONNECT_SECONDS = 10
_ONE_THREAD_EACH = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PJRT_NPROC": "1"}
_GO_ON = "Cells that were saved are kept: run the same sweep again to go on."

Result = Mapping[str, Any]


@dataclass(frozen=True)
class Cell:
    """One piece of a sweep.

    Attributes:
        name: Its result is kept as `NAME.json`.
        settings: All that decides the result, as JSON values. A kept result is reused only if they are equal.
        work: Returns a dict of JSON values. A value of `bytes` is instead saved as a file named by its key,
            so a cluster's workers need not share a disk with the caller.
        files: The files that it leaves in the sweep's folder. If one has gone, the cell runs again.
    """

    name: str
    settings: Mapping[str, Any]
    work: Callable[[], Result]
    files: Sequence[str] = ()


Finished = Generator[tuple[Cell, Result], None, None]


def read_cell(path: PathLike) -> tuple[dict[str, Any], dict[str, Any]]:
    """A kept cell's settings and result."""
    document = read_json(path, max_bytes=MAX_CELL_BYTES)
    check_format(document, FORMAT, VERSION, path)
    if not all(isinstance(document.get(key), dict) for key in ("settings", "result")):
        raise BayestomError(f"{path} is damaged: it needs 'settings' and 'result'.")
    return document["settings"], document["result"]


def _kept(cell: Cell, path: Path) -> Result:
    advice = "Choose another folder, or replace it with --overwrite."
    try:
        settings, result = read_cell(path)
    except BayestomError as error:
        raise BayestomError(f"{error} {advice}") from error
    wanted = json.loads(to_json(cell.settings))
    if changed := [key for key in wanted | settings if wanted.get(key) != settings.get(key)]:
        raise BayestomError(f"{path} holds a result with other settings ({', '.join(changed)}). {advice}")
    return result


def _keep(cell: Cell, result: Result, folder: Path | None) -> Result:
    """Save a cell's files and then its record, and return the result as it would be read back."""
    files = {name: value for name, value in result.items() if isinstance(value, bytes)}
    values = json.loads(to_json({name: value for name, value in result.items() if name not in files}))
    if folder is not None:
        for name, content in files.items():
            with atomic(folder / Path(name).name) as scratch:
                scratch.write_bytes(content)
        record = {"format": FORMAT, "version": VERSION, "settings": cell.settings, "result": values}
        write_json(folder / f"{cell.name}.json", record)
    return values


def _follow_parent(parent: int) -> None:
    """End this worker when the sweep's process is gone, even if that was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_processes(cells: Sequence[Cell], workers: int) -> Finished:
    from loky import ProcessPoolExecutor  # unlike `spawn`, it does not run the user's script again

    pool = ProcessPoolExecutor(
        workers, env=_ONE_THREAD_EACH, initializer=_follow_parent, initargs=(os.getpid(),)
    )
    try:
        futures = {pool.submit(cell.work): cell for cell in cells}
        with progress("cells", len(cells)) as advance:
            for future in as_completed(futures):
                yield futures[future], future.result()
                advance(1)
    except BrokenExecutor as error:
        raise BayestomError(
            f"a worker died, perhaps for want of memory; try fewer --workers. {_GO_ON}"
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _on_cluster(cells: Sequence[Cell], address: str) -> Finished:
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BayestomError(
            f"no Dask scheduler answers at {address!r} ({error}). An address looks like tcp://127.0.0.1:8786."
        ) from error
    with client, progress(f"cells on {len(client.nthreads())} Dask workers", len(cells)) as advance:
        futures = {client.submit(cell.work, pure=False): cell for cell in cells}
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield futures[future], future.result()
                advance(1)
        except (distributed.KilledWorker, CancelledError) as error:
            raise BayestomError(f"the cluster at {address} lost a cell ({error}). {_GO_ON}") from error


def run_cells(
    cells: Sequence[Cell],
    folder: PathLike | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> dict[str, Result]:
    """Each cell's result, by name and in the cells' order.

    Args:
        folder: Where each cell is kept as it finishes. Those already there are not run again.
        workers: How many local processes; by default one for each core. With one, cells run in this process.
        scheduler: A Dask scheduler's address, in place of local processes. It reruns a lost worker's cells.
        overwrite: Run every cell afresh, whatever the folder holds.
    """
    check_count("the number of cells", len(cells), most=MAX_CELLS)
    workers = cores() if workers is None else check_count("workers", workers)
    if len({cell.name.lower() for cell in cells}) < len(cells):
        raise BayestomError("a sweep has the same cell twice. Give each seed, variant and agent once.")
    home = None if folder is None else Path(folder)
    results: dict[str, Result] = {}
    for cell, path in ((cell, home / f"{cell.name}.json") for cell in cells if home is not None):
        check_free([path], overwrite=True)
        if path.exists() and not overwrite:
            kept = _kept(cell, path)
            if all(path.with_name(name).exists() for name in cell.files):
                results[cell.name] = kept
    left = [cell for cell in cells if cell.name not in results]
    if scheduler is not None and left:
        finished = _on_cluster(left, scheduler)
    elif min(workers, len(left)) > 1:
        finished = _on_processes(left, min(workers, len(left)))
    else:
        finished = ((cell, cell.work()) for cell in left)
    with closing(finished):
        for cell, result in finished:
            results[cell.name] = _keep(cell, result, home)
    return {cell.name: results[cell.name] for cell in cells}

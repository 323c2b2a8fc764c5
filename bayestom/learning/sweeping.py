"""Sweeps: one cell trains one seed of a variant, or plays one seed of an agent."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from bayestom.core.errors import BayestomError, check_choice, check_count
from bayestom.core.files import PathLike
from bayestom.core.sweeps import Cell, Result, run_cells
from bayestom.learning.identity import agent_digest
from bayestom.learning.results import SeedResults, read_metrics
from bayestom.learning.training import chosen_task, run_length, starting_run, train
from bayestom.learning.variants import MAX_SEED, SEEDS, VARIANTS, Variant
from bayestom.rightofway.lane_task import short_digest
from bayestom.rightofway.suites.files import SuiteLike
from bayestom.study.agents import AGENTS
from bayestom.study.benchmark import bench
from bayestom.task.loading import TaskLike
from bayestom.task.protocol import Policy
from bayestom.task.shipping import Parcel
from bayestom.task.task import Task

Entrant = str | Variant | Policy
Resolver = Callable[[str], Policy | str]


def built_in(name: str) -> str:
    check_choice("variant or agent", name, [*VARIANTS, *AGENTS])
    return name


def _train(
    variant: Variant,
    episodes: int,
    seed: int,
    parcel: Parcel,
    file: Path | None,
    shared_disk: bool,
) -> Result:
    checkpoint = file if shared_disk else None
    run = train(variant, episodes, seed=seed, task=parcel.task, checkpoint=checkpoint)
    sent = {} if file is None or shared_disk else {file.name: run.to_bytes()}
    return {"suite": run.suite, "metrics": run.metrics, "curve": run.curve} | sent


def _play(label: str, agent: str | Policy, resolve: Resolver, seed: int, parcel: Parcel) -> Result:
    player = resolve(agent) if isinstance(agent, str) else agent
    return {
        "suite": parcel.task.name,
        "metrics": bench(parcel.task, {label: player}, seeds=[seed]).runs[label][0].metrics(),
    }


def _cell_name(label: str, seed: int) -> str:
    """A file name for any label, such as a path."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "_", label)[-60:]
    return f"{safe}{'' if safe == label else '-' + short_digest(ascii(label).encode())[:6]}-seed{seed}"


def checkpoint_path(out: PathLike, label: str, seed: int) -> Path:
    return Path(out) / f"{_cell_name(label, seed)}.npz"


def _gather(label: str, task: Task, episodes: int | None, cells: Mapping[int, Result]) -> SeedResults:
    seeds, curves = {}, {}
    for seed, cell in cells.items():
        source, curve = f"{_cell_name(label, seed)}.json", cell.get("curve", {})
        seeds[seed] = read_metrics(cell.get("metrics"), source)
        if not isinstance(curve, dict) or not all(done.isdecimal() for done in curve):
            raise BayestomError(f"{source} is damaged: its curve must map episodes to metrics.")
        if curve:
            curves[seed] = {int(done): read_metrics(metrics, source) for done, metrics in curve.items()}
    return SeedResults(label, task.name, episodes, seeds, curves)


def name_of(entrant: Any) -> str:
    return str(
        entrant
        if isinstance(entrant, str)
        else getattr(entrant, "name", getattr(entrant, "__name__", "policy"))
    )


def _labelled(entrants: Sequence[Entrant] | Mapping[str, Entrant]) -> dict[str, Entrant]:
    """The entrants by label, with each variant's name replaced by the variant."""
    if not isinstance(entrants, Mapping):
        listed = [entrants] if isinstance(entrants, str) else entrants
        entrants = {name_of(entrant): entrant for entrant in listed}
        if len(entrants) < len(listed):
            raise BayestomError("a sweep has the same name twice. Give each variant and agent once.")
    return {label: VARIANTS.get(one, one) if isinstance(one, str) else one for label, one in entrants.items()}


def sweep(
    entrants: Sequence[Entrant] | Mapping[str, Entrant],
    episodes: int | None = None,
    *,
    seeds: Sequence[int] = SEEDS,
    task: TaskLike | None = None,
    suite: SuiteLike = "published",
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    resolve: Resolver = built_in,
) -> dict[str, SeedResults]:
    """Train each variant, and play each agent, once for each seed. Where they run changes no result.

    Args:
        entrants: Variants, built-in agents' names and policies, or a dict from labels to them.
        episodes, task, suite: As for `train`.
        out: A folder for each cell's result (`LABEL-seedS.json`) and checkpoint (`.npz`). A sweep that
            was stopped goes on from what is there.
        workers, scheduler, overwrite: See `core.sweeps.run_cells`.
        resolve: Turns any other name into a policy. Each worker calls it, so the policy need not be
            picklable.
    """
    chosen, named = chosen_task(task, suite), _labelled(entrants)
    length, parcel, outdated = run_length(chosen, episodes), Parcel(chosen), list[Path]()
    seeds = [check_count("seed", seed, 0, MAX_SEED) for seed in seeds]
    if not named or not seeds:
        raise BayestomError("a sweep needs at least one variant or agent, and one seed.")

    def cell(label: str, entrant: Entrant, seed: int) -> Cell:
        name, settings = _cell_name(label, seed), {"suite": chosen.digest, "seed": seed}
        if not isinstance(entrant, Variant):
            agent = agent_digest(resolve(entrant) if isinstance(entrant, str) else entrant)
            return Cell(
                name, settings | {"agent": agent}, partial(_play, label, entrant, resolve, seed, parcel)
            )
        file = None if out is None else checkpoint_path(out, label, seed)
        run = starting_run(entrant, length, seed, chosen, file, overwrite)  # refuses another run's file early
        if file is not None and file.exists() and run.done < length:
            outdated.extend([file.with_suffix(".json"), *[file] * overwrite])
        work = partial(_train, entrant, length, seed, parcel, file, scheduler is None)
        return Cell(
            name,
            settings | {"variant": asdict(entrant), "episodes": length},
            work,
            [file.name] if file else [],
        )

    cells = [cell(label, entrant, seed) for label, entrant in named.items() for seed in seeds]
    for path in outdated:  # so that a stopped sweep never leaves an old result beside a new checkpoint
        path.unlink(missing_ok=True)
    done = run_cells(cells, out, workers=workers, scheduler=scheduler, overwrite=overwrite)
    return {
        label: _gather(
            label,
            chosen,
            length if isinstance(entrant, Variant) else None,
            {seed: done[_cell_name(label, seed)] for seed in seeds},
        )
        for label, entrant in named.items()
    }

"""Sweeps over seeds, variants and agents: one cell trains one seed of a variant, or plays one seed of an agent."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from bayestom.core.errors import BayestomError, check_choice, check_count
from bayestom.core.files import PathLike
from bayestom.core.sweeps import Cell, Result, run_cells
from bayestom.learning.identity import agent_digest, digest, suite_digest
from bayestom.learning.results import SeedResults, read_metrics
from bayestom.learning.training import starting_run, train
from bayestom.learning.variants import MAX_EPISODES, MAX_SEED, SEEDS, VARIANTS, Variant
from bayestom.rightofway.suites.files import SuiteLike, load_suite
from bayestom.rightofway.suites.suite import Suite
from bayestom.task.protocol import Policy

Entrant = str | Variant | Policy
Resolver = Callable[[str], Policy | str]


def built_in(name: str) -> str:
    from bayestom.study.agents import AGENTS

    check_choice("variant or agent", name, [*VARIANTS, *AGENTS])
    return name


def _train(
    variant: Variant,
    episodes: int,
    seed: int,
    suite: Suite,
    file: Path | None,
    shared_disk: bool,
    overwrite: bool,
) -> Result:
    checkpoint = file if shared_disk else None
    run = train(variant, episodes, seed=seed, suite=suite, checkpoint=checkpoint, overwrite=overwrite)
    sent = {} if file is None or shared_disk else {file.name: run.to_bytes()}
    return {"suite": suite.name, "metrics": run.metrics, "curve": run.curve} | sent


def _play(label: str, agent: str | Policy, resolve: Resolver, seed: int, suite: Suite) -> Result:
    from bayestom.rightofway.verbs import bench

    player = resolve(agent) if isinstance(agent, str) else agent
    return {
        "suite": suite.name,
        "metrics": bench({label: player}, suite, seeds=[seed]).runs[label][0].metrics(),
    }


def _cell_name(label: str, seed: int) -> str:
    """A file name for any label, such as a path."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "_", label)[-60:]
    return f"{safe}{'' if safe == label else '-' + digest(ascii(label).encode())[:6]}-seed{seed}"


def checkpoint_path(out: PathLike, label: str, seed: int) -> Path:
    return Path(out) / f"{_cell_name(label, seed)}.npz"


def _gather(label: str, suite: Suite, episodes: int | None, cells: Mapping[int, Result]) -> SeedResults:
    seeds, curves = {}, {}
    for seed, cell in cells.items():
        source, curve = f"{_cell_name(label, seed)}.json", cell.get("curve", {})
        seeds[seed] = read_metrics(cell.get("metrics"), source)
        if not isinstance(curve, dict) or not all(done.isdecimal() for done in curve):
            raise BayestomError(f"{source} is damaged: its curve must map episodes to metrics.")
        if curve:
            curves[seed] = {int(done): read_metrics(metrics, source) for done, metrics in curve.items()}
    return SeedResults(label, suite.name, episodes, seeds, curves)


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
    episodes: int = 800,
    *,
    seeds: Sequence[int] = SEEDS,
    suite: SuiteLike = "published",
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    resolve: Resolver = built_in,
) -> dict[str, SeedResults]:
    """Train each variant, and play each agent, once for each seed. Where they run does not change the results.

    Args:
        entrants: Variants, built-in agents' names and policies, or a dict from labels to them.
        episodes: How many each variant trains on.
        out: A folder for each cell's result (`LABEL-seedS.json`) and checkpoint (`.npz`). A sweep that
            was stopped goes on from what is there.
        workers, scheduler, overwrite: See `core.sweeps.run_cells`.
        resolve: Turns any other name into a policy. Each worker calls it, so the policy need not be picklable.
    """
    suite, named = load_suite(suite), _labelled(entrants)
    episodes = check_count("episodes", episodes, most=MAX_EPISODES)
    seeds = [check_count("seed", seed, 0, MAX_SEED) for seed in seeds]
    if not named or not seeds:
        raise BayestomError("a sweep needs at least one variant or agent, and one seed.")

    def cell(label: str, entrant: Entrant, seed: int) -> Cell:
        name, settings = _cell_name(label, seed), {"suite": suite_digest(suite), "seed": seed}
        if not isinstance(entrant, Variant):
            agent = agent_digest(resolve(entrant) if isinstance(entrant, str) else entrant)
            return Cell(
                name, settings | {"agent": agent}, partial(_play, label, entrant, resolve, seed, suite)
            )
        file = None if out is None else checkpoint_path(out, label, seed)
        starting_run(entrant, episodes, seed, suite, file, overwrite)  # refuses another run's file early
        work = partial(_train, entrant, episodes, seed, suite, file, scheduler is None, overwrite)
        settings |= {"variant": asdict(entrant), "episodes": episodes}
        return Cell(name, settings, work, [file.name] if file else [])

    cells = [cell(label, entrant, seed) for label, entrant in named.items() for seed in seeds]
    done = run_cells(cells, out, workers=workers, scheduler=scheduler, overwrite=overwrite)
    return {
        label: _gather(
            label,
            suite,
            episodes if isinstance(entrant, Variant) else None,
            {seed: done[_cell_name(label, seed)] for seed in seeds},
        )
        for label, entrant in named.items()
    }

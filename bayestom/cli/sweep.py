"""`bayestom sweep`: variants and agents over seeds, on local processes or a Dask cluster."""

from typing import Annotated

import typer

from bayestom.cli import _task as options
from bayestom.cli._options import Json, Overwrite, print_json
from bayestom.cli._sweeps import VARIANT_HELP, Episodes, Out, Scheduler, Seeds, Workers


def sweep(
    variants: Annotated[list[str] | None, typer.Option("--variant", help=f"To train: {VARIANT_HELP}")] = None,
    agents: Annotated[
        list[str] | None, typer.Option("--agent", help=f"To play: {options.AGENT_HELP}")
    ] = None,
    episodes: Episodes = None,
    seeds: Seeds = None,
    task: options.TaskName = None,
    suite: options.SuiteName = None,
    horizon: options.Horizon = None,
    settings: options.Settings = None,
    out: Out = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train variants and play agents over seeds. --variant and --agent may be repeated."""
    from bayestom import learning
    from bayestom.learning.variants import find_variant
    from bayestom.report.learning import sweep_table

    results = learning.sweep(
        [*map(find_variant, variants or []), *(agents or [])],
        episodes,
        seeds=seeds or learning.SEEDS,
        task=options.chosen_task(task, suite, horizon, settings),
        out=out,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        resolve=options.resolve_agent,
    )
    if as_json:
        print_json({"results": {label: result.to_dict() for label, result in results.items()}})
    else:
        sweep_table(list(results.values())).show()


def register(app: typer.Typer) -> None:
    app.command()(sweep)

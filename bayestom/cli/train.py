"""`bayestom train`: train a recurrent policy on several seeds."""

from typing import Annotated

import typer

from bayestom.cli import _task as options
from bayestom.cli._options import Json, Overwrite, print_json
from bayestom.cli._sweeps import VARIANT_HELP, Episodes, Out, Scheduler, Seeds, Workers


def train(
    variant: Annotated[
        str | None, typer.Option(help=f"{VARIANT_HELP} By default fused on the lane, else best.")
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
    """Train a recurrent policy, and score each seed on the task."""
    from bayestom.learning.variants import SEEDS, find_variant

    variant = variant or ("fused" if options.on_lane(task) else "best")
    learner, chosen = find_variant(variant), seeds or SEEDS

    from bayestom.learning.sweeping import checkpoint_path, sweep
    from bayestom.report.learning import seeds_table

    results = sweep(
        [learner],
        episodes,
        seeds=chosen,
        task=options.chosen_task(task, suite, horizon, settings),
        out=out,
        overwrite=overwrite,
        workers=workers,
        scheduler=scheduler,
    )[variant]
    checkpoints = {seed: checkpoint_path(out, variant, seed) for seed in chosen} if out else {}
    if as_json:
        print_json({"variant": variant} | results.to_dict() | {"checkpoints": checkpoints})
    elif out:
        where = "" if task is None else f" --task {task}"
        seeds_table(results, f"Play one with: bayestom bench{where} --agent {checkpoints[chosen[0]]}").show()
    else:
        seeds_table(results, "Nothing was saved. --out DIR keeps the checkpoints.").show()


def register(app: typer.Typer) -> None:
    app.command()(train)

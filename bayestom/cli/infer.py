"""`bayestom infer`"""

import json as json_module
from pathlib import Path
from typing import Annotated, Any

import typer

from bayestom.cli import _task as options
from bayestom.cli._options import Json, Overwrite, Seed
from bayestom.core.files import atomic, check_free


def infer(
    log: options.LogFile,
    task: options.TaskName = None,
    subject: options.SubjectColumn = None,
    episode: options.EpisodeColumn = None,
    step: options.StepColumn = None,
    column: options.VariableColumns = None,
    suite: options.SuiteName = None,
    horizon: options.Horizon = None,
    model: options.ModelFile = None,
    settings: options.Settings = None,
    particles: Annotated[
        int | None, typer.Option(help="Use a particle filter of this size, not the exact one.")
    ] = None,
    traits: Annotated[
        bool, typer.Option("--traits", help="On the lane, learn each partner's parameters over its episodes.")
    ] = False,
    keep_style: Annotated[
        bool, typer.Option("--keep-style", help="With --traits: a partner keeps one style.")
    ] = False,
    lapse: options.Lapse = 0.0,
    misread: options.Misread = None,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(help="Write every row's posterior: .csv, .tsv, .xlsx, .jsonl or .nc.")
    ] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """The posterior over the partner after each row of a log. The lane's default suite is grid."""
    from bayestom import rightofway, study
    from bayestom.core.tabular import check_table_suffix, write_table
    from bayestom.report.posteriors import inferred_table
    from bayestom.rightofway.logs import read_log

    suffix = out and check_table_suffix(out, also=(".nc",))
    check_free([out] if out else [], overwrite=overwrite, inputs=[log, task, suite, model])
    columns, params = options.log_columns(subject, episode, step, column), options.parse_settings(settings)
    how: dict[str, Any] = {"params": params, "particles": particles, "lapse": lapse, "seed": seed}
    lane: dict[str, Any] = {"model": model, "traits": traits, "keep_style": keep_style}
    if options.on_lane(task):
        played = options.lane_suite(suite or "grid", misread, horizon)
        result = rightofway.infer(read_log(log, columns), played, **lane, **how)
    else:
        chosen = options.other_task(task, horizon, suite=suite, misread=misread, **lane)
        result = study.infer(chosen, chosen.read_log(log, columns), **how)
    if out and suffix == ".nc":
        with atomic(out) as scratch:
            result.to_xarray().to_netcdf(scratch, engine="h5netcdf")
    elif out:
        write_table(result.to_frame(), out)
    if not json:
        inferred_table(result).show()
        return
    print('{"episodes": [', end="")  # an episode at a time: a large log's document would not fit in memory
    for at, record in enumerate(result.episode_records()):
        print(",\n" if at else "\n", json_module.dumps(record), sep="", end="")
    print("\n]}")


def register(app: typer.Typer) -> None:
    app.command()(infer)

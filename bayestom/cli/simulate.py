"""`bayestom simulate`"""

from pathlib import Path
from typing import Annotated

import typer

from bayestom.cli import _task as options
from bayestom.cli._options import Json, Overwrite, Seed, print_json
from bayestom.core.files import check_free

LANE_SPREAD = 0.3


def simulate(
    out: Annotated[Path, typer.Option(help="The log to write: .csv, .tsv, .xlsx or .jsonl.")],
    task: options.TaskName = None,
    suite: options.SuiteName = None,
    episodes: Annotated[int | None, typer.Option(help="In all; by default the task's own number.")] = None,
    horizon: options.Horizon = None,
    model: options.ModelFile = None,
    settings: options.Settings = None,
    agent: Annotated[
        str | None, typer.Option(help=f"Who plays our side, in place of random actions: {options.AGENT_HELP}")
    ] = None,
    subjects: Annotated[
        int | None, typer.Option("--subjects", "--partners", help="Share the episodes among this many.")
    ] = None,
    spread: Annotated[
        float | None,
        typer.Option(
            min=0, help="How far their parameters differ, unconstrained: 0.3 on the lane, and else 0."
        ),
    ] = None,
    misread: options.Misread = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Write a log of simulated episodes. The lane's default suite is dynamic."""
    from bayestom import rightofway, study
    from bayestom.core.tabular import check_table_suffix, write_table

    check_table_suffix(out)
    check_free([out], overwrite=overwrite, inputs=[task, suite, model, agent])
    params, player = options.parse_settings(settings), None if agent is None else options.resolve_agent(agent)
    if options.on_lane(task):
        played = options.lane_suite(suite or "dynamic", misread, horizon)
        policy = rightofway.policy(player, suite=played, seed=seed) if isinstance(player, str) else player
        spread = LANE_SPREAD if spread is None else spread
        log = rightofway.simulate(
            played,
            episodes,
            model=model,
            params=params,
            policy=policy,
            partners=subjects,
            spread=spread,
            seed=seed,
        )
    else:
        chosen = options.other_task(task, horizon, params, suite=suite, model=model, misread=misread)
        log = study.simulate(
            chosen, episodes, policy=player, subjects=subjects, spread=spread or 0.0, seed=seed
        )
    write_table(log, out)
    summary = {"out": out, "episodes": int((log["step"] == 0).sum()), "rows": len(log)}
    if json:
        print_json(summary)
    else:
        print("Wrote {episodes:,} episodes ({rows:,} rows) to {out}.".format(**summary))


def register(app: typer.Typer) -> None:
    app.command()(simulate)

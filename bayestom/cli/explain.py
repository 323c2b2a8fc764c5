"""`bayestom explain`: where an agent loses its score."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bayestom.cli import _task as options
from bayestom.cli._options import Json, Overwrite, Seed, print_json

FILES = ("report.html", "explanation.json", "episodes.csv", "steps.csv")
LOG_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".ndjson", ".json", ".gz")


def explain(
    agent: Annotated[
        str, typer.Option("--agent", "--log", help=f"A log of anyone's play, or: {options.AGENT_HELP}")
    ],
    task: options.TaskName = None,
    suite: options.SuiteName = None,
    horizon: options.Horizon = None,
    subject: options.SubjectColumn = None,
    episode: options.EpisodeColumn = None,
    step: options.StepColumn = None,
    column: options.VariableColumns = None,
    settings: options.Settings = None,
    seconds: options.Seconds = None,
    llm: options.LanguageModelName = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help="By default the task's own number, or the whole log.")
    ] = None,
    prior: Annotated[str | None, typer.Option(help="The suite that a built-in agent expects.")] = None,
    model: options.ModelFile = None,
    objective: Annotated[
        str | None, typer.Option(help="What a built-in agent plans for: score or reward.")
    ] = None,
    simulations: Annotated[int | None, typer.Option(min=2, help="A POMCP agent's budget.")] = None,
    misread: options.Misread = None,
    reference_simulations: Annotated[
        int | None, typer.Option(min=2, help="The reference's budget where the solver cannot be used.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Write the report to this HTML file.")] = None,
    out: Annotated[Path | None, typer.Option(help=f"Write {', '.join(FILES)} to this folder.")] = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Split an agent's gap to the oracle into unknowable, inference and control losses."""
    from bayestom import rightofway, study
    from bayestom.core.files import check_free
    from bayestom.report.explanation import summary_tables

    files = [out / name for name in FILES] if out else []
    pages = list(dict.fromkeys(filter(None, [html, *files[:1]])))
    check_free([*pages, *files], overwrite=overwrite, inputs=[agent, task, suite, model])
    params, recorded = options.parse_settings(settings), Path(agent).suffix.lower() in LOG_SUFFIXES
    assumed: dict[str, Any] = {"prior": prior, "model": model, "objective": objective}
    if options.on_lane(task):
        chosen: Any = rightofway.Lane(options.lane_suite(suite or "published", misread, horizon)).changed(
            params=params
        )
    else:
        chosen = options.other_task(task, horizon, params, suite=suite, misread=misread, **assumed)
    columns = options.log_columns(subject, episode, step, column)
    player = chosen.read_log(agent, columns) if recorded else options.resolve_agent(agent)
    run: dict[str, Any] = {
        name: value
        for name, value in (assumed | {"simulations": simulations, "llm": llm}).items()
        if value is not None
    }
    run |= {"episodes": episodes, "seed": seed, "name": agent}
    run |= {"reference_simulations": reference_simulations, "seconds": seconds}
    if options.on_lane(task):
        found = rightofway.explain(player, chosen.suite, **run)
    else:
        found = study.explain(chosen, player, **run)
    _save(found, files, pages)
    if as_json:
        print_json(found.to_dict())
        return
    for table in summary_tables(found):
        table.show()
        print()


def _save(found: Any, files: list[Path], pages: list[Path]) -> None:
    from bayestom import report
    from bayestom.core.files import write_json
    from bayestom.report.explanation import log_table, step_table

    if files:
        write_json(files[1], found.to_dict())
        log_table(found).write_csv(files[2])
        step_table(found).write_csv(files[3])
    for page in pages:
        report.write_report(found, page, overwrite=True)
        typer.echo(f"wrote {page}", err=True)


def register(app: typer.Typer) -> None:
    app.command()(explain)
